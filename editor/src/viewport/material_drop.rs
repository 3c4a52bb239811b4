//! Dropping a material in the viewport: on one face, on a whole block or shape, or on the selection.

use egui::{Pos2, Ui};
use glam::DVec3;
use jarvig_core::EntityRef;
use jarvig_core::component::{Face, Material, MeshRenderer, ParametricBlock};
use jarvig_core::internal::arrange::face_under;
use jarvig_core::internal::text::printable;

use super::Viewport;
use super::captions::tip;
use super::wireframe::Wireframe;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::color;

impl Viewport {
    /// Shows what the drop would paint or, once `is_dropped`, paints it. Shift takes the whole block, and Ctrl the
    /// selection.
    pub(super) fn drop_material(
        &mut self,
        ui: &Ui,
        material: &Material,
        at: Pos2,
        is_dropped: bool,
        state: &mut EditorState,
    ) {
        let modifiers = ui.input(|input| input.modifiers);
        let selected = state.selection.iter().count();
        if modifiers.command && selected > 0 {
            return match is_dropped {
                true => state.apply_material(state.selection.iter().collect(), material),
                false => tip(ui, &format!("Apply to the selection ({})", count(selected, "entity", "entities"))),
            };
        }
        let hit = self.surface_at(at, state);
        let target = hit.and_then(|hit| state.scene().entity(hit.entity?)).filter(|&it| has_material(it));
        let Some((hit, target)) = hit.zip(target) else { return tip(ui, "Drop it on a mesh or a block") };
        let face = face_under(target, hit.position, hit.normal).filter(|_| !modifiers.shift);
        let uuid = target.uuid();
        match face {
            Some(face) if is_dropped => state.paint_face(uuid, face, material),
            None if is_dropped => state.apply_material(vec![uuid], material),
            _ => {
                outline(Wireframe::new(ui.painter(), &self.view(state), color::SELECTION).bold(), target, face);
                tip(ui, &hint(target, face, selected > 0));
            }
        }
    }
}

fn has_material(entity: EntityRef) -> bool {
    entity.get::<MeshRenderer>().is_some() || entity.get::<ParametricBlock>().is_some()
}

fn hint(target: EntityRef, face: Option<Face>, has_selection: bool) -> String {
    let name = printable(target.name());
    let Some(face) = face else { return format!("Apply to {name}") };
    let for_selection = if has_selection { "    Ctrl: the selection" } else { "" };
    format!("Paint the {} face of {name}\nShift: the whole block{for_selection}", face.name())
}

/// Draws the edges of one face of a block, or of all of it.
fn outline(lines: Wireframe, target: EntityRef, face: Option<Face>) {
    let Some(block) = target.get::<ParametricBlock>() else { return };
    let half = block.size_m * target.scale() / 2.0;
    let lines = lines.placed(target.pose());
    let Some(face) = face else { return lines.cuboid(|unit| unit * half) };
    let normal = face.normal();
    let across = DVec3::new(normal.y, normal.z, normal.x);
    let along = normal.cross(across);
    let corners = [across + along, across - along, -across - along, along - across, across + along];
    lines.path(corners.map(|corner| (normal + corner) * half));
}
