//! The meshes of ramps, cylinders, cones, stairs and arches.

use std::f64::consts::PI;

use jarvig_core::LevelDocument;
use jarvig_core::component::{Shading, StairsMesh};
use jarvig_core::glam::Vec3;
use jarvig_core::internal::geometry::{Bounds, bounds};
use jarvig_core::limits::STAIR_STEPS;
use proptest::prelude::*;

use super::*;
use crate::generate;

const SHAPES: [fn(DVec3) -> Mesh; 5] = [Mesh::ramp, Mesh::cylinder, Mesh::cone, Mesh::stairs, Mesh::arch];

fn built(mesh: Mesh) -> MeshData {
    build(&MeshSource::Mesh(mesh)).unwrap()
}

#[test]
fn each_shape_has_the_volume_of_its_formula() {
    let size = dvec3(2.0, 3.6, 5.0);
    let whole = size.element_product();
    // An inscribed polygon of 32 sides has this much of its circle.
    let round = (PI / 16.0).sin() / (PI / 16.0) * PI / 4.0;
    let opening = 1.5 * (3.6 - 0.25 - 0.75) + round * 1.5 * 1.5 / 2.0;
    let volumes = [whole / 2.0, whole * round, whole * round / 3.0, whole * 21.0 / 40.0, whole - opening * size.z];
    for (make, expected) in SHAPES.into_iter().zip(volumes) {
        assert_volume(&built(make(size)), expected, 1e-4);
    }
}

#[test]
fn ramps_and_stairs_rise_towards_negative_z() {
    for mesh in [Mesh::ramp(DVec3::splat(2.0)), Mesh::stairs(DVec3::splat(2.0))] {
        assert!(built(mesh).positions.iter().all(|&[_, y, z]| y < 1.0 || z < -0.8));
    }
}

#[test]
fn stairs_find_their_steps_unless_they_are_told() {
    let count = |height: f64, steps: u32| {
        let mut stairs = StairsMesh::default();
        stairs.size_m.y = height;
        stairs.steps = steps;
        stairs.step_count()
    };
    assert_eq!([0.01, 0.3, 1.8, 3.0, 1000.0].map(|height| count(height, 0)), [1, 2, 10, 17, STAIR_STEPS]);
    assert_eq!(count(3.0, 5), 5);
}

#[test]
fn round_sides_are_smooth_and_caps_are_flat() {
    let cylinder = built(Mesh::cylinder(DVec3::splat(2.0)));
    for (&position, &normal) in cylinder.positions.iter().zip(&cylinder.normals) {
        let [position, normal] = [position, normal].map(Vec3::from);
        assert!(normal.abs_diff_eq(position.with_y(0.0), 1e-6) || normal == Vec3::Y * position.y);
    }
    let capsule = built(Mesh::capsule(0.5, 2.0));
    for (&position, &normal) in capsule.positions.iter().zip(&capsule.normals) {
        let on_axis = Vec3::Y * position[1].clamp(-1.0, 1.0);
        assert!(Vec3::from(normal).abs_diff_eq((Vec3::from(position) - on_axis) * 2.0, 1e-6));
    }
}

#[test]
fn a_shape_needs_version_101_and_a_size_within_its_limits() {
    for make in SHAPES {
        let mut world = SceneWorld::new_session();
        for size in [0.0, 1001.0, f64::NAN] {
            let entity = shape("Shape", Transform::default(), make(dvec3(1.0, size, 1.0)));
            let error = world.apply("Create", [Edit::Create(entity)]).unwrap_err();
            assert!(error.to_string().contains("size_m"), "{error}");
        }
        assert!(world.format_version() < 101);
        add(&mut world, shape("Shape", Transform::default(), make(dvec3(1.0, 2.0, 3.0))));
        let document = world.to_document();
        let read = LevelDocument::parse(&document.to_bytes()).unwrap();
        assert_eq!(read.format_version(), 101);
        assert!(read.to_bytes() == document.to_bytes());
    }
}

#[test]
fn resizing_clamps_and_leaves_other_meshes_alone() {
    for make in SHAPES {
        let mut mesh = make(DVec3::ONE);
        mesh.resize(dvec3(-1.0, 2.0, 1e9));
        assert_eq!(mesh.size_m(), Some(dvec3(Mesh::MIN_SIZE_M, 2.0, Mesh::MAX_SIZE_M)));
    }
    let mut ball = Mesh::sphere(1.0);
    ball.resize(DVec3::ONE);
    assert_eq!((ball.size_m(), ball), (None, Mesh::sphere(1.0)));
}

proptest! {
    #![proptest_config(generate::config(256))]

    #[test]
    fn any_legal_shape_is_closed_faces_out_and_fills_its_box(
        kind in 0..SHAPES.len(),
        exponents in prop::array::uniform3(prop_oneof![Just(-2.0), Just(3.0), -2.0..3.0, -0.5..1.0]),
        count in 3..40u32,
        thickness_m in 0.01..3.0,
        shading in prop_oneof![Just(Shading::Smooth), Just(Shading::Flat)],
    ) {
        let size = DVec3::from(exponents.map(|exponent| 10f64.powf(exponent)));
        let mut mesh = SHAPES[kind](size);
        match &mut mesh {
            Mesh::Cylinder(it) => (it.segments, it.shading) = (count, shading),
            Mesh::Cone(it) => (it.segments, it.shading) = (count, shading),
            Mesh::Stairs(it) => it.steps = count - 2,
            Mesh::Arch(it) => (it.segments, it.thickness_m) = (count - 1, thickness_m),
            _ => {}
        }
        let data = built(mesh.clone());
        prop_assert!(is_closed(&data) && volume(&data) > 0.0);
        assert_normals_face_out(&data);
        prop_assert!(data.uvs.as_flattened().iter().all(|uv| (0.0..=1.0).contains(uv)));
        let whole = Bounds::centered((size / 2.0).as_vec3());
        prop_assert_eq!((data.bounds(), bounds(&MeshSource::Mesh(mesh))), (whole, Some(whole)));
    }
}
