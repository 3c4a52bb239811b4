//! Joints: each holds a dynamic body to its parent, about the joint's rest pose.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3};
use rapier3d_f64::parry::mass_properties::MassProperties;
use rapier3d_f64::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, PairFilterContext, PhysicsHooks,
    RigidBodyBuilder, RigidBodyHandle, SolverFlags,
};

use super::{Bodies, in_reach, is_near, tuning};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Joint, JointKind};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::limits::PHYSICS_REACH_M;
use crate::world::physics::convert::{to_pose, to_vector};
use crate::world::physics::sync::Owners;

/// Joints are solved this many more times than contacts, so that a chain does not stretch.
const EXTRA_ITERATIONS: usize = 8;
/// The mass of the cross in a universal joint, as a share of its body's.
const CROSS_SHARE: f64 = 0.1;
/// A spring or a damper this strong is as good as rigid.
const MAX_SPRING: f64 = 1e15;

pub struct Attachment {
    joint: Joint,
    /// The body or pawn above it, or else its parent.
    holder: Option<EntityUuid>,
    /// Its parent's pose in that.
    mount: Pose,
    /// `None` until rapier has the joint.
    link: Option<Link>,
}

struct Link {
    /// The body, pawn or entity that it hangs from, and does not collide with.
    holder: Option<Slot>,
    /// The rapier body that it is joined to.
    base: RigidBodyHandle,
    /// Whether `base` only stands in for a parent that is no body, and has to follow it.
    has_anchor: bool,
    /// The piece between the two hinges of a universal joint.
    cross: Option<RigidBodyHandle>,
    joint: ImpulseJointHandle,
}

impl Bodies {
    /// `carrier` is the nearest body or pawn above the entity.
    pub(super) fn sync_joint(&mut self, entity: EntityRef, joint: Option<&Joint>, carrier: Option<EntityRef>) {
        let slot = entity.slot();
        let joint = joint.filter(|joint| in_reach(joint.rest_translation));
        let holder = carrier.or(entity.parent()).map(EntityRef::uuid);
        let mount = carrier.map_or(Pose::IDENTITY, |carrier| entity.parent_pose().relative_to(carrier.pose()));
        let is_current = match (self.attachments.get(&slot), joint) {
            (Some(old), Some(joint)) => old.joint == *joint && old.holder == holder && is_near(old.mount, mount),
            (old, joint) => old.is_none() && joint.is_none(),
        };
        if is_current {
            // A joint's helper bodies have to come along.
            let teleported = self.attachments.get_mut(&slot).filter(|_| self.teleported.contains(&slot));
            if let Some(link) = teleported.and_then(|attachment| attachment.link.take()) {
                self.unlink(link);
                self.has_stale_joints = true;
            }
            return;
        }
        self.detach(slot);
        self.attachments
            .extend(joint.map(|joint| (slot, Attachment { joint: joint.clone(), holder, mount, link: None })));
        // Only the colliders of jointed bodies ask whether to collide.
        self.reshaped.insert(slot);
    }

    pub(super) fn detach(&mut self, slot: Slot) {
        if let Some(link) = self.attachments.remove(&slot).and_then(|attachment| attachment.link) {
            self.unlink(link);
        }
    }

    fn unlink(&mut self, link: Link) {
        self.rapier.remove_impulse_joint(link.joint);
        for helper in link.cross.into_iter().chain(link.has_anchor.then_some(link.base)) {
            self.rapier.remove_body(helper);
        }
    }

    /// Gives rapier the joints that it lacks, and those whose parent has become a body or ceased to be one.
    pub(super) fn attach_joints(&mut self, scene: &Scene, owners: &mut Owners) {
        if !std::mem::take(&mut self.has_stale_joints) && self.reshaped.is_empty() {
            return;
        }
        let mut attachments = std::mem::take(&mut self.attachments);
        for (&slot, attachment) in &mut attachments {
            let entity = scene.occupied_slot(slot);
            let owner = owners.above(entity).map(|(owner, _)| owner);
            let base = owner.and_then(|owner| self.by_slot.get(owner)).map(|body| body.handle);
            if attachment.link.as_ref().is_some_and(|link| base == (!link.has_anchor).then_some(link.base)) {
                continue;
            }
            if let Some(old) = attachment.link.take() {
                self.unlink(old);
            }
            attachment.link = self.link(entity, &attachment.joint, owner);
        }
        self.attachments = attachments;
    }

