//! Where new things go.

use std::f64::consts::FRAC_PI_2;

use egui::Pos2;
use glam::{DQuat, DVec3};
use jarvig_core::component::{
    Camera, DirectionalLight, PlayerStart, PointLight, ReflectionProbe, SpotLight, Terrain, Transform,
};
use jarvig_core::internal::arrange::resting_height;
use jarvig_core::{Entity, Pose};

use super::Viewport;
use super::picking::Surface;
use super::snapping::snap;
use crate::state::EditorState;

/// Lifts something flat off the surface that it is put on, so that the two do not flicker.
const FLAT_LIFT_M: f64 = 0.01;
/// How far a lamp or probe stands off a wall or ceiling.
const STAND_OFF_M: f64 = 0.5;
const MILLIMETRE: f64 = 0.001;

impl Viewport {
    /// Puts a new entity in the middle of the view or, if the context menu asked for it, where that was opened.
    pub fn place(&mut self, entity: &mut Entity, state: &mut EditorState) {
        let at = self.menu.take().map_or(self.sight(state).rect.center(), |menu| menu.at);
        self.place_at(at, entity, state);
    }

    /// Gives it a pose in the world. A camera takes the view itself, and a terrain stays where it is.
    pub(super) fn place_at(&mut self, at: Pos2, entity: &mut Entity, state: &mut EditorState) {
        let Some(transform) = entity.get::<Transform>().cloned().filter(|_| entity.get::<Terrain>().is_none()) else {
            return;
        };
        if entity.get::<Camera>().is_some() {
            return entity.set(transform.posed(self.tidy_eye(state)));
        }
        let sight = self.sight(state);
        let in_the_air =
            Surface { entity: None, position: sight.point_at(at, self.camera.focus_m()), normal: DVec3::ZERO };
        let surface = self.surface_or_ground(at, state).unwrap_or(in_the_air);

        let rotation = Some(transform.rotation).filter(|&turned| turned != DQuat::IDENTITY);
        let rotation = rotation.unwrap_or_else(|| first_rotation(entity, self.camera.to_saved().yaw));
        entity.set(transform.clone().rotated(rotation));
        let height_m = match resting_height(entity, state.project(), surface.normal) {
            Some(height_m) if height_m == 0.0 && surface.entity.is_some() => FLAT_LIFT_M,
            Some(height_m) => height_m,
            None if surface.normal.y > 0.7 => hovering_height_m(entity),
            None => hovering_height_m(entity).min(STAND_OFF_M),
        };
        // It lands on the grid along each axis that lies in the surface.
        let on_grid = DVec3::from_array([0, 1, 2].map(|axis| {
            let step = if surface.normal[axis].abs() < 1e-3 { self.snapping.metres } else { MILLIMETRE };
            snap(surface.position[axis] + surface.normal[axis] * height_m, step)
        }));
        entity.set(transform.posed(Pose::new(on_grid, rotation)));
    }

    /// The eye's pose, to the millimetre.
    pub(super) fn tidy_eye(&self, state: &EditorState) -> Pose {
        let eye = self.sight(state).eye;
        Pose { position: eye.position.map(|metres| snap(metres, MILLIMETRE)), ..eye }
    }
}

fn first_rotation(entity: &Entity, view_yaw: f64) -> DQuat {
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

/// How high above a floor something with no geometry goes.
fn hovering_height_m(entity: &Entity) -> f64 {
    if entity.get::<DirectionalLight>().is_some() || entity.get::<SpotLight>().is_some() {
        3.0
    } else if entity.get::<PointLight>().is_some() || entity.get::<ReflectionProbe>().is_some() {
        1.5
    } else {
        0.0
    }
}
