//! Applying a batch of edits atomically. Each edit is validated, then applied as changes that can be rolled back.

use std::sync::Arc;

use serde_json::Value;
use smallvec::SmallVec;

use super::EditErrorKind::{AlreadyExists, NotAllowed};
use super::change::Change;
use super::compose::topmost;
use super::organizing::{reordering, with_locks};
use super::rules::{check_entity, check_new, check_no_cycle, check_parent_exists, check_revisions_fit, check_room_for};
use super::{Edit, EditError, renew_uuids};
use crate::format::entity_uuid::{EntityUuid, UuidSequence};
use crate::format::fields::{Variant, check_record, set_field};
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, PrefabInstance, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, LevelHeader, Placement, Savepoint, Scene, WorldId};
use crate::level::slot::Slot;
use crate::level::startup_camera::{self, CAMERA_TABLE, CameraContext, CameraReference};

type Result<T = ()> = std::result::Result<T, EditError>;

/// The kind of world that a transaction changes.
enum Mode<'a> {
    /// An authored level. New entities go at the end, because slots are in file order.
    Authoring,
    /// A runtime world. It is never saved, so order does not matter and emptied slots are reused.
    Runtime { free_slots: &'a mut Vec<Slot>, uuids: &'a mut UuidSequence },
}

pub struct Transaction<'a> {
    scene: &'a mut Scene,
    mode: Mode<'a>,
    changes: Vec<Change>,
    /// One for each change to an entity. Only a rollback needs them, so the undo history does not keep them.
    placements: SmallVec<[Placement; 2]>,
    created: Vec<EntityUuid>,
}

impl<'a> Transaction<'a> {
    /// A transaction on an authored level.
    pub fn new(scene: &'a mut Scene) -> Self {
        Self { scene, mode: Mode::Authoring, changes: Vec::new(), placements: SmallVec::new(), created: Vec::new() }
    }

    /// A transaction on a runtime world. It takes slots from `free_slots`, and adds those that it empties. Copies take
    /// their UUIDs from `uuids`.
    pub fn at_run_time(scene: &'a mut Scene, free_slots: &'a mut Vec<Slot>, uuids: &'a mut UuidSequence) -> Self {
        Self { mode: Mode::Runtime { free_slots, uuids }, ..Self::new(scene) }
    }

    /// Applies all the edits or, if one is refused, none. Returns the changes that undo them, and the entities that
    /// were created. For a duplicate, only the root of the copy is listed.
    pub fn apply_all(mut self, edits: impl IntoIterator<Item = Edit>) -> Result<(Vec<Change>, Vec<EntityUuid>)> {
        let savepoint = self.scene.savepoint();
        for (index, edit) in edits.into_iter().enumerate() {
            if let Err(error) = self.apply(edit) {
                self.roll_back(savepoint);
                return Err(error.at_index(index));
            }
        }
        self.recycle_emptied_slots();
        self.drop_locks_of_deleted();
        self.drop_unused_revisions();
        Ok((self.changes, self.created))
    }

    /// Replaces the entity that has this one's UUID. The caller must have checked that its parent forms no cycle.
    pub fn overwrite(mut self, entity: Entity) -> Result {
        check_parent_exists(self.scene, &entity).map_err(|error| error.about_named(entity.uuid, &entity.name))?;
        self.modify(entity.uuid, |old| {
            *old = entity;
            Ok(())
        })
    }

    /// Leaves the scene and the free slots exactly as they were.
    #[cold]
    fn roll_back(mut self, savepoint: Savepoint) {
        for mut change in self.changes.into_iter().rev() {
            let Change::Entity { slot, other } = change else {
                change.swap(self.scene);
                continue;
            };
            let took_free_slot = other.is_none() && savepoint.had_slot(slot);
            if took_free_slot && let Mode::Runtime { free_slots, .. } = &mut self.mode {
                free_slots.push(slot);
            }
            let placement = self.placements.pop().expect("each change to an entity has a placement");
            self.scene.revert_put(slot, other, placement);
        }
        self.scene.return_to(savepoint);
    }

