//! Edits: the changes that the editor, `jarvig edit` and games can make to a scene.
//!
//! An [`Edit`] says what to change. A [`Transaction`] validates and applies a batch of edits, and rolls all of them
//! back if one is refused with an [`EditError`]. It records each as one or more `Change`s, which hold the values that
//! were replaced. [`History`] keeps those changes for undo and redo.
//!
//! [`compose`] and [`clipboard`] build the edits for operations on a selection. They only read the scene.
//!
//! This module does not own a scene: the worlds do, and they call it. It knows nothing of files, or of which models and
//! textures exist.

mod change;
pub(crate) mod clipboard;
pub(crate) mod compose;
mod copies;
mod error;
mod folders;
mod game_fields;
mod history;
mod organizing;
mod rules;
mod transaction;

use serde_json::Value;

pub(crate) use copies::renew_uuids;
pub use error::{EditError, EditErrorKind};
pub use folders::FolderEdit;
pub(crate) use folders::check_member;
pub(crate) use history::History;
pub use history::HistoryPoint;
pub(crate) use rules::check_revisions_fit;
pub(crate) use transaction::{Transaction, edited, pose_in_parent};

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Component, ComponentKind};
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::Revisions;

/// One change to a level. An edit that would make the level invalid is refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds an entity at the end of the file. Its UUID must be unused, and its parent must exist.
    Create(Entity),
    /// Removes an entity and its descendants. If that removes the startup camera, an authored level then names none.
    Delete(EntityUuid),
    /// Copies an entity and its descendants with new UUIDs. The copy has the same parent, and its name ends in " Copy".
    /// Links between the originals become links between the copies.
    Duplicate(EntityUuid),
    /// Like [`Duplicate`](Self::Duplicate) for several entities at once, so that links between them are kept too. One
    /// that is below another is copied once.
    DuplicateTogether(Vec<EntityUuid>),
    /// Renames an entity.
    Rename(EntityUuid, String),
    /// Changes or clears an entity's parent, and keeps its pose in the world.
    Reparent(EntityUuid, Option<EntityUuid>),
    /// Sets an entity's pose in the world, whatever its parent. It is refused unless all its numbers are finite.
    SetPose(EntityUuid, Pose),
    /// Adds a component. It is refused if the entity already has one of that type.
    AddComponent(EntityUuid, Component),
    /// Adds a component, or replaces the one of the same type.
    SetComponent(EntityUuid, Component),
    /// Removes a built-in component. If that removes the startup camera's `Camera`, an authored level then names none.
    RemoveComponent(EntityUuid, ComponentKind),
    /// Removes the game component with this `type`.
    RemoveGameComponent(EntityUuid, String),
    /// Sets one field of a built-in component to a value spelled as in the level file.
    SetField {
        /// The entity to change.
        entity: EntityUuid,
        /// The component to change. The fields of `WorldSettings` are the level's `world_settings`.
        component: ComponentKind,
        /// A key, or a dotted path such as `material.roughness` or `translation.y`.
        field: String,
        /// The new value.
        value: Value,
    },
    /// Sets or clears the entity that a game looks through. The entity must have a `Camera`.
    SetStartupCamera(Option<EntityUuid>),
    /// Renames the level.
    RenameLevel(String),
    /// Replaces the whole level, as a merge or a revert does. A runtime world refuses this edit.
    Replace(Box<LevelDocument>),
    /// Replaces the entity that has this one's UUID.
    #[doc(hidden)]
    Overwrite(Entity),
    /// Adds to the level's `prefabs`. Those that no instance needs at the end of the batch are dropped.
    #[doc(hidden)]
    KeepRevisions(Revisions),
    /// Locks or unlocks entities, for the editor: see [`EntityRef::is_locked`](crate::EntityRef::is_locked). A runtime
    /// world refuses this edit.
    SetLocked(Vec<EntityUuid>, bool),
    /// Changes the order of siblings in the file. Handles to those that change places, and to their descendants, no
    /// longer resolve. A runtime world refuses this edit.
    Reorder {
        /// The siblings to move. They keep their order among themselves.
        entities: Vec<EntityUuid>,
        /// The sibling that they go before, or `None` to put them last.
        before: Option<EntityUuid>,
    },
    /// Changes the outliner's folders. A runtime world refuses this edit.
    #[doc(hidden)]
    Folders(FolderEdit),
}

impl Edit {
    /// A shorthand for [`Edit::SetField`].
    ///
    /// ```
    /// # use jarvig_core::{Edit, LevelDocument, SceneWorld, component::ComponentKind};
    /// # let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
    /// # let ground = world.named("Ground").next().unwrap().uuid();
    /// world.apply("Lower the ground", [Edit::set_field(ground, ComponentKind::Transform, "translation.y", -1.5)])?;
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn set_field(entity: EntityUuid, component: ComponentKind, field: &str, value: impl Into<Value>) -> Self {
        Self::SetField { entity, component, field: field.to_owned(), value: value.into() }
    }
}
