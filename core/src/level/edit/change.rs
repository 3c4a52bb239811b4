//! What an edit leaves behind to be undone.

use std::sync::Arc;

use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene};
use crate::level::slot::Slot;

/// The other version of one part of a scene. Swapping is both undo and redo, so no inverse arithmetic can drift.
pub enum Change {
    Entity { slot: Slot, other: Option<Entity> },
    Header(Arc<LevelHeader>),
    Scene(Box<Scene>),
}

impl Change {
    pub fn swap(&mut self, scene: &mut Scene) {
        match self {
            Self::Entity { slot, other } => *other = scene.put(*slot, other.take()),
            Self::Header(other) => std::mem::swap(other, &mut scene.header),
            Self::Scene(other) => std::mem::swap(&mut **other, scene),
        }
    }

    /// Whether swapping would leave the scene as it is.
    pub fn is_idle(&self, scene: &Scene) -> bool {
        match self {
            Self::Entity { slot, other } => scene.at_slot(*slot).map(|entity| entity.to_entity()) == *other,
            Self::Header(other) => *other == scene.header,
            Self::Scene(_) => false,
        }
    }
}

pub fn undo_all(changes: &mut [Change], scene: &mut Scene) {
    changes.iter_mut().rev().for_each(|change| change.swap(scene));
    scene.update_poses();
}

pub fn redo_all(changes: &mut [Change], scene: &mut Scene) {
    changes.iter_mut().for_each(|change| change.swap(scene));
    scene.update_poses();
}
