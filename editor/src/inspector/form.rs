//! The rows of one component, for all selected entities at once.

use egui::{Response, Ui};
use jarvig_core::component::{Component, ComponentKind, FaceId, LevelSettings, TerrainLayer};
use jarvig_core::internal::fields::{Field, FieldRef, FieldView, Hint, Variant, describe, get_field, value_text};
use jarvig_core::serde_json::Value;
use jarvig_core::{Edit, EditError, EntityRef, EntityUuid, Project, Scene};

use super::EditRequest;
use super::labels::{choice_label, heading_before, note_after, row_label};
use super::numbers::FormState;
use super::scatter::is_placement;
use super::sky::rank_in_world_settings;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon};
use crate::value_form::{mark_override, override_items};
use crate::widgets::{
    ActionInfo, MIXED, about, check_box, drop_down, heading, menu_item, note, property_row, switch_row, text_box,
};

/// With more entities selected than this, values are not compared. They all show as mixed, and can still be set.
pub const MAX_COMPARED: usize = 256;

/// The fields of a block or a mesh renderer that say how it is drawn.
const LOOK_FIELDS: [&str; 3] = ["material", "cast_shadows", "receive_shadows"];

pub struct Form<'a> {
    pub scene: &'a Scene,
    pub project: Option<&'a Project>,
    pub kind: ComponentKind,
    pub memory: &'a mut FormState,
    /// While the rows of one face's material are shown, that face.
    pub face: Option<FaceId>,
    pub state: &'a EditorState,
    entities: &'a [EntityUuid],
    requests: &'a mut Vec<EditRequest>,
}

pub struct FieldRow<'a> {
    pub label: String,
    pub path: &'a str,
    pub field: Field,
    /// The field's value in each compared entity, starting with the primary one. It is never empty.
    pub values: Vec<FieldRef<'a>>,
    /// Whether every selected entity is compared.
    pub complete: bool,
}

impl FieldRow<'_> {
    /// Whether the entities differ in what `part` takes from their values.
    pub fn differs<T: PartialEq>(&self, mut part: impl FnMut(usize, FieldRef) -> T) -> bool {
        let first = part(0, self.values[0]);
        !self.complete || self.values.iter().enumerate().skip(1).any(|(index, &value)| part(index, value) != first)
    }

    pub fn is_mixed(&self) -> bool {
        self.values.len() > 1 && self.differs(|_, value| value_text(value))
    }
}

/// The fields of one record in each compared entity, for rows that are laid out by hand.
pub struct Fields<'a> {
    described: Vec<Vec<FieldView<'a>>>,
    complete: bool,
}

impl<'a> Fields<'a> {
    pub fn new(described: Vec<Vec<FieldView<'a>>>, complete: bool) -> Self {
        Self { described, complete }
    }

    /// The same fields, of a record that lies at this path in its component.
    pub fn under(mut self, path: &str) -> Self {
        for view in self.described.iter_mut().flatten() {
            view.path = format!("{path}.{}", view.path);
        }
        self
    }

    /// How many entities are compared.
    pub fn count(&self) -> usize {
        self.described.len()
    }

    /// `None` unless each entity shows the field.
    pub fn row<'s>(&'s self, path: &str, label: &str) -> Option<FieldRow<'s>> {
        let view_in = |views: &'s Vec<FieldView>| views.iter().find(|view| view.path == path);
        let first = view_in(self.described.first()?)?;
        let values = self.described.iter().map(|views| Some(view_in(views)?.value)).collect::<Option<_>>()?;
        Some(FieldRow {
            label: label.to_owned(),
            path: &first.path,
            field: first.field,
            values,
            complete: self.complete,
        })
    }
}

