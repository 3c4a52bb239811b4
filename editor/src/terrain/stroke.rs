//! One drag of the brush.

use egui::Modifiers;
use glam::{DVec3, Vec3Swizzles};
use jarvig_core::terrain::{Brush, BrushKind};
use jarvig_core::{Edit, EntityRef, EntityUuid, Ray, RayHit};
use jarvig_render::internal::BrushRing;

use super::{horizontal_scale, with_terrain};
use crate::action::BrushMode;
use crate::state::EditorState;

/// A dab is one application of the brush. Each counts for at least this long, so that a click leaves a mark.
const MIN_DAB_S: f64 = 1.0 / 120.0;
/// Limits the time step, so that the ground does not jump after a slow frame.
const MAX_STEP_S: f64 = 0.25;
/// A fast drag is filled in with dabs this many radii apart, so that it leaves a ridge and not a row of humps.
const DAB_SPACING: f64 = 0.4;
const MAX_DABS: f64 = 32.0;

pub struct BrushStroke {
    terrain: EntityUuid,
    /// Where the last dab was, in the terrain's local space.
    at: DVec3,
    /// The height at which the stroke began. Flatten flattens to it.
    first_height: f32,
    /// The world-space ray that gave `at`. The brush moves only when the ray does, or rising ground would pull it
    /// towards the camera.
    ray: Ray,
    /// When the last dab was, on egui's clock.
    dabbed_at_s: Option<f64>,
}

impl BrushStroke {
    /// Begins a drag, and selects the terrain that was hit.
    pub fn begin(ray: Ray, hit: RayHit, modifiers: Modifiers, state: &mut EditorState) -> Option<Self> {
        let at = world_to_local(state.scene().entity(hit.entity)?, hit.position);
        if state.selection.primary() != Some(hit.entity) {
            state.selection.set([hit.entity]);
        }
        state.begin_drag(&mode_with(modifiers, state).label());
        Some(Self { terrain: hit.entity, at, first_height: at.y as f32, ray, dabbed_at_s: None })
    }

    /// Sculpts from the last dab to where the ray meets the ground, for the time that has passed.
    pub fn follow(&mut self, ray: Ray, modifiers: Modifiers, now_s: f64, state: &mut EditorState) {
        let seconds = (now_s - self.dabbed_at_s.unwrap_or(now_s)).min(MAX_STEP_S);
        self.dabbed_at_s = Some(now_s);
        let Some((entity, terrain)) = state.scene().entity(self.terrain).and_then(with_terrain) else { return };
        let from = self.at;
        if ray != self.ray {
            let Some(hit) = state.raycast(ray, &|other| other.uuid() == self.terrain) else { return };
            self.ray = ray;
            self.at = world_to_local(entity, hit.position);
        }
        let mode = mode_with(modifiers, state);
        let kind = match mode {
            BrushMode::Raise => BrushKind::Raise,
            BrushMode::Lower => BrushKind::Lower,
            BrushMode::Smooth => BrushKind::Smooth,
            BrushMode::Flatten => BrushKind::Flatten(self.first_height),
        };
        let mut brush = Brush::new(kind, state.brush.radius_on(entity, terrain) / horizontal_scale(entity));
        brush.strength = state.brush.strength;
        let dabs = (from.xz().distance(self.at.xz()) / (brush.radius_m * DAB_SPACING)).ceil().clamp(1.0, MAX_DABS);
        let mut terrain = terrain.clone();
        for dab in 1..=dabs as u32 {
            brush.apply(&mut terrain, from.lerp(self.at, f64::from(dab) / dabs).xz(), (seconds / dabs).max(MIN_DAB_S));
        }
        state.apply(&mode.label(), [Edit::SetComponent(self.terrain, terrain.into())]);
    }

    pub fn ring(&self, state: &EditorState) -> Option<BrushRing> {
        let entity = state.scene().entity(self.terrain)?;
        ring_at(self.terrain, entity.pose().transform_point(self.at * entity.scale()), state)
    }
}

/// The ring that shows the brush at a point of a terrain.
pub fn ring_at(terrain: EntityUuid, center: DVec3, state: &EditorState) -> Option<BrushRing> {
    let (entity, terrain) = with_terrain(state.scene().entity(terrain)?)?;
    Some(BrushRing::new(center, state.brush.radius_on(entity, terrain) as f32))
}

/// Shift smooths, and Ctrl swaps Raise and Lower.
fn mode_with(modifiers: Modifiers, state: &EditorState) -> BrushMode {
    match state.brush.mode {
        _ if modifiers.shift => BrushMode::Smooth,
        BrushMode::Raise if modifiers.command => BrushMode::Lower,
        BrushMode::Lower if modifiers.command => BrushMode::Raise,
        mode => mode,
    }
}

fn world_to_local(entity: EntityRef, point: DVec3) -> DVec3 {
    let pose = entity.pose();
    (pose.rotation.conjugate() * (point - pose.position) / entity.scale())
        .map(|part| if part.is_finite() { part } else { 0.0 })
}
