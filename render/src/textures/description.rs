//! What tells one material from another.

use jarvig_core::component::{Material, MaterialScheme, NormalConvention};
use jarvig_core::internal::asset::ModelMaterial;

use super::sets::Green;
use super::source::{Checker, Look};

/// The colour of a map that is missing or not there yet.
pub(super) const STAND_IN_GREY: f32 = 0.5;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Plain,
    Checker(Checker),
    Set(String, Green),
    Model(Look, usize),
}

/// All that decides how a material looks. Numbers are held as bits, so that it can be a key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Description {
    pub origin: Origin,
    pub vertex_colors: bool,
    pub base_color: [u32; 4],
    pub emissive: [u32; 3],
    /// Metallic, roughness, UV scale and normal scale.
    pub factors: [u32; 4],
}

impl Description {
    /// `part` is given for a part of an imported model.
    pub fn new(material: &Material, part: Option<(Look, usize)>) -> Self {
        let vertex_colors = part.is_none() || material.scheme == MaterialScheme::Mesh;
        let green = if material.normal_convention == Some(NormalConvention::OpenGl) { Green::Up } else { Green::Down };
        let origin = match (material.scheme, &*material.name, part) {
            (MaterialScheme::Builtin, "bootstrap_near", _) => Origin::Checker(Checker::Near),
            (MaterialScheme::Builtin, "bootstrap_far", _) => Origin::Checker(Checker::Far),
            (MaterialScheme::TextureSet, name, _) => Origin::Set(name.to_owned(), green),
            (MaterialScheme::Mesh, _, Some((look, index))) if index < look.0.materials.len() => {
                Origin::Model(look, index)
            }
            _ => Origin::Plain,
        };
        // Without a model to take metalness from, the factor of 1 that passes it on would make every stand-in a metal.
        let unpainted = material.scheme == MaterialScheme::Mesh && origin == Origin::Plain;
        let metallic = if unpainted { 0.0 } else { material.metallic };
        let grey = if unpainted { STAND_IN_GREY } else { 1.0 };
        let [r, g, b, _] = material.emissive;
        Self {
            origin,
            vertex_colors,
            base_color: material.base_color.map(|channel| (channel * grey).to_bits()),
            emissive: [r, g, b].map(f32::to_bits),
            factors: [metallic, material.roughness, material.uv_scale, material.normal_scale].map(f32::to_bits),
        }
    }

    pub fn is_plain(&self) -> bool {
        self.origin == Origin::Plain
    }

    pub fn set_name(&self) -> Option<&str> {
        match &self.origin {
            Origin::Set(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn model_material(&self) -> Option<&ModelMaterial> {
        match &self.origin {
            Origin::Model(look, index) => Some(&look.0.materials[*index]),
            _ => None,
        }
    }
}
