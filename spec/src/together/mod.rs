//! Lifecycle and residency together, wired up as an editor wires them.
//!
//! [`Together`] runs a [`Lifecycle`] and a [`Residency`] side by side, and each [`Action`] is something that an editor's
//! user does. It finds mistakes in the wiring, which neither model can see alone. It does not model saving.

mod invariants;

use crate::lifecycle::{self, Act, Call, Deed, Game, Level, Lifecycle, Moment, Request};
use crate::machine::{Claim, Invariant, Machine, Step};
use crate::residency::{self, Residency, Shape};

/// The model of a host that owns both an application and a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Together {
    /// The application's bounds.
    pub lifecycle: Lifecycle,
    /// The renderer's bounds.
    pub residency: Residency,
}

impl Together {
    /// The bounds of the exhaustive exploration.
    pub const BOUNDED: Self = Self {
        lifecycle: Lifecycle { max_clock: 1, max_worlds: 2 },
        residency: Residency {
            authored: &[Shape::Block],
            spawned: &[Shape::Sphere, Shape::Capsule],
            max_id: 1,
            max_spawns: 1,
            background: false,
        },
    };
    /// For random sequences.
    pub const UNBOUNDED: Self = Self { lifecycle: Lifecycle::UNBOUNDED, residency: Residency::UNBOUNDED };
}

/// Both machines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The application.
    pub application: lifecycle::State,
    /// The worlds and the renderer.
    pub scene: residency::State,
}

/// What the user of an editor can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Load the authored world as it is now, and start it.
    Play(Game),
    /// Stop play.
    Stop,
    /// Load an empty level, and make it the authored world.
    NewLevel,
    /// Pause, resume, step, or passing time. The renderer hears of it only if the game quits or restarts in it.
    Application(lifecycle::Action),
    /// Something that concerns only the worlds and the renderer.
    Scene(residency::Action),
}

/// The steps that an action took in each machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Answer {
    /// The application's steps.
    pub application: Vec<Step<Lifecycle>>,
    /// The renderer's steps, which follow them.
    pub scene: Vec<Step<Residency>>,
}

impl Answer {
    /// Whether the application did all that it was asked.
    pub fn accepted(&self) -> bool {
        self.application.iter().all(|step| step.answer == lifecycle::Answer::Done)
    }
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    InLifecycle(lifecycle::Fault),
    InResidency(residency::Fault),
    RendererNotToldOfStop,
    RendererToldDespiteRefusal,
    RendererNotToldOfEnding,
    RendererNotToldOfRestart,
    RendererStaysInPlayAtRestart,
}

impl Action {
    /// The calls that the host makes on the application, and what it tells the renderer if they all succeed.
    fn parts(self) -> (Vec<lifecycle::Action>, Option<residency::Action>) {
        let [load, stop] = [Call::Load(Level::Hall), Call::Stop].map(lifecycle::Action::Call);
        match self {
            Action::Play(game) => {
                (vec![load, lifecycle::Action::Call(Call::Start(game))], Some(residency::Action::Play))
            }
            Action::Stop => (vec![stop], Some(residency::Action::Stop)),
            Action::NewLevel => (vec![load], Some(residency::Action::Replace)),
            Action::Application(action) => (vec![action], None),
            Action::Scene(action) => (Vec::new(), Some(action)),
        }
    }
}

impl State {
    /// What the game may do by itself: quit, or restart.
    fn acts(&self) -> Vec<lifecycle::Action> {
        let Some(moment) = Moment::first_in(self.application.phase) else { return Vec::new() };
        let mut requests = vec![Request::Quit];
        // A restart copies the retained level, and residency's Play copies the authored world. They must be the same.
        if self.scene.play.as_ref().is_some_and(|play| play.aliased == self.scene.authored) {
            requests.push(Request::Restart);
        }
        requests.into_iter().map(|request| lifecycle::Action::Act(Act::new(moment, Deed::Ask(request)))).collect()
    }
}

/// What the host tells the renderer when it finds that the game has ended or replaced its world.
fn notices_of_deed(step: &Step<Lifecycle>, fault: Option<Fault>) -> &'static [residency::Action] {
    use residency::Action::{Play, Stop};
    let [before, after] = [step.before, step.after].map(|state| state.world.map(|world| world.ids));
    match (after, fault) {
        _ if after == before => &[],
        (None, Some(Fault::RendererNotToldOfEnding)) => &[],
        (None, _) => &[Stop],
        (Some(_), Some(Fault::RendererNotToldOfRestart)) => &[],
        (Some(_), Some(Fault::RendererStaysInPlayAtRestart)) => &[Play],
        (Some(_), _) => &[Stop, Play],
    }
}

impl Machine for Together {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        use residency::Action::{Play, Replace, Stop};
        let mut actions = vec![Action::Play(Game::Fails), Action::Stop, Action::NewLevel];
        if state.scene.play.is_some() || state.application.id_batches < self.lifecycle.max_worlds {
            actions.push(Action::Play(Game::Starts));
        }
        let calls = [Call::Pause, Call::Resume, Call::Step].map(lifecycle::Action::Call);
        let timing = calls.into_iter().chain([lifecycle::Action::Elapse(1)]).chain(state.acts());
        actions.extend(timing.filter(|&it| self.lifecycle.admits(&state.application, it)).map(Action::Application));
        let scene = self.residency.actions(&state.scene).into_iter();
        actions.extend(scene.filter(|action| !matches!(action, Play | Stop | Replace)).map(Action::Scene));
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        let (calls, mut notice) = action.parts();
        let mut answer = Answer::default();
        for call in calls {
            let inner = if let Some(Fault::InLifecycle(inner)) = fault { Some(inner) } else { None };
            let step = Step::<Lifecycle>::take(&state.application, call, inner);
            state.application = step.after;
            answer.application.push(step);
            if !answer.accepted() {
                notice.take_if(|_| fault != Some(Fault::RendererToldDespiteRefusal));
                break;
            }
        }
        notice.take_if(|_| action == Action::Stop && fault == Some(Fault::RendererNotToldOfStop));
        let notices = match action {
            Action::Application(_) => notices_of_deed(&answer.application[0], fault),
            _ => notice.as_slice(),
        };
        for &notice in notices {
            let inner = if let Some(Fault::InResidency(inner)) = fault { Some(inner) } else { None };
            let step = Step::<Residency>::take(&state.scene, notice, inner);
            state.scene = step.after.clone();
            answer.scene.push(step);
        }
        answer
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}
