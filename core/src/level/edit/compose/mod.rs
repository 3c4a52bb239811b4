//! Building the edits for an operation on a whole selection: delete, duplicate, group, or a gizmo's drag.
//!
//! Each function reads a scene and returns [`Edit`]s. It changes nothing, and the caller applies the edits as one
//! batch.
//!
//! An operation acts on the [`topmost`] selected entities, and their descendants follow. [`TransformDrag`] does the
//! same for moving, rotating and scaling, and trims rounding errors so that saved numbers stay short.

mod copier;
mod drag;
mod names;
mod rounding;

use foldhash::HashSet;

pub(crate) use copier::Copier;
pub use copier::{Copies, number_roots, numbered_copies};
pub use drag::TransformDrag;
use names::Numbering;
pub use names::{numbered_name, numbered_names};
pub use rounding::trim_rounding_error;
pub(crate) use rounding::{shifted, without_noise};

use super::{Edit, FolderEdit};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Transform;
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{AncestorSearch, EntityRef, NO_FOLDER, Scene};
use crate::level::slot::Slot;

/// The selected entities that exist and have no selected ancestor, in file order. Their subtrees cover the selection.
pub fn topmost<'a>(scene: &'a Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<EntityRef<'a>> {
    let mut entities: Vec<EntityRef> = selection.into_iter().filter_map(|uuid| scene.entity(uuid)).collect();
    entities.sort_unstable_by_key(|entity| entity.slot());
    entities.dedup_by_key(|entity| entity.slot());
    if entities.len() < 2 {
        return entities;
    }
    let selected: HashSet<Slot> = entities.iter().map(|entity| entity.slot()).collect();
    let mut search = AncestorSearch::default();
    let mut selected_from = |parent| search.find(parent, |above| selected.contains(&above.slot()));
    entities.retain(|entity| entity.parent().and_then(&mut selected_from).is_none());
    entities
}

/// In a prefab that had one root, puts under it those of the `created` entities that are at the top level. A second root
/// would give every instance a new group around it.
pub fn into_prefab_root(scene: &Scene, created: &[EntityUuid]) -> Vec<Edit> {
    if !scene.is_prefab() {
        return Vec::new();
    }
    let created: HashSet<EntityUuid> = created.iter().copied().collect();
    let roots = scene.roots().map(EntityRef::uuid).filter(|&uuid| uuid != scene.settings().entity);
    let (new, old): (Vec<_>, Vec<_>) = roots.partition(|uuid| created.contains(uuid));
    let [root] = old[..] else { return Vec::new() };
    new.into_iter().map(|uuid| Edit::Reparent(uuid, Some(root))).collect()
}

/// Deletes the selection, except the World Settings entity and its ancestors.
pub fn delete(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    // In reverse order, because removing the last of a column's components moves none of the others.
    topmost_editable(scene, selection).into_iter().rev().map(|entity| Edit::Delete(entity.uuid())).collect()
}

/// Duplicates the selection, except the World Settings entity and its ancestors.
pub fn duplicate(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    let roots: Vec<EntityUuid> = topmost_editable(scene, selection).into_iter().map(EntityRef::uuid).collect();
    if roots.is_empty() { Vec::new() } else { vec![Edit::DuplicateTogether(roots)] }
}

/// Parents the selection to a new, empty entity at its centre, and keeps every pose in the world. The group is the only
/// entity that the edits create. It goes in the folder that its members share.
pub fn group(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>, name: &str) -> Vec<Edit> {
    let members = topmost_editable(scene, selection);
    let Some(first) = members.first() else { return Vec::new() };
    let parent_of = |entity: &EntityRef| entity.parent().map(EntityRef::uuid);
    let shared_parent = members.iter().all(|member| parent_of(member) == parent_of(first));
    let parent_pose = if shared_parent { first.parent_pose() } else { Pose::IDENTITY };
    let centre_in_world = members.iter().map(|member| member.pose().position / members.len() as f64).sum();
    let centre_in_parent = Pose::new(centre_in_world, parent_pose.rotation).relative_to(parent_pose).position;

    let mut group = Entity::new(name).with(Transform::at(centre_in_parent));
    group.parent = if shared_parent { parent_of(first) } else { None };
    let group_uuid = group.uuid;
    let folder = if group.parent.is_none() { shared_folder(&members) } else { NO_FOLDER };
    let mut edits = vec![Edit::Create(group)];
    edits.extend(members.iter().map(|member| Edit::Reparent(member.uuid(), Some(group_uuid))));
    edits.extend(filed(scene, [(group_uuid, folder)]));
    edits
}

