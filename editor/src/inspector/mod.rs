//! The inspector, which shows and edits the fields of the selected entities.
//!
//! The rows come from core's reflection of each component's fields, so a new field needs no code here. [`Inspector`]
//! keeps the selection as a [`Inspected`]. `components` draws a section for each component that all those entities
//! have, and `form` draws the section's rows. `numbers`, `colors`, `layers` and `references` hold the controls.
//! `faces` adds the rows of a block's faces, and `materials` is the list of materials.
//! `terrain` and `terrain_layers` lay out a terrain's rows, and `coverage` the rule of a layer or a scatter.
//! `game_components` draws the sections of a game's components, with the rows of [`value_form`](crate::value_form).
//! `instance` shows how a prefab's instance differs from the prefab.
//!
//! Controls do not change the world. Each returns its edits as a [`EditRequest`], and the inspector applies these after
//! drawing. The edits of one drag become one undo step.

mod add_component;
mod block_shape;
mod colors;
mod components;
mod coverage;
mod faces;
mod form;
mod game_components;
mod header;
mod instance;
mod labels;
mod layers;
mod materials;
mod numbers;
mod references;
mod scatter;
mod sky;
mod terrain;
mod terrain_layers;
mod transform_notes;
mod typing;

use egui::{Id, ScrollArea, Ui};
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::compose::TransformDrag;
use jarvig_core::internal::scene::Stamp;
use jarvig_core::internal::text::printable;
use jarvig_core::{Edit, EntityUuid};

use self::game_components::GameSection;
use self::numbers::FormState;
use self::typing::TypedRow;
use crate::state::EditorState;
use crate::text::{title, type_title};
use crate::theme::kinds::{game_types_of, is_prefab_tie};
use crate::theme::{icon, size};
use crate::widgets::{empty_state, is_typing};

#[derive(Default)]
pub struct Inspector {
    inspected: Inspected,
    memory: FormState,
    /// The field that was being typed in when the last frame ended, and when the one before it did. A field may give
    /// its text a frame after it lost the focus.
    typing_in: [Option<Id>; 2],
    typed_row: Option<TypedRow>,
    /// The entities as they were when a control here began a drag, while the pointer is still down.
    drag: Option<TransformDrag>,
}

/// The inspected entities. This is cached, because a large selection is too slow to examine on every frame.
#[derive(Default)]
struct Inspected {
    /// The primary one is first.
    entities: Vec<EntityUuid>,
    /// The built-in components that all of them have.
    kinds: Vec<ComponentKind>,
    /// The game components that all of them have.
    game: Vec<GameSection>,
    /// The selection's stamp and the scene's hierarchy stamp.
    stamps: (u64, Stamp),
}

/// The edits that one control asked for in one frame.
struct EditRequest {
    label: String,
    edits: Vec<Edit>,
    dragged: bool,
}

impl Inspector {
    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        if self.typing_in[0].is_some() && self.inspected.stamps.0 != state.selection.stamp() {
            // The typed text belongs to the previous selection, which stays for one more frame to receive it.
            ui.memory_mut(|memory| memory.stop_text_input());
            ui.ctx().request_repaint();
        } else {
            self.inspected.sync(state);
        }

        let compared = self.inspected.entities.len().min(form::MAX_COMPARED);
        state.inspect_overrides(&self.inspected.entities[..compared]);
        for section in &mut self.inspected.game {
            section.sync(state, &self.inspected.entities);
        }

        match self.inspected.entities.first() {
            None if let Some(folder) = state.selected_folder().and_then(|id| state.organization().folder(id)) => {
                let advice = "A folder only tidies the outliner. Double-click it to select what it holds.";
                empty_state(ui, icon::FOLDER, &format!("Folder {}", printable(&folder.name)), advice);
            }
            None => {
                let advice = "Click something in the viewport or the outliner.";
                empty_state(ui, icon::CURSOR_CLICK, "Nothing is selected", advice);
            }
            Some(&primary) => {
                let mut requests = Vec::new();
                // The id changes when play ends, so that text being typed then does not reach the authored level.
                let id = Id::new(("inspector", primary, state.is_playing()));
                ui.push_id(id, |ui| header::show(ui, state, &self.inspected, &mut requests));
                ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
                    ui.push_id("instance", |ui| instance::show(ui, state, &self.inspected));
                    ui.push_id(id, |ui| components::show(ui, state, &self.inspected, &mut self.memory, &mut requests));
                    ui.add_space(size::GAP);
                });
                let focused = ui.memory(|memory| memory.focused());
                let field_left = self.typing_in.into_iter().flatten().find(|&field| Some(field) != focused);
                for request in requests {
                    self.apply(state, request, field_left);
                }
                if let Some(refusal) = self.memory.refusal.take() {
                    state.warn(refusal.to_string());
                }
            }
        }

        if ui.input(|input| input.pointer.any_released()) && !ui.rect_contains_pointer(ui.clip_rect()) {
            self.typed_row = None;
        }
        if self.drag.is_some() && !ui.input(|input| input.pointer.any_down()) {
            self.drag = None;
            state.commit_drag();
            self.memory.end_drag();
        }
        let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
        let field = focused.filter(|it| is_typing(ui.ctx()) && ui.clip_rect().intersects(it.rect));
        self.typing_in = [field.map(|it| it.id), self.typing_in[0]];
    }

    /// `field_left` is the text field that has just lost the focus.
    fn apply(&mut self, state: &mut EditorState, mut request: EditRequest, field_left: Option<Id>) {
        let snapshot = |state: &EditorState| TransformDrag::new(state.scene(), self.inspected.entities.iter().copied());
        if request.dragged && self.drag.is_none() {
            self.drag = Some(snapshot(state));
            state.begin_drag(&request.label);
        }
        if let Some(drag) = &self.drag {
            // Esc may have cancelled it.
            if state.in_drag() {
                state.apply(&request.label, drag.with_descendants_scaled(request.edits));
            }
            return;
        }
        request.edits = snapshot(state).with_descendants_scaled(request.edits);
        match field_left {
            Some(field) => self.typed_row = TypedRow::apply(self.typed_row.take(), field, request, state),
            None => drop(state.apply(&request.label, request.edits)),
        }
    }
}

impl Inspected {
    fn sync(&mut self, state: &EditorState) {
        let stamps = (state.selection.stamp(), state.scene().hierarchy_stamp());
        if self.stamps == stamps {
            return;
        }
        self.stamps = stamps;
        self.entities.clear();
        self.kinds.clear();
        let mut game_types: Vec<&str> = Vec::new();
        for entity in state.selected().rev() {
            if self.entities.is_empty() {
                self.kinds.extend(entity.kinds().filter(|&kind| !is_prefab_tie(kind)));
                game_types.extend(game_types_of(entity));
            }
            self.kinds.retain(|&kind| entity.has(kind));
            game_types.retain(|&name| entity.type_names().any(|own| own == name));
            self.entities.push(entity.uuid());
        }
        self.kinds.sort_by_key(|&kind| kind != ComponentKind::Transform);

        // Where two sections would have one title, a game's type goes by its whole name.
        let mut titles: Vec<String> = game_types.iter().map(|name| type_title(name)).collect();
        titles.extend(self.kinds.iter().map(|kind| title(kind.name())));
        let section = |(&name, short): (&&str, &String)| {
            let is_unique = titles.iter().filter(|&other| other == short).count() == 1;
            GameSection::new(name, if is_unique { short.clone() } else { name.to_owned() })
        };
        self.game = game_types.iter().zip(&titles).map(section).collect();
    }
}
