//! The rows of one component, for all selected entities at once.

use egui::{Checkbox, Response, RichText, Ui, WidgetInfo, WidgetType, vec2};
use jarvig_core::component::{Component, ComponentKind, LevelSettings};
use jarvig_core::internal::fields::{Field, FieldRef, FieldView, Hint, Variant, describe, get_field, value_text};
use jarvig_core::serde_json::Value;
use jarvig_core::{Edit, EntityRef, EntityUuid, Project, Scene};

use super::Request;
use super::labels::{field_label, heading_before};
use super::numbers::Memory;
use crate::state::EditorState;
use crate::terrain::panel::REPLACED_FIELDS;
use crate::text::{count, title};
use crate::theme::{color, fonts, icon, size};
use crate::widgets::{ActionInfo, MIXED, Typed, drop_down, labelled, menu_item, property_row, switch_row, text_field};

/// With more entities than this, no values are compared: all show as mixed, and can still be set.
const MOST_COMPARED: usize = 256;

pub struct Form<'a> {
    pub scene: &'a Scene,
    pub project: Option<&'a Project>,
    pub kind: ComponentKind,
    pub memory: &'a mut Memory,
    entities: &'a [EntityUuid],
    requests: &'a mut Vec<Request>,
}

pub struct Row<'a> {
    pub label: String,
    pub path: &'a str,
    pub field: Field,
    /// One for each entity that is compared, the primary one's first.
    pub values: Vec<FieldRef<'a>>,
    /// Whether every selected entity is among them.
    complete: bool,
}

impl Row<'_> {
    /// Whether the entities differ in what `part` takes from their values.
    pub fn differs<T: PartialEq>(&self, mut part: impl FnMut(usize, FieldRef) -> T) -> bool {
        let first = part(0, self.values[0]);
        !self.complete || self.values.iter().enumerate().skip(1).any(|(index, &value)| part(index, value) != first)
    }

    pub fn is_mixed(&self) -> bool {
        self.values.len() > 1 && self.differs(|_, value| value_text(value))
    }
}

impl<'a> Form<'a> {
    pub fn show(
        ui: &mut Ui,
        state: &'a EditorState,
        entities: &'a [EntityUuid],
        kind: ComponentKind,
        memory: &'a mut Memory,
        requests: &'a mut Vec<Request>,
    ) {
        let mut form = Self { scene: state.scene(), project: state.project(), kind, memory, entities, requests };
        let complete = entities.len() <= MOST_COMPARED;
        let compared = form.entities().take(if complete { MOST_COMPARED } else { 2 });
        let described: Vec<Vec<FieldView>> = compared.filter_map(|entity| entity.fields(kind)).map(describe).collect();
        let Some(primary) = described.first() else { return };
        // A nested record runs to the next heading, so plain fields that follow one in the file are shown before it.
        let is_nested =
            |view: &&FieldView| view.path.starts_with("material.") || matches!(view.value, FieldRef::Record(_));
        for view in primary.iter().filter(|view| !is_nested(view)).chain(primary.iter().filter(is_nested)) {
            let held = described.iter().filter_map(|views| views.iter().find(|other| other.path == view.path));
            let values: Vec<FieldRef> = held.map(|other| other.value).collect();
            let is_replaced = kind == ComponentKind::Terrain && REPLACED_FIELDS.contains(&view.path.as_str());
            // Only entities with one shape of mesh have the same dimensions.
            if values.len() == described.len() && !is_replaced && (complete || !view.path.starts_with("mesh.")) {
                let label = field_label(kind, view.field.key);
                let row = Row { label, path: &view.path, field: view.field, values, complete };
                ui.push_id(row.path, |ui| form.row(ui, &row));
            }
        }
    }

