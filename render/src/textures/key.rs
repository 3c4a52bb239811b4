//! The key by which equal materials share one entry of the table.

use jarvig_core::component::{Material, MaterialScheme, NormalConvention};
use jarvig_core::internal::asset::ModelMaterial;
use jarvig_core::internal::texture::GreenChannel;

use super::grid::GRID_SQUARES;
use super::layers::LayeredMaterial;
use super::projection::{Curvature, Projection};
use super::source::{Checker, ModelRef};

/// The colour of a map that is missing or still loading.
pub(super) const PLACEHOLDER_GREY: f32 = 0.5;
/// Also in `mirror_share` in cells.glsl.
const MIRROR_ROUGHNESS: f32 = 0.2;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum MaterialOrigin {
    Plain,
    Glass,
    Grid,
    Checker(Checker),
    Set(String, GreenChannel),
    Model(ModelRef, usize),
    Layered(Box<LayeredMaterial>),
}

/// Everything that affects how a material looks. Floats are stored as bits, so that it can be hashed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MaterialKey {
    pub origin: MaterialOrigin,
    pub vertex_colors: bool,
    pub base_color: [u32; 4],
    pub emissive: [u32; 3],
    /// Metallic, roughness, UV scale and normal scale.
    pub factors: [u32; 4],
    pub projection: Option<Projection>,
}

impl MaterialKey {
    /// `part` is given for a part of an imported model.
    pub fn new(material: &Material, part: Option<(ModelRef, usize)>, curvature: Curvature) -> Self {
        let vertex_colors = part.is_none() || material.scheme == MaterialScheme::Mesh;
        let green = if material.normal_convention == Some(NormalConvention::OpenGl) {
            GreenChannel::Up
        } else {
            GreenChannel::Down
        };
        let origin = match (material.scheme, &*material.name, part) {
            (MaterialScheme::Builtin, "bootstrap_near", _) => MaterialOrigin::Checker(Checker::Near),
            (MaterialScheme::Builtin, "bootstrap_far", _) => MaterialOrigin::Checker(Checker::Far),
            (MaterialScheme::Builtin, Material::GRID, _) => MaterialOrigin::Grid,
            (MaterialScheme::Builtin, Material::GLASS, _) => MaterialOrigin::Glass,
            (MaterialScheme::TextureSet, name, _) => MaterialOrigin::Set(name.to_owned(), green),
            (MaterialScheme::Mesh, _, Some((model, index))) if index < model.0.materials.len() => {
                MaterialOrigin::Model(model, index)
            }
            _ => MaterialOrigin::Plain,
        };
        // A `jarvig.mesh` material has a metallic factor of 1, to pass on the model's value. With no model, that factor
        // would make every placeholder a metal.
        let lacks_model = material.scheme == MaterialScheme::Mesh && origin == MaterialOrigin::Plain;
        let metallic = if lacks_model { 0.0 } else { material.metallic };
        let grey = if lacks_model { PLACEHOLDER_GREY } else { 1.0 };
        let [r, g, b, _] = material.emissive;
        let tiles_across = if origin == MaterialOrigin::Grid { GRID_SQUARES as f32 } else { 1.0 };
        let projection = match origin {
            MaterialOrigin::Plain | MaterialOrigin::Glass | MaterialOrigin::Model(..) => None,
            _ => Projection::of(material, curvature, tiles_across),
        };
        let uv_scale = if projection.is_some() { 1.0 } else { material.uv_scale / tiles_across };
        Self {
            origin,
            projection,
            vertex_colors,
            base_color: material.base_color.map(|channel| (channel * grey).to_bits()),
            emissive: [r, g, b].map(f32::to_bits),
            factors: [metallic, material.roughness, uv_scale, material.normal_scale].map(f32::to_bits),
        }
    }

    /// One of a terrain's layers. Only a texture set is varied, since a grid or a checker is for measuring.
    pub fn of_layer(material: &Material) -> Self {
        let key = Self::new(&material.clone().by_the_metre(), None, Curvature::Any);
        let projection = key.projection.map(|projection| projection.for_layer(key.set_name().is_some()));
        Self { projection, vertex_colors: false, ..key }
    }

    /// A terrain with layers. Its own roughness only tells the mirror passes whether to look at them.
    pub fn layered(layers: LayeredMaterial, may_be_smooth: bool) -> Self {
        let mut material = Material::default();
        material.roughness = if may_be_smooth { 0.0 } else { 1.0 };
        Self { origin: MaterialOrigin::Layered(Box::new(layers)), ..Self::new(&material, None, Curvature::Any) }
    }

    /// Whether it has no textures.
    pub fn is_plain(&self) -> bool {
        matches!(self.origin, MaterialOrigin::Plain | MaterialOrigin::Glass)
    }

    /// The mean of the channels of its emission, before any texture.
    pub fn emission(&self) -> f32 {
        let of_model = self.model_material().map_or([0.0; 3], |material| material.emissive);
        self.emissive.map(f32::from_bits).into_iter().chain(of_model).sum::<f32>() / 3.0
    }

    /// Whether its roughness may anywhere be low enough for a mirror ray.
    pub fn may_be_smooth(&self) -> bool {
        let roughness = f32::from_bits(self.factors[1]);
        match self.model_material() {
            Some(model) => model.metallic_roughness_texture.is_some() || roughness * model.roughness < MIRROR_ROUGHNESS,
            None => self.set_name().is_some() || roughness < MIRROR_ROUGHNESS,
        }
    }

    pub fn set_name(&self) -> Option<&str> {
        match &self.origin {
            MaterialOrigin::Set(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn model_material(&self) -> Option<&ModelMaterial> {
        match &self.origin {
            MaterialOrigin::Model(model, index) => Some(&model.0.materials[*index]),
            _ => None,
        }
    }
}
