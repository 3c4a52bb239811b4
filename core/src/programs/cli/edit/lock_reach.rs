//! Which of a script's edits could trouble a lock. Only those need a trial on a copy of the level.

use foldhash::HashSet;

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Cutter;
use crate::level::edit::Edit;
use crate::level::scene::{EntityRef, Scene};

/// An entity is never taken out of these sets, so each is walked over once in a whole script.
#[derive(Default)]
pub struct LockReach {
    /// What has been locked, with all its descendants.
    locked: HashSet<EntityUuid>,
    /// The ancestors of what has had a lock.
    holders: HashSet<EntityUuid>,
}

impl LockReach {
    pub fn of(scene: &Scene) -> Self {
        let mut reach = Self::default();
        reach.note(scene, scene.locks().iter());
        reach
    }

    pub fn covers(&self, edit: &Edit) -> bool {
        let is_near = |entity| self.locked.contains(entity) || self.holders.contains(entity);
        let is_locked = |parent: &Option<EntityUuid>| parent.is_some_and(|parent| self.locked.contains(&parent));
        match edit {
            Edit::Create(entity) => entity.get::<Cutter>().is_some() && is_locked(&entity.parent),
            Edit::Duplicate(entity) => self.locked.contains(entity),
            Edit::Reparent(entity, parent) => is_near(entity) || is_locked(parent),
            Edit::Overwrite(entity) => is_near(&entity.uuid) || is_locked(&entity.parent),
            Edit::Delete(entity)
            | Edit::AddComponent(entity, _)
            | Edit::SetComponent(entity, _)
            | Edit::RemoveComponent(entity, _)
            | Edit::SetField { entity, .. } => is_near(entity),
            Edit::Rename(..) | Edit::SetLocked(..) | Edit::Folders(_) | Edit::RemoveGameComponent(..) => false,
            Edit::KeepRevisions(_) | Edit::SetStartupCamera(_) | Edit::RenameLevel(_) => false,
            _ => true,
        }
    }

    /// The entities that this edit locks, or may give another parent.
    pub fn placed_by(edit: &Edit) -> &[EntityUuid] {
        match edit {
            Edit::SetLocked(entities, true) => entities,
            Edit::Reparent(entity, _) => std::slice::from_ref(entity),
            Edit::Overwrite(entity) => std::slice::from_ref(&entity.uuid),
            _ => &[],
        }
    }

    /// Takes in entities that have been created, locked or given another parent.
    pub fn note(&mut self, scene: &Scene, entities: impl Iterator<Item = EntityUuid>) {
        for entity in entities.filter_map(|uuid| scene.entity(uuid)) {
            if entity.has_own_lock() || entity.parent().is_some_and(|parent| self.locked.contains(&parent.uuid())) {
                self.note_locked(entity);
            }
            if entity.has_own_lock() || self.holders.contains(&entity.uuid()) {
                entity.ancestors().take_while(|above| self.holders.insert(above.uuid())).for_each(drop);
            }
        }
    }

    fn note_locked(&mut self, entity: EntityRef) {
        let mut pending = vec![entity];
        while let Some(entity) = pending.pop() {
            if self.locked.insert(entity.uuid()) {
                pending.extend(entity.children());
            }
        }
    }
}
