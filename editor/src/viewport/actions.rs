//! Performing the viewport's actions, and whether each is enabled or switched on.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::blockout::{OrientedBox, has_volume};
use jarvig_core::internal::compose::{topmost, trim_rounding_error};
use jarvig_core::internal::scatter::{ground_of, is_only_scatter};
use jarvig_core::{Edit, EntityRef, EntityUuid, WorldBounds};

use super::building::is_hollowable;
use super::colliders::Outline;
use super::plan::CUT_STEP_M;
use super::{Viewport, with_camera};
use crate::action::{DrawKind, Tool, ViewportAction};
use crate::state::EditorState;

impl Viewport {
    pub fn allows(&self, action: ViewportAction, state: &EditorState) -> bool {
        use ViewportAction::*;
        let has_selection = !state.selection.is_empty();
        match action {
            // Frame Selection stays enabled over the game's camera. Other panels request it too, and performing it
            // tells the user why nothing happens.
            DropToFloor | AlignWithView | FrameSelection => has_selection,
            FrameAll | ViewFrom(_) | Orthographic | PlanView => !self.shows_game(state),
            Hollow => !state.is_previewing() && state.selected().any(|it| is_hollowable(it, state)),
            ToggleCutter => !state.is_previewing() && state.selected().any(|it| has_volume(it) && !state.is_locked(it)),
            RaiseCut | LowerCut => self.cut_m(state).is_some(),
            ClearRuler => self.ruler.is_some(),
            LookThrough if state.is_playing() => state.has_pawn() || state.game_view().is_some(),
            LookThrough => self.looking_through.is_some() || camera_to_look_through(state).is_some(),
            _ => true,
        }
    }

    pub fn is_on(&self, action: ViewportAction, state: &EditorState) -> bool {
        match action {
            ViewportAction::UseTool(tool) => state.tool == tool,
            ViewportAction::LocalAxes => self.local_axes,
            ViewportAction::Snapping => self.snapping.on,
            ViewportAction::SnapToFaces => self.snapping.faces,
            ViewportAction::SnapToVertices => self.snapping.vertices,
            ViewportAction::Draw(kind) => state.tool == Tool::Draw && self.draw.kind == kind,
            ViewportAction::ToggleCutter => {
                state.selected().next_back().is_some_and(|it| it.has(ComponentKind::Cutter))
            }
            ViewportAction::PlanView => self.cut_m(state).is_some(),
            ViewportAction::Orthographic => self.camera.is_orthographic(),
            ViewportAction::LookThrough => self.viewed_camera(state).is_some(),
            ViewportAction::Mode(mode) => self.display.mode == mode,
            ViewportAction::Lighting(quality) => self.display.quality == quality,
            ViewportAction::FreezeCulling => self.display.freeze_culling,
            ViewportAction::Overlays => self.display.overlays,
            ViewportAction::Grid => self.display.grid,
            ViewportAction::Icons => self.display.icons,
            ViewportAction::Colliders => self.display.all_colliders,
            ViewportAction::PreviewSun => self.display.preview_sun,
            ViewportAction::Statistics => self.display.statistics,
            _ => false,
        }
    }

