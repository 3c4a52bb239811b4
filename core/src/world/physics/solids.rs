//! Everything that can be touched, by slot, with a BVH to find it by place.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::in_reach;
use super::plants::SolidPlants;
use super::shape::{Part, Parts};
use crate::content::scatter::Sites;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Collider;
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::world::raycast::{Ray, Slabs, SlotTree, WorldBounds};

/// A path is searched this much wider than it is, so that rounding cannot hide a solid that it only touches.
const PATH_MARGIN_M: f64 = 1e-6;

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

    /// If nothing but its plants differs from `old`, at least the sites at which they do.
    pub fn replanted_since(&self, old: &Self) -> Option<Sites> {
        let is_otherwise_equal = *old == Self { plants: old.plants.clone(), ..self.clone() };
        self.plants.as_ref().filter(|_| is_otherwise_equal)?.differences(old.plants.as_ref()?)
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
    /// The bounds of the solids that are within physics' reach.
    tree: SlotTree,
    /// The slots for which the tree is out of date.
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

    /// Brings the tree up to date.
    pub fn index(&mut self) {
        let is_in_reach = |bounds: &WorldBounds| in_reach(bounds.min) && in_reach(bounds.max);
        let bounds_at = |slot: Slot| self.by_slot[slot.index()].as_ref().map(Solid::bounds).filter(is_in_reach);
        self.tree.update(self.unindexed.drain(..).map(|slot| (slot, bounds_at(slot))));
    }

    pub fn has_ground_below(&self, height: f64) -> bool {
        let is_ground = |solid: &Solid| solid.blocks() && matches!(solid.role, Role::Static | Role::Kinematic);
        self.tree.boxes_where(|bounds| bounds.min.y <= height).any(|(slot, _)| self.get(slot).is_some_and(is_ground))
    }

    /// Whether the slot has a solid that searches can find.
    pub fn is_indexed(&self, slot: Slot) -> bool {
        self.tree.contains(slot)
    }

    /// The solids whose bounds touch `region`, in slot order.
    pub fn near(&self, region: WorldBounds) -> impl Iterator<Item = (Slot, &Solid)> {
        self.in_order(self.slots_where(|bounds| bounds.intersects(region)).collect())
    }

    /// Like [`near`](Self::near), for the wanted solids.
    pub fn near_where(&self, region: WorldBounds, wanted: fn(&Solid) -> bool) -> impl Iterator<Item = (Slot, &Solid)> {
        let near = self.slots_where(|bounds| bounds.intersects(region));
        self.in_order(near.filter(|&slot| self.get(slot).is_some_and(wanted)).collect())
    }

    /// Like [`near`](Self::near), for all that `region` passes through as it moves by `by`.
    pub fn along(&self, region: WorldBounds, by: DVec3) -> impl Iterator<Item = (Slot, &Solid)> {
        let path = Slabs::of(&Ray::new(region.center(), by));
        let length = by.length();
        let half = region.size() / 2.0 + PATH_MARGIN_M;
        let is_passed =
            |WorldBounds { min, max }| path.enter(&WorldBounds { min: min - half, max: max + half }, length).is_some();
        self.in_order(self.slots_where(is_passed).collect())
    }

    #[inline]
    fn slots_where(&self, wanted: impl Fn(WorldBounds) -> bool) -> impl Iterator<Item = Slot> {
        self.tree.boxes_where(wanted).map(|(slot, _)| slot)
    }

    fn in_order(&self, mut slots: SmallVec<[Slot; 16]>) -> impl Iterator<Item = (Slot, &Solid)> {
        slots.sort_unstable();
        slots.into_iter().filter_map(|slot| Some((slot, self.get(slot)?)))
    }
}
