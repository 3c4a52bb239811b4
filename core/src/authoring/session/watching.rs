//! The driver of [`WATCH_TABLE`](super::tables::WATCH_TABLE): noticing a change to the file, and merging it.

use super::job::Found;
use super::tables::{JobEvent, JobState, Rules, SessionMachine, SessionRefusal, WatchEffect, WatchEvent, WatchState};
use super::{OnDisk, Session, SessionEvent, System, fire};
use crate::authoring::merge::{Choices, Conflict, Merged, merge_levels};
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::machine::Machine;
use crate::save::disk::Metadata;

pub struct Watch {
    machine: SessionMachine<WatchState, WatchEvent, WatchEffect>,
    /// The file's size and time at the last look, or `Some(None)` if it had none. They are only a reason to read the
    /// file: its content decides whether it has changed, as it does at each save.
    last_look: Option<Option<Metadata>>,
    /// The version that waits for the user's choices.
    held: Option<Incoming>,
}

/// A version of the file, and what the level would become with it.
struct Incoming {
    version: Box<OnDisk>,
    merged: Box<Merged<LevelDocument>>,
    /// The name of the undo step.
    label: &'static str,
}

/// What an event is about, for the effects that need it.
enum Subject {
    Incoming(Incoming),
    Problems(Problems),
    Nothing,
}

impl Watch {
    pub fn new(rules: &Rules) -> Self {
        Self { machine: Machine::new(rules.watch, WatchState::InStep), last_look: None, held: None }
    }

    pub fn forget_last_look(&mut self) {
        self.last_look = None;
    }
}

impl<S: System> Session<S> {
    /// What the session believes of its file.
    pub fn file_state(&self) -> WatchState {
        self.watch.machine.state()
    }

    /// The unresolved conflicts between the unsaved work and the file on disk.
    pub fn conflicts(&self) -> &[Conflict] {
        self.watch.held.as_ref().map_or(&[], |held| &held.merged.conflicts)
    }

    /// Merges the file on disk with the unsaved work. A conflict with no choice keeps our side. An open transaction is
    /// committed first.
    pub fn resolve_conflicts(&mut self, choices: &Choices) -> Result<(), SessionRefusal> {
        self.watch.machine.allows(WatchEvent::Chosen)?;
        self.world.commit();
        self.note_edits();
        let Some(held) = &self.watch.held else { return Ok(()) };
        match self.merge(held.version.clone(), choices) {
            Ok(incoming) => self.drive_watch(WatchEvent::Chosen, Subject::Incoming(incoming)),
            Err(problems) => self.compare(Found::Damaged(problems)),
        }
        self.settle();
        Ok(())
    }

    pub(super) fn look_at_file(&mut self) {
        let Some(base) = self.base.as_ref().filter(|_| self.running_job() == JobState::Idle) else { return };
        let look = Some(self.system.metadata(base.file.path()).ok());
        if std::mem::replace(&mut self.watch.last_look, look) != look {
            self.tell_jobs(JobEvent::Check);
        }
    }

    /// Takes in what the file holds, and keeps the unsaved work.
    pub(super) fn compare(&mut self, found: Found) {
        let version = match found {
            Found::Version(version) => version,
            Found::Damaged(problems) => return self.drive_watch(WatchEvent::Garbled, Subject::Problems(problems)),
            Found::Nothing => {
                // A file that is moved back has the size and time that it had at the last look.
                self.watch.last_look.take_if(|look| look.is_some());
                return self.drive_watch(WatchEvent::Gone, Subject::Nothing);
            }
        };
        if let Some(base) = self.base.as_mut().filter(|base| base.holds_same_level_as(&version)) {
            base.file = version.file;
            return self.drive_watch(WatchEvent::Matches, Subject::Nothing);
        }
        if !self.is_dirty() {
            return self.reload("Reload", version);
        }
        match self.merge(version, &Choices::default()) {
            Ok(it) if it.merged.conflicts.is_empty() => self.drive_watch(WatchEvent::Merges, Subject::Incoming(it)),
            Ok(it) => self.drive_watch(WatchEvent::Clashes, Subject::Incoming(it)),
            Err(problems) => self.compare(Found::Damaged(problems)),
        }
    }

