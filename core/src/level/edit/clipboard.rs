//! Copy and paste. The clipboard holds a complete small level, so it can be pasted into another editor or saved as a
//! file.

use super::compose::topmost_editable;
use super::{Edit, renew_uuids};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::level::component::{ComponentKind, Transform};
use crate::level::document::LevelDocument;
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::{Revisions, needed_by};
use crate::level::scene::{EntityRef, LevelHeader, Scene};

/// The selected entities and their descendants, at their poses in the world, as a level's text. `None` if nothing can
/// be copied, and an error if the text would be too large to paste.
pub fn copy(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Result<Option<String>, Problems> {
    let roots = topmost_editable(scene, selection);
    if roots.is_empty() {
        return Ok(None);
    }
    let empty_level = LevelDocument::new("Clipboard");
    let settings_entity = empty_level.entities().map(EntityRef::to_entity);
    let copies = roots.iter().flat_map(|&root| {
        let descendants = root.subtree().skip(1).map(EntityRef::to_entity);
        [detached(root)].into_iter().chain(descendants)
    });
    let header = LevelHeader { prefabs: revisions_in(scene, &roots), ..empty_level.header_as_saved() };
    let level = LevelDocument::assemble(header, settings_entity.chain(copies))?;
    Ok(String::from_utf8(level.try_to_bytes()?).ok())
}

/// Parses any level's text. Returns the edits that create its entities with new UUIDs, and the new UUIDs of its roots.
pub fn paste(text: &str) -> Result<(Vec<Edit>, Vec<EntityUuid>), Problems> {
    let level = LevelDocument::parse(text.as_bytes())?;
    let mut entities: Vec<Entity> = level.roots().flat_map(EntityRef::subtree).map(EntityRef::to_entity).collect();
    // WorldSettings is never pasted. Its entity is pasted only if it has children or other components.
    let settings_has_children = level.entity(level.settings().entity).is_some_and(|entity| entity.children().len() > 0);
    entities.retain_mut(|entity| {
        let is_settings_entity = entity.remove(ComponentKind::WorldSettings).is_some();
        !is_settings_entity || !entity.components.is_empty() || settings_has_children
    });
    renew_uuids(&mut entities, |_| EntityUuid::random());
    let roots = entities.iter().filter(|entity| entity.parent.is_none()).map(|entity| entity.uuid).collect();
    let prefabs = &level.header().prefabs;
    let revisions = (!prefabs.is_empty()).then(|| Edit::KeepRevisions(prefabs.clone()));
    Ok((entities.into_iter().map(Edit::Create).chain(revisions).collect(), roots))
}

/// The revisions that the instances and scatters at and below `roots` need.
pub(crate) fn revisions_in(scene: &Scene, roots: &[EntityRef]) -> Revisions {
    let entities = roots.iter().flat_map(|root| root.subtree());
    scene.header().prefabs.only(entities.flat_map(|entity| needed_by(entity.get(), entity.get())))
}

/// A copy of the entity with no parent, at the same pose in the world.
pub(crate) fn detached(entity: EntityRef) -> Entity {
    let mut copy = Entity { parent: None, ..entity.to_entity() };
    if entity.parent_pose() != Pose::IDENTITY {
        copy.set(entity.get::<Transform>().cloned().unwrap_or_default().posed(entity.pose()));
    }
    copy
}
