//! What a terrain's chunks are drawn with: one material, or layers with their weights.

use jarvig_core::component::{Material, Terrain};

use super::weights::{GpuWeights, weight_cells, weight_differences};
use super::{UploadBudget, UploadContext};
use crate::error::Result;
use crate::textures::{Curvature, MaterialHandle};

pub(super) struct TerrainSurface {
    pub material: MaterialHandle,
    /// The materials of the layers that are drawn.
    layers: Vec<MaterialHandle>,
    weights: Option<GpuWeights>,
}

impl TerrainSurface {
    pub fn new(context: &mut UploadContext, terrain: &Terrain) -> Result<Self> {
        let weights =
            shows_layers(terrain).then(|| GpuWeights::new(context.rec, context.scene, terrain)).transpose()?;
        Ok(Self::with_weights(context, terrain, weights))
    }

    fn with_weights(context: &mut UploadContext, terrain: &Terrain, weights: Option<GpuWeights>) -> Self {
        let materials = &mut *context.materials;
        let drawn = terrain.material_layers.iter().filter(|_| weights.is_some());
        let layers: Vec<_> = drawn.map(|layer| materials.acquire_layer(&layer.material)).collect();
        let material = match &weights {
            Some(weights) => materials.acquire_layered(&layers, weights.mips(), terrain.spacing_m),
            None => materials.acquire(&material_of(terrain), None, Curvature::Any),
        };
        Self { material, layers, weights }
    }

    pub fn remove(self, context: &mut UploadContext) {
        for material in self.layers.iter().chain([&self.material]) {
            context.materials.release(material.index);
        }
        if let Some(weights) = self.weights {
            weights.remove(context.scene);
        }
    }

    /// Follows an edit of the terrain, which was `old`.
    pub fn sync(&mut self, context: &mut UploadContext, old: &Terrain, new: &Terrain) -> Result<()> {
        let next = match self.weights.take_if(|_| shows_layers(new) && weight_cells(new) == weight_cells(old)) {
            Some(mut weights) => {
                if let Some(changed) = weight_differences(old, new) {
                    weights.update(context.rec, context.scene, new, changed);
                    context.materials.note_repaint();
                }
                Self::with_weights(context, new, Some(weights))
            }
            None => Self::new(context, new)?,
        };
        // The new materials were acquired first, so those that stay the same keep their entries.
        std::mem::replace(self, next).remove(context);
        Ok(())
    }

    /// Goes on with an edit that was too large for one frame.
    pub fn catch_up(&mut self, context: &mut UploadContext, terrain: &Terrain, budget: UploadBudget) {
        if let Some(weights) = self.weights.as_mut().filter(|weights| weights.is_stale()) {
            weights.catch_up(context.rec, context.scene, terrain, budget);
            context.materials.note_repaint();
        }
    }

    pub fn is_settled(&self) -> bool {
        !self.weights.as_ref().is_some_and(GpuWeights::is_stale)
    }
}

/// The colours that tell chunks apart take the layers' place.
fn shows_layers(terrain: &Terrain) -> bool {
    !terrain.material_layers.is_empty() && !terrain.debug
}

fn material_of(terrain: &Terrain) -> Material {
    let mut material = Material::default();
    // The format accepts any name, and only some are materials.
    if Material::BUILTIN_NAMES.contains(&terrain.material.as_str()) {
        material.name.clone_from(&terrain.material);
    }
    if !terrain.debug {
        material.base_color = terrain.base_color;
    }
    material.metallic = terrain.metallic;
    material.roughness = terrain.roughness;
    material
}
