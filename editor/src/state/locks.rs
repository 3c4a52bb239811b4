//! Locking and unlocking. Locks hold only while editing, since nothing that is done during play is kept.

use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, EntityRef, EntityUuid};

use super::EditorState;
use crate::text::count;

impl EditorState {
    pub fn is_locked(&self, entity: EntityRef) -> bool {
        !self.is_playing() && entity.is_locked()
    }

    pub fn has_locks(&self) -> bool {
        !self.authored().header().organization.locked.is_empty()
    }

    /// Locks the entities or, if all of them have a lock of their own, unlocks them.
    pub fn toggle_locks(&mut self, entities: Vec<EntityUuid>) {
        let found = || entities.iter().filter_map(|&uuid| self.scene().entity(uuid));
        // A second lock inside a locked group would seem to do nothing.
        if found().all(|entity| entity.is_locked() && !entity.has_own_lock())
            && let Some(holder) = found().find_map(EntityRef::locked_by)
        {
            return self.warn(format!("It is locked as part of {}. Unlock that instead", quoted(holder.name())));
        }
        let locked = !found().all(EntityRef::is_locked);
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
