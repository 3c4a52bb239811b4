//! The machine of leaving a level: for another, for the start screen, or for good.

use super::{SessionRefusal, SessionTable};
use crate::machine::table;

/// How far leaving has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeaveState {
    /// The user has not asked to leave.
    Staying,
    /// Work that is under way must end first.
    Waiting,
    /// The host asks the user about unsaved work.
    Asking,
    /// The host loads what comes next. This level stays open meanwhile, so a failure loses nothing.
    Loading,
}

/// What the user, the host or a save has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeaveEvent {
    /// The user asks to leave.
    Leave,
    /// Nothing is under way, and nothing is unsaved.
    Clean,
    /// Nothing is under way, and there is unsaved work.
    Dirty,
    /// The user answers: save it.
    Save,
    /// The user answers: discard it.
    Discard,
    /// The user stays after all, or the load has failed.
    Cancel,
    /// A save has failed or panicked.
    SaveFailed,
    /// The level has changed, and has unsaved work.
    Edited,
    /// The host ends the session.
    Close,
}

/// An action that a row orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeaveEffect {
    /// Asks for a save, if the level has a file.
    RequestSave,
    /// Deletes the journals.
    DiscardWork,
}

/// The rules of leaving. Unsaved work is discarded only from `Loading`, and only as the user last saw it.
#[rustfmt::skip]
pub const LEAVE_TABLE: SessionTable<LeaveState, LeaveEvent, LeaveEffect> = {
    use {LeaveEffect::*, LeaveEvent::*, LeaveState::*, SessionRefusal::*};
    table! {
        Staying, Leave      => Go(Waiting, &[]);
        Staying, Clean      => Go(Staying, &[]);
        Staying, Dirty      => Go(Staying, &[]);
        Staying, Save       => Refuse(NotAsked);
        Staying, Discard    => Refuse(NotAsked);
        Staying, Cancel     => Go(Staying, &[]);
        Staying, SaveFailed => Go(Staying, &[]);
        Staying, Edited     => Go(Staying, &[]);
        Staying, Close      => Go(Staying, &[]);

        Waiting, Leave      => Go(Waiting, &[]);
        Waiting, Clean      => Go(Loading, &[]);
        Waiting, Dirty      => Go(Asking, &[]);
        Waiting, Save       => Refuse(NotAsked);
        Waiting, Discard    => Refuse(NotAsked);
        Waiting, Cancel     => Go(Staying, &[]);
        Waiting, SaveFailed => Go(Staying, &[]);
        Waiting, Edited     => Go(Waiting, &[]);
        Waiting, Close      => Go(Waiting, &[]);

        Asking,  Leave      => Go(Waiting, &[]);
        Asking,  Clean      => Go(Loading, &[]);
        Asking,  Dirty      => Go(Asking, &[]);
        Asking,  Save       => Go(Waiting, &[RequestSave]);
        Asking,  Discard    => Go(Loading, &[]);
        Asking,  Cancel     => Go(Staying, &[]);
        Asking,  SaveFailed => Go(Staying, &[]);
        Asking,  Edited     => Go(Asking, &[]);
        Asking,  Close      => Go(Asking, &[]);

        Loading, Leave      => Go(Waiting, &[]);
        Loading, Clean      => Go(Loading, &[]);
        Loading, Dirty      => Go(Loading, &[]);
        Loading, Save       => Refuse(NotAsked);
        Loading, Discard    => Refuse(NotAsked);
        Loading, Cancel     => Go(Staying, &[]);
        Loading, SaveFailed => Go(Staying, &[]);
        Loading, Edited     => Go(Waiting, &[]);
        Loading, Close      => Go(Loading, &[DiscardWork]);
    }
};
