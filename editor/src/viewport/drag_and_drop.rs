//! Drag and drop from the content browser into the viewport.

use egui::{Pos2, Response, Ui};
use jarvig_core::component::Transform;
use jarvig_core::internal::geometry::local_bounds;
use jarvig_core::uuid::Uuid;

use super::Viewport;
use super::captions::tip;
use super::wireframe::Wireframe;
use crate::action::Action;
use crate::content::ContentItem;
use crate::state::EditorState;
use crate::theme::color;

impl Viewport {
    /// Previews the drop while an item is dragged over the viewport, and performs it when the button is released.
    pub(super) fn handle_drops(&mut self, ui: &Ui, response: &Response, state: &mut EditorState) {
        let Some((item, at)) = response.dnd_hover_payload::<ContentItem>().zip(ui.ctx().pointer_latest_pos()) else {
            return;
        };
        let is_dropped = response.dnd_release_payload::<ContentItem>().is_some();
        match &*item {
            ContentItem::Level(path) if is_dropped => state.request(Action::OpenPath(path.clone())),
            ContentItem::Level(_) => tip(ui, "Open this level"),
            ContentItem::Prefab(path) if is_dropped => self.place_prefab_at(at, path, state),
            ContentItem::Prefab(path) => self.preview_prefab(ui, at, path, state),
            ContentItem::Model(id) => self.drop_model(ui, *id, at, is_dropped, state),
            ContentItem::Material(swatch) => self.drop_material(ui, &swatch.material(), at, is_dropped, state),
        }
    }

    fn drop_model(&mut self, ui: &Ui, id: Uuid, at: Pos2, is_dropped: bool, state: &mut EditorState) {
        let Some(entry) = state.project().and_then(|project| project.catalog().get(id)) else { return };
        let mut entity = entry.to_entity();
        self.place_at(at, &mut entity, state);
        if is_dropped {
            state.create(entity);
        } else if let Some((bounds, transform)) = local_bounds(&entity, state.project()).zip(entity.get::<Transform>())
        {
            let corner = |unit| transform.pose().transform_point(bounds.center() + unit * bounds.size() / 2.0);
            Wireframe::new(ui.painter(), &self.view(state), color::SELECTION).cuboid(corner);
        }
    }
}
