//! Journals: when they are started, flushed, retired and deleted, and what the user is told when that fails.

use super::{Content, Fault, Luck, Notice, State, Turn};

/// How many retired journals are kept.
pub(super) const MAX_RETIRED: usize = 2;

/// A journal's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Journal {
    /// The content that it starts from.
    pub base: Content,
    /// The content after each step, oldest first. There is at least one.
    pub steps: Vec<Content>,
    /// How many of the steps survive a power cut. With none, the journal does not.
    pub flushed: usize,
    /// The steps whose content a save took, by their place in `steps`.
    pub given_to_saves: Vec<usize>,
}

impl Journal {
    /// The level as of its last step.
    pub fn level(&self) -> Content {
        self.steps.last().copied().unwrap_or(self.base)
    }
}

/// The journal that steps are added to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Current {
    /// What has been written to it.
    pub journal: Journal,
    /// Whether another program has deleted its file.
    pub deleted: bool,
    /// How many steps the running flush covers.
    pub flush: Option<usize>,
    /// Whether it needs a flush, besides any that runs.
    pub needs_flush: bool,
}

impl State {
    /// The journals on the disk, oldest first.
    pub fn journals(&self) -> impl Iterator<Item = &Journal> {
        self.retired.iter().chain(self.current_on_disk())
    }

    /// The current journal, unless its file has been deleted.
    pub fn current_on_disk(&self) -> Option<&Journal> {
        self.current.as_ref().filter(|current| !current.deleted).map(|current| &current.journal)
    }

    /// Whether a flush of the current journal runs.
    pub fn flushing(&self) -> bool {
        self.current.as_ref().is_some_and(|current| current.flush.is_some())
    }

    /// The file durably holds `base`.
    pub(super) fn rebase(&mut self, base: Content, turn: &mut Turn) {
        self.base = base;
        self.earlier_bases.clear();
        turn.rebased = true;
    }

    pub(super) fn update_journal(&mut self, turn: &mut Turn) {
        let at_stake = if turn.has(Fault::JournalDeletedWhileSaveRuns) { self.dirty() } else { self.at_stake() };
        if !at_stake {
            if !turn.has(Fault::JournalsKeptWhenClean) {
                self.delete_journals();
            }
            self.end_warning(turn);
        } else if turn.rebased || self.current.is_none() {
            self.start_journal(turn);
        } else if turn.moved {
            self.add_step(turn);
        }
    }

    pub(super) fn tick_journal(&mut self, turn: &mut Turn) {
        match &self.current {
            None if self.warned => self.start_journal(turn),
            Some(current) if current.deleted && !turn.has(Fault::DeletedJournalUnnoticedByTick) => {
                self.start_journal(turn);
            }
            Some(Current { needs_flush: true, flush: None, .. }) if !turn.has(Fault::TickStartsNoFlush) => {
                self.start_flush();
            }
            _ => {}
        }
    }

    pub(super) fn finish_flush(&mut self, luck: Luck, turn: &mut Turn) {
        if luck != Luck::Fine {
            return self.fail_journal(turn);
        }
        let Some(current) = &mut self.current else { return };
        let Some(covered) = current.flush.take() else { return };
        current.journal.flushed = covered;
        current.needs_flush = self.warned || (current.needs_flush && !turn.has(Fault::FlushClaimsLaterSteps));
        self.retired.clear();
        self.end_warning(turn);
    }

    pub(super) fn delete_journals(&mut self) {
        self.current = None;
        self.retired.clear();
    }

    /// The session does not learn of this until it next uses its journal.
    pub(super) fn delete_saved(&mut self) {
        if let Some(current) = &mut self.current {
            current.deleted = true;
        }
        self.retired.clear();
        self.autosave = None;
    }

    fn start_journal(&mut self, turn: &mut Turn) {
        if self.journal_broken {
            return self.fail_journal(turn);
        }
        self.retire_current(turn);
        let journal = self.new_journal(turn);
        self.current = Some(Current { journal, deleted: false, flush: None, needs_flush: true });
        self.start_flush();
        match turn.fault {
            Some(Fault::RetiredBeforeFlush) => self.retired.clear(),
            Some(Fault::SafeAgainBeforeFlush) => self.end_warning(turn),
            _ => {}
        }
    }

    /// A journal must restore the level whichever way the saves that are in doubt turn out: unsynced ones, and a
    /// running one. So it starts from before them, and has what they write as its first steps.
    fn new_journal(&self, turn: &Turn) -> Journal {
        let mut versions = self.earlier_bases.clone();
        if turn.has(Fault::JournalStartsFromUnsyncedBase) {
            versions.clear();
        }
        versions.push(self.base);
        versions.extend(self.saving().map(|taken| taken.content));
        let base = versions[0];
        let in_doubt = |&content: &Content| content != base && !turn.has(Fault::JournalOmitsSavesInDoubt);
        let mut steps: Vec<_> = versions.into_iter().filter(in_doubt).collect();
        steps.dedup();
        let given_to_saves = (0..steps.len()).collect();
        steps.push(self.level);
        steps.dedup();
        Journal { base, steps, flushed: 0, given_to_saves }
    }

    fn add_step(&mut self, turn: &mut Turn) {
        if self.journal_broken {
            return self.fail_journal(turn);
        }
        let Some(current) = &mut self.current else { return };
        current.journal.steps.push(self.level);
        current.needs_flush = true;
        if current.deleted && !turn.has(Fault::DeletedJournalUnnoticedByEdit) {
            self.start_journal(turn);
        }
    }

    fn start_flush(&mut self) {
        let Some(current) = &mut self.current else { return };
        current.flush = Some(current.journal.steps.len());
        current.needs_flush = false;
        self.ledger.note_flush_start();
    }

    /// The oldest retired journal is the only one that can have been flushed, and the newest holds the most.
    fn retire_current(&mut self, turn: &Turn) {
        let Some(current) = self.current.take().filter(|current| !current.deleted) else { return };
        self.retired.push(current.journal);
        if self.retired.len() > MAX_RETIRED && !turn.has(Fault::EveryRetiredKept) {
            self.retired.remove(if turn.has(Fault::OldestRetiredDeleted) { 0 } else { 1 });
        }
    }

    fn fail_journal(&mut self, turn: &mut Turn) {
        self.retire_current(turn);
        if (!self.warned || turn.has(Fault::WarnsAtEachFailure)) && !turn.has(Fault::SilentFailure) {
            turn.tell(Notice::Unsafe);
        }
        self.warned = true;
    }

    pub(super) fn end_warning(&mut self, turn: &mut Turn) {
        if std::mem::take(&mut self.warned) {
            turn.tell(Notice::SafeAgain);
        }
    }
}
