//! Levels of detail, and what happens when their lists are full.

use super::*;

/// A finely divided sphere around a cube, which shows through any crack or hole since back faces are culled.
fn shell(stage: &mut Stage, center: DVec3) -> EntityUuid {
    put(stage, Transform::at(center), Mesh::cube(1.0));
    put(stage, Transform::at(center), sphere(1.0, 128))
}

#[test]
fn detail_falls_with_distance_and_the_outline_stays_within_a_pixel() {
    let mut stage = empty_stage();
    put(&mut stage, Transform::default(), sphere(1.0, 128));
    (stage.frame.culling, stage.frame.mode) = (false, ViewMode::Detail);
    let mut nearer = 16128;
    for distance in [2.2, 8.0, 40.0] {
        (stage.frame.viewpoint, stage.frame.lod) = (looking(DVec3::Z * distance, 0.0, 0.0), true);
        let shot = stage.next_frame();
        let triangles = stage.renderer.stats().triangles_drawn;
        assert!(triangles < nearer, "{triangles} triangles at {distance} m");
        nearer = triangles;

        let radius = 45.0 / 30_f64.to_radians().tan() / (distance * distance - 1.0).sqrt();
        for (x, y) in (0..SIZE[0]).flat_map(|x| (0..SIZE[1]).map(move |y| (x, y))) {
            let beyond = (f64::from(x) - 79.5).hypot(f64::from(y) - 44.5) - radius;
            assert!(beyond.abs() < 1.0 || (beyond > 0.0) == (shot.pixel(x, y) == shot.pixel(0, 0)), "at {x}, {y}");
        }
    }
    stage.frame.lod = false;
    stage.next_frame();
    assert_eq!(stage.renderer.stats().triangles_drawn, 16128);
}

#[test]
fn no_cut_has_a_crack() {
    let mut stage = empty_stage();
    let sphere = shell(&mut stage, DVec3::ZERO);
    (stage.frame.size, stage.frame.culling) = ([256, 256], false);
    for step in 0..16 {
        let turn = DQuat::from_euler(EulerRot::YXZ, f64::from(step), 0.7 * f64::from(step), 0.0);
        let pose = Pose::new(turn * DVec3::Z * (1.0 + 0.15 * 1.3_f64.powi(step)), turn);
        stage.frame.viewpoint = Viewpoint::perspective(pose, 60.0, 0.1);
        stage.next_frame();
        assert_eq!(shown(&mut stage), [sphere], "at step {step}");
    }
}

fn shells(capacity: u32, limit: u32) -> (Stage, Vec<EntityUuid>) {
    let mut stage = empty_stage();
    let tuning = stage.renderer.tuning_mut();
    (tuning.meshlet_capacity, tuning.meshlet_limit) = (capacity, limit);
    // Small enough to stay inside the coarsest sphere.
    let spheres = [-2.5, 0.0, 2.5].map(|x| {
        put(&mut stage, Transform::at(DVec3::X * x), Mesh::cube(0.4));
        put(&mut stage, Transform::at(DVec3::X * x), sphere(1.0, 128))
    });
    stage.frame.lod = false;
    (stage, spheres.to_vec())
}

#[test]
fn full_lists_leave_no_hole_and_then_grow() {
    let roomy = shells(1 << 16, 1 << 16).0.settled();
    for capacity in [0, 1, 40, 700] {
        let (mut stage, spheres) = shells(capacity, 1 << 16);
        stage.next_frame();
        assert!(stage.renderer.stats().triangles_drawn < 16 * u64::from(capacity) + 400);
        assert_eq!(shown(&mut stage), spheres, "with room for {capacity}");
        assert_eq!(differing_pixels(&stage.settled(), &roomy, 0), 0, "with room for {capacity}");
    }
}

#[test]
fn lists_that_cannot_grow_get_less_detail() {
    for limit in [0, 30] {
        let (mut stage, spheres) = shells(0, limit);
        stage.settled();
        assert!(stage.renderer.stats().triangles_drawn < 16 * u64::from(limit) + 400);
        assert_eq!(shown(&mut stage), spheres, "with room for {limit}");
    }
}

#[test]
fn the_cluster_view_colours_large_meshes_and_leaves_small_ones_grey() {
    let mut stage = empty_stage();
    put(&mut stage, Transform::at(dvec3(-2.0, 0.0, 0.0)), sphere(1.0, 128));
    put(&mut stage, Transform::at(dvec3(2.0, 0.0, 0.0)), Mesh::cube(1.0));
    stage.frame.mode = ViewMode::Clusters;
    let shot = stage.next_frame();
    let saturation = |x| shot.pixel(x, 45).max_element() - shot.pixel(x, 45).min_element();
    assert!(saturation(48) > 30.0 && saturation(112) == 0.0);
    assert_ne!(shot.pixel(112, 45), shot.pixel(0, 0));
}
