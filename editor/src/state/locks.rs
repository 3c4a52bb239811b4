//! Locking and unlocking. Locks hold only while editing, since nothing that is done during play is kept.

use std::sync::Arc;

use jarvig_core::internal::scene::{AncestorSearch, LevelHeader, Stamp};
use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, EntityRef, EntityUuid};

use super::EditorState;
use crate::text::count;

/// What is known of the locks above entities, and the hierarchy stamp and the header that it is true for.
#[derive(Default)]
pub struct KnownLocks(Option<(Stamp, Arc<LevelHeader>, AncestorSearch)>);

impl EditorState {
    /// The entity must be of the active world. Asking about every entity costs the same however deep they are.
    pub fn is_locked(&self, entity: EntityRef) -> bool {
        let scene = self.scene();
        if self.is_playing() || scene.header().organization.locked.is_empty() {
            return false;
        }
        let known = &mut self.locks.borrow_mut().0;
        let stamp = scene.hierarchy_stamp();
        known.take_if(|(seen, header, _)| *seen != stamp || !Arc::ptr_eq(header, scene.shared_header()));
        let (.., search) =
            known.get_or_insert_with(|| (stamp, scene.shared_header().clone(), AncestorSearch::default()));
        search.find(entity, |entity| entity.has_own_lock()).is_some()
    }

    pub fn has_locks(&self) -> bool {
        !self.authored().header().organization.locked.is_empty()
    }

    /// Locks the entities or, if all of them have a lock of their own, unlocks them.
    pub fn toggle_locks(&mut self, entities: Vec<EntityUuid>) {
        let found = || entities.iter().filter_map(|&uuid| self.scene().entity(uuid));
        // A second lock inside a locked group would seem to do nothing.
        if found().all(|entity| self.is_locked(entity) && !entity.has_own_lock())
            && let Some(holder) = found().find_map(EntityRef::locked_by)
        {
            return self.warn(format!("It is locked as part of {}. Unlock that instead", quoted(holder.name())));
        }
        let locked = !found().all(|entity| self.is_locked(entity));
        self.set_locked(entities, locked);
    }

    pub fn unlock_all(&mut self) {
        self.set_locked(self.authored().header().organization.locked.iter().collect(), false);
    }

    fn set_locked(&mut self, entities: Vec<EntityUuid>, locked: bool) {
        let verb = if locked { "Lock" } else { "Unlock" };
        let status = format!("{verb}ed {}", count(entities.len(), "entity", "entities"));
        if self.apply(verb, [Edit::SetLocked(entities, locked)]).is_some() {
            self.report_status(status);
        }
    }
}
