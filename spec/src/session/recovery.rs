//! What is left when a session ends, and what can be had back from it.

use super::level::merge;
use super::{Content, End, Fault, Field, File, Journal, Side, State};

/// What the next session finds on the disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remains {
    /// The level's file.
    pub file: File,
    /// The journals that are offered, oldest first.
    pub journals: Vec<Journal>,
    /// The fault that is planted in the program that reads them.
    fault: Option<Fault>,
}

impl Remains {
    /// The level that each journal restores, in the same order. A conflict keeps the journal's side.
    pub fn restored(&self) -> Vec<Content> {
        self.journals.iter().map(|journal| self.restore(journal)).collect()
    }

    fn restore(&self, journal: &Journal) -> Content {
        let File::Sound(theirs) = self.file else { return journal.level() };
        // A value that a save took from the journal is no change by another program.
        let saved = || journal.given_to_saves.iter().filter_map(|&step| journal.steps.get(step));
        let was_saved = |field| match self.fault {
            Some(Fault::RecoveryMatchesWholeSteps) => saved().any(|&step| step == theirs),
            _ => saved().any(|step| step[field] == theirs[field]),
        };
        let base = Content(Field::ALL.map(|field| if was_saved(field) { theirs[field] } else { journal.base[field] }));
        merge(base, journal.level(), theirs, Side::Ours)
    }
}

impl State {
    /// What a kill would leave now. Once the session has ended, in any way, this is what it did leave.
    pub fn after_kill(&self) -> Remains {
        Remains { file: self.file.now, journals: self.journals().cloned().collect(), fault: self.recovery_fault }
    }

    /// What a power cut would leave now, if it took every step that was not flushed.
    pub fn after_power_cut(&self, old_file_returns: bool) -> Remains {
        let file = self.file.earlier.filter(|_| old_file_returns).unwrap_or(self.file.now);
        let flushed =
            |journal: &Journal| Journal { steps: journal.steps[..journal.flushed].to_vec(), ..journal.clone() };
        let journals = self.journals().filter(|journal| journal.flushed > 0).map(flushed).collect();
        Remains { file, journals, fault: self.recovery_fault }
    }

    pub(super) fn cut_power(&mut self, old_file_returns: bool) {
        let remains = self.after_power_cut(old_file_returns);
        self.write_file(remains.file);
        self.current = None;
        self.retired = remains.journals;
        self.ended = Some(End::PowerCut);
    }

    pub(super) fn reopen(&mut self) {
        let content = self.file.now.content().unwrap_or_else(|| Content(Field::ALL.map(|_| self.fresh_value())));
        let State { autosave, last_value, spent, .. } = *self;
        *self = State { autosave, last_value, spent, ..State::opened(content) };
    }
}
