//! A material: a reference to its textures, and the PBR factors that multiply them.

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Hint, Rules, Unit};
use crate::format::text::{quoted, suggest};
use crate::limits::{MAX_TILE_M, MIN_TILE_M};

record! {
    /// A metallic-roughness surface: textures from a named source, times these factors.
    pub struct Material {
        /// Where the textures come from.
        scheme: MaterialScheme = MaterialScheme::Builtin;
        /// A builtin material, a texture set, or a label for a model's own materials.
        name: String = Material::BUILTIN_NAMES[0].to_owned();
        /// Multiplies the colour texture. On glass it is the tint, and alpha clouds it.
        base_color: [f32; 4] = [0.62, 0.62, 0.6, 1.0], hint(Hint::Color);
        /// 0 is a dielectric and 1 a metal. With a texture set it only multiplies the set's metalness map, and a set
        /// that has none is not a metal.
        metallic: f32 = 0.0, usually(0.0, 1.0);
        /// Multiplies the roughness texture: 0 is a mirror and 1 is matte.
        roughness: f32 = 0.75, usually(0.0, 1.0);
        /// The light it gives off. The fourth number is unused.
        emissive: [f32; 4] = [0.0, 0.0, 0.0, 1.0], hint(Hint::Radiance);
        /// How often the textures repeat across a face.
        uv_scale: f32 = 1.0, positive(), optional();
        /// The strength of the normal map.
        normal_scale: f32 = 1.0, not_negative(), optional();
        /// Which normal map of a texture set is preferred.
        normal_convention: Option<NormalConvention> = None, optional();
        /// How the textures are laid: stretched over each face, or by the metre so that resizing does not stretch them.
        mapping: TextureMapping = TextureMapping::Stretch, own();
        /// The width and the height of one copy of the textures, when they are laid by the metre.
        tile_m: [f32; 2] = [1.0; 2], unit(Unit::Metres), hint(Hint::Size), within(MIN_TILE_M, MAX_TILE_M), own();
        /// Slides the textures to the right and up, when they are laid by the metre.
        offset_m: [f32; 2] = [0.0; 2], unit(Unit::Metres), within(-MAX_TILE_M, MAX_TILE_M), own();
        /// Turns the textures anticlockwise, when they are laid by the metre.
        turn_deg: f32 = 0.0, unit(Unit::Degrees), within(-360.0, 360.0), own();
    }
}

impl Material {
    /// The builtin names that every level version knows: plain white, and two checkers.
    pub const BUILTIN_NAMES: &[&str] = &["standard_white", "bootstrap_near", "bootstrap_far"];
    /// The builtin name of [`Material::grid`].
    pub const GRID: &str = "grid";
    /// The builtin name of [`Material::glass`].
    pub const GLASS: &str = "glass";

    /// The measuring grid, laid by the metre: squares of 1 m with finer lines, tinted by `base_color`.
    pub fn grid() -> Self {
        Self { name: Self::GRID.to_owned(), ..Self::default() }.by_the_metre()
    }

    /// Clear glass, which reflects and casts no shadow. `base_color` tints what is seen through it, and its alpha
    /// clouds it.
    pub fn glass() -> Self {
        Self { name: Self::GLASS.to_owned(), base_color: [0.8, 0.92, 0.94, 0.08], roughness: 0.05, ..Self::default() }
    }

    /// The same material with its textures laid by the metre, and lined up with the world.
    #[must_use]
    pub fn by_the_metre(self) -> Self {
        Self { mapping: TextureMapping::World, ..self }
    }

    /// Whether this is the builtin glass, of any tint.
    pub fn is_glass(&self) -> bool {
        self.scheme == MaterialScheme::Builtin && self.name == Self::GLASS
    }

    /// A material that shows the texture set of this name, from `Content/Materials`, as it is: every multiplier is 1.
    pub fn texture_set(name: impl Into<String>) -> Self {
        Self::neutral(MaterialScheme::TextureSet, name.into())
    }

