//! Moving many entities at once. Games, physics and replication all write poses this way.

use super::bulk::{Batch, Writes};
use super::{EntityRef, Scene};
use crate::level::component::Transform;
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::task::parallel::{map_parts, part_length};

/// New poses for entities' Transforms. They are valid only until the scene changes.
pub(crate) struct Moves {
    slots: Vec<Vec<Slot>>,
    /// By the rows of the Transforms.
    poses: Writes<Pose>,
}

impl Scene {
    /// Asks `find`, on every core, for each item's entity and its new pose in its parent's frame. An entity with no
    /// Transform is left out, as is a position that is not finite. It fails with the first item's error.
    pub(crate) fn plan_moves<'a, I: Sync, E: Send>(
        &'a self,
        items: &[I],
        find: impl Fn(usize, &I) -> Result<Option<(EntityRef<'a>, Pose)>, E> + Sync,
    ) -> Result<Moves, E> {
        let length = part_length(items.len());
        let parts = map_parts(items.chunks(length).zip((0..).step_by(length)), |(items, first)| {
            let mut slots = Vec::with_capacity(items.len());
            let mut poses = Batch::with_capacity(items.len());
            for (item, index) in items.iter().zip(first..) {
                let Some((entity, pose)) = find(index, item)? else { continue };
                let Some(((_, row), old)) = entity.locate::<Transform>() else { continue };
                let differs = (old.translation, old.rotation) != (pose.position, pose.rotation);
                if differs && pose.position.is_finite() && pose.rotation.is_finite() {
                    slots.push(entity.slot);
                    poses.push(row.index(), pose);
                }
            }
            Ok((slots, poses))
        });
        let (slots, poses): (Vec<_>, Vec<_>) = parts.into_iter().collect::<Result<_, E>>()?;
        Ok(Moves { slots, poses: poses.into_iter().collect() })
    }

    /// Like [`plan_moves`](Self::plan_moves), where nothing can fail.
    pub(crate) fn plan_sure_moves<'a, I: Sync>(
        &'a self,
        items: &[I],
        find: impl Fn(&I) -> Option<(EntityRef<'a>, Pose)> + Sync,
    ) -> Moves {
        let Ok(moves) = self.plan_moves(items, |_, item| Ok::<_, std::convert::Infallible>(find(item)));
        moves
    }

    pub(crate) fn make_moves(&mut self, moves: Moves) {
        moves.poses.apply(self.columns.built_in.transforms_mut(), |transform, pose| {
            transform.translation = pose.position;
            transform.rotation = pose.rotation;
        });
        moves.slots.iter().for_each(|slots| self.moved.extend_from_slice(slots));
    }
}
