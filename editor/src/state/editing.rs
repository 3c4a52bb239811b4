//! Edits, drags and undo. They apply to the active world: the runtime one during play, and otherwise the authored one.

use std::sync::Arc;

use foldhash::HashMap;
use jarvig_core::internal::compose;
use jarvig_core::internal::scene::{HistoryPoint, Stamp};
use jarvig_core::{Edit, Entity, EntityUuid};
use tracing::Level;

use super::EditorState;
use crate::log::LogEntry;

/// What is needed to cancel a drag during play, because a runtime world has no undo.
#[derive(Default)]
pub struct RuntimeDrag {
    /// Each entity as it was before its first change.
    before: HashMap<EntityUuid, Entity>,
    created: Vec<EntityUuid>,
}

/// The selection at each point in the undo history, so that undo and redo can restore it.
#[derive(Default)]
pub struct SelectionHistory {
    at_point: HashMap<HistoryPoint, Arc<[EntityUuid]>>,
    /// The last selection that was stored, and its stamp. Consecutive steps with the same selection share this copy.
    latest: Option<(u64, Arc<[EntityUuid]>)>,
    /// The scene's hierarchy stamp when deleted entities were last removed from the selection.
    pruned_at: Stamp,
}

impl EditorState {
    /// Changes the active world, as one undo step or as part of the open drag. Returns the entities that were created.
    ///
    /// If the world refuses the edits, it warns the user and returns `None`.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Option<Vec<EntityUuid>> {
        if self.refuse_for_preview() {
            return None;
        }
        // The edit may move the field that the eyedropper is for.
        self.put_eyedropper_away();
        let outcome = if let Some(runtime) = self.play.app.world_mut() {
            let edits: Vec<Edit> = edits.into_iter().collect();
            if let Some(RuntimeDrag { before, .. }) = &mut self.runtime_drag {
                for entity in edits.iter().filter_map(changed_entity).filter_map(|uuid| runtime.entity(uuid)) {
                    before.entry(entity.uuid()).or_insert_with(|| entity.to_entity());
                }
            }
            let outcome = runtime.apply(edits);
            if let Ok(created) = &outcome
                && let Some(drag) = &mut self.runtime_drag
            {
                drag.created.extend(created);
            }
            outcome
        } else {
            self.remember_selection();
            self.session.world_mut().apply(label, edits)
        };
        match outcome {
            Ok(created) => {
                self.note_runtime_edit();
                Some(created)
            }
            Err(error) => {
                let mut entry = LogEntry::new(Level::WARN, error.to_string());
                entry.entity = error.entity();
                self.report(entry);
                None
            }
        }
    }

    /// Begins a drag. Every edit until [`commit_drag`](Self::commit_drag) becomes part of one undo step.
    ///
    /// Esc can cancel the drag at any time, so its owner must stop once [`in_drag`](Self::in_drag) is false.
    pub fn begin_drag(&mut self, label: &str) {
        if self.is_playing() {
            self.runtime_drag = Some(RuntimeDrag::default());
        } else if !self.refuse_for_preview() {
            self.remember_selection();
            self.session.world_mut().begin(label);
        }
    }

    pub fn in_drag(&self) -> bool {
        self.runtime_drag.is_some() || self.authored().in_transaction()
    }

    pub fn commit_drag(&mut self) {
        self.runtime_drag = None;
        self.session.world_mut().commit();
    }

    pub fn cancel_drag(&mut self) {
        self.session.world_mut().cancel();
        let RuntimeDrag { before, created } = self.runtime_drag.take().unwrap_or_default();
        if !created.is_empty() {
            self.apply("", compose::delete(self.scene(), created));
        }
        for (uuid, entity) in before {
            if self.scene().entity(uuid).is_some() {
                self.apply("", entity.components.into_iter().map(|component| Edit::SetComponent(uuid, component)));
            }
        }
    }

    pub fn undo(&mut self) {
        self.step_history("Undid", self.authored().undo_label().map(str::to_owned), |world| world.undo());
    }

    pub fn redo(&mut self) {
        self.step_history("Redid", self.authored().redo_label().map(str::to_owned), |world| world.redo());
    }

    /// Removes from the selection the entities that the active world no longer has.
    pub fn prune_selection(&mut self) {
        let level = self.preview.as_ref().unwrap_or(self.session.world());
        let scene = self.play.app.world().map_or(&**level, |runtime| runtime);
        if self.selection_history.pruned_at != scene.hierarchy_stamp() {
            self.selection_history.pruned_at = scene.hierarchy_stamp();
            self.selection.retain(|uuid| scene.entity(uuid).is_some());
        }
    }

    /// Undoes or redoes one step. `label` is the step's name, or `None` if there is no such step.
    fn step_history(&mut self, verb: &str, label: Option<String>, step: fn(&mut jarvig_core::SceneWorld) -> bool) {
        let Some(label) = label else { return };
        self.remember_selection();
        step(self.session.world_mut());
        if let Some(selected) = self.selection_history.at_point.get(&self.session.world().history_point()) {
            let world = self.session.world();
            self.selection.set(selected.iter().copied().filter(|&uuid| world.entity(uuid).is_some()));
        }
        self.status = Some(LogEntry::new(Level::INFO, format!("{verb} {label}")));
    }

    fn remember_selection(&mut self) {
        if self.in_drag() {
            return;
        }
        let history = &mut self.selection_history;
        let stamp = self.selection.stamp();
        history.latest.take_if(|(stored_stamp, _)| *stored_stamp != stamp);
        let (_, entities) = history.latest.get_or_insert_with(|| (stamp, self.selection.as_slice().into()));
        history.at_point.insert(self.session.world().history_point(), entities.clone());
    }
}

fn changed_entity(edit: &Edit) -> Option<EntityUuid> {
    match edit {
        Edit::SetPose(entity, _) | Edit::SetComponent(entity, _) | Edit::SetField { entity, .. } => Some(*entity),
        _ => None,
    }
}
