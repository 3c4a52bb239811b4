//! A BVH over boxes that move, come and go, with at most one for each slot. Rays and physics each keep one.
//!
//! It is a binary radix tree over the boxes' [`Key`]s: a node parts its boxes by the highest bit in which their keys
//! differ. So its shape follows from the boxes alone. After any changes it is the tree that a fresh build would give,
//! and it never wears out. A change costs at most the tree's depth, and one that stays near costs less.

mod key;
mod search;
#[cfg(test)]
mod tests;

use self::key::Key;
use super::WorldBounds;
use crate::level::slot::Slot;

/// From one change for this many boxes, a pass over the whole tree is quicker than following each change.
const BOXES_PER_CHANGE_FOR_A_PASS: usize = 4;
/// The node whose first child is the root. It has no second.
const TOP: usize = 0;

#[derive(Clone)]
pub(in crate::world) struct SlotTree {
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    /// By slot.
    leaves: Vec<Leaf>,
    len: usize,
}

#[derive(Clone, Copy)]
struct Node {
    /// Exactly those of its children.
    bounds: [WorldBounds; 2],
    children: [Child; 2],
    place: Place,
    /// The bit of their keys that is 0 in the first child and 1 in the second. All agree in the bits above it.
    bit: u32,
}

#[derive(Clone, Copy, Default)]
struct Leaf {
    code: u128,
    /// `None` if the slot has no box.
    place: Option<Place>,
}

/// A node's index or a leaf's slot. The lowest bit says which, so that a node fits in two cache lines.
#[derive(Clone, Copy)]
struct Child(u32);

impl Child {
    fn node(index: usize) -> Self {
        Self(index as u32 * 2)
    }

    fn leaf(slot: Slot) -> Self {
        Self(slot.number() * 2 + 1)
    }

    /// The node's index, or else the leaf's slot.
    #[inline]
    fn get(self) -> Result<usize, Slot> {
        if self.0 & 1 == 0 { Ok(self.0 as usize / 2) } else { Err(Slot::new(self.0 / 2)) }
    }
}

/// Where a child hangs: its parent, and which of the two it is.
#[derive(Clone, Copy)]
struct Place(u32);

impl Place {
    const ROOT: Self = Self::new(TOP, 0);

    const fn new(node: usize, side: usize) -> Self {
        Self((node * 2 + side) as u32)
    }

    #[inline]
    fn node(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    fn side(self) -> usize {
        self.0 as usize % 2
    }
}

impl Node {
    fn new(place: Place, bit: u32) -> Self {
        Self { bounds: [WorldBounds::EMPTY; 2], children: [Child::node(TOP); 2], place, bit }
    }
}

impl Default for SlotTree {
    fn default() -> Self {
        Self { nodes: vec![Node::new(Place::ROOT, u32::MAX)], free_nodes: Vec::new(), leaves: Vec::new(), len: 0 }
    }
}

impl SlotTree {
    /// Around every box.
    pub fn bounds(&self) -> WorldBounds {
        self.nodes[TOP].bounds[0]
    }

    pub fn contains(&self, slot: Slot) -> bool {
        self.leaves.get(slot.index()).is_some_and(|leaf| leaf.place.is_some())
    }

    /// Gives each of these slots a finite box, or none. A slot that is listed twice must have the same box each time.
    pub fn update(&mut self, changes: impl ExactSizeIterator<Item = (Slot, Option<WorldBounds>)>) {
        let many = self.len / BOXES_PER_CHANGE_FOR_A_PASS;
        let refits_all = changes.len() > many;
        let mut displaced = Vec::new();
        for (slot, bounds) in changes {
            if !self.update_in_place(slot, bounds, !refits_all) {
                displaced.push((slot, bounds));
            }
        }
        if displaced.len() > many {
            self.rebuild(displaced);
        } else {
            displaced.into_iter().for_each(|(slot, bounds)| self.relocate(slot, bounds));
        }
        if refits_all && self.len > 0 {
            self.refit_below(Place::ROOT);
        }
    }

    /// Makes the change if that leaves the tree's shape as it is, and returns whether it did.
    #[inline]
    fn update_in_place(&mut self, slot: Slot, bounds: Option<WorldBounds>, refits: bool) -> bool {
        let place = self.leaves.get(slot.index()).and_then(|leaf| leaf.place);
        let (Some(place), Some(bounds)) = (place, bounds) else { return place.is_none() && bounds.is_none() };
        let key = Key::of(slot, bounds);
        if key.highest_difference(self.key_at(slot)) >= self.nodes[place.node()].bit {
            return false;
        }
        self.leaves[slot.index()].code = key.code;
        self.nodes[place.node()].bounds[place.side()] = bounds;
        if refits {
            self.refit_above(place.node());
        }
        true
    }

    fn relocate(&mut self, slot: Slot, bounds: Option<WorldBounds>) {
        let removed = self.remove(slot);
        let Some(bounds) = bounds else { return };
        let key = Key::of(slot, bounds);
        // The search for its new place starts at the smallest node that is around both places.
        let start = removed.map_or(Place::ROOT, |old| self.climb(old, key.highest_difference(self.key_at(slot))));
        let neighbour = (self.len > 0).then(|| self.descend(start, key));
        let node = self.insert_beside(neighbour, key, bounds);
        self.refit_above(node);
    }

