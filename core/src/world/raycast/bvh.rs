//! A bounding volume hierarchy (BVH), over items that never change, such as a mesh's triangles.
//!
//! The BVH is implicit and 8-wide. Its items are sorted in Morton order, each leaf holds the next eight items, and each
//! inner node holds the next eight nodes of the level below. So it stores no child pointers, and is built with one
//! sort.

use glam::{DVec3, U64Vec3};
use smallvec::SmallVec;

use super::bounds::WorldBounds;
use super::ray::Ray;
use super::slabs::Slabs;

/// The most items in a leaf, and the most children of an inner node.
const FAN_OUT: usize = 8;
/// The bits of each coordinate in a Morton code.
const MORTON_BITS: u32 = 21;
const MAX_MORTON_COORDINATE: f64 = ((1 << MORTON_BITS) - 1) as f64;
/// The shifts and masks that move a coordinate's bits three places apart.
const MORTON_SPREAD: [(u32, u64); 5] = [
    (32, 0x001F_0000_0000_FFFF),
    (16, 0x001F_0000_FF00_00FF),
    (8, 0x100F_00F0_0F00_F00F),
    (4, 0x10C3_0C30_C30C_30C3),
    (2, 0x1249_2492_4924_9249),
];

const _: () = assert!(3 * MORTON_BITS <= u64::BITS && MORTON_SPREAD[4].1.count_ones() == MORTON_BITS);

/// A BVH that stores only its nodes' AABBs. The caller supplies the items' AABBs, in the same space as its rays.
#[derive(Clone)]
pub(in crate::world) struct Bvh<Item> {
    items: Vec<Item>,
    /// The nodes' AABBs, level by level. The first level is the leaves, and the last is the root alone.
    levels: Vec<Vec<WorldBounds>>,
}

/// A node that a traversal has still to visit.
struct PendingNode {
    /// The distance at which the ray enters the node's AABB.
    enter: f64,
    /// How many levels of nodes are below it: 0 for a leaf.
    level: usize,
    index: usize,
}

impl<Item> Default for Bvh<Item> {
    fn default() -> Self {
        Self { items: Vec::new(), levels: Vec::new() }
    }
}

impl<Item: Copy> Bvh<Item> {
    pub fn new(items: impl Iterator<Item = Item> + Clone, bounds_of: impl Fn(Item) -> WorldBounds) -> Self {
        let centers = items.clone().map(|item| WorldBounds::point(bounds_of(item).center()));
        let Some(center_bounds) = centers.reduce(WorldBounds::union) else { return Self::default() };
        let scale = MAX_MORTON_COORDINATE / center_bounds.size().max_element();
        let code_of = |item| morton_code((bounds_of(item).center() - center_bounds.min) * scale);
        let mut sorted: Vec<_> = items.map(|item| (code_of(item), item)).collect();
        sorted.sort_unstable_by_key(|&(code, _)| code);
        let items: Vec<Item> = sorted.into_iter().map(|(_, item)| item).collect();

        let leaves = items.chunks(FAN_OUT).map(|leaf| union_of(leaf.iter().map(|&item| bounds_of(item))));
        let mut levels: Vec<Vec<WorldBounds>> = vec![leaves.collect()];
        while let Some(top) = levels.last()
            && top.len() > 1
        {
            let parents = top.chunks(FAN_OUT).map(|children| union_of(children.iter().copied())).collect();
            levels.push(parents);
        }
        Self { items, levels }
    }

    /// The items, in leaf order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The root's AABB.
    pub fn bounds(&self) -> WorldBounds {
        self.levels.last().map_or(WorldBounds::EMPTY, |root| root[0])
    }

    /// Calls `visit` for each item in the leaves that touch `region`.
    pub fn visit(&self, region: WorldBounds, mut visit: impl FnMut(Item)) {
        let mut stack = SmallVec::<[(usize, usize); 64]>::new();
        stack.push((self.levels.len(), 0));
        while let Some((level, node)) = stack.pop() {
            if level == 0 {
                children(&self.items, node).iter().copied().for_each(&mut visit);
                continue;
            }
            let below = children(&self.levels[level - 1], node).iter().zip(node * FAN_OUT..);
            stack.extend(below.filter(|(bounds, _)| bounds.intersects(region)).map(|(_, index)| (level - 1, index)));
        }
    }

    /// Calls `test` for each item in the leaves that the ray enters, visiting nearer nodes first.
    ///
    /// `test` returns the distance of a hit, if any. The ray is shortened to that distance, which culls farther nodes.
    pub fn cast(&self, mut ray: Ray, mut test: impl FnMut(Item, &Ray) -> Option<f64>) {
        let slabs = Slabs::of(&ray);
        let mut stack = SmallVec::<[PendingNode; 64]>::new();
        // The traversal starts one level above the root, so that the root gets a slab test like any other child.
        stack.push(PendingNode { enter: 0.0, level: self.levels.len(), index: 0 });
        while let Some(node) = stack.pop() {
            if node.enter > ray.max_distance {
                continue;
            }
            if node.level == 0 {
                for &item in children(&self.items, node.index) {
                    if let Some(distance) = test(item, &ray) {
                        ray.max_distance = distance;
                    }
                }
                continue;
            }
            let level = node.level - 1;
            let first_child = stack.len();
            for (bounds, index) in children(&self.levels[level], node.index).iter().zip(node.index * FAN_OUT..) {
                if let Some(enter) = slabs.enter(bounds, ray.max_distance) {
                    stack.push(PendingNode { enter, level, index });
                }
            }
            // The nearest child goes last, so that it is popped first.
            stack[first_child..].sort_unstable_by(|a, b| b.enter.total_cmp(&a.enter));
        }
    }
}

/// The children of `node`, given the level below it. For a leaf, that level is the items.
fn children<T>(below: &[T], node: usize) -> &[T] {
    &below[node * FAN_OUT..below.len().min((node + 1) * FAN_OUT)]
}

fn union_of(boxes: impl Iterator<Item = WorldBounds>) -> WorldBounds {
    boxes.fold(WorldBounds::EMPTY, WorldBounds::union)
}

/// Interleaves the bits of three coordinates, each from 0 to [`MAX_MORTON_COORDINATE`].
fn morton_code(point: DVec3) -> u64 {
    let mut bits: U64Vec3 = point.as_u64vec3();
    for (shift, mask) in MORTON_SPREAD {
        bits = (bits | bits << shift) & mask;
    }
    bits.x | bits.y << 1 | bits.z << 2
}
