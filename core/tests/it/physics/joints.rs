//! The five joints, each against a fixed parent, a dynamic one, and the world.

use jarvig_core::Pose;
use jarvig_core::component::{ComponentKind, Joint, JointKind, RigidBody};
use jarvig_core::glam::{DQuat, DVec3, dvec3};

use super::kit::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Parent {
    None,
    Static,
    Dynamic,
}

/// A weightless limb of 1 kg on a joint, whose parent and rest pose are both turned.
struct Rig {
    yard: Yard,
    parent: Parent,
    rest: Pose,
}

fn rigs(kind: JointKind, change: impl Fn(&mut Joint)) -> impl Iterator<Item = Rig> {
    let rest = Pose::new(dvec3(3.0, 1.0, 0.0), DQuat::from_rotation_z(0.6));
    let mut joint = made(change);
    (joint.kind, joint.rest_translation, joint.rest_rotation) = (kind, rest.position, rest.rotation);
    let cases =
        ORIGINS.into_iter().flat_map(|origin| [Parent::None, Parent::Static, Parent::Dynamic].map(|it| (origin, it)));
    cases.map(move |(origin, parent)| {
        println!("with the parent {parent:?}");
        let afloat = |mass_kg| undamped(|it| (it.mass_kg, it.gravity_scale, it.angular_damping) = (mass_kg, 0.0, 2.0));
        let mut base = swung(block("Base", DVec3::Z, DVec3::splat(2.0)), yaw(40.0));
        let mut limb = placed(block("Limb", DVec3::ZERO, DVec3::ONE), rest).with(afloat(1.0)).with(joint.clone());
        if parent == Parent::Dynamic {
            base.set(afloat(100.0));
        }
        limb.parent = (parent != Parent::None).then_some(base.uuid);
        Rig { yard: Yard::new(origin, [base, limb]), parent, rest }
    })
}

impl Rig {
    fn rest_in_world(&self) -> Pose {
        if self.parent == Parent::None { self.rest } else { self.yard.pose("Base") * self.rest }
    }

    /// Pulls and twists the limb for two seconds, and gives its pose. All three are relative to the rest pose.
    fn strain(&mut self, force: DVec3, torque: DVec3) -> Pose {
        let limb = self.yard.id("Limb");
        for _ in 0..120 {
            let frame = self.rest_in_world().rotation;
            self.yard.world_mut().apply_force(limb, frame * force).unwrap();
            self.yard.world_mut().apply_torque(limb, frame * torque).unwrap();
            self.yard.run(1);
        }
        self.yard.pose("Limb").relative_to(self.rest_in_world())
    }

    /// Twists the limb, and pulls at it too, which must not move it. Gives its turn as an axis times an angle.
    #[track_caller]
    fn twist(&mut self, torque: DVec3) -> DVec3 {
        let pose = self.strain(dvec3(1.0, -2.0, 1.0), torque);
        assert_near!(pose.position, DVec3::ZERO, 0.01);
        turn(pose)
    }
}

fn turn(pose: Pose) -> DVec3 {
    (pose.rotation * pose.rotation.w.signum()).to_scaled_axis()
}

#[test]
fn a_fixed_joint_holds_the_rest_pose() {
    for mut rig in rigs(JointKind::Fixed, |_| {}) {
        assert_near!(rig.twist(dvec3(1.0, 2.0, -1.0)), DVec3::ZERO, 0.01);
    }
}

#[test]
fn a_hinge_turns_about_its_axis_between_its_limits() {
    let axis = dvec3(0.0, 0.6, 0.8);
    for mut rig in rigs(JointKind::Hinge, |it| (it.axis, it.hinge_min_rad, it.hinge_max_rad) = (axis * 3.0, -0.4, 2.0))
    {
        assert_near!(rig.twist(axis + DVec3::X), axis * 2.0, 0.02);
        assert_near!(rig.twist(-axis), axis * -0.4, 0.02);
    }
}

#[test]
fn a_hinge_with_the_default_limits_goes_round_and_round() {
    for mut rig in rigs(JointKind::Hinge, |_| {}) {
        rig.twist(DVec3::Y * 2.0);
        assert_near!(rig.yard.body("Limb").angular_velocity.length(), 5.8, 0.3);
    }
}

#[test]
fn a_ball_joint_leans_within_a_cone() {
    for lean in [DVec3::X, DVec3::NEG_Z, dvec3(0.6, 0.0, 0.8)] {
        for mut rig in rigs(JointKind::Ball, |it| it.swing_rad = 0.5) {
            let axis = DQuat::from_scaled_axis(rig.twist(lean)) * DVec3::Y;
            assert_near!(axis.angle_between(DVec3::Y), 0.5, 0.03, "leaning about {lean}");
        }
    }
}

#[test]
fn a_ball_joint_twists_between_its_limits() {
    for mut rig in rigs(JointKind::Ball, |it| (it.swing_rad, it.twist_min_rad, it.twist_max_rad) = (0.5, -0.3, 0.8)) {
        assert_near!(rig.twist(DVec3::Y).y, 0.8, 0.03);
        assert_near!(rig.twist(DVec3::NEG_Y).y, -0.3, 0.03);
    }
}

