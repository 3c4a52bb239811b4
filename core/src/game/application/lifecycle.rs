//! The lifecycle state machine of a `GameApplication`: its phases, events, effects and refusals.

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
    /// An earlier call did not finish. This happens only after a panic in [`Game::start`](crate::Game::start) that
    /// was not [caught](crate::GameApplication::catch_panics).
    #[error("another call is still under way")]
    Busy,
    /// A transient phase's outcome was reported outside that phase, or a step's outcome with no world.
    #[doc(hidden)]
    #[error("no such work is under way")]
    NothingPending,
}

/// An input to the lifecycle state machine: a call on the application, or the outcome of a step or a transient phase.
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
    /// The game panicked in a step, and the panic was caught.
    GamePanicked,
    /// A step finished in which the game failed, or asked to quit.
    GameEnded,
    /// A step finished in which the game asked for a restart.
    RestartRequested,
    /// A step finished in which the game asked for another level.
    LevelRequested,
    /// A transient phase's work succeeded.
    Finished,
    /// The world that the game asked for has started, in a call that began in [`Phase::Paused`].
    FinishedFromPaused,
    /// The level that the game asked for has been read.
    RequestedLevelRead,
    /// A transient phase's work failed, in a call that began in [`Phase::Created`].
    FailedFromCreated,
    /// A transient phase's work failed, in a call that began in [`Phase::Ready`].
    FailedFromReady,
    /// A transient phase's work failed, in a call that began in [`Phase::Stopped`].
    FailedFromStopped,
    /// The world of a restart could not start.
    RestartFailed,
    /// The level that the game asked for could not be read, or could not start.
    LevelChangeFailed,
}

/// An action that a transition tells the application to carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LifecycleEffect {
    /// Read the level from disk, if the call gave a path. May fail.
    ReadLevel,
    /// Read the level that the game asked for. May fail.
    ReadRequestedLevel,
    /// Make the call's level the loaded level.
    RetainLevel,
    /// Create a world from the loaded level. May fail.
    Instantiate,
    /// Call the game's `start` on the new world. May fail.
    StartGame,
    /// Drop the world, and reset the step accumulator.
    DropWorld,
    /// Run the fixed steps that the elapsed time makes due, until the game raises an event.
    AdvanceByTime,
    /// Run exactly one fixed step.
    AdvanceOneStep,
    /// Keep how the game ended, and its last status keys.
    SetEnding,
    /// Forget how an earlier game ended.
    ClearEnding,
}
