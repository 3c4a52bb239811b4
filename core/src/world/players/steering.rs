//! Turns a player's input into its pawn's facing and wish to move, and gives the pawn's eye.

use glam::{DQuat, DVec2, DVec3, dvec3};

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Flyer, RigidBody, Walker};
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;

const MAX_PITCH: f64 = 89_f64.to_radians();
/// Far more than any device gives, and small enough to square.
const MAX_ACTION: f64 = 1e6;

/// A direction to look in, in radians: to the left of -Z, and up.
#[derive(Clone, Copy, Default)]
pub(super) struct Facing {
    pub yaw: f64,
    pub pitch: f64,
}

impl Facing {
    pub fn of(rotation: DQuat) -> Self {
        // The right-hand side still shows the yaw when looking straight up or down.
        let right = rotation * DVec3::X;
        let pitch = (rotation * DVec3::NEG_Z).y.clamp(-1.0, 1.0).asin();
        Self { yaw: (-right.z).atan2(right.x), pitch }.turned(DVec2::ZERO)
    }

    fn of_pawn(pawn: EntityRef) -> Self {
        let facing = Self::of(pawn.pose().rotation);
        pawn.get::<Walker>().map_or(facing, |walker| Self { pitch: walker.pitch_rad, ..facing })
    }

    fn turned(self, look: DVec2) -> Self {
        Self { yaw: self.yaw - look.x, pitch: (self.pitch - look.y).clamp(-MAX_PITCH, MAX_PITCH) }
    }

    fn upright(self) -> DQuat {
        DQuat::from_rotation_y(self.yaw)
    }

    fn rotation(self) -> DQuat {
        self.upright() * DQuat::from_rotation_x(self.pitch)
    }
}

/// Where a pawn looks from, after this much more `Look`.
pub(super) fn eye(pawn: EntityRef, look: DVec2) -> Pose {
    let pose = pawn.pose();
    let walker = pawn.get::<Walker>().map(|walker| walker.eye_height_m);
    let Some(height) = walker.or_else(|| Some(pawn.get::<Flyer>()?.eye_height_m)) else { return pose };
    Pose::new(pose.position + DVec3::Y * height, Facing::of_pawn(pawn).turned(look).rotation())
}

pub(super) fn steer(world: &mut RuntimeWorld, player_index: usize, pawn: EntityUuid) {
    let player = &world.players()[player_index];
    let Some(entity) = world.entity(pawn) else { return };
    let input = player.input();
    let look = input.vector("Look");
    let facing = Facing::of_pawn(entity).turned(look);
    let position = entity.pose().position;
    let stick = input.vector("Move").clamp(DVec2::splat(-MAX_ACTION), DVec2::splat(MAX_ACTION));
    let direction = dvec3(stick.x, 0.0, -stick.y);
    let speed = |walk, sprint| if input.held("Sprint") { sprint } else { walk };

    let rotation = if let Some(old) = entity.get::<Walker>() {
        let new = Walker {
            wish_velocity: facing.upright() * direction.clamp_length_max(1.0) * speed(old.speed, old.sprint_speed),
            jump: old.jump || player.pressed("Jump"),
            pitch_rad: facing.pitch,
            ..old.clone()
        };
        world.world.scene.replace_component(entity.slot(), new);
        facing.upright()
    } else if let Some(old) = entity.get::<Flyer>() {
        let up = DVec3::Y * input.axis("MoveUp").clamp(-MAX_ACTION, MAX_ACTION);
        let direction = (facing.rotation() * direction + up).clamp_length_max(1.0);
        let new = Flyer { wish_velocity: direction * speed(old.speed, old.sprint_speed), ..old.clone() };
        world.world.scene.replace_component(entity.slot(), new);
        facing.rotation()
    } else {
        return;
    };
    if look != DVec2::ZERO {
        world.set_pose(pawn, Pose::new(position, rotation)).ok();
    }
}

// A pawn has at most one of the components below, so most of these updates find nothing to change.

pub(super) fn halt(world: &mut RuntimeWorld, pawn: EntityUuid) {
    world.update(pawn, |it: &mut Walker| *it = Walker { wish_velocity: DVec3::ZERO, jump: false, ..*it }).ok();
    world.update(pawn, |it: &mut Flyer| it.wish_velocity = DVec3::ZERO).ok();
}

/// Puts a pawn down at rest.
pub(super) fn place(world: &mut RuntimeWorld, pawn: EntityUuid, position: DVec3, facing: Facing) {
    let stand =
        |it: &mut Walker| *it = Walker { velocity: DVec3::ZERO, grounded: false, pitch_rad: facing.pitch, ..*it };
    let stop = |it: &mut RigidBody| *it = RigidBody { velocity: DVec3::ZERO, angular_velocity: DVec3::ZERO, ..*it };
    let walks = world.update(pawn, stand).is_ok();
    world.update(pawn, stop).ok();
    world.set_pose(pawn, Pose::new(position, if walks { facing.upright() } else { facing.rotation() })).ok();
}
