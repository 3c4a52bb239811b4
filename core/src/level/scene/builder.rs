//! Building a scene from entities in file order, in which a child may come before its parent.

use std::sync::Arc;

use super::children::Children;
use super::{EntityRecord, LevelHeader, Scene, UuidIndex, WorldId, WorldPose};
use crate::format::entity_uuid::EntityUuid;
use crate::format::paged::Paged;
use crate::level::component::{Columns, Component};
use crate::level::entity::Entity;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// A reason why a list of entities is not a forest. The builder leaves out the offending link and still builds the
/// scene, so that the error can be reported with the entities' names.
pub enum StructureError {
    DuplicateUuid {
        slot: Slot,
        first: Slot,
    },
    MissingParent {
        slot: Slot,
        parent: EntityUuid,
    },
    /// Each entity is a child of the next, and the last is a child of the first.
    Cycle(Vec<Slot>),
}

/// An entity's UUID and its parent's, kept until every entity is known.
struct Link {
    uuid: EntityUuid,
    /// `UNSET` for a root.
    parent: EntityUuid,
}

pub struct SceneBuilder {
    records: Paged<Option<EntityRecord>>,
    columns: Columns,
    links: Vec<Link>,
    stamp: Stamp,
}

impl SceneBuilder {
    pub fn new() -> Self {
        Self { records: Paged::default(), columns: Columns::default(), links: Vec::new(), stamp: Stamp::fresh() }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Moves the contents of `entity` into the next slot. `entity` keeps its component list's allocation, for reuse.
    pub fn push(&mut self, entity: &mut Entity) {
        let slot = Slot::from_index(self.len());
        let uuid = std::mem::replace(&mut entity.uuid, EntityUuid::UNSET);
        let parent = entity.parent.take().unwrap_or(EntityUuid::UNSET);
        self.links.push(Link { uuid, parent });
        let store = |component: Component| self.columns.push(slot, component);
        let components = entity.components.drain(..).map(store).collect();
        self.records.push(Some(EntityRecord {
            uuid,
            name: std::mem::take(&mut entity.name),
            parent: None,
            birth: Birth::at(self.stamp),
            components,
            unknown: std::mem::take(&mut entity.unknown),
        }));
    }

    /// Links children to their parents, and computes the world poses.
    pub fn finish(self, header: LevelHeader) -> (Scene, Vec<StructureError>) {
        let Self { mut records, columns, links, stamp } = self;
        let count = links.len();
        let (index, duplicates) = UuidIndex::build(links.iter().map(|link| link.uuid));
        let mut errors = Vec::new();
        for (slot, first) in duplicates {
            // A UUID that could not be read is `UNSET`, and has been reported already.
            if links[slot.index()].uuid != EntityUuid::UNSET {
                errors.push(StructureError::DuplicateUuid { slot, first });
            }
        }

        let mut parents = find_parents(&links, &index, &mut errors);
        drop(links);
        break_cycles(&mut parents, &mut errors);

        let mut children: Paged<Children> = Paged::filled(count, Children::default());
        let mut roots = Vec::new();
        for (parent, slot) in parents.into_iter().zip((0..).map(Slot::new)) {
            match (parent, &mut records[slot.index()]) {
                (Some(parent), Some(record)) => {
                    record.parent = Some(parent);
                    children[parent.index()].push(slot);
                }
                _ => roots.push(slot),
            }
        }
        let mut scene = Scene {
            world: WorldId::NONE,
            started: None,
            header: Arc::new(header),
            records,
            children,
            world_poses: Paged::filled(count, WorldPose::default()),
            stamps: Paged::filled(count, stamp),
            appearance_stamps: Paged::filled(count, stamp),
            columns,
            index,
            names: Default::default(),
            count,
            moved: Vec::new(),
            poses_stamp: stamp,
            pending_poses: Default::default(),
            hierarchy_stamp: stamp,
        };
        scene.update_subtree_poses(&mut roots, Stamp::fresh());
        (scene, errors)
    }
}

impl Scene {
    /// Whether the builder would find no [`StructureError`] in these entities.
    pub(crate) fn is_forest(&self) -> bool {
        let mut parents = vec![None; self.records.len()];
        for entity in self.entities() {
            let parent = entity.record.parent;
            let has_lost_parent = parent.is_some_and(|parent| self.at_slot(parent).is_none());
            // The index holds a UUID once, so it cannot lead to each of two entities that share one.
            if has_lost_parent || self.index.get(entity.uuid()) != Some(entity.slot) {
                return false;
            }
            parents[entity.slot.index()] = parent;
        }
        let mut cycles = Vec::new();
        break_cycles(&mut parents, &mut cycles);
        cycles.is_empty()
    }
}

fn find_parents(links: &[Link], index: &UuidIndex, errors: &mut Vec<StructureError>) -> Vec<Option<Slot>> {
    let find = |(slot, &Link { parent, .. }): (usize, &Link)| {
        if parent == EntityUuid::UNSET {
            return None;
        }
        // A parent is often next to its child in the file. Checking there first avoids a cache miss in the index.
        let is_parent = |&neighbour: &usize| links.get(neighbour).is_some_and(|link| link.uuid == parent);
        let adjacent = [slot.wrapping_sub(1), slot + 1].into_iter().find(is_parent);
        let found = adjacent.map(Slot::from_index).or_else(|| index.get(parent));
        if found.is_none() {
            errors.push(StructureError::MissingParent { slot: Slot::from_index(slot), parent });
        }
        found
    };
    links.iter().enumerate().map(find).collect()
}

/// Finds each cycle of parents, reports it and cuts one of its links.
///
/// It walks up from each entity and visits no entity twice. A walk that reaches an entity that it visited itself has
/// found a cycle.
fn break_cycles(parents: &mut [Option<Slot>], errors: &mut Vec<StructureError>) {
    let mut visited_by: Vec<Option<Slot>> = vec![None; parents.len()];
    for start in Slot::first(parents.len() as u32) {
        let mut next = Some(start);
        while let Some(slot) = next.filter(|&slot| visited_by[slot.index()].is_none()) {
            visited_by[slot.index()] = Some(start);
            next = parents[slot.index()];
        }
        if let Some(entry) = next.filter(|&slot| visited_by[slot.index()] == Some(start)) {
            let next_in_cycle = |&slot: &Slot| parents[slot.index()].filter(|&parent| parent != entry);
            errors.push(StructureError::Cycle(std::iter::successors(Some(entry), next_in_cycle).collect()));
            parents[entry.index()] = None;
        }
    }
}