impl<'a> Form<'a> {
    pub fn show(
        ui: &mut Ui,
        state: &'a EditorState,
        entities: &'a [EntityUuid],
        kind: ComponentKind,
        memory: &'a mut FormState,
        requests: &'a mut Vec<EditRequest>,
    ) {
        let mut form = Self {
            scene: state.scene(),
            project: state.project(),
            kind,
            memory,
            face: None,
            state,
            entities,
            requests,
        };
        let complete = form.compares_all();
        let compared = form.entities().take(if complete { MAX_COMPARED } else { 2 });
        let fields = Fields::new(compared.filter_map(|entity| entity.fields(kind)).map(describe).collect(), complete);
        let Some(primary) = fields.described.first() else { return };
        if kind == ComponentKind::Terrain {
            return form.terrain(ui, &fields);
        }
        // A nested record's rows run to the next heading, so every plain field is shown before them.
        let is_nested =
            |view: &&FieldView| view.path.starts_with("material.") || matches!(view.value, FieldRef::Record(_));
        // A cutter is not drawn, so only its shape matters.
        let is_solid = [ComponentKind::ParametricBlock, ComponentKind::MeshRenderer].contains(&kind);
        let only_shape = is_solid && complete && form.entities().all(|entity| entity.has(ComponentKind::Cutter));
        let is_shown = |view: &&FieldView| !only_shape || !LOOK_FIELDS.iter().any(|key| view.path.starts_with(key));
        let mut ordered: Vec<&FieldView> = primary.iter().filter(is_shown).collect();
        match kind {
            ComponentKind::WorldSettings => ordered.sort_by_key(|view| rank_in_world_settings(&view.path)),
            _ => ordered.sort_by_key(is_nested),
        }
        if kind == ComponentKind::ParametricBlock {
            form.block_shape(ui);
        }
        if kind == ComponentKind::Scatter {
            form.scatter_placement(ui, &fields);
            ordered.retain(|view| !is_placement(&view.path));
        }
        // A mesh's dimensions are shown only if all the entities are known to have the same kind of mesh.
        for view in ordered.into_iter().filter(|view| complete || !view.path.starts_with("mesh.")) {
            form.row_if_any(ui, fields.row(&view.path, &row_label(kind, &view.path, view.field.key)));
        }
        if kind == ComponentKind::ParametricBlock && !only_shape {
            form.faces(ui);
        }
    }

    pub fn compares_all(&self) -> bool {
        self.entities.len() <= MAX_COMPARED
    }

