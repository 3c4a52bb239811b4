//! A node, and its packed form.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::Aabb;

pub(super) const WIDTH: usize = 4;
/// An entry of the shader's stack has this many numbers for a node.
pub(crate) const MAX_NODES: u32 = 1 << 23;
/// Set in a packed child that is a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Child {
    Empty,
    Node(u32),
    Leaf(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub boxes: [Aabb; WIDTH],
    pub children: [Child; WIDTH],
}

/// Four texels. Each child's box is rounded outwards to steps of a 255th of the node's, and takes a byte of each word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedNode {
    corner: Vec3,
    step_x: f32,
    low: [[u8; WIDTH]; 3],
    high: [[u8; WIDTH]; 3],
    step_y: f32,
    step_z: f32,
    /// 0 for none.
    children: [u32; WIDTH],
}

impl Node {
    pub const EMPTY: Self = Self { boxes: [Aabb::EMPTY; WIDTH], children: [Child::Empty; WIDTH] };

    pub fn bounds(&self) -> Aabb {
        self.boxes.into_iter().fold(Aabb::EMPTY, Aabb::union)
    }

    /// `first_node` and `first_leaf` are added to the numbers of its children.
    pub fn packed(&self, first_node: u32, first_leaf: u32) -> PackedNode {
        let bounds = self.bounds();
        let corner = bounds.min.min(Vec3A::MAX);
        let step = (bounds.size() / 254.0).max(Vec3A::splat(1e-20));
        // The casts saturate, so an empty box is inside out and no ray enters it.
        let low = self.boxes.map(|it| ((it.min - corner) / step - 0.01).to_array().map(|steps| steps as u8));
        let high = self.boxes.map(|it| ((it.max - corner) / step + 1.01).to_array().map(|steps| steps as u8));
        let by_axis = |corners: [[u8; 3]; WIDTH]| [0, 1, 2].map(|axis| corners.map(|corner| corner[axis]));
        PackedNode {
            corner: if bounds == Aabb::EMPTY { Vec3::ZERO } else { corner.into() },
            step_x: step.x,
            low: by_axis(low),
            high: by_axis(high),
            step_y: step.y,
            step_z: step.z,
            children: self.children.map(|child| match child {
                Child::Empty => 0,
                Child::Node(node) => first_node + node,
                Child::Leaf(leaf) => LEAF | (first_leaf + leaf),
            }),
        }
    }
}

impl PackedNode {
    pub const TEXELS: u32 = 4;

    /// A child's box, as the shader sees it.
    #[cfg(test)]
    pub(super) fn child_box(&self, slot: usize) -> Aabb {
        let step = Vec3A::new(self.step_x, self.step_y, self.step_z);
        let at = |rows: [[u8; WIDTH]; 3]| Vec3A::from(rows.map(|row| f32::from(row[slot]))) * step;
        Aabb { min: Vec3A::from(self.corner) + at(self.low), max: Vec3A::from(self.corner) + at(self.high) }
    }
}
