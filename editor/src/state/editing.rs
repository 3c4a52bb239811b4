//! Edits, drags and undo, in whichever world is on show.

use std::sync::Arc;

use foldhash::HashMap;
use jarvig_core::internal::compose;
use jarvig_core::internal::scene::{HistoryPoint, Stamp};
use jarvig_core::{Edit, Entity, EntityUuid};
use tracing::Level;

use super::EditorState;
use crate::log::Entry;

/// A runtime world has no undo, so a drag in it keeps what it takes to cancel.
#[derive(Default)]
pub struct RuntimeDrag {
    /// Each entity as it was before its first change.
    before: HashMap<EntityUuid, Entity>,
    created: Vec<EntityUuid>,
}

/// What was selected when each point in the history was left, so that undo and redo select what they bring back.
#[derive(Default)]
pub struct SelectionHistory {
    at_point: HashMap<HistoryPoint, Arc<[EntityUuid]>>,
    /// With the selection's stamp. Many steps in a row share one selection.
    latest: Option<(u64, Arc<[EntityUuid]>)>,
    /// The outline's stamp when the selection was last cleared of entities that have gone.
    pruned_at: Stamp,
}

impl EditorState {
    /// Changes the world on show, as one step of undo or as part of the open drag. Returns what was created.
    ///
    /// A refusal is shown to the user, and gives `None`.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Option<Vec<EntityUuid>> {
        let outcome = if let Some(runtime) = self.play.app.world_mut() {
            let edits: Vec<Edit> = edits.into_iter().collect();
            if let Some(RuntimeDrag { before, .. }) = &mut self.runtime_drag {
                for entity in edits.iter().filter_map(changed_entity).filter_map(|uuid| runtime.entity(uuid)) {
                    before.entry(entity.uuid()).or_insert_with(|| entity.to_entity());
                }
            }
            runtime
                .apply(edits)
                .inspect(|created| self.runtime_drag.iter_mut().for_each(|it| it.created.extend(created)))
        } else {
            self.remember_selection();
            self.session.world_mut().apply(label, edits)
        };
        let refuse = |error: &jarvig_core::EditError| {
            let mut entry = Entry::new(Level::WARN, error.to_string());
            entry.entity = error.entity();
            self.tell(entry);
        };
        outcome.inspect_err(refuse).ok()
    }

    /// All that is applied from here to [`commit_drag`](Self::commit_drag) is one step of undo.
    ///
    /// Esc cancels it, and so the owner of a drag must give up once [`in_drag`](Self::in_drag) is false.
    pub fn begin_drag(&mut self, label: &str) {
        if self.is_playing() {
            self.runtime_drag = Some(RuntimeDrag::default());
        } else {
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
        self.travel("Undid", self.authored().undo_label().map(str::to_owned), |world| world.undo());
    }

    pub fn redo(&mut self) {
        self.travel("Redid", self.authored().redo_label().map(str::to_owned), |world| world.redo());
    }

    /// Drops from the selection whatever has gone from the world on show.
    pub fn prune_selection(&mut self) {
        let scene = self.play.app.world().map_or(&**self.session.world(), |runtime| runtime);
        if std::mem::replace(&mut self.selection_history.pruned_at, scene.hierarchy_stamp()) != scene.hierarchy_stamp()
        {
            self.selection.retain(|uuid| scene.entity(uuid).is_some());
        }
    }

    fn travel(&mut self, verb: &str, label: Option<String>, step: fn(&mut jarvig_core::SceneWorld) -> bool) {
        let Some(label) = label else { return };
        self.remember_selection();
        step(self.session.world_mut());
        if let Some(then) = self.selection_history.at_point.get(&self.session.world().history_point()) {
            let world = self.session.world();
            self.selection.set(then.iter().copied().filter(|&uuid| world.entity(uuid).is_some()));
        }
        self.status = Some(Entry::new(Level::INFO, format!("{verb} {label}")));
    }

    fn remember_selection(&mut self) {
        if self.in_drag() {
            return;
        }
        let (history, stamp) = (&mut self.selection_history, self.selection.stamp());
        history.latest.take_if(|(held, _)| *held != stamp);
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
