//! The lifecycle state machine of a `GameApplication`: its phases, events, effects, refusals and transition table.

use crate::machine::{Row, table};

/// The lifecycle state of a [`GameApplication`](crate::GameApplication).
///
/// Loading, Starting and Stopping are transient: each ends before the call that began it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// No level yet.
    Created,
    /// A level is being loaded.
    Loading,
    /// A level is loaded, and has not been started.
    Ready,
    /// A world is being created, and the game started in it.
    Starting,
    /// A world exists, and ticks advance it.
    Running,
    /// A world exists, but ticks do not advance it.
    Paused,
    /// The world is being dropped.
    Stopping,
    /// The level is still loaded, but its world is gone.
    Stopped,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, out)
    }
}

/// Why a call is not legal in the current [`Phase`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The call needs a loaded level.
    #[error("no level is loaded")]
    NoLevel,
    /// The call is not allowed while a world exists.
    #[error("the game has been started; stop it first")]
    AlreadyStarted,
    /// The call needs a world.
    #[error("the game has not been started")]
    NotStarted,
    /// The call needs a running game.
    #[error("the game is paused already")]
    AlreadyPaused,
    /// The call needs a paused game.
    #[error("the game is not paused")]
    NotPaused,
    /// An earlier call did not finish. This happens only after a panic in [`Game::start`](crate::Game::start).
    #[error("another call is still under way")]
    Busy,
    /// A transient phase's outcome was reported outside that phase.
    #[doc(hidden)]
    #[error("no such work is under way")]
    NothingPending,
}

/// An input to the lifecycle state machine: a call on the application, or the outcome of a transient phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LifecycleEvent {
    /// The host loads a level.
    Load,
    /// The host starts the game in a new world.
    Start,
    /// The host pauses the game.
    Pause,
    /// The host resumes the game.
    Resume,
    /// The host runs one fixed step of a paused game.
    Step,
    /// The host stops the game.
    Stop,
    /// The host reports elapsed time.
    Tick,
    /// A transient phase's work succeeded.
    Finished,
    /// A transient phase's work failed, in a call that began in [`Phase::Created`].
    FailedFromCreated,
    /// A transient phase's work failed, in a call that began in [`Phase::Ready`].
    FailedFromReady,
    /// A transient phase's work failed, in a call that began in [`Phase::Stopped`].
    FailedFromStopped,
}

/// An action that a transition tells the application to carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LifecycleEffect {
    /// Read the level from disk, if the call gave a path. May fail.
    ReadLevel,
    /// Make the call's level the loaded level.
    RetainLevel,
    /// Create a world from the loaded level. May fail.
    Instantiate,
    /// Call the game's `start` on the new world. May fail.
    StartGame,
    /// Drop the world, and reset the step accumulator.
    DropWorld,
    /// Run the fixed steps that the elapsed time makes due.
    AdvanceByTime,
    /// Run exactly one fixed step.
    AdvanceOneStep,
}

/// One row of [`LIFECYCLE_TABLE`].
pub type LifecycleRow = Row<Phase, LifecycleEvent, LifecycleEffect, Refusal>;

