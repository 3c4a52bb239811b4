//! Motion, which may be lost because newer motion follows. It is rounded, and stands alone.

use glam::{DQuat, DVec3, I64Vec3};
use serde::{Deserialize, Serialize};

use super::{NetId, Placement};
use crate::format::binary::{Malformed, in_one_piece, read, write, write_short};
use crate::level::component::transform::{POSITION_STEP_M, ROTATION_STEP};
use crate::level::pose::Pose;

/// One packet of motion.
#[derive(Serialize, Deserialize)]
pub struct Snapshot<'a> {
    pub epoch: u32,
    /// Ticks count from the world's start, and go on while the game is paused.
    pub tick: u64,
    /// Only in a tick's first packet.
    pub progress: Option<Progress>,
    /// What positions may be relative to, in steps: where the client's player is.
    pub origin: [i64; 3],
    /// One [`Moved`] after another.
    #[serde(serialize_with = "in_one_piece")]
    pub motion: &'a [u8],
}

/// How far the server has got with a client's input.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub world_tick: u64,
    pub is_paused: bool,
    /// The number of the last command that has arrived. They count from 1.
    pub received: u64,
    /// The number of the last that a step has taken.
    pub applied: u64,
    /// The fewest commands that have lately been waiting.
    pub spare: u8,
    /// The pawn that the client is to predict.
    pub pawn: Option<PawnState>,
}

/// A pawn after the last command that was applied.
#[derive(Serialize, Deserialize)]
pub struct PawnState {
    pub id: NetId,
    pub placement: Placement,
    /// Its motion fields, exactly.
    pub fields: Vec<u8>,
    /// What it stands on, if that may have moved.
    pub ground: Option<GroundState>,
    /// The body that it is pushing, and the position of that.
    pub pushed: Option<(NetId, [f64; 3])>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GroundState {
    pub id: NetId,
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    /// How fast it lifts the pawn, which adds to a jump.
    pub lift_speed: f64,
}

/// An entity that is moving, with its pose in its parent's frame.
pub struct Moved<Fields> {
    pub id: NetId,
    pub placement: Placement,
    position: I64Vec3,
    rotation: [u8; 5],
    /// Its other streamed fields.
    pub fields: Fields,
}

const IS_RELATIVE: u64 = 1;
const HAS_FIELDS: u64 = 2;
/// An entity's key holds those flags, then its placement, and then its id.
const PLACEMENT_SHIFT: u32 = 2;
const ID_SHIFT: u32 = PLACEMENT_SHIFT + Placement::COUNT.ilog2();

impl<Fields: AsRef<[u8]>> Moved<Fields> {
    pub fn new(id: NetId, placement: Placement, pose: Pose, fields: Fields) -> Self {
        Self { id, placement, position: Snapshot::steps(pose.position), rotation: pack_rotation(pose.rotation), fields }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.position.as_dvec3() * POSITION_STEP_M, unpack_rotation(self.rotation))
    }

    pub fn write(&self, origin: I64Vec3, out: &mut Vec<u8>) {
        // A root is usually near the player, and a child near its parent.
        let relative = self.position.wrapping_sub(origin);
        let size = |steps: I64Vec3| steps.to_array().map(i64::unsigned_abs).into_iter().max();
        let is_relative = size(relative) < size(self.position);
        let fields = self.fields.as_ref();
        let flags = u64::from(is_relative) * IS_RELATIVE + u64::from(!fields.is_empty()) * HAS_FIELDS;
        let position = if is_relative { relative } else { self.position };
        let key = self.id.0 << ID_SHIFT | u64::from(self.placement.0) << PLACEMENT_SHIFT | flags;
        // Four numbers of at most ten bytes, and the rotation.
        write_short::<45>(&(key, position.to_array(), self.rotation), out);
        if !fields.is_empty() {
            write(fields, out);
        }
    }
}

impl<'a> Snapshot<'a> {
    /// A position in whole steps.
    pub fn steps(position: DVec3) -> I64Vec3 {
        (position / POSITION_STEP_M).round().as_i64vec3()
    }

    pub fn moved(&self) -> Result<Vec<Moved<&'a [u8]>>, Malformed> {
        let mut input = self.motion;
        let mut moved = Vec::new();
        while !input.is_empty() {
            let (key, position, rotation): (u64, [i64; 3], [u8; 5]) = read(&mut input)?;
            let origin = if key & IS_RELATIVE == 0 { I64Vec3::ZERO } else { self.origin.into() };
            let fields = if key & HAS_FIELDS == 0 { &[][..] } else { read(&mut input)? };
            let placement = Placement((key >> PLACEMENT_SHIFT) as u8 % Placement::COUNT);
            let position = origin.wrapping_add(position.into());
            moved.push(Moved { id: NetId(key >> ID_SHIFT), placement, position, rotation, fields });
        }
        Ok(moved)
    }
}

const PART_BITS: u32 = 12;
const PART_ZERO: f64 = (1 << (PART_BITS - 1)) as f64;

/// The "smallest three": the largest part of a unit quaternion follows from the others, so only its index is sent.
fn pack_rotation(rotation: DQuat) -> [u8; 5] {
    let parts = rotation.to_array();
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(3);
    let code = |index: usize| (parts[index] * parts[largest].signum() / ROTATION_STEP + PART_ZERO).round() as u64;
    let smallest = (0..4).filter(|&index| index != largest);
    let bits = smallest.rev().fold(0, |bits, index| bits << PART_BITS | code(index)) << 2 | largest as u64;
    std::array::from_fn(|index| bits.to_le_bytes()[index])
}

fn unpack_rotation(bytes: [u8; 5]) -> DQuat {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let largest = (bits & 3) as usize;
    let mut parts = [0.0; 4];
    for (index, shift) in (0..4).filter(|&index| index != largest).zip((2..).step_by(PART_BITS as usize)) {
        parts[index] = ((bits >> shift & ((1 << PART_BITS) - 1)) as f64 - PART_ZERO) * ROTATION_STEP;
    }
    parts[largest] = (1.0 - DQuat::from_array(parts).length_squared()).max(0.0).sqrt();
    DQuat::from_array(parts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;

    #[test]
    fn a_pose_arrives_within_a_millimetre_and_a_tenth_of_a_degree_anywhere() {
        let mut rng = Rng::new(1);
        for reach in [1.0, 1e3, 1e11] {
            for _ in 0..1000 {
                let mut point = |reach: f64| DVec3::from(std::array::from_fn(|_| rng.number(-reach..reach)));
                let pose = Pose::new(point(reach), DQuat::from_scaled_axis(point(4.0)));
                let origin = Snapshot::steps(pose.position + point(20.0));
                let mut motion = Vec::new();
                Moved::new(NetId(100_000), Placement(3), pose, []).write(origin, &mut motion);
                assert!(motion.len() <= 17, "{} bytes", motion.len());

                let snapshot = Snapshot { epoch: 1, tick: 1, progress: None, origin: origin.into(), motion: &motion };
                let arrived = snapshot.moved().unwrap()[0].pose();
                assert!(arrived.position.distance(pose.position) < 1e-3);
                assert!(arrived.rotation.angle_between(pose.rotation).to_degrees() < 0.1);
            }
        }
    }
}
