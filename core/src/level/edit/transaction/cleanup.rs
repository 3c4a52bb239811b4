//! Clearing away what edits leave behind: empty slots, and the header's references to what is gone.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Mode, Result, Transaction};
use crate::format::entity_uuid::EntityUuid;
use crate::level::edit::Edit;
use crate::level::edit::change::Change;
use crate::level::entity::Entity;
use crate::level::prefab::needed_by;
use crate::level::scene::LevelHeader;
use crate::level::startup_camera::CameraReference;

impl Transaction<'_> {
    pub(super) fn recycle_emptied_slots(&mut self) {
        let Mode::Runtime { free_slots, .. } = &mut self.mode else { return };
        let mut emptied = Vec::new();
        for change in &self.changes {
            if let Change::Entity { slot, .. } = *change
                && self.scene.at_slot(slot).is_none()
            {
                emptied.push(slot);
            }
        }
        emptied.sort_unstable();
        emptied.dedup();
        free_slots.extend(emptied);
    }

    /// Drops the locks and folder memberships of deleted entities, and takes one that got a parent out of its folder.
    /// It runs once for a batch, so an entity that is deleted and made again keeps both.
    pub(super) fn tidy_organization(&mut self) {
        let organization = &self.scene.header.organization;
        let is_unused = organization.locked.is_empty() && organization.members.is_empty();
        if self.is_runtime() || self.series.is_some() || is_unused {
            return;
        }
        let is_stale = |old: &&Entity| match self.scene.entity(old.uuid) {
            None => organization.locked.contains(old.uuid) || organization.members.contains(old.uuid),
            Some(now) => old.parent.is_none() && now.parent().is_some() && organization.members.contains(old.uuid),
        };
        let replaced = self.changes.iter().filter_map(|change| match change {
            Change::Entity { other, .. } => other.as_ref(),
            _ => None,
        });
        let stale: HashSet<EntityUuid> = replaced.filter(is_stale).map(|old| old.uuid).collect();
        if stale.is_empty() {
            return;
        }
        let mut header = self.scene.header().clone();
        header.remove_members(&stale);
        for &deleted in stale.iter().filter(|&&uuid| self.scene.entity(uuid).is_none()) {
            header.organization.locked.remove(deleted);
        }
        self.swap_in(Change::Header(Arc::new(header)));
    }

    pub(super) fn drop_unused_revisions(&mut self) {
        let prefabs = &self.scene.header.prefabs;
        let may_free_one = |change: &Change| match change {
            Change::Entity { slot, other } => {
                let now = || self.scene.at_slot(*slot).into_iter().flat_map(|it| needed_by(it.get(), it.get()));
                let mut before = other.iter().flat_map(|it| needed_by(it.get(), it.get()));
                before.any(|old| now().all(|revision| revision != old))
            }
            Change::Header(old) => old.prefabs != *prefabs,
            Change::Scene(_) => false,
        };
        if prefabs.is_empty() || self.is_runtime() || self.series.is_some() || !self.changes.iter().any(may_free_one) {
            return;
        }
        let used = prefabs.used_in(&[self.scene]);
        if used != *prefabs {
            self.swap_in(Change::Header(Arc::new(LevelHeader { prefabs: used, ..self.scene.header().clone() })));
        }
    }

    /// Clears `startup_camera` if its entity or that entity's Camera is gone. A runtime world keeps the reference, so
    /// that a host can say why there is no camera.
    pub(super) fn clear_dangling_camera(&mut self) -> Result {
        let is_dangling =
            matches!(CameraReference::of(self.scene), CameraReference::MissingEntity | CameraReference::NoCamera);
        if is_dangling && !self.is_runtime() { self.apply(Edit::SetStartupCamera(None)) } else { Ok(()) }
    }
}
