//! Real levels for the model's four.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jarvig_core::component::{Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, Entity, EntityRef, LevelDocument, SceneWorld};
use jarvig_spec::lifecycle::{Actors, Chair, Level};

pub const ELSEWHERE: DVec3 = dvec3(4.0, 0.0, -2.0);

/// The actor that the model spawns.
pub static VISITOR: LazyLock<Entity> = LazyLock::new(|| Entity::new("Visitor"));

/// A level as a file, and as values that share nothing with any document.
pub struct Fixture {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    entities: Vec<Entity>,
}

impl Fixture {
    pub fn of(level: Level) -> &'static Self {
        static ALL: LazyLock<[Fixture; 4]> =
            LazyLock::new(|| [Level::Hall, Level::Yard, Level::UnknownAsset, Level::Corrupt].map(Fixture::write));
        &ALL[level as usize]
    }

    /// Ground, sun, probe and camera, so that there is an id of every kind, and a chair that is the ground's child.
    fn write(level: Level) -> Self {
        let name = format!("{level:?}");
        let mut world = SceneWorld::from_document(&LevelDocument::lit(&name));
        let mesh = if level == Level::UnknownAsset { Mesh::asset(Uuid::new_v4(), "Chair") } else { Mesh::cube(0.5) };
        let ground = world.named("Ground").next().unwrap().uuid();
        world
            .apply("Chair", [Edit::Create(Entity::new("Chair").with(MeshRenderer::new(mesh)).child_of(ground))])
            .unwrap();

        let mut bytes = world.to_document().to_bytes();
        if level == Level::Corrupt {
            bytes.truncate(bytes.len() / 2);
        }
        // UUIDs differ from run to run, so two processes must not share a file.
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.jarviglevel", std::process::id()));
        std::fs::write(&path, &bytes).unwrap();
        Self { path, bytes, entities: world.entities().map(EntityRef::to_entity).collect() }
    }

    /// The entities that a world of this level should have, by UUID.
    pub fn entities(&self, actors: Actors) -> Vec<Entity> {
        let mut entities = self.entities.clone();
        let mut chair = entities.pop().unwrap();
        if actors.chair == Chair::Moved {
            chair.set(Transform::at(ELSEWHERE));
        }
        entities.extend((actors.chair != Chair::Gone).then_some(chair));
        entities.extend(actors.spawned.then(|| VISITOR.clone()));
        entities.sort_by_key(|entity| entity.uuid);
        entities
    }
}
