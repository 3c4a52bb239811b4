//! The terrain tools: the brush, its part of the inspector, and heightmap files.

mod heightmaps;
pub mod panel;
mod stroke;

use egui::{Key, Modifiers};
use glam::DVec3;
use jarvig_core::component::{Terrain, Transform};
use jarvig_core::terrain::Brush;
use jarvig_core::{Entity, EntityRef, Ray};

pub use self::heightmaps::Heightmaps;
pub use self::stroke::{Stroke, ring_at};
use crate::actions::ActionInfo;
use crate::state::{EditorState, Tool};
use crate::theme::icon;

/// A new terrain's cells along each side, each a metre wide.
const NEW_CELLS: u32 = 256;
/// How far a new terrain goes below a floor that it would otherwise flicker with.
const UNDER_FLOOR_M: f64 = 0.05;
/// What one press of a key multiplies the radius by.
const RADIUS_STEP: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrushMode {
    Raise,
    Lower,
    Smooth,
    Flatten,
}

impl BrushMode {
    const ALL: [Self; 4] = [Self::Raise, Self::Lower, Self::Smooth, Self::Flatten];

    fn label(self) -> String {
        format!("{self:?} Terrain")
    }
}

/// The brush as the user has set it. It is the editor's, and no part of the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushSettings {
    pub mode: BrushMode,
    /// In the world.
    pub radius_m: f64,
    pub strength: f64,
}

impl Default for BrushSettings {
    fn default() -> Self {
        Self { mode: BrushMode::Raise, radius_m: 5.0, strength: 0.5 }
    }
}

impl BrushSettings {
    /// The radius that it has on this terrain, whose cells set its limits.
    fn radius_on(&self, entity: EntityRef, terrain: &Terrain) -> f64 {
        let limits = radius_range(entity, terrain);
        self.radius_m.min(*limits.end()).max(*limits.start())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushAction {
    Use(BrushMode),
    Smaller,
    Larger,
}

impl BrushAction {
    pub fn all() -> impl Iterator<Item = Self> {
        BrushMode::ALL.map(Self::Use).into_iter().chain([Self::Smaller, Self::Larger])
    }

    pub fn info(self) -> ActionInfo {
        match self {
            Self::Use(mode) => {
                let icons = [icon::ARROW_FAT_LINE_UP, icon::ARROW_FAT_LINE_DOWN, icon::WAVES, icon::EQUALS];
                ActionInfo::new(icons[mode as usize], mode.label())
            }
            Self::Smaller => ActionInfo::new(icon::MINUS_CIRCLE, "Smaller Brush").key(Modifiers::NONE, Key::Comma),
            Self::Larger => ActionInfo::new(icon::PLUS_CIRCLE, "Larger Brush").key(Modifiers::NONE, Key::Period),
        }
    }

    pub fn perform(self, state: &mut EditorState) {
        let radius_m =
            selected(state).map_or(state.brush.radius_m, |(entity, terrain)| state.brush.radius_on(entity, terrain));
        match self {
            Self::Use(mode) => (state.tool, state.brush.mode) = (Tool::Terrain, mode),
            Self::Smaller => state.brush.radius_m = trim_rounding_error(radius_m / RADIUS_STEP),
            Self::Larger => state.brush.radius_m = trim_rounding_error(radius_m * RADIUS_STEP),
        }
    }
}

/// To two significant digits.
fn trim_rounding_error(length: f64) -> f64 {
    format!("{length:.1e}").parse().unwrap_or(length)
}

pub fn new_terrain() -> Terrain {
    Terrain::flat([NEW_CELLS; 2], 1.0)
}

/// Adds a terrain at the origin, and takes up the brush.
pub fn create(mut entity: Entity, state: &mut EditorState) {
    let through_origin = Ray::new(DVec3::Y * UNDER_FLOOR_M / 2.0, DVec3::NEG_Y).within(UNDER_FLOOR_M);
    // A model is not worth reading for this.
    if state.raycast(through_origin, &|other| state.unread_model(other).is_none()).is_some() {
        entity.set(Transform::at(DVec3::NEG_Y * UNDER_FLOOR_M));
    }
    state.create(entity);
    state.tool = Tool::Terrain;
}

/// The primary selected entity, if it has a terrain.
pub fn selected(state: &EditorState) -> Option<(EntityRef<'_>, &Terrain)> {
    with_terrain(state.scene().entity(state.selection.primary()?)?)
}

fn with_terrain(entity: EntityRef<'_>) -> Option<(EntityRef<'_>, &Terrain)> {
    Some((entity, entity.get()?))
}

/// The world's metres in one of the terrain's, across the ground.
fn stretch(entity: EntityRef) -> f64 {
    entity.scale().with_y(0.0).abs().max_element()
}

fn radius_range(entity: EntityRef, terrain: &Terrain) -> std::ops::RangeInclusive<f64> {
    let (least, most) = Brush::radius_range(terrain).into_inner();
    least * stretch(entity)..=most * stretch(entity)
}
