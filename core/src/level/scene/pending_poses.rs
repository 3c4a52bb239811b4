//! World poses while moves are pending, when the cached ones may be out of date.

use std::sync::Mutex;

use smallvec::SmallVec;

use super::{EntityRef, KnownPoses, MoveCursor};
use crate::level::pose::Pose;
use crate::task::lock;

/// A way to the root of up to this many entities, as in a skeleton, is walked afresh. That takes no lock.
const SHORT_WALK: usize = 32;

/// Works poses out from the ancestors. It remembers those of deep entities until they move, so that reading or posing
/// all of a long chain does not cost the square of its length.
#[derive(Default)]
pub struct PendingPoses(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    /// The moves that the poses take into account.
    moves: MoveCursor,
    poses: KnownPoses,
}

impl PendingPoses {
    /// It is bit for bit what the cache will hold.
    #[inline]
    pub fn of(&self, entity: EntityRef) -> Pose {
        if entity.record.parent.is_none() { entity.local_pose() } else { self.of_child(entity) }
    }

    fn of_child(&self, entity: EntityRef) -> Pose {
        let mut upwards = [entity].into_iter().chain(entity.ancestors());
        let nearest: SmallVec<[EntityRef; SHORT_WALK]> = upwards.by_ref().take(SHORT_WALK).collect();
        if upwards.next().is_some() {
            return self.of_deep(entity);
        }
        let local_poses = nearest.into_iter().rev().map(EntityRef::local_pose);
        local_poses.reduce(|parent, local| parent * local).unwrap_or_default()
    }

    fn of_deep(&self, entity: EntityRef) -> Pose {
        let Remembered { moves, poses } = &mut *lock(&self.0);
        if moves.is_behind(entity.scene) {
            *poses = KnownPoses::default();
        }
        for &slot in entity.scene.pending_moves(moves) {
            if poses.holds(slot) {
                poses.forget(slot);
            }
        }
        poses.remember(entity)
    }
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
            assert!(visits::during(|| poses(&scene)) < (48 * LINKS) as u64);
            assert!(poses(&scene) == poses(&scene.share(WorldId::NONE)));
        }

        // Each link is posed in the world, as `set_pose` does it, with an update half-way.
        let pose_each = || {
            for (number, &link) in links.iter().enumerate() {
                let link = scene.entity(link).unwrap();
                let local = Pose::new(DVec3::Y * number as f64, DQuat::IDENTITY).relative_to(link.parent_pose());
                scene.replace_component(link.slot(), Transform::default().posed(local));
                if number == LINKS / 2 {
                    scene.update_poses();
                }
            }
        };
        assert!(visits::during(pose_each) < (48 * LINKS) as u64);
        assert!(poses(&scene) == poses(&scene.share(WorldId::NONE)));
        assert!(scene.entity(links[900]).unwrap().pose().position.abs_diff_eq(DVec3::Y * 900.0, 1e-6));
    }
}
