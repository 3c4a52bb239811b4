//! The notes under the Transform, which say why a change to it would do nothing.

use egui::Ui;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::scatter::is_only_scatter;
use jarvig_core::internal::text::quoted;
use jarvig_core::{EntityRef, EntityUuid};

use crate::state::EditorState;
use crate::theme::color;
use crate::widgets::note;

pub fn show(ui: &mut Ui, state: &EditorState, inspected: &[EntityUuid]) {
    use ComponentKind::*;
    let &[only] = inspected else { return };
    let is_scalable = |entity: EntityRef| {
        entity.children().len() > 0
            || [MeshRenderer, ParametricBlock, Terrain, Collider].iter().any(|&it| entity.has(it))
    };
    let Some(entity) = state.scene().entity(only) else { return };
    if let Some(holder) = entity.locked_by().filter(|_| state.is_locked(entity)) {
        let part = if holder.uuid() == only { String::new() } else { format!(" as part of {}", quoted(holder.name())) };
        note(ui, &format!("Locked{part}, so it cannot be moved, reshaped or deleted."), color::WARNING);
    } else if is_only_scatter(entity) {
        note(ui, "This does not move the plants: they follow the terrain.", color::TEXT_WEAK);
    } else if entity.scale() != glam::DVec3::ONE && !is_scalable(entity) {
        note(ui, "Scale does nothing here: this has no shape and no children.", color::TEXT_WEAK);
    }
}
