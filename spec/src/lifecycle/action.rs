//! What can happen to an application, and what the caller is told.

use super::{Act, Game, Level};

/// A call that the phase may refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// Retain a level.
    Load(Level),
    /// Make a world from the retained level.
    Start(Game),
    /// Hold the world still.
    Pause,
    /// Let it run again.
    Resume,
    /// Run one fixed step, and stay paused.
    Step,
    /// Drop the world.
    Stop,
}

/// Something done to the actors of a runtime world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// Add an actor that the level does not have.
    Spawn,
    /// Move the level's chair.
    Move,
    /// Destroy the level's chair.
    Destroy,
}

/// All that can happen to an application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The host makes a call.
    Call(Call),
    /// The host reports that this many sixtieths of a second have passed.
    Elapse(u32),
    /// The host reports that half a step has passed. Two halves make a step.
    ElapseHalf,
    /// The host lets steps run, and in one of them the game does more than play.
    Act(Act),
    /// The host or the game changes the runtime world.
    Change(Change),
}

/// What the caller is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// It was done. A step is done whatever the game did in it: the ending tells the rest.
    Done,
    /// The phase does not allow it.
    Refused,
    /// It was allowed and tried, and did not work.
    Failed,
}
