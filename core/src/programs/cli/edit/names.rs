//! Finding the entity that a script means by a name.

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::{near_miss, quoted};
use crate::level::scene::{EntityRef, Scene};

/// Who has had each name, so that a long script does not read every entity for every line.
#[derive(Default)]
pub struct Names(HashMap<String, Vec<EntityUuid>>);

impl Names {
    pub fn of(scene: &Scene) -> Self {
        let mut names = Self::default();
        scene.entities().for_each(|entity| names.add(entity));
        names
    }

    pub fn add(&mut self, entity: EntityRef) {
        self.0.entry(entity.name().to_owned()).or_default().push(entity.uuid());
    }

    pub fn find(&self, scene: &Scene, name: &str) -> Result<EntityUuid, String> {
        if let Ok(uuid) = name.parse() {
            return Ok(uuid);
        }
        let still_has_it = |&uuid: &EntityUuid| scene.entity(uuid).is_some_and(|entity| entity.name() == name);
        let mut holders = self.0.get(name).into_iter().flatten().copied().filter(still_has_it);
        let Some(first) = holders.next() else {
            let meant = near_miss(name, scene.entities().map(EntityRef::name));
            let advice = meant.map(|meant| format!("; did you mean {}?", quoted(meant))).unwrap_or_default();
            return Err(format!("no entity is named {}{advice}", quoted(name)));
        };
        match holders.find(|&other| other != first) {
            None => Ok(first),
            Some(second) => {
                Err(format!("several entities are named {}; give a UUID, such as {first} or {second}", quoted(name)))
            }
        }
    }
}
