//! Giving many instances new poses, on every core. Each part of the job has a range of instances to itself.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::task::{map_parts, part_length};

use super::changes::BoundingSphere;
use super::extent::ExtentChange;
use super::instance::{CASTS_SHADOWS, InstanceBounds, MOVING, PackedInstance};
use super::movers::FrameNumber;
use super::rays::MAX_LISTED_MOVES;
use super::{GpuScene, InstanceHandle, Move, OrientedBox};

/// When more instances than this move, each part lists one sphere around all its movers.
const MAX_LISTED_MOVERS: usize = 4096;
/// The earlier parts may fill the list of moves, or may find that nothing of theirs has moved. So a later one lists a few.
const LATE_PART_MOVES: usize = 128;

struct Part<'a> {
    moved: &'a [InstanceHandle],
    /// The number of the first instance of the three slices.
    first: usize,
    instances: &'a mut [PackedInstance],
    bounds: &'a mut [InstanceBounds],
    /// Empty if no rays are traced.
    boxes: &'a mut [Option<OrientedBox>],
    /// How many moves it may list for traced light.
    most_moves: usize,
}

/// What one part has changed.
struct Outcome {
    dirty: Vec<u32>,
    extent: ExtentChange,
    casters: Vec<BoundingSphere>,
    movers: Vec<BoundingSphere>,
    new_movers: Vec<u32>,
    moves: Vec<Move>,
}

impl GpuScene {
    /// Puts each of these instances at the pose of its entity's slot. None may be listed twice.
    pub fn move_instances(&mut self, moved: &mut [InstanceHandle], pose_at: impl Fn(Slot) -> Pose + Sync) {
        moved.sort_unstable();
        let (mut instances, mut bounds) = (&mut self.instances[..], &mut self.bounds[..]);
        let mut boxes = self.rays.as_mut().map_or(&mut [][..], |rays| &mut rays.boxes);
        let mut end = 0;
        let length = part_length(moved.len());
        let parts = moved.chunks(length).enumerate().map(|(number, moved)| {
            let first = std::mem::replace(&mut end, moved[moved.len() - 1].index() + 1);
            Part {
                moved,
                first,
                instances: take_front(&mut instances, end - first),
                bounds: take_front(&mut bounds, end - first),
                boxes: take_front(&mut boxes, end - first),
                most_moves: if number * length < MAX_LISTED_MOVES { length } else { LATE_PART_MOVES },
            }
        });
        let (extent, now) = (self.extent.begin_change(), self.movers.now);
        let outcomes = map_parts(parts, |part| {
            let mut outcome = part.run(&pose_at, extent, now);
            if moved.len() > MAX_LISTED_MOVERS && !outcome.movers.is_empty() {
                outcome.movers = vec![around_all(&outcome.movers)];
            }
            outcome
        });

        for Outcome { dirty, extent, casters, movers, new_movers, moves } in outcomes {
            self.changes.any |= !dirty.is_empty();
            self.changes.add_casters(&casters);
            self.changes.add_movers(&movers);
            self.extent.apply(extent);
            if !movers.is_empty() {
                self.movers.moved_at = now;
            }
            self.movers.is_stale |= !new_movers.is_empty();
            self.movers.instances.extend(new_movers);
            if let Some(rays) = &mut self.rays {
                rays.note_moves(&dirty, moves);
            }
            self.dirty.extend(dirty);
        }
    }
}

fn take_front<'a, T>(slice: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    slice.split_off_mut(..length.min(slice.len())).unwrap_or_default()
}

impl Part<'_> {
    fn run(self, pose_at: impl Fn(Slot) -> Pose, extent: ExtentChange, now: FrameNumber) -> Outcome {
        let mut outcome = Outcome {
            dirty: Vec::with_capacity(self.moved.len()),
            extent,
            casters: Vec::new(),
            movers: Vec::with_capacity(self.moved.len()),
            new_movers: Vec::new(),
            moves: Vec::new(),
        };
        for &handle in self.moved {
            let at = handle.index() - self.first;
            let (instance, bounds) = (&mut self.instances[at], &mut self.bounds[at]);
            let pose = pose_at(instance.slot());
            let (old, old_bounds) = (*instance, *bounds);
            instance.set_pose(pose);
            if *instance == old {
                continue;
            }
            if instance.rotation() != old.rotation() {
                bounds.turn(instance.rotation());
            }
            bounds.moved_at = now;
            outcome.dirty.push(handle.0);
            outcome.extent.replace(old_bounds.extent(&old), bounds.extent(instance));
            if let Some(oriented) = self.boxes.get_mut(at).and_then(Option::as_mut) {
                let before = std::mem::replace(oriented, bounds.oriented(pose));
                if outcome.moves.len() < self.most_moves {
                    outcome.moves.push([Some(before), Some(*oriented)]);
                }
            }

            let (before, after) = (old_bounds.sphere(&old), bounds.sphere(instance));
            if old.has(MOVING) {
                list_sweep(&mut outcome.movers, before, after);
            } else if old.has(CASTS_SHADOWS) && now.is_soon_after(old_bounds.moved_at) {
                instance.set_moving(true);
                outcome.new_movers.push(handle.0);
                outcome.casters.push(before);
                outcome.movers.push(after);
            } else if old.has(CASTS_SHADOWS) {
                list_sweep(&mut outcome.casters, before, after);
            }
        }
        outcome
    }
}

/// Lists where a caster was and where it is. One sphere does for a short move.
#[inline]
fn list_sweep(list: &mut Vec<BoundingSphere>, before: BoundingSphere, after: BoundingSphere) {
    let shift = (after.0 - before.0).as_vec3().length();
    if shift < after.1 / 4.0 {
        list.push((after.0, after.1 + shift));
    } else {
        list.extend([before, after]);
    }
}

fn around_all(spheres: &[BoundingSphere]) -> BoundingSphere {
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for &(center, radius) in spheres {
        // `min` would pass over a NaN, and forget what came before it.
        if center.is_nan() || radius.is_nan() {
            return (center, radius);
        }
        low = low.min(center - f64::from(radius));
        high = high.max(center + f64::from(radius));
    }
    (low.midpoint(high), ((low.distance(high) / 2.0) as f32).next_up())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sphere_holds_them_all_or_is_not_finite() {
        let [left, right] = [(DVec3::NEG_X * 9.0, 2.0), (DVec3::new(4.0, 7.0, -3.0), 0.5)];
        let (center, radius) = around_all(&[left, right]);
        assert!([left, right].iter().all(|it| it.0.distance(center) as f32 + it.1 <= radius));
        assert!(!around_all(&[left, (DVec3::NAN, 1.0), right]).0.is_finite());
    }
}
