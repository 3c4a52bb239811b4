//! The life of a `GameApplication`: a retained level, a clock, and at most one runtime world.
//!
//! [`Lifecycle`] is the model, and [`State`] is all that it remembers. An [`Action`] is something that can happen to the
//! application, such as a [`Call`] that its [`Phase`] may refuse. A [`Fault`] is a mistake planted in the rules, which
//! one of the invariants must notice.
//!
//! It does not model rendering: [`together`](crate::together) joins it to residency.

mod invariants;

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
    /// Inside `stop`.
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

/// What the host's `Game` does when it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Game {
    /// It accepts the world.
    Starts,
    /// It meddles with the world, and then gives an error.
    Fails,
}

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
    /// The host or the game changes the runtime world.
    Change(Change),
}

/// What the caller is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// It was done.
    Done,
    /// The phase does not allow it.
    Refused,
    /// It was allowed and tried, and did not work.
    Failed,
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
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    LoadWhileRunning,
    FailedLoadStaysLoading,
    FailedLoadDropsLevel,
    FailedStartKeepsWorld,
    StopKeepsWorld,
    ClockResetOnStop,
    ClockResetOnLoad,
    TimePassesWhilePaused,
    StepResumes,
    GameSkippedInStep,
    TickStartsAtClock,
    ChangesWriteBack,
    IdsSavedInDocument,
    IdsReused,
    ViewFramesDropped,
    StartBindsMaterials,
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
        if let Some(World { actors, .. }) = state.world {
            actions.extend((!actors.spawned).then_some(Action::Change(Change::Spawn)));
            actions.extend((actors.chair == Chair::Home).then_some(Action::Change(Change::Move)));
            actions.extend((actors.chair != Chair::Gone).then_some(Action::Change(Change::Destroy)));
        }
        actions.retain(|&action| self.admits(state, action));
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        match action {
            Action::Call(call) => return state.call(call, fault),
            Action::Elapse(steps) if state.phase == Phase::Running => state.advance(steps),
            Action::Elapse(steps) if fault == Some(Fault::TimePassesWhilePaused) => state.advance(steps),
            Action::Elapse(_) => {}
            Action::Change(change) => state.change(change, fault),
        }
        Answer::Done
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

impl State {
    fn call(&mut self, call: Call, fault: Option<Fault>) -> Answer {
        let unguarded = fault == Some(Fault::LoadWhileRunning) && matches!(call, Call::Load(_));
        if !self.phase.allows(call) && !unguarded {
            return Answer::Refused;
        }
        match call {
            Call::Load(level) => return self.load(level, fault),
            Call::Start(game) => return self.start(game, fault),
            Call::Pause => self.phase = Phase::Paused,
            Call::Resume => self.phase = Phase::Running,
            Call::Step => self.step(fault),
            Call::Stop => self.stop(fault),
        }
        Answer::Done
    }

    fn load(&mut self, level: Level, fault: Option<Fault>) -> Answer {
        let resting = std::mem::replace(&mut self.phase, Phase::Loading);
        if level == Level::Corrupt {
            self.phase = resting;
            match fault {
                Some(Fault::FailedLoadStaysLoading) => self.phase = Phase::Loading,
                Some(Fault::FailedLoadDropsLevel) => self.document = None,
                _ => {}
            }
            return Answer::Failed;
        }
        self.document = Some(Document { level, actors: Actors::default(), ids: None });
        self.phase = Phase::Ready;
        if fault == Some(Fault::ClockResetOnLoad) {
            self.clock = 0;
        }
        Answer::Done
    }

    fn start(&mut self, game: Game, fault: Option<Fault>) -> Answer {
        let resting = std::mem::replace(&mut self.phase, Phase::Starting);
        self.world = self.instantiate(fault);
        if self.world.is_none() || game == Game::Fails {
            self.world.take_if(|_| fault != Some(Fault::FailedStartKeepsWorld));
            self.phase = resting;
            return Answer::Failed;
        }
        self.id_batches += 1;
        self.phase = Phase::Running;
        Answer::Done
    }

    fn instantiate(&self, fault: Option<Fault>) -> Option<World> {
        let Document { level, actors, .. } = self.document.filter(|it| it.level != Level::UnknownAsset)?;
        let ids = self.id_batches;
        let mut world = World { level, actors, ids, tick: 0, game_steps: 0, view_frames: 2, material_instances: 0 };
        match fault {
            Some(Fault::TickStartsAtClock) => world.tick = self.clock,
            Some(Fault::IdsReused) => world.ids = 0,
            Some(Fault::ViewFramesDropped) => world.view_frames = 0,
            Some(Fault::StartBindsMaterials) => world.material_instances = 1,
            _ => {}
        }
        Some(world)
    }

    fn step(&mut self, fault: Option<Fault>) {
        self.advance(1);
        match (fault, &mut self.world) {
            (Some(Fault::StepResumes), _) => self.phase = Phase::Running,
            (Some(Fault::GameSkippedInStep), Some(world)) => world.game_steps -= 1,
            _ => {}
        }
    }

    fn stop(&mut self, fault: Option<Fault>) {
        self.phase = Phase::Stopping;
        let dropped = self.world.take();
        self.phase = Phase::Stopped;
        match (fault, &mut self.document) {
            (Some(Fault::StopKeepsWorld), _) => self.world = dropped,
            (Some(Fault::ClockResetOnStop), _) => self.clock = 0,
            (Some(Fault::IdsSavedInDocument), Some(document)) => document.ids = dropped.map(|world| world.ids),
            _ => {}
        }
    }

    fn advance(&mut self, steps: u32) {
        let Some(world) = &mut self.world else { return };
        world.game_steps += steps;
        world.tick += steps;
        self.clock += steps;
    }

    fn change(&mut self, change: Change, fault: Option<Fault>) {
        let Some(World { actors, .. }) = &mut self.world else { return };
        match change {
            Change::Spawn => actors.spawned = true,
            Change::Move => actors.chair = Chair::Moved,
            Change::Destroy => actors.chair = Chair::Gone,
        }
        if let (Some(Fault::ChangesWriteBack), Some(document)) = (fault, &mut self.document) {
            document.actors = *actors;
        }
    }
}
