//! The life of a `GameApplication`: a retained level, a clock, and at most one runtime world.
//!
//! [`Lifecycle`] is the model, and [`State`] is all that it remembers. An [`Action`] is something that can happen to the
//! application, such as a [`Call`] that its [`Phase`] may refuse, or a [`Deed`] of the game, which may leave an
//! [`Ending`]. A [`Fault`] is a mistake planted in the rules, which one of the invariants must notice.
//!
//! It does not model rendering: [`together`](crate::together) joins it to residency.

mod action;
mod expected;
mod fault;
mod game;
mod invariants;
mod rules;

pub use action::{Action, Answer, Call, Change};
pub use fault::Fault;
pub use game::{Act, Deed, Ending, Game, Moment, Request};

use crate::machine::{Claim, Invariant, Machine};

/// The lifecycle model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lifecycle {
    /// The clock is not taken beyond this many fixed steps.
    pub max_clock: u32,
    /// No more worlds than this are started.
    pub max_worlds: u32,
}

impl Lifecycle {
    /// The bounds of the exhaustive exploration.
    pub const BOUNDED: Self = Self { max_clock: 3, max_worlds: 3 };
    /// For random sequences.
    pub const UNBOUNDED: Self = Self { max_clock: u32::MAX, max_worlds: u32::MAX };
}

/// Where the application stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    /// No level yet.
    #[default]
    Created,
    /// Inside `load`.
    Loading,
    /// A level is retained, and has not been started since it was loaded.
    Ready,
    /// Inside `start`.
    Starting,
    /// A world exists, and time moves it.
    Running,
    /// A world exists, and only `step` moves it.
    Paused,
    /// Inside `stop`, or a call in which the game ends its world.
    Stopping,
    /// The world is gone; the level and the clock remain.
    Stopped,
}

impl Phase {
    /// Whether the phase exists only inside a call.
    pub fn is_transient(self) -> bool {
        matches!(self, Phase::Loading | Phase::Starting | Phase::Stopping)
    }

    /// Whether `call` is legal. In a transient phase none is.
    pub fn allows(self, call: Call) -> bool {
        use Phase::*;
        match call {
            Call::Load(_) => matches!(self, Created | Ready | Stopped),
            Call::Start(_) => matches!(self, Ready | Stopped),
            Call::Pause => self == Running,
            Call::Resume | Call::Step => self == Paused,
            Call::Stop => matches!(self, Running | Paused),
        }
    }
}

/// The levels that a host may offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// A sound level.
    Hall,
    /// Another sound level.
    Yard,
    /// It loads, but names a model that no catalog lists, so it cannot start.
    UnknownAsset,
    /// It does not load.
    Corrupt,
}

/// The actors of a level or a world. The default is what every level was authored with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Actors {
    /// The one authored actor that the model follows.
    pub chair: Chair,
    /// Whether there is an actor that was not authored.
    pub spawned: bool,
}

/// What has become of the chair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Chair {
    /// It stands where it was authored.
    #[default]
    Home,
    /// It stands elsewhere.
    Moved,
    /// It was destroyed.
    Gone,
}

/// The retained level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Document {
    /// Which level it is. This stands for its UUIDs, names, parents and payloads.
    pub level: Level,
    /// Its actors.
    pub actors: Actors,
    /// The batch of runtime ids that it holds, which must be none.
    pub ids: Option<u32>,
}

/// A runtime world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// The level whose UUIDs it has.
    pub level: Level,
    /// Its actors.
    pub actors: Actors,
    /// The batch that its entity, object, light, probe, camera and frame ids come from. No others resolve in it.
    pub ids: u32,
    /// Its own count of fixed steps.
    pub tick: u32,
    /// How often the `Game` has been stepped in it.
    pub game_steps: u32,
    /// Whether half a step of time is waiting for its other half.
    pub half_step: bool,
    /// What the game asked for in `start`, until the first step.
    pub request: Option<Request>,
    /// Frames that belong to no entity.
    pub view_frames: u8,
    /// Material instances bound to it.
    pub material_instances: u8,
}

/// The application.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The phase.
    pub phase: Phase,
    /// The retained level.
    pub document: Option<Document>,
    /// The runtime world.
    pub world: Option<World>,
    /// Fixed steps run since the application was made.
    pub clock: u32,
    /// How many batches of ids have been given out: one to each world so far.
    pub id_batches: u32,
    /// Why the last run ended, if the host did not stop it.
    pub ending: Option<Ending>,
}

impl Machine for Lifecycle {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        use {Call::*, Level::*};
        let loads = [Hall, Yard, UnknownAsset, Corrupt].map(Load);
        let calls = loads.into_iter().chain([Start(Game::Starts), Start(Game::Fails), Pause, Resume, Step, Stop]);
        let mut actions: Vec<_> = calls.map(Action::Call).chain([1, 2].map(Action::Elapse)).collect();
        match state.world {
            Some(world) => world.adjust_actions(state.phase, &mut actions),
            None => actions.extend(Deed::ALL.map(|deed| Action::Call(Start(Game::Does(deed))))),
        }
        actions.retain(|&action| self.admits(state, action));
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        state.apply(action, fault)
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

impl Lifecycle {
    /// Whether `action` stays within the bounds.
    pub(crate) fn admits(&self, state: &State, action: Action) -> bool {
        let mut after = *state;
        Self::apply(&mut after, action, None);
        after.clock <= self.max_clock && after.id_batches <= self.max_worlds
    }
}

impl World {
    /// Adds what can happen only to a world. Changed actors, a waiting request and half a step are not crossed with
    /// each other, which keeps the graph small.
    fn adjust_actions(self, phase: Phase, actions: &mut Vec<Action>) {
        let Some(first) = Moment::first_in(phase) else { return };
        if self.request.is_some() {
            // The rules do not say which of two requests wins. A panic does, because its step never finishes.
            actions.push(Action::Act(Act::new(first, Deed::Panic)));
            return;
        }
        actions.extend(first.acts().into_iter().map(Action::Act));
        if phase == Phase::Running && self.actors == Actors::default() {
            let second = Moment::Elapse { earlier: 1, later: 1 };
            actions.extend(Deed::ALL.map(|deed| Action::Act(Act::new(second, deed))));
            actions.push(Action::ElapseHalf);
        }
        if self.half_step {
            // Nor do they say what a pause does with half a step.
            actions.retain(|&action| action != Action::Call(Call::Pause));
            return;
        }
        actions.extend((!self.actors.spawned).then_some(Action::Change(Change::Spawn)));
        actions.extend((self.actors.chair == Chair::Home).then_some(Action::Change(Change::Move)));
        actions.extend((self.actors.chair != Chair::Gone).then_some(Action::Change(Change::Destroy)));
    }
}
