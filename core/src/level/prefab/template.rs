//! One revision of a prefab, and how it is expanded into an instance.

use foldhash::HashMap;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::needed_by;
use crate::format::entity_uuid::{self, EntityUuid};
use crate::format::json::Json;
use crate::level::component::{ComponentKind, PrefabInstance, PrefabMember};
use crate::level::document::{LevelDocument, entity_from_json, entity_to_json};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

/// A prefab's entities under one root. A prefab with several roots, or none, gets a group as its root.
///
/// The UUID of an entity here is called its *source*, to tell it from the UUIDs that its copies have in a level.
#[derive(Debug)]
pub struct Template {
    revision: String,
    prefab_uuid: Uuid,
    /// The root first, and each parent before its children. Nested instances are still marked as such.
    entities: Vec<Entity>,
    index: HashMap<EntityUuid, usize>,
    has_added_root: bool,
}

impl Template {
    /// The template of a prefab's document, and the form in which a level stores it.
    pub(crate) fn of(prefab: &Scene) -> (Self, Json) {
        let content = prefab.saved_entities();
        let stored = Json::Object(vec![
            ("prefab_uuid".to_owned(), Json::String(prefab.level_uuid().to_string())),
            ("name".to_owned(), Json::String(prefab.name().to_owned())),
            ("entities".to_owned(), Json::Array(content.map(|entity| entity_to_json(&entity.to_entity())).collect())),
        ]);
        let revision = format!("{:016x}", xxh3_64(stored.to_text().as_bytes()));
        (Self::new(revision, prefab), stored)
    }

    /// `None` if what the level stores is not a valid prefab.
    pub(super) fn document_from(stored: &Json) -> Option<LevelDocument> {
        let (Json::String(uuid), Json::String(name)) = (stored.get("prefab_uuid")?, stored.get("name")?) else {
            return None;
        };
        let Json::Array(entities) = stored.get("entities")? else { return None };
        let entities = entities.iter().map(|entity| entity_from_json(entity).ok());
        let entities: Vec<Entity> = entities.collect::<Option<_>>()?;
        LevelDocument::prefab(entity_uuid::parse(uuid).ok()?, name, entities).ok()
    }

    pub(super) fn new(revision: String, prefab: &Scene) -> Self {
        let roots: Vec<EntityRef> = prefab.roots().filter(|root| root.is_saved()).collect();
        let mut entities: Vec<Entity> =
            roots.iter().flat_map(|root| root.subtree()).map(EntityRef::to_entity).collect();
        let has_added_root = roots.len() != 1;
        if has_added_root {
            let group = EntityUuid::derived(prefab.level_uuid(), b"root", |uuid| prefab.entity(uuid).is_some());
            for entity in &mut entities {
                entity.parent.get_or_insert(group);
            }
            entities.insert(0, Entity::with_uuid(group, prefab.name().to_owned()));
        }
        let index = entities.iter().enumerate().map(|(index, entity)| (entity.uuid, index)).collect();
        Self { revision, prefab_uuid: prefab.level_uuid(), entities, index, has_added_root }
    }

    /// A hash of the prefab's content.
    pub fn revision(&self) -> &str {
        &self.revision
    }

    pub(crate) fn prefab_uuid(&self) -> Uuid {
        self.prefab_uuid
    }

    pub(crate) fn root(&self) -> &Entity {
        &self.entities[0]
    }

    /// Whether the root is a group that the prefab's file does not have.
    pub(crate) fn has_added_root(&self) -> bool {
        self.has_added_root
    }

    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    pub(crate) fn get(&self, source: EntityUuid) -> Option<&Entity> {
        self.index.get(&source).map(|&index| &self.entities[index])
    }

    /// The revisions that its nested instances and scatters were made of.
    pub(crate) fn nested_revisions(&self) -> impl Iterator<Item = &str> {
        self.entities.iter().flat_map(|entity| needed_by(entity.get(), entity.get()))
    }

    /// The UUID for a new copy of `source` in the instance at `root`. It is derived, so that two people who update the
    /// same instance write the same bytes.
    pub(crate) fn member_uuid(root: EntityUuid, source: EntityUuid, level: &Scene) -> EntityUuid {
        EntityUuid::derived(root.as_uuid(), source.as_uuid().as_bytes(), |uuid| level.entity(uuid).is_some())
    }

    /// Plain copies of the entities, in order. `uuid_of` gives each source its copy's UUID.
    pub(crate) fn expand(&self, mut uuid_of: impl FnMut(EntityUuid) -> EntityUuid) -> Vec<Entity> {
        let uuids: Vec<EntityUuid> = self.entities.iter().map(|entity| uuid_of(entity.uuid)).collect();
        let remap = |source| self.index.get(&source).map(|&index| uuids[index]);
        self.entities.iter().map(|entity| unmarked(entity.clone()).remapped(&remap)).collect()
    }
}

/// The entity without the components that say which prefab it came from.
pub(crate) fn unmarked(mut entity: Entity) -> Entity {
    entity.remove(ComponentKind::PrefabInstance);
    entity.remove(ComponentKind::PrefabMember);
    entity
}

/// Marks an entity as the copy of `source` in the instance at `root`. The root itself also gets `instance`.
pub(crate) fn mark_instance(entity: &mut Entity, source: EntityUuid, root: EntityUuid, instance: &PrefabInstance) {
    if entity.uuid == root {
        entity.set(instance.clone());
    }
    entity.set(PrefabMember { instance: Some(root), source: source.as_uuid() });
}
