//! Finds the entity that a script refers to by name or UUID.

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::{closest_match, quoted};
use crate::level::scene::{EntityRef, Scene};

/// The entities that have had each name, so that a long script does not scan the level for every line.
///
/// Entries are never removed. [`find`](Self::find) skips those that have been renamed or deleted.
#[derive(Default)]
pub struct NameIndex(HashMap<String, Vec<EntityUuid>>);

impl NameIndex {
    pub fn of(scene: &Scene) -> Self {
        let mut names = Self::default();
        for entity in scene.entities() {
            names.add(entity);
        }
        names
    }

    pub fn add(&mut self, entity: EntityRef) {
        self.0.entry(entity.name().to_owned()).or_default().push(entity.uuid());
    }

    /// `name` is a UUID, or a name that exactly one entity has.
    pub fn find(&self, scene: &Scene, name: &str) -> Result<EntityUuid, String> {
        if let Ok(uuid) = name.parse() {
            return Ok(uuid);
        }
        let still_has_name = |&uuid: &EntityUuid| scene.entity(uuid).is_some_and(|entity| entity.name() == name);
        let mut matches = self.0.get(name).into_iter().flatten().copied().filter(still_has_name);
        let Some(first) = matches.next() else {
            let meant = closest_match(name, scene.entities().map(EntityRef::name));
            let advice = meant.map(|meant| format!("; did you mean {}?", quoted(meant))).unwrap_or_default();
            return Err(format!("no entity is named {}{advice}", quoted(name)));
        };
        match matches.find(|&other| other != first) {
            None => Ok(first),
            Some(second) => {
                Err(format!("several entities are named {}; give a UUID, such as {first} or {second}", quoted(name)))
            }
        }
    }
}

/// The entity with this UUID, or the only one with this name.
pub fn find_entity(scene: &Scene, name: &str) -> Result<EntityUuid, String> {
    let uuid = NameIndex::of(scene).find(scene, name)?;
    scene.entity(uuid).map(EntityRef::uuid).ok_or_else(|| format!("no entity has the UUID {uuid}"))
}
