//! Picking, hiding, the outline and the grid.

use jarvig_core::Edit;
use jarvig_core::glam::Vec3;

use super::*;
use crate::stage::downwards;

fn two_cubes(offset: DVec3) -> (Stage, [EntityUuid; 2]) {
    let mut stage = empty_stage();
    stage.frame.viewpoint.pose.position += offset;
    let cubes = [-1.5, 1.5].map(|x| put(&mut stage, Transform::at(offset + DVec3::X * x), Mesh::cube(1.0)));
    (stage, cubes)
}

#[test]
fn a_pick_gives_the_entity_and_the_exact_point_even_far_from_the_origin() {
    let offset = dvec3(1e9 + 0.123, -7.0, 3e8);
    let (mut stage, [left, right]) = two_cubes(offset);
    assert_eq!(picked(&mut stage, MIDDLE), None);
    stage.next_frame();

    let pick = stage.renderer.pick(&stage.world.extract(), [105, 40]).unwrap().unwrap();
    let metres_per_pixel = 4.5 * 30_f64.to_radians().tan() / 45.0;
    let expected = offset + dvec3(25.5 * metres_per_pixel, 4.5 * metres_per_pixel, 0.5);
    assert!(pick.entity == right && pick.position.distance(expected) < 1e-4, "{pick:?}");
    assert_eq!([[54, 45], MIDDLE, [9999, 0]].map(|pixel| picked(&mut stage, pixel)), [Some(left), None, None]);

    let snapshot = stage.world.extract();
    assert_eq!(stage.renderer.pick_rect(&snapshot, [80, 89], [0, 0]).unwrap(), [left]);
    assert_eq!(stage.renderer.pick_rect(&snapshot, [54, 45], [u32::MAX; 2]).unwrap(), [left, right]);
    assert_eq!(stage.renderer.pick(&SceneWorld::new_session().extract(), [54, 45]).unwrap(), None);
}

#[test]
fn an_entity_stays_hidden_through_delete_and_undo_and_hides_no_other() {
    let (mut stage, [left, right]) = two_cubes(DVec3::ZERO);
    stage.renderer.set_hidden(&[left]);
    stage.next_frame();
    assert_eq!(shown(&mut stage), [right]);

    stage.edit(Edit::Delete(left));
    let newcomer = put(&mut stage, Transform::default(), Mesh::cube(1.0));
    stage.next_frame();
    assert_eq!(picked(&mut stage, MIDDLE), Some(newcomer));

    assert!(stage.world.undo() && stage.world.undo());
    stage.next_frame();
    assert_eq!(shown(&mut stage), [right]);
    stage.renderer.set_hidden(&[]);
    stage.next_frame();
    assert_eq!(shown(&mut stage), [left, right]);
}

#[test]
fn the_outline_runs_around_the_selection_and_goes_with_it() {
    let (mut stage, [left, _]) = two_cubes(DVec3::ZERO);
    stage.frame.overlays.selection_color = [255, 0, 0];
    let plain = stage.settled();
    stage.renderer.set_selection(&[left]);
    let outlined = stage.next_frame();
    let red_in_column = |x| (0..SIZE[1]).filter(|&y| outlined.pixel(x, y) == Vec3::X * 255.0).count();
    assert!((2..=4).contains(&red_in_column(54)) && red_in_column(105) == 0);
    assert_eq!(outlined.pixel(54, 45), plain.pixel(54, 45));
    stage.renderer.set_selection(&[]);
    assert_eq!(differing_pixels(&stage.next_frame(), &plain, 0), 0);
}

