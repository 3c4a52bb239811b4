//! Resolves the conflicts between entities: orphans, cycles of parents, and references to deleted entities.

use super::LEVEL;
use super::entity::{copy_placement, describe_parent};
use super::forest::{Forest, Resolution};
use crate::authoring::merge::conflict::{ConflictKind, Side};
use crate::authoring::merge::diff::subject;
use crate::authoring::merge::versions::Sides;
use crate::format::entity_uuid::EntityUuid;
use crate::format::text::quoted;
use crate::level::component::{Camera, ComponentKind, LevelSettings};
use crate::level::scene::EntityRef;

/// How many rounds resolve cycles one by one, as conflicts. Undoing one reparent can close another cycle, so later
/// rounds restore whole chains of ancestors from one side.
const CYCLE_CONFLICT_ROUNDS: usize = 3;

impl Forest<'_> {
    /// Makes the hierarchy valid, and the references in the `merged` settings too.
    ///
    /// Orphans come first, because only that step deletes a parent. The later steps restore any entity that they need.
    pub fn repair(&mut self, merged: &mut LevelSettings, sides: Sides<&LevelSettings>, old_camera: Option<EntityUuid>) {
        self.repair_orphans();
        merged.startup_camera = match merged.startup_camera {
            Some(camera) => self.repair_startup_camera(camera, sides),
            None => old_camera.filter(|&camera| self.survived_deletion(camera, sides)),
        };
        let settings_side = if sides.ours.entity == merged.entity { Side::Ours } else { Side::Theirs };
        self.ensure_component(self.find(merged.entity), settings_side, ComponentKind::WorldSettings);
        self.repair_cycles();
        if sides.ours.entity != sides.theirs.entity {
            let losing_side = settings_side.other();
            self.remove_extra_settings(sides[losing_side].entity, losing_side);
        }
    }

    /// Marks an entity and its ancestors as kept, and restores those that are deleted.
    ///
    /// It stops below an ancestor that both sides have. That one stays in any case, and if its own parent is deleted,
    /// that is another conflict, which the other side may win.
    fn keep(&mut self, index: usize) {
        let mut next = Some(index);
        while let Some(index) = next {
            let node = &mut self.nodes[index];
            node.kept = true;
            if node.is_deleted() {
                let surviving_side = node.surviving_side();
                node.resolution = Resolution::Take(surviving_side);
                if let Some(conflict) = node.existence_conflict {
                    self.resolver.conflicts[conflict].side = surviving_side;
                }
            }
            next = self.parent_of(index).filter(|&parent| {
                let parent = &self.nodes[parent];
                parent.is_deleted() || !(parent.kept || parent.is_on_both_sides())
            });
        }
    }

    /// Gives an entity the parent, translation and rotation that it has on `side`, and keeps it.
    fn take_placement(&mut self, index: usize, side: Side) {
        if let Some(source) = self.nodes[index].on(side) {
            self.nodes[index].edit(|entity| copy_placement(entity, source));
            self.keep(index);
        }
    }

    /// Deleting a group is one edit. So if that deletion loses its conflict, the group's descendants are restored too.
    fn restore_descendants(&mut self, group: usize) {
        let surviving_side = self.nodes[group].surviving_side();
        let mut pending: Vec<EntityRef> = self.nodes[group].on(surviving_side).into_iter().collect();
        while let Some(entity) = pending.pop() {
            for child in entity.children() {
                let index = self.find(child.uuid());
                let node = &mut self.nodes[index];
                if node.is_deleted() && node.existence_conflict.is_none() {
                    node.resolution = Resolution::Take(surviving_side);
                    pending.push(child);
                }
            }
        }
    }

    /// An orphan is an entity whose parent the other side deleted. Either the parent is restored, or the deletion wins.
    fn repair_orphans(&mut self) {
        // So far, an entity is kept only if its edit won a conflict against its deletion.
        let undeleted: Vec<usize> = (0..self.nodes.len()).filter(|&index| self.nodes[index].kept).collect();
        for &index in &undeleted {
            self.restore_descendants(index);
        }
        for &index in &undeleted {
            self.keep(index);
        }

        let with_deleted_parent = |index| {
            let parent = self.parent_of(index)?;
            self.nodes[parent].is_deleted().then_some((index, parent))
        };
        let orphans: Vec<(usize, usize)> = (0..self.nodes.len()).filter_map(with_deleted_parent).collect();
        for (index, parent) in orphans {
            let surviving_side = self.nodes[parent].surviving_side();
            let child = self.nodes[index].on(surviving_side).expect("the parent came from the side that has it");
            let describe = |side| match child.parent() {
                Some(parent) if side != surviving_side => format!("deleted {}", quoted(parent.name())),
                _ => describe_parent(child),
            };
            let conflict = self.resolver.conflicts.len();
            let side = self.resolver.resolve(ConflictKind::DeletedParent, subject(child), "", describe);
            self.nodes[index].existence_conflict = Some(conflict);
            if side == surviving_side || self.nodes[index].kept || self.resolver.keeps_needed {
                self.resolver.conflicts[conflict].side = surviving_side;
                self.keep(index);
            } else {
                self.accept_parent_deletion(child, surviving_side.other());
            }
        }
    }

    /// Resolves an orphan in favour of `side`, which deleted its parent. If that side has the orphan, it goes back to
    /// its place there. Otherwise it is deleted too, and the same applies to its children.
    fn accept_parent_deletion(&mut self, orphan: EntityRef, side: Side) {
        let mut pending = vec![orphan];
        let mut displaced = Vec::new();
        while let Some(entity) = pending.pop() {
            let index = self.find(entity.uuid());
            if self.nodes[index].on(side).is_some() {
                displaced.push(index);
                continue;
            }
            self.nodes[index].resolution = Resolution::Deleted;
            let is_still_child =
                |child: &EntityRef| self.nodes[self.find(child.uuid())].parent() == Some(entity.uuid());
            pending.extend(entity.children().filter(is_still_child));
        }
        for index in displaced {
            self.take_placement(index, side);
        }
    }

    /// Removes `WorldSettings` from the losing side's settings entity. The entity is deleted if it holds nothing else,
    /// and the other side does not have it.
    ///
    /// The sides have different settings entities only if they created the file separately, or one replaced it by hand.
    fn remove_extra_settings(&mut self, uuid: EntityUuid, side: Side) {
        let index = self.find(uuid);
        let node = &mut self.nodes[index];
        let is_bare = node.on(side).is_some_and(|it| it.type_names().count() == 1 && it.children().len() == 0);
        if is_bare && node.on(side.other()).is_none() {
            node.resolution = Resolution::Deleted;
        }
        node.edit(|entity| drop(entity.remove(ComponentKind::WorldSettings)));
    }

    fn has_camera(&self, uuid: EntityUuid) -> bool {
        self.nodes[self.find(uuid)].to_entity().is_some_and(|entity| entity.get::<Camera>().is_some())
    }

    /// Whether one side deleted the startup camera, and that deletion lost. Deleting it cleared the reference in the
    /// same edit, so the reference must be restored as well.
    fn survived_deletion(&self, camera: EntityUuid, sides: Sides<&LevelSettings>) -> bool {
        [Side::Ours, Side::Theirs].into_iter().any(|side| {
            sides[side].startup_camera == Some(camera)
                && self.nodes[self.find(camera)].on(side.other()).is_none_or(|it| !it.has(ComponentKind::Camera))
                && self.has_camera(camera)
        })
    }

    /// Returns the startup camera of the result. It is a conflict if `camera` was deleted or has lost its `Camera`.
    fn repair_startup_camera(&mut self, camera: EntityUuid, sides: Sides<&LevelSettings>) -> Option<EntityUuid> {
        if self.has_camera(camera) {
            return Some(camera);
        }
        let referring_side = if sides.ours.startup_camera == Some(camera) { Side::Ours } else { Side::Theirs };
        let entity = self.nodes[self.find(camera)].on(referring_side).expect("each side is valid");
        let side = self.resolver.resolve(ConflictKind::StartupCamera, LEVEL, "world_settings.startup_camera", |side| {
            format!("{} {}", if side == referring_side { "starts from" } else { "deleted" }, quoted(entity.name()))
        });
        let side = if self.resolver.keeps_needed { referring_side } else { side };
        let camera = sides[side].startup_camera?;
        self.ensure_component(self.find(camera), side, ComponentKind::Camera);
        Some(camera)
    }

    /// Keeps an entity, and restores its `kind` component from `side` if it is missing. A camera also gets its
    /// Transform.
    fn ensure_component(&mut self, index: usize, side: Side, kind: ComponentKind) {
        self.keep(index);
        let node = &mut self.nodes[index];
        let Some(source) = node.on(side).map(EntityRef::to_entity) else { return };
        node.edit(|entity| {
            for component in source.components {
                let needed = component.kind() == kind
                    || (kind == ComponentKind::Camera && component.kind() == ComponentKind::Transform);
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
                // Neither side has a cycle of its own, so on each side some member of this one has another parent.
                let reparented = Sides::from_fn(|side| self.with_other_parent_on(side, &cycle));
                if round < CYCLE_CONFLICT_ROUNDS {
                    let side = self.resolve_cycle(&reparented);
                    for &index in &reparented[side] {
                        self.take_placement(index, side);
                    }
                } else {
                    let side = self.resolver.default_side();
                    for &index in &reparented[side] {
                        self.restore_ancestors(index, side, &mut restored);
                    }
                }
            }
        }
    }

    /// Those of `indices` whose parent on `side` is not their merged parent.
    fn with_other_parent_on(&self, side: Side, indices: &[usize]) -> Vec<usize> {
        let has_other_parent = |&index: &usize| {
            let node = &self.nodes[index];
            node.on(side).is_some() && node.parent_on(side) != node.parent()
        };
        indices.iter().copied().filter(has_other_parent).collect()
    }

    /// Records a cycle as a conflict, and returns the side that wins it. `reparented` holds, for each side, the members
    /// that only the other side put into the cycle.
    fn resolve_cycle(&mut self, reparented: &Sides<Vec<usize>>) -> Side {
        // The conflict is described by one entity that each side moved.
        let moved = Sides::from_fn(|side| {
            let entities = reparented[side.other()].iter().filter_map(|&index| self.nodes[index].on(side));
            entities.min_by_key(|entity| entity.uuid())
        });
        let Sides { ours: Some(ours), theirs: Some(theirs) } = moved else { return self.resolver.default_side() };
        self.resolver.resolve(ConflictKind::Cycle, subject(ours), "parent", |side| {
            let entity = side.pick(ours, theirs);
            format!("{} {}", quoted(entity.name()), describe_parent(entity))
        })
    }

    /// Gives an entity and all its ancestors the parents that they have on `side`, so that no cycle passes through it.
    fn restore_ancestors(&mut self, index: usize, side: Side, restored: &mut [bool]) {
        let mut next = self.nodes[index].on(side);
        while let Some(entity) = next {
            let index = self.find(entity.uuid());
            if restored[index] {
                return;
            }
            restored[index] = true;
            if self.nodes[index].parent() != self.nodes[index].parent_on(side) {
                self.take_placement(index, side);
            }
            next = entity.parent();
        }
    }

    /// Finds every cycle. It walks up from each entity and visits none twice: a walk that meets itself has found one.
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
                let next_in_cycle = |&index: &usize| self.parent_of(index).filter(|&parent| parent != entry);
                cycles.push(std::iter::successors(Some(entry), next_in_cycle).collect());
            }
        }
        cycles
    }
}
