//! A real session on a simulated computer, following the session model.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jarvig_core::SaveError;
use jarvig_core::internal::merge::{Choices, Side};
use jarvig_core::internal::session::{
    JobState, JournalState, LeaveAnswer, LeaveState, Recovery, Rules, Session, SessionEvent, SessionRefusal, WatchState,
};
use jarvig_spec::session::{
    self as model, Action, Content, End, File, Job, Leaving, Luck, Notice, Remains, State, Watch,
};
use jarvig_spec::{Machine, Step};

use super::computer::{Computer, Hardware, Lane, Mishap, Process};
use super::levels::{self, EPOCH, Values, paths_with_extension};
use crate::harness::{Subject, Verdict, agree, require};
use crate::save::volume::{Fate, Volume};

const LEVEL: &str = "/project/Content/Levels/Yard.jarviglevel";
const SAVED: &str = "/project/Saved";
const AUTOSAVE: &str = "/project/Saved/Autosaves/Yard.autosave.jarviglevel";
/// Longer than any interval of the session's but the autosave's, which no number of ticks adds up to.
const TICK: Duration = Duration::from_secs(10);
const MINUTE: Duration = Duration::from_secs(1_000_000);

pub struct Desk {
    rules: Rules,
    computer: Computer,
    process: Process,
    session: Option<Session<Process>>,
    now: Duration,
    /// The journal that is being flushed, and its length when that began.
    flush_covers: Option<(usize, usize)>,
}

impl Subject for Desk {
    type Model = model::Session;
    type Table = Rules;
    const TABLE: Rules = Rules::STANDARD;

    fn new(start: &State, rules: Rules) -> Self {
        let mut volume = Volume::default();
        set_file(&mut volume, start.file.now);
        if let Some(content) = start.autosave {
            levels::write(&mut volume, AUTOSAVE.as_ref(), bytes_of(content));
        }
        let computer = Computer::new(Hardware { volume, ..Hardware::default() });
        let process = computer.start_process();
        let mut session = levels::open(process.clone(), Rules { autosave_interval: MINUTE, ..rules }, LEVEL.as_ref());
        // The first poll is a tick. The model starts before one, with a file that has yet to be looked at.
        session.as_mut().map(|session| [session.poll(*EPOCH), session.wait()]);
        set_file(&mut computer.hardware().volume, start.file.now);
        Self { rules, computer, process, session, now: Duration::ZERO, flush_covers: None }
    }

    fn follow(&mut self, step: &Step<model::Session>) -> Verdict {
        if step.action == Action::Reopen {
            *self = Self::new(&step.after, self.rules);
        }
        let mut events = Vec::new();
        let refusal = self.act(step, &mut events)?;
        self.process.plan(None);
        events.extend(self.session.iter_mut().flat_map(|session| session.poll(*EPOCH + self.now)));
        agree("the refusal", refusal, step.answer.refused.then_some(SessionRefusal::NotAsked))?;
        let mut notices = events.into_iter().map(notice_of).collect::<Result<Vec<_>, _>>()?;
        notices.sort();
        agree("the notices", &notices, &step.answer.notices)?;
        agree("the syncs on the editor's thread", self.process.stalls(), 0)?;
        self.compare_session(&step.after)?;
        self.compare_disk(&step.after)
    }
}

/// A session that is dropped finishes its jobs, which no model has asked for.
impl Drop for Desk {
    fn drop(&mut self) {
        self.process.kill();
    }
}