#[test]
fn the_grid_shows_on_a_floor_in_its_plane_and_not_through_what_stands_on_it() {
    let mut stage = empty_stage();
    put(&mut stage, Transform::default(), Mesh::floor(20.0, 20.0));
    put(&mut stage, Transform::at(dvec3(-1.0, 0.5, 1.0)), Mesh::cube(1.0));
    // Twenty pixels to a metre, with the origin in the middle of pixel (40, 40).
    stage.frame.size = [81, 81];
    stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(DVec3::Y * 9.0, downwards()), 4.05, 0.1, 20.0);
    let plain = stage.settled();
    stage.frame.overlays.ground_grid = true;
    let gridded = stage.next_frame();
    for (x, y, on_a_line) in [(60, 30, true), (30, 20, true), (50, 30, false), (20, 60, false), (40, 30, true)] {
        assert_eq!(gridded.pixel(x, y) != plain.pixel(x, y), on_a_line, "at {x}, {y}");
    }
}

#[test]
fn the_grid_follows_its_step_and_stands_out_on_a_dark_ground_and_on_a_bright_one() {
    let mut stage = empty_stage();
    put(&mut stage, Transform::default(), Mesh::floor(20.0, 20.0));
    stage.frame.size = [81, 81];
    stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(DVec3::Y * 9.0, downwards()), 4.05, 0.1, 20.0);
    stage.frame.preview_sun = true;
    for exposure_ev in [-6.0, -2.0, 0.0, 3.0] {
        stage.frame.exposure_ev = exposure_ev;
        stage.frame.overlays.ground_grid = false;
        let plain = stage.settled();
        stage.frame.overlays.ground_grid = true;
        for (step_m, shows_halves) in [(0.5, true), (1.0, false), (f64::NAN, false)] {
            stage.frame.overlays.grid_step_m = step_m;
            let gridded = stage.next_frame();
            let contrast = |x| (gridded.pixel(x, 25) - plain.pixel(x, 25)).abs().max_element();
            assert!(contrast(60) > 35.0, "{} at {exposure_ev} EV", contrast(60));
            assert_eq!(contrast(50) > 10.0, shows_halves, "{} at {exposure_ev} EV", contrast(50));
        }
    }
}

#[test]
fn the_outline_has_a_dark_rim_on_a_bright_background() {
    let (mut stage, [left, _]) = two_cubes(DVec3::ZERO);
    put(&mut stage, Transform::at(DVec3::Z * -11.0), Mesh::cube(20.0));
    stage.frame.preview_sun = true;
    stage.frame.exposure_ev = 6.0;
    let plain = stage.settled();
    stage.renderer.set_selection(&[left]);
    let outlined = stage.next_frame();
    let is_darkened = |y: &u32| outlined.pixel(54, *y).max_element() < 0.6 * plain.pixel(54, *y).max_element();
    assert_eq!((0..SIZE[1]).filter(is_darkened).count(), 2);
}

#[test]
fn a_plan_shows_nothing_above_its_cut_and_has_a_line_at_each_step() {
    let mut stage = empty_stage();
    let floor = put(&mut stage, Transform::default(), Mesh::floor(20.0, 20.0));
    put(&mut stage, Transform::at(DVec3::Y * 3.0), Mesh::floor(20.0, 20.0));
    put(&mut stage, Transform::at(dvec3(-1.0, 0.5, 1.0)), Mesh::cube(1.0));
    stage.frame.size = [81, 81];
    stage.frame.mode = jarvig_render::ViewMode::BaseColor;
    stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(DVec3::Y * 9.0, downwards()), 4.05, 7.5, 500.0);
    stage.frame.overlays.depth_cues = true;
    let plan = stage.settled();
    assert_eq!(picked(&mut stage, [60, 20]), Some(floor));
    let on_floor = plan.pixel(60, 60).x;
    assert!(plan.pixel(20, 60).x > on_floor, "what is higher is brighter");
    assert_eq!((0..81).filter(|&x| plan.pixel(x, 60).x < 0.6 * on_floor).count(), 2);
}

#[test]
fn a_settled_picture_costs_nothing_more() {
    let (mut stage, [left, _]) = two_cubes(DVec3::ZERO);
    stage.settled();
    stage.edit(Edit::Rename(left, "Renamed".to_owned()));
    assert!(stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap().settled);
    stage.move_to(left, DVec3::Y);
    assert!(!stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap().settled);
}
