//! Choosing the position and rotation of a new entity.

use std::f64::consts::FRAC_PI_2;

use egui::Pos2;
use glam::{DQuat, DVec3};
use jarvig_core::component::{
    Camera, DirectionalLight, PlayerStart, PointLight, ReflectionProbe, SpotLight, Terrain, Transform,
};
use jarvig_core::internal::arrange::resting_height;
use jarvig_core::{Entity, Pose};

use super::Viewport;
use super::picking::SurfaceHit;
use super::snapping::snap;
use crate::state::EditorState;

/// How far a flat entity is lifted off the surface that it is put on, to avoid z-fighting.
const FLAT_LIFT_M: f64 = 0.01;
/// How far a light or a probe is placed from a wall or a ceiling.
const WALL_OFFSET_M: f64 = 0.5;
const MILLIMETRE: f64 = 0.001;

impl Viewport {
    /// Puts a new entity in the middle of the view or, if it came from the context menu, where that menu was opened.
    pub fn place(&mut self, entity: &mut Entity, state: &mut EditorState) {
        let at = self.menu.take().map_or(self.view(state).rect.center(), |menu| menu.at);
        self.place_at(at, entity, state);
    }

    /// Poses the entity on the surface under `at`. A camera gets the view's own pose, and a terrain is not moved.
    pub(super) fn place_at(&mut self, at: Pos2, entity: &mut Entity, state: &mut EditorState) {
        let Some(transform) = entity.get::<Transform>().cloned().filter(|_| entity.get::<Terrain>().is_none()) else {
            return;
        };
        if entity.get::<Camera>().is_some() {
            return entity.set(transform.posed(self.rounded_eye_pose(state)));
        }
        let surface = self.surface_for_placing(at, state);

        let rotation = if transform.rotation == DQuat::IDENTITY {
            initial_rotation(entity, self.camera.to_saved().yaw)
        } else {
            transform.rotation
        };
        entity.set(transform.clone().rotated(rotation));
        let height_m = match resting_height(entity, state.project(), surface.normal) {
            Some(height_m) if height_m == 0.0 && surface.entity.is_some() => FLAT_LIFT_M,
            Some(height_m) => height_m,
            None => hovering_over_m(&surface, entity),
        };
        entity.set(transform.posed(Pose::new(self.on_grid_above(&surface, height_m), rotation)));
    }

    /// What is under `at` or, with nothing there, a point in the air that has no normal.
    pub(super) fn surface_for_placing(&mut self, at: Pos2, state: &mut EditorState) -> SurfaceHit {
        let position = self.view(state).point_at(at, self.camera.focus_m());
        self.surface_or_ground(at, state).unwrap_or(SurfaceHit { entity: None, position, normal: DVec3::ZERO })
    }

    /// The point this far off the surface, snapped to the grid along each axis that is parallel to the surface.
    pub(super) fn on_grid_above(&self, surface: &SurfaceHit, height_m: f64) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| {
            let step = if surface.normal[axis].abs() < 1e-3 { self.snapping.metres } else { MILLIMETRE };
            snap(surface.position[axis] + surface.normal[axis] * height_m, step)
        }))
    }

    /// The eye's pose, to the millimetre.
    pub(super) fn rounded_eye_pose(&self, state: &EditorState) -> Pose {
        let eye = self.view(state).eye;
        Pose { position: eye.position.map(|metres| snap(metres, MILLIMETRE)), ..eye }
    }
}

fn initial_rotation(entity: &Entity, view_yaw: f64) -> DQuat {
    let facing_away = |step_deg| DQuat::from_rotation_y(snap(view_yaw.to_degrees(), step_deg).to_radians());
    if entity.get::<SpotLight>().is_some() {
        DQuat::from_rotation_x(-FRAC_PI_2)
    } else if entity.get::<DirectionalLight>().is_some() {
        // Over the viewer's shoulder, so that what is in view is lit and its shadows show.
        facing_away(15.0) * DQuat::from_rotation_y(FRAC_PI_2 / 2.0) * DQuat::from_rotation_x(-FRAC_PI_2 / 2.0)
    } else if entity.get::<PlayerStart>().is_some() {
        facing_away(45.0)
    } else {
        DQuat::IDENTITY
    }
}

/// How far from a surface an entity with no geometry is placed.
pub(super) fn hovering_over_m(surface: &SurfaceHit, entity: &Entity) -> f64 {
    let height_m = hovering_height_m(entity);
    if surface.normal.y > 0.7 { height_m } else { height_m.min(WALL_OFFSET_M) }
}

/// How high above a floor an entity with no geometry is placed.
fn hovering_height_m(entity: &Entity) -> f64 {
    if entity.get::<DirectionalLight>().is_some() || entity.get::<SpotLight>().is_some() {
        3.0
    } else if entity.get::<PointLight>().is_some() || entity.get::<ReflectionProbe>().is_some() {
        1.5
    } else {
        0.0
    }
}
