//! The environment BRDF lookup table: the GGX lobe of brdf.glsl, integrated over the hemisphere for each view angle and
//! roughness.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4};
use half::f16;

/// Also in ambient.glsl.
pub(super) const SIDE: u32 = 32;
const SAMPLES: u32 = 128;

/// Columns run over the square root of the view's cosine, and rows over roughness, both from 0 to 1 inclusive.
pub(super) fn texels() -> Vec<[f16; 4]> {
    let last = (SIDE - 1) as f32;
    let samples: Vec<_> = spread_samples().collect();
    (0..SIDE * SIDE)
        .map(|i| integrate(((i % SIDE) as f32 / last).powi(2), (i / SIDE) as f32 / last, &samples))
        .map(|texel| texel.to_array().map(f16::from_f32))
        .collect()
}

/// Evenly spread pairs of a number from 0 to 1 and the sine and cosine of an angle.
fn spread_samples() -> impl Iterator<Item = (f32, (f32, f32))> {
    (0..SAMPLES).map(|i| ((i as f32 + 0.5) / SAMPLES as f32, (TAU * 0.618_034 * i as f32).sin_cos()))
}

/// The lobe reflects `f0 * x + y` of uniform light. Its mean direction is `z` times the normal, plus `w` times the part
/// of the mirror direction that lies along the surface.
fn integrate(n_dot_v: f32, roughness: f32, samples: &[(f32, (f32, f32))]) -> Vec4 {
    let n_dot_v = n_dot_v.clamp(1e-3, 0.999);
    let alpha = roughness.max(0.045).powi(2);
    let to_eye = Vec3::new(-(1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    // Visible normals are sampled from a spherical cap, in the space where the roughness is 1.
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched_eye = (to_eye * stretch).normalize();

    let mut albedo = 0.0;
    let mut grazing = 0.0;
    let mut direction = Vec3::ZERO;
    for &(share, (sin, cos)) in samples {
        let height = (1.0 - share) * (1.0 + stretched_eye.z) - stretched_eye.z;
        let ring = (1.0 - height * height).max(0.0).sqrt();
        let halfway = ((Vec3::new(ring * cos, ring * sin, height) + stretched_eye) * stretch).normalize();
        let to_light = (-to_eye).reflect(halfway);
        let cosine = to_light.z.max(0.0);
        let unshadowed = 2.0 * cosine / (cosine + (alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine).sqrt());
        albedo += unshadowed;
        grazing += unshadowed * (1.0 - to_eye.dot(halfway)).powi(5);
        direction += unshadowed * to_light;
    }
    let count = samples.len() as f32;
    Vec4::new((albedo - grazing) / count, grazing / count, direction.z / albedo, direction.x / albedo / -to_eye.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_cases_that_have_a_closed_form() {
        let samples: Vec<_> = spread_samples().collect();
        let fresnel = 0.5_f32.powi(5);
        assert!(integrate(0.5, 0.0, &samples).abs_diff_eq(Vec4::new(1.0 - fresnel, fresnel, 0.5, 1.0), 0.01));
        // Seen head on, the roughest lobe keeps 1 - ln 2 of the light.
        let rough = integrate(1.0, 1.0, &samples);
        assert!((rough.x + rough.y - (1.0 - std::f32::consts::LN_2)).abs() < 0.005, "{rough}");
    }
}