    fn recycle_emptied_slots(&mut self) {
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

    /// Drops folder memberships too. It runs once for a batch, so an entity that is deleted and made again keeps both.
    fn drop_locks_of_deleted(&mut self) {
        let was_deleted = |change: &Change| match change {
            Change::Entity { other: Some(old), .. } => self.scene.entity(old.uuid).is_none(),
            _ => false,
        };
        let is_organized = !self.is_runtime() && self.scene.header.organization.entities().next().is_some();
        if is_organized
            && self.changes.iter().any(was_deleted)
            && let Some(header) = self.scene.header_without_missing_entities()
        {
            self.swap_in(Change::Header(Arc::new(header)));
        }
    }

    fn drop_unused_revisions(&mut self) {
        let prefabs = &self.scene.header.prefabs;
        let may_free_one = |change: &Change| match change {
            Change::Entity { slot, other } => {
                let old = other.as_ref().and_then(Entity::get::<PrefabInstance>);
                old.is_some() && old != self.scene.at_slot(*slot).and_then(EntityRef::get)
            }
            Change::Header(old) => old.prefabs != *prefabs,
            Change::Scene(_) => false,
        };
        if prefabs.is_empty() || self.is_runtime() || !self.changes.iter().any(may_free_one) {
            return;
        }
        let used = prefabs.used_in(&[self.scene]);
        if used != *prefabs {
            self.swap_in(Change::Header(Arc::new(LevelHeader { prefabs: used, ..self.scene.header().clone() })));
        }
    }

    fn is_runtime(&self) -> bool {
        matches!(self.mode, Mode::Runtime { .. })
    }

    fn apply(&mut self, edit: Edit) -> Result {
        match edit {
            Edit::Create(entity) => {
                self.created.push(entity.uuid);
                self.create(entity)
            }
            Edit::Delete(entity) => self.delete(entity),
            Edit::Duplicate(entity) => self.duplicate(&[entity]),
            Edit::DuplicateTogether(entities) => self.duplicate(&entities),
            Edit::Rename(entity, name) => self.modify(entity, |entity| {
                entity.name = name;
                Ok(())
            }),
            Edit::Reparent(entity, parent) => self.reparent(entity, parent),
            Edit::SetPose(entity, pose) => {
                let pose_in_parent = pose_in_parent(self.find(entity)?, pose)?;
                self.modify(entity, |entity| {
                    let transform = entity.get_mut::<Transform>().ok_or_else(|| EditError::lacks("Transform"))?;
                    *transform = transform.clone().posed(pose_in_parent);
                    Ok(())
                })
            }
            Edit::AddComponent(entity, component)
                if self.find(entity)?.type_names().any(|name| name == component.type_name()) =>
            {
                let cause = format!("it has a {} already", component.type_name());
                Err(EditError::new(AlreadyExists, cause).about(self.find(entity)?))
            }
            Edit::AddComponent(entity, component) | Edit::SetComponent(entity, component) => {
                self.modify(entity, |entity| {
                    entity.set(component);
                    Ok(())
                })
            }
            Edit::RemoveComponent(entity, ComponentKind::Game)
            | Edit::SetField { entity, component: ComponentKind::Game, .. } => {
                let advice = "a game's component is named by its type: use `RemoveGameComponent` or `SetComponent`";
                Err(EditError::invalid(advice).about(self.find(entity)?))
            }
            Edit::RemoveComponent(entity, kind) => self.remove_component(entity, kind.name()),
            Edit::RemoveGameComponent(entity, type_name) => self.remove_component(entity, &type_name),
            Edit::SetField { entity, component, field, value } => self.set_field(entity, component, &field, &value),
            Edit::SetStartupCamera(camera) => self.modify_header(|header| {
                header.world_settings.startup_camera = camera;
                Ok(())
            }),
            Edit::RenameLevel(name) => self.modify_header(|header| {
                header.name = name;
                Ok(())
            }),
            Edit::SetLocked(..) | Edit::Reorder { .. } if self.is_runtime() => {
                Err(EditError::new(NotAllowed, "locks and order cannot be changed while the game runs"))
            }
            Edit::SetLocked(entities, locked) => {
                let locks = with_locks(self.scene, &entities, locked)?;
                self.modify_header(|header| {
                    header.organization.locked = locks;
                    Ok(())
                })
            }
            Edit::Reorder { entities, before } => {
                for (slot, entity) in reordering(self.scene, &entities, before)? {
                    self.put(slot, entity);
                }
                Ok(())
            }
            Edit::Overwrite(entity) => {
                let old = self.find(entity.uuid)?;
                if entity.parent != old.parent().map(EntityRef::uuid) {
                    check_no_cycle(old, entity.parent.map(|parent| self.find(parent)).transpose()?)?;
                }
                self.modify(entity.uuid, |old| {
                    *old = entity;
                    Ok(())
                })?;
                self.clear_dangling_camera()
            }
            Edit::KeepRevisions(_) if self.is_runtime() => Ok(()),
            Edit::KeepRevisions(revisions) => {
                check_revisions_fit(self.scene, &revisions)?;
                let prefabs = self.scene.header.prefabs.union(&revisions);
                if prefabs != self.scene.header.prefabs {
                    self.swap_in(Change::Header(Arc::new(LevelHeader { prefabs, ..self.scene.header().clone() })));
                }
                Ok(())
            }
            Edit::Replace(_) if self.is_runtime() => {
                Err(EditError::new(NotAllowed, "a running world cannot be replaced: stop, load the level, and start"))
            }
            Edit::Replace(document) => {
                self.swap_in(Change::Scene(Box::new(document.share(self.scene.world))));
                Ok(())
            }
        }
    }

    fn put(&mut self, slot: Slot, entity: Option<Entity>) {
        let (other, placement) = self.scene.put(slot, entity);
        self.changes.push(Change::Entity { slot, other });
        self.placements.push(placement);
    }

    /// Applies a change to the header or to the whole scene. Swapping one back restores it exactly.
    fn swap_in(&mut self, mut change: Change) {
        change.swap(self.scene);
        self.changes.push(change);
    }

    fn find(&self, uuid: EntityUuid) -> Result<EntityRef<'_>> {
        self.scene.entity(uuid).ok_or_else(|| EditError::missing(uuid))
    }