    /// A material that shows an imported model's own materials as they are: every multiplier is 1.
    pub fn imported() -> Self {
        Self::neutral(MaterialScheme::Mesh, "Imported".to_owned())
    }

    fn neutral(scheme: MaterialScheme, name: String) -> Self {
        Self { scheme, name, base_color: [1.0; 4], metallic: 1.0, roughness: 1.0, ..Self::default() }
    }

    /// Whether it has textures that `mapping` applies to. A model's own textures always follow the model's UVs.
    fn can_be_mapped(&self) -> bool {
        match self.scheme {
            MaterialScheme::Builtin => self.name != Self::BUILTIN_NAMES[0] && !self.is_glass(),
            MaterialScheme::TextureSet => true,
            MaterialScheme::Mesh => false,
        }
    }
}

/// The builtin names that need level version 101.
const OWN_NAMES: &[&str] = &[Material::GRID, Material::GLASS];

impl Rules for Material {
    fn check(&self, errors: &mut FieldErrors) {
        match self.scheme {
            MaterialScheme::Builtin if !Self::BUILTIN_NAMES.contains(&self.name.as_str()) && !self.has_own_value() => {
                let error = errors.add("name", format!("names an unknown builtin material, {}", quoted(&self.name)));
                error.help = Some(suggest(&self.name, &[Self::BUILTIN_NAMES, OWN_NAMES].concat()));
            }
            MaterialScheme::TextureSet if self.name.contains(['/', '\\', '.']) => {
                errors.add("name", "names a texture set, so it may hold no slash, backslash or dot");
            }
            _ => {}
        }
    }

    fn omits(&self, key: &str) -> bool {
        let builtin = self.scheme == MaterialScheme::Builtin;
        match key {
            "uv_scale" => builtin && self.uv_scale == 1.0,
            "normal_scale" => builtin && self.normal_scale == 1.0,
            "normal_convention" => self.normal_convention.is_none(),
            _ => false,
        }
    }

    fn has_own_value(&self) -> bool {
        self.scheme == MaterialScheme::Builtin && OWN_NAMES.contains(&self.name.as_str())
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let is_by_the_metre = self.can_be_mapped() && self.mapping != TextureMapping::Stretch;
        match (field.key, self.scheme) {
            ("mapping", _) if !self.can_be_mapped() => None,
            ("tile_m" | "offset_m" | "turn_deg", _) if !is_by_the_metre => None,
            ("uv_scale", _) if is_by_the_metre => None,
            ("uv_scale" | "metallic", _) if self.is_glass() => None,
            ("metallic", MaterialScheme::TextureSet | MaterialScheme::Mesh) => Some(field.unit(Unit::TimesMap)),
            ("normal_scale" | "normal_convention", MaterialScheme::Builtin) => None,
            // The factor multiplies a texture here, so a value above 1 is useful: it makes a smooth texture rougher.
            ("roughness", MaterialScheme::TextureSet | MaterialScheme::Mesh) => {
                Some(field.usually(0.0, 2.0).unit(Unit::TimesMap))
            }
            _ => Some(*field),
        }
    }
}

choice! {
    /// Where a material's textures come from.
    pub enum MaterialScheme {
        /// One of [`Material::BUILTIN_NAMES`], [`Material::GRID`] or [`Material::GLASS`].
        Builtin = "jarvig.builtin",
        /// A folder of images under the project's `Content/Materials`.
        TextureSet = "jarvig.material",
        /// The imported model's own materials.
        Mesh = "jarvig.mesh",
    }
}

choice! {
    /// How a material's textures are laid on a surface.
    pub enum TextureMapping {
        /// By the mesh's own UVs. One copy covers each face of a block, whatever its size.
        Stretch = "stretch",
        /// By the metre, fixed in the world, so that neighbours line up.
        World = "world",
        /// By the metre, fixed to the entity, so that they move with it.
        Object = "object",
    }
}

choice! {
    /// Which way a normal map's green channel points.
    pub enum NormalConvention {
        /// Down the image.
        DirectX = "directx-negative-y",
        /// Up the image.
        OpenGl = "opengl-positive-y",
    }
}
