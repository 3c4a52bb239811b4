//! Builtin meshes and blocks.

use std::collections::HashMap;
use std::f64::consts::PI;

use jarvig_core::component::{Mesh, Shading};
use jarvig_core::glam::{DVec3, Vec2, Vec3, dvec3};
use jarvig_core::internal::geometry::{Bounds, MeshData, bounds, build, stand_in};
use jarvig_core::internal::snapshot::MeshSource;
use proptest::prelude::*;

use crate::generate;

fn block(size_m: DVec3, inset_m: [f64; 6], bevel_m: f64) -> MeshSource {
    MeshSource::Block { size_m, inset_m, bevel_m }
}

fn sphere(radius_m: f64, segments: u32, rings: u32, shading: Shading) -> Mesh {
    let mut mesh = Mesh::sphere(radius_m);
    if let Mesh::Sphere(sphere) = &mut mesh {
        (sphere.segments, sphere.rings, sphere.shading) = (segments, rings, shading);
    }
    mesh
}

fn built(mesh: Mesh) -> MeshData {
    build(&MeshSource::Mesh(mesh)).unwrap()
}

/// Positive if the triangles face outwards.
pub fn volume(mesh: &MeshData) -> f64 {
    mesh.triangles().map(|[a, b, c]| a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0).sum()
}

/// Whether each edge is met by one that runs the other way between the very same points.
pub fn is_closed(mesh: &MeshData) -> bool {
    let mut balance = HashMap::<_, i32>::new();
    for corners in mesh.triangles() {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&count| count == 0)
}

#[test]
fn each_mesh_has_the_triangles_of_the_format() {
    for (mesh, triangles, open) in [
        (Mesh::NearTriangle(Default::default()), 1, true),
        (Mesh::FarTriangle(Default::default()), 1, true),
        (Mesh::floor(2.0, 3.0), 2, true),
        (Mesh::panel(2.0, 3.0), 2, true),
        (Mesh::cube(1.0), 12, false),
        (Mesh::capsule(0.3, 1.0), 576, false),
        (sphere(1.0, 16, 12, Shading::Smooth), 2 * 16 * 11, false),
        (sphere(1.0, 16, 12, Shading::Flat), 2 * 16 * 11, false),
        (sphere(1.0, 0, 0, Shading::Smooth), 6, false),
    ] {
        let data = built(mesh.clone());
        assert_eq!((data.triangle_count(), data.two_sided, is_closed(&data)), (triangles, open, !open), "{mesh:?}");
        for ([a, b, c], corners) in data.triangles().zip(data.indices.chunks(3)) {
            let leans = |&vertex: &u32| (b - a).cross(c - a).dot(data.normals[vertex as usize].into()) > 0.0;
            assert!(corners.iter().all(leans), "{mesh:?} has a normal against its winding");
        }
        assert!(open || volume(&data) > 0.0, "{mesh:?} is inside out");
    }
}

#[test]
fn floor_and_panel_lie_as_the_format_says() {
    let floor = built(Mesh::floor(4.0, 6.0));
    for ((position, normal), uv) in floor.positions.iter().zip(&floor.normals).zip(&floor.uvs) {
        assert_eq!((*position, *normal), ([uv[0] * 4.0 - 2.0, 0.0, uv[1] * 6.0 - 3.0], [0.0, 1.0, 0.0]));
    }
    let panel = built(Mesh::panel(4.0, 6.0));
    assert_eq!((panel.bounds().max, panel.normals[0]), (Vec3::new(0.0, 2.0, 3.0), [1.0, 0.0, 0.0]));
}

#[test]
fn no_triangle_of_a_sphere_runs_back_across_the_texture() {
    let mesh = built(sphere(2.0, 64, 48, Shading::Smooth));
    for corners in mesh.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| Vec2::from(mesh.uvs[corners[corner] as usize]));
        assert!((a.max(b).max(c) - a.min(b).min(c)).x < 1.01 / 64.0);
    }
    assert!((volume(&mesh) / (4.0 / 3.0 * PI * 8.0) - 1.0).abs() < 0.005);
}