#[test]
fn a_universal_joint_turns_about_each_of_its_axes_between_their_limits() {
    let limits = |it: &mut Joint| {
        (it.axis, it.secondary_axis) = (DVec3::Z, dvec3(0.0, 1.0, 0.5));
        (it.primary_min_rad, it.primary_max_rad, it.secondary_min_rad, it.secondary_max_rad) = (-0.2, 0.6, -0.5, 0.3);
    };
    for mut rig in rigs(JointKind::Universal, limits) {
        for (sign, primary, secondary) in [(1.0, 0.6, 0.3), (-1.0, -0.2, -0.5)] {
            let expected = DQuat::from_rotation_z(primary) * DQuat::from_rotation_y(secondary);
            assert_near!(rig.twist(dvec3(0.0, sign, sign)), expected.to_scaled_axis(), 0.04);
        }
    }
}

#[test]
fn a_prismatic_joint_slides_along_its_axis_between_its_limits() {
    for mut rig in rigs(JointKind::Prismatic, |it| (it.axis, it.linear_min_m, it.linear_max_m) = (DVec3::X, -0.25, 1.5))
    {
        for (sign, offset) in [(1.0, 1.5), (-1.0, -0.25)] {
            let pose = rig.strain(dvec3(4.0 * sign, 1.0, -1.0), DVec3::ONE);
            assert_near!(pose.position, DVec3::X * offset, 0.01);
            assert_near!(turn(pose), DVec3::ZERO, 0.01);
        }
    }
}

#[test]
fn a_stiff_joint_returns_to_rest() {
    for kind in [JointKind::Hinge, JointKind::Ball, JointKind::Universal] {
        for mut rig in rigs(kind, |it| (it.stiffness, it.damping) = (10.0, 2.0)) {
            let bent = rig.twist(DVec3::Y).y;
            assert!((0.05..1.0).contains(&bent), "a {kind:?} was bent by {bent}");
            assert_near!(rig.twist(DVec3::ZERO), DVec3::ZERO, 0.1 * bent, "for {kind:?}");
        }
    }
}

#[test]
fn stiffness_and_damping_are_in_newtons_and_metres() {
    for mut rig in rigs(JointKind::Prismatic, |it| (it.stiffness, it.damping) = (40.0, 12.0)) {
        assert_near!(rig.strain(DVec3::Y * 10.0, DVec3::ZERO).position, DVec3::Y * 0.25, 0.01);
    }
    for mut rig in rigs(JointKind::Hinge, |it| (it.stiffness, it.damping) = (4.0, 1.5)) {
        assert_near!(rig.twist(DVec3::Y), DVec3::Y * 0.25, 0.01);
    }
    // A parent that gives way would take some of the motion.
    for mut rig in rigs(JointKind::Prismatic, |it| it.damping = 40.0).filter(|rig| rig.parent != Parent::Dynamic) {
        assert_near!(rig.strain(DVec3::Y * 10.0, DVec3::ZERO).position, DVec3::Y * 0.5, 0.02);
    }
}

#[test]
fn a_body_that_is_put_elsewhere_is_pulled_back_as_far_as_its_joint_demands() {
    for mut rig in rigs(JointKind::Hinge, |_| {}) {
        rig.yard.shift("Limb", DVec3::X * 0.5);
        assert_near!(rig.strain(DVec3::ZERO, DVec3::ZERO).position, DVec3::ZERO, 0.01);
    }
}

#[test]
fn a_joint_can_be_changed_and_removed_during_play() {
    for mut rig in rigs(JointKind::Hinge, |it| it.hinge_max_rad = 0.2) {
        assert_near!(rig.twist(DVec3::Y).y, 0.2, 0.02);
        rig.yard.update("Limb", |it: &mut Joint| it.hinge_max_rad = 1.0);
        assert_near!(rig.twist(DVec3::Y).y, 1.0, 0.02);
        let limb = rig.yard.id("Limb");
        rig.yard.world_mut().remove(limb, ComponentKind::Joint).unwrap();
        assert!(rig.strain(DVec3::Y * 2.0, DVec3::ZERO).position.length() > 2.0);
    }
}

#[test]
fn a_limb_follows_a_parent_that_the_game_moves() {
    for mut rig in rigs(JointKind::Fixed, |_| {}).filter(|rig| rig.parent != Parent::None) {
        for _ in 0..30 {
            rig.yard.shift("Base", DVec3::X * 0.1);
            rig.yard.run(1);
        }
        assert_near!(rig.twist(DVec3::ZERO), DVec3::ZERO, 0.01);
        assert!(rig.yard.position("Base").x > 3.0);
    }
}

#[test]
fn a_chain_of_links_that_overlap_swings_down_and_holds_together() {
    for origin in ORIGINS {
        let mut links = vec![block("0", DVec3::Y * 9.0, DVec3::splat(0.5))];
        for number in 1..=6 {
            let joint = made(|it: &mut Joint| (it.kind, it.rest_translation) = (JointKind::Ball, DVec3::X * 0.5));
            let mut shape = collider(jarvig_core::component::ColliderShape::Box, dvec3(0.6, 0.1, 0.1));
            shape.center_m = DVec3::X * 0.25;
            let body = made(|it: &mut RigidBody| (it.linear_damping, it.angular_damping) = (1.5, 1.5));
            let link = empty(&number.to_string(), DVec3::X * 0.5).with(joint).with(shape).with(body);
            links.push(link.child_of(links[number - 1].uuid));
        }
        let mut yard = Yard::new(origin, links);
        yard.run(600);
        assert_near!(yard.position("6"), dvec3(0.5, 6.5, 0.0), 0.1);
    }
}

#[test]
fn a_joint_without_a_body_changes_nothing() {
    let post = block("Post", DVec3::Y * 2.0, DVec3::ONE).with(Joint::default());
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::X * 3.0, [floor(), post]);
    yard.run(30);
    assert_eq!(yard.position("Post"), DVec3::Y * 2.0);
}
