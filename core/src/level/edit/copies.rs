//! Giving copies of entities their own UUIDs.

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;

/// Gives each entity a new UUID, and remaps the references between them. References to other entities are unchanged.
pub fn renew_uuids(entities: &mut [Entity], mut new_uuid: impl FnMut(&Entity) -> EntityUuid) {
    let renewed: HashMap<EntityUuid, EntityUuid> = entities.iter().map(|it| (it.uuid, new_uuid(it))).collect();
    for entity in entities {
        entity.uuid = renewed[&entity.uuid];
        entity.remap_references(&|uuid| renewed.get(&uuid).copied());
    }
}
