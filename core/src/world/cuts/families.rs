//! Follows a scene's changes, and finds the entities whose cuts they affect.
//!
//! A *family* is an entity that has a cutter among its children, together with those children. Only local transforms
//! are compared, so moving a whole family affects nothing.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use glam::DVec3;

use crate::content::geometry::{self, Bounds, MeshSource, closed_sources, is_group};
use crate::level::component::{ComponentKind, Cutter};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::raycast::{Bvh, WorldBounds};

/// All about an entity that a cut depends on.
#[derive(PartialEq)]
struct Shape {
    sources: [Option<MeshSource>; 2],
    scale: DVec3,
    is_cutter: bool,
}

impl Shape {
    fn of(entity: EntityRef) -> Self {
        Self { sources: closed_sources(entity), scale: entity.scale(), is_cutter: entity.has(ComponentKind::Cutter) }
    }
}

/// A child that cuts, or that its siblings could cut.
#[derive(PartialEq)]
struct Member {
    parent: Slot,
    shape: Shape,
    local_pose: Pose,
}

#[derive(Default)]
struct Family {
    /// The parent's shape. `None` if the parent is a group.
    head: Option<Shape>,
    /// With their AABBs in the parent's frame.
    cutters: HashMap<Slot, WorldBounds>,
    /// The other members, likewise. Only a group has any.
    targets: HashMap<Slot, WorldBounds>,
}

#[derive(Default)]
pub(super) struct Families {
    by_parent: HashMap<Slot, Family>,
    members: HashMap<Slot, Member>,
}

/// What one update has found so far.
#[derive(Default)]
struct Findings {
    affected: BTreeSet<Slot>,
    /// By parent, the AABBs that changed cutters had, and have now.
    regions: BTreeMap<Slot, Vec<WorldBounds>>,
    /// The parents of new families, and those that have changed themselves.
    changed_heads: BTreeSet<Slot>,
}

impl Families {
    pub fn is_empty(&self) -> bool {
        self.by_parent.is_empty()
    }

    /// Takes in the slots that may have changed. Returns those that must be cut again, each with at least the cutters
    /// that reach into it. Some may be empty, or hold nothing that can be cut.
    pub fn update(&mut self, scene: &Scene, changed: impl Iterator<Item = Slot>) -> BTreeMap<Slot, Vec<Slot>> {
        let mut found = Findings::default();
        for slot in changed {
            if self.by_parent.get(&slot).is_some_and(|family| family.head != head_of(scene, slot)) {
                found.changed_heads.insert(slot);
            }
            self.update_member(scene, slot, &mut found);
        }
        for parent in std::mem::take(&mut found.changed_heads) {
            self.update_head(scene, parent, &mut found);
        }
        for (parent, regions) in std::mem::take(&mut found.regions) {
            self.find_affected(parent, &regions, &mut found.affected);
        }
        self.with_cutters(found.affected)
    }

    fn update_member(&mut self, scene: &Scene, slot: Slot, found: &mut Findings) {
        let new = scene.at_slot(slot).and_then(|entity| self.member_of(entity));
        if self.members.get(&slot) == new.as_ref() {
            return;
        }
        found.affected.insert(slot);
        if let Some(old) = self.members.remove(&slot)
            && let Some(family) = self.by_parent.get_mut(&old.parent)
        {
            family.targets.remove(&slot);
            if let Some(bounds) = family.cutters.remove(&slot) {
                found.regions.entry(old.parent).or_default().push(bounds);
            }
        }
        let Some(member) = new else { return };
        let family = self.by_parent.entry(member.parent).or_insert_with(|| {
            found.changed_heads.insert(member.parent);
            Family::default()
        });
        let bounds = member.bounds();
        if member.shape.is_cutter {
            family.cutters.insert(slot, bounds);
            found.regions.entry(member.parent).or_default().push(bounds);
        } else {
            family.targets.insert(slot, bounds);
        }
        self.members.insert(slot, member);
    }

