//! The terrain brush: its strokes, its actions, and its rows in the inspector.
//!
//! A [`BrushStroke`] is one drag of the brush. It turns the pointer's rays into dabs, and applies them as one undo
//! step. [`panel`] draws the brush's settings and the rows that resize a terrain. The settings themselves are in the
//! editor's state.
//!
//! Core does the sculpting, in the terrain's local space. This module converts to that space from world space.
//! Heightmap files are read and written by `files`.

pub mod panel;
mod stroke;

use glam::DVec3;
use jarvig_core::component::{Terrain, Transform};
use jarvig_core::terrain::Brush;
use jarvig_core::{Entity, EntityRef, Ray};

pub use self::stroke::{BrushStroke, ring_at};
use crate::action::{BrushAction, Tool};
use crate::state::{BrushSettings, EditorState};

/// How far a new terrain is put below a floor at the origin, to avoid z-fighting.
const UNDER_FLOOR_M: f64 = 0.05;
/// What one press of a key multiplies the radius by.
const RADIUS_STEP: f64 = 1.25;

impl BrushSettings {
    /// The brush's radius, clamped to the range that this terrain's cell size allows.
    fn radius_on(&self, entity: EntityRef, terrain: &Terrain) -> f64 {
        let limits = radius_range(entity, terrain);
        self.radius_m.min(*limits.end()).max(*limits.start())
    }
}

pub fn perform(action: BrushAction, state: &mut EditorState) {
    let radius_m = match state.selected_terrain() {
        Some((entity, terrain)) => state.brush.radius_on(entity, terrain),
        None => state.brush.radius_m,
    };
    match action {
        BrushAction::Use(mode) => {
            state.tool = Tool::Terrain;
            state.brush.mode = mode;
        }
        BrushAction::Smaller => state.brush.radius_m = to_two_significant_digits(radius_m / RADIUS_STEP),
        BrushAction::Larger => state.brush.radius_m = to_two_significant_digits(radius_m * RADIUS_STEP),
    }
}

fn to_two_significant_digits(length: f64) -> f64 {
    format!("{length:.1e}").parse().unwrap_or(length)
}

/// Adds a terrain at the origin, and switches to the brush.
pub fn create(mut entity: Entity, state: &mut EditorState) {
    let through_origin = Ray::new(DVec3::Y * UNDER_FLOOR_M / 2.0, DVec3::NEG_Y).within(UNDER_FLOOR_M);
    // Models that are not in memory are ignored, because reading one would stall the UI thread.
    if state.raycast(through_origin, &|other| state.unread_model(other).is_none()).is_some() {
        entity.set(Transform::at(DVec3::NEG_Y * UNDER_FLOOR_M));
    }
    state.create(entity);
    state.tool = Tool::Terrain;
}

fn with_terrain(entity: EntityRef<'_>) -> Option<(EntityRef<'_>, &Terrain)> {
    Some((entity, entity.get()?))
}

/// The terrain's horizontal scale: world metres per local metre.
fn horizontal_scale(entity: EntityRef) -> f64 {
    entity.scale().with_y(0.0).abs().max_element()
}

fn radius_range(entity: EntityRef, terrain: &Terrain) -> std::ops::RangeInclusive<f64> {
    let (least, most) = Brush::radius_range(terrain).into_inner();
    least * horizontal_scale(entity)..=most * horizontal_scale(entity)
}
