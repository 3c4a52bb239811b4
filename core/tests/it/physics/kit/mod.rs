//! Building small levels, and input for them. `yard` plays them.

mod yard;

use jarvig_core::component::{
    BodyKind, Camera, Collider, ColliderShape, Joint, Mesh, MeshRenderer, ParametricBlock, PlayerStart, RigidBody,
    Transform,
};
use jarvig_core::glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use jarvig_core::{Edit, Entity, Input, LevelDocument, Pose, Project, SceneWorld};
use tempfile::TempDir;

use crate::files::write;
pub use yard::*;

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
pub(crate) use assert_near;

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

pub fn camera(name: &str, position: DVec3) -> Entity {
    empty(name, position).with(Camera::default())
}

/// The level, with its entity named Camera as the startup camera.
pub fn with_startup_camera(level: LevelDocument) -> LevelDocument {
    let mut world = SceneWorld::from_document(&level);
    world.apply("Choose", [Edit::SetStartupCamera(Some(level.named("Camera").next().unwrap().uuid()))]).unwrap();
    world.to_document()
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