impl Desk {
    /// In the model a journal can only be deleted. One that another program cuts short after `prelude` is still there,
    /// and must go with the next save like any other.
    pub fn journal_cut_short(prelude: &[Action], is_noticed_by_edit: bool, rules: Rules) -> Verdict {
        let mut state = model::Session::UNBOUNDED.initial().remove(0);
        let mut desk = Self::new(&state, rules);
        for &action in prelude {
            let step = Step::take(&state, action, None);
            desk.follow(&step)?;
            state = step.after;
        }
        let mut hardware = desk.computer.hardware();
        let journal = paths_with_extension(&hardware.volume, "journal").pop().ok_or("there is no journal")?;
        levels::write(&mut hardware.volume, &journal, b"journal".to_vec());
        drop(hardware);

        let session = desk.session.as_mut().ok_or("the session has ended")?;
        if is_noticed_by_edit {
            levels::set(session.world_mut(), 0, Some(u32::MAX));
        } else {
            session.poll(*EPOCH + desk.now + TICK);
        }
        session.save();
        session.wait();
        agree("the journals", paths_with_extension(&desk.computer.hardware().volume, "journal"), Vec::new())
    }

    fn act(
        &mut self,
        step: &Step<model::Session>,
        events: &mut Vec<SessionEvent>,
    ) -> Result<Option<SessionRefusal>, String> {
        let Some(session) = &mut self.session else { return Err("the session has ended".to_owned()) };
        match step.action {
            Action::Edit(field) => {
                levels::set(session.world_mut(), field as usize, Some(step.before.last_value + 1));
                session.world_mut().commit();
            }
            Action::Undo => _ = session.world_mut().undo(),
            Action::BeginDrag => session.world_mut().begin("Drag"),
            Action::CancelDrag => session.world_mut().cancel(),
            Action::Save => _ = session.save(),
            Action::Overwrite => _ = session.overwrite(),
            Action::Revert => session.revert(),
            Action::Choose(side) => {
                let side = if side == model::Side::Ours { Side::Ours } else { Side::Theirs };
                return Ok(session.resolve_conflicts(&Choices::prefer(side)).err());
            }
            Action::FinishJob(luck) => {
                self.process.plan(mishap_of(luck));
                require(self.process.run_job(Lane::File), "no job is running")?;
            }
            Action::FinishFlush(luck) => self.finish_flush(luck)?,
            Action::Tick => self.now += TICK,
            Action::Minute => self.now += MINUTE,
            Action::ChangeOutside(_)
            | Action::MatchOutside
            | Action::ResetOutside
            | Action::DamageOutside
            | Action::DeleteOutside
            | Action::RestoreOutside => set_file(&mut self.computer.hardware().volume, step.after.file.now),
            Action::BreakJournal => self.computer.hardware().refuses_journals = true,
            Action::MendJournal => self.computer.hardware().refuses_journals = false,
            Action::DeleteSaved => self.computer.hardware().volume.relocate(SAVED.as_ref(), None),
            Action::Leave => session.leave(),
            Action::Continue => _ = session.continue_leaving(),
            Action::AnswerSave => return Ok(session.answer_leaving(LeaveAnswer::Save).err()),
            Action::AnswerDiscard => return Ok(session.answer_leaving(LeaveAnswer::Discard).err()),
            Action::Cancel => session.cancel_leaving(),
            Action::Close(luck) => {
                self.process.plan(mishap_of(luck));
                *events = self.session.take().map(Session::close).unwrap_or_default();
                // Closing drops the session, and nothing may follow that.
                self.process.kill();
            }
            Action::Kill | Action::PowerCut { .. } => {
                self.process.kill();
                self.session = None;
                if step.action != Action::Kill {
                    let mut hardware = self.computer.hardware();
                    hardware.volume = after_power_cut(&hardware.volume, step.after.file.now);
                }
            }
            Action::Reopen => {}
        }
        Ok(None)
    }

    /// The disk does no more than it must: steps that were written since the flush began stay in doubt.
    fn finish_flush(&mut self, luck: Luck) -> Verdict {
        self.process.plan(mishap_of(luck));
        require(self.process.run_job(Lane::Journal), "no flush is running")?;
        if let Some((journal, length)) = self.flush_covers.take() {
            let synced = &mut self.computer.hardware().volume.files[journal].synced;
            *synced = length.min(*synced);
        }
        Ok(())
    }