    fn member_of(&self, entity: EntityRef) -> Option<Member> {
        let parent = entity.parent()?;
        let matters =
            entity.get::<Cutter>().is_some() || (self.by_parent.contains_key(&parent.slot()) && is_group(parent));
        let shape = matters.then(|| Shape::of(entity)).filter(|shape| shape.sources != [None, None])?;
        Some(Member { parent: parent.slot(), shape, local_pose: entity.local_pose() })
    }

    /// The children of a parent that has become a group, or has ceased to be one, join or leave its family.
    fn update_head(&mut self, scene: &Scene, parent: Slot, found: &mut Findings) {
        found.affected.insert(parent);
        if let Some(family) = self.by_parent.get_mut(&parent) {
            family.head = head_of(scene, parent);
        }
        for child in scene.at_slot(parent).into_iter().flat_map(EntityRef::children) {
            self.update_member(scene, child.slot(), found);
        }
    }

    /// Adds what the cutters in these regions cut or did cut. A family that has lost its last cutter ends here.
    fn find_affected(&mut self, parent: Slot, regions: &[WorldBounds], affected: &mut BTreeSet<Slot>) {
        let Some(family) = self.by_parent.get(&parent) else { return };
        affected.insert(parent);
        for_each_overlap(regions, &family.targets, |_, target| {
            affected.insert(target);
        });
        if family.cutters.is_empty() {
            for target in family.targets.keys() {
                self.members.remove(target);
            }
            self.by_parent.remove(&parent);
        }
    }

    fn with_cutters(&self, affected: BTreeSet<Slot>) -> BTreeMap<Slot, Vec<Slot>> {
        let mut cutters_of = BTreeMap::new();
        let mut by_group: HashMap<Slot, Vec<Slot>> = HashMap::default();
        for slot in affected {
            let own = self.by_parent.get(&slot).filter(|family| family.head.is_some());
            cutters_of.insert(slot, own.map_or(Vec::new(), |family| family.cutters.keys().copied().collect()));
            if let Some(member) = self.members.get(&slot).filter(|member| !member.shape.is_cutter) {
                by_group.entry(member.parent).or_default().push(slot);
            }
        }
        for (group, targets) in by_group {
            let family = &self.by_parent[&group];
            let regions: Vec<WorldBounds> = targets.iter().map(|target| family.targets[target]).collect();
            for_each_overlap(&regions, &family.cutters, |index, cutter| {
                cutters_of.entry(targets[index]).or_default().push(cutter);
            });
        }
        cutters_of
    }
}

impl Member {
    /// An AABB that is not finite meets nothing.
    fn bounds(&self) -> WorldBounds {
        let local = self.shape.sources.iter().flatten().filter_map(geometry::bounds).reduce(Bounds::union);
        let bounds = WorldBounds::widened(local.unwrap_or_default()).scaled(self.shape.scale).posed(self.local_pose);
        if bounds.size().is_finite() { bounds } else { WorldBounds::EMPTY }
    }
}

fn head_of(scene: &Scene, parent: Slot) -> Option<Shape> {
    scene.at_slot(parent).filter(|&entity| !is_group(entity)).map(Shape::of)
}

/// Visits each region's index with each member that it meets. The regions are few in a drag, and all in a load.
fn for_each_overlap(regions: &[WorldBounds], members: &HashMap<Slot, WorldBounds>, mut visit: impl FnMut(usize, Slot)) {
    let bvh =
        Bvh::new((0..regions.len()).filter(|&index| regions[index] != WorldBounds::EMPTY), |index| regions[index]);
    let all = bvh.bounds();
    for (&slot, &bounds) in members.iter().filter(|&(_, &bounds)| bounds.intersects(all)) {
        bvh.visit(bounds, |index| {
            if regions[index].intersects(bounds) {
                visit(index, slot);
            }
        });
    }
}
