//! The level that a new project starts with.

use glam::{DQuat, DVec3, dvec3};

use crate::level::component::{
    ComponentKind, Light, Material, Mesh, MeshRenderer, ParametricBlock, PlayerStart, PointLight, Transform,
};
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::level::entity::Entity;
use crate::world::SceneWorld;

/// The outdoor template, with a few entities that demonstrate blocks, meshes and lights, and a place to start.
pub fn starter_level() -> LevelDocument {
    let surface = |[red, green, blue]: [f32; 3], metallic, roughness| Material {
        base_color: [red, green, blue, 1.0],
        metallic,
        roughness,
        ..Material::default()
    };
    let block = |name: &str, center: DVec3, yaw_deg: f64, size_m: DVec3, color| {
        let transform = Transform::at(center).rotated(DQuat::from_rotation_y(yaw_deg.to_radians()));
        let material = surface(color, 0.0, 0.7);
        Entity::new(name).with(transform).with(ParametricBlock {
            size_m,
            bevel_m: 0.04,
            material,
            ..Default::default()
        })
    };
    let ball = MeshRenderer { material: surface([0.95, 0.75, 0.4], 1.0, 0.25), ..MeshRenderer::new(Mesh::sphere(0.8)) };
    let PointLight(default_light) = PointLight::default();
    let lamp = PointLight(Light { color: [1.0, 0.7, 0.4], intensity: 4.0, ..default_light });
    let props = [
        block("Platform", dvec3(0.0, 0.15, 0.0), 0.0, dvec3(7.0, 0.3, 4.5), [0.6, 0.58, 0.54]),
        block("Wall", dvec3(-1.0, 1.7, -1.9), 0.0, dvec3(4.6, 2.8, 0.3), [0.16, 0.33, 0.42]),
        block("Crate", dvec3(-1.7, 0.9, 0.3), 25.0, DVec3::splat(1.2), [0.62, 0.22, 0.11]),
        Entity::new("Ball").with(Transform::at(dvec3(1.4, 1.1, 0.4))).with(ball),
        Entity::new("Lamp").with(Transform::at(dvec3(-0.4, 2.4, -0.7))).with(lamp),
        Entity::new("Player Start").with(Transform::at(dvec3(0.0, 0.0, 6.0))).with(PlayerStart::default()),
    ];
    let mut world = SceneWorld::from_document(&LevelDocument::outdoors("Main"));
    // This is the gradient's, for whoever switches to that.
    let daylight = Edit::set_field(world.settings().entity, ComponentKind::WorldSettings, "intensity", 0.6);
    world.apply("Furnish", props.map(Edit::Create).into_iter().chain([daylight])).expect("the starter level is valid");
    world.to_document()
}

/// Whether the text is that of a starter level which nobody has changed. Any two differ only in their UUIDs.
pub fn is_starter_level(bytes: &[u8]) -> bool {
    let Ok(level) = LevelDocument::parse(bytes) else { return false };
    let starter = starter_level();
    let uuids = |level: &LevelDocument| {
        let entities = level.entities().map(|entity| entity.uuid().as_uuid());
        entities.chain([level.level_uuid()]).map(|uuid| uuid.to_string()).collect::<Vec<_>>()
    };
    let mut expected = String::from_utf8_lossy(&starter.to_bytes()).into_owned();
    for (ours, theirs) in uuids(&starter).iter().zip(uuids(&level)) {
        expected = expected.replace(ours, &theirs);
    }
    expected.as_bytes() == bytes
}
