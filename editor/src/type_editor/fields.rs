//! The rows in which a type's fields are defined.

use egui::{Frame, Ui, vec2};
use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::{Container, Leaf, TypeSpec};
use jarvig_core::internal::json::Json;
use jarvig_core::limits;

use super::draft::{ChoiceDraft, FieldDraft};
use super::words::{CONTAINERS, LEAVES, containers_name, leaf_name};
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::value_form::{Request, ValueForm};
use crate::widgets::{column_width, drop_down, labelled, live_text_field, note, property_row, row_button, with_icon};

const FORGOTTEN: &str = "Values under a forgotten name are not read";
const TYPE_WIDTH: f32 = 172.0;
const CONTAINER_WIDTH: f32 = 92.0;
/// The room for the buttons that move and remove a field or a choice.
const ARRANGE_WIDTH: f32 = 3.0 * (size::ROW_BUTTON + size::GAP_SMALL);

pub struct FieldList<'a> {
    pub state: &'a EditorState,
    /// What the controls' labels start with: "Field", or "Field 2 Field" inside a group.
    pub prefix: &'a str,
    pub depth: u32,
    pub is_editable: bool,
}

/// What a button beside an item of a list asks for.
enum Arrange {
    Swap(usize, usize),
    Remove(usize),
}

impl Arrange {
    fn buttons(ui: &mut Ui, name: &str, index: usize, length: usize) -> Option<Self> {
        let up = row_button(ui, icon::ARROW_UP, &format!("Move {name} Up"), index > 0).clicked();
        let down = row_button(ui, icon::ARROW_DOWN, &format!("Move {name} Down"), index + 1 < length).clicked();
        let remove = row_button(ui, icon::TRASH, &format!("Remove {name}"), true).clicked();
        match (up, down) {
            (true, _) => Some(Self::Swap(index, index - 1)),
            (_, true) => Some(Self::Swap(index, index + 1)),
            _ => remove.then_some(Self::Remove(index)),
        }
    }

    fn apply<T>(wish: Option<Self>, items: &mut Vec<T>) {
        match wish {
            Some(Self::Swap(first, second)) => items.swap(first, second),
            Some(Self::Remove(index)) => drop(items.remove(index)),
            None => {}
        }
    }
}

