//! Templates for new levels.

use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot, dvec3};
use uuid::Uuid;

use super::LevelDocument;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{
    Camera, DirectionalLight, LevelSettings, Material, Mesh, MeshRenderer, ReflectionProbe, Sky, Transform,
    TriangleMesh, WorldSettings,
};
use crate::level::entity::Entity;
use crate::level::scene::LevelHeader;

impl LevelDocument {
    /// A level with only its World Settings. An empty name becomes "Untitled".
    pub fn new(name: &str) -> Self {
        Self::template(name, None, [])
    }

    /// A level to start building in: ground, a sun, a reflection probe and a startup camera.
    pub fn lit(name: &str) -> Self {
        let mut ground = MeshRenderer::new(Mesh::floor(40.0, 40.0));
        ground.material = Material { base_color: [0.24, 0.25, 0.26, 1.0], roughness: 0.9, ..Material::default() };
        let camera = Entity::new("Main Camera").with(facing(dvec3(0.0, 2.5, 8.0), 0.0, -12.0)).with(Camera::default());
        let startup_camera = Some(camera.uuid);
        let probe = ReflectionProbe { radius_m: 30.0, ..ReflectionProbe::default() };
        let entities = [
            Entity::new("Ground").with(ground),
            Entity::new("Sun").with(facing(dvec3(4.0, 6.0, 4.0), 40.0, -45.0)).with(DirectionalLight::default()),
            Entity::new("Reflection Probe").with(Transform::at(dvec3(0.0, 3.0, 0.0))).with(probe),
            camera,
        ];
        Self::template(name, startup_camera, entities)
    }

    /// [`lit`](Self::lit), under a physical sky. It needs format version 101.
    pub fn outdoors(name: &str) -> Self {
        let mut level = Self::lit(name);
        Arc::make_mut(&mut level.scene.header).world_settings.sky = Sky::physical();
        level
    }

    /// The two triangles that the editor's self-test draws, in front of a view at the origin.
    #[doc(hidden)]
    pub fn bootstrap() -> Self {
        let triangle = |name: &str, mesh, material: &str, z| {
            let material = Material { name: material.to_owned(), base_color: [1.0; 4], ..Material::default() };
            Entity::new(name)
                .with(Transform::at(DVec3::Z * z))
                .with(MeshRenderer { material, ..MeshRenderer::new(mesh) })
        };
        let entities = [
            triangle("Near Triangle", Mesh::NearTriangle(TriangleMesh::default()), "bootstrap_near", -2.0),
            triangle("Far Triangle", Mesh::FarTriangle(TriangleMesh::default()), "bootstrap_far", -5.0),
            Entity::new("Sun").with(DirectionalLight::default()),
        ];
        Self::template("Bootstrap", None, entities)
    }

    fn template(name: &str, startup_camera: Option<EntityUuid>, entities: impl IntoIterator<Item = Entity>) -> Self {
        let settings = Entity { components: vec![WorldSettings::default().into()], ..Entity::new("World Settings") };
        let header = LevelHeader {
            level_uuid: Uuid::new_v4(),
            name: if name.is_empty() { "Untitled" } else { name }.to_owned(),
            world_settings: LevelSettings { entity: settings.uuid, startup_camera, ..LevelSettings::default() },
            ..LevelHeader::default()
        };
        Self::assemble(header, [settings].into_iter().chain(entities)).expect("the templates are valid")
    }
}

fn facing(position: DVec3, yaw_deg: f64, pitch_deg: f64) -> Transform {
    Transform::at(position).rotated(DQuat::from_euler(EulerRot::YXZ, yaw_deg.to_radians(), pitch_deg.to_radians(), 0.0))
}
