//! The BVH of a world's instances. A change touches only the nodes above the instance. One that has left its
//! neighbours is taken out and put in again.

use glam::Vec3A;
use jarvig_core::internal::task::{map_parts, part_length};

use super::build::{Item, build, least_depth};
use super::node::{Child, Node, WIDTH};
use super::{Aabb, MAX_DEPTH, PackedNode};

const ROOT: u32 = 0;
/// A moved instance gets room to move by about this share of its size, so that most small moves change no node.
const SLACK: f32 = 0.12;
/// A BVH of up to this many instances is so quick to build that it is built again once each may have been moved.
const SMALL: usize = 1024;

/// A node, and one of its children.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    node: u32,
    slot: u8,
}

struct LeafChange {
    instance: u32,
    bounds: Option<Aabb>,
    /// `None` if it is to be taken out, put in, or both.
    kept_place: Option<Place>,
}

pub(crate) struct InstanceBvh {
    pub(super) nodes: Vec<Node>,
    /// By node.
    parents: Vec<Option<Place>>,
    /// By instance.
    places: Vec<Option<Place>>,
    vacant: Vec<u32>,
    count: usize,
    insertions: usize,
    dirty: Vec<u32>,
}

impl Default for InstanceBvh {
    fn default() -> Self {
        Self {
            nodes: vec![Node::EMPTY],
            parents: vec![None],
            places: Vec::new(),
            vacant: Vec::new(),
            count: 0,
            insertions: 0,
            dirty: vec![ROOT],
        }
    }
}

/// It differs among instances, so that those that move together do not all run out of it in one frame.
#[inline]
fn slack(instance: u32, bounds: Aabb) -> Vec3A {
    let share = SLACK * (0.5 + (instance.wrapping_mul(0x9e37_79b9) >> 24) as f32 / 256.0);
    Vec3A::splat(share * bounds.size().element_sum() / 3.0)
}

fn filter_map_parts<T: Sync, R: Send>(items: &[T], find: impl Fn(&T) -> Option<R> + Sync) -> Vec<R> {
    let found_in = |items: &[T]| items.iter().filter_map(&find).collect::<Vec<R>>();
    map_parts(items.chunks(part_length(items.len())), found_in).into_iter().flatten().collect()
}

impl InstanceBvh {
    /// Gives instances their new bounds, or removes those that have none. Each is listed at most once.
    pub fn update(&mut self, instances: &[u32], bounds_of: impl Fn(u32) -> Option<Aabb> + Sync) {
        let changes = filter_map_parts(instances, |&instance| self.change_of(instance, bounds_of(instance)));
        let mut grown = Vec::new();
        for &LeafChange { instance, bounds, kept_place } in &changes {
            if let Some((place, bounds)) = kept_place.zip(bounds) {
                self.set(place, Child::Leaf(instance), bounds);
                grown.push(place.node);
            }
        }
        self.refit_all(grown);

        let mut arrivals = Vec::new();
        for &LeafChange { instance, bounds, .. } in changes.iter().filter(|change| change.kept_place.is_none()) {
            if let Some(place) = self.place_of(instance) {
                self.remove(instance, place);
            }
            arrivals.extend(bounds.map(|bounds| Item { bounds, leaf: instance }));
        }
        self.insertions += arrivals.len();
        let is_worn = self.count <= SMALL && self.insertions > self.count;
        self.count += arrivals.len();
        if is_worn || arrivals.len() > self.count / 4 {
            self.collect(ROOT, &mut arrivals);
            *self = Self { count: self.count, ..Self::default() };
            self.fill(ROOT, &mut arrivals, MAX_DEPTH);
        } else {
            for item in arrivals {
                self.insert(item);
            }
        }
    }

    /// `None` if the instance's leaf can stay as it is.
    #[inline]
    fn change_of(&self, instance: u32, bounds: Option<Aabb>) -> Option<LeafChange> {
        let Some((place, bounds)) = self.place_of(instance).zip(bounds) else {
            return Some(LeafChange { instance, bounds, kept_place: None });
        };
        let held = self.nodes[place.node as usize].boxes[usize::from(place.slot)];
        let slack = slack(instance, bounds);
        if held.contains(bounds) && bounds.grown(3.0 * slack).contains(held) {
            return None;
        }
        let bounds = bounds.grown(slack);
        let kept_place = self.is_beside_its_siblings(place, bounds).then_some(place);
        Some(LeafChange { instance, bounds: Some(bounds), kept_place })
    }

    #[inline]
    fn place_of(&self, instance: u32) -> Option<Place> {
        self.places.get(instance as usize).copied().flatten()
    }

    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// Whether it has far more nodes than this many instances need.
    pub fn is_sparse(&self, instances: usize) -> bool {
        self.nodes.len() > instances + SMALL
    }

    /// The nodes that changed since the last call, in order. The root is number 0.
    pub fn take_dirty(&mut self) -> Vec<u32> {
        let mut dirty = std::mem::take(&mut self.dirty);
        dirty.sort_unstable();
        dirty.dedup();
        dirty
    }

    /// A node, for a BVH that is stored from the number `first_node` on.
    pub fn packed(&self, node: u32, first_node: u32) -> PackedNode {
        self.nodes[node as usize].packed(first_node, 0)
    }

    /// Whether an instance with these bounds may keep its place.
    fn is_beside_its_siblings(&self, place: Place, bounds: Aabb) -> bool {
        let mut node = self.nodes[place.node as usize];
        node.boxes[usize::from(place.slot)] = Aabb::EMPTY;
        let siblings = node.bounds();
        siblings != Aabb::EMPTY && siblings.grown(Vec3A::splat(3.0 * siblings.size().max_element())).contains(bounds)
    }

