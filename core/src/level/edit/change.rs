//! The undo records that edits produce.

use std::sync::Arc;

use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene};
use crate::level::slot::Slot;

/// The version of one part of a scene that is not currently in it.
///
/// Swapping it with the scene's version is both undo and redo. No inverse is ever computed, so rounding errors cannot
/// build up.
pub enum Change {
    Entity { slot: Slot, other: Option<Entity> },
    Header(Arc<LevelHeader>),
    Scene(Box<Scene>),
}

impl Change {
    pub fn swap(&mut self, scene: &mut Scene) {
        match self {
            Self::Entity { slot, other } => *other = scene.put(*slot, other.take()).0,
            Self::Header(other) => std::mem::swap(other, &mut scene.header),
            Self::Scene(other) => std::mem::swap(&mut **other, scene),
        }
    }

    /// Whether swapping would leave the scene as it is.
    pub fn is_no_op(&self, scene: &Scene) -> bool {
        match self {
            Self::Entity { slot, other } => scene.at_slot(*slot).map(|entity| entity.to_entity()) == *other,
            Self::Header(other) => *other == scene.header,
            Self::Scene(_) => false,
        }
    }
}

pub fn undo_all(changes: &mut [Change], scene: &mut Scene) {
    for change in changes.iter_mut().rev() {
        change.swap(scene);
    }
    scene.update_poses();
}

pub fn redo_all(changes: &mut [Change], scene: &mut Scene) {
    for change in changes {
        change.swap(scene);
    }
    scene.update_poses();
}
