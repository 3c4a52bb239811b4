//! A material: a reference to its textures, and the PBR factors that multiply them.

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Hint, Rules};
use crate::format::text::{quoted, suggest};

record! {
    /// A metallic-roughness surface: textures from a named source, times these factors.
    pub struct Material {
        /// Where the textures come from.
        scheme: MaterialScheme = MaterialScheme::Builtin;
        /// A builtin material, a texture set, or a label for a model's own materials.
        name: String = Material::BUILTIN_NAMES[0].to_owned();
        /// Multiplies the colour texture.
        base_color: [f32; 4] = [0.62, 0.62, 0.6, 1.0], hint(Hint::Color);
        /// Multiplies the metalness texture: 0 is a dielectric and 1 a metal.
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
    }
}

impl Material {
    /// The names that the builtin scheme knows: plain white, and two checkers.
    pub const BUILTIN_NAMES: &[&str] = &["standard_white", "bootstrap_near", "bootstrap_far"];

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
}

impl Rules for Material {
    fn check(&self, errors: &mut FieldErrors) {
        match self.scheme {
            MaterialScheme::Builtin if !Self::BUILTIN_NAMES.contains(&self.name.as_str()) => {
                let error = errors.add("name", format!("names an unknown builtin material, {}", quoted(&self.name)));
                error.help = Some(suggest(&self.name, Self::BUILTIN_NAMES));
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
            _ => self.normal_convention.is_none(),
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        match (field.key, self.scheme) {
            ("normal_scale" | "normal_convention", MaterialScheme::Builtin) => None,
            // The factor multiplies a texture here, so a value above 1 is useful: it makes a smooth texture rougher.
            ("roughness", MaterialScheme::TextureSet | MaterialScheme::Mesh) => Some(field.usually(0.0, 2.0)),
            _ => Some(*field),
        }
    }
}

choice! {
    /// Where a material's textures come from.
    pub enum MaterialScheme {
        /// One of [`Material::BUILTIN_NAMES`].
        Builtin = "jarvig.builtin",
        /// A folder of images under the project's `Content/Materials`.
        TextureSet = "jarvig.material",
        /// The imported model's own materials.
        Mesh = "jarvig.mesh",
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
