//! The rows for a block's faces: which material each has, and the fields of the one that is unfolded.

use egui::{Ui, vec2};
use foldhash::HashSet;
use jarvig_core::component::{Face, FaceId, Material, ParametricBlock};
use jarvig_core::internal::arrange::{paint_face, set_face_field, set_face_material};
use jarvig_core::internal::fields::{FieldView, describe};
use jarvig_core::{Edit, EditError};

use super::form::{FieldRow, Form, MAX_COMPARED};
use super::materials::{material_name, material_options};
use crate::action::InstanceOverrides;
use crate::text::{face_title, field_label, title};
use crate::theme::{color, icon, size};
use crate::value_form::{mark_override, override_items};
use crate::widgets::{MIXED, about, drop_down, heading, indented, note, property_row, row_button};

const FOLLOWS_BLOCK: &str = "Same as Block";
/// A body can have thousands of faces.
const MAX_BODY_ROWS: usize = 64;
/// In the order of the rows, each with its axis.
const FACES: [(Face, &str); 6] = [
    (Face::Top, "+Y"),
    (Face::Bottom, "-Y"),
    (Face::Front, "+Z"),
    (Face::Back, "-Z"),
    (Face::Left, "-X"),
    (Face::Right, "+X"),
];

impl<'a> Form<'a> {
    pub fn faces(&mut self, ui: &mut Ui) {
        let blocks: Vec<&ParametricBlock> = self.entities().take(MAX_COMPARED).filter_map(|it| it.get()).collect();
        if blocks.is_empty() {
            return;
        }
        heading(ui, "Faces");
        let has_body = blocks.iter().any(|block| block.body_faces().is_some());
        let rows = match blocks[..] {
            [block] if has_body => painted_faces(block),
            _ if has_body => Vec::new(),
            _ => FACES.map(|(face, axis)| (face.into(), format!("{} ({axis})", title(face.name())))).into(),
        };
        if has_body {
            note(ui, "To paint a face of this shape, drop a material on it in the viewport.", color::TEXT_WEAK);
        }
        for (face, name) in rows {
            ui.push_id(face, |ui| {
                self.face_row(ui, &blocks, face, &name);
                if self.memory.unfolded_face == Some(face) {
                    indented(ui, |ui| self.face_fields(ui, &blocks, face));
                }
            });
        }
    }

    fn face_row(&mut self, ui: &mut Ui, blocks: &[&ParametricBlock], face: FaceId, row_name: &str) {
        let label = face_title(blocks[0], face);
        let name_on =
            |block: &ParametricBlock| block.own_material_of(face).map_or(FOLLOWS_BLOCK.to_owned(), material_name);
        let name = name_on(blocks[0]);
        let is_mixed = !self.compares_all() || blocks.iter().any(|block| name_on(block) != name);
        let chosen = if is_mixed { MIXED } else { &name };
        let mut is_reset = false;

        let response = property_row(ui, row_name, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let width = (ui.available_width() - 2.0 * size::ROW_BUTTON).max(size::ROW);
            ui.allocate_ui(vec2(width, size::ROW), |ui| {
                drop_down(ui, &label, chosen, |ui| {
                    is_reset = ui.selectable_label(chosen == FOLLOWS_BLOCK, FOLLOWS_BLOCK).clicked();
                    let current = blocks[0].material_of(face);
                    if let Some(material) = material_options(ui, self.project, current, chosen, false) {
                        let edits = self.entities().map(|entity| paint_face(entity, face, &material)).collect();
                        self.request_checked(format!("Paint {label}"), false, edits);
                    }
                });
            });
            let is_unfolded = self.memory.unfolded_face == Some(face);
            let (glyph, verb) =
                if is_unfolded { (icon::CARET_UP, "Fold") } else { (icon::SLIDERS_HORIZONTAL, "Adjust") };
            if row_button(ui, glyph, &format!("{verb} {label}"), true).clicked() {
                self.memory.unfolded_face = (!is_unfolded).then_some(face);
            }
            let can_reset = chosen != FOLLOWS_BLOCK;
            is_reset |= row_button(ui, icon::ARROW_COUNTER_CLOCKWISE, &format!("Reset {label}"), can_reset).clicked();
        });
        let doc = "The material of this face alone. Dropping a material on the face sets it too.";
        let path = face.on_box().map_or("face_materials".to_owned(), |face| format!("face_materials.{}", face.name()));
        let response = about(response, &label, doc, &path);
        let overrides = self.face_overrides(&path, chosen != FOLLOWS_BLOCK);
        mark_override(ui, &response, &label, &overrides);
        if !overrides.is_empty() {
            response.context_menu(|ui| override_items(ui, self.state, &overrides));
        }
        if is_reset {
            let edits = self.entities().map(|entity| set_face_material(entity, face, None)).collect();
            self.request_checked(format!("Reset {label}"), false, edits);
        }
    }

    /// The faces name their materials by their places in one list, so all are reverted or applied together.
    fn face_overrides(&self, path: &str, has_own_material: bool) -> Vec<InstanceOverrides> {
        let overrides = self.state.overrides();
        let is_overridden = |path| !overrides.of_fields(self.kind.name(), &[path]).is_empty();
        if is_overridden(path) || has_own_material && is_overridden("materials") {
            overrides.of_fields(self.kind.name(), &["materials", "face_materials"])
        } else {
            Vec::new()
        }
    }

    /// The rows are those of the block's own material. While `self.face` is set, they read and change the face's.
    fn face_fields(&mut self, ui: &mut Ui, blocks: &[&ParametricBlock], face: FaceId) {
        let materials: Vec<&Material> = blocks.iter().map(|block| block.material_of(face)).collect();
        let described: Vec<Vec<FieldView>> = materials.into_iter().map(|material| describe(material)).collect();
        self.face = Some(face);
        for view in described[0].iter().filter(|view| !matches!(view.field.key, "scheme" | "name")) {
            let same_field = described.iter().filter_map(|views| views.iter().find(|other| other.path == view.path));
            let values: Vec<_> = same_field.map(|other| other.value).collect();
            if values.len() == described.len() {
                let path = format!("material.{}", view.path);
                let label = field_label(self.kind, view.field.key);
                let row = FieldRow { label, path: &path, field: view.field, values, complete: self.compares_all() };
                ui.push_id(row.path, |ui| self.row(ui, &row));
            }
        }
        self.face = None;
    }

    /// Turns an edit of the block's own material into the same edit of one face's.
    pub fn on_face(&self, face: FaceId, edit: Edit) -> Result<Edit, EditError> {
        if let Edit::SetField { entity, field, value, .. } = &edit
            && let Some(entity) = self.scene.entity(*entity)
            && let Some(path) = field.strip_prefix("material.")
        {
            return set_face_field(entity, face, path, value);
        }
        Ok(edit)
    }
}

/// The faces of a block's body that have a material of their own, each with the name of its row.
fn painted_faces(block: &ParametricBlock) -> Vec<(FaceId, String)> {
    let painted: HashSet<u32> = block.face_materials.iter().filter(|it| it.slot > 0).map(|it| it.face).collect();
    let faces = block.body_faces().into_iter().flatten().filter(|face| painted.contains(&face.0));
    faces.take(MAX_BODY_ROWS).map(|face| (face, face_title(block, face))).collect()
}
