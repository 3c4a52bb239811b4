//! What the host's `Game` can do inside its `start` or a fixed step, and how a run that it ends is remembered.

use super::{Level, Phase};

/// What the host's `Game` does when it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Game {
    /// It accepts the world.
    Starts,
    /// It meddles with the world, and then gives an error.
    Fails,
    /// It does this, and gives no error.
    Does(Deed),
}

/// What a game can do beyond playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    /// It panics, and the application catches the panic.
    Panic,
    /// It reports a failure, with a message.
    Fail,
    /// It makes a request.
    Ask(Request),
}

/// What a game can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// To quit, with a status.
    Quit,
    /// A fresh world of the retained level.
    Restart,
    /// A fresh world of this level.
    Level(Level),
}

/// Why the last run ended, if the host did not stop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// The game panicked.
    Panicked,
    /// The game failed, or the world that it asked for could not be made.
    Failed,
    /// The game asked to quit.
    Quit,
}

/// The host's call, and the step of it in which the game acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// Time passes, enough for `earlier + 1 + later` steps.
    Elapse {
        /// The ordinary steps that come first.
        earlier: u32,
        /// The steps that are due after it.
        later: u32,
    },
    /// The host asks for a single step.
    Step,
}

/// A deed inside a fixed step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Act {
    /// When it is done.
    pub moment: Moment,
    /// What is done.
    pub deed: Deed,
    /// What the game does in `start`, if the deed leads to one.
    pub next_start: Game,
}

impl Act {
    /// A deed after which the game, if it is started again, accepts the world.
    pub fn new(moment: Moment, deed: Deed) -> Self {
        Self { moment, deed, next_start: Game::Starts }
    }
}

impl Deed {
    pub(super) const ALL: [Self; 7] = [
        Deed::Panic,
        Deed::Fail,
        Deed::Ask(Request::Quit),
        Deed::Ask(Request::Restart),
        Deed::Ask(Request::Level(Level::Yard)),
        Deed::Ask(Request::Level(Level::UnknownAsset)),
        Deed::Ask(Request::Level(Level::Corrupt)),
    ];
}

impl Moment {
    /// The first step of a call that moves a world in `phase`. Passing time has a second step due, which must not run.
    pub(crate) fn first_in(phase: Phase) -> Option<Self> {
        match phase {
            Phase::Running => Some(Moment::Elapse { earlier: 0, later: 1 }),
            Phase::Paused => Some(Moment::Step),
            _ => None,
        }
    }

    /// The acts that are tried in a call's first step: each deed, and each outcome of a start that follows one.
    pub(super) fn acts(self) -> Vec<Act> {
        let restart = Deed::Ask(Request::Restart);
        let mut acts = Deed::ALL.map(|deed| Act::new(self, deed)).to_vec();
        for deed in [restart, Deed::Ask(Request::Level(Level::Yard))] {
            let starts = [Game::Fails, Game::Does(Deed::Panic), Game::Does(Deed::Fail), Game::Does(restart)];
            acts.extend(starts.map(|next_start| Act { moment: self, deed, next_start }));
        }
        acts
    }
}
