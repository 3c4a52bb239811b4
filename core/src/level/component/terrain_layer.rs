//! One of a terrain's materials, and where it lies.

use uuid::Uuid;

use super::{Coverage, Material};
use crate::format::fields::Rules;
use crate::format::fields::declare::record;

record! {
    /// One of a terrain's materials, and where it lies.
    pub struct TerrainLayer {
        /// Tells it from the terrain's other layers when branches are merged, whatever its name and place.
        id: Uuid = Uuid::nil();
        /// What people call it. A game can choose footsteps by it.
        name: String = "Layer".to_owned();
        /// What it looks like. Its textures are always laid by the metre, and `tile_m` gives their size.
        material: Material = Material::default().by_the_metre();
        /// Where it lies. A terrain's first layer covers everything, whatever this says.
        coverage: Coverage = Coverage::default(), optional();
    }
}

impl TerrainLayer {
    /// A layer with a random id, which lies nowhere until it is painted or given a rule.
    pub fn new(name: impl Into<String>, material: Material) -> Self {
        Self { id: Uuid::new_v4(), name: name.into(), material: material.by_the_metre(), coverage: Coverage::default() }
    }
}

impl Rules for TerrainLayer {}
