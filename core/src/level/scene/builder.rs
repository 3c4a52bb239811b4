//! A scene from entities in file order, where a child may come before its parent.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{EntityRecord, LevelHeader, Scene, UuidIndex, WorldId, WorldPose};
use crate::format::entity_uuid::EntityUuid;
use crate::format::paged::Paged;
use crate::level::component::Columns;
use crate::level::entity::Entity;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// What keeps a list of entities from being a forest. The scene is built without the link at fault.
pub enum Flaw {
    DuplicateUuid {
        slot: Slot,
        first: Slot,
    },
    MissingParent {
        slot: Slot,
        parent: EntityUuid,
    },
    /// Each is the child of the next, and the last of the first.
    Cycle(Vec<Slot>),
}

pub struct SceneBuilder {
    records: Paged<Option<EntityRecord>>,
    columns: Columns,
    /// Each entity's own UUID and its parent's, or `UNSET`.
    links: Vec<[EntityUuid; 2]>,
    stamp: Stamp,
}

impl SceneBuilder {
    pub fn new() -> Self {
        Self { records: Paged::default(), columns: Columns::default(), links: Vec::new(), stamp: Stamp::fresh() }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Empties `entity`, leaving its list of components to be filled again.
    pub fn push(&mut self, entity: &mut Entity) {
        let slot = Slot::from_index(self.len());
        let uuid = std::mem::replace(&mut entity.uuid, EntityUuid::UNSET);
        self.links.push([uuid, entity.parent.take().unwrap_or(EntityUuid::UNSET)]);
        self.records.push(Some(EntityRecord {
            uuid,
            name: std::mem::take(&mut entity.name),
            parent: None,
            birth: Birth::at(self.stamp),
            components: entity.components.drain(..).map(|it| (it.kind(), self.columns.push(slot, it))).collect(),
            unknown: std::mem::take(&mut entity.unknown),
        }));
    }

    pub fn finish(self, header: LevelHeader) -> (Scene, Vec<Flaw>) {
        let Self { mut records, columns, links, stamp } = self;
        let count = links.len();
        let (index, repeats) = UuidIndex::build(links.iter().map(|&[uuid, _]| uuid));
        // An entity whose UUID could not be read has been reported already.
        let repeats = repeats.into_iter().filter(|&(slot, _)| links[slot.index()][0] != EntityUuid::UNSET);
        let mut flaws: Vec<Flaw> = repeats.map(|(slot, first)| Flaw::DuplicateUuid { slot, first }).collect();

        let mut parents = find_parents(&links, &index, &mut flaws);
        drop(links);
        break_cycles(&mut parents, &mut flaws);

        let mut children: Paged<SmallVec<[Slot; 4]>> = Paged::filled(count, SmallVec::new());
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
            header: Arc::new(header),
            records,
            children,
            world_poses: Paged::filled(count, WorldPose::default()),
            stamps: Paged::filled(count, stamp),
            columns,
            index,
            count,
            moved: Vec::new(),
            hierarchy_stamp: stamp,
        };
        roots.reverse();
        scene.update_subtree_poses(&mut roots, stamp);
        (scene, flaws)
    }
}

fn find_parents(links: &[[EntityUuid; 2]], index: &UuidIndex, flaws: &mut Vec<Flaw>) -> Vec<Option<Slot>> {
    let find = |(slot, &[_, parent]): (usize, &[EntityUuid; 2])| {
        if parent == EntityUuid::UNSET {
            return None;
        }
        // A parent is often next to its child, where looking costs no cache miss.
        let beside = [slot.wrapping_sub(1), slot + 1]
            .into_iter()
            .find(|&near| links.get(near).is_some_and(|link| link[0] == parent));
        let found = beside.map(Slot::from_index).or_else(|| index.get(parent));
        if found.is_none() {
            flaws.push(Flaw::MissingParent { slot: Slot::from_index(slot), parent });
        }
        found
    };
    links.iter().enumerate().map(find).collect()
}

/// Walks up from each entity, visiting none twice. A walk that meets itself has found a cycle.
fn break_cycles(parents: &mut [Option<Slot>], flaws: &mut Vec<Flaw>) {
    let mut visited_by: Vec<Option<Slot>> = vec![None; parents.len()];
    for start in Slot::first(parents.len() as u32) {
        let mut next = Some(start);
        while let Some(slot) = next.filter(|&slot| visited_by[slot.index()].is_none()) {
            visited_by[slot.index()] = Some(start);
            next = parents[slot.index()];
        }
        if let Some(entry) = next.filter(|&slot| visited_by[slot.index()] == Some(start)) {
            let onwards = |&slot: &Slot| parents[slot.index()].filter(|&parent| parent != entry);
            flaws.push(Flaw::Cycle(std::iter::successors(Some(entry), onwards).collect()));
            parents[entry.index()] = None;
        }
    }
}
