//! The AABB around some entities, or around a whole level.

use super::extent::extent_of;
use crate::content::project::Project;
use crate::level::component::{ComponentKind, Transform};
use crate::level::scene::{ChangeCursor, EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::raycast::WorldBounds;

/// How many slots are measured again when one of them changes.
const PAGE: usize = 256;

/// The AABB around these entities' geometry or, if none has any, around their origins. A cutter's shape counts
/// only if nothing else has any, since it is not drawn and usually sticks out of its wall.
pub fn bounds_around<'a>(
    entities: impl Iterator<Item = EntityRef<'a>>,
    project: Option<&Project>,
) -> Option<WorldBounds> {
    Measured::of(entities, project).best()
}

/// [`bounds_around`] a level, for which only what has changed since the last time is measured.
#[derive(Default)]
pub struct LevelBounds {
    cursor: ChangeCursor,
    /// `None` for one that is out of date.
    pages: Vec<Option<Measured>>,
}

impl LevelBounds {
    /// The caller must [`forget`](Self::forget) each entity for which `counts` has changed, and start anew when the
    /// project has.
    pub fn measure(
        &mut self,
        scene: &Scene,
        project: Option<&Project>,
        counts: impl Fn(EntityRef) -> bool,
    ) -> Option<WorldBounds> {
        self.pages.resize((scene.slot_count() as usize).div_ceil(PAGE), None);
        for slot in scene.changes(&mut self.cursor) {
            self.forget(slot);
        }
        let measure = |page: usize| {
            let entities = (page * PAGE..(page + 1) * PAGE).filter_map(|index| scene.at_slot(Slot::from_index(index)));
            Measured::of(entities.filter(|&entity| counts(entity)), project)
        };
        let pages = self.pages.iter_mut().enumerate().map(|(page, known)| *known.get_or_insert_with(|| measure(page)));
        pages.reduce(Measured::union)?.best()
    }

    /// Has the entity in this slot measured again.
    pub fn forget(&mut self, slot: Slot) {
        if let Some(page) = self.pages.get_mut(slot.index() / PAGE) {
            *page = None;
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Measured {
    geometry: Option<WorldBounds>,
    cutters: Option<WorldBounds>,
    origins: Option<WorldBounds>,
}

impl Measured {
    fn of<'a>(entities: impl Iterator<Item = EntityRef<'a>>, project: Option<&Project>) -> Self {
        let mut all = Self::default();
        for entity in entities.filter(|entity| entity.get::<Transform>().is_some()) {
            let origin = entity.pose().position;
            let (so_far, bounds) = match extent_of(entity, project) {
                Some(extent) if entity.has(ComponentKind::Cutter) => (&mut all.cutters, extent.bounds_at(origin)),
                Some(extent) => (&mut all.geometry, extent.bounds_at(origin)),
                None => (&mut all.origins, WorldBounds::point(origin)),
            };
            *so_far = Some(so_far.map_or(bounds, |so_far| bounds.union(so_far)));
        }
        all
    }

    fn union(self, other: Self) -> Self {
        let both = |one: Option<WorldBounds>, other| one.into_iter().chain(other).reduce(WorldBounds::union);
        Self {
            geometry: both(self.geometry, other.geometry),
            cutters: both(self.cutters, other.cutters),
            origins: both(self.origins, other.origins),
        }
    }

    fn best(self) -> Option<WorldBounds> {
        self.geometry.or(self.cutters).or(self.origins).filter(|bounds| bounds.size().is_finite())
    }
}
