//! A world's cut meshes: derived from its cutters when first needed, and never saved.
//!
//! A world's [`CutTable`] follows the scene, and cuts again only what a change affects. It hands out [`Cuts`], from
//! which the mesh table, ray casts and physics all take an entity's geometry, so that they agree. A cutter's move does
//! not change its target's stamp, so each of them also asks `Cuts` which slots have changed.

mod families;
mod problems;

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::DAffine3;

pub(crate) use problems::cut_problems;

use self::families::Families;
use super::drawn::DrawnParts;
use super::{MeshTable, SceneWorld};
use crate::content::geometry::{CutError, CutMesh, MeshSource, Recipe, closed_sources};
use crate::format::paged::Paged;
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, Cutter};
use crate::level::pose::Pose;
use crate::level::scene::{ChangeCursor, EntityRef, MoveCursor, Scene};
use crate::level::slot::{Slot, add_in_order};
use crate::task::lock;

/// For an entity's `MeshRenderer` and for its block, the mesh that takes the plain one's place.
type EntityCuts = [Option<Arc<CutMesh>>; 2];

const UNCUT: &EntityCuts = &[None, None];

/// The cut meshes of a scene at one moment. A clone shares its data.
#[derive(Clone, Default)]
pub(crate) struct Cuts(Paged<EntityCuts>);

impl Cuts {
    /// The sources of an entity's `MeshRenderer`, visible or not, and of its block, as they are cut. A cutter has none.
    pub fn sources(&self, entity: EntityRef) -> [Option<MeshSource>; 2] {
        if entity.has(ComponentKind::Cutter) {
            return [None, None];
        }
        let mut sources = MeshSource::of_entity(entity);
        for (source, cut) in sources.iter_mut().zip(self.at(entity.slot().index())) {
            if let Some(cut) = cut {
                *source = Some(MeshSource::Cut(cut.clone()));
            }
        }
        sources
    }

    /// Those of the [`sources`](Self::sources) that are drawn.
    pub fn drawn(&self, entity: EntityRef) -> impl Iterator<Item = MeshSource> + use<> {
        let [mesh, block] = self.sources(entity);
        let mesh = mesh.filter(|_| DrawnParts::of(entity).renderer.is_some());
        mesh.into_iter().chain(block).filter(|source| !source.is_cut_away())
    }

    /// The slots, in ascending order, whose cuts differ from those in `earlier`.
    pub fn differences<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = Slot> + 'a {
        self.0.differences(&earlier.0).filter(|&index| self.at(index) != earlier.at(index)).map(Slot::from_index)
    }

    /// Catches up with `now`, and adds the slots whose cuts changed to a list that is in ascending order.
    pub fn advance_to(&mut self, now: Self, changed: &mut Vec<Slot>) {
        add_in_order(changed, now.differences(self));
        *self = now;
    }

    fn at(&self, index: usize) -> &EntityCuts {
        self.0.get(index).unwrap_or(UNCUT)
    }

    fn set(&mut self, slot: Slot, cuts: EntityCuts) {
        if *self.at(slot.index()) != cuts {
            while self.0.len() <= slot.index() {
                self.0.push([None, None]);
            }
            self.0[slot] = cuts;
        }
    }
}

/// How a recipe came out.
enum Outcome {
    Cut(Weak<CutMesh>),
    Missed,
    Failed(CutError),
}

#[derive(Default)]
pub(crate) struct CutTable {
    /// `None` while the scene has no cutter, so that such a scene's changes are not even read.
    cursors: Option<(ChangeCursor, MoveCursor)>,
    families: Families,
    cuts: Cuts,
    /// By recipe's fingerprint, so that equal cuts are made once.
    outcomes: HashMap<u128, Outcome>,
    /// How many outcomes were in use when the others were last dropped.
    kept: usize,
    /// The entities that are left uncut, and why.
    failures: HashMap<Slot, CutError>,
}

impl SceneWorld {
    /// The cut meshes, brought up to date with the scene. An entity that is newly left uncut is logged.
    pub(super) fn cuts(&self) -> Cuts {
        let mut table = lock(&self.cut_table);
        for slot in table.sync(self) {
            let name = quoted(self.occupied_slot(slot).name());
            tracing::warn!("{name} is left uncut: {}", table.failures[&slot]);
        }
        table.cuts.clone()
    }
}

