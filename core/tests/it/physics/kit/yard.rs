//! Playing a level step by step, and judging a pawn's path.

use jarvig_core::component::{ComponentType, RigidBody, Transform, Walker};
use jarvig_core::glam::DVec3;
use jarvig_core::{
    Entity, EntityUuid, GameApplication, Input, Join, Level, NoGame, PawnKind, PlayerId, Pose, RuntimeWorld,
};

use super::{STEP_SECONDS, assert_near, at, level, placed, start_at};

/// A game that is paused between steps. Positions are relative to the level's `origin`.
pub struct Yard {
    pub app: GameApplication<NoGame>,
    pub origin: DVec3,
}

/// The first player to join.
pub const PLAYER: PlayerId = PlayerId(1);

impl Yard {
    pub fn new(origin: DVec3, entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::of(origin, level(origin, entities))
    }

    pub fn of(origin: DVec3, level: impl Into<Level>) -> Self {
        println!("a level at {origin}");
        let mut app = GameApplication::new(NoGame);
        app.load(level).unwrap();
        app.start().unwrap();
        app.pause().unwrap();
        Self { app, origin }
    }

    /// With a walking player, who has had half a second to settle at `feet`.
    pub fn walking(origin: DVec3, feet: DVec3, entities: impl IntoIterator<Item = Entity>) -> Self {
        let mut yard = Self::new(origin, entities.into_iter().chain([start_at(feet)]));
        yard.join(PawnKind::Walk);
        yard.run(30);
        yard
    }

    pub fn world(&self) -> &RuntimeWorld {
        self.app.world().unwrap()
    }

    pub fn world_mut(&mut self) -> &mut RuntimeWorld {
        self.app.world_mut().unwrap()
    }

    pub fn join(&mut self, pawn: PawnKind) -> PlayerId {
        self.world_mut().join(Join::default().pawn(pawn)).unwrap()
    }

    pub fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.app.step().unwrap());
    }

    /// Holds the input for some steps, and gives the pawn's stance after each.
    pub fn hold(&mut self, input: Input, steps: usize) -> Vec<Stance> {
        self.world_mut().set_input(PLAYER, input).unwrap();
        let step = |_| {
            self.run(1);
            Stance {
                feet: self.feet(),
                grounded: self.world().entity(self.pawn()).unwrap().get().is_some_and(grounded),
            }
        };
        (0..steps).map(step).collect()
    }

    pub fn pawn(&self) -> EntityUuid {
        self.world().player(PLAYER).unwrap().pawn().unwrap()
    }

    pub fn feet(&self) -> DVec3 {
        self.feet_of(PLAYER)
    }

    pub fn feet_of(&self, player: PlayerId) -> DVec3 {
        let pawn = self.world().player(player).unwrap().pawn().unwrap();
        self.world().entity(pawn).unwrap().pose().position - self.origin
    }

    pub fn view(&self) -> Pose {
        self.world().view(PLAYER).unwrap().pose.relative_to(at(self.origin))
    }

    pub fn id(&self, name: &str) -> EntityUuid {
        self.world().named(name).next().expect(name).uuid()
    }

    pub fn pose(&self, name: &str) -> Pose {
        self.world().entity(self.id(name)).unwrap().pose().relative_to(at(self.origin))
    }

    pub fn position(&self, name: &str) -> DVec3 {
        self.pose(name).position
    }

    pub fn body(&self, name: &str) -> &RigidBody {
        self.world().entity(self.id(name)).unwrap().get().unwrap()
    }

    pub fn update<T: ComponentType>(&mut self, name: &str, change: impl FnOnce(&mut T)) {
        let entity = self.id(name);
        self.world_mut().update(entity, change).unwrap();
    }

    pub fn shift(&mut self, name: &str, by: DVec3) {
        self.update(name, |it: &mut Transform| it.translation += by);
    }

    pub fn spawn(&mut self, entity: Entity) {
        let entity = placed(entity, at(self.origin));
        self.world_mut().spawn(entity).unwrap();
    }

    pub fn destroy(&mut self, name: &str) {
        let entity = self.id(name);
        self.world_mut().destroy(entity).unwrap();
    }
}

fn grounded(walker: &Walker) -> bool {
    walker.grounded
}

/// Where a pawn is after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub feet: DVec3,
    pub grounded: bool,
}

pub fn highest(path: &[Stance]) -> f64 {
    path.iter().map(|it| it.feet.y).fold(f64::MIN, f64::max)
}

/// The velocity from each stance to the next.
pub fn velocities(path: &[Stance]) -> impl Iterator<Item = DVec3> {
    path.windows(2).map(|pair| (pair[1].feet - pair[0].feet) / STEP_SECONDS)
}

#[track_caller]
pub fn assert_grounded(path: &[Stance], case: &str) {
    if let Some(step) = path.iter().position(|it| !it.grounded) {
        panic!("{case}: in the air at step {step}, at {:.4}", path[step].feet);
    }
}

/// The pawn neither creeps nor jitters.
#[track_caller]
pub fn assert_still(path: &[Stance], case: &str) {
    for stance in path {
        assert_near!(stance.feet, path[0].feet, 1e-3, "{case}");
    }
}
