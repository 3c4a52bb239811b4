//! Dropping a material in the viewport: on one face, on a whole block or shape, on a terrain, or on the selection.

use egui::{Pos2, Ui};
use jarvig_core::EntityRef;
use jarvig_core::component::{FaceId, Material, MeshRenderer, ParametricBlock, Scatter, Terrain};
use jarvig_core::internal::arrange::{face_id_under, face_outline};
use jarvig_core::internal::text::printable;

use super::Viewport;
use super::captions::tip;
use super::wireframe::Wireframe;
use crate::state::EditorState;
use crate::terrain::{LayerDrop, apply_textures};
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
                true => apply_textures(material, state),
                false => tip(ui, &format!("Apply to the selection ({})", count(selected, "entity", "entities"))),
            };
        }
        let hit = self.surface_at(at, state);
        if let Some(hit) = hit
            && let Some(ground) = hit.entity.and_then(|uuid| terrain_under(state.scene().entity(uuid)?))
        {
            let drop =
                LayerDrop { terrain: ground.uuid(), material, at: Some(hit.position), replaces: modifiers.shift };
            return if is_dropped { drop.perform(state) } else { tip(ui, &drop.hint(state)) };
        }
        let target = hit.and_then(|hit| state.scene().entity(hit.entity?)).filter(|&it| has_material(it));
        let Some((hit, target)) = hit.zip(target) else { return tip(ui, "Drop it on a mesh, a block or a terrain") };
        let face = face_id_under(target, hit.position, hit.normal).filter(|_| !modifiers.shift);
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

/// The terrain that takes what is dropped on this entity. A drop on plants is meant for the ground between them.
fn terrain_under(entity: EntityRef<'_>) -> Option<EntityRef<'_>> {
    let ground = if entity.get::<Scatter>().is_some() { entity.parent()? } else { entity };
    ground.get::<Terrain>().and(Some(ground))
}

fn has_material(entity: EntityRef) -> bool {
    entity.get::<MeshRenderer>().is_some() || entity.get::<ParametricBlock>().is_some()
}

fn hint(target: EntityRef, face: Option<FaceId>, has_selection: bool) -> String {
    let name = printable(target.name());
    let Some(face) = face else { return format!("Apply to {name}") };
    let for_selection = if has_selection { "    Ctrl: the selection" } else { "" };
    let is_box = target.get::<ParametricBlock>().is_some_and(|block| block.body_faces().is_none());
    let which = face.on_box().filter(|_| is_box).map_or("this".to_owned(), |side| format!("the {}", side.name()));
    format!("Paint {which} face of {name}\nShift: the whole block{for_selection}")
}

/// Draws the edges of one face of a block, or of all of it.
fn outline(lines: Wireframe, target: EntityRef, face: Option<FaceId>) {
    let Some(block) = target.get::<ParametricBlock>() else { return };
    let half = block.size_m * target.scale() / 2.0;
    let lines = lines.placed(target.pose());
    let Some(face) = face else { return lines.cuboid(|unit| unit * half) };
    let corners = face_outline(block, face);
    lines.path(corners.iter().chain(corners.first()).map(|&corner| corner * target.scale()));
}
