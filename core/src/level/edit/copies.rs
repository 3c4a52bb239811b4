//! Giving copies of entities their own UUIDs.

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ComponentKind, PrefabMember};
use crate::level::entity::Entity;

/// Gives each entity a new UUID, and remaps the references between them. References to other entities are unchanged.
///
/// A member of a prefab's instance that is copied without the instance's root becomes a plain entity.
pub fn renew_uuids(entities: &mut [Entity], mut new_uuid: impl FnMut(&Entity) -> EntityUuid) {
    let renewed: HashMap<EntityUuid, EntityUuid> = entities.iter().map(|it| (it.uuid, new_uuid(it))).collect();
    for entity in entities {
        let instance = entity.get::<PrefabMember>().and_then(|member| member.instance);
        if instance.is_some_and(|instance| !renewed.contains_key(&instance)) {
            entity.remove(ComponentKind::PrefabMember);
        }
        entity.uuid = renewed[&entity.uuid];
        entity.remap_references(&|uuid| renewed.get(&uuid).copied());
    }
}
