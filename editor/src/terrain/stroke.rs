//! One drag of the brush.

use egui::Modifiers;
use glam::{DVec2, DVec3, Vec3Swizzles};
use jarvig_core::component::{Scatter, Terrain};
use jarvig_core::terrain::{Brush, BrushKind, PaintBrush, PaintKind};
use jarvig_core::{Edit, EntityUuid, Ray, RayHit};
use jarvig_render::internal::BrushRing;

use super::{horizontal_scale, with_terrain, world_to_local};
use crate::action::BrushMode;
use crate::state::EditorState;

/// A dab is one application of the brush. Each counts for at least this long, so that a click leaves a mark.
const MIN_DAB_S: f64 = 1.0 / 120.0;
/// Limits the time step, so that the ground does not jump after a slow frame.
const MAX_STEP_S: f64 = 0.25;
/// A fast drag is filled in with dabs this many radii apart, so that it leaves a ridge and not a row of humps.
const DAB_SPACING: f64 = 0.4;
/// Painting counts for at least this long for a click, and for each radius that the brush travels. So at half strength,
/// a stroke of any speed covers the ground.
const PAINT_S_PER_RADIUS: f64 = 0.2;
const MAX_DABS: f64 = 32.0;

pub struct BrushStroke {
    terrain: EntityUuid,
    /// The scatter that is painted, in place of one of the terrain's layers.
    scatter: Option<EntityUuid>,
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

/// The applications of the brush in one frame, in the terrain's local space.
struct Dabs {
    centers: Vec<DVec2>,
    radius_m: f64,
    /// The time that has passed for each.
    seconds: f64,
    /// The least that each counts for when it paints.
    covering_seconds: f64,
}

impl BrushStroke {
    /// Begins a drag, and selects the terrain that was hit, unless it is a scatter that is painted.
    pub fn begin(ray: Ray, hit: RayHit, modifiers: Modifiers, state: &mut EditorState) -> Option<Self> {
        let (entity, terrain) = with_terrain(state.scene().entity(hit.entity)?)?;
        let at = world_to_local(entity, hit.position);
        let scatter = state.selected_scatter().map(|(scatter, _)| scatter.uuid());
        if scatter.is_none() && state.brush.mode.paints() && terrain.material_layers.len() < 2 {
            state.warn("Add a layer to paint with: under Paint in the inspector, or by dropping a texture set here");
        }
        if scatter.is_none() && state.selection.primary() != Some(hit.entity) {
            state.selection.set([hit.entity]);
        }
        state.begin_drag(&mode_with(modifiers, state).label());
        Some(Self { terrain: hit.entity, scatter, at, first_height: at.y as f32, ray, dabbed_at_s: None })
    }

    /// Works from the last dab to where the ray meets the ground, for the time that has passed.
    pub fn follow(&mut self, ray: Ray, modifiers: Modifiers, now_s: f64, state: &mut EditorState) {
        let seconds = (now_s - self.dabbed_at_s.unwrap_or(now_s)).min(MAX_STEP_S);
        let is_first = self.dabbed_at_s.replace(now_s).is_none();
        let Some((entity, terrain)) = state.scene().entity(self.terrain).and_then(with_terrain) else { return };
        let from = self.at;
        if ray != self.ray {
            let Some(hit) = state.raycast(ray, &|other| other.uuid() == self.terrain) else { return };
            self.ray = ray;
            self.at = world_to_local(entity, hit.position);
        }
        let mode = mode_with(modifiers, state);
        let radius_m = state.brush.radius_on(entity, terrain) / horizontal_scale(entity);
        let radii = from.xz().distance(self.at.xz()) / radius_m;
        let count = (radii / DAB_SPACING).ceil().clamp(1.0, MAX_DABS);
        let dabs = Dabs {
            centers: (1..=count as u32).map(|dab| from.lerp(self.at, f64::from(dab) / count).xz()).collect(),
            seconds: seconds / count,
            radius_m,
            covering_seconds: PAINT_S_PER_RADIUS * if is_first { 1.0 } else { radii / count },
        };
        let edit = match mode {
            BrushMode::Raise => self.sculpt(BrushKind::Raise, terrain, &dabs, state),
            BrushMode::Lower => self.sculpt(BrushKind::Lower, terrain, &dabs, state),
            BrushMode::Smooth => self.sculpt(BrushKind::Smooth, terrain, &dabs, state),
            BrushMode::Flatten => self.sculpt(BrushKind::Flatten(self.first_height), terrain, &dabs, state),
            BrushMode::Paint => self.paint(PaintKind::Paint, terrain, &dabs, state),
            BrushMode::Erase => self.paint(PaintKind::Erase, terrain, &dabs, state),
            BrushMode::Rule => self.paint(PaintKind::Rule, terrain, &dabs, state),
        };
        if let Some(edit) = edit {
            state.apply(&mode.label(), [edit]);
        }
    }

    fn sculpt(&self, kind: BrushKind, terrain: &Terrain, dabs: &Dabs, state: &EditorState) -> Option<Edit> {
        let mut brush = Brush::new(kind, dabs.radius_m);
        brush.strength = state.brush.strength;
        let mut terrain = terrain.clone();
        for &center in &dabs.centers {
            brush.apply(&mut terrain, center, dabs.seconds.max(MIN_DAB_S));
        }
        Some(Edit::SetComponent(self.terrain, terrain.into()))
    }

    fn paint(&self, kind: PaintKind, terrain: &Terrain, dabs: &Dabs, state: &EditorState) -> Option<Edit> {
        let mut brush = PaintBrush::new(kind, dabs.radius_m);
        brush.strength = state.brush.strength;
        let seconds = dabs.seconds.max(dabs.covering_seconds);
        if let Some(uuid) = self.scatter {
            let mut scatter = state.scene().entity(uuid)?.get::<Scatter>()?.clone();
            for &center in &dabs.centers {
                brush.apply(&mut scatter.coverage, terrain, center, seconds);
            }
            return Some(Edit::SetComponent(uuid, scatter.into()));
        }
        let layer = state.brush.layer_in(terrain)?;
        let mut terrain = terrain.clone();
        for &center in &dabs.centers {
            brush.apply_to_layer(&mut terrain, layer, center, seconds);
        }
        Some(Edit::SetComponent(self.terrain, terrain.into()))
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

/// Shift smooths, or goes back to the rule. Ctrl swaps Raise and Lower, and Paint and Erase.
fn mode_with(modifiers: Modifiers, state: &EditorState) -> BrushMode {
    match state.brush_mode() {
        mode if modifiers.shift && mode.paints() => BrushMode::Rule,
        BrushMode::Paint if modifiers.command => BrushMode::Erase,
        BrushMode::Erase if modifiers.command => BrushMode::Paint,
        _ if modifiers.shift => BrushMode::Smooth,
        BrushMode::Raise if modifiers.command => BrushMode::Lower,
        BrushMode::Lower if modifiers.command => BrushMode::Raise,
        mode => mode,
    }
}
