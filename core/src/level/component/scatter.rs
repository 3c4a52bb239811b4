//! Copies of one plant over a terrain.

use super::{Coverage, Material, Mesh, Terrain};
use crate::format::fields::declare::record;
use crate::format::fields::{Field, FieldErrors, Rules, Unit};
use crate::format::relative_path;

record! {
    /// Covers the terrain of the entity's parent with copies of a prefab, a model or a shape. The copies follow the
    /// ground. They are not entities, and are never saved.
    pub struct Scatter {
        /// The prefab whose meshes and colliders are copied, relative to the project's folder. If it is empty, the
        /// mesh is copied.
        prefab: String = String::new(), may_be_empty(), optional();
        /// The revision of the prefab: a key of the level's `prefabs`. Syncing sets it. It is used in place of the
        /// file, so a game that changes `prefab` must clear this.
        revision: String = String::new(), may_be_empty(), optional();
        /// The model or shape that is copied, if there is no prefab.
        mesh: Mesh = Mesh::Cone(Default::default()), optional();
        /// The mesh's surface.
        material: Material = Material::default(), optional();
        /// How far apart neighbours stand where they are thickest. Changing it moves them all.
        spacing_m: f64 = 4.0, unit(Unit::Metres), within(0.05, 10_000.0), optional();
        /// The share of them that is kept. Lowering it thins them out, and moves none.
        density: f32 = 1.0, within(0.0, 1.0), optional();
        /// The same seed gives the same places.
        seed: u32 = 1, optional();
        /// The least and the greatest size, as multiples of the original's.
        scale: [f32; 2] = [0.8, 1.2], within(0.001, 1000.0), optional();
        /// How far they lean with the ground: 0 is upright like a tree, and 1 lies on the slope like a stone.
        lean: f32 = 0.0, within(0.0, 1.0), optional();
        /// The most that each is tilted at random.
        tilt_deg: f32 = 3.0, unit(Unit::Degrees), within(0.0, 45.0), optional();
        /// How deep they are set into the ground, so that no root shows on a slope.
        sink_m: f32 = 0.05, unit(Unit::Metres), within(-1000.0, 1000.0), optional();
        /// Whether they stop pawns and bodies.
        solid: bool = false, optional();
        /// Whether they cast shadows.
        cast_shadows: bool = true, optional();
        /// How far away the last of them are drawn. They thin out before that. By itself it follows their size.
        view_distance_m: f32 = 0.0, unit(Unit::Metres), zero_means("Automatic"), not_negative(), optional();
        /// The `id` or the name of the terrain's layer that they grow on. If it is empty, they grow on any.
        /// If the terrain has no such layer, none grow.
        layer: String = String::new(), may_be_empty(), optional();
        /// Where they grow.
        coverage: Coverage = Coverage::everywhere(), optional();
    }
}

impl Scatter {
    /// Copies of a shape in plain grey, or of a model with its own materials.
    pub fn of_mesh(mesh: Mesh) -> Self {
        let material = if let Mesh::Asset(_) = mesh { Material::imported() } else { Material::default() };
        Self { mesh, material, ..Self::default() }
    }

    /// Copies of the prefab at a project-relative path. Until it is synced, the prefab is read from its file.
    pub fn of_prefab(path: impl Into<String>) -> Self {
        Self { prefab: path.into(), ..Self::default() }
    }

    /// The index of the layer that it grows on. `None` if it names none, or one that the terrain lacks.
    #[doc(hidden)]
    pub fn layer_in(&self, terrain: &Terrain) -> Option<usize> {
        let id = self.layer.parse().ok();
        terrain.material_layers.iter().position(|layer| Some(layer.id) == id || layer.name == self.layer)
    }

    /// Whether it copies a prefab, so that `mesh` and `material` have no effect.
    pub(crate) fn has_prefab(&self) -> bool {
        !self.prefab.is_empty()
    }
}

impl Rules for Scatter {
    fn check(&self, errors: &mut FieldErrors) {
        if self.has_prefab() {
            relative_path::check_field("prefab", &self.prefab, errors);
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "prefab" => self.prefab.is_empty(),
            "revision" => self.revision.is_empty(),
            "mesh" => self.has_prefab() && self.mesh == Self::default().mesh,
            "material" => self.has_prefab() && self.material == Material::default(),
            "layer" => self.layer.is_empty(),
            _ => false,
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let is_hidden = field.key == "revision" || (self.has_prefab() && ["mesh", "material"].contains(&field.key));
        (!is_hidden).then_some(*field)
    }
}
