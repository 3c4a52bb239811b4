//! Where the entities of a prefab's instance came from.

use uuid::Uuid;

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules};
use crate::format::relative_path;

record! {
    /// Marks the root of an instance of a prefab. Placing and syncing set it.
    pub struct PrefabInstance {
        /// The prefab's file, relative to the project's folder.
        prefab: String = "Content/Prefabs/Unnamed.jarvigprefab".to_owned();
        /// The revision of the prefab that the instance was last made of: a key of the level's `prefabs`.
        revision: String = "unknown".to_owned();
    }
}

impl Rules for PrefabInstance {
    fn check(&self, errors: &mut FieldErrors) {
        relative_path::check_field("prefab", &self.prefab, errors);
    }
}

record! {
    /// Marks an entity that came from a prefab. Placing and syncing set it.
    pub struct PrefabMember {
        /// The root of the instance that it belongs to.
        instance: Option<EntityUuid> = None;
        /// Its UUID in the prefab.
        source: Uuid = Uuid::nil();
    }
}

impl Rules for PrefabMember {}
