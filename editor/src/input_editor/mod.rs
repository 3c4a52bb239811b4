//! The Input Bindings dialog, in which a designer adds actions and binds keys, buttons and sticks to them.
//!
//! It edits a [`Draft`] of the project's whole input map. `actions` draws the list of actions and the chosen one's
//! name and kind, `bindings` draws its bindings, `listening` waits for a control to be pressed, and `words` names the
//! controls. Saving changes the project's bindings file and never a level, so it is not a step of undo.

mod actions;
mod bindings;
mod draft;
mod listening;
mod words;

use egui::{Context, Key, Modifiers, ScrollArea, Ui, UiBuilder, vec2};
use jarvig_core::internal::input::{DeviceEvent, InputMap};

use self::draft::{Draft, cause_of};
use self::listening::Listening;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, note};

const NO_PROJECT: &str = "Bindings are kept in a project, and this level is in none. \
                          Make one with File > New Project, or save the level into one";
const MAX_HEIGHT: f32 = 400.0;

pub struct InputEditor {
    draft: Draft,
    /// The index of the action that is shown.
    chosen: usize,
    listening: Option<Listening>,
    /// Why the last attempt to save failed, and the map that it failed for.
    refusal: Option<(String, InputMap)>,
    is_asking_to_discard: bool,
    wants_name_focus: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Close,
    Discard,
    KeepEditing,
    ResetAll,
    Save,
}

impl InputEditor {
    /// With no project, or a file that cannot be read, it tells the user so and returns `None`.
    pub fn open(state: &mut EditorState) -> Option<Self> {
        let read = match state.project() {
            Some(project) => InputMap::of(Some(project)).map_err(|problems| cause_of(&problems)),
            None => Err(NO_PROJECT.to_owned()),
        };
        let map = read.map_err(|cause| state.warn(cause)).ok()?;
        Some(Self {
            draft: Draft::of(map),
            chosen: 0,
            listening: None,
            refusal: None,
            is_asking_to_discard: false,
            wants_name_focus: false,
        })
    }

    /// Whether it waits for a key or a gamepad.
    pub fn is_listening(&self) -> bool {
        self.listening.is_some()
    }

    pub fn device_event(&mut self, event: DeviceEvent) {
        if let Some(listening) = &mut self.listening {
            listening.hear(event);
        }
    }

    /// Returns whether the dialog stays open.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) -> bool {
        let was_listening = self.is_listening();
        let mut wish = None;
        let mark = (icon::GAME_CONTROLLER, color::GAMEPLAY);
        let escaped = dialog(ctx, mark, "Input Bindings", size::DIALOG_WIDTH_WIDEST, |ui| {
            let height = (ctx.screen_rect().height() - 10.0 * size::ROW).clamp(size::SEARCH_WIDTH, MAX_HEIGHT);
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
            let (list, form) = rect.split_left_right_at_x(rect.left() + size::SEARCH_WIDTH);
            let mut part = |rect: egui::Rect, salt: &str, is_disabled: bool| {
                let mut builder = UiBuilder::new().id_salt(salt).max_rect(rect);
                builder.disabled = is_disabled;
                let mut part = ui.new_child(builder);
                part.set_clip_rect(rect);
                part.spacing_mut().item_spacing = vec2(size::GAP_SMALL, size::GAP_SMALL);
                part
            };
            let mut list = part(list, "list", self.is_asking_to_discard || was_listening);
            let mut form = part(form.with_min_x(form.left() + size::GAP_LARGE), "form", self.is_asking_to_discard);
            self.action_list(&mut list);
            if was_listening {
                self.listen(&mut form);
            } else {
                let area = ScrollArea::vertical().id_salt(self.chosen).auto_shrink(false).drag_to_scroll(false);
                area.show(&mut form, |ui| {
                    self.action_form(ui);
                    self.binding_rows(ui);
                });
            }
            // Enter ends typing, or is being bound. It must not also save.
            if ui.memory(|memory| memory.focused().is_none()) {
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            }
            wish = ui.add_enabled_ui(!was_listening, |ui| self.buttons(ui)).inner;
        });
        match wish {
            Some(wish) => return self.grant(wish, state),
            None if !escaped => {}
            None if was_listening => self.listening = None,
            None if self.is_asking_to_discard => self.is_asking_to_discard = false,
            None => return self.grant(Wish::Close, state),
        }
        true
    }

    /// Returns whether the dialog stays open.
    fn grant(&mut self, wish: Wish, state: &mut EditorState) -> bool {
        match wish {
            Wish::Close if self.draft.is_changed() => self.is_asking_to_discard = true,
            Wish::Close | Wish::Discard => return false,
            Wish::KeepEditing => self.is_asking_to_discard = false,
            Wish::ResetAll => self.draft.reset_default_actions(),
            Wish::Save => match state.project().ok_or(NO_PROJECT.to_owned()).and_then(|it| self.draft.save(it)) {
                Ok(()) => {
                    let when = if state.is_playing() { ". They apply from the next Play" } else { "" };
                    state.report_status(format!("Saved the bindings in Config/Input.jarviginput{when}"));
                    return false;
                }
                Err(cause) => self.refusal = Some((cause, self.draft.map.clone())),
            },
        }
        true
    }

    fn buttons(&self, ui: &mut Ui) -> Option<Wish> {
        if self.is_asking_to_discard {
            note(ui, "Your changes are not saved.", color::WARNING);
            let discard = ("Discard Them", Emphasis::Destructive, Wish::Discard);
            return dialog_buttons(ui, &[discard, ("Keep Editing", Emphasis::Primary, Wish::KeepEditing)]);
        }
        let refusal = self.refusal.as_ref().filter(|(_, map)| *map == self.draft.map);
        note(ui, refusal.map_or(" ", |(cause, _)| cause), color::ERROR);
        let is_changed = self.draft.is_changed();
        let can_reset = self.draft.map.actions.iter().any(draft::is_rebound);
        dialog_buttons(
            ui,
            &[
                (
                    "Reset Default Actions",
                    if can_reset { Emphasis::Plain } else { Emphasis::Unavailable },
                    Wish::ResetAll,
                ),
                (if is_changed { "Cancel" } else { "Close" }, Emphasis::Plain, Wish::Close),
                ("Save Bindings", if is_changed { Emphasis::Primary } else { Emphasis::Unavailable }, Wish::Save),
            ],
        )
    }
}
