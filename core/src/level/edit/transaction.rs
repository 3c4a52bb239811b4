//! Carrying out edits: each is checked, then made as swaps that can be taken back.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::change::{Change, undo_all};
use super::{Edit, EditError};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{Variant, check_record, set_field};
use crate::level::component::{ComponentKind, Transform};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, LevelHeader, Scene};
use crate::level::slot::Slot;
use crate::level::startup_camera::{self, CAMERA_TABLE, CameraContext, CameraReference};
use crate::limits;

type Result<T = ()> = std::result::Result<T, EditError>;

pub struct Transaction<'a> {
    scene: &'a mut Scene,
    /// Only in a runtime world, where order does not matter.
    free_slots: Option<&'a mut Vec<Slot>>,
    changes: Vec<Change>,
    created: Vec<EntityUuid>,
}

impl<'a> Transaction<'a> {
    pub fn new(scene: &'a mut Scene) -> Self {
        Self { scene, free_slots: None, changes: Vec::new(), created: Vec::new() }
    }

    pub fn at_run_time(scene: &'a mut Scene, free_slots: &'a mut Vec<Slot>) -> Self {
        Self { free_slots: Some(free_slots), ..Self::new(scene) }
    }

    /// All or nothing. Returns what undoes them, and the entities that they created.
    pub fn apply_all(mut self, edits: impl IntoIterator<Item = Edit>) -> Result<(Vec<Change>, Vec<EntityUuid>)> {
        let outcome = (edits.into_iter().enumerate())
            .try_for_each(|(index, edit)| self.apply(edit).map_err(|error| error.at_index(index)));
        if outcome.is_err() {
            undo_all(&mut self.changes, self.scene);
        }
        if let Some(free_slots) = self.free_slots {
            let touched = self
                .changes
                .iter()
                .filter_map(|change| if let Change::Entity { slot, .. } = change { Some(*slot) } else { None });
            let mut emptied: Vec<Slot> = touched.filter(|&slot| self.scene.at_slot(slot).is_none()).collect();
            emptied.sort_unstable();
            emptied.dedup();
            free_slots.extend(emptied);
        }
        outcome.map(|()| (self.changes, self.created))
    }

    fn apply(&mut self, edit: Edit) -> Result {
        match edit {
            Edit::Create(entity) => {
                self.created.push(entity.uuid);
                self.create(entity)
            }
            Edit::Delete(entity) => self.delete(entity),
            Edit::Duplicate(entity) => self.duplicate(entity),
            Edit::Rename(entity, name) => self.modify(entity, |entity| {
                entity.name = name;
                Ok(())
            }),
            Edit::Reparent(entity, parent) => self.reparent(entity, parent),
            Edit::SetPose(entity, pose) => {
                let local = pose.relative_to(self.find(entity)?.parent_pose());
                self.modify(entity, |entity| {
                    let transform = entity.get_mut::<Transform>().ok_or("it has no Transform")?;
                    *transform = transform.clone().posed(local);
                    Ok(())
                })
            }
            Edit::AddComponent(entity, component) if self.find(entity)?.has(component.kind()) => {
                Err(EditError::about(self.find(entity)?, format!("it has a {} already", component.kind())))
            }
            Edit::AddComponent(entity, component) | Edit::SetComponent(entity, component) => {
                self.modify(entity, |entity| {
                    entity.set(component);
                    Ok(())
                })
            }
            Edit::RemoveComponent(entity, kind) => {
                self.modify(entity, |entity| entity.remove(kind).map(drop).ok_or(format!("it has no {kind}")))?;
                self.forget_lost_camera()
            }
            Edit::SetField { entity, component, field, value } => self.set_field(entity, component, &field, &value),
            Edit::SetStartupCamera(camera) => self.modify_header(|header| {
                header.world_settings.startup_camera = camera;
                Ok(())
            }),
            Edit::RenameLevel(name) => self.modify_header(|header| {
                header.name = name;
                Ok(())
            }),
            Edit::Replace(_) if self.free_slots.is_some() => {
                Err(EditError::new("a running world cannot be replaced: stop, load the level, and start"))
            }
            Edit::Replace(document) => {
                self.make(Change::Scene(Box::new(document.share(self.scene.world))));
                Ok(())
            }
        }
    }

    fn make(&mut self, mut change: Change) {
        change.swap(self.scene);
        self.changes.push(change);
    }

