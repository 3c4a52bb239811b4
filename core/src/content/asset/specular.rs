//! `KHR_materials_pbrSpecularGlossiness`, converted to metallic-roughness.

use glam::{Vec3, Vec4, Vec4Swizzles};
use gltf::json::extensions::material::PbrSpecularGlossiness;

/// A surface starts to count as metal where its specular colour is this much brighter than its diffuse one. Nothing
/// but metal reflects a fifth of the light that meets it head on.
const METAL_STARTS: f32 = 0.2;
/// The darkest real metals reflect about this much.
const METAL_ENDS: f32 = 0.4;

/// The values of a specular-glossiness surface: a material's factors, or those times its texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SpecularFactors {
    /// Linear colour, and alpha.
    diffuse: Vec4,
    /// Linear colour, and glossiness.
    specular: Vec4,
}

impl SpecularFactors {
    pub fn of(surface: &PbrSpecularGlossiness) -> Self {
        let specular = Vec3::from(surface.specular_factor.0).extend(surface.glossiness_factor.0);
        let [diffuse, specular] = [surface.diffuse_factor.0.into(), specular].map(|it| it.clamp(Vec4::ZERO, Vec4::ONE));
        Self { diffuse, specular }
    }

    /// The base colour, metalness and roughness that look most like it.
    pub fn converted(self) -> ([f32; 4], f32, f32) {
        let diffuse = self.diffuse.xyz().max_element();
        let specular = self.specular.xyz().max_element();
        // Exporters leave the specular colour at its default of white beside a bright diffuse one. That is paint, and
        // no surface reflects more light than it gets.
        let possible = specular.min(1.0 - diffuse);
        let share = ((possible - diffuse - METAL_STARTS) / (METAL_ENDS - METAL_STARTS)).clamp(0.0, 1.0);
        let reflected = possible * share;
        // A base colour is split between the diffuse and the specular colour by the metalness, so this undoes that.
        let color = self.diffuse.xyz() + self.specular.xyz() * (reflected / specular.max(f32::MIN_POSITIVE));
        let metallic = reflected / (diffuse + reflected).max(f32::MIN_POSITIVE);
        (color.min(Vec3::ONE).extend(self.diffuse.w).into(), metallic, 1.0 - self.specular.w)
    }
}