/// Takes the selection from its parents. Each entity stays in the folder that it was seen in.
pub fn unparent(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    let entities = topmost(scene, selection);
    let edits = entities.iter().map(|entity| Edit::Reparent(entity.uuid(), None));
    edits.chain(filed(scene, entities.iter().map(|entity| entity.uuid()).zip(enclosing_folders(&entities)))).collect()
}

/// Puts the selection in a folder, or in none. An entity that has a parent leaves it.
pub fn into_folder(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>, folder: u32) -> Vec<Edit> {
    let entities = topmost(scene, selection);
    let edits = entities.iter().filter(|it| it.parent().is_some()).map(|it| Edit::Reparent(it.uuid(), None));
    edits.chain(filed(scene, entities.iter().map(|entity| (entity.uuid(), folder)))).collect()
}

/// The folder that all these entities are seen in, or else none.
pub fn shared_folder(entities: &[EntityRef]) -> u32 {
    let folders = enclosing_folders(entities);
    folders.reduce(|shared, folder| if shared == folder { shared } else { NO_FOLDER }).unwrap_or(NO_FOLDER)
}

/// The [`enclosing_folder`](EntityRef::enclosing_folder) of each.
fn enclosing_folders(entities: &[EntityRef]) -> impl Iterator<Item = u32> {
    let mut search = AncestorSearch::default();
    entities
        .iter()
        .map(move |&entity| search.find(entity, |it| it.parent().is_none()).map_or(NO_FOLDER, EntityRef::folder))
}

/// The edit that puts entities in folders, unless they are all in place. A running game's folders stay as they are.
fn filed(scene: &Scene, places: impl IntoIterator<Item = (EntityUuid, u32)>) -> Option<Edit> {
    let members = &scene.header().organization.members;
    let moves = |&(entity, folder): &(EntityUuid, u32)| members.get(entity).map_or(NO_FOLDER, |it| it.folder) != folder;
    let places: Vec<_> = places.into_iter().filter(moves).collect();
    (!places.is_empty() && !scene.is_running()).then_some(Edit::Folders(FolderEdit::Put(places)))
}

/// Puts the selection just before or after `sibling`, under that entity's parent or in its folder. Every pose in the
/// world is kept.
pub fn place_beside(
    scene: &Scene,
    selection: impl IntoIterator<Item = EntityUuid>,
    sibling: EntityUuid,
    after: bool,
) -> Vec<Edit> {
    let Some(sibling) = scene.entity(sibling) else { return Vec::new() };
    let is_later = |other: &EntityRef| other.slot() > sibling.slot();
    let before = match sibling.parent() {
        _ if !after => Some(sibling),
        Some(parent) => parent.children().find(is_later),
        None => scene.roots().find(is_later),
    };
    let entities: Vec<EntityUuid> = topmost(scene, selection).into_iter().map(EntityRef::uuid).collect();
    let parent = sibling.parent().map(EntityRef::uuid);
    let mut edits: Vec<Edit> = entities.iter().map(|&entity| Edit::Reparent(entity, parent)).collect();
    edits.extend(filed(scene, entities.iter().map(|&entity| (entity, sibling.folder()))));
    edits.push(Edit::Reorder { entities, before: before.map(EntityRef::uuid) });
    edits
}

/// Like [`topmost`], but first drops the World Settings entity and its ancestors from the selection.
pub(crate) fn topmost_editable(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<EntityRef<'_>> {
    let mut protected = HashSet::default();
    if let Some(settings) = scene.entity(scene.settings().entity) {
        protected.insert(settings.uuid());
        protected.extend(settings.ancestors().map(EntityRef::uuid));
    }
    topmost(scene, selection.into_iter().filter(|uuid| !protected.contains(uuid)))
}
