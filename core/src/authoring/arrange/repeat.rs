//! Repeating the last duplicate, with the move and the turn that followed it.

use foldhash::HashMap;
use glam::{DQuat, DVec3};

use crate::format::entity_uuid::EntityUuid;
use crate::level::edit::compose::{Copier, Copies};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};

/// Some copies, each with the pose in the world of what it was copied from.
pub struct Duplication {
    sources: HashMap<EntityUuid, Pose>,
}

impl Duplication {
    /// Remembers copies that have just been made, and still lie on their originals.
    pub fn of(scene: &Scene, copies: &[EntityUuid]) -> Self {
        let sources = copies.iter().filter_map(|&uuid| Some((uuid, scene.entity(uuid)?.pose())));
        Self { sources: sources.collect() }
    }

    /// False once all the copies are deleted or undone.
    pub fn can_repeat(&self, scene: &Scene) -> bool {
        self.sources.keys().any(|&uuid| scene.entity(uuid).is_some())
    }

    /// Copies each copy, so that the new one lies to it as it lies to its source. A step forward and up with a turn
    /// therefore winds into a spiral. Also returns what to repeat next.
    pub fn repeat(&self, scene: &Scene) -> (Copies, Self) {
        let mut copier = Copier::new(scene, self.sources.keys().copied());
        copier.add_moved(|entity| self.motion_of(entity));
        let poses = copier.originals.iter().map(|entity| entity.pose());
        let next = Self { sources: copier.copies.roots.iter().copied().zip(poses).collect() };
        (copier.copies, next)
    }

    fn motion_of(&self, copy: EntityRef) -> (DVec3, DQuat) {
        let source = self.sources[&copy.uuid()];
        let Pose { position, rotation } = copy.pose();
        let turn = if rotation == source.rotation { DQuat::IDENTITY } else { rotation * source.rotation.conjugate() };
        (turn * (position - source.position), turn)
    }
}