    /// Takes in what the file holds, in place of the unsaved work.
    pub(super) fn replace(&mut self, found: Found) {
        match found {
            Found::Version(version) => self.reload("Revert", version),
            // The watch says this only once, but the user has asked.
            Found::Nothing if self.file_state() == WatchState::Missing => self.events.push(SessionEvent::FileMissing),
            other => self.compare(other),
        }
    }

    /// An edit can make new conflicts with the held version, which the user must see, or end the old ones.
    pub(super) fn merge_held_again(&mut self) {
        if let Some(held) = &self.watch.held {
            self.compare(Found::Version(held.version.clone()));
        }
    }

    pub(super) fn note_file_written(&mut self) {
        self.drive_watch(WatchEvent::Saved, Subject::Nothing);
    }

    fn reload(&mut self, label: &'static str, version: Box<OnDisk>) {
        let merged = Box::new(Merged { result: version.document.clone(), conflicts: Vec::new() });
        self.drive_watch(WatchEvent::Replaces, Subject::Incoming(Incoming { version, merged, label }));
    }

    fn merge(&self, version: Box<OnDisk>, choices: &Choices) -> Result<Incoming, Problems> {
        let base = self.base.as_ref().map(|base| &*base.document);
        let merged = Box::new(merge_levels(base, &self.world, &version.document, choices)?);
        Ok(Incoming { version, merged, label: "Merge Changes on Disk" })
    }

    fn drive_watch(&mut self, event: WatchEvent, mut subject: Subject) {
        for &effect in fire(&mut self.watch.machine, event, &mut self.events) {
            match effect {
                WatchEffect::Release => self.watch.held = None,
                WatchEffect::TellMissing => self.events.push(SessionEvent::FileMissing),
                WatchEffect::TellBack => self.events.push(SessionEvent::FileBack),
                _ => self.perform_on(effect, std::mem::replace(&mut subject, Subject::Nothing)),
            }
        }
    }

    fn perform_on(&mut self, effect: WatchEffect, subject: Subject) {
        let event = match (effect, subject) {
            (WatchEffect::Reload, Subject::Incoming(incoming)) => {
                self.take_in(incoming);
                SessionEvent::Reloaded
            }
            (WatchEffect::Merge, Subject::Incoming(incoming)) => {
                self.take_in(incoming);
                SessionEvent::Merged
            }
            (WatchEffect::Ask, Subject::Incoming(incoming)) => {
                SessionEvent::Conflicts(self.watch.held.insert(incoming).merged.conflicts.clone())
            }
            (WatchEffect::TellUnreadable, Subject::Problems(problems)) => SessionEvent::DiskUnreadable(problems),
            _ => return,
        };
        self.events.push(event);
    }

    /// Replaces the world's content as one undo step, and makes the file's version the base.
    fn take_in(&mut self, Incoming { version, merged, label }: Incoming) {
        let is_saved = merged.result == version.document;
        let replace = Edit::Replace(Box::new(merged.result));
        self.world.apply(label, [replace]).expect("an authored world can always be replaced");
        self.note_new_level();
        // Reading an unsynced save back makes it no more durable.
        let is_in_doubt = |base: &OnDisk| !self.earlier_bases.is_empty() && base.holds_same_level_as(&version);
        if !self.base.as_ref().is_some_and(is_in_doubt) {
            self.rebase(*version, is_saved.then_some(self.finished.point));
        }
    }
}

impl OnDisk {
    fn holds_same_level_as(&self, other: &Self) -> bool {
        self.file.expected() == other.file.expected() || self.document == other.document
    }
}
