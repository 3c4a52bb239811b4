//! Leaving a level, and closing its session.

use super::{Action, Fault, Luck, Notice, State, Turn};

/// How far leaving has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Leaving {
    /// The user has not asked to leave.
    #[default]
    Staying,
    /// The user has, and work under way must end first.
    Waiting,
    /// The user is being asked about unsaved work.
    Asking,
    /// The host is loading the next level. This one is still open.
    Loading,
}

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// In good order.
    Closed,
    /// With its process.
    Killed,
    /// With the power.
    PowerCut,
}

impl State {
    pub(super) fn continue_leaving(&mut self, turn: &Turn) {
        let must_wait = (self.busy() && !turn.has(Fault::LeavesWhileBusy))
            || (self.dragging && !turn.has(Fault::LeavesDuringDrag))
            || (self.held().is_some() && !turn.has(Fault::LeavesInConflict));
        let must_ask = self.dirty() && !turn.has(Fault::LeavesWithoutAsking);
        if !must_wait && matches!(self.leaving, Leaving::Waiting | Leaving::Asking) {
            self.leaving = if must_ask { Leaving::Asking } else { Leaving::Loading };
        }
    }

    /// Leave to go was given for the level as it was then.
    pub(super) fn reconsider_leaving(&mut self, turn: &Turn) {
        let at_stake = if turn.has(Fault::UndoDuringSaveKeepsLoading) { self.dirty() } else { self.at_stake() };
        if self.leaving == Leaving::Loading && at_stake && !turn.has(Fault::LaterEditKeepsLoading) {
            self.leaving = Leaving::Waiting;
        }
    }

    /// The first half of a close. Each job ends in a turn of its own, just as it would in an open session.
    pub(super) fn finish_all_jobs(&mut self, mut luck: Luck, fault: Option<Fault>) -> Vec<Notice> {
        let mut notices = Vec::new();
        self.dragging = false;
        while self.running.is_some() {
            notices.extend(self.take_turn(Action::FinishJob(luck), fault));
            luck = Luck::Fine;
        }
        notices
    }

    /// The second half. Two ticks, each with its flush, leave no step unflushed and no deleted journal unnoticed.
    pub(super) fn close(&mut self, turn: &mut Turn) {
        if self.leaving == Leaving::Loading || turn.has(Fault::CloseAlwaysDiscards) {
            self.delete_journals();
            self.end_warning(turn);
        }
        for _ in 0..if turn.has(Fault::CloseDoesNotFlush) { 0 } else { 2 } {
            self.tick_journal(turn);
            self.finish_flush(Luck::Fine, turn);
        }
        self.ended = Some(End::Closed);
    }
}
