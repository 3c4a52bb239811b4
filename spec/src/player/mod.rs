//! A player: joining, possessing a pawn, the view, and leaving.
//!
//! [`Player`] follows one player and two entities that it can possess. Each [`Action`] is an [`Event`] for the rules,
//! which give a [`Refusal`], or the next [`Role`] with [`Effect`]s. The effects then act on the entities, so the
//! invariants can speak of what a game would see. A [`Fault`] is a mistake planted in the rules.
//!
//! It does not model where a pawn is, how it moves, or which camera the level has.

mod invariants;
mod rules;

pub use rules::{Effect, Event, Fault, Refusal, Role, decide};

use crate::machine::{Claim, Invariant, Machine};

/// The player model. It needs no bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Player;

/// The two entities that the player can possess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    /// One of them.
    First,
    /// The other.
    Second,
}

/// Every [`Actor`].
pub const ACTORS: [Actor; 2] = [Actor::First, Actor::Second];

/// An actor that is in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entity {
    /// Whether it is the last pawn that the engine spawned for this player. An earlier one is the game's.
    pub own: bool,
    /// Whether it was last told to move.
    pub moving: bool,
}

/// A player and its part of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// What the player is doing.
    pub role: Role,
    /// The actor that it takes for its pawn.
    pub pawn: Option<Actor>,
    /// The actors that exist, indexed by [`Actor`].
    pub entities: [Option<Entity>; 2],
    /// Whether the last step saw the player hold an action.
    pub latched: bool,
}

impl State {
    /// The actor, if it exists.
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
        self.entities[actor as usize]
    }

    fn disown(&mut self) {
        self.entities.iter_mut().flatten().for_each(|entity| entity.own = false);
    }

    fn pawn_mut(&mut self) -> Option<&mut Entity> {
        self.entities[self.pawn? as usize].as_mut()
    }
}

/// What a host or a game does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Let the player join, with no pawn.
    Join,
    /// Have the engine spawn this actor as the player's pawn.
    Spawn(Actor),
    /// Give the player this actor. The game makes it first, if it is missing.
    Possess(Actor),
    /// Take the pawn away, and leave it in the world.
    Release,
    /// Stop steering the pawn, but keep it.
    Eject,
    /// Steer it again.
    Return,
    /// Destroy the pawn.
    DestroyPawn,
    /// Put the pawn back at its start.
    Respawn,
    /// Run a fixed step.
    Step {
        /// Whether the player holds an action that moves a pawn.
        held: bool,
    },
    /// Ask what the player sees.
    View {
        /// Whether the pawn's view was chosen, and the pawn has an enabled Camera.
        pawn_camera: bool,
    },
    /// Let the player leave.
    Leave,
}

impl Action {
    /// What the rules hear of it.
    pub fn event(self) -> Event {
        match self {
            Action::Join => Event::Join,
            Action::Spawn(_) | Action::Possess(_) => Event::Possess,
            Action::Release => Event::Release,
            Action::Eject => Event::Eject,
            Action::Return => Event::Return,
            Action::DestroyPawn => Event::PawnDestroyed,
            Action::Respawn => Event::Respawn,
            Action::Step { .. } => Event::Step,
            Action::View { pawn_camera: true } => Event::ViewWithPawnCamera,
            Action::View { pawn_camera: false } => Event::ViewWithoutPawnCamera,
            Action::Leave => Event::Leave,
        }
    }
}

/// The effects that were carried out, in order, or why nothing was done.
pub type Answer = Result<Vec<Effect>, Refusal>;

impl Machine for Player {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        vec![State { role: Role::Absent, pawn: None, entities: [None; 2], latched: false }]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        use Action::*;
        let mut actions = vec![Join, Release, Eject, Return, DestroyPawn, Respawn, Leave];
        actions.extend([false, true].into_iter().flat_map(|it| [Step { held: it }, View { pawn_camera: it }]));
        actions.extend(ACTORS.map(Possess));
        actions.extend(ACTORS.into_iter().filter(|&actor| state.entity(actor).is_none()).map(Spawn));
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        let (role, effects) = decide(state.role, action.event(), fault)?;
        state.role = role;
        if let (Action::DestroyPawn, Some(pawn)) = (action, state.pawn) {
            state.entities[pawn as usize] = None;
        }
        for &effect in &effects {
            carry_out(state, effect, action, fault);
        }
        if role == Role::Absent {
            // Whoever joins next is another player.
            state.latched = false;
            state.disown();
        }
        Ok(effects)
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

fn carry_out(state: &mut State, effect: Effect, action: Action, fault: Option<Fault>) {
    match effect {
        Effect::HaltPawn | Effect::SteerPawn => {
            let moving = effect == Effect::SteerPawn && state.latched;
            if let Some(pawn) = state.pawn_mut() {
                pawn.moving = moving;
            }
        }
        Effect::DestroyOwnPawn => {
            if let Some(pawn) = state.pawn {
                state.entities[pawn as usize].take_if(|it| it.own || fault == Some(Fault::AnyPawnIsDestroyed));
            }
        }
        Effect::ForgetPawn => state.pawn = None,
        Effect::TakePawn => {
            if let Action::Spawn(actor) | Action::Possess(actor) = action {
                let own = action == Action::Spawn(actor);
                if own {
                    state.disown();
                }
                state.entities[actor as usize].get_or_insert(Entity { own, moving: false });
                state.pawn = Some(actor);
            }
        }
        Effect::LatchInput => state.latched = action == Action::Step { held: true },
        Effect::LatchNothing => state.latched = false,
        // These reach the caller in the answer, and change nothing that the model keeps.
        Effect::MoveToStart
        | Effect::ViewPawn
        | Effect::ViewLevel
        | Effect::AnnounceJoin
        | Effect::AnnounceRespawn
        | Effect::AnnounceLeave => {}
    }
}
