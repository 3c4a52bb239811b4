//! Placing a prefab on a surface, and the view while a prefab is opened and left.

use egui::{Pos2, Ui};
use glam::DVec3;
use jarvig_core::internal::arrange::{bounds_around, resting_height_of_all};
use jarvig_core::internal::prefab::Prefab;
use jarvig_core::{EntityUuid, Problems};

use super::Viewport;
use super::camera::EditorCamera;
use super::captions::tip;
use super::placement::hovering_over_m;
use super::plan::Plan;
use super::saved_view::SavedView;
use super::wireframe::Wireframe;
use crate::state::{EditorState, cause_of};
use crate::theme::color;

/// The view of a level that is set aside.
pub struct ViewSetAside {
    camera: EditorCamera,
    looking_through: Option<EntityUuid>,
    plan: Plan,
    saved_view: SavedView,
}

impl Viewport {
    /// Call it before the open level is set aside.
    pub(crate) fn set_view_aside(&mut self, state: &EditorState) -> ViewSetAside {
        self.sync(state);
        ViewSetAside {
            camera: self.camera_before_play.take().unwrap_or_else(|| self.camera.clone()),
            looking_through: self.looking_through,
            plan: std::mem::take(&mut self.plan),
            saved_view: std::mem::take(&mut self.saved_view),
        }
    }

    /// Call it once that level is open again.
    pub(crate) fn resume_view(&mut self, view: ViewSetAside, state: &EditorState) {
        self.sync(state);
        self.camera = view.camera;
        self.looking_through = view.looking_through;
        self.plan = view.plan;
        self.saved_view = view.saved_view;
    }

    /// Places an instance in the middle of the view.
    pub(crate) fn place_prefab(&mut self, path: &str, state: &mut EditorState) {
        let at = self.view(state).rect.center();
        self.place_prefab_at(at, path, state);
    }

    pub(super) fn place_prefab_at(&mut self, at: Pos2, path: &str, state: &mut EditorState) {
        // A prefab that does not open is reported when it is placed.
        let offset = state.load_prefab(path).map_or(DVec3::ZERO, |prefab| self.resting_offset(at, &prefab, state));
        state.place_prefab(path, offset);
    }

    /// Shows where a prefab that is being dragged would land, or why it cannot.
    pub(super) fn preview_prefab(&mut self, ui: &Ui, at: Pos2, path: &str, state: &mut EditorState) {
        if let Err(problems) = self.outline_prefab(ui, at, path, state) {
            tip(ui, &format!("It cannot be placed: {}", cause_of(&problems)));
        }
    }

    fn outline_prefab(&mut self, ui: &Ui, at: Pos2, path: &str, state: &mut EditorState) -> Result<(), Problems> {
        let prefab = state.load_prefab(path)?;
        // Only a prefab can come to contain itself.
        if state.is_in_prefab() {
            state.compose_instance(path, DVec3::ZERO)?;
        }
        let offset = self.resting_offset(at, &prefab, state);
        if let Some(bounds) = bounds_around(prefab.document().entities(), state.project()) {
            let corner = |unit| offset + bounds.center() + unit * bounds.size() / 2.0;
            Wireframe::new(ui.painter(), &self.view(state), color::SELECTION).cuboid(corner);
        }
        Ok(())
    }

    /// What to add to the prefab's positions, for it to rest on the surface under `at`.
    fn resting_offset(&mut self, at: Pos2, prefab: &Prefab, state: &mut EditorState) -> DVec3 {
        let surface = self.surface_for_placing(at, state);
        let height_m = resting_height_of_all(prefab.document().entities(), state.project(), surface.normal);
        let hovering = prefab.document().entities().map(|entity| hovering_over_m(&surface, &entity.to_entity()));
        self.on_grid_above(&surface, height_m.unwrap_or_else(|| hovering.fold(0.0, f64::max)))
    }
}
