//! Why an edit was refused.

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::{printable, quoted};
use crate::level::scene::EntityRef;

/// An edit that was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EditError {
    kind: EditErrorKind,
    message: String,
    entity: Option<EntityUuid>,
    index: usize,
}

/// The kind of an [`EditError`], to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EditErrorKind {
    /// The entity, or the parent that it names, does not exist.
    NoSuchEntity,
    /// The entity has no component of that type.
    NoSuchComponent,
    /// Another entity has the UUID, or the entity has a component of that type already.
    AlreadyExists,
    /// A name, a field or a combination of components breaks a rule.
    Invalid,
    /// An entity would be its own ancestor.
    Cycle,
    /// The level would have more entities than [`limits::ENTITIES`](crate::limits::ENTITIES).
    Limit,
    /// No such change can be made: to remove or copy the World Settings, or to replace a running world.
    NotAllowed,
}

impl EditError {
    /// What kind of refusal this is.
    pub fn kind(&self) -> EditErrorKind {
        self.kind
    }

    /// The entity that the refused edit was about, if there is one.
    pub fn entity(&self) -> Option<EntityUuid> {
        self.entity
    }

    /// The index of the refused edit in its batch, counting from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    #[cold]
    pub(crate) fn new(kind: EditErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), entity: None, index: 0 }
    }

    #[cold]
    pub(crate) fn invalid(cause: impl std::fmt::Display) -> Self {
        Self::new(EditErrorKind::Invalid, cause.to_string())
    }

    #[cold]
    pub(crate) fn gone() -> Self {
        Self::new(EditErrorKind::NoSuchEntity, "the entity does not exist in this world")
    }

    pub(crate) fn missing(entity: EntityUuid) -> Self {
        let message = format!("no entity has the UUID {entity}");
        Self { entity: Some(entity), ..Self::new(EditErrorKind::NoSuchEntity, message) }
    }

    #[cold]
    pub(crate) fn lacks(type_name: &str) -> Self {
        Self::new(EditErrorKind::NoSuchComponent, format!("it has no {}", printable(type_name)))
    }

    /// Names the entity before the cause.
    #[cold]
    pub(crate) fn about(self, entity: EntityRef) -> Self {
        self.about_named(entity.uuid(), entity.name())
    }

    pub(super) fn about_named(self, entity: EntityUuid, name: &str) -> Self {
        Self { entity: Some(entity), message: format!("{}: {}", quoted(name), self.message), ..self }
    }

    pub(crate) fn at_index(self, index: usize) -> Self {
        Self { index, ..self }
    }
}
