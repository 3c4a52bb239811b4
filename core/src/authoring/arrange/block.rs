//! Resizing a block or a shape, and insetting and bevelling a block, by dragging its handles.

use glam::DVec3;

use super::solid::Solid;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ParametricBlock, Transform};
use crate::level::edit::Edit;
use crate::level::edit::compose::{shifted, trim_rounding_error};
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::raycast::Ray;

/// A part of a block that can be pulled. Faces are 0 to 5 for +X, -X, +Y, -Y, +Z and -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockHandle {
    /// Moves this face, and so resizes the block.
    Face(usize),
    /// Sets the inset of this face.
    Inset(usize),
    /// Sets the bevel. The handle is at the corner with these signs, where true is positive.
    Bevel([bool; 3]),
}

/// A block or a shape as it was when a drag began. Each call gives edits for the whole drag so far.
pub struct BlockDrag {
    uuid: EntityUuid,
    pose: Pose,
    transform: Transform,
    solid: Solid,
}

impl BlockDrag {
    /// `None` unless the entity is a block, or a builtin mesh that has dimensions.
    pub fn new(entity: EntityRef) -> Option<Self> {
        let transform = entity.get::<Transform>()?.clone();
        Some(Self { uuid: entity.uuid(), pose: entity.pose(), transform, solid: Solid::of(entity)? })
    }

    /// Only a block has insets and a bevel, and a flat shape has no handles on its two large faces.
    pub fn has(&self, handle: BlockHandle) -> bool {
        match handle {
            BlockHandle::Face(face) => self.solid.has_length(face / 2),
            BlockHandle::Inset(_) | BlockHandle::Bevel(_) => matches!(&self.solid, Solid::Block(it) if it.takes_cuts()),
        }
    }

    /// The world position of a point of the block. Each coordinate of `unit` runs from -1 to 1 between opposite faces.
    pub fn point(&self, unit: DVec3) -> DVec3 {
        self.pose.transform_point(unit * self.solid.size_m() / 2.0 * self.transform.scale)
    }

    /// A ray in world space, from the handle along the direction that increases its [length](Self::length_m).
    pub fn track(&self, handle: BlockHandle) -> Ray {
        let (axis, sign) = handle.axis_and_sign();
        let (start, offset_m) = match handle {
            BlockHandle::Face(face) => (outward(face), 0.0),
            BlockHandle::Inset(face) => (outward(face) + DVec3::AXES[axis], self.length_m(handle)),
            BlockHandle::Bevel(signs) => (DVec3::from(signs.map(sign_of)), self.length_m(handle)),
        };
        let axis_in_world = self.pose.rotation * DVec3::AXES[axis] * sign;
        let scale = self.transform.scale[axis];
        Ray::new(self.point(start) + axis_in_world * scale * offset_m, axis_in_world * scale.signum())
    }

    /// The size, inset or bevel that this handle sets. The size of a block of a fixed shape includes its scale.
    pub fn length_m(&self, handle: BlockHandle) -> f64 {
        match (handle, &self.solid) {
            (BlockHandle::Face(face), Solid::Block(block)) if block.has_fixed_shape() => {
                (block.size_m * self.transform.scale.abs())[face / 2]
            }
            (BlockHandle::Face(face), solid) => solid.size_m()[face / 2],
            (BlockHandle::Inset(face), Solid::Block(block)) => block.inset_m[face],
            (BlockHandle::Bevel(_), Solid::Block(block)) => block.bevel_m,
            (_, Solid::Shape(_)) => 0.0,
        }
    }

    /// The edits that pull a handle this far along its track, clamped to the block's limits. `current` is the block's
    /// entity as the drag has left it so far.
    ///
    /// The block's children stay where they are in the world. So does the opposite face, unless `both_faces` is set.
    /// A block of a fixed shape is scaled, not resized.
    pub fn pull(&self, current: EntityRef, handle: BlockHandle, distance_m: f64, both_faces: bool) -> Vec<Edit> {
        let (axis, sign) = handle.axis_and_sign();
        let scale = self.transform.scale[axis];
        let distance_in_block = if scale == 0.0 { 0.0 } else { distance_m / scale.abs() };
        let length_plus =
            |by: f64| if by == 0.0 { self.length_m(handle) } else { trim_rounding_error(self.length_m(handle) + by) };
        let mut solid = self.solid.clone();
        let mut transform = self.transform.clone();
        let cut = |largest_m: f64| length_plus(distance_in_block).min(largest_m).max(0.0);
        match (handle, &mut solid) {
            (BlockHandle::Inset(face), Solid::Block(block)) => block.inset_m[face] = cut(block.largest_cut_m()),
            (BlockHandle::Bevel(_), Solid::Block(block)) => block.bevel_m = cut(block.largest_cut_m()),
            (BlockHandle::Face(_), Solid::Block(block)) if block.has_fixed_shape() && distance_m != 0.0 => {
                let wanted_m = length_plus(if both_faces { 2.0 * distance_m } else { distance_m });
                let length_m = wanted_m.clamp(ParametricBlock::MIN_SIZE_M, ParametricBlock::MAX_SIZE_M);
                transform.scale[axis] = trim_rounding_error(length_m / block.size_m[axis]).copysign(scale);
                if !both_faces {
                    let shift = DVec3::AXES[axis] * sign * scale.signum() * (length_m - self.length_m(handle)) / 2.0;
                    transform.translation = shifted(transform.translation, transform.pose().rotation * shift);
                }
            }
            (BlockHandle::Face(_), solid) if distance_in_block != 0.0 => {
                solid.set_length(
                    axis,
                    length_plus(if both_faces { 2.0 * distance_in_block } else { distance_in_block }),
                );
                if !both_faces {
                    let shift = DVec3::AXES[axis] * sign * scale * (solid.size_m() - self.solid.size_m()) / 2.0;
                    transform.translation = shifted(transform.translation, transform.pose().rotation * shift);
                }
            }
            _ => {}
        }

        // The children move by the opposite of the block's own movement.
        let current_translation = current.get::<Transform>().map_or(transform.translation, |it| it.translation);
        let child_shift = transform.pose().rotation.conjugate() * (current_translation - transform.translation);
        let children = current.children().filter_map(|child| {
            let mut child_transform = child.get::<Transform>()?.clone();
            child_transform.translation = shifted(child_transform.translation, child_shift);
            Some(Edit::SetComponent(child.uuid(), child_transform.into()))
        });
        let own = [Edit::SetComponent(self.uuid, solid.into()), Edit::SetComponent(self.uuid, transform.into())];
        own.into_iter().chain(children).collect()
    }
}

impl BlockHandle {
    /// The block's local axis along which the handle moves, and the sign of the direction that increases its length.
    fn axis_and_sign(self) -> (usize, f64) {
        match self {
            Self::Face(face) => (face / 2, outward(face).element_sum()),
            Self::Inset(face) => ((face / 2 + 1) % 3, -1.0),
            Self::Bevel([_, up, _]) => (1, -sign_of(up)),
        }
    }
}

fn outward(face: usize) -> DVec3 {
    DVec3::AXES[face / 2] * sign_of(face.is_multiple_of(2))
}

fn sign_of(positive: bool) -> f64 {
    if positive { 1.0 } else { -1.0 }
}
