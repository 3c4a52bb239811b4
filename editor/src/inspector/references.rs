//! Rows that refer to something else: a mesh, a material or the startup camera.

use egui::Ui;
use jarvig_core::component::{Camera, ComponentKind, Material, Mesh, MeshRenderer, Scatter};
use jarvig_core::internal::arrange::{material_of, set_material, set_mesh};
use jarvig_core::internal::fields::Variant;
use jarvig_core::internal::text::printable;
use jarvig_core::{Edit, EntityUuid};

use super::form::{FieldRow, Form};
use super::materials::{builtin_name, material_name, material_options};
use crate::text::title;
use crate::theme::color;
use crate::widgets::{MIXED, drop_down, heading};

impl Form<'_> {
    pub fn mesh(&mut self, ui: &mut Ui, row: &FieldRow) {
        let meshes = self.entities().filter_map(|entity| entity.get::<MeshRenderer>()).take(row.values.len());
        let names: Vec<String> = meshes.map(|renderer| mesh_name(&renderer.mesh)).collect();
        let chosen = if row.differs(|index, _| &names[index]) { MIXED } else { &names[0] };
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, chosen, |ui| {
                let models = form.project.iter().flat_map(|project| &project.catalog().assets);
                let options: Vec<Mesh> =
                    builtin_meshes().chain(models.map(|it| Mesh::asset(it.id, &it.name))).collect();
                let first_model = options.iter().position(|mesh| matches!(mesh, Mesh::Asset(_)));
                for (index, mesh) in options.iter().enumerate() {
                    if first_model == Some(index) {
                        heading(ui, "Models");
                    }
                    let name = mesh_name(mesh);
                    if ui.selectable_label(name == chosen, printable(&name)).clicked() {
                        let edits = form.entities().filter_map(|entity| set_mesh(entity, mesh)).collect();
                        form.request(row, false, edits);
                    }
                }
            });
        });
    }

    /// One picker that sets both the material's scheme and its name.
    pub fn material(&mut self, ui: &mut Ui, row: &FieldRow) {
        let Some(primary) = self.entities().next() else { return };
        let Some(current) = material_of(primary, self.kind) else { return };
        let chosen = if row.is_mixed() { MIXED.to_owned() } else { material_name(current) };
        let mesh = match self.kind {
            ComponentKind::Scatter => primary.get::<Scatter>().map(|it| &it.mesh),
            _ => primary.get::<MeshRenderer>().map(|it| &it.mesh),
        };
        let has_model = matches!(mesh, Some(Mesh::Asset(_)));
        let project = self.project;
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, &chosen, |ui| {
                if let Some(material) = material_options(ui, project, current, &chosen, has_model) {
                    let edits = form.entities().filter_map(|it| set_material(it, form.kind, &material)).collect();
                    form.request(row, false, edits);
                }
            });
        });
    }

    pub fn builtin_material(&mut self, ui: &mut Ui, row: &FieldRow, chosen: &str) {
        let options: Vec<_> = Material::BUILTIN_NAMES.iter().map(|&name| (builtin_name(name), name.into())).collect();
        self.choice(ui, row, &options, &chosen.into());
    }

    pub fn startup_camera(&mut self, ui: &mut Ui, row: &FieldRow, chosen: Option<EntityUuid>) {
        let scene = self.scene;
        let name = chosen.and_then(|uuid| scene.entity(uuid)).map_or("None", |entity| entity.name());
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, name, |ui| {
                let mut cameras: Vec<_> = scene.with::<Camera>().map(|(it, _)| (it.name(), Some(it.uuid()))).collect();
                cameras.sort();
                for &(name, camera) in [("None", None)].iter().chain(&cameras) {
                    if ui.selectable_label(camera == chosen, printable(name)).clicked() {
                        form.request(row, false, vec![Edit::SetStartupCamera(camera)]);
                    }
                }
                if cameras.is_empty() {
                    ui.colored_label(color::TEXT_WEAK, "Create > Camera adds one");
                }
            });
        });
    }
}

pub fn builtin_meshes() -> impl Iterator<Item = Mesh> {
    let all = (0..Mesh::default().alternatives().len()).map(|index| {
        let mut mesh = Mesh::default();
        mesh.select(index);
        mesh
    });
    all.filter(|mesh| !matches!(mesh, Mesh::Asset(_)))
}

pub fn mesh_name(mesh: &Mesh) -> String {
    match mesh {
        Mesh::Asset(model) => model.name.clone(),
        builtin => title(builtin.alternatives()[builtin.selected()].name),
    }
}
