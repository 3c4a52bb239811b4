//! The icon and colour of each kind of component, mesh and log message.

use egui::Color32;
use jarvig_core::EntityRef;
use jarvig_core::component::{Collider, ComponentKind, Mesh, MeshRenderer};
use jarvig_core::internal::game_types::TypeSpec;
use tracing::Level;

use super::{color, icon};

/// Any of a game's components.
pub const GAME: (&str, Color32) = (icon::PUZZLE_PIECE, color::GAMEPLAY);

/// A prefab, or the root of an instance.
pub const PREFAB: (&str, Color32) = (icon::LEGO, color::PREFAB);

/// Whether the component only ties its entity to a prefab. The user does not add, edit or remove these.
pub fn is_prefab_tie(kind: ComponentKind) -> bool {
    matches!(kind, ComponentKind::PrefabInstance | ComponentKind::PrefabMember)
}

pub fn of_component(kind: ComponentKind) -> (&'static str, Color32) {
    match kind {
        ComponentKind::WorldSettings => (icon::GLOBE_HEMISPHERE_WEST, color::TEXT_WEAK),
        ComponentKind::Transform => (icon::ARROWS_OUT_CARDINAL, color::TEXT_WEAK),
        ComponentKind::MeshRenderer => (icon::CUBE_TRANSPARENT, color::GEOMETRY),
        ComponentKind::ParametricBlock => (icon::CUBE, color::GEOMETRY),
        ComponentKind::Cutter => (icon::SUBTRACT_SQUARE, color::CUTTER),
        ComponentKind::Terrain => (icon::MOUNTAINS, color::GAMEPLAY),
        ComponentKind::Scatter => (icon::TREE_EVERGREEN, color::GAMEPLAY),
        ComponentKind::DirectionalLight => (icon::SUN, color::LIGHT),
        ComponentKind::PointLight => (icon::LIGHTBULB, color::LIGHT),
        ComponentKind::SpotLight => (icon::FLASHLIGHT, color::LIGHT),
        ComponentKind::ReflectionProbe => (icon::DISCO_BALL, color::PROBE),
        ComponentKind::Camera => (icon::VIDEO_CAMERA, color::CAMERA),
        ComponentKind::Joint => (icon::BONE, color::GAMEPLAY),
        ComponentKind::PlayerStart => (icon::FLAG_PENNANT, color::GAMEPLAY),
        ComponentKind::RigidBody => (icon::BARBELL, color::COLLIDER),
        ComponentKind::Collider => (icon::WALL, color::COLLIDER),
        ComponentKind::Walker => (icon::PERSON_SIMPLE_WALK, color::GAMEPLAY),
        ComponentKind::Flyer => (icon::BIRD, color::GAMEPLAY),
        _ => (icon::PUZZLE_PIECE, color::TEXT_WEAK),
    }
}

pub fn of_collider(collider: &Collider) -> (&'static str, Color32) {
    if collider.trigger { (icon::LIGHTNING, color::TRIGGER) } else { of_component(ComponentKind::Collider) }
}

/// A type with no fields is a tag.
pub fn of_type(spec: &TypeSpec) -> (&'static str, Color32) {
    if spec.root.fields.is_empty() { (icon::TAG, GAME.1) } else { GAME }
}

pub fn of_mesh(mesh: &Mesh) -> &'static str {
    match mesh {
        Mesh::Sphere(_) => icon::SPHERE,
        Mesh::Capsule(_) => icon::PILL,
        Mesh::Ramp(_) => icon::ANGLE,
        Mesh::Stairs(_) => icon::STEPS,
        Mesh::Cylinder(_) => icon::CYLINDER,
        Mesh::Cone(_) => icon::TRAFFIC_CONE,
        Mesh::Arch(_) => icon::RAINBOW,
        Mesh::Floor(_) => icon::PARALLELOGRAM,
        Mesh::EmissivePanel(_) => icon::RECTANGLE,
        Mesh::NearTriangle(_) | Mesh::FarTriangle(_) => icon::TRIANGLE,
        Mesh::Asset(_) => icon::PACKAGE,
        _ => icon::CUBE_TRANSPARENT,
    }
}

/// The types of the entity's game components.
pub fn game_types_of(entity: EntityRef<'_>) -> impl Iterator<Item = &str> {
    entity.type_names().filter(|name| name.contains('.'))
}

/// The icon and colour of an entity in a list.
pub fn of_entity(entity: EntityRef) -> (&'static str, Color32) {
    if entity.has(ComponentKind::PrefabInstance) { PREFAB } else { of_contents(entity) }
}

/// The icon and colour of the entity's first component other than the Transform, with built-in ones before a game's. An
/// entity with none is a group, and a pawn or a cutter is that whatever else it has.
pub fn of_contents(entity: EntityRef) -> (&'static str, Color32) {
    let roles = [ComponentKind::Walker, ComponentKind::Flyer, ComponentKind::Cutter];
    let role = roles.into_iter().find(|&kind| entity.has(kind));
    let kind = role.or_else(|| entity.kinds().find(|&kind| kind != ComponentKind::Transform && !is_prefab_tie(kind)));
    match (kind, entity.get::<MeshRenderer>()) {
        (Some(kind @ ComponentKind::Collider), _) => entity.get().map_or(of_component(kind), of_collider),
        (Some(ComponentKind::MeshRenderer), Some(renderer)) => (of_mesh(&renderer.mesh), color::GEOMETRY),
        (Some(kind), _) => of_component(kind),
        (None, _) if game_types_of(entity).next().is_some() => GAME,
        (None, _) => (icon::SHAPES, color::TEXT_WEAK),
    }
}

pub fn of_log_level(level: Level) -> (&'static str, Color32) {
    match level {
        Level::ERROR => (icon::X_CIRCLE, color::ERROR),
        Level::WARN => (icon::WARNING, color::WARNING),
        _ => (icon::INFO, color::TEXT_FAINT),
    }
}
