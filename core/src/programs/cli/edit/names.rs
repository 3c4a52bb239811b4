//! Finds the entity that a script refers to by name or UUID.

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::{closest_match, quoted};
use crate::level::scene::{EntityRef, Scene};

/// `name` is a UUID, or a name that exactly one entity has.
pub fn find_uuid(scene: &Scene, name: &str) -> Result<EntityUuid, String> {
    if let Ok(uuid) = name.parse() {
        return Ok(uuid);
    }
    let mut matches = scene.named(name).map(EntityRef::uuid);
    let Some(first) = matches.next() else {
        let meant = closest_match(name, scene.entities().map(EntityRef::name));
        let advice = meant.map(|meant| format!("; did you mean {}?", quoted(meant))).unwrap_or_default();
        return Err(format!("no entity is named {}{advice}", quoted(name)));
    };
    match matches.next() {
        None => Ok(first),
        Some(second) => {
            Err(format!("several entities are named {}; give a UUID, such as {first} or {second}", quoted(name)))
        }
    }
}

/// The entity with this UUID, or the only one with this name.
pub fn find_entity(scene: &Scene, name: &str) -> Result<EntityUuid, String> {
    let uuid = find_uuid(scene, name)?;
    scene.entity(uuid).map(EntityRef::uuid).ok_or_else(|| format!("no entity has the UUID {uuid}"))
}
