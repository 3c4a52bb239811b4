//! Why an edit was refused.

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::quoted;
use crate::level::component::ComponentKind;
use crate::level::scene::EntityRef;

/// An edit that was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EditError {
    message: String,
    entity: Option<EntityUuid>,
    index: usize,
}

impl EditError {
    /// The entity that the refused edit was about, if there is one.
    pub fn entity(&self) -> Option<EntityUuid> {
        self.entity
    }

    /// The index of the refused edit in its batch, counting from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), entity: None, index: 0 }
    }

    #[cold]
    pub(crate) fn gone() -> Self {
        Self::new("the entity does not exist in this world")
    }

    pub(crate) fn missing(entity: EntityUuid) -> Self {
        Self { entity: Some(entity), ..Self::new(format!("no entity has the UUID {entity}")) }
    }

    #[cold]
    pub(crate) fn invalid(entity: EntityUuid, name: &str, cause: impl std::fmt::Display) -> Self {
        Self { entity: Some(entity), ..Self::new(format!("{}: {cause}", quoted(name))) }
    }

    pub(crate) fn about(entity: EntityRef, cause: impl std::fmt::Display) -> Self {
        Self::invalid(entity.uuid(), entity.name(), cause)
    }

    #[cold]
    pub(crate) fn lacks(entity: EntityRef, kind: ComponentKind) -> Self {
        Self::about(entity, format!("it has no {kind}"))
    }

    pub(super) fn at_index(self, index: usize) -> Self {
        Self { index, ..self }
    }
}
