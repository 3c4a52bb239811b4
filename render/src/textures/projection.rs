//! How a material's textures are laid by the metre, as `shaders/textures/chart.glsl` reads it.

use glam::{Vec2, Vec4};
use jarvig_core::component::{Material, Mesh, TextureMapping};

const FLAG_IN_WORLD: u32 = 128;
const FLAG_IN_OBJECT: u32 = 256;
const FLAG_ROUND: u32 = 512;
const FLAG_CONE: u32 = 1024;
const FLAG_LAYER: u32 = 1 << 17;
const FLAG_VARIED: u32 = 1 << 18;

/// What a mesh's curved parts are, so that a texture can be wrapped round them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Curvature {
    /// It has none, or they have no simple form.
    #[default]
    Any,
    /// A cylinder, a capsule or a sphere, about Y.
    Round,
    /// A cone about Y.
    Cone,
}

impl Curvature {
    pub fn of(mesh: &Mesh) -> Self {
        match mesh {
            Mesh::Sphere(_) | Mesh::Capsule(_) | Mesh::Cylinder(_) => Self::Round,
            Mesh::Cone(_) => Self::Cone,
            _ => Self::Any,
        }
    }
}

/// Floats are stored as bits, so that it can be hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Projection {
    pub flags: u32,
    tile_m: [u32; 2],
    offset_m: [u32; 2],
    turn_deg: u32,
}

impl Projection {
    /// The rows that it takes in the table, before those of the material's maps.
    pub const ROWS: usize = 2;

    /// `None` if the material follows the mesh's UVs. Its image is `tiles_across` tiles wide and high.
    pub fn of(material: &Material, curvature: Curvature, tiles_across: f32) -> Option<Self> {
        let space = match material.mapping {
            TextureMapping::World => FLAG_IN_WORLD,
            TextureMapping::Object => FLAG_IN_OBJECT,
            _ => return None,
        };
        let shape = match curvature {
            Curvature::Any => 0,
            Curvature::Round => FLAG_ROUND,
            Curvature::Cone => FLAG_CONE,
        };
        Some(Self {
            flags: space | shape,
            tile_m: material.tile_m.map(|side| (side * tiles_across).to_bits()),
            offset_m: material.offset_m.map(f32::to_bits),
            turn_deg: material.turn_deg.to_bits(),
        })
    }

    /// The same tiles on a terrain's layer, which layers.glsl projects. `is_varied` hides their repeats.
    pub fn for_layer(self, is_varied: bool) -> Self {
        Self { flags: FLAG_LAYER | if is_varied { FLAG_VARIED } else { 0 }, ..self }
    }

    pub fn is_for_layer(&self) -> bool {
        self.flags & FLAG_LAYER != 0
    }

    /// The gradients of U and V over metres to the right and up; then the offset in UVs, and the length to the right
    /// after which the texture repeats.
    pub fn rows(&self) -> [Vec4; Self::ROWS] {
        let [tile, offset] = [self.tile_m, self.offset_m].map(|pair| Vec2::from(pair.map(f32::from_bits)));
        let (sin, cos) = f64::from(f32::from_bits(self.turn_deg)).to_radians().sin_cos();
        let right = Vec2::new(cos as f32, sin as f32);
        // V runs down the image.
        let [u, v] = [right / tile.x, -right.perp() / tile.y];
        let period = if right.x.abs() >= right.y.abs() { tile.x } else { tile.y };
        [Vec4::from((u, v)), Vec4::new(-offset.dot(u), -offset.dot(v), period, 0.0)]
    }
}