    fn find(&self, uuid: EntityUuid) -> Result<EntityRef<'_>> {
        self.scene.entity(uuid).ok_or_else(|| EditError::missing(uuid))
    }

    /// The rules that concern this entity alone.
    fn check(&self, entity: &Entity) -> std::result::Result<(), String> {
        if let Some(error) = entity.errors().first() {
            return Err(error.to_string());
        }
        let has_settings = entity.components.iter().any(|component| component.kind() == ComponentKind::WorldSettings);
        match (has_settings, entity.uuid == self.scene.settings().entity) {
            (true, false) => Err("a level has only one entity with WorldSettings".to_owned()),
            (false, true) => Err("a level's settings entity must keep its WorldSettings".to_owned()),
            _ => Ok(()),
        }
    }

    fn create(&mut self, entity: Entity) -> Result {
        let refuse = |cause| Err(EditError::invalid(entity.uuid, &entity.name, cause));
        if let Err(cause) = self.check(&entity) {
            return refuse(cause);
        } else if self.scene.entity(entity.uuid).is_some() {
            return refuse(format!("another entity has its UUID, {}", entity.uuid));
        } else if let Some(parent) = entity.parent.filter(|&parent| self.scene.entity(parent).is_none()) {
            return refuse(format!("its parent, {parent}, does not exist"));
        } else if self.scene.entity_count() >= limits::ENTITIES {
            return refuse(format!("a level holds at most {} entities", limits::ENTITIES));
        }
        let slot = self.free_slots.as_mut().and_then(|free| free.pop()).unwrap_or(self.scene.next_slot());
        self.make(Change::Entity { slot, other: Some(entity) });
        Ok(())
    }

    fn modify(
        &mut self,
        uuid: EntityUuid,
        change: impl FnOnce(&mut Entity) -> std::result::Result<(), String>,
    ) -> Result {
        let found = self.find(uuid)?;
        let (slot, mut entity) = (found.slot(), found.to_entity());
        change(&mut entity).and_then(|()| self.check(&entity)).map_err(|cause| EditError::about(found, cause))?;
        self.make(Change::Entity { slot, other: Some(entity) });
        Ok(())
    }

    fn modify_header(&mut self, change: impl FnOnce(&mut LevelHeader) -> std::result::Result<(), String>) -> Result {
        let mut header = self.scene.header().clone();
        change(&mut header).map_err(EditError::new)?;
        if let Some(error) = check_record(&header).first() {
            return Err(EditError::new(error.to_string()));
        } else if header.world_settings.entity != self.scene.settings().entity {
            return Err(EditError::new("`world_settings.entity` cannot be changed"));
        }
        let names_another_camera = header.world_settings.startup_camera != self.scene.settings().startup_camera;
        self.make(Change::Header(Arc::new(header)));
        if names_another_camera {
            // A Camera raises the version by itself, so the version can never be what is wrong.
            startup_camera::resolve(CAMERA_TABLE, CameraContext::Version2OrLater, self.scene)
                .map_err(|it| EditError::new(it.to_string()))?;
        }
        Ok(())
    }

    fn delete(&mut self, uuid: EntityUuid) -> Result {
        let top = self.find(uuid)?;
        let settings = self.scene.settings().entity;
        if top.subtree().any(|entity| entity.uuid() == settings) {
            return Err(EditError::about(top, "a level cannot be without its World Settings"));
        }
        let slots: Vec<Slot> = top.subtree().map(EntityRef::slot).collect();
        // Children first, so that undo brings back each parent before its children.
        for slot in slots.into_iter().rev() {
            self.make(Change::Entity { slot, other: None });
        }
        self.forget_lost_camera()
    }

    /// At run time the reference stays, so that a host can say why there is no camera.
    fn forget_lost_camera(&mut self) -> Result {
        let lost =
            matches!(CameraReference::of(self.scene), CameraReference::MissingEntity | CameraReference::NoCamera);
        if lost && self.free_slots.is_none() { self.apply(Edit::SetStartupCamera(None)) } else { Ok(()) }
    }

    fn duplicate(&mut self, uuid: EntityUuid) -> Result {
        let mut copies: Vec<Entity> = self.find(uuid)?.subtree().map(EntityRef::to_entity).collect();
        renew_uuids(&mut copies);
        if !copies[0].name.ends_with(" Copy") {
            copies[0].name.push_str(" Copy");
        }
        self.created.push(copies[0].uuid);
        copies.into_iter().try_for_each(|copy| self.create(copy))
    }

    fn reparent(&mut self, uuid: EntityUuid, parent: Option<EntityUuid>) -> Result {
        let (entity, new_parent) = (self.find(uuid)?, parent.map(|parent| self.find(parent)).transpose()?);
        if entity.parent().map(EntityRef::uuid) == parent {
            return Ok(());
        }
        if new_parent
            .is_some_and(|parent| parent.uuid() == uuid || parent.ancestors().any(|above| above.uuid() == uuid))
        {
            return Err(EditError::about(entity, "it cannot be put below itself: parents would form a cycle"));
        }
        let frame = new_parent.map(EntityRef::pose).unwrap_or_default();
        // Between frames that coincide nothing is computed, so no digit of the Transform changes.
        let local = (frame != entity.parent_pose()).then(|| entity.pose().relative_to(frame));
        let has_children = entity.children().len() > 0;
        self.modify(uuid, |entity| {
            entity.parent = parent;
            match (local, entity.get::<Transform>().cloned()) {
                (Some(local), Some(transform)) => entity.set(transform.posed(local)),
                (Some(local), None) if has_children => entity.set(Transform::default().posed(local)),
                _ => {}
            }
            Ok(())
        })
    }

    fn set_field(&mut self, uuid: EntityUuid, kind: ComponentKind, field: &str, value: &Value) -> Result {
        let entity = self.find(uuid)?;
        if !entity.has(kind) {
            return Err(EditError::lacks(entity, kind));
        }
        let explain = |cause: String| format!("cannot set {kind} {}: {cause}", crate::format::text::quoted(field));
        if kind == ComponentKind::WorldSettings {
            return self.modify_header(|header| set_field(&mut header.world_settings, field, value).map_err(explain));
        }
        self.modify(uuid, |entity| {
            let mut component = entity.component_mut(kind).into_iter();
            component.try_for_each(|component| set_field(component.record_mut(), field, value)).map_err(explain)
        })
    }
}

/// Gives each a new UUID, and keeps the parent links between them.
pub fn renew_uuids(entities: &mut [Entity]) {
    let renewed: HashMap<EntityUuid, EntityUuid> = entities.iter().map(|it| (it.uuid, EntityUuid::random())).collect();
    for entity in entities {
        entity.uuid = renewed[&entity.uuid];
        entity.parent = entity.parent.map(|parent| renewed.get(&parent).copied().unwrap_or(parent));
    }
}