    fn compare_session(&mut self, model: &State) -> Verdict {
        let Some(session) = &self.session else { return Ok(()) };
        agree("the level", levels::values_of(session.world()), values_of(model.level))?;
        agree("dirty, and busy", (session.is_dirty(), session.is_busy()), (model.dirty(), model.busy()))?;
        agree("the job", session.running_job(), job_state(model.running))?;
        agree("the watch", session.file_state(), watch_state(model.watch))?;
        agree("conflicts", session.conflicts().len(), model.conflicts().len())?;
        agree("warned", session.is_unsafe(), model.warned)?;
        agree("leaving", session.leave_state(), leave_state(model.leaving))?;
        let is_flushing = matches!(
            session.journal_state(),
            JournalState::Flushing | JournalState::Overtaken | JournalState::Retrying
        );
        if is_flushing {
            let volume = &self.computer.hardware().volume;
            let newest = paths_with_extension(volume, "journal").pop().and_then(|path| volume.find(&path));
            if self.flush_covers.map(|(journal, _)| journal) != newest {
                self.flush_covers = newest.map(|journal| (journal, volume.files[journal].bytes.len()));
            }
        }
        agree("flushing", is_flushing, model.flushing())
    }

    fn compare_disk(&self, model: &State) -> Verdict {
        let volume = self.computer.after_killing_all().hardware().volume.clone();
        let bytes_at = |path: &str| volume.file(path.as_ref()).map(|file| file.bytes.to_vec());
        require(bytes_at(LEVEL) == file_bytes(model.file.now), "the file is not the model's")?;
        require(bytes_at(AUTOSAVE) == model.autosave.map(bytes_of), "the autosave is not the model's")?;
        compare_remains(volume.clone(), model.after_kill()).map_err(|why| format!("after a kill, {why}"))?;
        // A close also waits for the flushes of retired journals, which in the model never end.
        if model.ended == Some(End::Closed) && !model.retired.is_empty() {
            return Ok(());
        }
        let remains = model.after_power_cut(true);
        compare_remains(after_power_cut(&volume, remains.file), remains).map_err(|why| format!("after a cut, {why}"))
    }
}

/// Restores each journal on `volume`, as the next editor would.
fn compare_remains(mut volume: Volume, remains: Remains) -> Verdict {
    type Case = (Vec<Arc<Vec<u8>>>, Remains);
    thread_local! {
        /// Walks share their beginnings, so most cases have been seen before.
        static AGREED: RefCell<HashSet<Case>> = RefCell::default();
    }
    let journals = paths_with_extension(&volume, "journal");
    agree("the number of journals", journals.len(), remains.journals.len())?;
    let copies = journals.iter().map(|journal| journal.with_extension("base"));
    let files = journals.iter().cloned().chain(copies.clone()).filter_map(|path| volume.file(&path));
    let case = (files.map(|file| file.bytes.clone()).collect(), remains);
    if AGREED.with_borrow(|agreed| agreed.contains(&case)) {
        return Ok(());
    }
    for (copy, journal) in copies.zip(&case.1.journals) {
        // The model has the copy from the start, and the core from the first flush.
        if journal.flushed == 0 && volume.file(&copy).is_none() {
            levels::write(&mut volume, &copy, bytes_of(journal.base));
        }
    }
    let process = Computer::new(Hardware { volume, ..Hardware::default() }).start_process();
    let found = Recovery::find_on(process, SAVED.as_ref());
    let restored: Result<Vec<_>, _> = found.iter().rev().map(levels::restored).collect();
    let expected = case.1.restored().into_iter().map(values_of).collect();
    agree("the restored levels", restored.map_err(|problems| problems.to_string())?, expected)?;
    AGREED.with_borrow_mut(|agreed| agreed.insert(case));
    Ok(())
}

