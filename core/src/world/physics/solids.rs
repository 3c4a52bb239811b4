//! Everything that can be touched, by slot, with BVHs to find it by place.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::parry::query::{Ray, RayCast};
use smallvec::SmallVec;

use super::convert::{to_aabb, to_vector};
use super::in_reach;
use super::plants::SolidPlants;
use super::shape::{Part, Parts};
use super::solid_tree::SolidTree;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Collider;
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::world::raycast::WorldBounds;

/// What moves has this much room in the BVH, so that most steps leave the tree as it is.
const MOVING_MARGIN_M: f64 = 0.4;

/// What moves a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Static,
    Kinematic,
    Dynamic,
    Walker,
    Flyer,
}

impl Role {
    pub fn is_pawn(self) -> bool {
        matches!(self, Self::Walker | Self::Flyer)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layers {
    pub layer: u32,
    pub mask: u32,
}

impl Layers {
    pub const ALL: Self = Self { layer: u32::MAX, mask: u32::MAX };

    pub fn of(collider: &Collider) -> Self {
        Self { layer: collider.layer, mask: collider.mask }
    }

    #[inline]
    pub fn meet(self, other: Self) -> bool {
        self.layer & other.mask != 0 && other.layer & self.mask != 0
    }
}

/// One entity's shapes, as physics last saw them.
#[derive(Clone, PartialEq)]
pub struct Solid {
    pub uuid: EntityUuid,
    /// The body or pawn that it is part of, or else the entity itself.
    pub owner: (Slot, EntityUuid),
    pub role: Role,
    pub trigger: bool,
    pub layers: Layers,
    pub friction: f64,
    pub restitution: f64,
    pub parts: Parts,
    /// Only a static solid has any. They do not follow `pose`.
    pub plants: Option<Arc<SolidPlants>>,
    pub pose: Pose,
}

impl Solid {
    pub fn bounds(&self) -> WorldBounds {
        let of_plants = self.plants.as_ref().map_or(WorldBounds::EMPTY, |plants| plants.bounds());
        self.parts.iter().map(|part| part.bounds().posed(self.pose)).fold(of_plants, WorldBounds::union)
    }

    /// Its own parts, and at least those of its plants that touch `region`. Each has the pose that it is relative to.
    #[inline]
    pub fn parts_near(&self, region: WorldBounds) -> impl Iterator<Item = (Pose, &Part)> {
        let of_plants = self.plants.iter().flat_map(move |plants| plants.parts_near(region));
        self.parts.iter().map(|part| (self.pose, part)).chain(of_plants)
    }

    /// Whether it stops what meets it.
    pub fn blocks(&self) -> bool {
        !self.trigger && self.role != Role::Flyer
    }

    /// Whether triggers notice it.
    pub fn is_visitor(&self) -> bool {
        !self.trigger && self.role != Role::Static
    }
}

#[derive(Default)]
pub struct Solids {
    by_slot: Vec<Option<Solid>>,
    /// Each solid is in one of the two. What has moved is kept apart, so that its cost does not grow with the level.
    still: SolidTree,
    moved: SolidTree,
    /// The slots for which the trees are out of date.
    unindexed: Vec<Slot>,
    pub triggers: BTreeSet<Slot>,
    /// The triggers and visitors that have changed since triggers were last checked, some more than once.
    pub unchecked: Vec<Slot>,
}

impl Solids {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Solid> {
        self.by_slot.get(slot.index())?.as_ref()
    }

    /// Replaces a slot's solid. Call [`index`](Self::index) before the next search.
    pub fn set(&mut self, slot: Slot, solid: Option<Solid>) {
        if slot.index() >= self.by_slot.len() {
            self.by_slot.resize(slot.index() + 1, None);
        }
        self.note_change(slot);
        if solid.as_ref().is_some_and(|solid| solid.trigger) {
            self.triggers.insert(slot);
        } else {
            self.triggers.remove(&slot);
        }
        self.by_slot[slot.index()] = solid;
        self.note_change(slot);
    }

    /// Moves a solid, and returns whether that changed it. Call [`index`](Self::index) before the next search.
    pub fn place(&mut self, slot: Slot, pose: Pose) -> bool {
        let Some(Some(solid)) = self.by_slot.get_mut(slot.index()) else { return false };
        let moved = std::mem::replace(&mut solid.pose, pose) != pose;
        if moved {
            self.note_change(slot);
        }
        moved
    }

    fn note_change(&mut self, slot: Slot) {
        let Some(solid) = self.get(slot) else { return };
        if solid.trigger || solid.is_visitor() {
            self.unchecked.push(slot);
        }
        self.unindexed.push(slot);
    }

    /// Brings the trees up to date.
    pub fn index(&mut self) {
        if self.unindexed.len() > 2 * (self.still.len() + self.moved.len()) {
            return self.rebuild();
        }
        while let Some(slot) = self.unindexed.pop() {
            let bounds = self.leaf_bounds(slot);
            let leaf = self.moved.leaf(slot).or_else(|| self.still.leaf(slot));
            if leaf.zip(bounds).is_some_and(|(leaf, bounds)| leaf.contains(&to_aabb(bounds))) {
                continue;
            }
            self.still.bvh.remove(slot.number());
            self.moved.bvh.remove(slot.number());
            match (bounds, leaf) {
                (Some(bounds), Some(_)) => self.moved.insert(slot, to_aabb(bounds.grown(MOVING_MARGIN_M))),
                (Some(bounds), None) => self.still.insert(slot, to_aabb(bounds)),
                (None, _) => {}
            }
        }
        self.still.renew_if_worn();
        self.moved.renew_if_worn();
    }

    fn rebuild(&mut self) {
        let slots = Slot::first(self.by_slot.len() as u32);
        let leaves = slots.filter_map(|slot| Some((slot.index(), to_aabb(self.leaf_bounds(slot)?))));
        self.still = SolidTree::of(leaves.collect());
        self.moved = SolidTree::default();
        self.unindexed = Vec::new();
    }

    /// The leaves of both trees that are reached through boxes which `enters` accepts.
    #[inline]
    fn leaves(&self, enters: impl Fn(Aabb) -> bool + Copy) -> impl Iterator<Item = u32> {
        [&self.still, &self.moved].into_iter().flat_map(move |tree| tree.bvh.leaves(move |node| enters(node.aabb())))
    }

    fn leaves_in(&self, region: WorldBounds) -> impl Iterator<Item = u32> {
        let region = to_aabb(region);
        self.leaves(move |bounds| bounds.intersects(&region))
    }

    /// `None` if there is no solid in the slot, or it is out of physics' reach.
    fn leaf_bounds(&self, slot: Slot) -> Option<WorldBounds> {
        Some(self.get(slot)?.bounds()).filter(|bounds| in_reach(bounds.min) && in_reach(bounds.max))
    }

    pub fn has_ground_below(&self, height: f64) -> bool {
        let is_ground = |solid: &Solid| solid.blocks() && matches!(solid.role, Role::Static | Role::Kinematic);
        let mut low = self.leaves(|bounds| bounds.mins.y <= height).filter_map(|leaf| self.get(Slot::new(leaf)));
        low.any(|solid| is_ground(solid) && solid.bounds().min.y <= height)
    }

    /// Whether the slot has a solid that searches can find.
    pub fn is_indexed(&self, slot: Slot) -> bool {
        self.moved.leaf(slot).or_else(|| self.still.leaf(slot)).is_some()
    }

    /// At least the solids that touch `region`, in slot order, so that no result depends on the shape of the tree.
    pub fn near(&self, region: WorldBounds) -> impl Iterator<Item = (Slot, &Solid)> {
        self.in_order(self.leaves_in(region).collect())
    }

    /// Exactly the wanted solids whose bounds touch `region`, in slot order.
    pub fn near_where(&self, region: WorldBounds, wanted: fn(&Solid) -> bool) -> impl Iterator<Item = (Slot, &Solid)> {
        let is_wanted =
            |&leaf: &u32| self.get(Slot::new(leaf)).is_some_and(|it| wanted(it) && it.bounds().intersects(region));
        self.in_order(self.leaves_in(region).filter(is_wanted).collect())
    }

    /// Like [`near`](Self::near), for all that `region` passes through as it moves by `by`.
    pub fn along(&self, region: WorldBounds, by: DVec3) -> impl Iterator<Item = (Slot, &Solid)> {
        let ray = Ray::new(to_vector(region.center()), to_vector(by));
        let half = to_vector(region.size() / 2.0);
        let leaves = self.leaves(|bounds| bounds.add_half_extents(half).intersects_local_ray(&ray, 1.0));
        self.in_order(leaves.collect())
    }

    fn in_order(&self, mut leaves: SmallVec<[u32; 16]>) -> impl Iterator<Item = (Slot, &Solid)> {
        leaves.sort_unstable();
        leaves.into_iter().map(Slot::new).filter_map(|slot| Some((slot, self.get(slot)?)))
    }
}
