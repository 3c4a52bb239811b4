//! The state of a level merge: a node for every entity of the three versions, with its resolution so far.

use std::cell::Cell;

use smallvec::SmallVec;

use super::entity::merge_entity;
use super::siblings::keep_their_sibling_order;
use crate::authoring::merge::conflict::{Conflict, ConflictKind, ConflictResolver, Side};
use crate::authoring::merge::diff::{same_entity, subject};
use crate::authoring::merge::order::merged_order;
use crate::authoring::merge::versions::{Sides, ThreeWay};
use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;

/// What the merged level holds for one entity.
pub enum Resolution {
    Deleted,
    /// That side's version, unchanged. This is the usual case, and needs no copy.
    Take(Side),
    /// A version with changes from both sides, or from a repair.
    Combined(Box<Entity>),
}

pub struct Node<'a> {
    /// The entity on each side that has it.
    pub sides: Sides<Option<EntityRef<'a>>>,
    pub resolution: Resolution,
    /// Whether a conflict or a repair has decided that the entity stays. Its deleted ancestors are then restored, with
    /// no further conflict.
    pub kept: bool,
    /// The index of the conflict, if any, that decided whether the entity is deleted.
    pub existence_conflict: Option<usize>,
}

impl<'a> Node<'a> {
    pub fn on(&self, side: Side) -> Option<EntityRef<'a>> {
        self.sides[side]
    }

    /// For an entity that only one side has, that side.
    pub fn surviving_side(&self) -> Side {
        if self.on(Side::Ours).is_some() { Side::Ours } else { Side::Theirs }
    }

    pub fn is_on_both_sides(&self) -> bool {
        self.sides.ours.is_some() && self.sides.theirs.is_some()
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.resolution, Resolution::Deleted)
    }

    pub fn parent(&self) -> Option<EntityUuid> {
        match &self.resolution {
            Resolution::Deleted => None,
            Resolution::Take(side) => self.parent_on(*side),
            Resolution::Combined(entity) => entity.parent,
        }
    }

    pub fn parent_on(&self, side: Side) -> Option<EntityUuid> {
        Some(self.on(side)?.parent()?.uuid())
    }

    pub fn to_entity(&self) -> Option<Entity> {
        match &self.resolution {
            Resolution::Deleted => None,
            Resolution::Take(side) => self.on(*side).map(EntityRef::to_entity),
            Resolution::Combined(entity) => Some((**entity).clone()),
        }
    }

    /// Changes the merged entity, unless it is deleted.
    pub fn edit(&mut self, change: impl FnOnce(&mut Entity)) {
        if let Some(mut entity) = self.to_entity() {
            change(&mut entity);
            self.resolution = Resolution::Combined(Box::new(entity));
        }
    }
}

/// The merged hierarchy. Until it is repaired, it may have orphans and cycles. A node is named by its index.
pub struct Forest<'a> {
    pub resolver: ConflictResolver<'a>,
    /// In the order of the merged file.
    pub nodes: Vec<Node<'a>>,
    levels: ThreeWay<Option<&'a Scene>>,
    /// For each side, the node of each of its slots. With these, following a parent costs no hashing.
    nodes_by_slot: Sides<Vec<u32>>,
}

impl<'a> Forest<'a> {
    /// Merges each entity on its own, without regard to the others.
    pub fn merge(mut resolver: ConflictResolver<'a>, levels: ThreeWay<Option<&'a Scene>>) -> Self {
        let uuids = levels
            .map(|level| level.iter().copied().flat_map(Scene::entities).map(EntityRef::uuid).collect::<Vec<_>>());
        let mut order = merged_order(&uuids.bases[0], &uuids.ours, &uuids.theirs);
        if let (Some(base), Some(ours), Some(theirs)) = (levels.bases[0], levels.ours, levels.theirs) {
            keep_their_sibling_order(&mut order, base, ours, theirs);
        }
        let finders = levels.map(|&level| EntityFinder { level, next_slot: Cell::new(Slot::new(0)) });
        let sides = Sides::from_fn(|side| *levels.side(side));
        let nodes = order.iter().map(|&uuid| merge_node(&mut resolver, sides, finders.map(|finder| finder.find(uuid))));
        let nodes: Vec<Node> = nodes.collect();
        let nodes_by_slot = Sides::from_fn(|side| {
            let mut by_slot = vec![0; levels.side(side).map_or(0, Scene::slot_count) as usize];
            for (node, index) in nodes.iter().zip(0..) {
                if let Some(entity) = node.on(side) {
                    by_slot[entity.slot().index()] = index;
                }
            }
            by_slot
        });
        Self { resolver, nodes, levels, nodes_by_slot }
    }

