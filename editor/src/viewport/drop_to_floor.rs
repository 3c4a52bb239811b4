//! Drop to Floor. Models that lie under the selection are first read in the background.

use std::cell::RefCell;

use egui::Context;
use jarvig_core::internal::arrange::drop_to_floor;
use jarvig_core::internal::geometry::UnreadModel;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{EntityRef, EntityUuid};

use super::Viewport;
use crate::state::EditorState;
use crate::task::{self, Task};

/// A Drop to Floor that waits for models to be read.
pub struct WaitingDrop {
    world: WorldId,
    entities: Vec<EntityUuid>,
    /// The models to read. It is emptied when the task starts.
    unread: Vec<UnreadModel>,
    reading: Option<Task<()>>,
}

impl Viewport {
    pub(super) fn drop_to_floor(&mut self, entities: Vec<EntityUuid>, state: &mut EditorState) {
        let unread = RefCell::new(Vec::new());
        // The rays skip an entity whose model is not in memory, and note the model.
        let is_read = |entity: EntityRef| match state.unread_model(entity) {
            Some(model) => {
                unread.borrow_mut().push(model);
                false
            }
            None => true,
        };
        let edits = drop_to_floor(state.scene(), state.project(), entities.iter().copied(), |ray, accept| {
            state.raycast(ray, &|entity| accept(entity) && self.is_shown(entity) && is_read(entity))
        });
        let unread = unread.into_inner();
        if !unread.is_empty() {
            self.waiting_drop = Some(WaitingDrop { world: state.scene().world_id(), entities, unread, reading: None });
        } else if edits.is_empty() {
            state.report_status("The selection has nowhere to drop to");
        } else {
            state.apply("Drop to Floor", edits);
        }
    }

    pub(crate) fn is_waiting_to_drop(&self) -> bool {
        self.waiting_drop.is_some()
    }

    /// Starts to read the models of a waiting drop, and repeats the drop once they are read. It does nothing during a
    /// drag, or the drop would join the drag's undo step.
    pub(crate) fn continue_drop(&mut self, ctx: &Context, state: &mut EditorState) {
        self.waiting_drop.take_if(|waiting| waiting.world != state.scene().world_id());
        let Some(waiting) = self.waiting_drop.as_mut().filter(|_| !state.in_drag()) else { return };
        let unread = std::mem::take(&mut waiting.unread);
        if !unread.is_empty() {
            let read_all = || {
                for model in unread {
                    model.read();
                }
            };
            waiting.reading = Some(task::spawn(ctx, "reading the models under the selection", read_all));
            return;
        }
        let Some(result) = Task::take_finished(&mut waiting.reading) else { return };
        let entities = std::mem::take(&mut waiting.entities);
        self.waiting_drop = None;
        match result {
            Ok(()) => self.drop_to_floor(entities, state),
            Err(error) => state.report_error(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drop_whose_reading_panics_is_reported_and_given_up() {
        let mut state = EditorState::with_empty_level();
        let waiting = WaitingDrop {
            world: state.scene().world_id(),
            entities: Vec::new(),
            unread: Vec::new(),
            reading: Some(task::panicked()),
        };
        let mut viewport = Viewport { waiting_drop: Some(waiting), ..Viewport::default() };

        viewport.continue_drop(&Context::default(), &mut state);
        state.assert_reported_panic_once();
        assert!(!viewport.is_waiting_to_drop());
    }
}
