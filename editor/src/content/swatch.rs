//! The materials that the content browser offers.

use jarvig_core::component::Material;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Swatch {
    Grid,
    Glass,
    TextureSet(String),
}

impl Swatch {
    pub fn material(&self) -> Material {
        match self {
            Self::Grid => Material::grid(),
            Self::Glass => Material::glass(),
            Self::TextureSet(name) => Material::texture_set(name).by_the_metre(),
        }
    }
}
