//! The driver of [`JOURNAL_TABLE`](super::tables::JOURNAL_TABLE): the current journal, and the retired ones.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::journal::{FOLDER, Journal, Origin};
use super::tables::{JournalEffect, JournalEvent, JournalState, Rules, SessionMachine};
use super::{Session, SessionEvent, System, fire};
use crate::machine::Machine;
use crate::save::folders::blame_folder;
use crate::save::path::folder_of;
use crate::task::{Task, TaskResult};

/// How long a failure puts off the next try, if no edit comes first. A try writes all the unsaved work.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// Only the oldest retired journal can have been flushed, and the newest holds the most.
const MAX_RETIRED: usize = 2;
/// An edit can lose the journal and then fail to make another. A table that a test has altered could go on for ever.
const MAX_EVENTS_IN_A_ROW: usize = 3;

pub struct Journals<S: System> {
    machine: SessionMachine<JournalState, JournalEvent, JournalEffect>,
    current: Option<Journal<S>>,
    /// The running flush of the current journal.
    flush: Option<Task<io::Result<()>>>,
    /// Oldest first.
    retired: Vec<Journal<S>>,
    /// Flushes of journals that are no longer current. They are waited for at the end, so that they leave no litter.
    abandoned: Vec<Task<io::Result<()>>>,
    /// The latest failure.
    cause: Option<io::Error>,
    /// On the session's clock.
    retry_at: Duration,
}

impl<S: System> Journals<S> {
    pub fn new(rules: &Rules) -> Self {
        Self {
            machine: Machine::new(rules.journal, JournalState::Absent),
            current: None,
            flush: None,
            retired: Vec::new(),
            abandoned: Vec::new(),
            cause: None,
            retry_at: Duration::ZERO,
        }
    }

    pub fn is_flushing(&self) -> bool {
        self.flush.is_some()
    }

    pub fn has_flushed(&self) -> bool {
        self.flush.as_ref().is_some_and(Task::is_finished)
    }

    pub fn awaits_flush(&self) -> bool {
        self.current.is_some() && self.machine.state() != JournalState::Durable
    }

    /// A save has taken the level as of the journal's last step.
    pub fn note_save_start(&mut self) {
        if let Some(journal) = &mut self.current {
            journal.note_save_start();
        }
    }

    pub fn close(&mut self) {
        self.retired.drain(..).chain(self.current.take()).for_each(Journal::close);
    }

    fn retire(&mut self) {
        self.abandoned.extract_if(.., |flush| flush.is_finished()).map(Task::wait).for_each(log_panic);
        self.abandoned.extend(self.flush.take());
        self.retired.extend(self.current.take());
        if self.retired.len() > MAX_RETIRED {
            let spare = self.retired.iter_mut().position(|journal| journal.is_gone()).unwrap_or(1);
            self.retired.remove(spare).remove();
        }
    }
}

/// No work depends on an abandoned flush, so its failure needs no warning. A panic is still a bug to report.
fn log_panic(flushed: TaskResult<io::Result<()>>) {
    if let Err(error) = flushed {
        tracing::error!("{error}");
    }
}

impl<S: System> Session<S> {
    /// How safe the unsaved work is.
    pub fn journal_state(&self) -> JournalState {
        self.journals.machine.state()
    }

    /// Whether the user has been told that the work is not safe, and that still stands.
    pub fn is_unsafe(&self) -> bool {
        matches!(self.journal_state(), JournalState::Broken | JournalState::Retrying)
    }

    /// Whether `journal` is one of this session's own.
    pub fn owns_journal(&self, journal: &Path) -> bool {
        self.journals.current.iter().chain(&self.journals.retired).any(|own| own.path() == journal)
    }

    pub(super) fn tick_journal(&mut self) {
        if self.journal_state() != JournalState::Broken || self.clock >= self.journals.retry_at {
            self.tell_journal(JournalEvent::Tick);
        }
    }

    /// Blocks until the running flush, if there is one, has ended.
    pub(super) fn finish_flush(&mut self) {
        let Some(flush) = self.journals.flush.take() else { return };
        let flushed = self.system.wait_for(flush).unwrap_or_else(|error| Err(io::Error::other(error)));
        let event = match (flushed, &mut self.journals.current) {
            (Ok(()), Some(journal)) => {
                journal.note_flushed();
                JournalEvent::Flushed
            }
            (flushed, _) => self.note_failure(flushed.err()),
        };
        self.tell_journal(event);
    }

