//! Watching the file, and taking in what other programs do to it.

use super::level::{conflicts, merge};
use super::{Content, Fault, Field, File, Job, Notice, Side, State, Turn};

/// What the session believes of its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Watch {
    /// It holds the base.
    #[default]
    InStep,
    /// It held this version, which cannot be merged until the user chooses.
    Conflicted(Content),
    /// It is not there.
    Missing,
    /// It is not a level.
    Unreadable,
}

impl State {
    /// The version of the file that waits for the user's choice.
    pub fn held(&self) -> Option<Content> {
        match self.watch {
            Watch::Conflicted(held) => Some(held),
            _ => None,
        }
    }

    /// The fields that wait for the user's choice.
    pub fn conflicts(&self) -> Vec<Field> {
        self.held().map_or_else(Vec::new, |held| conflicts(self.base, self.level, held))
    }

    pub(super) fn look_at_file(&mut self) {
        if self.running.is_some() || !self.touched {
            return;
        }
        let missing = self.file.now == File::Missing;
        if !(missing && self.seen_missing) {
            self.start(Job::Check);
        }
        self.touched = false;
        self.seen_missing = missing;
    }

    /// Makes the next tick start a Check, even of a file that stays missing.
    pub(super) fn forget_last_look(&mut self) {
        self.touched = true;
        self.seen_missing = false;
    }

    /// Takes in what a Check or a Revert found.
    pub(super) fn read(&mut self, job: Job, found: File, turn: &mut Turn) {
        match found {
            File::Missing => {
                if job == Job::Revert || self.watch != Watch::Missing {
                    turn.tell(Notice::FileMissing);
                }
                self.watch = Watch::Missing;
            }
            File::Damaged => {
                turn.tell(Notice::Unreadable);
                self.watch = Watch::Unreadable;
            }
            File::Sound(theirs) if job == Job::Revert => self.take_in(theirs, theirs, Notice::Reloaded, turn),
            File::Sound(theirs) => self.decide(theirs, turn),
        }
    }

    pub(super) fn decide(&mut self, theirs: Content, turn: &mut Turn) {
        if theirs == self.base {
            if matches!(self.watch, Watch::Missing | Watch::Unreadable) {
                turn.tell(Notice::FileBack);
            }
            self.watch = Watch::InStep;
        } else if !self.dirty() || turn.has(Fault::ReloadWhileDirty) {
            self.take_in(theirs, theirs, Notice::Reloaded, turn);
        } else if conflicts(self.base, self.level, theirs).is_empty() || turn.has(Fault::ConflictKeepsOurs) {
            self.take_in(merge(self.base, self.level, theirs, Side::Ours), theirs, Notice::Merged, turn);
        } else {
            turn.tell(Notice::Conflicts);
            self.watch = Watch::Conflicted(theirs);
        }
    }

    pub(super) fn choose(&mut self, winner: Side, turn: &mut Turn) {
        let Some(theirs) = self.held() else { return };
        self.take_in(merge(self.base, self.level, theirs, winner), theirs, Notice::Merged, turn);
        self.settle(turn);
    }

    /// The level becomes `result`, which has all that it needs of the file's content, `theirs`.
    fn take_in(&mut self, result: Content, theirs: Content, notice: Notice, turn: &mut Turn) {
        turn.tell(notice);
        self.watch = Watch::InStep;
        self.push_point(result, turn);
        // Reading back an unsynced save makes it no more durable.
        let in_doubt = !self.earlier_bases.is_empty() && theirs == self.base;
        if !in_doubt || turn.has(Fault::RevertTrustsUnsyncedFile) {
            self.saved = (result == theirs).then_some(self.point());
            self.rebase(theirs, turn);
        }
    }
}
