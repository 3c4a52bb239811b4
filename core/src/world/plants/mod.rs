//! A world's scattered plants: derived from its scatters when first needed, and never saved.
//!
//! Each Scatter gives a [`Stand`]: where its plants are, and the [`Specimen`] that they are copies of. The mesh table,
//! ray casts and physics all take the world's [`Stands`], so that they agree. Sculpting a terrain does not change its
//! scatters' stamps, so each of them also asks `Stands` which slots have changed.
//!
//! No list of plants exists. `search` works out those near a place or a path whenever they are asked for.

mod problems;
mod search;
mod specimen;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

pub use problems::scatter_problems;
pub use specimen::Specimen;

use self::specimen::Origin;
use super::SceneWorld;
use super::raycast::WorldBounds;
use crate::content::scatter::{Planting, ground_of};
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, Scatter};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::{Slot, add_in_order};
use crate::level::stamp::Stamp;
use crate::limits;
use crate::task::lock;

/// The plants of one scatter. It never changes: an edit makes a new one.
pub struct Stand {
    /// Where they stand.
    pub planting: Planting,
    /// What they are copies of.
    pub specimen: Arc<Specimen>,
    made_from: Version,
    /// Around the ground, in the terrain's frame. Finding it reads every sample.
    ground_bounds: OnceLock<WorldBounds>,
}

/// The stamps of a scatter and of its ground, and the ground's pose, which a move within a step changes first.
type Version = (Stamp, Stamp, Pose);

/// The stands of a scene at one moment, by the slots of their scatters. A clone shares its data.
#[derive(Clone, Default)]
pub(crate) struct Stands(Option<Arc<BTreeMap<Slot, Arc<Stand>>>>);

impl Stands {
    pub fn get(&self, slot: Slot) -> Option<&Arc<Stand>> {
        self.0.as_ref()?.get(&slot)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Arc<Stand>)> {
        self.0.iter().flat_map(|stands| stands.iter()).map(|(&slot, stand)| (slot, stand))
    }

    /// The slots whose stands differ from those in `earlier`, some of them twice.
    pub fn differences<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = Slot> + 'a {
        let slots = self.iter().chain(earlier.iter()).map(|(slot, _)| slot);
        slots.filter(|&slot| self.get(slot).map(Arc::as_ptr) != earlier.get(slot).map(Arc::as_ptr))
    }

    /// Catches up with `now`, and adds the slots whose stands changed to a list that is in ascending order.
    pub fn advance_to(&mut self, now: Self, changed: &mut Vec<Slot>) {
        add_in_order(changed, now.differences(self));
        *self = now;
    }

    /// The stand of a scatter as the world now has it. It is made anew only if it has changed.
    fn current(&self, entity: EntityRef, scatter: &Scatter, world: &SceneWorld) -> Option<Arc<Stand>> {
        let ground = ground_of(entity)?;
        let made_from = (world.stamp_at(entity.slot()), world.stamp_at(ground.slot()), ground.pose());
        let old = self.get(entity.slot());
        // Syncing can restore a lost revision, and leave the scatter as it was.
        let is_from_file = |stand: &Stand| matches!(stand.specimen.origin, Origin::File(_));
        let has_origin = |stand: &Stand| stand.specimen.origin == Origin::of(scatter, world);
        if let Some(old) = old.filter(|old| old.made_from == made_from && (!is_from_file(old) || has_origin(old))) {
            return Some(old.clone());
        }
        let specimen = self.iter().find(|(_, stand)| has_origin(stand)).map(|(_, stand)| stand.specimen.clone());
        let planting = Planting::of(entity)?;
        let specimen = specimen.unwrap_or_else(|| {
            let specimen = Specimen::new(Origin::of(scatter, world), world, world.project());
            if let Some(failure) = &specimen.failure {
                tracing::warn!("{} cannot scatter {}: {failure}", quoted(entity.name()), quoted(&scatter.prefab));
            }
            Arc::new(specimen)
        });
        let ground_bounds =
            old.filter(|old| old.planting.has_ground_of(&planting)).map(|old| old.ground_bounds.clone());
        Some(Arc::new(Stand { planting, specimen, made_from, ground_bounds: ground_bounds.unwrap_or_default() }))
    }
}

impl SceneWorld {
    /// The stands, brought up to date with the scene.
    pub(super) fn stands(&self) -> Stands {
        if !self.holds(ComponentKind::Scatter) {
            return Stands::default();
        }
        let mut stands = lock(&self.stands);
        let current = |(entity, scatter): (EntityRef, _)| Some((entity.slot(), stands.current(entity, scatter, self)?));
        let now: SmallVec<[_; 16]> = growing_scatters(self).into_iter().filter_map(current).collect();
        let is_kept = |(slot, stand): &(Slot, Arc<Stand>)| stands.get(*slot).is_some_and(|it| Arc::ptr_eq(it, stand));
        if now.len() != stands.iter().count() || !now.iter().all(is_kept) {
            *stands = Stands(Some(Arc::new(now.into_iter().collect())));
        }
        stands.clone()
    }
}

/// The first [`limits::SCATTERS`] scatters in the file. The order of a column depends on the edits that led to it.
fn growing_scatters(scene: &Scene) -> SmallVec<[(EntityRef<'_>, &Scatter); 16]> {
    let mut scatters: SmallVec<[_; 16]> = scene.with::<Scatter>().collect();
    if scatters.len() > limits::SCATTERS {
        scatters.select_nth_unstable_by_key(limits::SCATTERS, |(entity, _)| entity.slot());
        scatters.truncate(limits::SCATTERS);
    }
    scatters
}
