//! Applying a saved game to a new world of its level.

use foldhash::HashMap;

use super::capture::record_json;
use super::file::{ChangedEntity, ChangedField, SaveFile};
use super::patch::patched;
use crate::format::entity_uuid::{EntityUuid, UuidSequence};
use crate::format::fields::{FieldRef, Record, Variant, check_record, set_field};
use crate::format::json::Json;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable, quoted};
use crate::level::component::{Component, GameData};
use crate::level::edit::{Edit, EditError, Transaction};
use crate::level::entity::Entity;
use crate::level::game_data::ComponentTypes;
use crate::level::scene::Scene;
use crate::world::{Rng, RuntimeWorld};

/// The error is the reason why the saved game does not fit.
type Result<T = ()> = std::result::Result<T, String>;

pub fn restore(file: &SaveFile, world: &mut RuntimeWorld) -> std::result::Result<(), Problems> {
    if file.level_uuid != world.level_uuid() {
        let [saved, loaded] = [&file.level_name, world.name()].map(quoted);
        let [saved_uuid, loaded_uuid] = [file.level_uuid, world.level_uuid()];
        let message =
            format!("the game was saved in the level {saved} ({saved_uuid}), not in {loaded} ({loaded_uuid})");
        return Err(Problem::error(message).into());
    }
    let restored = restore_entities(file, world).and_then(|()| restore_header(file, world));
    restored.and_then(|()| world.restore_players(&file.players, file.last_player_id)).map_err(|reason| {
        Problem::error(format!("the saved game no longer fits the level {}: {reason}", quoted(world.origin.name())))
    })?;
    world.world.scene.update_poses();
    world.tick = file.tick;
    world.rng = Rng::new(file.rng);
    world.uuids = UuidSequence { seed: file.seed, drawn: file.uuids_made };
    world.restored = true;
    world.restore_physics();
    Ok(())
}

/// Every link that exists at any moment here is also in the result, so no cycle can form on the way.
fn restore_entities(file: &SaveFile, world: &mut RuntimeWorld) -> Result {
    let mut to_attach: Vec<Entity> = file.changed.iter().map(|it| changed_entity(it, world)).collect::<Result<_>>()?;
    check_no_cycle(world, to_attach.iter().chain(&file.spawned))?;

    for (_, entity) in file.changed.iter().zip(&to_attach).filter(|(change, _)| change.reparented) {
        overwrite(world, Entity { parent: None, ..entity.clone() })?;
    }
    for uuid in file.destroyed.iter().rev().copied().map(EntityUuid) {
        // It has gone with its parent, or the level no longer has it.
        if world.entity(uuid).is_some() {
            world.destroy(uuid).map_err(reason)?;
        }
    }
    if let Some(lost) = file.changed.iter().find(|change| world.entity(change.uuid).is_none()) {
        return Err(format!("{} is now below an entity that the game destroyed", quoted(&lost.name)));
    }
    for entity in &file.spawned {
        let parent = entity.parent.filter(|&parent| world.entity(parent).is_some());
        world.apply([Edit::Create(Entity { parent, ..entity.clone() })]).map_err(reason)?;
        if parent != entity.parent {
            to_attach.push(entity.clone());
        }
    }
    to_attach.into_iter().try_for_each(|entity| overwrite(world, entity))
}

fn overwrite(world: &mut RuntimeWorld, entity: Entity) -> Result {
    Transaction::new(&mut world.world.scene).overwrite(entity).map_err(reason)
}

fn reason(error: EditError) -> String {
    error.to_string()
}

/// Walks up from each entity, by the parents that it will have, and visits none twice.
fn check_no_cycle<'a>(level: &Scene, entities: impl Iterator<Item = &'a Entity> + Clone) -> Result {
    let mut new_parents = HashMap::default();
    for entity in entities.clone() {
        if new_parents.insert(entity.uuid, entity.parent).is_some() {
            return Err(format!("it lists {} more than once", quoted(&entity.name)));
        }
    }
    let level_parent = |uuid| Some(level.entity(uuid)?.parent()?.uuid());
    let mut visited_by = HashMap::default();
    for start in entities {
        let mut next = Some(start.uuid);
        while let Some(uuid) = next.filter(|uuid| !visited_by.contains_key(uuid)) {
            visited_by.insert(uuid, start.uuid);
            next = new_parents.get(&uuid).copied().unwrap_or_else(|| level_parent(uuid));
        }
        if next.is_some_and(|uuid| visited_by[&uuid] == start.uuid) {
            return Err(format!("the parents of {} would form a cycle", quoted(&start.name)));
        }
    }
    Ok(())
}

/// The level's entity, with the saved changes.
fn changed_entity(change: &ChangedEntity, level: &Scene) -> Result<Entity> {
    let name = quoted(&change.name);
    let found = level.entity(change.uuid).ok_or_else(|| format!("{name} ({}) is not in it", change.uuid))?;
    let mut entity = found.to_entity();
    if change.renamed {
        entity.name.clone_from(&change.name);
    }
    if change.reparented {
        entity.parent = change.parent;
    }
    for type_name in &change.removed {
        entity.remove_type(type_name);
    }
    for component in &change.added {
        entity.set(component.clone());
    }
    let mut by_type: HashMap<&str, Vec<&ChangedField>> = HashMap::default();
    for field in &change.fields {
        by_type.entry(&field.component).or_default().push(field);
    }
    for component in &mut entity.components {
        let Some(fields) = by_type.remove(component.type_name()) else { continue };
        let changed = match component {
            Component::Game(data) => set_game_fields(data, &fields),
            _ => set_fields(component.record_mut(), fields),
        };
        changed.map_err(|cause| format!("{name}: {cause}"))?;
    }
    match by_type.keys().min() {
        Some(type_name) => Err(format!("{name} has no {}", printable(type_name))),
        None => Ok(entity),
    }
}

fn set_fields<'a>(record: &mut dyn Record, fields: impl IntoIterator<Item = &'a ChangedField>) -> Result {
    for ChangedField { field, value, .. } in fields {
        let whole = match record.info().index_of(field).map(|index| record.field(index)) {
            Some(FieldRef::Record(nested)) => patched(&record_json(nested), value, None),
            _ => value.clone(),
        };
        set_field(record, field, &whole.to_value())?;
    }
    Ok(())
}

fn set_game_fields(data: &mut GameData, fields: &[&ChangedField]) -> Result {
    let patch = Json::Object(fields.iter().map(|it| (it.field.clone(), it.value.clone())).collect());
    let described = ComponentTypes::derived().get(data.type_name()).map(|spec| &spec.root.fields[..]);
    let fields = patched(data.json(), &patch, described);
    *data = GameData::from_fields(data.type_name(), fields).map_err(|error| error.to_string())?;
    Ok(())
}

/// This is no edit, because a running game may have lost its startup camera, which an edit cannot ask for.
fn restore_header(file: &SaveFile, world: &mut RuntimeWorld) -> Result {
    let mut header = world.header().clone();
    if file.renamed {
        header.name.clone_from(&file.level_name);
    }
    set_fields(&mut header.world_settings, &file.settings)?;
    header.world_settings.entity = world.settings().entity;
    if let Some(error) = check_record(&header).first() {
        return Err(error.to_string());
    }
    world.world.scene.header = header.into();
    Ok(())
}
