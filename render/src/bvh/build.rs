//! Builds nodes from the top down, by the binned surface area heuristic.

use super::Aabb;
use super::node::{Child, Node, WIDTH};

const BINS: usize = 12;
/// An item with more than this share of its node's area, such as the ground, would widen every node above it.
const LARGE_SHARE: f32 = 0.3;

/// What a leaf holds.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub bounds: Aabb,
    pub leaf: u32,
}

/// The fewest levels of nodes that can hold `count` items.
pub(super) fn least_depth(count: usize) -> u32 {
    count.max(2).next_power_of_two().ilog2().div_ceil(WIDTH.ilog2())
}

/// Makes a node for `items`, at most `depth` levels deep. `store` keeps each node below it, and returns its number.
pub(super) fn build(items: &mut [Item], depth: u32, store: &mut impl FnMut(Node) -> u32) -> Node {
    node_of(Part::of(items), depth, store)
}

fn node_of(whole: Part, depth: u32, store: &mut impl FnMut(Node) -> u32) -> Node {
    debug_assert!(least_depth(whole.items.len()) <= depth);
    let mut node = Node::EMPTY;
    if whole.items.len() <= WIDTH {
        for (slot, item) in whole.items.iter().enumerate() {
            node.boxes[slot] = item.bounds;
            node.children[slot] = Child::Leaf(item.leaf);
        }
        return node;
    }
    let must_balance = least_depth(whole.items.len()) == depth;
    let priority = |part: &Part| if must_balance { part.items.len() as f32 } else { part.bounds.area() };
    let mut parts = Vec::with_capacity(WIDTH);
    parts.push(whole);
    while parts.len() < WIDTH {
        let divisible = (0..parts.len()).filter(|&index| parts[index].items.len() > 1);
        let next = divisible.max_by(|&a, &b| priority(&parts[a]).total_cmp(&priority(&parts[b])));
        let part = parts.swap_remove(next.expect("there are more items than parts"));
        parts.extend(if must_balance { part.halves() } else { part.split() });
    }
    for (slot, part) in parts.into_iter().enumerate() {
        node.boxes[slot] = part.bounds;
        node.children[slot] = match part.items {
            [item] => Child::Leaf(item.leaf),
            _ => {
                let child = node_of(part, depth - 1, store);
                Child::Node(store(child))
            }
        };
    }
    node
}

struct Part<'a> {
    items: &'a mut [Item],
    bounds: Aabb,
    centers: Aabb,
    largest_area: f32,
}

impl<'a> Part<'a> {
    fn of(items: &'a mut [Item]) -> Self {
        let mut part = Self { items, bounds: Aabb::EMPTY, centers: Aabb::EMPTY, largest_area: 0.0 };
        for item in &*part.items {
            part.bounds = part.bounds.union(item.bounds);
            part.centers = part.centers.union(Aabb::point(item.bounds.center()));
            part.largest_area = part.largest_area.max(item.bounds.area());
        }
        part
    }

    fn at(self, count: usize) -> [Self; 2] {
        let (first, second) = self.items.split_at_mut(count);
        [Self::of(first), Self::of(second)]
    }

    fn halves(self) -> [Self; 2] {
        let axis = self.centers.size().max_position();
        let middle = self.items.len() / 2;
        self.items.select_nth_unstable_by(middle, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
        self.at(middle)
    }

    fn split(self) -> [Self; 2] {
        let large = LARGE_SHARE * self.bounds.area();
        if self.largest_area > large && self.items.len() > 2 * WIDTH {
            let count = partition(self.items, |item| item.bounds.area() > large);
            if count <= self.items.len() / 4 {
                return self.at(count);
            }
        }
        let axis = self.centers.size().max_position();
        let start = self.centers.min[axis];
        let bins_per_metre = BINS as f32 / self.centers.size()[axis];
        let bin_of = |item: &Item| (((item.bounds.center()[axis] - start) * bins_per_metre) as usize).min(BINS - 1);
        let mut bins = [(Aabb::EMPTY, 0); BINS];
        for item in &*self.items {
            let (bounds, count) = &mut bins[bin_of(item)];
            *bounds = bounds.union(item.bounds);
            *count += 1;
        }
        let below = costs(bins.iter());
        let above = costs(bins.iter().rev());
        let cost = |last: usize| below[last] + above[BINS - 2 - last];
        let last = (0..BINS - 1).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        match partition(self.items, |item| bin_of(item) <= last) {
            count if count == 0 || count == self.items.len() => self.halves(),
            count => self.at(count),
        }
    }
}

/// The cost of a child that holds the first bin, the first two, and so on.
fn costs<'a>(bins: impl Iterator<Item = &'a (Aabb, u32)>) -> [f32; BINS] {
    let mut costs = [0.0; BINS];
    let mut bounds = Aabb::EMPTY;
    let mut count = 0;
    for (cost, bin) in costs.iter_mut().zip(bins) {
        bounds = bounds.union(bin.0);
        count += bin.1;
        *cost = bounds.area() * count as f32;
    }
    costs
}

/// Moves the items that pass to the front, and counts them.
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        if passes(&items[index]) {
            items.swap(count, index);
            count += 1;
        }
    }
    count
}