    /// Returns the place that the leaf's sibling has moved up to.
    fn remove(&mut self, slot: Slot) -> Option<Place> {
        let place = self.leaves.get_mut(slot.index())?.place.take()?;
        self.len -= 1;
        if place.node() == TOP {
            self.nodes[TOP].bounds[0] = WorldBounds::EMPTY;
            return None;
        }
        let parent = self.nodes[place.node()];
        let sibling = 1 - place.side();
        self.hang(parent.place, parent.children[sibling], parent.bounds[sibling]);
        self.free_nodes.push(place.node() as u32);
        self.refit_above(parent.place.node());
        Some(parent.place)
    }

    /// No key may share more leading bits with `key` than the neighbour's does. Returns the new leaf's parent, above
    /// which the bounds are left as they were.
    #[inline]
    fn insert_beside(&mut self, neighbour: Option<Slot>, key: Key, bounds: WorldBounds) -> usize {
        if key.slot.index() >= self.leaves.len() {
            self.leaves.resize(key.slot.index() + 1, Leaf::default());
        }
        self.leaves[key.slot.index()].code = key.code;
        self.len += 1;
        let Some((neighbour, place)) = neighbour.and_then(|it| Some((it, self.leaves[it.index()].place?))) else {
            self.hang(Place::ROOT, Child::leaf(key.slot), bounds);
            return TOP;
        };
        let bit = key.highest_difference(self.key_at(neighbour));
        let place = self.climb(place, bit);
        let (sibling, sibling_bounds) = self.at(place);
        let node = self.add_node(Node::new(place, bit));
        self.hang(place, Child::node(node), sibling_bounds);
        self.hang(Place::new(node, key.bit(bit)), Child::leaf(key.slot), bounds);
        self.hang(Place::new(node, 1 - key.bit(bit)), sibling, sibling_bounds);
        node
    }

    /// Builds the tree anew with these changes, but does not refit it.
    fn rebuild(&mut self, changes: Vec<(Slot, Option<WorldBounds>)>) {
        let old_boxes: Vec<(Slot, WorldBounds)> = self.boxes_where(|_| true).collect();
        for (slot, _) in &changes {
            if let Some(leaf) = self.leaves.get_mut(slot.index()) {
                leaf.place = None;
            }
        }
        let mut boxes = old_boxes;
        boxes.retain(|(slot, _)| self.leaves[slot.index()].place.is_some());
        boxes.extend(changes.into_iter().filter_map(|(slot, bounds)| Some((slot, bounds?))));
        let keys = boxes.iter().map(|&(slot, bounds)| Key::of(slot, bounds));
        // Flat, since a key's padding would make an item half as large again.
        let mut sorted: Vec<_> = keys.zip(0_u32..).map(|(key, index)| (key.code, key.slot, index)).collect();
        sorted.sort_unstable();
        sorted.dedup_by_key(|&mut (_, slot, _)| slot);

        *self = Self { leaves: std::mem::take(&mut self.leaves), ..Self::default() };
        self.nodes.reserve(sorted.len());
        let mut previous = None;
        for (code, slot, index) in sorted {
            self.insert_beside(previous.replace(slot), Key { code, slot }, boxes[index as usize].1);
        }
    }

    /// The first place, from this one up, whose parent's bit is at least `bit`.
    #[inline]
    fn climb(&self, mut place: Place, bit: u32) -> Place {
        while self.nodes[place.node()].bit < bit {
            place = self.nodes[place.node()].place;
        }
        place
    }

    /// The leaf that the key's bits lead to from the place's parent.
    fn descend(&self, start: Place, key: Key) -> Slot {
        let mut node = &self.nodes[start.node()];
        loop {
            match node.children[key.bit(node.bit)].get() {
                Ok(child) => node = &self.nodes[child],
                Err(slot) => return slot,
            }
        }
    }

    /// Carries a change in a node's bounds up, as far as it changes anything.
    #[inline]
    fn refit_above(&mut self, mut node: usize) {
        while node != TOP {
            let Node { bounds: [first, second], place, .. } = self.nodes[node];
            let bounds = first.union(second);
            if std::mem::replace(&mut self.nodes[place.node()].bounds[place.side()], bounds) == bounds {
                return;
            }
            node = place.node();
        }
    }

    /// It recurses at most once for each bit of a key.
    fn refit_below(&mut self, place: Place) {
        let Ok(node) = self.nodes[place.node()].children[place.side()].get() else { return };
        self.refit_below(Place::new(node, 0));
        self.refit_below(Place::new(node, 1));
        let [first, second] = self.nodes[node].bounds;
        self.nodes[place.node()].bounds[place.side()] = first.union(second);
    }

    #[inline]
    fn hang(&mut self, place: Place, child: Child, bounds: WorldBounds) {
        let parent = &mut self.nodes[place.node()];
        parent.children[place.side()] = child;
        parent.bounds[place.side()] = bounds;
        match child.get() {
            Ok(node) => self.nodes[node].place = place,
            Err(slot) => self.leaves[slot.index()].place = Some(place),
        }
    }

    fn add_node(&mut self, node: Node) -> usize {
        let Some(index) = self.free_nodes.pop() else {
            self.nodes.push(node);
            return self.nodes.len() - 1;
        };
        self.nodes[index as usize] = node;
        index as usize
    }

    #[inline]
    fn at(&self, place: Place) -> (Child, WorldBounds) {
        let parent = &self.nodes[place.node()];
        (parent.children[place.side()], parent.bounds[place.side()])
    }

    #[inline]
    fn key_at(&self, slot: Slot) -> Key {
        Key { code: self.leaves[slot.index()].code, slot }
    }
}
