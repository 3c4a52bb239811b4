//! An editor in the simulation: a real session, the user who works in it, and what that user has been told.

use jarvig_core::internal::merge::Choices;
use jarvig_core::internal::session::{LeaveAnswer, LeaveState, Session, SessionEvent};
use jarvig_core::{Edit, GameApplication, NoGame};

use super::office::{LEVELS, Office, UNTITLED_SAVED};
use super::oracle::{After, Author, Witness};
use super::steps::{Act, Reply};
use crate::harness::{Verdict, agree};
use crate::session::computer::Process;
use crate::session::levels::{self, EPOCH, KEYS, UUIDS, Values};

pub struct Editor {
    pub process: Process,
    pub session: Session<Process>,
    pub author: Author,
    /// The level as of the last finished edit.
    values: Values,
    /// The user has been told that the work is not safe, and not yet that it is safe again.
    pub is_warned: bool,
    /// The user has asked for a save that replaces whatever the file holds, and it may not have run yet.
    pub may_overwrite: bool,
    /// Likewise for a revert.
    may_revert: bool,
    /// What the user agreed to lose by leaving.
    discarded: Option<Values>,
}

impl Editor {
    pub fn witness(&self) -> Witness {
        Witness { values: self.values, is_warned: self.is_warned }
    }
}

impl Office {
    pub fn act(&mut self, number: usize, act: Act) -> Result<After, String> {
        if self.editors[number].is_none() {
            if act == Act::DiscardJournal {
                let journals = self.find_journals(&self.computer.start_process());
                return Ok(journals
                    .first()
                    .map(|journal| journal.discard())
                    .map_or(After::AnyStep, |()| After::JournalsDeleted));
            }
            self.editors[number] = self.start_editor(act);
        }
        self.with_editor(number, |office, editor| office.perform(editor, act))?;
        if matches!(act, Act::Close | Act::SaveAndClose) {
            self.close(number)?;
        }
        Ok(After::AnyStep)
    }

    /// Calls `work` if the editor is running, and clears the editor away if it died meanwhile.
    pub fn with_editor(&mut self, number: usize, work: impl FnOnce(&mut Self, &mut Editor) -> Verdict) -> Verdict {
        let Some(mut editor) = self.editors[number].take() else { return Ok(()) };
        let verdict = work(self, &mut editor);
        let is_dead = editor.process.is_dead();
        self.editors[number] = Some(editor);
        if is_dead {
            self.kill(number);
        }
        verdict
    }

    pub fn kill(&mut self, number: usize) {
        if let Some(editor) = self.editors[number].take() {
            editor.process.kill();
            self.oracle.editor_ended(&editor.witness());
        }
    }

    /// A frame: the session hears of the user's edit, and the user hears the session's news.
    pub fn poll(&mut self, editor: &mut Editor) -> Verdict {
        let before = editor.values;
        if !editor.session.world().in_transaction() {
            editor.values = levels::values_of(editor.session.world());
            self.oracle.edited(editor.author, before, editor.values);
            if editor.session.path().is_none() && editor.values == [None; KEYS] {
                // An untitled level that is empty again is as it began.
                self.oracle.give_up(editor.values, None);
            }
            if editor.values != before {
                // Leave to discard or to revert was given for the level as it was.
                editor.discarded = None;
                editor.may_revert = false;
            }
        }
        let events = editor.session.poll(*EPOCH + self.oracle.now);
        if editor.process.is_dead() {
            // The frame never ended, so neither did its edit.
            self.oracle.give_up(editor.values, Some(before));
            return Ok(());
        }
        self.hear(editor, events)?;
        if !editor.session.world().in_transaction() {
            editor.values = levels::values_of(editor.session.world());
        }
        editor.may_overwrite &= editor.session.is_busy();
        editor.may_revert &= editor.session.is_busy();
        Ok(())
    }

    fn hear(&mut self, editor: &mut Editor, events: Vec<SessionEvent>) -> Verdict {
        for event in events {
            match event {
                SessionEvent::Unsafe(_) => editor.is_warned = true,
                SessionEvent::SafeAgain => editor.is_warned = false,
                SessionEvent::Reloaded if editor.may_revert => self.oracle.give_up(editor.values, None),
                SessionEvent::Warning(text) if text.starts_with("internal error") => return Err(text),
                _ => {}
            }
        }
        Ok(())
    }

