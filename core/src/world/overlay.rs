//! Lays local entities over a world's snapshots. They are drawn, and are never in the world.
//!
//! A renderer knows an entity by its slot, and sees a change in its stamp. So each local entity keeps one slot, past
//! those of the world, and keeps its stamp for as long as it is the same.

use foldhash::HashMap;

use super::RuntimeWorld;
use super::snapshot::RenderSceneSnapshot;
use crate::content::geometry::MeshSource;
use crate::format::entity_uuid::EntityUuid;
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::WorldId;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// The empty slots that are left for the world to grow into. Only when it outgrows them do the local entities move.
const SPARE_SLOTS: u32 = 256;

#[derive(Default)]
pub(crate) struct Overlay {
    world: Option<WorldId>,
    first_slot: u32,
    /// What the last snapshot had in each slot from the first on.
    places: Vec<Option<Place>>,
}

struct Place {
    entity: Entity,
    pose: Pose,
    stamp: Stamp,
}

impl Overlay {
    /// Adds entities, each at its pose in the world, to a snapshot that has just been extracted from `world`.
    pub fn lay(&mut self, world: &mut RuntimeWorld, snapshot: &mut RenderSceneSnapshot, entities: Vec<(Entity, Pose)>) {
        if self.world != Some(world.world_id()) || world.slot_count() > self.first_slot {
            let first_slot = world.slot_count() + SPARE_SLOTS;
            *self = Self { world: Some(world.world_id()), first_slot, places: Vec::new() };
        }
        self.assign_places(entities);

        let mut sources = Vec::new();
        for (place, slot) in self.places.iter().zip((self.first_slot..).map(Slot::new)) {
            let Some(Place { entity, pose, stamp }) = place else { continue };
            snapshot.scene.append_for_drawing(slot, entity, *pose, *stamp);
            sources.push((
                slot,
                MeshSource::of_entity(snapshot.scene.occupied_slot(slot)).map(|it| it.map(MeshSource::shared)),
            ));
        }
        snapshot.meshes = world.world.meshes.with_local(&sources);
    }

    fn assign_places(&mut self, entities: Vec<(Entity, Pose)>) {
        let mut earlier: HashMap<EntityUuid, (usize, Place)> = HashMap::default();
        for (index, place) in self.places.iter_mut().enumerate() {
            earlier.extend(place.take().map(|place| (place.entity.uuid, (index, place))));
        }
        let mut newcomers = Vec::new();
        for (entity, pose) in entities {
            match earlier.remove(&entity.uuid) {
                Some((index, old)) if old.pose == pose && old.entity == entity => self.places[index] = Some(old),
                Some((index, _)) => self.places[index] = Some(Place { entity, pose, stamp: Stamp::fresh() }),
                None => newcomers.push(Place { entity, pose, stamp: Stamp::fresh() }),
            }
        }
        let mut newcomers = newcomers.into_iter();
        for vacant in self.places.iter_mut().filter(|place| place.is_none()) {
            *vacant = newcomers.next();
        }
        self.places.extend(newcomers.map(Some));
        self.places.truncate(self.places.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    }
}
