//! A tree of boxes over numbered items, for triangles and for entities alike.
//!
//! The items lie along a space-filling curve, and each box covers the next eight items or boxes of the level below.
//! So the tree needs no links, is built by one sort, and takes a moved or a new item in a few steps.

use glam::{DVec3, U64Vec3};

use super::ray::{Ray, WorldBounds};

const FAN_OUT: usize = 8;
/// The curve has this many steps along the longest side.
const CURVE_STEPS: f64 = ((1 << 21) - 1) as f64;

#[derive(Clone)]
pub(super) struct Bvh<Item> {
    items: Vec<Item>,
    /// From the boxes around items up to the one around everything.
    levels: Vec<Vec<WorldBounds>>,
}

impl<Item> Default for Bvh<Item> {
    fn default() -> Self {
        Self { items: Vec::new(), levels: Vec::new() }
    }
}

impl<Item: Copy> Bvh<Item> {
    pub fn new(items: impl Iterator<Item = Item> + Clone, bounds_of: impl Fn(Item) -> WorldBounds) -> Self {
        let centers = items.clone().map(|item| WorldBounds::point(bounds_of(item).center()));
        let Some(all) = centers.reduce(WorldBounds::union) else { return Self::default() };
        let to_curve = CURVE_STEPS / all.size().max_element();
        let mut sorted: Vec<_> =
            items.map(|item| (curve_place((bounds_of(item).center() - all.min) * to_curve), item)).collect();
        sorted.sort_unstable_by_key(|&(place, _)| place);
        let items: Vec<Item> = sorted.into_iter().map(|(_, item)| item).collect();
        let lowest = items.chunks(FAN_OUT).map(|items| around(items.iter().map(|&item| bounds_of(item)))).collect();
        let above = |below: &Vec<WorldBounds>| {
            (below.len() > 1).then(|| below.chunks(FAN_OUT).map(|boxes| around(boxes.iter().copied())).collect())
        };
        Self { items, levels: std::iter::successors(Some(lowest), above).collect() }
    }

    /// The items; an item's index here is its place.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The box around everything.
    pub fn bounds(&self) -> WorldBounds {
        self.levels.last().map_or(WorldBounds::EMPTY, |top| top[0])
    }

    /// Adds an item at the end, wherever it lies, and returns its place. [`Self::refit`] must follow.
    pub fn push(&mut self, item: Item) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    /// Brings the boxes above an item up to date.
    pub fn refit(&mut self, place: usize, bounds_of: impl Fn(Item) -> WorldBounds) {
        let mut node = place / FAN_OUT;
        let mut bounds = around(family(&self.items, node).iter().map(|&item| bounds_of(item)));
        for level in 0.. {
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            let boxes = &mut self.levels[level];
            match boxes.get_mut(node) {
                Some(old) if *old == bounds => break,
                Some(old) => *old = bounds,
                None => boxes.push(bounds),
            }
            if boxes.len() == 1 {
                break;
            }
            node /= FAN_OUT;
            bounds = around(family(boxes, node).iter().copied());
        }
    }

    /// Offers `test` the items that the ray may reach, nearer ones first. It returns the distance of a hit, which
    /// shortens the ray.
    pub fn cast(&self, mut ray: Ray, mut test: impl FnMut(Item, &Ray) -> Option<f64>) {
        let mut pending = smallvec::SmallVec::<[(f64, usize, usize); 64]>::new();
        pending.push((0.0, self.levels.len(), 0));
        while let Some((enter, level, node)) = pending.pop() {
            if enter > ray.max_distance {
                continue;
            }
            let Some(below) = level.checked_sub(1) else {
                for &item in family(&self.items, node) {
                    ray.max_distance = test(item, &ray).unwrap_or(ray.max_distance);
                }
                continue;
            };
            let first = pending.len();
            let children = family(&self.levels[below], node).iter().zip(node * FAN_OUT..);
            pending.extend(children.filter_map(|(bounds, child)| Some((ray.crossing(bounds)?.0, below, child))));
            pending[first..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
}

/// The children of `node` in the level below it.
fn family<T>(below: &[T], node: usize) -> &[T] {
    &below[node * FAN_OUT..below.len().min((node + 1) * FAN_OUT)]
}

fn around(boxes: impl Iterator<Item = WorldBounds>) -> WorldBounds {
    boxes.fold(WorldBounds::EMPTY, WorldBounds::union)
}

/// Morton's order: the bits of the three coordinates, interleaved.
fn curve_place(point: DVec3) -> u64 {
    const SPREADS: [(u32, u64); 5] = [
        (32, 0x001F_0000_0000_FFFF),
        (16, 0x001F_0000_FF00_00FF),
        (8, 0x100F_00F0_0F00_F00F),
        (4, 0x10C3_0C30_C30C_30C3),
        (2, 0x1249_2492_4924_9249),
    ];
    let spread: U64Vec3 = SPREADS.iter().fold(point.as_u64vec3(), |bits, &(shift, mask)| (bits | bits << shift) & mask);
    spread.x | spread.y << 1 | spread.z << 2
}