    /// The selected entities, the primary one first.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'a>> + use<'a> {
        let scene = self.scene;
        self.entities.iter().filter_map(move |&uuid| scene.entity(uuid))
    }

    pub fn request(&mut self, row: &FieldRow, dragged: bool, edits: Vec<Edit>) {
        let edits = match self.face {
            Some(face) => edits.into_iter().map(|edit| self.on_face(face, edit)).collect(),
            None => Ok(edits),
        };
        self.request_checked(format!("Set {}", row.label), dragged, edits);
    }

    /// Requests the edits, or has the user told why they could not be made.
    pub fn request_checked(&mut self, label: String, dragged: bool, edits: Result<Vec<Edit>, EditError>) {
        match edits {
            Ok(edits) => self.requests.push(EditRequest { label, edits, dragged }),
            Err(error) => self.memory.refusal = Some(error),
        }
    }

    /// Sets the field to the same value in all the entities.
    pub fn set(&mut self, row: &FieldRow, value: impl Into<Value>) {
        let value = value.into();
        let edits = self.entities().map(|it| Edit::set_field(it.uuid(), self.kind, row.path, value.clone())).collect();
        self.request(row, false, edits);
    }

    /// A row with a label and controls. The label has the field's tooltip, and a context menu that resets the field.
    pub fn line(&mut self, ui: &mut Ui, row: &FieldRow, controls: impl FnOnce(&mut Self, &mut Ui)) {
        let label = property_row(ui, &row.label, |ui| controls(self, ui));
        self.add_tooltip_and_menu(ui, label, row);
    }

    fn add_tooltip_and_menu(&mut self, ui: &Ui, label: Response, row: &FieldRow) {
        let label = about(label, &row.label, row.field.doc, row.path);
        let paths: &[&str] = match row.path {
            // A face is marked as a whole, on its own row.
            _ if self.face.is_some() => &[],
            "material.name" => &["material.name", "material.scheme"],
            _ => &[row.path],
        };
        let overrides = self.state.overrides().of_fields(self.kind.name(), paths);
        mark_override(ui, &label, &row.label, &overrides);
        label.context_menu(|ui| {
            override_items(ui, self.state, &overrides);
            let default = self.default_value(row.path);
            ui.add_enabled_ui(default.is_some(), |ui| {
                let reset = ActionInfo::new(icon::ARROW_COUNTER_CLOCKWISE, "Reset to Default");
                if menu_item(ui, &reset, false).clicked()
                    && let Some(default) = default
                {
                    self.set(row, default);
                }
            });
        });
    }

    fn default_value(&self, path: &str) -> Option<Value> {
        if let Some((_, in_layer)) = path.strip_prefix("material_layers.").and_then(|rest| rest.split_once('.')) {
            // What suits a material's factors depends on its textures.
            return get_field(&TerrainLayer::default(), in_layer).ok().filter(|_| in_layer.starts_with("coverage."));
        }
        match self.kind {
            ComponentKind::WorldSettings => get_field(&LevelSettings::default(), path).ok(),
            kind => get_field(Component::new(kind).record(), path).ok(),
        }
    }

    pub fn row_if_any(&mut self, ui: &mut Ui, row: Option<FieldRow>) {
        if let Some(row) = row {
            ui.push_id(row.path, |ui| self.row(ui, &row));
        }
    }

    pub fn row(&mut self, ui: &mut Ui, row: &FieldRow) {
        debug_assert!(!row.values.is_empty());
        if let Some(text) = heading_before(self.kind, row.path) {
            heading(ui, text);
        }
        match (row.path, row.values[0], row.field.hint) {
            // The mesh picker and the material picker set these fields.
            ("mesh.id" | "mesh.name" | "material.scheme", ..) => {}
            ("material.name", ..) => self.material(ui, row),
            ("material", FieldRef::Text(name), _) => self.builtin_material(ui, row, name),
            ("sky.image", FieldRef::Text(path), _) => self.sky_image(ui, row, path),
            ("prefab", ..) if self.kind == ComponentKind::Scatter => self.scattered(ui, row),
            ("mesh", ..) if self.kind == ComponentKind::Scatter => {}
            ("scale", ..) if self.kind == ComponentKind::Scatter => {
                self.line(ui, row, |form, ui| form.range(ui, row, "×"))
            }
            ("layer", ..) if self.kind == ComponentKind::Scatter => self.scatter_layer(ui, row),
            (_, FieldRef::Record(_), _) => heading(ui, &row.label),
            (_, FieldRef::Variant(_), _) => self.mesh(ui, row),
            (_, FieldRef::OptionalEntity(camera), _) => self.startup_camera(ui, row, camera),
            (_, FieldRef::Bool(on), _) => self.switch(ui, row, on),
            (_, FieldRef::Text(text), _) => self.text(ui, row, text),
            (_, FieldRef::Choice(choice), _) => {
                let option = |&name: &&str| (choice_label(row.field.key, name), name.into());
                let mut options: Vec<_> = choice.names().iter().map(option).collect();
                if row.field.optional && self.default_value(row.path) == Some(Value::Null) {
                    options.insert(0, ("Automatic".to_owned(), Value::Null));
                }
                self.choice(ui, row, &options, &choice.chosen().into());
            }
            ("layer" | "mask", FieldRef::Integer(_), _) if self.kind == ComponentKind::Collider => self.layers(ui, row),
            (_, FieldRef::Integer(value), _) if !row.field.one_of.is_empty() => {
                let options: Vec<_> = row.field.one_of.iter().map(|&it| (it.to_string(), it.into())).collect();
                self.choice(ui, row, &options, &value.into());
            }
            (_, FieldRef::Integer(_) | FieldRef::F32(_) | FieldRef::F64(_), _) => self.scalar(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), Hint::Color | Hint::Radiance) => self.color(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), Hint::Rotation) => self.rotation(ui, row),
            (_, FieldRef::F32s(_) | FieldRef::F64s(_), _) => self.vector(ui, row),
            (_, FieldRef::Uuid(uuid), _) => self.read_only(ui, row, uuid.to_string()),
            (_, FieldRef::List(list), _) => self.read_only(ui, row, count(list.count(), "entry", "entries")),
            (_, FieldRef::FloatSamples(it), _) => self.read_only(ui, row, count(it.len(), "sample", "samples")),
            (_, FieldRef::ByteSamples(it), _) => self.read_only(ui, row, count(it.len(), "sample", "samples")),
            (
                _,
                FieldRef::U64(_) | FieldRef::Paint(_) | FieldRef::Json(_) | FieldRef::Foreign(_) | FieldRef::Stream,
                _,
            ) => {}
        }
        if let Some(text) = note_after(self.kind, &row.field) {
            note(ui, text, color::TEXT_WEAK);
        }
    }

    fn read_only(&mut self, ui: &mut Ui, row: &FieldRow, text: String) {
        let text = if row.values.len() > 1 { MIXED.to_owned() } else { text };
        self.line(ui, row, |_, ui| drop(ui.add(egui::Label::new(text).truncate())));
    }

    fn switch(&mut self, ui: &mut Ui, row: &FieldRow, was_on: bool) {
        let label = switch_row(ui, &row.label, |ui| {
            if let Some(on) = check_box(ui, &row.label, was_on, row.is_mixed()) {
                self.set(row, on);
            }
        });
        self.add_tooltip_and_menu(ui, label, row);
    }

    fn text(&mut self, ui: &mut Ui, row: &FieldRow, text: &str) {
        self.line(ui, row, |form, ui| {
            if let Some(text) = text_box(ui, &row.label, text, row.is_mixed(), ui.available_width()) {
                form.set(row, text);
            }
        });
    }

    pub fn choice(&mut self, ui: &mut Ui, row: &FieldRow, options: &[(String, Value)], chosen: &Value) {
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
