//! Which pixels a triangle gets.

use jarvig_core::component::{Camera, Light, PointLight};
use jarvig_core::glam::Vec3;
use jarvig_render::RenderError;
use jarvig_render::internal::Rasteriser;

use super::*;
use crate::stage::downwards;

const RASTERISERS: [Rasteriser; 3] = [Rasteriser::Hardware, Rasteriser::Compute, Rasteriser::Hybrid];

/// The fixed-function rasteriser is somebody else's, so it is the reference for ours.
#[test]
fn the_compute_rasteriser_agrees_with_the_fixed_function_one() {
    let shots = RASTERISERS.map(|rasteriser| {
        let mut stage = crowd(8);
        stage.renderer.tuning_mut().rasteriser = rasteriser;
        let mut lamp = Light::default();
        (lamp.intensity, lamp.shadow_resolution) = (30.0, 256);
        stage.add(Transform::at(dvec3(0.0, 1.5, 3.0)), PointLight(lamp));
        let slanted = Pose::new(dvec3(0.0, 9.0, 9.0), DQuat::from_rotation_z(0.2) * DQuat::from_rotation_x(-0.8));
        let views = [
            (ViewMode::Normal, looking(dvec3(0.3, 0.5, 9.0), 20.0, -10.0)),
            // The near plane cuts the floor and the wall.
            (ViewMode::Normal, looking(dvec3(0.0, -0.96, -0.82), 80.0, -20.0)),
            (ViewMode::Normal, Viewpoint::orthographic(slanted, 20.0, 8.0, 19.0)),
            (ViewMode::Direct, looking(dvec3(0.3, 5.0, 9.0), 0.0, -40.0)),
        ];
        views.map(|view| {
            (stage.frame.mode, stage.frame.viewpoint) = view;
            stage.next_frame()
        })
    });
    for ours in &shots[1..] {
        for (view, (ours, reference)) in ours.iter().zip(&shots[0]).enumerate() {
            let differing = differing_pixels(ours, reference, 8);
            assert!(differing <= 14, "{differing} pixels differ in view {view}");
        }
    }
}

#[test]
fn a_floor_far_larger_than_the_view_has_no_gap_along_its_diagonal() {
    for rasteriser in RASTERISERS {
        let mut stage = empty_stage();
        stage.renderer.tuning_mut().rasteriser = rasteriser;
        stage.frame.culling = false;
        let floor = put(&mut stage, Transform::default(), Mesh::floor(2e4, 2e4));
        put(&mut stage, Transform::at(dvec3(0.0, -2.0, 0.0)).scaled(dvec3(500.0, 1.0, 500.0)), Mesh::cube(1.0));
        let above = Viewpoint::orthographic(Pose::new(DVec3::Y, downwards()), 9.0, 0.1, 10.0);
        let yaws = [0.0, 45.0, 44.0, 135.0, -45.0];
        for viewpoint in yaws.map(|yaw| looking(DVec3::Y, yaw, -35.0)).into_iter().chain([above]) {
            stage.frame.viewpoint = viewpoint;
            stage.next_frame();
            assert_eq!(shown(&mut stage), [floor], "{rasteriser:?} from {viewpoint:?}");
        }
    }
}

#[test]
fn closed_meshes_show_their_outside_however_they_are_mirrored() {
    let mut stage = empty_stage();
    let cube = put(&mut stage, Transform::default(), Mesh::cube(2.0));
    let plain = stage.next_frame();
    for scale in [[-1, 1, 1], [1, -1, -1], [-1, -1, -1]] {
        stage.set(cube, jarvig_core::component::ComponentKind::Transform, "scale", scale.to_vec());
        assert_eq!(differing_pixels(&stage.next_frame(), &plain, 1), 0, "scaled by {scale:?}");
        let pick = stage.renderer.pick(&stage.world.extract(), MIDDLE).unwrap().unwrap();
        assert!((pick.position.z - 1.0).abs() < 1e-4 && pick.normal.abs_diff_eq(Vec3::Z, 1e-4), "{pick:?}");
    }
    stage.frame.viewpoint = looking(DVec3::ZERO, 0.0, 0.0);
    stage.next_frame();
    assert_eq!(shown(&mut stage), []);
}

#[test]
fn open_meshes_have_two_sides() {
    let mut stage = empty_stage();
    put(&mut stage, Transform::default(), Mesh::floor(9.0, 9.0));
    for side in [1.0, -1.0] {
        stage.frame.viewpoint = looking(DVec3::Y * side, 0.0, -60.0 * side);
        stage.next_frame();
        let pick = stage.renderer.pick(&stage.world.extract(), MIDDLE).unwrap().unwrap();
        assert!(pick.normal.abs_diff_eq(Vec3::Y * side as f32, 1e-4), "{pick:?}");
    }
}

