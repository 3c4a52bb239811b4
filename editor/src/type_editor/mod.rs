//! The Component Types dialog, in which a designer defines types and tags with no Rust. A game's own are only shown.
//!
//! One type at a time is a [`TypeDraft`], which keeps all that was typed whether or not it is valid. `fields` draws its
//! fields, `words` names their types, and `writing` saves it. Saving changes the project's types file and never a
//! level, so it is not a step of undo.

mod draft;
mod fields;
mod list;
mod words;
mod writing;

use egui::{Context, Key, Modifiers, ScrollArea, Ui, UiBuilder, vec2};
use jarvig_core::internal::game_types::TypeSpec;

use self::draft::TypeDraft;
use self::fields::{FieldList, focus, text, text_row};
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, kinds, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, heading, is_typing, note, property_row};

const NO_PROJECT: &str = "Component types are kept in a project, and this level is in none. \
                          Make one with File > New Project, or save the level into one";
const MAX_HEIGHT: f32 = 520.0;

pub enum Opening {
    List,
    Type(String),
    /// The dialog closes once the type is made, and the selection gets it.
    NewForSelection,
}

pub struct TypeEditor {
    draft: TypeDraft,
    /// The draft before anything was typed.
    untouched: TypeDraft,
    adds_to_selection: bool,
    query: String,
    /// Why the last attempt to save or delete failed, and the draft that it failed for.
    refusal: Option<(String, TypeDraft)>,
    /// What waits for the user's answer.
    asking: Option<Wish>,
    wants_focus: bool,
}

#[derive(Clone, PartialEq)]
enum Wish {
    Close,
    New,
    Show(String),
    Save,
    Delete,
}

impl TypeEditor {
    /// With no project, it tells the user so and returns `None`.
    pub fn open(state: &mut EditorState, opening: Opening) -> Option<Self> {
        if state.project().is_none() {
            state.warn(NO_PROJECT);
            return None;
        }
        let types = state.component_types();
        let draft = match &opening {
            Opening::List => types.iter().find(|spec| spec.package.is_empty()).map(TypeDraft::of).unwrap_or_default(),
            Opening::Type(name) => types.get(name).map_or_else(|| TypeDraft::named(name), TypeDraft::of),
            Opening::NewForSelection => TypeDraft::default(),
        };
        Some(Self {
            untouched: draft.clone(),
            wants_focus: draft.name.is_empty(),
            draft,
            adds_to_selection: matches!(opening, Opening::NewForSelection),
            query: String::new(),
            refusal: None,
            asking: None,
        })
    }

