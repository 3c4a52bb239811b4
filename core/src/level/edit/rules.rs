//! What an entity must satisfy to enter a scene.

use super::EditError;
use super::EditErrorKind::{AlreadyExists, Cycle, Limit, NoSuchEntity, NotAllowed};
use crate::format::fields::FieldErrors;
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, Transform};
use crate::level::entity::Entity;
use crate::level::prefab::Revisions;
use crate::level::scene::{EntityRef, Scene, check_revisions};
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
    if scene.is_prefab() && !scene.is_running() {
        check_fits_in_prefab(scene, entity)?;
    }
    let has_settings = entity.components.iter().any(|component| component.kind() == ComponentKind::WorldSettings);
    match (has_settings, entity.uuid == scene.settings().entity) {
        (true, false) => Err(EditError::new(NotAllowed, "a level has only one entity with WorldSettings")),
        (false, true) => Err(EditError::new(NotAllowed, "a level's settings entity must keep its WorldSettings")),
        _ => Ok(()),
    }
}

fn check_fits_in_prefab(prefab: &Scene, entity: &Entity) -> Result {
    let settings = prefab.settings().entity;
    if entity.uuid == settings || entity.parent == Some(settings) {
        Err(EditError::new(NotAllowed, "a prefab has no World Settings: those belong to a level"))
    } else if entity.get::<Transform>().is_none() {
        Err(EditError::invalid("every entity of a prefab needs a Transform"))
    } else {
        Ok(())
    }
}

/// `revisions` are those of an instance that is about to be placed, with all that are nested in it.
pub fn check_revisions_fit(scene: &Scene, revisions: &Revisions) -> Result {
    let mut errors = FieldErrors::default();
    check_revisions(revisions, &mut errors);
    if let Some(error) = errors.0.first() {
        return Err(EditError::invalid(error));
    }
    if scene.is_prefab() && revisions.all().any(|template| template.prefab_uuid() == scene.level_uuid()) {
        let message = format!(
            "the prefab {} would contain itself; if its file began as a copy of another, give it its own `prefab_uuid`",
            quoted(scene.name())
        );
        return Err(EditError::new(Cycle, message));
    }
    Ok(())
}

pub fn check_no_cycle(entity: EntityRef, new_parent: Option<EntityRef>) -> Result {
    let above = new_parent.into_iter().flat_map(|parent| [parent].into_iter().chain(parent.ancestors()));
    // No descendant is further down than the subtree has entities, so the shorter of the two walks decides.
    if above.zip(entity.subtree()).any(|(above, _)| above.uuid() == entity.uuid()) {
        return Err(EditError::new(Cycle, "it cannot be put below itself: parents would form a cycle").about(entity));
    }
    Ok(())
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
