//! Making a prefab from a selection.

use std::path::Path;

use foldhash::HashSet;
use glam::DVec3;
use uuid::Uuid;

use super::{Library, refused};
use crate::content::level_file::LevelFile;
use crate::content::project::prefabs::{check_prefab_size, prefab_path};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::component::{PrefabInstance, Transform};
use crate::level::document::LevelDocument;
use crate::level::edit::clipboard::{detached, revisions_in};
use crate::level::edit::compose::{group, topmost_editable};
use crate::level::edit::{Edit, edited, renew_uuids};
use crate::level::entity::Entity;
use crate::level::prefab::{Revisions, mark_instance, unmarked};
use crate::level::scene::{EntityRef, Scene};

/// Writes the selection as a new prefab at a project-relative path, and never over another file. Returns the edits that
/// turn the selection into the first instance, and that instance's root. Several entities are grouped first.
pub fn create(
    scene: &Scene,
    selection: &[EntityUuid],
    library: &mut Library,
    path: &str,
) -> Result<(Vec<Edit>, EntityUuid), Problems> {
    let path = prefab_path(path)?;
    let file = library.project().resolve(&path);
    if file.exists() {
        return Err(Problem::error("there is a file already").with_help("choose another name").in_file(&file).into());
    }
    let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
    let (mut edits, root) = single_root(scene, selection, &name)?;
    let grouped = edited(scene, edits.clone()).map_err(refused)?;
    let root = grouped.entity(root).expect("it was selected, or has just been made");

    let entities = prefab_entities(root)?;
    check_prefab_size(entities.len() + 1, &file)?;
    let prefab = LevelDocument::prefab_with(Uuid::new_v4(), &name, entities, revisions_in(scene, &[root]))?;
    let (revision, revisions) = Revisions::of(&prefab);
    let link = PrefabInstance { prefab: path.clone(), revision };
    edits.extend(root.subtree().map(|member| {
        let mut entity = with_transform(unmarked(member.to_entity()));
        mark_instance(&mut entity, member.uuid(), root.uuid(), &link);
        Edit::Overwrite(entity)
    }));
    edits.push(Edit::KeepRevisions(revisions));

    // The file is written only once the edits are known to succeed.
    edited(scene, edits.clone()).map_err(refused)?;
    LevelFile::new(&file).save(&prefab)?;
    library.forget();
    Ok((edits, root.uuid()))
}

/// The one selected entity, or a new group and the edits that make it.
fn single_root(scene: &Scene, selection: &[EntityUuid], name: &str) -> Result<(Vec<Edit>, EntityUuid), Problems> {
    if let [only] = topmost_editable(scene, selection.iter().copied())[..] {
        return Ok((Vec::new(), only.uuid()));
    }
    let edits = group(scene, selection.iter().copied(), name);
    let Some(Edit::Create(group)) = edits.first() else {
        return Err(Problem::error("a prefab needs at least one entity, and cannot hold World Settings").into());
    };
    let group = group.uuid;
    Ok((edits, group))
}

/// The entities keep their UUIDs. The root keeps its rotation in the world, and moves to the origin.
fn prefab_entities(root: EntityRef) -> Result<Vec<Entity>, Problems> {
    let inside: HashSet<EntityUuid> = root.subtree().map(EntityRef::uuid).collect();
    let mut root_of = EntityRef::prefab_roots();
    for entity in root.subtree() {
        if let Some(outer) = root_of(entity).filter(|outer| !inside.contains(&outer.uuid())) {
            let problem = Problem::error(format!("it is part of the instance {}", quoted(outer.name())))
                .with_help("unpack that instance, or open its prefab and make the new prefab there");
            return Err(problem.about(entity.uuid(), entity.name()).into());
        }
    }
    let descendants = root.subtree().skip(1).map(EntityRef::to_entity);
    let mut entities: Vec<Entity> = [detached(root)].into_iter().chain(descendants).map(with_transform).collect();
    renew_uuids(&mut entities, |entity| entity.uuid);
    if let Some(transform) = entities[0].get_mut::<Transform>() {
        transform.translation = DVec3::ZERO;
    }
    Ok(entities)
}

pub(super) fn with_transform(mut entity: Entity) -> Entity {
    if entity.get::<Transform>().is_none() {
        entity.components.insert(0, Transform::default().into());
    }
    entity
}