    /// Returns whether the dialog stays open.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) -> bool {
        self.follow_file(state);
        let was_typing = is_typing(ctx);
        let mut wish = None;
        let mut answer = None;
        let escaped = dialog(ctx, kinds::GAME, "Component Types", size::DIALOG_WIDTH_WIDEST, |ui| {
            let height = (ctx.screen_rect().height() - 10.0 * size::ROW).clamp(size::SEARCH_WIDTH, MAX_HEIGHT);
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
            let (list, form) = rect.split_left_right_at_x(rect.left() + size::SEARCH_WIDTH);
            let mut part = |rect: egui::Rect, salt: &str| {
                let mut builder = UiBuilder::new().id_salt(salt).max_rect(rect);
                builder.disabled = self.asking.is_some();
                let mut part = ui.new_child(builder);
                // A colour's picker opens beside the clip rectangle.
                part.set_clip_rect(rect);
                part.spacing_mut().item_spacing = vec2(size::GAP_SMALL, size::GAP_SMALL);
                part
            };
            let mut list = part(list, "list");
            let mut form = part(form.with_min_x(form.left() + size::GAP_LARGE), "form");
            wish = self.list(&mut list, state);
            let area = ScrollArea::vertical().id_salt(self.draft.saved.as_ref().map(TypeSpec::name));
            area.auto_shrink(false).drag_to_scroll(false).show(&mut form, |ui| self.form(ui, state));
            if was_typing {
                // Enter ends the typing, and must not also end the dialog.
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
            }
            match &self.asking {
                Some(asking) => answer = self.question(ui, state, asking),
                None => wish = wish.take().or(self.buttons(ui)),
            }
        });
        if let Some(is_sure) = answer.or((escaped && self.asking.is_some()).then_some(false)) {
            return self.asking.take().filter(|_| is_sure).is_none_or(|wish| self.grant(wish, state));
        }
        match wish.or(escaped.then_some(Wish::Close)) {
            Some(wish) if wish == Wish::Delete || (wish != Wish::Save && self.draft != self.untouched) => {
                self.asking = Some(wish);
                true
            }
            Some(wish) => self.grant(wish, state),
            None => true,
        }
    }

    /// A type that changes on disk is shown anew, unless that would lose what was typed.
    fn follow_file(&mut self, state: &EditorState) {
        let Some(saved) = &self.draft.saved else { return };
        let current = state.component_types().get(saved.name());
        if current != Some(saved) && self.draft == self.untouched {
            self.start(current);
        }
    }

    fn start(&mut self, spec: Option<&TypeSpec>) {
        self.draft = spec.map(TypeDraft::of).unwrap_or_default();
        self.untouched = self.draft.clone();
        self.wants_focus = spec.is_none();
    }

    /// Returns whether the dialog stays open.
    fn grant(&mut self, wish: Wish, state: &mut EditorState) -> bool {
        let outcome = match wish {
            Wish::Close => return false,
            Wish::New => Ok(None),
            Wish::Show(name) => Ok(state.component_types().get(&name).cloned()),
            Wish::Delete => writing::delete(state, &self.draft.name()).map(|()| None),
            Wish::Save => {
                let is_for_selection = self.adds_to_selection && self.draft.saved.is_none();
                let saved = writing::save(state, &mut self.draft);
                if let (Ok(spec), true) = (&saved, is_for_selection) {
                    state.add_game_component(spec.name());
                    return false;
                }
                saved.map(Some)
            }
        };
        match outcome {
            Ok(spec) => self.start(spec.as_ref()),
            Err(cause) => self.refusal = Some((cause, self.draft.clone())),
        }
        true
    }

    fn form(&mut self, ui: &mut Ui, state: &EditorState) {
        if std::mem::take(&mut self.wants_focus) {
            focus(ui, "Type Name");
        }
        let draft = &mut self.draft;
        let is_editable = !draft.is_read_only();
        ui.add_enabled_ui(draft.saved.is_none(), |ui| {
            let hint = "Such as Hazard, or traps.Hazard to group it";
            property_row(ui, "Name", |ui| text(ui, "Type Name", &mut draft.name, hint, ui.available_width()));
        });
        ui.add_enabled_ui(is_editable, |ui| text_row(ui, "Type", "Tooltip", &mut draft.doc, "What it is for"));
        let remark = match &draft.saved {
            Some(saved) if !is_editable => {
                format!("The game's code defines it, in {}. Change it there.", saved.package)
            }
            Some(_) => "Levels keep their values when a field is renamed or removed.".to_owned(),
            None if draft.name.trim().is_empty() => "With no fields, it is a plain tag.".to_owned(),
            None => format!("Its name in levels will be {}, and cannot change later.", draft.name()),
        };
        note(ui, &remark, color::TEXT_WEAK);
        heading(ui, "Fields");
        FieldList { state, prefix: "Field", depth: 0, is_editable }.show(ui, &mut draft.fields);
    }

    fn buttons(&self, ui: &mut Ui) -> Option<Wish> {
        let refusal = self.refusal.as_ref().filter(|(_, draft)| *draft == self.draft);
        note(ui, refusal.map_or(" ", |(cause, _)| cause), color::ERROR);
        let is_changed = self.draft != self.untouched;
        let close = (if is_changed { "Cancel" } else { "Close" }, Emphasis::Plain, Wish::Close);
        let buttons = match self.draft.saved {
            None if self.adds_to_selection => vec![close, ("Create and Add", Emphasis::Primary, Wish::Save)],
            None => vec![close, ("Create Type", Emphasis::Primary, Wish::Save)],
            Some(_) if self.draft.is_read_only() => vec![close],
            Some(_) => {
                let emphasis = if is_changed { Emphasis::Primary } else { Emphasis::Plain };
                vec![("Delete Type", Emphasis::Destructive, Wish::Delete), close, ("Save Type", emphasis, Wish::Save)]
            }
        };
        dialog_buttons(ui, &buttons)
    }

    /// Returns whether the user is sure.
    fn question(&self, ui: &mut Ui, state: &EditorState, asking: &Wish) -> Option<bool> {
        if *asking != Wish::Delete {
            note(ui, "What you have typed is not saved.", color::WARNING);
            return dialog_buttons(
                ui,
                &[("Discard It", Emphasis::Destructive, true), ("Keep Editing", Emphasis::Primary, false)],
            );
        }
        let name = self.draft.name();
        let users = count(state.authored().with_type(&name).count(), "entity", "entities");
        let text =
            format!("Delete {name}? Levels keep their components of this type, and their values: {users} in this one.");
        note(ui, &text, color::WARNING);
        dialog_buttons(ui, &[("Delete It", Emphasis::Destructive, true), ("Keep It", Emphasis::Primary, false)])
    }
}
