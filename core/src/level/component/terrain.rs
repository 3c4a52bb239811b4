//! A heightfield terrain.

use super::{Material, TerrainLayer};
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Hint, Rules, Unit};
use crate::format::samples::Samples;
use crate::limits::{FILE_BYTES, TERRAIN_CELLS, TERRAIN_LAYERS};

// A sample is saved as five bytes, a height and a layer, and base64 makes four bytes of every three.
const _: () = assert!((TERRAIN_CELLS as u64 + 1).pow(2) * 5 * 4 / 3 < FILE_BYTES, "the largest terrain fits no file");

record! {
    /// Ground from a grid of heights, centred on the entity. Its chunks and fine detail are derived, never saved.
    pub struct Terrain {
        /// The extent along X: a whole number of cells.
        width_m: f32 = 1.0, unit(Unit::Metres), positive();
        /// The extent along Z: a whole number of cells.
        depth_m: f32 = 1.0, unit(Unit::Metres), positive();
        /// The side of a cell.
        spacing_m: f32 = 1.0, unit(Unit::Metres), positive();
        /// The side of a chunk: a whole number of cells that divides both extents.
        chunk_m: f32 = 1.0, unit(Unit::Metres), positive();
        /// The lowest height that brushes and heightmaps reach.
        height_min: f32 = -50.0, unit(Unit::Metres);
        /// The greatest height that brushes and heightmaps reach.
        height_max: f32 = 150.0, unit(Unit::Metres);
        /// Whether pawns and bodies collide with it.
        collision: bool = true;
        /// Whether distant chunks are drawn with fewer triangles.
        lod: bool = true;
        /// Whether chunks are tinted to tell them apart.
        debug: bool = false;
        /// The name of a builtin material.
        material: String = Material::BUILTIN_NAMES[0].to_owned();
        /// The ground's colour.
        base_color: [f32; 4] = [0.22, 0.3, 0.13, 1.0], hint(Hint::Color);
        /// 0 is a dielectric and 1 a metal.
        metallic: f32 = 0.0, usually(0.0, 1.0);
        /// 0 is a mirror and 1 is matte.
        roughness: f32 = 0.9, usually(0.0, 1.0);
        /// One height for each cell corner, X varying fastest.
        heights: Samples<f32> = Samples::filled(4, 0.0), unit(Unit::Metres);
        /// One byte for each height.
        layers: Samples<u8> = Samples::filled(4, 0);
        /// Whether fine relief is added near the view.
        einstein: bool = false;
        /// The same seed gives the same relief.
        einstein_seed: u32 = 1;
        /// How tightly the relief's features are packed.
        einstein_density: f32 = 1.0, usually_not_negative();
        /// The height of the relief.
        einstein_displacement_m: f32 = 0.08, unit(Unit::Metres), usually_not_negative();
        /// Relief that would look smaller than this is left out.
        einstein_error_px: f32 = 1.0, unit(Unit::Pixels), usually_not_negative();
        /// How far from the view the relief reaches.
        einstein_distance_m: f32 = 40.0, unit(Unit::Metres), usually_not_negative();
        /// Stored for games to use.
        einstein_surface_class: u32 = 0, within(0.0, 255.0);
        /// How textures would be projected onto steep ground.
        cliff: Cliff = Cliff::HorizontalXz;
        /// Whether the relief's patches are tinted to tell them apart.
        einstein_debug_colors: bool = false;
        /// Always false: relief is for the eye only.
        einstein_collision: bool = false;
        /// The ground's materials. The first covers everything, and each later one lies over those before it. With
        /// none, the ground has `material` and `base_color`.
        material_layers: Vec<TerrainLayer> = Vec::new(), by_id(TERRAIN_LAYERS), own();
    }
}

impl Terrain {
    /// A flat terrain with `cells` cells along X and Z. Its chunk size is the largest, up to 32 cells, that divides
    /// both counts.
    ///
    /// Each count is clamped to between 1 and [`TERRAIN_CELLS`].
    pub fn flat(cells: [u32; 2], spacing_m: f32) -> Self {
        let [x, z] = cells.map(|count| count.clamp(1, TERRAIN_CELLS));
        let chunk = (1..=32).rfind(|side| x % side == 0 && z % side == 0).unwrap_or(1);
        let samples = (x as usize + 1) * (z as usize + 1);
        Self {
            width_m: x as f32 * spacing_m,
            depth_m: z as f32 * spacing_m,
            spacing_m,
            chunk_m: chunk as f32 * spacing_m,
            heights: Samples::filled(samples, 0.0),
            layers: Samples::filled(samples, 0),
            ..Self::default()
        }
    }

    /// The number of cells along X and Z. There is one more sample than cells each way.
    pub fn cells(&self) -> [u32; 2] {
        [self.width_m, self.depth_m].map(|length| self.cells_in(length).unwrap_or(1))
    }

    /// The number of cells along a chunk's side.
    pub fn chunk_cells(&self) -> u32 {
        self.cells_in(self.chunk_m).unwrap_or(1)
    }

    /// The length in cells, or `None` unless that is a whole number from 1 to [`TERRAIN_CELLS`].
    fn cells_in(&self, length_m: f32) -> Option<u32> {
        let cells = f64::from(length_m) / f64::from(self.spacing_m);
        let whole = cells.round();
        let is_whole = (cells - whole).abs() <= 0.001;
        let is_in_range = (1.0..=f64::from(TERRAIN_CELLS)).contains(&whole);
        (is_whole && is_in_range).then_some(whole as u32)
    }
}

impl Rules for Terrain {
    fn check(&self, errors: &mut FieldErrors) {
        if self.height_min >= self.height_max {
            errors.add("height_min", format!("must be less than `height_max` ({})", self.height_max));
        }
        if self.einstein_collision {
            errors.add("einstein_collision", "must be false: fine relief never collides");
        }
        let lengths = [("width_m", self.width_m), ("depth_m", self.depth_m), ("chunk_m", self.chunk_m)];
        let counts = lengths.map(|(key, length)| {
            let count = self.cells_in(length);
            if count.is_none() {
                let cells = length / self.spacing_m;
                let rule = format!("must be a whole number of cells from 1 to {TERRAIN_CELLS}");
                errors.add(key, format!("{rule}; divided by `spacing_m` it is {cells}"));
            }
            count
        });
        let [Some(x), Some(z), Some(chunk)] = counts else { return };
        if x % chunk != 0 || z % chunk != 0 {
            errors.add("chunk_m", format!("is {chunk} cells, which must divide the terrain's {x} by {z}"));
        }
        let needed = (x as usize + 1) * (z as usize + 1);
        for (key, count) in [("heights", self.heights.len()), ("layers", self.layers.len())] {
            if count != needed {
                errors.add(key, format!("holds {count} samples, but {x} by {z} cells need {needed}"));
            }
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let has_no_effect = field.key == "einstein_collision" || (field.key.starts_with("einstein_") && !self.einstein);
        (!has_no_effect).then_some(*field)
    }
}

choice! {
    /// How textures are projected onto steep ground.
    pub enum Cliff {
        /// Always from above.
        HorizontalXz = "Horizontal XZ" | "HorizontalXZ",
        /// Along the axis that the ground faces most.
        DominantAxis = "Dominant Axis" | "DominantAxis",
    }
}