/// The outcome of every event in every phase.
pub const LIFECYCLE_TABLE: &[LifecycleRow] = {
    use {LifecycleEffect::*, LifecycleEvent::*, Phase::*, Refusal::*};
    table! {
        Created,  Load              => Go(Loading, &[ReadLevel]);
        Created,  Start             => Refuse(NoLevel);
        Created,  Pause             => Refuse(NotStarted);
        Created,  Resume            => Refuse(NotStarted);
        Created,  Step              => Refuse(NotStarted);
        Created,  Stop              => Refuse(NotStarted);
        Created,  Tick              => Go(Created, &[]);
        Created,  Finished          => Refuse(NothingPending);
        Created,  FailedFromCreated => Refuse(NothingPending);
        Created,  FailedFromReady   => Refuse(NothingPending);
        Created,  FailedFromStopped => Refuse(NothingPending);

        Loading,  Load              => Refuse(Busy);
        Loading,  Start             => Refuse(Busy);
        Loading,  Pause             => Refuse(Busy);
        Loading,  Resume            => Refuse(Busy);
        Loading,  Step              => Refuse(Busy);
        Loading,  Stop              => Refuse(Busy);
        Loading,  Tick              => Refuse(Busy);
        Loading,  Finished          => Go(Ready, &[RetainLevel]);
        Loading,  FailedFromCreated => Go(Created, &[]);
        Loading,  FailedFromReady   => Go(Ready, &[]);
        Loading,  FailedFromStopped => Go(Stopped, &[]);

        Ready,    Load              => Go(Loading, &[ReadLevel]);
        Ready,    Start             => Go(Starting, &[Instantiate, StartGame]);
        Ready,    Pause             => Refuse(NotStarted);
        Ready,    Resume            => Refuse(NotStarted);
        Ready,    Step              => Refuse(NotStarted);
        Ready,    Stop              => Refuse(NotStarted);
        Ready,    Tick              => Go(Ready, &[]);
        Ready,    Finished          => Refuse(NothingPending);
        Ready,    FailedFromCreated => Refuse(NothingPending);
        Ready,    FailedFromReady   => Refuse(NothingPending);
        Ready,    FailedFromStopped => Refuse(NothingPending);

        Starting, Load              => Refuse(Busy);
        Starting, Start             => Refuse(Busy);
        Starting, Pause             => Refuse(Busy);
        Starting, Resume            => Refuse(Busy);
        Starting, Step              => Refuse(Busy);
        Starting, Stop              => Refuse(Busy);
        Starting, Tick              => Refuse(Busy);
        Starting, Finished          => Go(Running, &[]);
        Starting, FailedFromCreated => Refuse(NothingPending);
        Starting, FailedFromReady   => Go(Ready, &[DropWorld]);
        Starting, FailedFromStopped => Go(Stopped, &[DropWorld]);

        Running,  Load              => Refuse(AlreadyStarted);
        Running,  Start             => Refuse(AlreadyStarted);
        Running,  Pause             => Go(Paused, &[]);
        Running,  Resume            => Refuse(NotPaused);
        Running,  Step              => Refuse(NotPaused);
        Running,  Stop              => Go(Stopping, &[DropWorld]);
        Running,  Tick              => Go(Running, &[AdvanceByTime]);
        Running,  Finished          => Refuse(NothingPending);
        Running,  FailedFromCreated => Refuse(NothingPending);
        Running,  FailedFromReady   => Refuse(NothingPending);
        Running,  FailedFromStopped => Refuse(NothingPending);

        Paused,   Load              => Refuse(AlreadyStarted);
        Paused,   Start             => Refuse(AlreadyStarted);
        Paused,   Pause             => Refuse(AlreadyPaused);
        Paused,   Resume            => Go(Running, &[]);
        Paused,   Step              => Go(Paused, &[AdvanceOneStep]);
        Paused,   Stop              => Go(Stopping, &[DropWorld]);
        Paused,   Tick              => Go(Paused, &[]);
        Paused,   Finished          => Refuse(NothingPending);
        Paused,   FailedFromCreated => Refuse(NothingPending);
        Paused,   FailedFromReady   => Refuse(NothingPending);
        Paused,   FailedFromStopped => Refuse(NothingPending);

        Stopping, Load              => Refuse(Busy);
        Stopping, Start             => Refuse(Busy);
        Stopping, Pause             => Refuse(Busy);
        Stopping, Resume            => Refuse(Busy);
        Stopping, Step              => Refuse(Busy);
        Stopping, Stop              => Refuse(Busy);
        Stopping, Tick              => Refuse(Busy);
        Stopping, Finished          => Go(Stopped, &[]);
        Stopping, FailedFromCreated => Refuse(NothingPending);
        Stopping, FailedFromReady   => Refuse(NothingPending);
        Stopping, FailedFromStopped => Refuse(NothingPending);

        Stopped,  Load              => Go(Loading, &[ReadLevel]);
        Stopped,  Start             => Go(Starting, &[Instantiate, StartGame]);
        Stopped,  Pause             => Refuse(NotStarted);
        Stopped,  Resume            => Refuse(NotStarted);
        Stopped,  Step              => Refuse(NotStarted);
        Stopped,  Stop              => Refuse(NotStarted);
        Stopped,  Tick              => Go(Stopped, &[]);
        Stopped,  Finished          => Refuse(NothingPending);
        Stopped,  FailedFromCreated => Refuse(NothingPending);
        Stopped,  FailedFromReady   => Refuse(NothingPending);
        Stopped,  FailedFromStopped => Refuse(NothingPending);
    }
};
