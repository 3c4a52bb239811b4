//! The material of a terrain with layers, as `shaders/textures/layer_weights.glsl` reads it. It names an ordinary
//! material for each layer, and says where their weights are.

use glam::{UVec2, Vec4};
use jarvig_core::limits::TERRAIN_LAYERS;

pub(super) const FLAG_LAYERED: u32 = 1 << 16;

const _: () = assert!(TERRAIN_LAYERS == 8, "the shaders hold the layers in two vectors of four");

/// Where one mip of a terrain's weights lies in the scene's geometry buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct WeightMip {
    pub address: u32,
    /// In samples.
    pub size: UVec2,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LayeredMaterial {
    /// Each layer's index in the table.
    pub materials: Vec<u32>,
    /// The finest comes first.
    pub mips: Vec<WeightMip>,
    /// The bits of a float, so that it can be hashed.
    pub spacing_m: u32,
}

impl LayeredMaterial {
    pub fn rows(&self) -> Vec<Vec4> {
        let cells = (self.mips[0].size - 1).as_vec2();
        let material = |layer: usize| *self.materials.get(layer).unwrap_or(&self.materials[0]) as f32;
        let mut rows = vec![
            Vec4::new(cells.x, cells.y, f32::from_bits(self.spacing_m).recip(), (self.mips.len() - 1) as f32),
            [0, 1, 2, 3].map(material).into(),
            [4, 5, 6, 7].map(material).into(),
        ];
        for &WeightMip { address, size } in &self.mips {
            rows.push([address >> 16, address & 0xffff, size.x, size.y].map(|part| part as f32).into());
        }
        rows
    }
}
