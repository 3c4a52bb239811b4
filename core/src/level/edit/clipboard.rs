//! Copy and paste. The clipboard holds a whole small level, so it passes between editors and can be saved as a file.

use super::Edit;
use super::compose::topmost_editable;
use super::transaction::renew_uuids;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::level::component::{ComponentKind, Transform};
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

/// The selection and all below it, at their poses in the world, as level JSON. `None` if nothing can be copied.
pub fn copy(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Option<String> {
    let tops = topmost_editable(scene, selection);
    let frame = LevelDocument::new("Clipboard");
    let copies =
        tops.iter().flat_map(|&top| [detached(top)].into_iter().chain(top.subtree().skip(1).map(EntityRef::to_entity)));
    let level =
        LevelDocument::assemble(frame.header_as_saved(), frame.entities().map(EntityRef::to_entity).chain(copies));
    String::from_utf8(level.ok().filter(|_| !tops.is_empty())?.to_bytes()).ok()
}

/// Edits that add the entities of any level's text under new UUIDs, and which of them are at the top.
pub fn paste(text: &str) -> Result<(Vec<Edit>, Vec<EntityUuid>), Problems> {
    let level = LevelDocument::parse(text.as_bytes())?;
    let mut entities: Vec<Entity> = level.roots().flat_map(EntityRef::subtree).map(EntityRef::to_entity).collect();
    // The settings stay behind. Their entity comes along only if it is also a parent or carries something else.
    entities.retain_mut(|entity| {
        let is_parent = || level.entity(level.settings().entity).is_some_and(|it| it.children().len() > 0);
        entity.remove(ComponentKind::WorldSettings).is_none() || !entity.components.is_empty() || is_parent()
    });
    renew_uuids(&mut entities);
    let tops = entities.iter().filter(|entity| entity.parent.is_none()).map(|entity| entity.uuid).collect();
    Ok((entities.into_iter().map(Edit::Create).collect(), tops))
}

fn detached(entity: EntityRef) -> Entity {
    let mut copy = Entity { parent: None, ..entity.to_entity() };
    if entity.parent_pose() != crate::level::pose::Pose::IDENTITY {
        copy.set(entity.get::<Transform>().cloned().unwrap_or_default().posed(entity.pose()));
    }
    copy
}
