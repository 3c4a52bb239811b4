//! What each kind of edit does.

use std::sync::Arc;

use serde_json::Value;

use super::{Result, Transaction, relative_pose};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{Variant, set_field};
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, Transform};
use crate::level::edit::EditErrorKind::{AlreadyExists, NotAllowed};
use crate::level::edit::change::Change;
use crate::level::edit::organizing::{reordering, with_locks};
use crate::level::edit::rules::{check_no_cycle, check_revisions_fit};
use crate::level::edit::{Edit, EditError};
use crate::level::scene::{EntityRef, LevelHeader};

impl Transaction<'_> {
    pub(super) fn apply(&mut self, edit: Edit) -> Result {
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
                let parent = self.find(entity)?.parent().map(EntityRef::uuid);
                let parent_pose = self.pose_of(parent);
                let pose_in_parent = relative_pose(self.find(entity)?, pose, parent_pose)?;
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
            Edit::Folders(_) if self.is_runtime() => {
                Err(EditError::new(NotAllowed, "folders cannot be changed while the game runs"))
            }
            Edit::Folders(edit) => {
                self.swap_in(Change::Header(Arc::new(edit.header_after(self.scene)?)));
                Ok(())
            }
            Edit::SetLocked(entities, locked) => {
                let mut header = self.scene.header().clone();
                header.organization.locked = with_locks(self.scene, &entities, locked)?;
                self.swap_in(Change::Header(Arc::new(header)));
                Ok(())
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

    fn remove_component(&mut self, uuid: EntityUuid, type_name: &str) -> Result {
        self.modify(uuid, |entity| entity.remove_type(type_name).map(drop).ok_or_else(|| EditError::lacks(type_name)))?;
        self.clear_dangling_camera()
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
