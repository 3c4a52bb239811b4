//! Replacing a level's random UUIDs with ones that are the same each time it is generated.

use foldhash::HashMap;
use uuid::Uuid;

use super::LevelDocument;
use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;
use crate::level::scene::EntityRef;

/// Changing this would change every generated level.
const NAMESPACE: Uuid = uuid::uuid!("6f1b0c52-8a0e-4b57-9d3c-41e7a52b9c18");

impl LevelDocument {
    /// The same level with all its UUIDs derived from `seed`, so that a generator writes the same bytes each time.
    ///
    /// An entity's UUID depends only on the seed, on its name and its ancestors' names, and on how many earlier siblings
    /// have the same name. So adding an entity to the generator changes no other in git. Parents, links and the startup
    /// camera follow. Give each level its own seed.
    ///
    /// ```
    /// use jarvig_core::LevelDocument;
    ///
    /// let generate = || LevelDocument::lit("Maze").with_derived_uuids("maze 1").to_bytes();
    /// assert_eq!(generate(), generate());
    /// ```
    pub fn with_derived_uuids(&self, seed: &str) -> Self {
        let level_uuid = Uuid::new_v5(&NAMESPACE, seed.as_bytes());
        let mut derived: HashMap<EntityUuid, EntityUuid> = HashMap::default();
        let mut namesakes: HashMap<(Uuid, &str), usize> = HashMap::default();
        for entity in self.roots().flat_map(EntityRef::subtree) {
            let parent = entity.parent().map_or(level_uuid, |parent| derived[&parent.uuid()].as_uuid());
            let count = namesakes.entry((parent, entity.name())).or_default();
            let uuid = Uuid::new_v5(&parent, format!("{count} {}", entity.name()).as_bytes());
            *count += 1;
            derived.insert(entity.uuid(), EntityUuid(uuid));
        }
        if self.is_prefab() {
            derived.insert(self.settings().entity, self.settings().entity);
        }
        let remap = |uuid| derived.get(&uuid).copied();
        let mut header = self.header_as_saved();
        header.level_uuid = level_uuid;
        header.world_settings.entity = derived[&header.world_settings.entity];
        header.world_settings.startup_camera = header.world_settings.startup_camera.and_then(remap);
        header.remap_organization(remap);
        let entities = self.entities().map(|entity| {
            let mut copy = Entity { uuid: derived[&entity.uuid()], ..entity.to_entity() };
            copy.remap_references(&remap);
            copy
        });
        Self::assemble(header, entities).expect("only the UUIDs of a valid level changed")
    }
}
