//! The inspector: every field of the selected entities, drawn from core's field descriptions.

mod colors;
mod components;
mod form;
mod header;
mod labels;
mod numbers;
mod references;

use egui::{Id, ScrollArea, Ui};
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::scene::Stamp;
use jarvig_core::{Edit, EntityUuid};

use self::numbers::Memory;
use crate::state::EditorState;
use crate::theme::{icon, size};
use crate::widgets::{empty_state, is_typing};

#[derive(Default)]
pub struct Inspector {
    subject: Subject,
    memory: Memory,
    /// Whether the last frame ended with a field being typed in.
    was_typing: bool,
    /// Whether the pointer, which is still down, began a step of undo here.
    dragging: bool,
}

/// The entities on show, and what is too slow to find out on every frame when they are many.
#[derive(Default)]
struct Subject {
    /// The primary one is first.
    entities: Vec<EntityUuid>,
    /// The components that all of them have.
    kinds: Vec<ComponentKind>,
    /// The selection's stamp and the outline's.
    stamps: (u64, Stamp),
}

/// What one control asked for in one frame.
struct Request {
    label: String,
    edits: Vec<Edit>,
    dragged: bool,
}

impl Inspector {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        if self.was_typing && self.subject.stamps.0 != state.selection.stamp() {
            // What was typed belongs to the entities that were selected then, so they get one more frame.
            ui.memory_mut(|memory| memory.stop_text_input());
            ui.ctx().request_repaint();
        } else {
            self.subject.follow(state);
        }

        match self.subject.entities.first() {
            None => {
                let advice = "Click something in the viewport or the outliner.";
                empty_state(ui, icon::CURSOR_CLICK, "Nothing is selected", advice);
            }
            Some(&primary) => {
                let mut requests = Vec::new();
                // What is being typed when Play ends must not reach the authored level.
                let id = Id::new(("inspector", primary, state.is_playing()));
                ui.push_id(id, |ui| header::show(ui, state, &self.subject, &mut requests));
                ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
                    ui.push_id(id, |ui| components::show(ui, state, &self.subject, &mut self.memory, &mut requests));
                    ui.add_space(size::GAP);
                });
                requests.into_iter().for_each(|request| self.carry_out(state, request));
            }
        }

        if !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.dragging) {
            state.commit_drag();
            self.memory.end_drag();
        }
        let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
        self.was_typing = is_typing(ui.ctx()) && focused.is_some_and(|it| ui.clip_rect().intersects(it.rect));
    }

    fn carry_out(&mut self, state: &mut EditorState, request: Request) {
        if request.dragged && !std::mem::replace(&mut self.dragging, true) {
            state.begin_drag(&request.label);
        }
        let cancelled = self.dragging && !state.in_drag();
        if !cancelled {
            state.apply(&request.label, request.edits);
        }
    }
}

impl Subject {
    fn follow(&mut self, state: &EditorState) {
        let stamps = (state.selection.stamp(), state.scene().hierarchy_stamp());
        if std::mem::replace(&mut self.stamps, stamps) == stamps {
            return;
        }
        self.entities.clear();
        self.kinds.clear();
        for entity in state.selected().rev() {
            if self.entities.is_empty() {
                self.kinds.extend(entity.kinds());
            }
            self.kinds.retain(|&kind| entity.has(kind));
            self.entities.push(entity.uuid());
        }
        self.kinds.sort_by_key(|&kind| kind != ComponentKind::Transform);
    }
}
