//! What the edits that lock and reorder entities change.

use foldhash::HashSet;

use super::EditError;
use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Locks, Scene};
use crate::level::slot::Slot;

/// The level's locks, with those of these entities set or cleared.
pub fn with_locks(scene: &Scene, entities: &[EntityUuid], locked: bool) -> Result<Locks, EditError> {
    set_of(scene, entities)?;
    let mut locks = scene.locks().clone();
    for &entity in entities {
        if locked { locks.set(entity) } else { locks.remove(entity) }
    }
    Ok(locks)
}

/// What to put in which slot, in order, so that `entities` come just before their sibling `before`, or last.
///
/// The siblings exchange their own slots, and no other entity's place in the file changes. A slot can be emptied only
/// if its entity has no children, so the descendants are taken out and put back too.
pub fn reordering(
    scene: &Scene,
    entities: &[EntityUuid],
    before: Option<EntityUuid>,
) -> Result<Vec<(Slot, Option<Entity>)>, EditError> {
    let moving = set_of(scene, entities)?;
    set_of(scene, before.as_slice())?;
    let mut named = entities.iter().chain(&before).filter_map(|&uuid| scene.entity(uuid));
    let Some(first) = named.next() else { return Ok(Vec::new()) };
    if let Some(stranger) =
        named.find(|other| other.parent().map(EntityRef::uuid) != first.parent().map(EntityRef::uuid))
    {
        return Err(EditError::invalid("only entities with the same parent can be reordered").about(stranger));
    }

    let old: Vec<EntityRef> = first.parent().map_or_else(|| scene.roots().collect(), |it| it.children().collect());
    let gap = old.iter().position(|sibling| Some(sibling.uuid()) == before).unwrap_or(old.len());
    let mut new: Vec<(usize, EntityRef)> = old.iter().copied().enumerate().collect();
    new.sort_by_key(|&(index, sibling)| match moving.contains(&sibling.uuid()) {
        false if index < gap => 0,
        true => 1,
        false => 2,
    });

    let mut removals = Vec::new();
    let mut insertions = Vec::new();
    for (place, (_, sibling)) in old.iter().zip(new).filter(|(place, (_, sibling))| place.slot() != sibling.slot()) {
        removals.extend(sibling.subtree().map(|entity| (entity.slot(), None)));
        insertions.push((place.slot(), Some(sibling.to_entity())));
        insertions.extend(sibling.subtree().skip(1).map(|entity| (entity.slot(), Some(entity.to_entity()))));
    }
    Ok(removals.into_iter().rev().chain(insertions).collect())
}

/// Refuses an entity that does not exist.
fn set_of(scene: &Scene, entities: &[EntityUuid]) -> Result<HashSet<EntityUuid>, EditError> {
    entities
        .iter()
        .map(|&uuid| scene.entity(uuid).map(EntityRef::uuid).ok_or_else(|| EditError::missing(uuid)))
        .collect()
}
