//! The terrain brush: its strokes, its actions, and its rows in the inspector.
//!
//! A [`BrushStroke`] is one drag of the brush. It turns the pointer's rays into dabs, and applies them as one undo
//! step. [`panel`] draws the brush's settings, and the rows for a terrain's size and its heightmap. The settings
//! themselves are in the editor's state. A [`LayerDrop`] makes a layer of a material.
//!
//! Core sculpts and paints, in the terrain's local space. This module converts to that space from world space.
//! Heightmap files are read and written by `files`.

mod layers;
pub mod panel;
mod stroke;

use glam::DVec3;
use jarvig_core::component::{Material, Terrain, Transform};
use jarvig_core::terrain::Brush;
use jarvig_core::{Entity, EntityRef, Ray};

pub use self::layers::LayerDrop;
pub use self::stroke::{BrushStroke, ring_at};
use crate::action::{BrushAction, BrushMode, Tool};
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
    let radius_m = match state.brushed_terrain() {
        Some((entity, terrain)) => state.brush.radius_on(entity, terrain),
        None => state.brush.radius_m,
    };
    match action {
        BrushAction::Use(mode) => {
            state.tool = Tool::Terrain;
            state.brush.mode = mode;
            if let Some(ground) = state.selected_scatter().map(|(_, ground)| ground.uuid()).filter(|_| !mode.paints()) {
                state.selection.set([ground]);
            }
        }
        BrushAction::Radius(radius_m) => state.brush.radius_m = radius_m,
        BrushAction::Strength(strength) => state.brush.strength = strength,
        BrushAction::Layer(id) => state.brush.layer = Some(id),
        BrushAction::HeightmapOptions(options) => state.heightmap_options = options,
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
    // It has no layers to paint yet.
    if state.brush.mode.paints() {
        state.brush.mode = BrushMode::Raise;
    }
}

/// Puts a material on the selection. A terrain that is selected alone takes it as a layer.
pub fn apply_textures(material: &Material, state: &mut EditorState) {
    let terrain = state.selected_terrain().map(|(entity, _)| entity.uuid());
    match terrain.filter(|_| state.selection.iter().count() == 1) {
        Some(terrain) => LayerDrop { terrain, material, at: None, replaces: false }.perform(state),
        None => state.apply_material(state.selection.iter().collect(), material),
    }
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

fn world_to_local(entity: EntityRef, point: DVec3) -> DVec3 {
    let pose = entity.pose();
    (pose.rotation.conjugate() * (point - pose.position) / entity.scale())
        .map(|part| if part.is_finite() { part } else { 0.0 })
}
