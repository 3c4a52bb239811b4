//! Finding how a runtime world differs from its level.

use foldhash::HashMap;

use super::file::{ChangedEntity, ChangedField, SaveFile};
use super::patch::difference;
use crate::format::fields::{FieldRef, Record, UnknownKeys, Variant};
use crate::format::json::Json;
use crate::level::component::{Component, ComponentKind, GameData};
use crate::level::document::json_with_every_key;
use crate::level::entity::Entity;
use crate::level::scene::{ChangeCursor, EntityRef, WorldId};
use crate::world::RuntimeWorld;
use crate::world::players::Player;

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
        settings: changed_record_fields(ComponentKind::WorldSettings.name(), origin.settings(), now.settings()),
        last_player_id: world.players.last_id,
        players: world.players().iter().map(Player::to_saved).collect(),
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
        let fields = match (earlier, &component) {
            (Component::Game(old), Component::Game(new)) => changed_game_fields(old, new),
            (Component::ParametricBlock(old), Component::ParametricBlock(new)) if old.shaping != new.shaping => None,
            (old, new) => Some(changed_record_fields(new.type_name(), old.record(), new.record())),
        };
        match fields {
            Some(fields) => change.fields.extend(fields),
            // A component with no Rust type can lose or reorder its keys, and a block's stored shape is in no field.
            None => change.added.push(component),
        }
    }
    let lost = old.components.iter().map(Component::type_name).filter(|name| before.contains_key(name));
    change.removed = lost.map(str::to_owned).collect();
    Some(change)
}

fn changed_game_fields(old: &GameData, new: &GameData) -> Option<Vec<ChangedField>> {
    let patch = difference(old.json(), new.json())?;
    Some(patch.members().iter().map(|(key, value)| changed_field(new.type_name(), key, value.clone())).collect())
}

fn changed_record_fields(component: &str, old: &dyn Record, new: &dyn Record) -> Vec<ChangedField> {
    let [old_json, new_json] = [old, new].map(record_json);
    let mut fields = Vec::new();
    for (index, key) in new.info().fields.iter().map(|field| field.key).enumerate() {
        if let Some((before, after)) = old_json.get(key).zip(new_json.get(key))
            && before != after
        {
            // A mesh's keys belong to its kind, so it is saved whole.
            let patch = difference(before, after).filter(|_| matches!(new.field(index), FieldRef::Record(_)));
            fields.push(changed_field(component, key, patch.unwrap_or_else(|| after.clone())));
        }
    }
    fields
}

fn changed_field(component: &str, field: &str, value: Json) -> ChangedField {
    ChangedField { component: component.to_owned(), field: field.to_owned(), value }
}

/// With the optional keys that a file leaves out.
pub fn record_json(record: &dyn Record) -> Json {
    json_with_every_key(&[], record, &UnknownKeys::default())
}