    fn create(&mut self, entity: Entity) -> Result {
        check_new(self.scene, &entity).map_err(|error| error.about_named(entity.uuid, &entity.name))?;
        let reused = match &mut self.mode {
            Mode::Runtime { free_slots, .. } => free_slots.pop(),
            Mode::Authoring => None,
        };
        let slot = reused.unwrap_or(self.scene.next_slot());
        self.put(slot, Some(entity));
        Ok(())
    }

    /// Changes a copy of the entity, validates the copy, and puts it in the entity's slot.
    fn modify(&mut self, uuid: EntityUuid, change: impl FnOnce(&mut Entity) -> Result) -> Result {
        let found = self.find(uuid)?;
        let slot = found.slot();
        let mut entity = found.to_entity();
        change(&mut entity).and_then(|()| check_entity(self.scene, &entity)).map_err(|error| error.about(found))?;
        self.put(slot, Some(entity));
        Ok(())
    }

    fn remove_component(&mut self, uuid: EntityUuid, type_name: &str) -> Result {
        self.modify(uuid, |entity| entity.remove_type(type_name).map(drop).ok_or_else(|| EditError::lacks(type_name)))?;
        self.clear_dangling_camera()
    }

    fn modify_header(&mut self, change: impl FnOnce(&mut LevelHeader) -> std::result::Result<(), String>) -> Result {
        let mut header = self.scene.header().clone();
        change(&mut header).map_err(EditError::invalid)?;
        if let Some(error) = check_record(&header).first() {
            return Err(EditError::invalid(error));
        } else if header.world_settings.entity != self.scene.settings().entity {
            return Err(EditError::new(NotAllowed, "`world_settings.entity` cannot be changed"));
        } else if header.is_prefab && !self.is_runtime() && header.world_settings != *self.scene.settings() {
            return Err(EditError::new(NotAllowed, "a prefab has no World Settings: those belong to a level"));
        }
        let names_another_camera = header.world_settings.startup_camera != self.scene.settings().startup_camera;
        self.swap_in(Change::Header(Arc::new(header)));
        if names_another_camera {
            // A level with a Camera is saved as version 2 or later, so the declared version does not matter here.
            const _: () = assert!(ComponentKind::SINCE_VERSIONS[ComponentKind::Camera as usize] >= 2);
            startup_camera::resolve(CAMERA_TABLE, CameraContext::Version2OrLater, self.scene)
                .map_err(EditError::invalid)?;
        }
        Ok(())
    }

