//! Edits, drags and undo. They apply to the active world: the runtime one during play, and otherwise the authored one.

use std::sync::Arc;

use foldhash::HashMap;
use jarvig_core::internal::arrange::check_locks;
use jarvig_core::internal::compose;
use jarvig_core::internal::scene::{HistoryPoint, Stamp};
use jarvig_core::{Edit, EditError, Entity, EntityUuid};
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
    /// If the world or a lock refuses the edits, it warns the user and returns `None`. A lock also cancels the drag.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Option<Vec<EntityUuid>> {
        self.keep_trial();
        let edits: Vec<Edit> = edits.into_iter().collect();
        if !self.is_playing()
            && let Err(refusal) = check_locks(self.authored(), &edits)
        {
            self.cancel_drag();
            self.report_refusal(&refusal);
            return None;
        }
        if self.is_in_prefab() && edits.iter().any(|edit| matches!(edit, Edit::Create(it) if it.parent.is_none())) {
            return self.create_in_prefab(label, edits);
        }
        self.apply_despite_locks(label, edits)
    }

    /// Like [`apply`](Self::apply), for edits that are not the user's own handling of the entities.
    pub fn apply_despite_locks(
        &mut self,
        label: &str,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Option<Vec<EntityUuid>> {
        if self.refuse_for_preview() {
            return None;
        }
        self.keep_trial();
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
                self.report_refusal(&error);
                None
            }
        }
    }

    /// Like [`apply`](Self::apply), but the edits join the last undo step.
    pub fn add_to_last_step(&mut self, edits: Vec<Edit>) {
        // A refusal by a lock would cancel the reopened step, so it must come first.
        if self.is_playing() || self.in_drag() || check_locks(self.authored(), &edits).is_err() {
            self.apply("", edits);
            return;
        }
        self.session.world_mut().reopen();
        self.apply_despite_locks("", edits);
        self.commit_drag();
    }

    /// Takes back the trial's edits, if there is one, and starts another.
    ///
    /// A trial is a drag of the authored world that stays open while the user does other things. Any other edit first
    /// commits it.
    pub fn restart_trial(&mut self, label: &str) {
        if self.is_in_trial() {
            self.cancel_drag();
        }
        self.begin_drag(label);
        self.is_trial = true;
    }

    pub fn is_in_trial(&self) -> bool {
        self.is_trial && self.in_drag()
    }

    pub fn apply_to_trial(&mut self, edits: Vec<Edit>) -> Result<(), EditError> {
        check_locks(self.authored(), &edits)?;
        self.session.world_mut().apply("", edits).map(drop)
    }

    fn keep_trial(&mut self) {
        if self.is_trial {
            self.commit_drag();
        }
    }

    fn report_refusal(&mut self, error: &EditError) {
        let mut entry = LogEntry::new(Level::WARN, error.to_string());
        entry.entity = error.entity();
        self.report(entry);
    }

    /// Begins a drag. Every edit until [`commit_drag`](Self::commit_drag) becomes part of one undo step.
    ///
    /// Esc can cancel the drag at any time, so its owner must stop once [`in_drag`](Self::in_drag) is false.
    pub fn begin_drag(&mut self, label: &str) {
        self.keep_trial();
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
        self.move_created_into_prefab_root();
        self.is_trial = false;
        self.runtime_drag = None;
        self.session.world_mut().commit();
    }

    pub fn cancel_drag(&mut self) {
        self.is_trial = false;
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
