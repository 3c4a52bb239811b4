//! Shaping a block by its handles.

use glam::DVec3;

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
    Face(usize),
    Inset(usize),
    /// At the corner with these signs, where true is positive.
    Bevel([bool; 3]),
}

/// A block as it stood when a drag began. Each call gives edits for the whole drag so far.
pub struct BlockDrag {
    uuid: EntityUuid,
    pose: Pose,
    transform: Transform,
    block: ParametricBlock,
}

impl BlockDrag {
    /// `None` unless the entity is a block.
    pub fn new(entity: EntityRef) -> Option<Self> {
        let (transform, block) = (entity.get::<Transform>()?.clone(), entity.get::<ParametricBlock>()?.clone());
        Some(Self { uuid: entity.uuid(), pose: entity.pose(), transform, block })
    }

    /// A point of the block in the world, where each coordinate runs from -1 to 1 between its faces.
    pub fn point(&self, unit: DVec3) -> DVec3 {
        self.pose.transform_point(unit * self.block.size_m / 2.0 * self.transform.scale)
    }

    /// Where a handle is, and the direction in which pulling it makes its length greater.
    pub fn track(&self, handle: BlockHandle) -> Ray {
        let (axis, sign) = handle.axis_and_sign();
        let (start, slid_m) = match handle {
            BlockHandle::Face(face) => (outward(face), 0.0),
            BlockHandle::Inset(face) => (outward(face) + DVec3::AXES[axis], self.block.inset_m[face]),
            BlockHandle::Bevel(signs) => (DVec3::from(signs.map(sign_of)), self.block.bevel_m),
        };
        let along = self.pose.rotation * DVec3::AXES[axis] * sign;
        let scale = self.transform.scale[axis];
        Ray::new(self.point(start) + along * scale * slid_m, along * scale.signum())
    }

    /// The size, inset or bevel that this handle sets.
    pub fn length_m(&self, handle: BlockHandle) -> f64 {
        match handle {
            BlockHandle::Face(face) => self.block.size_m[face / 2],
            BlockHandle::Inset(face) => self.block.inset_m[face],
            BlockHandle::Bevel(_) => self.block.bevel_m,
        }
    }

    /// Pulls a handle this far along its track, as far as the block's limits allow. `now` is the block's entity.
    ///
    /// The opposite face stays where it is, unless `both_faces`, and so do the block's children.
    pub fn pull(&self, now: EntityRef, handle: BlockHandle, distance_m: f64, both_faces: bool) -> Vec<Edit> {
        let (axis, sign) = handle.axis_and_sign();
        let scale = self.transform.scale[axis];
        let pulled = if scale == 0.0 { 0.0 } else { distance_m / scale.abs() };
        let longer =
            |by: f64| if by == 0.0 { self.length_m(handle) } else { trim_rounding_error(self.length_m(handle) + by) };
        let (mut block, mut transform) = (self.block.clone(), self.transform.clone());
        let cut = longer(pulled).min(block.largest_cut_m()).max(0.0);
        match handle {
            BlockHandle::Inset(face) => block.inset_m[face] = cut,
            BlockHandle::Bevel(_) => block.bevel_m = cut,
            BlockHandle::Face(_) => {
                let mut size_m = block.size_m;
                size_m[axis] = longer(if both_faces { 2.0 * pulled } else { pulled });
                block.resize(size_m);
                if !both_faces {
                    let shift = DVec3::AXES[axis] * sign * scale * (block.size_m - self.block.size_m) / 2.0;
                    transform.translation = shifted(transform.translation, transform.pose().rotation * shift);
                }
            }
        }

        let was = now.get::<Transform>().map_or(transform.translation, |it| it.translation);
        let back = transform.pose().rotation.conjugate() * (was - transform.translation);
        let children = now.children().filter_map(|child| {
            let held = child.get::<Transform>()?.clone();
            let stayed = Transform { translation: shifted(held.translation, back), ..held };
            Some(Edit::SetComponent(child.uuid(), stayed.into()))
        });
        let own = [Edit::SetComponent(self.uuid, block.into()), Edit::SetComponent(self.uuid, transform.into())];
        own.into_iter().chain(children).collect()
    }
}

impl BlockHandle {
    /// The block's own axis along which it slides, and which way makes its length greater.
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