impl CutTable {
    /// A table that need not make again the cuts that these meshes hold, as at the start of Play.
    pub fn reusing(meshes: &MeshTable) -> Self {
        let outcomes = meshes.iter().filter_map(|(_, source)| match source {
            MeshSource::Cut(cut) => Some((cut.fingerprint, Outcome::Cut(Arc::downgrade(cut)))),
            _ => None,
        });
        Self { outcomes: outcomes.collect(), ..Self::default() }
    }

    /// Returns the entities whose cuts have begun to fail, or fail for a new reason.
    fn sync(&mut self, scene: &Scene) -> Vec<Slot> {
        let changed = self.take_changes(scene);
        let mut newly_failed = Vec::new();
        if changed.is_empty() {
            return newly_failed;
        }
        for (slot, cutters) in self.families.update(scene, changed.into_iter()) {
            let old_failure = self.failures.remove(&slot);
            let target = scene.at_slot(slot).filter(|it| !cutters.is_empty() && !it.has(ComponentKind::Cutter));
            let cuts = target.map(|target| self.cut_entity(scene, target, &cutters));
            self.cuts.set(slot, cuts.unwrap_or_default());
            if self.failures.get(&slot).is_some_and(|failure| Some(failure) != old_failure.as_ref()) {
                newly_failed.push(slot);
            }
        }
        if self.families.is_empty() && !scene.holds(ComponentKind::Cutter) {
            *self = Self::default();
        }
        newly_failed
    }

    /// The slots that may have changed since the last call, some more than once. The first call lists only the cutters.
    fn take_changes(&mut self, scene: &Scene) -> Vec<Slot> {
        if let Some((changes, moves)) = &mut self.cursors {
            let mut changed = scene.changes(changes);
            changed.extend(scene.pending_moves(moves));
            return changed;
        }
        if !scene.holds(ComponentKind::Cutter) {
            return Vec::new();
        }
        self.cursors = Some((ChangeCursor::at(scene), MoveCursor::default()));
        scene.column::<Cutter>().map(|(slot, _)| slot).collect()
    }

    fn cut_entity(&mut self, scene: &Scene, target: EntityRef, cutters: &[Slot]) -> EntityCuts {
        closed_sources(target).map(|source| {
            let placed = cutters.iter().flat_map(|&cutter| placed_sources(scene.occupied_slot(cutter), target));
            let result = self.cut(Recipe::new(&source?, target.scale(), placed)?);
            result.unwrap_or_else(|error| {
                self.failures.insert(target.slot(), error);
                None
            })
        })
    }

    fn cut(&mut self, recipe: Recipe) -> Result<Option<Arc<CutMesh>>, CutError> {
        let fingerprint = recipe.fingerprint();
        match self.outcomes.get(&fingerprint) {
            Some(Outcome::Missed) => return Ok(None),
            Some(Outcome::Failed(error)) => return Err(error.clone()),
            Some(Outcome::Cut(cut)) => {
                if let Some(cut) = cut.upgrade() {
                    return Ok(Some(cut));
                }
            }
            None => {}
        }
        if self.outcomes.len() > 2 * self.kept + 256 {
            self.outcomes.retain(|_, outcome| matches!(outcome, Outcome::Cut(cut) if cut.strong_count() > 0));
            self.kept = self.outcomes.len();
        }
        let result = recipe.cut().map(|cut| cut.map(Arc::new));
        let outcome = match &result {
            Ok(Some(cut)) => Outcome::Cut(Arc::downgrade(cut)),
            Ok(None) => Outcome::Missed,
            Err(error) => Outcome::Failed(error.clone()),
        };
        self.outcomes.insert(fingerprint, outcome);
        result
    }
}

/// A cutter's shapes, each with its transform into the frame of its parent or sibling `target`. World poses play no
/// part, so a cut is as exact far from the origin as it is there.
fn placed_sources(cutter: EntityRef, target: EntityRef) -> impl Iterator<Item = (MeshSource, DAffine3)> + use<> {
    let is_child = cutter.parent().is_some_and(|parent| parent.slot() == target.slot());
    let pose = cutter.local_pose().relative_to(if is_child { Pose::IDENTITY } else { target.local_pose() });
    let to_target = DAffine3::from_scale_rotation_translation(cutter.scale(), pose.rotation, pose.position);
    closed_sources(cutter).into_iter().flatten().map(move |source| (source, to_target))
}
