//! Surfaces of revolution about the Y axis: the sphere and the capsule.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::MeshData;

const CAPSULE_SEGMENTS: u32 = 8;
/// The bands of triangles in each hemisphere of a capsule.
const CAPSULE_END_BANDS: u32 = 3;

/// A point on the unit sphere. The copies of a pole, and the first and last columns, are equal bit for bit, so that
/// the surface is watertight for the simplifier and for rays.
fn unit_point(ring: u32, rings: u32, segment: u32, segments: u32) -> DVec3 {
    if ring == 0 || ring == rings {
        return if ring == 0 { DVec3::Y } else { DVec3::NEG_Y };
    }
    let (across, up) = (PI * f64::from(ring) / f64::from(rings)).sin_cos();
    let (z, x) = (TAU * f64::from(segment % segments) / f64::from(segments)).sin_cos();
    DVec3::new(across * x, up, across * z)
}

/// The (ring, segment) corners of the triangles that join `bands + 1` rings, the first and last being poles.
fn band_triangles(bands: u32, segments: u32) -> impl Iterator<Item = [(u32, u32); 3]> {
    debug_assert!(bands >= 2 && segments >= 3, "too few divisions to enclose a volume");
    (0..bands).flat_map(move |ring| {
        (0..segments).flat_map(move |segment| {
            let upper = (ring > 0).then_some([(ring, segment), (ring, segment + 1), (ring + 1, segment)]);
            let lower =
                (ring + 1 < bands).then_some([(ring, segment + 1), (ring + 1, segment + 1), (ring + 1, segment)]);
            upper.into_iter().chain(lower)
        })
    })
}

/// A flat-shaded mesh whose corners are `point(ring, segment)`.
fn faceted(bands: u32, segments: u32, point: impl Fn(u32, u32) -> DVec3) -> MeshData {
    let mut mesh = MeshData::default();
    for corners in band_triangles(bands, segments) {
        mesh.push_facet(corners.map(|(ring, segment)| point(ring, segment)));
    }
    mesh
}

/// The first column is duplicated at the UV seam, with U = 0 and U = 1, so that no triangle wraps around the texture.
pub(super) fn smooth_sphere(radius: f64, segments: u32, rings: u32) -> MeshData {
    let mut mesh = MeshData::default();
    for ring in 0..=rings {
        // Each triangle at a pole has a tip of its own, above the middle of its base.
        let shift = match ring {
            0 => -0.5,
            _ if ring == rings => 0.5,
            _ => 0.0,
        };
        for segment in 0..=segments {
            let normal = unit_point(ring, rings, segment, segments);
            let uv = [(segment as f32 + shift) / segments as f32, ring as f32 / rings as f32];
            mesh.push_vertex(normal * radius, normal, uv);
        }
    }
    mesh.indices =
        band_triangles(rings, segments).flatten().map(|(ring, segment)| ring * (segments + 1) + segment).collect();
    mesh
}

pub(super) fn flat_sphere(radius: f64, segments: u32, rings: u32) -> MeshData {
    faceted(rings, segments, |ring, segment| unit_point(ring, rings, segment, segments) * radius)
}

/// Two hemispheres whose equators are `height` apart, joined by one band.
pub(super) fn capsule(radius: f64, height: f64) -> MeshData {
    let rings = 2 * CAPSULE_END_BANDS;
    faceted(rings + 1, CAPSULE_SEGMENTS, |ring, segment| {
        let (ring, lift) = if ring <= CAPSULE_END_BANDS { (ring, height / 2.0) } else { (ring - 1, -height / 2.0) };
        unit_point(ring, rings, segment, CAPSULE_SEGMENTS) * radius + DVec3::Y * lift
    })
}
