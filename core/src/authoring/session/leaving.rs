//! The driver of [`LEAVE_TABLE`](super::tables::LEAVE_TABLE).
//!
//! The host keeps the destination, and follows [`Session::leave_state`]: it shows the question in `Asking`, loads in
//! `Loading`, and abandons either when the state moves on. With the load done, it calls [`Session::close`].

use super::tables::{JournalEvent, LeaveEffect, LeaveEvent, LeaveState, SessionRefusal, WatchState};
use super::{Session, System, fire};

/// The user's answer about unsaved work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaveAnswer {
    /// Save it, and then leave. For an untitled level, the host must go on to call [`Session::save_as`].
    Save,
    /// Leave without it.
    Discard,
}

impl<S: System> Session<S> {
    /// How far leaving has got.
    pub fn leave_state(&self) -> LeaveState {
        self.leaving.state()
    }

    /// Begins to leave the level. What the user answered for an earlier destination no longer counts.
    pub fn leave(&mut self) {
        self.tell_leaving(LeaveEvent::Leave);
    }

    /// Stays after all.
    pub fn cancel_leaving(&mut self) {
        self.tell_leaving(LeaveEvent::Cancel);
    }

    /// Takes leaving as far as it can go. Call it whenever the host has nothing under way that leaving would lose.
    pub fn continue_leaving(&mut self) -> LeaveState {
        self.note_edits();
        let must_wait = self.is_busy() || self.world.in_transaction() || self.file_state() == WatchState::Conflicted;
        if !must_wait {
            self.tell_leaving(if self.is_dirty() { LeaveEvent::Dirty } else { LeaveEvent::Clean });
        }
        self.leave_state()
    }

    /// Answers the question of [`LeaveState::Asking`].
    pub fn answer_leaving(&mut self, answer: LeaveAnswer) -> Result<(), SessionRefusal> {
        let event = match answer {
            LeaveAnswer::Save => LeaveEvent::Save,
            LeaveAnswer::Discard => LeaveEvent::Discard,
        };
        self.note_edits();
        self.leaving.allows(event)?;
        self.tell_leaving(event);
        Ok(())
    }

    pub(super) fn tell_leaving(&mut self, event: LeaveEvent) {
        for effect in fire(&mut self.leaving, event, &mut self.events) {
            match effect {
                LeaveEffect::RequestSave => _ = self.save(),
                LeaveEffect::DiscardWork => self.tell_journal(JournalEvent::Settled),
            }
        }
    }
}
