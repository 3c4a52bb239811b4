//! The local entities of one frame.

use std::hash::Hash;

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, Transform};
use crate::level::edit::{EditError, EditErrorKind};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::limits;
use crate::world::players::PlayerId;
use crate::world::snapshot::RenderSceneSnapshot;

/// A local entity's other components do nothing.
const DRAWN_KINDS: [ComponentKind; 6] = [
    ComponentKind::Transform,
    ComponentKind::MeshRenderer,
    ComponentKind::ParametricBlock,
    ComponentKind::DirectionalLight,
    ComponentKind::PointLight,
    ComponentKind::SpotLight,
];

#[derive(Default, PartialEq)]
pub(super) struct Shown {
    /// A parent comes before its children.
    entities: Vec<Entity>,
    indices: HashMap<EntityUuid, usize>,
    pub without_stand_in: Vec<PlayerId>,
}

impl Shown {
    pub fn add(&mut self, world: &Scene, key: impl Hash, mut entity: Entity) -> Result<EntityUuid, EditError> {
        let uuid = uuid_of(key);
        entity.uuid = uuid;
        entity.components.retain(|component| DRAWN_KINDS.contains(&component.kind()));
        if let Err((kind, cause)) = self.check(world, &entity) {
            return Err(EditError::new(kind, format!("{} cannot be shown: {cause}", quoted(&entity.name))));
        }
        self.indices.insert(uuid, self.entities.len());
        self.entities.push(entity);
        Ok(uuid)
    }

    fn check(&self, world: &Scene, entity: &Entity) -> Result<(), (EditErrorKind, String)> {
        let is_missing = |&parent: &EntityUuid| world.entity(parent).is_none() && !self.indices.contains_key(&parent);
        if self.entities.len() >= limits::LOCAL_ENTITIES {
            Err((EditErrorKind::Limit, format!("a frame shows at most {} entities", limits::LOCAL_ENTITIES)))
        } else if let Some(&other) = self.indices.get(&entity.uuid) {
            Err((EditErrorKind::AlreadyExists, format!("{} has the same key", quoted(&self.entities[other].name))))
        } else if let Some(parent) = entity.parent.filter(is_missing) {
            Err((EditErrorKind::NoSuchEntity, format!("its parent, {parent}, is neither in the world nor shown")))
        } else {
            entity.errors().first().map_or(Ok(()), |error| Err((EditErrorKind::Invalid, error.to_string())))
        }
    }

    /// Each entity with its pose in the world, below its parent as that is drawn. One whose parent has gone is left out.
    pub fn placed(&self, snapshot: &RenderSceneSnapshot) -> Vec<(Entity, Pose)> {
        let mut poses: Vec<Option<Pose>> = Vec::with_capacity(self.entities.len());
        for entity in &self.entities {
            let parent_pose = entity.parent.map_or(Some(Pose::IDENTITY), |parent| match self.indices.get(&parent) {
                Some(&index) => poses[index],
                None => snapshot.drawn_pose(parent),
            });
            let local = entity.get::<Transform>().map_or(Pose::IDENTITY, Transform::pose);
            poses.push(parent_pose.map(|parent| parent * local));
        }
        self.entities.iter().zip(poses).filter_map(|(entity, pose)| Some((entity.clone(), pose?))).collect()
    }
}

/// The UUID of the local entity that has this key.
pub(super) fn uuid_of(key: impl Hash) -> EntityUuid {
    let mut hasher = Xxh3::new();
    // A world hashes a counter for its own UUIDs, which a key that is a number must not repeat.
    ("local entity", key).hash(&mut hasher);
    EntityUuid(uuid::Builder::from_random_bytes(hasher.digest128().to_le_bytes()).into_uuid())
}