    /// The selected entities, the primary one first.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'a>> + use<'a> {
        let scene = self.scene;
        self.entities.iter().filter_map(move |&uuid| scene.entity(uuid))
    }

    pub fn request(&mut self, row: &Row, dragged: bool, edits: Vec<Edit>) {
        self.requests.push(Request { label: format!("Set {}", row.label), edits, dragged });
    }

    /// Gives all the entities one value.
    pub fn set(&mut self, row: &Row, value: impl Into<Value>) {
        let value = value.into();
        let edits = self.entities().map(|it| Edit::set_field(it.uuid(), self.kind, row.path, value.clone())).collect();
        self.request(row, false, edits);
    }

    /// A labelled line. The label explains the field, and its menu resets it.
    pub fn line(&mut self, ui: &mut Ui, row: &Row, controls: impl FnOnce(&mut Self, &mut Ui)) {
        let label = property_row(ui, &row.label, |ui| controls(self, ui));
        self.explain(label, row);
    }

    fn explain(&mut self, label: Response, row: &Row) {
        let label = labelled(label, WidgetType::Other, &format!("About {}", row.path)).on_hover_ui(|ui| {
            ui.label(RichText::new(&row.label).font(fonts::strong(size::TEXT)));
            ui.label(row.field.doc.replace('`', ""));
            ui.label(RichText::new(row.path).monospace().color(color::TEXT_WEAK));
        });
        label.context_menu(|ui| {
            let default = self.default_value(row.path);
            ui.add_enabled_ui(default.is_some(), |ui| {
                let reset = ActionInfo::new(icon::ARROW_COUNTER_CLOCKWISE, "Reset to Default");
                if let (true, Some(default)) = (menu_item(ui, &reset, false).clicked(), default) {
                    self.set(row, default);
                }
            });
        });
    }

    fn default_value(&self, path: &str) -> Option<Value> {
        match self.kind {
            ComponentKind::WorldSettings => get_field(&LevelSettings::default(), path).ok(),
            kind => get_field(Component::new(kind).record(), path).ok(),
        }
    }

    fn row(&mut self, ui: &mut Ui, row: &Row) {
        if let Some(text) = heading_before(self.kind, row.path) {
            heading(ui, text);
        }
        match (row.path, row.values[0], row.field.hint) {
            // These are set together, by the lists of meshes and of materials.
            ("mesh.id" | "mesh.name" | "material.scheme", ..) => {}
            ("material.name", ..) => self.material(ui, row),
            ("material", FieldRef::Text(name), _) => self.builtin_material(ui, row, name),
            (_, FieldRef::Record(_), _) => heading(ui, &row.label),
            (_, FieldRef::Variant(variant), _) => self.mesh(ui, row, variant),
            (_, FieldRef::OptionalEntity(camera), _) => self.startup_camera(ui, row, camera),
            (_, FieldRef::Bool(on), _) => self.switch(ui, row, on),
            (_, FieldRef::Text(text), _) => self.text(ui, row, text),
            (_, FieldRef::Choice(choice), _) => {
                let mut options: Vec<_> = choice.names().iter().map(|&name| (title(name), name.into())).collect();
                if row.field.optional && self.default_value(row.path) == Some(Value::Null) {
                    options.insert(0, ("Automatic".to_owned(), Value::Null));
                }
                self.choice(ui, row, &options, &choice.chosen().into());
            }
            (_, FieldRef::Integer(value), _) if !row.field.one_of.is_empty() => {
                let options: Vec<_> = row.field.one_of.iter().map(|&it| (it.to_string(), it.into())).collect();
                self.choice(ui, row, &options, &value.into());
            }
            (_, FieldRef::Integer(_) | FieldRef::F32(_) | FieldRef::F64(_), _) => self.scalar(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), Hint::Color | Hint::Radiance) => self.color(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), Hint::Rotation) => self.rotation(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), _) => self.vector(ui, row),
            (_, FieldRef::Uuid(uuid), _) => self.fact(ui, row, uuid.to_string()),
            (_, FieldRef::List(list), _) => self.fact(ui, row, count(list.count(), "entry", "entries")),
            (_, FieldRef::FloatSamples(it), _) => self.fact(ui, row, count(it.len(), "sample", "samples")),
            (_, FieldRef::ByteSamples(it), _) => self.fact(ui, row, count(it.len(), "sample", "samples")),
            (_, FieldRef::Stream, _) => {}
        }
    }

    /// A field that other tools change.
    fn fact(&mut self, ui: &mut Ui, row: &Row, text: String) {
        let text = if row.values.len() > 1 { MIXED.to_owned() } else { text };
        self.line(ui, row, |_, ui| drop(ui.add(egui::Label::new(text).truncate())));
    }

    fn switch(&mut self, ui: &mut Ui, row: &Row, was_on: bool) {
        let label = switch_row(ui, &row.label, |ui| {
            let (mixed, mut on) = (row.is_mixed(), was_on);
            let response = ui.add(Checkbox::without_text(&mut on).indeterminate(mixed));
            response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, true, was_on, &row.label));
            if response.clicked() {
                self.set(row, on || mixed);
            }
        });
        self.explain(label, row);
    }

    fn text(&mut self, ui: &mut Ui, row: &Row, text: &str) {
        self.line(ui, row, |form, ui| {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
            let (text, hint) = if row.is_mixed() { ("", MIXED) } else { (text, "") };
            if let Typed::Changed(text) = text_field(ui, ui.id().with("text"), rect, &row.label, text, hint) {
                form.set(row, text);
            }
        });
    }

    pub fn choice(&mut self, ui: &mut Ui, row: &Row, options: &[(String, Value)], chosen: &Value) {
        let chosen = options.iter().find(|(_, value)| value == chosen).filter(|_| !row.is_mixed());
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, chosen.map_or(MIXED, |(label, _)| label), |ui| {
                for option in options {
                    if ui.selectable_label(chosen == Some(option), &option.0).clicked() {
                        form.set(row, option.1.clone());
                    }
                }
            });
        });
    }
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(text.to_uppercase()).font(fonts::strong(size::TEXT_SMALL - 1.0)).color(color::TEXT_WEAK),
        );
        ui.add(egui::Separator::default().horizontal());
    });
}
