//! Poses between two steps, for a renderer that draws at another rate than the game steps.

use super::bulk::Writes;
use super::{EntityRecord, EntityRef, Scene, WorldId, WorldPose, WorldPoses};
use crate::format::paged::Paged;
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// A longer move in one step is a teleport, and is not blended. The fastest body, at 400 m/s, moves less.
const LONGEST_BLENDED_MOVE_M: f64 = 8.0;

/// Where a scene's entities were. It shares the scene's pages, and none of its components, so a step copies little.
pub struct EarlierPoses {
    world: WorldId,
    records: Paged<Option<EntityRecord>>,
    world_poses: WorldPoses,
    stamps: Paged<Stamp>,
}

impl EarlierPoses {
    /// The pose at this fraction of the way from then to now. It is `None` for an entity that is to be drawn where it
    /// is: one that has not moved, is new, has been teleported, or is in another world.
    pub fn blend(&self, entity: EntityRef, fraction: f64) -> Option<Pose> {
        let record = self.records.get(entity.slot.index())?.as_ref()?;
        let (then, now) = (self.world_poses[entity.slot].pose, entity.pose());
        let is_same_entity = self.world == entity.scene.world && record.birth == entity.record.birth;
        if !is_same_entity || then == now || then.position.distance(now.position) > LONGEST_BLENDED_MOVE_M {
            return None;
        }
        Some(then.towards(now, fraction))
    }
}

impl Scene {
    pub(crate) fn remember_poses(&self) -> EarlierPoses {
        let Self { world, records, world_poses, stamps, .. } = self.share(self.world);
        EarlierPoses { world, records, world_poses, stamps }
    }

    /// Blends the cached world poses of all that has moved since `earlier`. They then disagree with the Transforms, so
    /// this is only for a snapshot's copy of a scene.
    pub(crate) fn interpolate(&mut self, earlier: &EarlierPoses, fraction: f64) {
        let changed: Vec<Slot> = self.stamps.differences(&earlier.stamps).map(Slot::from_index).collect();
        let blended = Writes::gather(&changed, |&slot| {
            let pose = earlier.blend(self.at_slot(slot)?, fraction)?;
            Some((slot.index(), WorldPose { pose, ..self.world_poses[slot] }))
        });
        // A fresh stamp makes a renderer take these poses, and take the true ones again once the entity rests.
        self.store_poses(&blended, Stamp::fresh());
    }
}