    fn delete(&mut self, uuid: EntityUuid) -> Result {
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

    /// Clears `startup_camera` if its entity or that entity's Camera is gone. A runtime world keeps the reference, so
    /// that a host can say why there is no camera.
    fn clear_dangling_camera(&mut self) -> Result {
        let is_dangling =
            matches!(CameraReference::of(self.scene), CameraReference::MissingEntity | CameraReference::NoCamera);
        if is_dangling && !self.is_runtime() { self.apply(Edit::SetStartupCamera(None)) } else { Ok(()) }
    }

    fn duplicate(&mut self, uuids: &[EntityUuid]) -> Result {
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

    fn reparent(&mut self, uuid: EntityUuid, parent: Option<EntityUuid>) -> Result {
        let entity = self.find(uuid)?;
        let new_parent = parent.map(|parent| self.find(parent)).transpose()?;
        if entity.parent().map(EntityRef::uuid) == parent {
            return Ok(());
        }
        check_no_cycle(entity, new_parent)?;
        let new_parent_pose = new_parent.map(EntityRef::pose).unwrap_or_default();
        // If both parents have the same pose, the Transform is left alone, so that rounding changes none of its digits.
        let pose_in_parent =
            (new_parent_pose != entity.parent_pose()).then(|| entity.pose().relative_to(new_parent_pose));
        let has_children = entity.children().len() > 0;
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

    fn set_field(&mut self, uuid: EntityUuid, kind: ComponentKind, field: &str, value: &Value) -> Result {
        let entity = self.find(uuid)?;
        if !entity.has(kind) {
            return Err(EditError::lacks(kind.name()).about(entity));
        }
        let explain = |cause: String| format!("cannot set {kind} {}: {cause}", quoted(field));
        if kind == ComponentKind::WorldSettings {
            return self.modify_header(|header| set_field(&mut header.world_settings, field, value).map_err(explain));
        }
        self.modify(uuid, |entity| {
            if let Some(component) = entity.component_mut(kind) {
                set_field(component.record_mut(), field, value).map_err(|cause| EditError::invalid(explain(cause)))?;
            }
            Ok(())
        })
    }
}

/// A copy of an authored scene with these edits made.
pub fn edited(scene: &Scene, edits: impl IntoIterator<Item = Edit>) -> Result<Scene> {
    let mut copy = scene.share(WorldId::NONE);
    Transaction::new(&mut copy).apply_all(edits)?;
    copy.update_poses();
    Ok(copy)
}

/// A pose in the world, relative to the entity's parent. Normalising would turn a rotation that is not finite into
/// none, so that is refused first.
#[inline]
pub fn pose_in_parent(entity: EntityRef, pose: Pose) -> Result<Pose> {
    if !pose.rotation.is_finite() {
        return Err(EditError::invalid("a pose's rotation must be finite").about(entity));
    }
    Ok(pose.relative_to(entity.parent_pose()))
}