/// Deletions have reached the platter, and nothing else that was not synced. What becomes of the level's own file is
/// for the model of the save to say.
fn after_power_cut(volume: &Volume, file: File) -> Volume {
    let mut volume = volume.after_outage(|_, change| change.adds.is_none(), Fate::Vanishes);
    set_file(&mut volume, file);
    volume
}

fn set_file(volume: &mut Volume, file: File) {
    match file_bytes(file) {
        Some(bytes) => levels::write(volume, Path::new(LEVEL), bytes),
        None => volume.relocate(LEVEL.as_ref(), None),
    }
}

fn file_bytes(file: File) -> Option<Vec<u8>> {
    match file {
        File::Sound(content) => Some(bytes_of(content)),
        File::Damaged => Some(b"{".to_vec()),
        File::Missing => None,
    }
}

fn values_of(Content([a, b]): Content) -> Values {
    [Some(a), Some(b), None, None]
}

fn bytes_of(content: Content) -> Vec<u8> {
    thread_local! {
        static WRITTEN: RefCell<HashMap<Content, Vec<u8>>> = RefCell::default();
    }
    let write = || levels::document_of(values_of(content)).to_bytes();
    WRITTEN.with_borrow_mut(|written| written.entry(content).or_insert_with(write).clone())
}

fn mishap_of(luck: Luck) -> Option<(Mishap, usize)> {
    match luck {
        Luck::Fine => None,
        Luck::Fails => Some((Mishap::CallFails, 0)),
        Luck::Panics => Some((Mishap::Panic, 0)),
        Luck::Unsynced => Some((Mishap::LevelsNotSynced, 0)),
    }
}

fn notice_of(event: SessionEvent) -> Result<Notice, String> {
    Ok(match event {
        SessionEvent::Saved { .. } => Notice::Saved,
        SessionEvent::SaveFailed(SaveError::ChangedOnDisk { .. }) => Notice::ChangedOnDisk,
        SessionEvent::SaveFailed(_) => Notice::SaveFailed,
        SessionEvent::SaveFoundNoFile => Notice::FileGone,
        SessionEvent::Autosaved => Notice::Autosaved,
        SessionEvent::Reloaded => Notice::Reloaded,
        SessionEvent::Merged => Notice::Merged,
        SessionEvent::Conflicts(_) => Notice::Conflicts,
        SessionEvent::DiskUnreadable(_) => Notice::Unreadable,
        SessionEvent::FileMissing => Notice::FileMissing,
        SessionEvent::FileBack => Notice::FileBack,
        SessionEvent::Unsafe(_) => Notice::Unsafe,
        SessionEvent::SafeAgain => Notice::SafeAgain,
        SessionEvent::TaskFailed { .. } => Notice::TaskFailed,
        SessionEvent::Warning(text) if text.starts_with("autosave failed") => Notice::AutosaveFailed,
        SessionEvent::Warning(text) => return Err(text),
    })
}

fn job_state(job: Option<Job>) -> JobState {
    match job {
        None => JobState::Idle,
        Some(Job::Save | Job::Overwrite) => JobState::Saving,
        Some(Job::Autosave) => JobState::Autosaving,
        Some(Job::Check) => JobState::Checking,
        Some(Job::Revert) => JobState::Reverting,
    }
}

fn watch_state(watch: Watch) -> WatchState {
    match watch {
        Watch::InStep => WatchState::InStep,
        Watch::Conflicted(_) => WatchState::Conflicted,
        Watch::Missing => WatchState::Missing,
        Watch::Unreadable => WatchState::Unreadable,
    }
}

fn leave_state(leaving: Leaving) -> LeaveState {
    match leaving {
        Leaving::Staying => LeaveState::Staying,
        Leaving::Waiting => LeaveState::Waiting,
        Leaving::Asking => LeaveState::Asking,
        Leaving::Loading => LeaveState::Loading,
    }
}
