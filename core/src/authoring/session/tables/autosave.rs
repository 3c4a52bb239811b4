//! The machine of the countdown to an autosave.

use super::{SessionRefusal, SessionTable};
use crate::machine::table;

/// Whether the countdown runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AutosaveState {
    /// It does not.
    Resting,
    /// It does.
    Counting,
}

/// What has become of the level or of the countdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AutosaveEvent {
    /// The level has changed, and is unsaved.
    Edited,
    /// The level is as its file has it.
    Settled,
    /// The countdown has ended.
    Elapsed,
}

/// An action that a row orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AutosaveEffect {
    /// Begins the countdown.
    StartTimer,
    /// Abandons it.
    StopTimer,
    /// Asks for an autosave job.
    Request,
}

/// The rules of autosaving. Further edits do not put an autosave off.
#[rustfmt::skip]
pub const AUTOSAVE_TABLE: SessionTable<AutosaveState, AutosaveEvent, AutosaveEffect> = {
    use {AutosaveEffect::*, AutosaveEvent::*, AutosaveState::*, SessionRefusal::*};
    table! {
        Resting,  Edited  => Go(Counting, &[StartTimer]);
        Resting,  Settled => Go(Resting, &[]);
        Resting,  Elapsed => Refuse(NotUnderWay);

        Counting, Edited  => Go(Counting, &[]);
        Counting, Settled => Go(Resting, &[StopTimer]);
        Counting, Elapsed => Go(Resting, &[Request]);
    }
};