    fn remove(&mut self, instance: u32, mut place: Place) {
        self.places[instance as usize] = None;
        self.count -= 1;
        loop {
            self.set(place, Child::Empty, Aabb::EMPTY);
            match self.parents[place.node as usize] {
                Some(parent) if self.nodes[place.node as usize].children == [Child::Empty; WIDTH] => {
                    self.vacant.push(place.node);
                    place = parent;
                }
                _ => return self.refit(place.node),
            }
        }
    }

    /// Goes down through the children that grow least.
    fn insert(&mut self, item: Item) {
        let mut number = ROOT;
        let mut depth = 1;
        loop {
            let Node { boxes, children } = self.nodes[number as usize];
            let growth = |slot: usize| boxes[slot].union(item.bounds).area() - 0.99 * boxes[slot].area();
            let used = (0..WIDTH).filter(|&slot| children[slot] != Child::Empty);
            let best = used.min_by(|&a, &b| growth(a).total_cmp(&growth(b))).unwrap_or(0);
            let free = children.iter().position(|&child| child == Child::Empty);
            let place = |slot: usize| Place { node: number, slot: slot as u8 };
            match (children[best], free) {
                (Child::Node(child), _) if boxes[best].union(item.bounds).area() < 2.0 * boxes[best].area() => {
                    number = child;
                }
                (_, Some(free)) => break self.set(place(free), Child::Leaf(item.leaf), item.bounds),
                (Child::Node(child), None) => number = child,
                (_, None) if depth == MAX_DEPTH => return self.rebuild_above(number, depth, item),
                (neighbour, None) => {
                    let mut pair = Node::EMPTY;
                    pair.children[..2].copy_from_slice(&[neighbour, Child::Leaf(item.leaf)]);
                    pair.boxes[..2].copy_from_slice(&[boxes[best], item.bounds]);
                    let child = self.store(pair);
                    break self.set(place(best), Child::Node(child), pair.bounds());
                }
            }
            depth += 1;
        }
        self.refit(number);
    }

    /// Adds an item that would lie too deep, by building again the lowest subtree that then has levels to spare.
    fn rebuild_above(&mut self, mut number: u32, mut depth: u32, item: Item) {
        const SPARE_LEVELS: u32 = 4;
        let mut items = vec![item];
        self.collect(number, &mut items);
        while let Some(parent) = self.parents[number as usize]
            && depth + least_depth(items.len()) + SPARE_LEVELS > MAX_DEPTH
        {
            number = parent.node;
            depth -= 1;
            self.collect(number, &mut items);
        }
        let levels = (MAX_DEPTH - depth - SPARE_LEVELS / 2).max(least_depth(items.len()));
        self.fill(number, &mut items, levels);
        self.refit(number);
    }

    /// Empties a node into `items`, and frees the nodes below it.
    fn collect(&mut self, number: u32, items: &mut Vec<Item>) {
        let Node { boxes, children } = std::mem::replace(&mut self.nodes[number as usize], Node::EMPTY);
        for (child, bounds) in children.into_iter().zip(boxes) {
            match child {
                Child::Empty => {}
                Child::Leaf(leaf) => items.push(Item { bounds, leaf }),
                Child::Node(child) => {
                    self.collect(child, items);
                    self.vacant.push(child);
                }
            }
        }
    }

    fn fill(&mut self, number: u32, items: &mut [Item], depth: u32) {
        let node = build(items, depth, &mut |node| self.store(node));
        self.write(number, node);
    }

    fn store(&mut self, node: Node) -> u32 {
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(Node::EMPTY);
            self.parents.push(None);
            self.node_count() - 1
        });
        self.write(number, node);
        number
    }

    fn write(&mut self, number: u32, node: Node) {
        for slot in 0..WIDTH {
            self.set(Place { node: number, slot: slot as u8 }, node.children[slot], node.boxes[slot]);
        }
    }

    fn set(&mut self, place: Place, child: Child, bounds: Aabb) {
        let node = &mut self.nodes[place.node as usize];
        node.children[usize::from(place.slot)] = child;
        node.boxes[usize::from(place.slot)] = bounds;
        if self.dirty.last() != Some(&place.node) {
            self.dirty.push(place.node);
        }
        match child {
            Child::Empty => {}
            Child::Node(child) => self.parents[child as usize] = Some(place),
            Child::Leaf(instance) => {
                self.places.resize(self.places.len().max(instance as usize + 1), None);
                self.places[instance as usize] = Some(place);
            }
        }
    }

    /// Like [`refit`](Self::refit) for each of these nodes, a level at a time.
    fn refit_all(&mut self, mut numbers: Vec<u32>) {
        while !numbers.is_empty() {
            numbers.sort_unstable();
            numbers.dedup();
            let outdated = filter_map_parts(&numbers, |&number| self.outdated_box(number).map(|it| (number, it)));
            numbers.clear();
            for (number, (parent, bounds)) in outdated {
                self.set(parent, Child::Node(number), bounds);
                numbers.push(parent.node);
            }
        }
    }

    /// A node's place in its parent and its bounds, if the parent has others for it.
    #[inline]
    fn outdated_box(&self, number: u32) -> Option<(Place, Aabb)> {
        let parent = self.parents[number as usize]?;
        let bounds = self.nodes[number as usize].bounds();
        (self.nodes[parent.node as usize].boxes[usize::from(parent.slot)] != bounds).then_some((parent, bounds))
    }

    /// Brings the boxes above a node up to date.
    fn refit(&mut self, mut number: u32) {
        while let Some((parent, bounds)) = self.outdated_box(number) {
            self.set(parent, Child::Node(number), bounds);
            number = parent.node;
        }
    }
}
