//! What an entity must satisfy to enter a scene.

use super::EditError;
use super::EditErrorKind::{AlreadyExists, Limit, NoSuchEntity, NotAllowed};
use crate::level::component::ComponentKind;
use crate::level::entity::Entity;
use crate::level::scene::Scene;
use crate::limits;

type Result = std::result::Result<(), EditError>;

/// Checks the rules that need no other entity.
pub fn check_entity(scene: &Scene, entity: &Entity) -> Result {
    if let Some(error) = entity.errors().first() {
        return Err(EditError::invalid(error));
    }
    for data in entity.game_data() {
        let refuse = |error| EditError::invalid(format!("{} {error}", data.type_name()));
        scene.check_accepts(data).map_err(refuse)?;
    }
    let has_settings = entity.components.iter().any(|component| component.kind() == ComponentKind::WorldSettings);
    match (has_settings, entity.uuid == scene.settings().entity) {
        (true, false) => Err(EditError::new(NotAllowed, "a level has only one entity with WorldSettings")),
        (false, true) => Err(EditError::new(NotAllowed, "a level's settings entity must keep its WorldSettings")),
        _ => Ok(()),
    }
}

pub fn check_room_for(scene: &Scene, entities: usize) -> Result {
    if scene.entity_count() + entities > limits::ENTITIES {
        return Err(EditError::new(Limit, format!("a level holds at most {} entities", limits::ENTITIES)));
    }
    Ok(())
}

pub fn check_new(scene: &Scene, entity: &Entity) -> Result {
    check_entity(scene, entity)?;
    if scene.entity(entity.uuid).is_some() {
        return Err(EditError::new(AlreadyExists, format!("another entity has its UUID, {}", entity.uuid)));
    }
    check_parent_exists(scene, entity)?;
    check_room_for(scene, 1)
}

pub fn check_parent_exists(scene: &Scene, entity: &Entity) -> Result {
    match entity.parent.filter(|&parent| scene.entity(parent).is_none()) {
        Some(parent) => Err(EditError::new(NoSuchEntity, format!("its parent, {parent}, does not exist"))),
        None => Ok(()),
    }
}
