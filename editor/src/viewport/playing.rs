//! The viewport during play: whose view it shows, ejecting, and the hint that says who has the mouse.

use egui::Pos2;
use glam::DVec3;
use jarvig_core::component::{Camera, Flyer, Walker};
use jarvig_core::{EntityRef, EntityUuid, Phase, Pose};

use super::Viewport;
use crate::state::EditorState;

/// A Camera entity that the viewport looks through.
pub struct ViewedCamera {
    pub uuid: EntityUuid,
    /// A player's is interpolated, so it may differ a little from the entity's.
    pub pose: Pose,
    pub camera: Camera,
}

impl Viewport {
    /// `None` while the viewport shows the editor's own camera.
    pub(super) fn viewed_camera(&self, state: &EditorState) -> Option<ViewedCamera> {
        if state.is_playing() {
            let view = state.game_view().filter(|_| !state.is_ejected())?;
            return Some(ViewedCamera { uuid: view.uuid, pose: view.pose, camera: view.camera });
        }
        let entity = state.scene().entity(self.looking_through?)?;
        Some(ViewedCamera { uuid: entity.uuid(), pose: eye_of(entity), camera: entity.get::<Camera>()?.clone() })
    }

    pub(super) fn shows_game(&self, state: &EditorState) -> bool {
        state.is_playing() && self.viewed_camera(state).is_some()
    }

    /// The pose of the eye that the viewport shows.
    pub fn eye(&self, state: &EditorState) -> Pose {
        self.view(state).eye
    }

    pub(crate) fn middle_in_pixels(&self) -> Pos2 {
        self.panel.center() * self.pixels_per_point
    }

    /// Switches between the game's view and the editor's. On leaving a pawn, the editor's camera starts at its eye.
    pub(crate) fn toggle_eject(&mut self, state: &mut EditorState) {
        if state.has_pawn() {
            self.camera_before_play.get_or_insert_with(|| self.camera.clone());
            if let Some(view) = self.viewed_camera(state) {
                self.camera.take_pose(view.pose);
            }
        }
        state.toggle_eject();
    }

    /// Once play has ended, puts the editor's camera back where it was before the first eject.
    pub(super) fn restore_camera_after_play(&mut self, state: &EditorState) {
        if let Some(camera) = self.camera_before_play.take_if(|_| !state.is_playing()) {
            self.camera = camera;
        }
    }
}

/// Where an entity's Camera looks from. A pawn's origin is at its feet.
pub fn eye_of(entity: EntityRef) -> Pose {
    let walker = entity.get::<Walker>().map(|walker| walker.eye_height_m);
    let height_m = walker.or(entity.get::<Flyer>().map(|flyer| flyer.eye_height_m)).unwrap_or(0.0);
    Pose { position: entity.pose().position + DVec3::Y * height_m, ..entity.pose() }
}

pub fn hint(state: &EditorState) -> Option<&'static str> {
    Some(match (state.has_pawn(), state.is_ejected()) {
        (true, _) if state.game_has_pointer() => "Esc  free the mouse   ·   F9  eject   ·   F8  stop",
        _ if state.game_has_pointer() => "Esc  free the mouse   ·   F8  stop",
        (true, true) => "The editor's view   ·   F9  possess   ·   F8  stop",
        (true, false) if state.click_gives_pointer() => "Click to play   ·   F9  eject   ·   F8  stop",
        (true, false) if state.phase() == Phase::Paused => "F6  resume   ·   F7  step   ·   F9  eject",
        (true, false) => "A script is playing   ·   F9  eject   ·   F8  stop",
        (false, _) if state.is_hosting() => "The server's view   ·   F8  stop",
        (false, _) => return None,
    })
}
