//! Building small levels, and playing them.

use jarvig_core::component::{
    BodyKind, Collider, ColliderShape, ComponentType, Joint, Mesh, MeshRenderer, ParametricBlock, PlayerStart,
    RigidBody, Transform, Walker,
};
use jarvig_core::glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use jarvig_core::{
    Edit, Entity, EntityUuid, GameApplication, Input, Join, Level, LevelDocument, NoGame, PawnKind, PlayerId, Pose,
    Project, RuntimeWorld, SceneWorld,
};
use tempfile::TempDir;

use crate::files::write;

pub const ORIGINS: [DVec3; 2] = [DVec3::ZERO, dvec3(1e9, -1e9, 1e9)];
/// How far from a surface something that rests on it may be.
pub const GAP: f64 = 0.02;
pub const RADIUS: f64 = 0.3;
pub const HEIGHT: f64 = 1.8;
pub const GRAVITY: f64 = 9.81;
pub const STEP_SECONDS: f64 = 1.0 / 60.0;

/// Asserts that two numbers, or two vectors, differ by no more than a tolerance.
macro_rules! assert_near {
    ($found:expr, $expected:expr, $tolerance:expr $(, $($context:tt)+)?) => {{
        let (found, expected) = ($found, $expected);
        let is_near = $crate::physics::kit::Magnitude::magnitude(found - expected) <= $tolerance;
        let context: &[String] = &[$(format!($($context)+))?];
        assert!(is_near, "{} is {found:.5}, not {expected:.5} {}", stringify!($found), context.concat());
    }};
}
pub(super) use assert_near;

pub trait Magnitude {
    fn magnitude(self) -> f64;
}

impl Magnitude for f64 {
    fn magnitude(self) -> f64 {
        self.abs()
    }
}

impl Magnitude for DVec3 {
    fn magnitude(self) -> f64 {
        self.length()
    }
}

/// A default component with some fields changed.
pub fn made<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut component = T::default();
    change(&mut component);
    component
}

pub fn at(position: DVec3) -> Pose {
    Pose::new(position, DQuat::IDENTITY)
}

pub fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

pub fn empty(name: &str, position: DVec3) -> Entity {
    Entity::new(name).with(Transform::at(position))
}

pub fn block(name: &str, centre: DVec3, size: DVec3) -> Entity {
    empty(name, centre).with(made(|it: &mut ParametricBlock| it.size_m = size))
}

/// A block from one corner to the opposite one.
pub fn between(name: &str, from: [f64; 3], to: [f64; 3]) -> Entity {
    let [from, to] = [from, to].map(DVec3::from);
    block(name, from.midpoint(to), (to - from).abs())
}

/// A stretched cube mesh, which can be thinner than a block.
pub fn slab(name: &str, centre: DVec3, size: DVec3) -> Entity {
    Entity::new(name).with(Transform::at(centre).scaled(size)).with(MeshRenderer::new(Mesh::cube(1.0)))
}

/// Its top is at y = 0.
pub fn floor() -> Entity {
    between("Floor", [-100.0, -1.0, -100.0], [100.0, 0.0, 100.0])
}

/// A slope through the origin that rises towards -Z.
pub fn ramp(degrees: f64) -> Entity {
    swung(between("Ramp", [-20.0, -1.0, -30.0], [20.0, 0.0, 30.0]), DQuat::from_rotation_x(degrees.to_radians()))
}

/// The entity, turned about the level's origin.
pub fn swung(entity: Entity, rotation: DQuat) -> Entity {
    placed(entity, Pose::new(DVec3::ZERO, rotation))
}

/// The entity, with its pose taken to be relative to `frame`.
pub fn placed(entity: Entity, frame: Pose) -> Entity {
    let transform = entity.get::<Transform>().unwrap().clone();
    let pose = frame * transform.pose();
    entity.with(transform.posed(pose))
}

/// A dynamic cube of 1 m.
pub fn crate_at(name: &str, centre: DVec3) -> Entity {
    block(name, centre, DVec3::ONE).with(undamped(|_| {}))
}

/// A dynamic sphere of radius 0.5 m.
pub fn ball_at(name: &str, centre: DVec3) -> Entity {
    empty(name, centre).with(MeshRenderer::new(Mesh::sphere(0.5))).with(undamped(|_| {}))
}

pub fn undamped(change: impl FnOnce(&mut RigidBody)) -> RigidBody {
    made(|it: &mut RigidBody| {
        (it.linear_damping, it.angular_damping) = (0.0, 0.0);
        change(it);
    })
}

pub fn kinematic() -> RigidBody {
    made(|it: &mut RigidBody| it.kind = BodyKind::Kinematic)
}

pub fn collider(shape: ColliderShape, size: DVec3) -> Collider {
    made(|it: &mut Collider| (it.shape, it.size_m) = (shape, size))
}

pub fn trigger(name: &str, centre: DVec3, size: DVec3) -> Entity {
    let mut volume = collider(ColliderShape::Box, size);
    volume.trigger = true;
    empty(name, centre).with(volume)
}

/// It faces -Z.
pub fn start_at(feet: DVec3) -> Entity {
    empty("Start", feet).with(PlayerStart::default())
}

/// `Move`, with x to the right and y forward. For a pawn that faces -Z, that is +X and -Z.
pub fn moving(x: f64, y: f64) -> Input {
    Input::default().with("Move", dvec2(x, y))
}

pub fn forward() -> Input {
    moving(0.0, 1.0)
}

/// `Move`, so many degrees to the right of forward.
pub fn heading(degrees: f64, strength: f64) -> Input {
    let (sin, cos) = degrees.to_radians().sin_cos();
    moving(sin * strength, cos * strength)
}

pub fn sprinting(input: Input) -> Input {
    input.with("Sprint", true)
}

pub fn looking(right_rad: f64, down_rad: f64) -> Input {
    Input::default().with("Look", DVec2::new(right_rad, down_rad))
}

pub fn idle() -> Input {
    Input::default()
}

/// A level of these entities, moved to `origin`. Its UUIDs are the same in every run, so find entities by name.
pub fn level(origin: DVec3, entities: impl IntoIterator<Item = Entity>) -> LevelDocument {
    let moved = entities.into_iter().map(|mut entity| {
        if entity.parent.is_some() {
            return entity;
        }
        if let Some(joint) = entity.get_mut::<Joint>() {
            joint.rest_translation += origin;
        }
        placed(entity, at(origin))
    });
    let mut world = SceneWorld::from_document(&LevelDocument::new("Yard"));
    world.apply("Build", moved.map(Edit::Create)).unwrap();
    world.to_document().with_derived_uuids("yard")
}

/// A new project whose settings name this `default_pawn` and `startup_camera`.
pub fn project(folder: &TempDir, pawn: &str, view: &str) -> Project {
    let project = Project::create(folder.path().join("game")).unwrap();
    let settings = serde_json::json!({
        "schema": "jarvig.settings", "format_version": 101, "default_player_controller": "JARVIG.PlayerController",
        "default_pawn": pawn, "default_mapping_context": "JARVIG.Default", "startup_camera": view,
    });
    write(project.folder(), "Config/Project.jarvigsettings", settings.to_string().as_bytes());
    Project::open(project.path()).unwrap()
}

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
