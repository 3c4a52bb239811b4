//! The lifecycle table.

use crate::machine::{Row, table};

/// Where a [`GameApplication`](crate::GameApplication) is in its life.
///
/// Loading, Starting and Stopping last only inside a call: no call returns in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// No level yet.
    Created,
    /// Taking on a level.
    Loading,
    /// A level is held, and has not been started.
    Ready,
    /// Making a world, and starting the game in it.
    Starting,
    /// Time moves the world.
    Running,
    /// A world exists, and time passes it by.
    Paused,
    /// Dropping the world.
    Stopping,
    /// The level is still held; its world is gone.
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
    /// There is nothing to start.
    #[error("no level is loaded")]
    NoLevel,
    /// A world exists.
    #[error("the game has been started; stop it first")]
    AlreadyStarted,
    /// No world exists.
    #[error("the game has not been started")]
    NotStarted,
    /// The call needs a running game.
    #[error("the game is paused already")]
    AlreadyPaused,
    /// The call needs a paused game.
    #[error("the game is not paused")]
    NotPaused,
    /// Another call has not finished: only a game that panicked leaves the application so.
    #[error("another call is still under way")]
    Busy,
    /// An outcome came for work that is not under way.
    #[doc(hidden)]
    #[error("no such work is under way")]
    NothingPending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LifecycleEvent {
    Load,
    Start,
    Pause,
    Resume,
    Step,
    Stop,
    Tick,
    /// A transient phase's work is done.
    Finished,
    /// Its work failed. The event names the resting phase that the call began in.
    FailedFromCreated,
    FailedFromReady,
    FailedFromStopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LifecycleEffect {
    /// Obtain the level that the call names. May fail.
    ReadLevel,
    /// Hold that level in place of any other.
    RetainLevel,
    /// Make a world of the level. May fail.
    Instantiate,
    /// Let the game start in it. May fail.
    StartGame,
    DropWorld,
    /// Turn the time that has passed into fixed steps.
    AdvanceByTime,
    AdvanceOneStep,
}

pub type LifecycleRow = Row<Phase, LifecycleEvent, LifecycleEffect, Refusal>;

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