impl FieldList<'_> {
    pub fn show(&self, ui: &mut Ui, fields: &mut Vec<FieldDraft>) {
        let length = fields.len();
        let mut wish = None;
        for (index, field) in fields.iter_mut().enumerate() {
            let name = format!("{} {}", self.prefix, index + 1);
            let card = Frame::NONE.stroke((1.0, color::BORDER)).fill(color::PANEL).corner_radius(size::RADIUS);
            ui.push_id(index, |ui| {
                card.inner_margin(size::GAP_SMALL).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        self.summary(ui, &name, field);
                        wish = wish.take().or(Arrange::buttons(ui, &name, index, length));
                    });
                    if field.is_open.0 {
                        Frame::NONE.inner_margin(size::GAP_SMALL).show(ui, |ui| self.details(ui, &name, field));
                    }
                });
            });
        }
        Arrange::apply(wish, fields);
        if self.is_editable && add_button(ui, "Add Field", &format!("Add {}", self.prefix)) {
            fields.push(FieldDraft::new());
            focus(ui, &format!("{} {} Name", self.prefix, fields.len()));
        }
    }

    /// A field's first line: its name and its type.
    fn summary(&self, ui: &mut Ui, name: &str, field: &mut FieldDraft) {
        let caret = if field.is_open.0 { icon::CARET_DOWN } else { icon::CARET_RIGHT };
        field.is_open.0 ^= row_button(ui, caret, &format!("Details of {name}"), true).clicked();
        if !self.is_editable {
            ui.disable();
        }
        let width = ui.available_width() - TYPE_WIDTH - CONTAINER_WIDTH - ARRANGE_WIDTH - 2.0 * size::GAP_SMALL;
        text(ui, &format!("{name} Name"), &mut field.name.text, "Name", width);
        let leaf = field.spec.leaf;
        let containers = field.spec.containers.clone();
        ui.allocate_ui(vec2(TYPE_WIDTH, size::ROW), |ui| {
            drop_down(ui, &format!("{name} Type"), &leaf_name(leaf), |ui| {
                let can_nest = self.depth + 2 < limits::TYPE_DEPTH;
                for (option, label) in LEAVES.into_iter().filter(|&(option, _)| can_nest || option != Leaf::Struct) {
                    if ui.selectable_label(option == leaf, label).clicked() {
                        field.set_type(option, &containers);
                    }
                }
            });
        });
        ui.allocate_ui(vec2(CONTAINER_WIDTH, size::ROW), |ui| {
            drop_down(ui, &format!("{name} Count"), &containers_name(&containers), |ui| {
                for option in CONTAINERS.into_iter().filter(|&it| leaf != Leaf::Entity || it != [Container::Option]) {
                    if ui.selectable_label(option == containers, containers_name(option)).clicked() {
                        field.set_type(leaf, option);
                    }
                }
            });
        });
    }

    fn details(&self, ui: &mut Ui, name: &str, field: &mut FieldDraft) {
        let leaf = field.spec.leaf;
        ui.add_enabled_ui(self.is_editable, |ui| {
            text_row(ui, name, "Tooltip", &mut field.spec.doc, "What it means");
            if leaf.takes_range() && !matches!(leaf, Leaf::Rgb | Leaf::Rgba) {
                text_row(ui, name, "Unit", &mut field.spec.unit, "Such as m, s or m/s");
                property_row(ui, "Range", |ui| {
                    let width = column_width(ui, 2);
                    text(ui, &format!("{name} Minimum"), &mut field.min, "No minimum", width);
                    text(ui, &format!("{name} Maximum"), &mut field.max, "No maximum", width);
                });
            }
            if leaf == Leaf::Asset {
                text_row(
                    ui,
                    name,
                    "Extensions",
                    &mut field.extensions,
                    "Such as wav, ogg. Leave it empty for any file",
                );
            }
            if leaf == Leaf::Choice {
                self.choices(ui, name, &mut field.choices);
            }
            if !field.spec.aliases.is_empty() {
                text_row(ui, name, "Earlier Names", &mut field.name.earlier, FORGOTTEN);
            }
            // A group's default is made of its fields' own.
            if leaf != Leaf::Entity && (leaf != Leaf::Struct || !field.spec.containers.is_empty()) {
                self.default(ui, name, field);
            }
        });
        if leaf == Leaf::Struct {
            FieldList { prefix: &format!("{name} Field"), depth: self.depth + 1, ..*self }.show(ui, &mut field.fields);
        }
    }

    fn choices(&self, ui: &mut Ui, field_name: &str, choices: &mut Vec<ChoiceDraft>) {
        let length = choices.len();
        let mut wish = None;
        for (index, choice) in choices.iter_mut().enumerate() {
            let name = format!("{field_name} Choice {}", index + 1);
            property_row(ui, if index == 0 { "Choices" } else { "" }, |ui| {
                let width = ui.available_width() - ARRANGE_WIDTH - size::GAP_SMALL;
                text(ui, &format!("{name} Name"), &mut choice.name.text, "Name", width * 0.4);
                text(ui, &format!("{name} Tooltip"), &mut choice.spec.doc, "Tooltip", width * 0.6);
                wish = wish.take().or(Arrange::buttons(ui, &name, index, length));
            });
            if !choice.spec.aliases.is_empty() {
                property_row(ui, "", |ui| {
                    ui.colored_label(color::TEXT_WEAK, "Earlier names");
                    let width = ui.available_width() - ARRANGE_WIDTH;
                    text(ui, &format!("{name} Earlier Names"), &mut choice.name.earlier, FORGOTTEN, width);
                });
            }
        }
        Arrange::apply(wish, choices);
        if self.is_editable {
            property_row(ui, if length == 0 { "Choices" } else { "" }, |ui| {
                if add_button(ui, "Add Choice", &format!("Add {field_name} Choice")) {
                    choices.push(ChoiceDraft::default());
                    focus(ui, &format!("{field_name} Choice {} Name", choices.len()));
                }
            });
        }
    }

    /// The default is edited with the inspector's own rows, as the one field of a stand-in type.
    fn default(&self, ui: &mut Ui, name: &str, field: &mut FieldDraft) {
        const KEY: &str = "default";
        const TYPE_NAME: &str = "editor.Default";
        let Ok(mut only) = field.to_spec() else { return };
        let value = Json::Object(vec![(KEY.to_owned(), only.default_value())]);
        only.key = KEY.to_owned();
        only.doc =
            "What a new component starts with, and what a level that has no value for the field reads.".to_owned();
        only.aliases.clear();
        only.default = Json::Null;
        let spec = TypeSpec::new(TYPE_NAME, "", "", vec![only]);
        let data = GameData::from_fields(TYPE_NAME, value);
        let (Ok(data), []) = (data, &spec.errors()[..]) else { return };

        let refusal_id = ui.id().with("refusal");
        let mut refusal: String = ui.data(|data| data.get_temp(refusal_id)).unwrap_or_default();
        let mut send = |request: Request| {
            let Request::Change { place, new, .. } = request else { return };
            match place.changed(Some(&spec), &data, new) {
                Ok(changed) => {
                    refusal.clear();
                    if let Some(default) = changed.as_ref().and_then(|changed| changed.json().get(KEY)) {
                        field.spec.default = default.clone();
                    }
                }
                Err(cause) => refusal = cause,
            }
        };
        let state = self.state;
        ValueForm { state, type_name: name, spec: Some(&spec), complete: true, is_in_level: false, send: &mut send }
            .show(ui, &[data.json()]);
        if !refusal.is_empty() {
            note(ui, &refusal, color::ERROR);
        }
        ui.data_mut(|data| data.insert_temp(refusal_id, refusal));
    }
}

/// A text field whose label is unique in the dialog.
pub fn text(ui: &mut Ui, label: &str, text: &mut String, hint: &str, width: f32) {
    let (_, rect) = ui.allocate_space(vec2(width.max(size::ROW), size::ROW));
    let id = text_id(label);
    if !ui.is_sizing_pass() && ui.data_mut(|data| data.remove_temp::<bool>(id.with("focus"))).is_some() {
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.scroll_to_rect(rect.with_max_y(rect.bottom() + 6.0 * size::ROW), None);
    }
    live_text_field(ui, id, rect, label, text, if ui.is_enabled() { hint } else { "" });
}

pub fn text_row(ui: &mut Ui, owner: &str, label: &str, value: &mut String, hint: &str) {
    property_row(ui, label, |ui| text(ui, &format!("{owner} {label}"), value, hint, ui.available_width()));
}

/// Gives the keyboard to the [`text`] field with this label, once that is drawn.
pub fn focus(ui: &Ui, label: &str) {
    ui.data_mut(|data| data.insert_temp(text_id(label).with("focus"), true));
    ui.ctx().request_repaint();
}

fn text_id(label: &str) -> egui::Id {
    egui::Id::new(("type editor", label))
}

fn add_button(ui: &mut Ui, text: &str, label: &str) -> bool {
    labelled(ui.button(with_icon(icon::PLUS, color::TEXT, text)), egui::WidgetType::Button, label).clicked()
}
