//! The one vocabulary of changes, for the editor, `jarvig edit` and games.

mod change;
pub(crate) mod clipboard;
pub(crate) mod compose;
mod error;
mod history;
mod transaction;

pub use error::EditError;
pub(crate) use history::History;
pub use history::HistoryPoint;
use serde_json::Value;
pub(crate) use transaction::Transaction;

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Component, ComponentKind};
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::pose::Pose;

/// One change to a level. An edit that would make the level invalid is refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds an entity, last in the file. Its UUID must be new and its parent must exist.
    Create(Entity),
    /// Removes an entity and all below it. If the startup camera is among them, the level then names none.
    Delete(EntityUuid),
    /// Copies an entity and all below it, under new UUIDs, beside the original.
    Duplicate(EntityUuid),
    /// Gives an entity another name.
    Rename(EntityUuid, String),
    /// Gives an entity another parent, or none, and keeps its pose in the world.
    Reparent(EntityUuid, Option<EntityUuid>),
    /// Puts an entity at this pose in the world, whatever its parent.
    SetPose(EntityUuid, Pose),
    /// Gives an entity a component of a kind that it lacks.
    AddComponent(EntityUuid, Component),
    /// Gives an entity a component, in place of any of its kind.
    SetComponent(EntityUuid, Component),
    /// Takes a component from an entity. If it is the startup camera's Camera, the level then names none.
    RemoveComponent(EntityUuid, ComponentKind),
    /// Sets one field to a value spelled as in the level file.
    SetField {
        /// The entity.
        entity: EntityUuid,
        /// Its component. The fields of WorldSettings are the level's `world_settings`.
        component: ComponentKind,
        /// A key, or a dotted path such as `material.roughness` or `translation.y`.
        field: String,
        /// The new value.
        value: Value,
    },
    /// Names the entity, which must have a Camera, that a game looks through; or none.
    SetStartupCamera(Option<EntityUuid>),
    /// Gives the level another name.
    RenameLevel(String),
    /// Replaces the whole level, as a merge or a revert does.
    Replace(Box<LevelDocument>),
}

impl Edit {
    /// An [`Edit::SetField`].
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
