//! A BVH whose leaves are slots.

use rapier3d_f64::parry::bounding_volume::Aabb;
use rapier3d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::level::slot::Slot;

#[derive(Default)]
pub struct SolidTree {
    pub bvh: Bvh,
    /// How many leaves have been put in one at a time since the tree was built.
    insertions: usize,
}

impl SolidTree {
    /// A tree that is built whole is made faster, and is better, than one grown leaf by leaf.
    pub fn of(leaves: Vec<(usize, Aabb)>) -> Self {
        if leaves.len() > 2 {
            return Self { bvh: Bvh::from_iter(BvhBuildStrategy::Binned, leaves), insertions: 0 };
        }
        // parry builds a tree this small only if its leaves are numbered from 0.
        let mut bvh = Bvh::new();
        leaves.into_iter().for_each(|(leaf, bounds)| bvh.insert(bounds, leaf as u32));
        Self { bvh, insertions: 0 }
    }

    pub fn len(&self) -> usize {
        self.bvh.leaf_count() as usize
    }

    pub fn leaf(&self, slot: Slot) -> Option<Aabb> {
        self.bvh.leaf_node(slot.number()).map(|node| node.aabb())
    }

    /// The slot must have no leaf.
    pub fn insert(&mut self, slot: Slot, bounds: Aabb) {
        self.bvh.insert(bounds, slot.number());
        self.insertions += 1;
    }

    /// Builds the tree anew once it has been changed much more than its size.
    pub fn renew_if_worn(&mut self) {
        if self.insertions > 4 * self.len() + 1024 {
            let leaves =
                self.bvh.leaves(|_| true).filter_map(|leaf| Some((leaf as usize, self.leaf(Slot::new(leaf))?)));
            *self = Self::of(leaves.collect());
        }
    }
}