#[test]
fn a_bevel_cuts_every_edge_and_an_inset_sinks_its_side() {
    let size = dvec3(2.0, 3.0, 4.0);
    let plain = build(&block(size, [0.0; 6], 0.0)).unwrap();
    assert_eq!((plain.triangle_count(), volume(&plain)), (12, 24.0));

    // Twelve prisms go, less what they share at the eight corners, and each corner loses its tip.
    let bevelled = build(&block(size, [0.0; 6], 0.25)).unwrap();
    let cut = 2.0 * 0.25f64.powi(2) * size.element_sum() - 16.0 / 3.0 * 0.25f64.powi(3);
    assert_eq!(bevelled.triangle_count(), 44);
    assert!((volume(&bevelled) - (24.0 - cut)).abs() < 1e-6);

    // The top loses a frustum from 2 by 4 down to 1 by 3.
    let sunk = build(&block(size, [0.0, 0.0, 0.5, 0.0, 0.0, 0.0], 0.0)).unwrap();
    assert!((volume(&sunk) - (24.0 - 0.5 / 6.0 * (8.0 + 4.0 * 1.5 * 3.5 + 3.0))).abs() < 1e-6);
    assert!(sunk.positions.contains(&[0.5, 1.0, 1.5]));
}

#[test]
fn a_stand_in_fills_the_bounds_or_is_a_unit_cube() {
    let listed = Bounds { min: Vec3::new(-1.0, 0.0, 2.0), max: Vec3::new(3.0, 1.0, 4.0) };
    assert_eq!(stand_in(listed).bounds(), listed);
    assert_eq!(stand_in(Bounds::default()).bounds(), Bounds::centered(Vec3::splat(0.5)));
}

#[test]
fn normals_have_unit_length_at_every_order_of_magnitude() {
    for length in (-320..308).map(|exponent| 1.59 * 10f64.powi(exponent)) {
        let flat = [Mesh::floor(length, length), Mesh::floor(1.0, length), Mesh::panel(length, length)];
        for mesh in flat.into_iter().chain([sphere(length, 3, 2, Shading::Flat), Mesh::capsule(0.5, length)]) {
            assert!(built(mesh.clone()).normals.iter().all(|&normal| Vec3::from(normal).is_normalized()), "{mesh:?}");
        }
    }
}

fn any_length() -> impl Strategy<Value = f64> {
    use prop::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![-2.0..2.0, POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO]
}

proptest! {
    #![proptest_config(generate::config(256))]

    #[test]
    fn a_legal_block_is_closed_and_fills_its_box(
        size in prop::array::uniform3(0.05..50.0),
        cuts in prop::array::uniform7(prop_oneof![Just(0.0), 0.0..=0.45]),
    ) {
        let size = DVec3::from(size);
        let [bevel, insets @ ..] = cuts.map(|cut: f64| cut * size.min_element());
        let mesh = build(&block(size, insets, bevel)).unwrap();
        prop_assert!(is_closed(&mesh) && volume(&mesh) > 0.0);
        prop_assert_eq!(mesh.bounds(), Bounds::centered((size / 2.0).as_vec3()));
    }

    #[test]
    fn any_finite_parameters_give_finite_geometry_within_the_bounds(
        [a, b, c, d] in prop::array::uniform4(any_length()),
        segments in 0..12u32,
        rings in 0..12u32,
    ) {
        let round = [Shading::Smooth, Shading::Flat].map(|shading| sphere(a, segments, rings, shading));
        let meshes = [Mesh::cube(a), Mesh::floor(a, b), Mesh::panel(a, b), Mesh::capsule(a, b)].into_iter().chain(round);
        for source in meshes.map(MeshSource::Mesh).chain([block(dvec3(a, b, c), [d, a, 0.0, b, d, c], d)]) {
            let (mesh, bounds) = (build(&source).unwrap(), bounds(&source).unwrap());
            prop_assert!(bounds.max.length_squared().is_finite());
            prop_assert_eq!(bounds.union(mesh.bounds()), bounds);
            prop_assert!(mesh.normals.iter().all(|&normal| Vec3::from(normal).is_normalized()));
            prop_assert!(mesh.uvs.as_flattened().iter().chain(mesh.positions.as_flattened()).all(|part| part.is_finite()));
        }
    }
}
