//! The conflicts that lie between entities: lost parents, cycles, and references to what is no longer there.

use super::LEVEL;
use super::entity::{describe_parent, place_like};
use super::forest::{Fate, Forest};
use crate::authoring::merge::conflict::{ConflictKind, Side};
use crate::authoring::merge::diff::subject;
use crate::format::entity_uuid::EntityUuid;
use crate::format::text::quoted;
use crate::level::component::{Camera, ComponentKind, LevelSettings};
use crate::level::scene::EntityRef;

const SIDES: [Side; 2] = [Side::Ours, Side::Theirs];

/// Undoing one reparent can close another cycle. After this many rounds, whole lines of ancestors are put back.
const GENTLE_ROUNDS: usize = 3;

impl Forest<'_> {
    /// Only the first step takes a parent away. The later ones bring back whatever they need.
    pub fn repair(&mut self, merged: &mut LevelSettings, sides: [&LevelSettings; 2], base: Option<&LevelSettings>) {
        self.repair_orphans();
        merged.startup_camera = match merged.startup_camera {
            Some(camera) => self.repair_startup_camera(camera, sides),
            None => base.and_then(|base| base.startup_camera).filter(|&camera| self.outlived_deletion(camera, sides)),
        };
        let holder = if sides[0].entity == merged.entity { Side::Ours } else { Side::Theirs };
        self.require(self.find(merged.entity), holder, ComponentKind::WorldSettings);
        self.repair_cycles();
        if sides[0].entity != sides[1].entity {
            self.retire_settings_entity(sides[holder.other() as usize].entity, holder.other());
        }
    }

    /// Brings an entity back, if it is gone, with its ancestors.
    fn keep(&mut self, index: usize) {
        let mut next = Some(index);
        while let Some(index) = next {
            let node = &mut self.nodes[index];
            node.kept = true;
            if node.is_gone() {
                let holder = node.holder();
                node.fate = Fate::As(holder);
                if let Some(conflict) = node.existence_conflict {
                    self.resolver.conflicts[conflict].side = holder;
                }
            }
            next = self.parent_of(index).filter(|&parent| !self.nodes[parent].kept || self.nodes[parent].is_gone());
        }
    }

    /// Puts an entity where `side` has it.
    fn place(&mut self, index: usize, side: Side) {
        if let Some(model) = self.nodes[index].on(side) {
            self.nodes[index].edit(|entity| place_like(entity, model));
            self.keep(index);
        }
    }

    /// Deleting a group is one act, so where that deletion loses, what was in the group comes back too.
    fn restore_contents(&mut self, group: usize) {
        let holder = self.nodes[group].holder();
        let mut pending: Vec<EntityRef> = self.nodes[group].on(holder).into_iter().collect();
        while let Some(entity) = pending.pop() {
            for child in entity.children() {
                let index = self.find(child.uuid());
                let node = &mut self.nodes[index];
                if node.is_gone() && node.existence_conflict.is_none() {
                    node.fate = Fate::As(holder);
                    pending.push(child);
                }
            }
        }
    }

    fn repair_orphans(&mut self) {
        let contested: Vec<usize> = (0..self.nodes.len()).filter(|&index| self.nodes[index].kept).collect();
        contested.iter().for_each(|&index| self.restore_contents(index));
        contested.iter().for_each(|&index| self.keep(index));

        let lost_parent = |index| Some((index, self.parent_of(index).filter(|&parent| self.nodes[parent].is_gone())?));
        for (index, parent) in (0..self.nodes.len()).filter_map(lost_parent).collect::<Vec<_>>() {
            let holder = self.nodes[parent].holder();
            let child = self.nodes[index].on(holder).expect("the parent came from the side that has it");
            let describe = |side| match child.parent() {
                Some(parent) if side != holder => format!("deleted {}", quoted(parent.name())),
                _ => describe_parent(child),
            };
            let conflict = self.resolver.conflicts.len();
            let side = self.resolver.settle(ConflictKind::DeletedParent, subject(child), "", describe);
            self.nodes[index].existence_conflict = Some(conflict);
            if side == holder || self.nodes[index].kept {
                self.resolver.conflicts[conflict].side = holder;
                self.keep(index);
            } else {
                self.give_up(child, holder.other());
            }
        }
    }

    /// `side` deleted the parent. The child goes back to where that side has it, or else goes too, and so on down.
    fn give_up(&mut self, child: EntityRef, side: Side) {
        let (mut pending, mut displaced) = (vec![child], Vec::new());
        while let Some(entity) = pending.pop() {
            let index = self.find(entity.uuid());
            if self.nodes[index].on(side).is_some() {
                displaced.push(index);
                continue;
            }
            self.nodes[index].fate = Fate::Gone;
            let is_below = |child: &EntityRef| self.nodes[self.find(child.uuid())].parent() == Some(entity.uuid());
            pending.extend(entity.children().filter(is_below));
        }
        displaced.into_iter().for_each(|index| self.place(index, side));
    }

    /// The sides have two such entities only if they made the file separately, or one replaced it by hand.
    fn retire_settings_entity(&mut self, uuid: EntityUuid, side: Side) {
        let index = self.find(uuid);
        let node = &mut self.nodes[index];
        let is_bare = node.on(side).is_some_and(|it| it.kinds().count() == 1 && it.children().len() == 0);
        if is_bare && node.on(side.other()).is_none() {
            node.fate = Fate::Gone;
        }
        node.edit(|entity| drop(entity.remove(ComponentKind::WorldSettings)));
    }

    fn has_camera(&self, uuid: EntityUuid) -> bool {
        self.nodes[self.find(uuid)].to_entity().is_some_and(|entity| entity.get::<Camera>().is_some())
    }

    /// Deleting the startup camera cleared the reference in the same step. If the deletion lost, so does the clearing.
    fn outlived_deletion(&self, camera: EntityUuid, sides: [&LevelSettings; 2]) -> bool {
        SIDES.into_iter().any(|side| {
            sides[side as usize].startup_camera == Some(camera)
                && self.nodes[self.find(camera)].on(side.other()).is_none_or(|it| !it.has(ComponentKind::Camera))
                && self.has_camera(camera)
        })
    }

    fn repair_startup_camera(&mut self, camera: EntityUuid, sides: [&LevelSettings; 2]) -> Option<EntityUuid> {
        if self.has_camera(camera) {
            return Some(camera);
        }
        let named_by = |side: Side| sides[side as usize].startup_camera;
        let holder = if named_by(Side::Ours) == Some(camera) { Side::Ours } else { Side::Theirs };
        let entity = self.nodes[self.find(camera)].on(holder).expect("each side is valid");
        let side = self.resolver.settle(ConflictKind::StartupCamera, LEVEL, "world_settings.startup_camera", |side| {
            format!("{} {}", if side == holder { "starts from" } else { "deleted" }, quoted(entity.name()))
        });
        let camera = named_by(side)?;
        self.require(self.find(camera), side, ComponentKind::Camera);
        Some(camera)
    }

    /// Makes sure that an entity is there, with the component that it has on `side` and the Transform that it needs.
    fn require(&mut self, index: usize, side: Side, kind: ComponentKind) {
        self.keep(index);
        let node = &mut self.nodes[index];
        let Some(model) = node.on(side).map(EntityRef::to_entity) else { return };
        node.edit(|entity| {
            for component in model.components {
                let needed = component.kind() == kind
                    || (kind, component.kind()) == (ComponentKind::Camera, ComponentKind::Transform);
                if needed && entity.component_mut(component.kind()).is_none() {
                    entity.set(component);
                }
            }
        });
    }

    fn repair_cycles(&mut self) {
        for round in 0.. {
            let cycles = self.cycles();
            if cycles.is_empty() {
                return;
            }
            let mut restored = vec![false; self.nodes.len()];
            for cycle in cycles {
                // Neither side has a cycle, so each has a member of this one somewhere else.
                let moved_against = |side: Side| {
                    let differs = |&&index: &&usize| {
                        let node = &self.nodes[index];
                        node.on(side).is_some() && node.parent_on(side) != node.parent()
                    };
                    cycle.iter().filter(differs).copied().collect::<Vec<usize>>()
                };
                let moved = SIDES.map(moved_against);
                if round >= GENTLE_ROUNDS {
                    let side = self.resolver.default_side();
                    moved[side as usize].iter().for_each(|&index| self.place_ancestors(index, side, &mut restored));
                } else {
                    let side = self.settle_cycle(&moved);
                    moved[side as usize].iter().for_each(|&index| self.place(index, side));
                }
            }
        }
    }

    /// `moved` holds, for each side, the members that only the other side put into the cycle.
    fn settle_cycle(&mut self, moved: &[Vec<usize>; 2]) -> Side {
        let reparent_by = |side: Side| {
            moved[side.other() as usize]
                .iter()
                .filter_map(|&index| self.nodes[index].on(side))
                .min_by_key(|it| it.uuid())
        };
        let [Some(ours), Some(theirs)] = SIDES.map(reparent_by) else { return self.resolver.default_side() };
        self.resolver.settle(ConflictKind::Cycle, subject(ours), "parent", |side| {
            let entity = side.pick(ours, theirs);
            format!("{} {}", quoted(entity.name()), describe_parent(entity))
        })
    }

    /// Afterwards the entity's way to the root is wholly that side's, so no cycle passes through it.
    fn place_ancestors(&mut self, index: usize, side: Side, restored: &mut [bool]) {
        let mut next = self.nodes[index].on(side);
        while let Some(entity) = next {
            let index = self.find(entity.uuid());
            if std::mem::replace(&mut restored[index], true) {
                return;
            }
            if self.nodes[index].parent() != self.nodes[index].parent_on(side) {
                self.place(index, side);
            }
            next = entity.parent();
        }
    }

    /// Walks up from each entity, visiting none twice. A walk that meets itself has found a cycle.
    fn cycles(&self) -> Vec<Vec<usize>> {
        let mut visited_by = vec![None; self.nodes.len()];
        let mut cycles = Vec::new();
        for start in 0..self.nodes.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| visited_by[index].is_none()) {
                visited_by[index] = Some(start);
                next = self.parent_of(index);
            }
            if let Some(entry) = next.filter(|&index| visited_by[index] == Some(start)) {
                let onwards = |&index: &usize| self.parent_of(index).filter(|&parent| parent != entry);
                cycles.push(std::iter::successors(Some(entry), onwards).collect());
            }
        }
        cycles
    }
}
