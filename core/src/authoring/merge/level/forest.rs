//! Every entity of any of the three levels, and what the merge has made of it so far.

use super::entity::merge_entity;
use crate::authoring::merge::conflict::{Conflict, ConflictKind, ConflictResolver, Side};
use crate::authoring::merge::diff::{same_entity, subject};
use crate::authoring::merge::fields::Versions;
use crate::authoring::merge::order::merged_order;
use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;

pub enum Fate {
    Gone,
    /// Just as that side has it. Most entities are, and cost no copy.
    As(Side),
    Mixed(Box<Entity>),
}

pub struct Node<'a> {
    pub sides: [Option<EntityRef<'a>>; 2],
    pub fate: Fate,
    /// A decision has kept it, so its parents come back with it instead of being asked about.
    pub kept: bool,
    /// The conflict, if any, that decided whether it is there.
    pub existence_conflict: Option<usize>,
}

impl<'a> Node<'a> {
    pub fn on(&self, side: Side) -> Option<EntityRef<'a>> {
        self.sides[side as usize]
    }

    /// The side that has it, for an entity that the other deleted.
    pub fn holder(&self) -> Side {
        if self.on(Side::Ours).is_some() { Side::Ours } else { Side::Theirs }
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.fate, Fate::Gone)
    }

    pub fn parent(&self) -> Option<EntityUuid> {
        match &self.fate {
            Fate::Gone => None,
            Fate::As(side) => self.parent_on(*side),
            Fate::Mixed(entity) => entity.parent,
        }
    }

    pub fn parent_on(&self, side: Side) -> Option<EntityUuid> {
        Some(self.on(side)?.parent()?.uuid())
    }

    pub fn to_entity(&self) -> Option<Entity> {
        match &self.fate {
            Fate::Gone => None,
            Fate::As(side) => self.on(*side).map(EntityRef::to_entity),
            Fate::Mixed(entity) => Some((**entity).clone()),
        }
    }

    /// Changes it, if it is there.
    pub fn edit(&mut self, change: impl FnOnce(&mut Entity)) {
        if let Some(mut entity) = self.to_entity() {
            change(&mut entity);
            self.fate = Fate::Mixed(Box::new(entity));
        }
    }
}

pub struct Forest<'a> {
    pub resolver: ConflictResolver<'a>,
    /// In the order of the merged file.
    pub nodes: Vec<Node<'a>>,
    levels: Versions<Option<&'a Scene>>,
    /// For each side, the node of each of its slots. With these, following a parent costs no hashing.
    nodes_by_slot: [Vec<u32>; 2],
}

impl<'a> Forest<'a> {
    /// Merges each entity by itself.
    pub fn merge(mut resolver: ConflictResolver<'a>, levels: Versions<Option<&'a Scene>>) -> Self {
        let uuids =
            levels.map(|level| level.into_iter().flat_map(Scene::entities).map(EntityRef::uuid).collect::<Vec<_>>());
        let order = merged_order(&uuids.base, &uuids.ours, &uuids.theirs);
        let mut finders = levels.map(|level| Finder { level, next_slot: Slot::new(0) });
        let nodes = order.iter().map(|&uuid| {
            let Versions { base, ours, theirs } = &mut finders;
            merge_node(&mut resolver, Versions { base, ours, theirs }.map(|finder| finder.find(uuid)))
        });
        let nodes: Vec<Node> = nodes.collect();
        let nodes_by_slot = [Side::Ours, Side::Theirs].map(|side| {
            let mut by_slot = vec![0; levels.side(side).map_or(0, Scene::slot_count) as usize];
            for (entity, index) in nodes.iter().zip(0..).filter_map(|(node, index)| Some((node.on(side)?, index))) {
                by_slot[entity.slot().index()] = index;
            }
            by_slot
        });
        Self { resolver, nodes, levels, nodes_by_slot }
    }

    /// The node of an entity that either side has.
    pub fn find(&self, uuid: EntityUuid) -> usize {
        let on = |side| Some(self.node_of(side, self.levels.side(side)?.entity(uuid)?));
        on(Side::Ours).or_else(|| on(Side::Theirs)).expect("a valid side names only its own entities")
    }

    pub fn parent_of(&self, index: usize) -> Option<usize> {
        let node = &self.nodes[index];
        match node.fate {
            Fate::As(side) => Some(self.node_of(side, node.on(side)?.parent()?)),
            _ => node.parent().map(|parent| self.find(parent)),
        }
    }

    fn node_of(&self, side: Side, entity: EntityRef) -> usize {
        self.nodes_by_slot[side as usize][entity.slot().index()] as usize
    }

    pub fn finish(self) -> (impl Iterator<Item = Entity>, Vec<Conflict>) {
        (self.nodes.into_iter().filter_map(|node| node.to_entity()), self.resolver.conflicts)
    }
}

/// Looks first behind the entity that it found last. That is nearly always right, and costs no cache miss.
struct Finder<'a> {
    level: Option<&'a Scene>,
    next_slot: Slot,
}

impl<'a> Finder<'a> {
    fn find(&mut self, uuid: EntityUuid) -> Option<EntityRef<'a>> {
        let level = self.level?;
        let found = level.at_slot(self.next_slot).filter(|next| next.uuid() == uuid).or_else(|| level.entity(uuid))?;
        self.next_slot = Slot::new(found.slot().number() + 1);
        Some(found)
    }
}

fn merge_node<'a>(resolver: &mut ConflictResolver, versions: Versions<Option<EntityRef<'a>>>) -> Node<'a> {
    let Versions { base, ours, theirs } = versions;
    let mut node = Node { sides: [ours, theirs], fate: Fate::Gone, kept: false, existence_conflict: None };
    let unchanged = |entity: EntityRef| base.is_some_and(|base| same_entity(base, entity));
    node.fate = match (ours, theirs) {
        (None, None) => Fate::Gone,
        (Some(ours), Some(theirs)) if same_entity(ours, theirs) || unchanged(theirs) => Fate::As(Side::Ours),
        (Some(ours), Some(_)) if unchanged(ours) => Fate::As(Side::Theirs),
        (Some(ours), Some(theirs)) => Fate::Mixed(Box::new(merge_entity(resolver, base, ours, theirs))),
        (Some(only), None) | (None, Some(only)) => {
            let holder = node.holder();
            if base.is_some() && !unchanged(only) {
                let describe = |side| if side == holder { "edited" } else { "deleted" }.to_owned();
                node.existence_conflict = Some(resolver.conflicts.len());
                node.kept = resolver.settle(ConflictKind::DeleteEdit, subject(only), "", describe) == holder;
            }
            if base.is_none() || node.kept { Fate::As(holder) } else { Fate::Gone }
        }
    };
    node
}
