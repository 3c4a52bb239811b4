//! Finding how a runtime world differs from its level.

use foldhash::HashMap;

use super::file::{ChangedEntity, ChangedField, SaveFile};
use crate::format::fields::{Record, UnknownKeys, Variant};
use crate::format::json::Json;
use crate::level::component::{Component, ComponentKind};
use crate::level::document::json_with_every_key;
use crate::level::entity::Entity;
use crate::level::scene::{ChangeCursor, EntityRef, WorldId};
use crate::world::RuntimeWorld;

pub fn capture(world: &RuntimeWorld) -> SaveFile {
    let origin = &world.origin;
    // The copy has the moves of a step that is still under way.
    let now = world.share(WorldId::NONE);
    let mut file = SaveFile {
        level: world.host.places.level.clone(),
        level_uuid: now.level_uuid(),
        level_name: now.name().to_owned(),
        renamed: now.name() != origin.name(),
        tick: world.tick,
        seed: world.uuids.seed,
        rng: world.rng.state(),
        uuids_made: world.uuids.drawn,
        settings: changed_fields(
            ComponentKind::WorldSettings.name(),
            &record_fields(origin.settings()),
            &record_fields(now.settings()),
        ),
        ..SaveFile::default()
    };
    let mut cursor = ChangeCursor::at(origin);
    let mut spawned = Vec::new();
    for slot in now.changes(&mut cursor) {
        match (origin.at_slot(slot), now.at_slot(slot)) {
            (Some(old), Some(new)) if !new.is_spawned() => file.changed.extend(changed_entity(old, new)),
            (old, new) => {
                file.destroyed.extend(old.map(|old| old.uuid().as_uuid()));
                spawned.extend(new);
            }
        }
    }
    spawned.sort_unstable_by_key(|entity| entity.creation_order());
    // Unknown keys have no effect, and only a level has to keep them.
    let without_unknown_keys = |entity: EntityRef| Entity { unknown: UnknownKeys::default(), ..entity.to_entity() };
    file.spawned = spawned.into_iter().map(without_unknown_keys).collect();
    file
}

fn changed_entity(old: EntityRef, new: EntityRef) -> Option<ChangedEntity> {
    // A spawned parent is another entity, even if it has the UUID of the one that was destroyed.
    let reparented = new.parent().is_some_and(EntityRef::is_spawned)
        || new.parent().map(EntityRef::uuid) != old.parent().map(EntityRef::uuid);
    if !reparented && old.same_as(new) {
        return None;
    }
    let old = old.to_entity();
    let new = new.to_entity();
    let mut change = ChangedEntity {
        uuid: new.uuid,
        renamed: new.name != old.name,
        name: new.name,
        reparented,
        parent: new.parent.filter(|_| reparented),
        ..ChangedEntity::default()
    };
    let mut before: HashMap<&str, &Component> = old.components.iter().map(|it| (it.type_name(), it)).collect();
    for component in new.components {
        let Some(earlier) = before.remove(component.type_name()) else {
            change.added.push(component);
            continue;
        };
        if *earlier == component {
            continue;
        }
        let [old_fields, new_fields] = [earlier, &component].map(component_fields);
        // Only a component with no Rust type can lose or reorder its keys. It is then saved whole.
        if old_fields.members().iter().map(|(key, _)| key).eq(new_fields.members().iter().map(|(key, _)| key)) {
            change.fields.extend(changed_fields(component.type_name(), &old_fields, &new_fields));
        } else {
            change.added.push(component);
        }
    }
    let lost = old.components.iter().map(Component::type_name).filter(|name| before.contains_key(name));
    change.removed = lost.map(str::to_owned).collect();
    Some(change)
}

fn record_fields(record: &dyn Record) -> Json {
    json_with_every_key(&[], record, &UnknownKeys::default())
}

fn component_fields(component: &Component) -> Json {
    if let Component::Game(data) = component { data.json().clone() } else { record_fields(component.record()) }
}

/// The two objects have the same keys, in the same order.
fn changed_fields(component: &str, old: &Json, new: &Json) -> Vec<ChangedField> {
    let differing = old.members().iter().zip(new.members()).filter(|(old, new)| old != new);
    let change = |(key, value): (String, Json)| ChangedField { component: component.to_owned(), field: key, value };
    differing.map(|(_, new)| change(new.clone())).collect()
}
