//! Culling may change the time that a frame takes, and nothing else.

use jarvig_core::component::{DirectionalLight, Light};
use jarvig_render::internal::Rasteriser;

use super::*;
use crate::stage::downwards;

#[test]
fn every_frame_of_a_flight_with_cuts_is_the_same_without_culling() {
    let mut culled = crowd(14);
    let mut plain = Stage::of(SceneWorld::from_document(&culled.world.to_document()), culled.frame.clone());
    plain.frame.culling = false;
    let above = Viewpoint::orthographic(Pose::new(dvec3(0.0, 30.0, 0.0), downwards()), 25.0, 0.1, 100.0);
    let flight = (0..6).map(|step| looking(dvec3(1.5 * f64::from(step), 0.3, 2.0), 4.0 * f64::from(step), -3.0));
    let cuts = [looking(dvec3(1.0, 0.3, 0.0), 0.0, 0.0), looking(dvec3(1.0, 0.3, -2.0), 0.0, 0.0), above];
    for viewpoint in flight.chain(cuts).chain([looking(dvec3(-30.0, 8.0, 30.0), -45.0, -15.0)]) {
        (culled.frame.viewpoint, plain.frame.viewpoint) = (viewpoint, viewpoint);
        assert_eq!(differing_pixels(&culled.next_frame(), &plain.next_frame(), 0), 0, "from {viewpoint:?}");
    }
}

#[test]
fn shadows_are_the_same_without_culling() {
    let mut stage = crowd(6);
    let mut sun = Light::default();
    sun.shadow_resolution = 128;
    stage.add(Transform::default().rotated(DQuat::from_rotation_x(-0.4)), DirectionalLight(sun));
    (stage.frame.mode, stage.frame.viewpoint) = (ViewMode::Direct, looking(dvec3(0.0, 6.0, -3.0), 10.0, -50.0));
    let culled = stage.next_frame();
    stage.frame.culling = false;
    assert_eq!(differing_pixels(&culled, &stage.next_frame(), 0), 0);
}

#[test]
fn what_a_wall_hides_is_not_drawn_until_the_very_frame_in_which_the_wall_goes() {
    let mut stage = empty_stage();
    let wall = put(&mut stage, Transform::default().scaled(dvec3(40.0, 40.0, 0.2)), Mesh::cube(1.0));
    let behind = [sphere(1.0, 48), Mesh::cube(1.0)].into_iter().zip([-1.5, 1.5]);
    let behind: Vec<_> = behind.map(|(mesh, x)| put(&mut stage, Transform::at(dvec3(x, 0.0, -3.0)), mesh)).collect();
    stage.next_frame();
    stage.next_frame();
    assert_eq!((stage.renderer.stats().triangles_drawn, stage.renderer.stats().cluster_candidates), (12, 0));

    stage.move_to(wall, dvec3(0.0, 0.0, 50.0));
    stage.next_frame();
    assert_eq!(shown(&mut stage), behind);
}

#[test]
fn clusters_are_culled_one_by_one() {
    let mut stage = empty_stage();
    stage.frame.lod = false;
    put(&mut stage, Transform::default(), sphere(2.0, 128));
    stage.next_frame();
    assert_eq!(stage.renderer.stats().triangles_drawn, 16128);
    stage.next_frame();
    assert!(stage.renderer.stats().triangles_drawn < 16128 * 9 / 10, "{:?}", stage.renderer.stats());
}

#[test]
fn the_number_of_commands_does_not_depend_on_the_number_of_props() {
    let commands = |side| {
        let mut stage = crowd(side);
        stage.renderer.tuning_mut().rasteriser = Rasteriser::Hybrid;
        stage.next_frame();
        let stats = stage.renderer.stats();
        assert_eq!(stats.instances, u64::from(side * side + 2));
        (stats.draw_calls, stats.dispatches)
    };
    assert_eq!(commands(2), commands(40));
    assert_eq!(commands(2).0, 2);
}

#[test]
fn a_frozen_cut_can_be_looked_at_from_elsewhere() {
    let mut stage = empty_stage();
    let ahead = put(&mut stage, Transform::default(), sphere(1.0, 128));
    let behind = put(&mut stage, Transform::at(dvec3(0.0, 0.0, 9.0)), Mesh::cube(1.0));
    stage.settled();
    let frozen_triangles = stage.renderer.stats().triangles_drawn;

    stage.frame.freeze_cut = true;
    stage.frame.viewpoint = looking(dvec3(20.0, 0.0, 4.0), 90.0, 0.0);
    stage.next_frame();
    assert_eq!(shown(&mut stage), [ahead]);
    assert_eq!(stage.renderer.stats().triangles_drawn, frozen_triangles);

    stage.frame.freeze_cut = false;
    stage.next_frame();
    assert_eq!(shown(&mut stage), [ahead, behind]);
    assert!(stage.renderer.stats().triangles_drawn < frozen_triangles);
}