    /// Blocks until all the unsaved work would survive a power loss, if the disk allows that.
    pub(super) fn secure_journal(&mut self) {
        // The first round ends the running flush, and the second flushes the steps that came after its start.
        for _ in 0..2 {
            self.tell_journal(JournalEvent::Tick);
            self.finish_flush();
        }
        for flush in std::mem::take(&mut self.journals.abandoned) {
            log_panic(self.system.wait_for(flush));
        }
    }

    pub(super) fn tell_journal(&mut self, mut event: JournalEvent) {
        for _ in 0..MAX_EVENTS_IN_A_ROW {
            let effects = fire(&mut self.journals.machine, event, &mut self.events);
            let Some(next) = effects.iter().find_map(|&effect| self.perform_journal_effect(effect)) else { return };
            event = next;
        }
    }

    /// Returns the next event if the effect did not succeed.
    fn perform_journal_effect(&mut self, effect: JournalEffect) -> Option<JournalEvent> {
        let journals = &mut self.journals;
        let mut result = Ok(());
        match effect {
            JournalEffect::Create => result = self.create_journal(),
            JournalEffect::Append => result = journals.current.as_mut()?.append(&self.finished.document),
            JournalEffect::Verify => return (!journals.current.as_mut()?.is_intact()).then_some(JournalEvent::Lost),
            JournalEffect::Flush => result = journals.current.as_mut()?.flush().map(|it| journals.flush = Some(it)),
            JournalEffect::Retire => journals.retire(),
            JournalEffect::RemoveRetired => journals.retired.drain(..).for_each(Journal::supersede),
            JournalEffect::Warn => self.warn_of_journal(),
            JournalEffect::Reassure => self.events.push(SessionEvent::SafeAgain),
        }
        result.err().map(|cause| self.note_failure(Some(cause)))
    }

    fn note_failure(&mut self, cause: Option<io::Error>) -> JournalEvent {
        self.journals.cause = cause;
        self.journals.retry_at = self.clock + RETRY_INTERVAL;
        JournalEvent::Failed
    }

    /// The journal must restore the level however the saves that are in doubt turn out: unsynced ones, and a running
    /// one. So it starts from before them, and has what they write as its first steps.
    fn create_journal(&mut self) -> io::Result<()> {
        let saved = self.saved_folder().ok_or_else(|| io::Error::other("the level has no folder yet"))?;
        let is_own_folder = self.owns_untitled_folder && self.base.is_none() && self.world.project().is_none();
        // If a power loss could bring back a version that is not known, no merge with it is safe. Such a journal has no
        // base, and holds the whole level.
        let versions: Option<Vec<_>> = self.earlier_bases.iter().chain([&self.base]).map(Option::as_ref).collect();
        let mut versions = versions.into_iter().flatten();
        let origin = Origin {
            saved: &saved,
            anchor: (!is_own_folder).then(|| folder_of(&saved)),
            base: versions.next().map(|base| (&base.file, &base.document)),
            in_doubt: versions.map(|version| &version.document).chain(&self.jobs.being_saved).collect(),
        };
        self.journals.current = Some(Journal::create(self.system.clone(), origin, &self.finished.document)?);
        Ok(())
    }

    fn warn_of_journal(&mut self) {
        let mut cause = self.journals.cause.take().unwrap_or_else(|| io::ErrorKind::Other.into());
        if let Some(saved) = self.saved_folder() {
            cause = blame_folder(&saved.join(FOLDER), cause);
        }
        let message = format!("Until you save, a crash would lose your edits. The journal failed: {cause}");
        self.events.push(SessionEvent::Unsafe(message));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::save::RealDisk;

    #[test]
    fn a_panic_in_an_abandoned_flush_is_logged() {
        let (flush, run) = Task::deferred("flushing the journal", || panic!("planted"));
        run();
        let mut journals = Journals::<RealDisk>::new(&Rules::STANDARD);
        journals.abandoned.push(flush);

        let log = tempfile::NamedTempFile::new().unwrap();
        let logger = tracing_subscriber::fmt().with_writer(Arc::new(log.reopen().unwrap())).finish();
        tracing::subscriber::with_default(logger, || journals.retire());
        assert!(std::fs::read_to_string(log.path()).unwrap().contains("planted"));
    }
}