    pub fn perform(&mut self, action: ViewportAction, state: &mut EditorState) {
        use ViewportAction::*;
        self.sync(state);
        if matches!(action, FrameSelection | FrameAll | ViewFrom(_) | Orthographic | PlanView)
            && !self.switch_to_editor_camera(state)
        {
            return;
        }
        match action {
            UseTool(Tool::Draw) => self.perform(Draw(self.draw.solid_kind), state),
            UseTool(tool) => state.tool = tool,
            Draw(kind) => {
                state.tool = Tool::Draw;
                self.draw.kind = kind;
                if kind != DrawKind::Cutter {
                    self.draw.solid_kind = kind;
                }
            }
            Hollow => self.hollow_selection(state),
            ToggleCutter => self.toggle_cutter(state),
            PlanView => self.toggle_plan(state),
            RaiseCut | LowerCut => {
                let step_m = if action == RaiseCut { CUT_STEP_M } else { -CUT_STEP_M };
                if let Some(cut_m) = self.cut_m(state) {
                    self.set_cut_m(trim_rounding_error(cut_m + step_m));
                }
            }
            ClearRuler => self.ruler = None,
            SnapToFaces => self.snapping.faces ^= true,
            SnapToVertices => self.snapping.vertices ^= true,
            LocalAxes => self.local_axes ^= true,
            Snapping => self.snapping.on ^= true,
            DropToFloor => self.drop_to_floor(state.selection.iter().collect(), state),
            AlignWithView => {
                let eye = self.rounded_eye_pose(state);
                let roots = topmost(state.scene(), state.selection.iter());
                let edits: Vec<Edit> = roots.into_iter().map(|entity| Edit::SetPose(entity.uuid(), eye)).collect();
                state.apply("Align with View", edits);
            }
            FrameSelection => {
                let roots = topmost(state.scene(), state.selection.iter());
                let grounds = roots.iter().copied().filter(|&it| is_only_scatter(it)).filter_map(ground_of);
                let entities = || roots.iter().copied().flat_map(EntityRef::subtree).chain(grounds.clone());
                let outlines = entities().filter_map(|entity| Outline::of(entity, state.project()));
                let cutters = entities().filter(|it| it.has(ComponentKind::Cutter)).filter_map(OrientedBox::of);
                let undrawn = outlines.map(|it| it.bounds()).chain(cutters.map(|it| it.bounds()));
                let bounds = undrawn.chain(bounds_around(entities(), state.project()));
                self.frame_bounds(bounds.reduce(WorldBounds::union).filter(|it| it.size().is_finite()));
            }
            FrameAll => {
                let bounds = self.cache.shown_bounds(state);
                self.frame_bounds(bounds);
            }
            ViewFrom(side) => {
                self.find_focus(state);
                self.camera.view_from(side);
            }
            Orthographic => {
                self.find_focus(state);
                self.camera.toggle_orthographic();
            }
            LookThrough if state.is_playing() => self.toggle_eject(state),
            LookThrough => {
                self.looking_through = camera_to_look_through(state).filter(|_| self.looking_through.is_none())
            }
            Mode(mode) => self.display.mode = mode,
            Lighting(quality) => self.set_quality(quality),
            FreezeCulling => self.display.freeze_culling ^= true,
            Overlays => self.display.overlays ^= true,
            Grid => self.display.grid ^= true,
            Icons => self.display.icons ^= true,
            Colliders => self.display.all_colliders ^= true,
            PreviewSun => self.display.preview_sun ^= true,
            Statistics => self.display.statistics ^= true,
            RecaptureProbes => {
                if let Some(picture) = &mut self.picture {
                    picture.recapture_probes();
                }
            }
            ReloadAssets => {
                // Raycasts cache their own copy of each model. Setting the project again clears that cache.
                if let Some(project) = state.project().cloned() {
                    state.update_project(project);
                }
                if let Some(picture) = &mut self.picture {
                    picture.reload_models();
                }
            }
        }
    }

    /// Frames `bounds` with the editor's own camera.
    pub(crate) fn frame_with_editor_camera(&mut self, bounds: WorldBounds, state: &mut EditorState) {
        if self.switch_to_editor_camera(state) {
            self.frame_bounds(Some(bounds));
        }
    }

    fn frame_bounds(&mut self, bounds: Option<WorldBounds>) {
        if let Some(bounds) = bounds {
            self.camera.frame(bounds, self.panel.aspect_ratio().into());
        }
    }
}

/// The selected Camera, or else the startup camera.
fn camera_to_look_through(state: &EditorState) -> Option<EntityUuid> {
    let mut candidates = state.selection.primary().into_iter().chain(state.scene().settings().startup_camera);
    candidates.find(|&uuid| state.scene().entity(uuid).and_then(with_camera).is_some())
}
