//! Applying a batch of edits atomically. Each edit is validated, then applied as changes that can be rolled back.

mod apply;
mod cleanup;
mod hierarchy;

use std::sync::Arc;

use smallvec::SmallVec;

use super::EditErrorKind::NotAllowed;
use super::change::Change;
use super::rules::{check_entity, check_parent_exists};
use super::{Edit, EditError};
use crate::format::entity_uuid::{EntityUuid, UuidSequence};
use crate::format::fields::check_record;
use crate::level::component::{ComponentKind, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, KnownPoses, LevelHeader, Placement, Savepoint, Scene, WorldId};
use crate::level::slot::Slot;
use crate::level::startup_camera::{self, CAMERA_TABLE, CameraContext};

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
    poses: KnownPoses,
    /// In place of `poses`, those of the [series](Self::in_series) that this is part of.
    series: Option<&'a mut KnownPoses>,
}

impl<'a> Transaction<'a> {
    /// A transaction on an authored level.
    pub fn new(scene: &'a mut Scene) -> Self {
        Self {
            scene,
            mode: Mode::Authoring,
            changes: Vec::new(),
            placements: SmallVec::new(),
            created: Vec::new(),
            poses: KnownPoses::default(),
            series: None,
        }
    }

    /// Makes this one of many transactions that share `poses`, with no other change to the scene between them.
    ///
    /// It leaves stale locks, memberships and revisions in the header, for the caller to drop once at the end.
    pub fn in_series(self, poses: &'a mut KnownPoses) -> Self {
        Self { series: Some(poses), ..self }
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
        self.tidy_organization();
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
        self.series.into_iter().for_each(|poses| *poses = KnownPoses::default());
    }

    fn is_runtime(&self) -> bool {
        matches!(self.mode, Mode::Runtime { .. })
    }

    fn put(&mut self, slot: Slot, entity: Option<Entity>) {
        let (other, placement) = self.scene.put(slot, entity);
        let poses = self.series.as_deref_mut().unwrap_or(&mut self.poses);
        if poses.holds(slot) && !other.as_ref().zip(self.scene.at_slot(slot)).is_some_and(is_in_place) {
            poses.forget(slot);
        }
        self.changes.push(Change::Entity { slot, other });
        self.placements.push(placement);
    }

    /// Applies a change to the header or to the whole scene. Swapping one back restores it exactly.
    fn swap_in(&mut self, mut change: Change) {
        change.swap(self.scene);
        if matches!(change, Change::Scene(_)) {
            *self.series.as_deref_mut().unwrap_or(&mut self.poses) = KnownPoses::default();
        }
        self.changes.push(change);
    }

    /// An entity's pose in the world. `None` stands for the top level.
    fn pose_of(&mut self, entity: Option<EntityUuid>) -> Pose {
        self.series.as_deref_mut().unwrap_or(&mut self.poses).of(entity.and_then(|uuid| self.scene.entity(uuid)))
    }

    fn find(&self, uuid: EntityUuid) -> Result<EntityRef<'_>> {
        self.scene.entity(uuid).ok_or_else(|| EditError::missing(uuid))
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

    fn modify_header(&mut self, change: impl FnOnce(&mut LevelHeader) -> std::result::Result<(), String>) -> Result {
        let mut header = self.scene.header().clone();
        change(&mut header).map_err(EditError::invalid)?;
        // The organization can list every entity, and has its own edits, so it is not checked again.
        let organization = std::mem::take(&mut header.organization);
        let errors = check_record(&header);
        header.organization = organization;
        if let Some(error) = errors.first() {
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
}

/// Whether an entity has the parent and the local pose that it had.
fn is_in_place((old, new): (&Entity, EntityRef)) -> bool {
    old.parent == new.parent().map(EntityRef::uuid)
        && old.get::<Transform>().map_or(Pose::IDENTITY, Transform::pose) == new.local_pose()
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
    relative_pose(entity, pose, entity.parent_pose())
}

#[inline]
fn relative_pose(entity: EntityRef, pose: Pose, parent_pose: Pose) -> Result<Pose> {
    if !pose.rotation.is_finite() {
        return Err(EditError::invalid("a pose's rotation must be finite").about(entity));
    }
    Ok(pose.relative_to(parent_pose))
}
