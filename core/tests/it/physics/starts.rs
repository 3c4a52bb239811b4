//! Where players start.

use jarvig_core::component::Terrain;
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Join, PawnKind, PlayerId, Pose};

use super::kit::*;

#[test]
fn each_player_gets_the_start_of_its_number_and_faces_as_it_does() {
    for origin in ORIGINS {
        let group = swung(empty("Group", DVec3::NEG_Z * 9.0), yaw(90.0));
        let starts = [
            swung(start_at(DVec3::X * 5.0), yaw(180.0)),
            start_at(DVec3::X).child_of(group.uuid),
            placed(start_at(DVec3::ZERO), Pose::new(DVec3::Z * 3.0, yaw(-90.0) * DQuat::from_rotation_z(0.4))),
        ];
        let mut yard = Yard::new(origin, [floor(), group].into_iter().chain(starts));
        let expected =
            [(DVec3::X * -5.0, DVec3::Z), (dvec3(-9.0, 0.0, -1.0), DVec3::NEG_X), (DVec3::Z * 3.0, DVec3::X)];
        for (number, (feet, facing)) in (1..).zip(expected) {
            let player = yard.join(PawnKind::Walk);
            assert_eq!(player, PlayerId(number));
            assert_near!(yard.feet_of(player), feet, GAP);
            yard.run(10);
            let view = yard.world().view(player).unwrap().pose;
            assert_near!(view.position - origin, feet + DVec3::Y * 1.62, GAP);
            assert_near!(view.forward(), facing, 1e-6);
            assert_near!(view.rotation * DVec3::Y, DVec3::Y, 1e-6);
        }
    }
}

#[test]
fn further_players_reuse_the_starts_without_overlapping_or_leaving_the_room() {
    for origin in ORIGINS {
        // The first start is in the corner of two thin walls.
        let walls =
            [between("Wall", [-0.45, 0., -9.], [-0.4, 3., 9.]), between("Wall", [-9., 0., -0.45], [9., 3., -0.4])];
        let starts = [DVec3::ZERO, DVec3::X * 30.0];
        let mut yard = Yard::new(origin, [floor()].into_iter().chain(walls).chain(starts.map(start_at)));
        let players: Vec<_> = (0..16).map(|_| yard.join(PawnKind::Walk)).collect();
        for steps in [0, 60] {
            yard.run(steps);
            let feet: Vec<_> = players.iter().map(|&player| yard.feet_of(player)).collect();
            for (index, &here) in feet.iter().enumerate() {
                assert_near!(here, starts[index % 2], 4.0, "for player {index}");
                assert_near!(here.y, 0.0, GAP, "for player {index}");
                assert!(index % 2 == 1 || here.x.min(here.z) > -0.101, "player {index} is beyond a wall, at {here}");
                assert!(feet[..index].iter().all(|other| other.distance(here) > 2.0 * RADIUS - 1e-3), "{feet:.2?}");
            }
        }
    }
}

#[test]
fn further_players_are_not_put_over_a_drop() {
    let walkway = between("Walkway", [-0.4, -1.0, -9.0], [0.4, 0.0, 9.0]);
    let mut yard = Yard::new(DVec3::ZERO, [walkway, start_at(DVec3::ZERO)]);
    let players: Vec<_> = (0..4).map(|_| yard.join(PawnKind::Walk)).collect();
    yard.run(40);
    players.into_iter().for_each(|player| assert_near!(yard.feet_of(player).y, 0.0, GAP, "for player {player}"));
}

#[test]
fn with_no_start_it_stands_below_the_startup_camera() {
    for origin in ORIGINS {
        let roof = between("Roof", [-9.0, 12.0, -9.0], [9.0, 13.0, 9.0]);
        let stage = between("Stage", [2.0, 0.0, 2.0], [6.0, 1.0, 6.0]);
        let cameras = [camera("Other", DVec3::Y), camera("Camera", dvec3(3.0, 9.0, 4.0))];
        let document = level(origin, [floor(), roof, stage].into_iter().chain(cameras));
        let mut yard = Yard::of(origin, with_startup_camera(document));
        yard.join(PawnKind::Walk);
        assert_near!(yard.feet(), dvec3(3.0, 1.0, 4.0), GAP);
    }
}

#[test]
fn with_no_start_and_no_startup_camera_it_begins_at_the_fixed_place() {
    for kind in [PawnKind::Fly, PawnKind::Walk] {
        let mut yard = Yard::new(DVec3::ZERO, [floor(), camera("Not named", dvec3(3.0, 9.0, 4.0))]);
        yard.join(kind);
        yard.run(60);
        assert_near!(yard.view().position, dvec3(0.0, 1.6, 8.0), 2.0 * GAP, "for {kind}");
        assert_near!(yard.view().forward(), DVec3::NEG_Z, 1e-9);
    }
}

#[test]
fn with_no_ground_below_the_fixed_place_a_walker_starts_where_there_is_some() {
    for (from, to) in [([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0]), ([20.0, 4.0, -30.0], [24.0, 5.0, -26.0])] {
        let mut yard = Yard::new(DVec3::ZERO, [between("Raft", from, to)]);
        yard.join(PawnKind::Walk);
        assert_grounded(&yard.hold(idle(), 120)[60..], "on a raft");
        assert_near!(yard.feet().y, to[1], GAP);
    }
}

#[test]
fn a_start_that_terrain_has_covered_is_moved_up_to_its_surface() {
    for depth in [0.2, 1.0, 1.7, 20.0] {
        let ground = empty("Ground", DVec3::Y * depth).with(Terrain::flat([8, 8], 1.0));
        assert_near!(Yard::walking(DVec3::ZERO, DVec3::ZERO, [ground]).feet(), DVec3::Y * depth, GAP);
    }
}

#[test]
fn a_host_can_choose_where_the_eye_starts() {
    let eye = Pose::new(dvec3(4.0, 7.0, -2.0), yaw(70.0) * DQuat::from_rotation_x(-0.4));
    for kind in [PawnKind::Fly, PawnKind::Walk] {
        let mut yard = Yard::new(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)]);
        yard.world_mut().join(Join::default().pawn(kind).eye(eye)).unwrap();
        assert_near!(yard.view().position, eye.position, 1e-6, "for {kind}");
        assert_near!(yard.view().forward(), eye.forward(), 1e-6, "for {kind}");
    }
}
