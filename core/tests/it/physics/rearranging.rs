//! Bodies that a game takes apart, puts together and moves during play.

use jarvig_core::component::{BodyKind, Joint, JointKind, RigidBody};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity, PlayerEvent};

use super::kit::*;

fn jointed(body: Entity, kind: JointKind, parent: &Entity, offset: DVec3) -> Entity {
    let joint = made(|it: &mut Joint| (it.kind, it.rest_translation, it.axis) = (kind, offset, DVec3::Z));
    placed(body, at(offset)).with(joint).child_of(parent.uuid)
}

#[test]
fn a_part_that_passes_to_an_earlier_body_still_collides() {
    let weightless = || undamped(|it| it.gravity_scale = 0.0);
    let first = empty("First", DVec3::Y * 2.0).with(weightless());
    let second = empty("Second", DVec3::Y * 2.0).with(weightless());
    let part = block("Part", DVec3::ZERO, DVec3::ONE).child_of(second.uuid);
    let mut yard = Yard::new(DVec3::ZERO, [floor(), first, second, part]);
    yard.run(1);
    let reparent = Edit::Reparent(yard.id("Part"), Some(yard.id("First")));
    yard.world_mut().apply([reparent]).unwrap();
    yard.update("First", |it: &mut RigidBody| it.gravity_scale = 1.0);
    yard.run(120);
    assert_near!(yard.position("Part").y, 0.5, GAP);
}

#[test]
fn the_parts_of_a_body_that_turns_dynamic_can_be_pushed() {
    let body = empty("Body", dvec3(0.0, 0.5, -2.0)).with(kinematic());
    let part = block("Part", DVec3::ZERO, DVec3::ONE).child_of(body.uuid);
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), body, part]);
    yard.update("Body", |it: &mut RigidBody| it.kind = BodyKind::Dynamic);
    yard.hold(forward(), 90);
    assert!(yard.position("Body").z < -4.0, "it is at {}", yard.position("Body"));
}

#[test]
fn a_crane_that_is_moved_by_hand_drags_no_link_of_its_chain() {
    let crane = empty("Crane", DVec3::Y * 20.0).with(kinematic());
    let floating = |name| crate_at(name, DVec3::ZERO).with(undamped(|it| it.gravity_scale = 0.0));
    let upper = placed(floating("Upper"), at(DVec3::NEG_Y * 2.0)).child_of(crane.uuid);
    let lower = placed(floating("Lower"), at(DVec3::NEG_Y * 2.0)).child_of(upper.uuid);
    let mut yard = Yard::new(DVec3::ZERO, [crane, upper, lower]);
    for _ in 0..30 {
        yard.shift("Crane", DVec3::X * 0.1);
        yard.run(1);
    }
    assert_near!(yard.position("Lower"), DVec3::Y * 16.0, 1e-9);
}

#[test]
fn a_teleport_takes_joints_along() {
    for kind in [JointKind::Hinge, JointKind::Universal] {
        for is_body in [false, true] {
            let post = empty("Post", DVec3::Y * 5.0);
            let post = if is_body { post.with(undamped(|it| it.gravity_scale = 0.0)) } else { post };
            let door = crate_at("Door", DVec3::ZERO).with(undamped(|it| it.gravity_scale = 0.0));
            let door = jointed(door, kind, &post, DVec3::X * 2.0);
            let mut yard = Yard::new(DVec3::ZERO, [post, door]);
            yard.run(5);
            yard.shift("Post", DVec3::Z * 100.0);
            for _ in 0..10 {
                yard.run(1);
                assert_near!(yard.position("Door"), dvec3(2.0, 5.0, 100.0), GAP, "{kind:?}, {is_body}");
                assert_near!(yard.body("Door").velocity, DVec3::ZERO, 0.1, "{kind:?}, {is_body}");
            }
        }
    }
}

#[test]
fn a_joint_follows_the_arm_that_it_hangs_from() {
    let base = empty("Base", DVec3::Y * 9.0).with(kinematic());
    let arm = empty("Arm", DVec3::X).child_of(base.uuid);
    let lamp = jointed(crate_at("Lamp", DVec3::ZERO), JointKind::Ball, &arm, DVec3::NEG_Y);
    let mut yard = Yard::new(DVec3::ZERO, [base, arm, lamp]);
    yard.run(60);
    yard.shift("Arm", DVec3::X);
    yard.run(120);
    assert_near!(yard.position("Lamp"), dvec3(2.0, 8.0, 0.0), GAP);
}

#[test]
fn a_kinematic_crate_that_a_walker_carries_is_not_in_its_way() {
    let held = block("Held", dvec3(0.0, 1.0, -0.6), DVec3::ONE).with(kinematic());
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor()]);
    let pawn = yard.pawn();
    yard.spawn(held.child_of(pawn));
    assert_still(&yard.hold(idle(), 30), "holding a crate");
    yard.hold(forward(), 60);
    assert!(yard.feet().z < -3.5, "it came to {}", yard.feet());
}

#[test]
fn a_solid_that_was_once_far_below_does_not_delay_a_respawn() {
    let shot = block("Shot", DVec3::NEG_Y * 5000.0, DVec3::ONE);
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), shot]);
    yard.destroy("Shot");
    yard.shift("Player", DVec3::NEG_Y * 60.0);
    yard.run(1);
    assert_eq!(yard.world().player_events(), [PlayerEvent::Respawned(PLAYER)]);
}

#[test]
fn a_wall_that_moves_as_its_parent_becomes_a_body_is_part_of_that_body() {
    let group = empty("Group", DVec3::Y * 3.0);
    let wall = block("Wall", DVec3::ZERO, DVec3::ONE).child_of(group.uuid);
    let mut yard = Yard::new(DVec3::ZERO, [floor(), group, wall, ball_at("Ball", dvec3(20.0, 0.5, 0.0))]);
    yard.run(1);
    let group = yard.id("Group");
    yard.world_mut().insert(group, undamped(|_| {})).unwrap();
    yard.shift("Wall", DVec3::X);
    yard.run(120);
    assert_near!(yard.position("Wall"), dvec3(1.0, 0.5, 0.0), GAP);
}