    fn start_editor(&mut self, act: Act) -> Option<Editor> {
        let process = self.computer.start_process();
        self.editors_started += 1;
        let mut author = Author { number: self.editors_started, knows: self.oracle.changes_so_far() };
        if let Act::Plan(mishap, calls) = act {
            // So that a restore meets trouble too.
            process.plan(Some((mishap, calls)));
        }
        let wants_journal = matches!(act, Act::Restore | Act::Plan(..));
        let session = if let Some(journal) = wants_journal.then(|| self.find_journals(&process).pop()).flatten() {
            author.knows = 0;
            journal.restore_with(self.rules).ok()?
        } else if act == Act::StartUntitled {
            let mut session = Session::on(process.clone(), self.rules, None, levels::document_of([None; KEYS]).into());
            session.set_untitled_folder(UNTITLED_SAVED.as_ref());
            session
        } else {
            levels::open(process.clone(), self.rules, &self.project.join(LEVELS[0]))?
        };
        let values = levels::values_of(session.world());
        Some(Editor {
            process,
            session,
            author,
            values,
            is_warned: false,
            may_overwrite: false,
            may_revert: false,
            discarded: None,
        })
    }

    fn perform(&mut self, editor: &mut Editor, act: Act) -> Verdict {
        let session = &mut editor.session;
        match act {
            Act::Set(key) => levels::set(session.world_mut(), key, self.new_value()),
            Act::Delete(key) => levels::set(session.world_mut(), key, None),
            Act::Undo => drop(session.world_mut().undo()),
            Act::Redo => drop(session.world_mut().redo()),
            Act::BeginDrag(key) if !session.world().in_transaction() => {
                session.world_mut().begin("Drag");
                levels::set(session.world_mut(), key, self.new_value());
            }
            Act::EndDrag => session.world_mut().commit(),
            Act::CancelDrag => session.world_mut().cancel(),
            Act::Play => play(session)?,
            Act::Save => drop(session.save()),
            Act::Overwrite => editor.may_overwrite |= session.overwrite(),
            Act::SaveAs => {
                session.save_as(self.project.join(LEVELS[1]));
                editor.may_overwrite = true;
            }
            Act::Revert => {
                session.revert();
                editor.may_revert = true;
            }
            Act::Choose(side) if !session.world().in_transaction() => {
                for conflict in session.conflicts() {
                    self.oracle.chose(
                        UUIDS.iter().position(|uuid| conflict.uuid == Some(uuid.to_string().parse().unwrap())).unwrap(),
                    );
                }
                session.resolve_conflicts(&Choices::prefer(side)).ok();
                editor.values = levels::values_of(session.world());
            }
            Act::Leave(reply) => leave(editor, reply),
            Act::SaveAndClose => {
                leave(editor, Reply::Discard);
                if editor.session.save() {
                    editor.discarded = None;
                }
            }
            Act::RunJob(lane) => {
                editor.process.run_job(lane);
                self.note_files(Some(editor));
                return Ok(());
            }
            Act::Plan(mishap, calls) => editor.process.plan(Some((mishap, calls))),
            Act::Kill => editor.process.kill(),
            Act::Poll
            | Act::Close
            | Act::StartUntitled
            | Act::Restore
            | Act::DiscardJournal
            | Act::BeginDrag(_)
            | Act::Choose(_) => {}
        }
        self.poll(editor)
    }

    fn close(&mut self, number: usize) -> Verdict {
        let Some(mut editor) = self.editors[number].take() else { return Ok(()) };
        let stand_in = Session::on(editor.process.clone(), self.rules, None, levels::document_of([None; KEYS]).into());
        let events = std::mem::replace(&mut editor.session, stand_in).close();
        self.note_files(Some(&editor));
        self.hear(&mut editor, events)?;
        if let Some(values) = editor.discarded {
            self.oracle.give_up(values, None);
        }
        self.oracle.editor_ended(&editor.witness());
        Ok(())
    }
}

fn leave(editor: &mut Editor, reply: Reply) {
    editor.discarded = None;
    editor.session.leave();
    if editor.session.continue_leaving() != LeaveState::Asking {
        return;
    }
    match reply {
        Reply::Save => editor.session.answer_leaving(LeaveAnswer::Save).unwrap(),
        Reply::Discard => {
            editor.session.answer_leaving(LeaveAnswer::Discard).unwrap();
            editor.discarded = Some(editor.values);
        }
        Reply::Cancel => editor.session.cancel_leaving(),
    }
}

fn play(session: &mut Session<Process>) -> Verdict {
    let before = (session.world().to_document(), session.is_dirty());
    let mut application = GameApplication::new(NoGame);
    application.load(before.0.clone()).unwrap();
    application.start_play(session.world_mut()).unwrap();
    let world = application.world_mut().unwrap();
    let present: Vec<_> = UUIDS.into_iter().filter(|&uuid| world.entity(uuid).is_some()).collect();
    world.apply(present.into_iter().map(Edit::Delete)).unwrap();
    application.stop().unwrap();
    agree("the level after play", (session.world().to_document(), session.is_dirty()), before)
}
