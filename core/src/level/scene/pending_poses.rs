//! World poses while moves are pending, when the cached ones may be out of date.

use std::sync::Mutex;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{EntityRef, MoveCursor};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::task::lock;

/// A walk to the root that is longer than this remembers the pose of one ancestor in this many.
const STRIDE: usize = 16;

/// Works poses out from the ancestors. It remembers some until the next move, so that reading all of a long chain does
/// not cost the square of its length.
#[derive(Default)]
pub struct PendingPoses(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    /// The moves that the poses take into account.
    moves: MoveCursor,
    poses: HashMap<Slot, Pose>,
}

impl PendingPoses {
    #[inline]
    pub fn of(&self, entity: EntityRef) -> Pose {
        if entity.record.parent.is_none() { entity.local_pose() } else { self.of_child(entity) }
    }

    fn of_child(&self, entity: EntityRef) -> Pose {
        let mut upwards = [entity].into_iter().chain(entity.ancestors());
        let nearest: SmallVec<[EntityRef; STRIDE]> = upwards.by_ref().take(STRIDE).collect();
        let above = upwards.next().map(|ancestor| self.of_far_ancestor(ancestor));
        nearest.into_iter().rev().fold(above, |parent, entity| Some(below(parent, entity))).unwrap_or_default()
    }

    fn of_far_ancestor(&self, entity: EntityRef) -> Pose {
        let Remembered { moves, poses } = &mut *lock(&self.0);
        if !entity.scene.pending_moves(moves).is_empty() {
            *poses = HashMap::default();
        }
        let mut pose = None;
        let upwards = [entity].into_iter().chain(entity.ancestors());
        let unknown = upwards.take_while(|entity| {
            pose = poses.get(&entity.slot).copied();
            pose.is_none()
        });
        let unknown: Vec<EntityRef> = unknown.collect();
        for (entity, number) in unknown.into_iter().rev().zip(1_usize..) {
            let own = below(pose, entity);
            if number.is_multiple_of(STRIDE) {
                poses.insert(entity.slot, own);
            }
            pose = Some(own);
        }
        pose.unwrap_or_default()
    }
}

/// The entity's world pose, given its parent's. It is bit for bit what the cache will hold.
#[inline]
fn below(parent: Option<Pose>, entity: EntityRef) -> Pose {
    parent.map_or(entity.local_pose(), |parent| parent * entity.local_pose())
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};

    use super::*;
    use crate::format::entity_uuid::EntityUuid;
    use crate::level::component::Transform;
    use crate::level::document::LevelDocument;
    use crate::level::edit::{Edit, Transaction, edited};
    use crate::level::entity::Entity;
    use crate::level::scene::{Scene, WorldId, visits};

    const LINKS: usize = 1000;

    fn bent(angle: f64) -> Transform {
        Transform::default().posed(Pose::new(DVec3::X, DQuat::from_rotation_y(angle)))
    }

    fn poses(scene: &Scene) -> Vec<Pose> {
        scene.entities().map(EntityRef::pose).collect()
    }

    #[test]
    fn a_moved_chain_is_read_in_linear_time_and_as_it_will_be_cached() {
        let links: Vec<EntityUuid> = (0..LINKS).map(|_| EntityUuid::random()).collect();
        let create = |number: usize| {
            let link = Entity::with_uuid(links[number], "Link".to_owned()).with(bent(0.1));
            Edit::Create(Entity { parent: links[..number].last().copied(), ..link })
        };
        let mut scene = edited(&LevelDocument::new("Yard"), (0..LINKS).map(create)).unwrap();
        let bend = |number: usize, angle| Edit::SetComponent(links[number], bent(angle).into());
        for (number, angle) in [(0, 0.2), (500, 0.3), (0, 0.4)] {
            // Poses are read after a move that is then rolled back.
            let savepoint = scene.savepoint();
            let link = scene.entity(links[1]).unwrap();
            let (slot, mut moved) = (link.slot(), link.to_entity());
            moved.set(bent(2.0));
            let (old, placement) = scene.put(slot, Some(moved));
            poses(&scene);
            scene.revert_put(slot, old, placement);
            scene.return_to(savepoint);

            Transaction::new(&mut scene).apply_all([bend(number, angle)]).unwrap();
            assert!(visits::during(|| poses(&scene)) < (3 * STRIDE * LINKS) as u64);
            assert!(poses(&scene) == poses(&scene.share(WorldId::NONE)));
        }
    }
}
