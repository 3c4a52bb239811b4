//! The rows of a Scatter that say what it copies, and where that grows.

use egui::Ui;
use jarvig_core::component::{Mesh, Scatter, Terrain};
use jarvig_core::internal::project::{PREFAB_EXTENSION, has_extension};
use jarvig_core::internal::scatter::ground_of;
use jarvig_core::internal::text::printable;
use jarvig_core::serde_json::Value;

use super::form::{FieldRow, Fields, Form};
use super::references::{builtin_meshes, mesh_name};
use crate::action::{Action, BrushMode, Scattered};
use crate::state::prefab_title;
use crate::terrain::panel::brush_rows;
use crate::text::field_label;
use crate::theme::color;
use crate::widgets::{MIXED, drop_down, heading, note};

impl Scattered {
    fn of(scatter: &Scatter) -> Self {
        if scatter.prefab.is_empty() { Self::Mesh(scatter.mesh.clone()) } else { Self::Prefab(scatter.prefab.clone()) }
    }

    fn name(&self) -> String {
        match self {
            Self::Prefab(path) => prefab_title(path),
            Self::Mesh(mesh) => mesh_name(mesh),
        }
    }
}

const FIRST_FIELDS: [&str; 4] = ["prefab", "spacing_m", "density", "seed"];

/// Whether [`Form::scatter_placement`] shows the field at this path.
pub fn is_placement(path: &str) -> bool {
    FIRST_FIELDS.contains(&path) || path == "layer" || path.starts_with("coverage")
}

impl Form<'_> {
    /// The rows that are used most, which come before those about each plant.
    pub fn scatter_placement(&mut self, ui: &mut Ui, fields: &Fields) {
        let kind = self.kind;
        let row = |key: &str| fields.row(key, &field_label(kind, key));
        for key in FIRST_FIELDS {
            self.row_if_any(ui, row(key));
        }
        heading(ui, "Where They Grow");
        brush_rows(ui, self.state, "Paint", &BrushMode::PAINTING);
        self.row_if_any(ui, row("layer"));
        let ground = self.entities().next().and_then(|entity| ground_of(entity)?.get());
        self.coverage(ui, fields, "coverage", ground);
        heading(ui, "Each One");
    }

    /// One list of the project's prefabs and models, and of the builtin shapes.
    pub fn scattered(&mut self, ui: &mut Ui, row: &FieldRow) {
        let state = self.state;
        let all: Vec<_> = self.entities().filter_map(|it| it.get().map(Scattered::of)).take(row.values.len()).collect();
        let chosen = Some(&all[0]).filter(|_| !row.differs(|index, _| &all[index]));
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, &chosen.map_or(MIXED.to_owned(), Scattered::name), |ui| {
                let prefabs = state.asset_paths.iter().filter(|path| has_extension(path.as_ref(), PREFAB_EXTENSION));
                let models = form.project.iter().flat_map(|project| &project.catalog().assets);
                let groups: [(&str, Vec<Scattered>); 3] = [
                    ("Prefabs", prefabs.cloned().map(Scattered::Prefab).collect()),
                    ("Models", models.map(|it| Scattered::Mesh(Mesh::asset(it.id, &it.name))).collect()),
                    ("Shapes", builtin_meshes().map(Scattered::Mesh).collect()),
                ];
                for (title, options) in groups.into_iter().filter(|(_, options)| !options.is_empty()) {
                    heading(ui, title);
                    for option in options {
                        if ui.selectable_label(chosen == Some(&option), printable(&option.name())).clicked() {
                            state.request(Action::SetScattered(option));
                        }
                    }
                }
            });
        });
        if self.entities().take(row.values.len()).any(|entity| ground_of(entity).is_none()) {
            note(ui, "Nothing grows until this is a child of a terrain.", color::WARNING);
        }
    }

    pub fn scatter_layer(&mut self, ui: &mut Ui, row: &FieldRow) {
        let Some((entity, scatter)) = self.entities().find_map(|it| Some((it, it.get::<Scatter>()?))) else { return };
        let terrain = ground_of(entity).and_then(|it| it.get::<Terrain>());
        let layers = terrain.iter().flat_map(|terrain| &terrain.material_layers);
        let layers = layers.map(|it| (printable(&it.name).to_string(), it.id.to_string().into()));
        let options: Vec<(String, Value)> = [("Any Layer".to_owned(), "".into())].into_iter().chain(layers).collect();
        let chosen = terrain
            .and_then(|it| scatter.layer_in(it))
            .map(|layer| layer + 1)
            .or(scatter.layer.is_empty().then_some(0));
        self.choice(ui, row, &options, chosen.map_or(&Value::Null, |index| &options[index].1));
        if chosen.is_none() && terrain.is_some() {
            note(ui, "Its layer is gone, so nothing grows. Choose another.", color::WARNING);
        }
    }
}
