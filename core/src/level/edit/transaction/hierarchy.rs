//! Creating, deleting, duplicating and reparenting entities.

use super::{Mode, Result, Transaction};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Transform;
use crate::level::edit::EditErrorKind::NotAllowed;
use crate::level::edit::compose::topmost;
use crate::level::edit::rules::{check_new, check_no_cycle, check_room_for};
use crate::level::edit::{EditError, renew_uuids};
use crate::level::entity::Entity;
use crate::level::scene::EntityRef;
use crate::level::slot::Slot;

impl Transaction<'_> {
    pub(super) fn create(&mut self, entity: Entity) -> Result {
        check_new(self.scene, &entity).map_err(|error| error.about_named(entity.uuid, &entity.name))?;
        let reused = match &mut self.mode {
            Mode::Runtime { free_slots, .. } => free_slots.pop(),
            Mode::Authoring => None,
        };
        let slot = reused.unwrap_or(self.scene.next_slot());
        self.put(slot, Some(entity));
        Ok(())
    }

    pub(super) fn delete(&mut self, uuid: EntityUuid) -> Result {
        let root = self.find(uuid)?;
        let settings = self.scene.settings().entity;
        if root.subtree().any(|entity| entity.uuid() == settings) {
            return Err(EditError::new(NotAllowed, "a level cannot be without its World Settings").about(root));
        }
        let slots: Vec<Slot> = root.subtree().map(EntityRef::slot).collect();
        // Children are removed first, so that undo restores each parent before its children.
        for slot in slots.into_iter().rev() {
            self.put(slot, None);
        }
        self.clear_dangling_camera()
    }

    pub(super) fn duplicate(&mut self, uuids: &[EntityUuid]) -> Result {
        uuids.iter().try_for_each(|&uuid| self.find(uuid).map(drop))?;
        let roots = topmost(self.scene, uuids.iter().copied());
        // Checked before the copies are made, because they can take gigabytes.
        let count = roots.iter().map(|root| root.subtree().count()).sum();
        check_room_for(self.scene, count).map_err(|error| error.about(roots[0]))?;
        let mut copies: Vec<Entity> = Vec::with_capacity(count);
        let mut root_indices = Vec::new();
        for root in roots {
            root_indices.push(copies.len());
            copies.extend(root.subtree().map(EntityRef::to_entity));
        }
        renew_uuids(&mut copies, |_| match &mut self.mode {
            Mode::Runtime { uuids, .. } => uuids.next_unused(|uuid| self.scene.entity(uuid).is_some()),
            Mode::Authoring => EntityUuid::random(),
        });
        for index in root_indices {
            let root = &mut copies[index];
            if !root.name.ends_with(" Copy") {
                root.name.push_str(" Copy");
            }
            self.created.push(root.uuid);
        }
        copies.into_iter().try_for_each(|copy| self.create(copy))
    }

    pub(super) fn reparent(&mut self, uuid: EntityUuid, parent: Option<EntityUuid>) -> Result {
        let entity = self.find(uuid)?;
        let new_parent = parent.map(|parent| self.find(parent)).transpose()?;
        let old_parent = entity.parent().map(EntityRef::uuid);
        if old_parent == parent {
            return Ok(());
        }
        check_no_cycle(entity, new_parent)?;
        let has_children = entity.children().len() > 0;
        let new_parent_pose = self.pose_of(parent);
        // If both parents have the same pose, the Transform is left alone, so that rounding changes none of its digits.
        let pose_in_parent = (new_parent_pose != self.pose_of(old_parent))
            .then(|| self.pose_of(Some(uuid)).relative_to(new_parent_pose));
        self.modify(uuid, |entity| {
            entity.parent = parent;
            match (pose_in_parent, entity.get::<Transform>().cloned()) {
                (Some(pose), Some(transform)) => entity.set(transform.posed(pose)),
                // An entity without a Transform gets one only if that is needed to keep its children in place.
                (Some(pose), None) if has_children => entity.set(Transform::default().posed(pose)),
                _ => {}
            }
            Ok(())
        })
    }
}
