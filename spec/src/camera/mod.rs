//! The startup camera: which Camera, if any, a running game looks through.
//!
//! [`StartupCamera`] starts from every [`Level`] that a file could describe with two entities, and tries each [`Action`]
//! on it. A [`Fault`] is a mistake planted in the rules, which one of the invariants must notice.
//!
//! It does not model a camera's pose or lens, or the editor's own view.

mod invariants;

use crate::machine::{Claim, Invariant, Machine};

/// The startup camera model. It starts from every [`Level`] there is, and needs no bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StartupCamera;

/// The two actors of a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    /// The one that comes first in the file.
    First,
    /// The one that comes second.
    Second,
}

const ACTORS: [Actor; 2] = [Actor::First, Actor::Second];

/// What stands under an actor's UUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    /// Nothing: it was never there, or it was destroyed.
    Missing,
    /// An entity with no Camera.
    NoCamera,
    /// An entity with a disabled Camera.
    Disabled,
    /// An entity with an enabled Camera.
    Enabled,
}

impl Entity {
    /// Whether it has a Camera, enabled or not.
    pub fn has_camera(self) -> bool {
        matches!(self, Entity::Disabled | Entity::Enabled)
    }
}

/// All that a level file says about cameras.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Level {
    /// `format_version`.
    pub version: u8,
    /// `world_settings.startup_camera`.
    pub reference: Option<Actor>,
    /// The entities, indexed by [`Actor`].
    pub entities: [Entity; 2],
    /// The actor whose Camera has the higher priority.
    pub favourite: Actor,
}

/// A level on its way from a file to a running game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The file.
    pub level: Level,
    /// Whether it was read and accepted.
    pub loaded: bool,
    /// The runtime world's entities, while there is one.
    pub world: Option<[Entity; 2]>,
    /// The camera that the game looks through.
    pub active: Option<Actor>,
}

/// All that bears on the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Read the file.
    Load,
    /// Write the loaded level out again.
    Write,
    /// Start a world.
    Start,
    /// Stop it.
    Stop,
    /// At run time: destroy an actor, or remove, disable or enable its Camera.
    Become(Actor, Entity),
}

/// What the caller is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// It was done.
    Done,
    /// The file was refused.
    Corrupt,
    /// The level was written.
    Written {
        /// Whether the text has a `startup_camera` key.
        key: bool,
        /// Its `format_version`.
        version: u8,
    },
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    FallBackToAnother,
    ScanWhenAbsent,
    PriorityWins,
    DisabledCounts,
    ResolvedOnlyAtStart,
    DanglingAccepted,
    VersionOneAccepted,
    DisabledRefused,
    KeyAlwaysWritten,
}

impl Machine for StartupCamera {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        let kinds = [Entity::Missing, Entity::NoCamera, Entity::Disabled, Entity::Enabled];
        let mut states = Vec::new();
        for version in [1, 2, 6] {
            for reference in [None, Some(Actor::First), Some(Actor::Second)] {
                for entities in kinds.into_iter().flat_map(|first| kinds.map(|second| [first, second])) {
                    let levels = ACTORS.map(|favourite| Level { version, reference, entities, favourite });
                    states.extend(levels.map(|level| State { level, loaded: false, world: None, active: None }));
                }
            }
        }
        states
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        let Some(world) = state.world else {
            return if state.loaded { vec![Action::Write, Action::Start] } else { vec![Action::Load] };
        };
        let changes = ACTORS.into_iter().flat_map(|actor| {
            let possible: &[Entity] = match world[actor as usize] {
                Entity::Missing => &[],
                Entity::NoCamera => &[Entity::Missing, Entity::Enabled],
                Entity::Disabled => &[Entity::Missing, Entity::NoCamera, Entity::Enabled],
                Entity::Enabled => &[Entity::Missing, Entity::NoCamera, Entity::Disabled],
            };
            possible.iter().map(move |&entity| Action::Become(actor, entity))
        });
        changes.chain([Action::Stop]).collect()
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        let level = state.level;
        match action {
            Action::Load if level.is_corrupt(fault) => return Answer::Corrupt,
            Action::Load => state.loaded = true,
            Action::Write => {
                let key = level.reference.is_some() || fault == Some(Fault::KeyAlwaysWritten);
                return Answer::Written { key, version: level.version };
            }
            Action::Start => state.world = Some(level.entities),
            Action::Stop => state.world = None,
            Action::Become(actor, entity) => {
                state.world.iter_mut().for_each(|world| world[actor as usize] = entity);
                if fault == Some(Fault::ResolvedOnlyAtStart) {
                    return Answer::Done;
                }
            }
        }
        state.active = state.world.and_then(|world| level.resolve(world, fault));
        Answer::Done
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

impl Level {
    fn is_corrupt(&self, fault: Option<Fault>) -> bool {
        let named = self.reference.map(|actor| self.entities[actor as usize]);
        let dangles = named.is_some_and(|entity| !entity.has_camera());
        let too_old = self.version < 2 && (named.is_some() || self.entities.iter().any(|it| it.has_camera()));
        match fault {
            Some(Fault::DanglingAccepted) => too_old,
            Some(Fault::VersionOneAccepted) => dangles,
            Some(Fault::DisabledRefused) if named == Some(Entity::Disabled) => true,
            _ => dangles || too_old,
        }
    }

    fn resolve(&self, world: [Entity; 2], fault: Option<Fault>) -> Option<Actor> {
        let enabled = |actor: &Actor| world[*actor as usize] == Entity::Enabled;
        let named = self.reference.filter(enabled);
        match fault {
            Some(Fault::FallBackToAnother) if self.reference.is_some() => named.or(ACTORS.into_iter().find(enabled)),
            Some(Fault::ScanWhenAbsent) if self.reference.is_none() => ACTORS.into_iter().find(enabled),
            Some(Fault::PriorityWins) => Some(self.favourite).filter(enabled).or(named),
            Some(Fault::DisabledCounts) => self.reference.filter(|&actor| world[actor as usize].has_camera()),
            _ => named,
        }
    }
}