    fn link(&mut self, entity: EntityRef, joint: &Joint, owner: Option<Slot>) -> Option<Link> {
        let body = self.by_slot.get(entity.slot())?;
        let (handle, pose, mass) = (body.handle, body.pose, body.settings.mass_kg);
        let parent_pose = Some(entity.parent_pose()).filter(|pose| in_reach(pose.position))?;
        let rest = Pose::new(joint.rest_translation, joint.rest_rotation);
        let (base, rest_in_base, has_anchor) = match owner.and_then(|owner| self.by_slot.get(owner)) {
            Some(base) => (base.handle, parent_pose.relative_to(base.pose) * rest, false),
            None => (
                self.rapier.insert_body(RigidBodyBuilder::kinematic_position_based().pose(to_pose(parent_pose))),
                rest,
                true,
            ),
        };
        self.rapier.bodies[handle].set_additional_solver_iterations(EXTRA_ITERATIONS);

        let axes = axes_of(joint);
        let framed = |mut it: GenericJoint, first: Pose, second: Pose| {
            *it.set_local_frame1(to_pose(first)).set_local_frame2(to_pose(second))
        };
        let mut cross = None;
        let handle = if joint.kind == JointKind::Universal {
            // The cross starts turned about the first axis as far as the body is.
            let at_rest = parent_pose * rest * axes;
            let leaning = at_rest.rotation.conjugate() * (pose * axes).rotation * DVec3::Z;
            let turn = Pose::new(DVec3::ZERO, DQuat::from_rotation_x((-leaning.y).atan2(leaning.z)));
            let inertia = MassProperties::new(
                to_vector(DVec3::ZERO),
                mass * CROSS_SHARE,
                to_vector(DVec3::splat(mass * CROSS_SHARE)),
            );
            let builder = RigidBodyBuilder::dynamic().pose(to_pose(at_rest * turn));
            let middle = *cross.insert(
                self.rapier.insert_body(tuning::build(builder.gravity_scale(0.0).additional_mass_properties(inertia))),
            );
            let first = hinge(joint, joint.primary_min_rad, joint.primary_max_rad);
            self.rapier.insert_impulse_joint(base, middle, framed(first, rest_in_base * axes, Pose::IDENTITY));
            let x_to_y = Pose::new(DVec3::ZERO, DQuat::from_rotation_z(PI / 2.0));
            let second = hinge(joint, joint.secondary_min_rad, joint.secondary_max_rad);
            self.rapier.insert_impulse_joint(middle, handle, framed(second, x_to_y, axes * x_to_y))
        } else {
            self.rapier.insert_impulse_joint(base, handle, framed(constraint(joint), rest_in_base * axes, axes))
        };
        Some(Link { holder: owner.or(entity.parent().map(EntityRef::slot)), base, has_anchor, cross, joint: handle })
    }

    /// Moves each stand-in to where its parent now is.
    pub(super) fn move_anchors(&mut self, scene: &Scene) {
        for (&slot, attachment) in &self.attachments {
            let Some(link) = attachment.link.as_ref().filter(|link| link.has_anchor) else { continue };
            let pose = scene.occupied_slot(slot).parent_pose();
            if in_reach(pose.position) && *self.rapier.bodies[link.base].position() != to_pose(pose) {
                self.rapier.bodies[link.base].set_next_kinematic_position(to_pose(pose));
                if let Some(body) = self.by_slot.get(slot) {
                    self.rapier.wake_up(body.handle, true);
                }
            }
        }
    }
}

/// The frame whose X is the joint's axis, and whose Y is towards its second axis.
fn axes_of(joint: &Joint) -> Pose {
    let unit = |axis: DVec3| (axis / axis.abs().max_element()).try_normalize();
    let x = unit(joint.axis).unwrap_or(DVec3::X);
    let across = unit(joint.secondary_axis).map(|it| it.reject_from_normalized(x)).filter(|it| it.length() > 1e-6);
    let y = across.map_or_else(|| x.any_orthonormal_vector(), DVec3::normalize);
    Pose::new(DVec3::ZERO, DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
}

/// For every kind but Universal, which is two hinges.
fn constraint(joint: &Joint) -> GenericJoint {
    match joint.kind {
        JointKind::Fixed | JointKind::Universal => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
        JointKind::Hinge => hinge(joint, joint.hinge_min_rad, joint.hinge_max_rad),
        JointKind::Prismatic => {
            let mut slider = GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES);
            let limits = [joint.linear_min_m, joint.linear_max_m].map(|it| it.clamp(-PHYSICS_REACH_M, PHYSICS_REACH_M));
            slider.set_limits(JointAxis::LinX, limits);
            add_spring(&mut slider, JointAxis::LinX, joint);
            slider
        }
        JointKind::Ball => {
            let mut ball = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            limit_turn(&mut ball, joint.twist_min_rad, joint.twist_max_rad);
            if joint.swing_rad < PI {
                ball.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                ball.set_limits(JointAxis::AngY, [-1.0, joint.swing_rad]);
            }
            for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
                add_spring(&mut ball, axis, joint);
            }
            ball
        }
    }
}

fn hinge(joint: &Joint, min: f64, max: f64) -> GenericJoint {
    let mut hinge = GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
    limit_turn(&mut hinge, min, max);
    add_spring(&mut hinge, JointAxis::AngX, joint);
    hinge
}

/// Limits that span a whole turn are none, so that a wheel spins.
fn limit_turn(constraint: &mut GenericJoint, min: f64, max: f64) {
    if max - min < TAU - 1e-4 {
        let start = min % TAU;
        constraint.set_limits(JointAxis::AngX, [start, start + (max - min)]);
    }
}

fn add_spring(constraint: &mut GenericJoint, axis: JointAxis, joint: &Joint) {
    if joint.stiffness > 0.0 || joint.damping > 0.0 {
        constraint.set_motor_model(axis, MotorModel::ForceBased);
        constraint.set_motor_position(axis, 0.0, joint.stiffness.min(MAX_SPRING), joint.damping.min(MAX_SPRING));
    }
}

/// Keeps a jointed body from colliding with what it hangs from.
pub struct JointFilter<'a>(pub &'a BTreeMap<Slot, Attachment>);

impl PhysicsHooks for JointFilter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [first, second] = [pair.collider1, pair.collider2].map(|it| Slot::new(pair.colliders[it].user_data as u32));
        let holder = |slot| self.0.get(&slot)?.link.as_ref()?.holder;
        (holder(first) != Some(second) && holder(second) != Some(first)).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}