    /// The node of an entity that either side has.
    pub fn find(&self, uuid: EntityUuid) -> usize {
        let on = |side| Some(self.node_of(side, (*self.levels.side(side))?.entity(uuid)?));
        on(Side::Ours).or_else(|| on(Side::Theirs)).expect("a valid side names only its own entities")
    }

    pub fn parent_of(&self, index: usize) -> Option<usize> {
        let node = &self.nodes[index];
        match node.resolution {
            Resolution::Take(side) => Some(self.node_of(side, node.on(side)?.parent()?)),
            _ => node.parent().map(|parent| self.find(parent)),
        }
    }

    fn node_of(&self, side: Side, entity: EntityRef) -> usize {
        self.nodes_by_slot[side][entity.slot().index()] as usize
    }

    pub fn finish(self) -> (impl Iterator<Item = Entity>, Vec<Conflict>) {
        (self.nodes.into_iter().filter_map(|node| node.to_entity()), self.resolver.conflicts)
    }
}

/// Finds entities by UUID. It first tries the slot after its last hit, which is nearly always right and avoids the
/// cache miss of a hash lookup.
struct EntityFinder<'a> {
    level: Option<&'a Scene>,
    next_slot: Cell<Slot>,
}

impl<'a> EntityFinder<'a> {
    fn find(&self, uuid: EntityUuid) -> Option<EntityRef<'a>> {
        let level = self.level?;
        let found =
            level.at_slot(self.next_slot.get()).filter(|next| next.uuid() == uuid).or_else(|| level.entity(uuid))?;
        self.next_slot.set(Slot::new(found.slot().number() + 1));
        Some(found)
    }
}

fn merge_node<'a>(
    resolver: &mut ConflictResolver,
    levels: Sides<Option<&Scene>>,
    mut versions: ThreeWay<Option<EntityRef<'a>>>,
) -> Node<'a> {
    versions.narrow_bases();
    let ThreeWay { bases, ours, theirs } = versions;
    let is_new = bases.iter().all(Option::is_none);
    let mut node =
        Node { sides: Sides { ours, theirs }, resolution: Resolution::Deleted, kept: false, existence_conflict: None };
    let unchanged = |entity: EntityRef| bases.iter().all(|base| base.is_some_and(|base| same_entity(base, entity)));
    node.resolution = match (ours, theirs) {
        (None, None) => Resolution::Deleted,
        (Some(ours), Some(theirs)) if same_entity(ours, theirs) || unchanged(theirs) => Resolution::Take(Side::Ours),
        (Some(ours), Some(_)) if unchanged(ours) => Resolution::Take(Side::Theirs),
        (Some(ours), Some(theirs)) => {
            let bases: SmallVec<[EntityRef; 1]> = bases.iter().flatten().copied().collect();
            Resolution::Combined(Box::new(merge_entity(resolver, levels, &bases, ours, theirs)))
        }
        (Some(only), None) | (None, Some(only)) => {
            let surviving_side = node.surviving_side();
            if !is_new && !unchanged(only) {
                let describe = |side| if side == surviving_side { "edited" } else { "deleted" }.to_owned();
                node.existence_conflict = Some(resolver.conflicts.len());
                node.kept = resolver.resolve(ConflictKind::DeleteEdit, subject(only), "", describe) == surviving_side;
            }
            if is_new || node.kept { Resolution::Take(surviving_side) } else { Resolution::Deleted }
        }
    };
    node
}
