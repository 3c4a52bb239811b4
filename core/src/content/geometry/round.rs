//! Surfaces of revolution about the Y axis: the sphere and the capsule.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::MeshData;

const CAPSULE_SEGMENTS: u32 = 24;
/// The bands of triangles in each hemisphere of a capsule.
const CAPSULE_END_BANDS: u32 = 6;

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

/// A smooth surface whose `bands + 1` rings run from pole to pole. `vertex(ring, segment)` gives the position, the
/// normal and V.
///
/// The first column is duplicated at the UV seam, with U = 0 and U = 1, so that no triangle wraps around the texture.
fn smooth(bands: u32, segments: u32, vertex: impl Fn(u32, u32) -> (DVec3, DVec3, f32)) -> MeshData {
    let mut mesh = MeshData::default();
    for ring in 0..=bands {
        // Each triangle at a pole has a tip of its own, above the middle of its base.
        let shift = match ring {
            0 => -0.5,
            _ if ring == bands => 0.5,
            _ => 0.0,
        };
        for segment in 0..=segments {
            let (position, normal, v) = vertex(ring, segment);
            mesh.push_vertex(position, normal, [(segment as f32 + shift) / segments as f32, v]);
        }
    }
    mesh.indices =
        band_triangles(bands, segments).flatten().map(|(ring, segment)| ring * (segments + 1) + segment).collect();
    mesh
}

pub(super) fn smooth_sphere(radius: f64, segments: u32, rings: u32) -> MeshData {
    smooth(rings, segments, |ring, segment| {
        let normal = unit_point(ring, rings, segment, segments);
        (normal * radius, normal, ring as f32 / rings as f32)
    })
}

pub(super) fn flat_sphere(radius: f64, segments: u32, rings: u32) -> MeshData {
    let mut mesh = MeshData::default();
    for corners in band_triangles(rings, segments) {
        mesh.push_facet(corners.map(|(ring, segment)| unit_point(ring, rings, segment, segments) * radius));
    }
    mesh
}

/// Two hemispheres whose equators are `height` apart, joined by one band. V follows the distance along the surface.
pub(super) fn capsule(radius: f64, height: f64) -> MeshData {
    let rings = 2 * CAPSULE_END_BANDS;
    if height == 0.0 {
        return smooth_sphere(radius, CAPSULE_SEGMENTS, rings);
    }
    smooth(rings + 1, CAPSULE_SEGMENTS, |ring, segment| {
        let (ring, drop) = if ring <= CAPSULE_END_BANDS { (ring, 0.0) } else { (ring - 1, height) };
        let normal = unit_point(ring, rings, segment, CAPSULE_SEGMENTS);
        let from_top = PI * radius * f64::from(ring) / f64::from(rings) + drop;
        (normal * radius + DVec3::Y * (height / 2.0 - drop), normal, (from_top / (PI * radius + height)) as f32)
    })
}
