//! The settings of the terrain brush, and what it works on.

use jarvig_core::EntityRef;
use jarvig_core::component::{Scatter, Terrain};
use jarvig_core::internal::scatter::ground_of;
use jarvig_core::uuid::Uuid;

use super::EditorState;
use crate::action::BrushMode;

/// The brush as the user has set it. It belongs to the editor, and is not saved with the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushSettings {
    pub mode: BrushMode,
    /// In world space.
    pub radius_m: f64,
    pub strength: f64,
    /// The id of the layer that was last chosen.
    pub layer: Option<Uuid>,
}

impl Default for BrushSettings {
    fn default() -> Self {
        Self { mode: BrushMode::Raise, radius_m: 5.0, strength: 0.5, layer: None }
    }
}

impl BrushSettings {
    /// The index of the chosen layer or, if this terrain lacks it, of its last. `None` if it has no layers.
    pub fn layer_in(&self, terrain: &Terrain) -> Option<usize> {
        let layers = &terrain.material_layers;
        layers.iter().position(|layer| Some(layer.id) == self.layer).or(layers.len().checked_sub(1))
    }
}

impl EditorState {
    /// The primary selected entity if it is a scatter on a terrain, and that terrain's entity. The brush paints it.
    pub fn selected_scatter(&self) -> Option<(EntityRef<'_>, EntityRef<'_>)> {
        let entity = self.scene().entity(self.selection.primary()?).filter(|it| it.get::<Scatter>().is_some())?;
        Some((entity, ground_of(entity)?))
    }

    /// The terrain that the brush's radius is measured on: the selected one, or the one under the selected scatter.
    pub fn brushed_terrain(&self) -> Option<(EntityRef<'_>, &Terrain)> {
        let under_scatter = self.selected_scatter().and_then(|(_, ground)| Some((ground, ground.get()?)));
        under_scatter.or_else(|| self.selected_terrain())
    }

    /// What the brush does now. A scatter cannot be sculpted, so while one is selected the brush paints.
    pub fn brush_mode(&self) -> BrushMode {
        let is_painting = self.brush.mode.paints() || self.selected_scatter().is_none();
        if is_painting { self.brush.mode } else { BrushMode::Paint }
    }
}