#[test]
fn of_two_coinciding_meshes_the_same_one_always_shows() {
    let mut stage = empty_stage();
    let [first, second] = [(); 2].map(|()| put(&mut stage, Transform::default(), Mesh::cube(2.0)));
    stage.next_frame();
    let winner = shown(&mut stage);
    assert_eq!(winner.len(), 1);
    // Showing them again gives each the other's place in the GPU's list.
    for visible in [false, true] {
        for entity in [first, second] {
            stage.set(entity, jarvig_core::component::ComponentKind::MeshRenderer, "visible", visible);
        }
        stage.next_frame();
    }
    assert_eq!(shown(&mut stage), winner);
}

#[test]
fn a_camera_fills_only_its_viewport_rectangle() {
    let mut stage = empty_stage();
    let wall = put(&mut stage, Transform::default().scaled(dvec3(90.0, 90.0, 1.0)), Mesh::cube(1.0));
    let mut camera = Camera::default();
    camera.viewport = [0.5, 0.0, 0.25, 0.5];
    stage.frame.viewpoint = Viewpoint::of_camera(stage.frame.viewpoint.pose, &camera);
    let shot = stage.next_frame();
    for (x, y, inside) in [(80, 0, true), (119, 44, true), (79, 0, false), (120, 44, false), (100, 45, false)] {
        assert_eq!(shot.pixel(x, y) != Vec3::ZERO, inside, "at {x}, {y}");
        assert_eq!(picked(&mut stage, [x, y]), inside.then_some(wall), "at {x}, {y}");
    }
}

#[test]
fn any_size_is_drawn_or_refused_and_the_renderer_goes_on() {
    let mut stage = crowd(2);
    let before = stage.next_frame();
    for size in [[0, 0], [1, 700], [3, 2], [513, 1]] {
        stage.frame.size = size;
        let shot = stage.next_frame();
        assert_eq!([shot.0.width, shot.0.height], size.map(|side| side.max(1)));
    }
    stage.frame.size = [u32::MAX, 9];
    let refusal = stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap_err();
    assert!(matches!(&refusal, RenderError::TooLarge(why) if why.contains("4294967295x9")), "{refusal}");
    stage.frame.size = SIZE;
    assert_eq!(differing_pixels(&stage.next_frame(), &before, 0), 0);
}

#[test]
fn absurd_but_legal_values_spoil_nothing_else() {
    let mut stage = empty_stage();
    let cube = put(&mut stage, Transform::default(), Mesh::cube(1.0));
    for mesh in [Mesh::cube(1.0), sphere(1.0, 32)] {
        for (place, scale) in [(3.0, 0.0), (3.0, 1e-300), (1e300, 1.0), (1e300, 1e200), (0.0, 1e300)] {
            put(&mut stage, Transform::at(DVec3::X * place).scaled(DVec3::splat(scale)), mesh.clone());
        }
    }
    for mesh in [Mesh::cube(1e300), sphere(0.0, 32), sphere(1e30, 32), sphere(1.0, 0), Mesh::floor(0.0, -1e300)] {
        put(&mut stage, Transform::at(DVec3::Y * 40.0), mesh);
    }
    for culling in [true, false] {
        stage.frame.culling = culling;
        stage.settled();
        assert_eq!(picked(&mut stage, MIDDLE), Some(cube));
    }
}

#[test]
fn any_viewpoint_settles_on_the_nearest_that_can_be_drawn() {
    let mut stage = empty_stage();
    let cube = put(&mut stage, Transform::at(DVec3::Z * -5.0), Mesh::cube(1.0));
    let unturned = |position| Pose { position, rotation: DQuat::IDENTITY };
    let turned = |rotation| Pose { position: DVec3::ZERO, rotation };
    for (viewpoint, sees_the_cube) in [
        (Viewpoint::perspective(Pose::IDENTITY, 0.0, 0.0), true),
        (Viewpoint::perspective(Pose::IDENTITY, f64::NAN, f32::NAN), true),
        (Viewpoint::perspective(Pose::IDENTITY, 180.0, 1e30), false),
        (Viewpoint::orthographic(Pose::IDENTITY, f64::NAN, 0.0, 9.0), true),
        (Viewpoint::perspective(unturned(DVec3::NAN), 60.0, 0.1), true),
        (Viewpoint::perspective(unturned(DVec3::INFINITY), 60.0, 0.1), false),
        (Viewpoint::perspective(turned(DQuat::NAN), 60.0, 0.1), true),
        (Viewpoint::perspective(turned(DQuat::from_xyzw(0.0, 0.0, 3.0, 4.0)), 60.0, 0.1), true),
    ] {
        stage.frame.viewpoint = viewpoint;
        assert!(stage.settles(), "{viewpoint:?}");
        assert_eq!(picked(&mut stage, MIDDLE), sees_the_cube.then_some(cube), "{viewpoint:?}");
    }
}
