//! The edits of a level's folders. They change only its header, and move nothing in the world.

use foldhash::HashMap;

use super::{EditError, EditErrorKind};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::check_record;
use crate::format::text::quoted;
use crate::level::scene::{Folder, FolderMember, LevelHeader, NO_FOLDER, Organization, Scene};
use crate::limits::FOLDERS;

type Result<T = ()> = std::result::Result<T, EditError>;

/// A change to the outliner's folders. A folder is named by its id, and the top level by [`NO_FOLDER`].
#[derive(Clone, Debug, PartialEq)]
pub enum FolderEdit {
    /// Adds a folder, whose id is the organization's `next_folder`.
    Create {
        /// From 1 to 64 characters.
        name: String,
        /// The folder that it goes in.
        parent: u32,
    },
    /// Renames a folder.
    Rename(u32, String),
    /// Puts a folder in another.
    Move {
        /// The one that moves.
        folder: u32,
        /// The folder that it goes in.
        parent: u32,
    },
    /// Removes a folder. What it held moves up a level.
    Delete(u32),
    /// Puts each entity in a folder. Only one with no parent can be in a folder.
    Put(Vec<(EntityUuid, u32)>),
}

impl FolderEdit {
    /// Puts all these entities in one folder.
    pub fn put(entities: impl IntoIterator<Item = EntityUuid>, folder: u32) -> Self {
        Self::Put(entities.into_iter().map(|entity| (entity, folder)).collect())
    }

    /// The scene's header with this edit made.
    pub(super) fn header_after(self, scene: &Scene) -> Result<LevelHeader> {
        let mut header = scene.header().clone();
        let organization = &mut header.organization;
        match self {
            Self::Create { name, parent } => {
                check_place(organization, parent)?;
                let id = organization.next_folder;
                if organization.folders.len() >= FOLDERS || id == u32::MAX {
                    let cause = format!("a level holds at most {FOLDERS} folders, with ids below {}", u32::MAX);
                    return Err(EditError::new(EditErrorKind::Limit, cause));
                }
                organization.folders.push(checked(Folder { id, name, parent })?);
                organization.next_folder += 1;
            }
            Self::Rename(id, name) => {
                let index = index_of(organization, id)?;
                organization.folders[index] = checked(Folder { name, ..organization.folders[index] })?;
            }
            Self::Move { folder, parent } => {
                let index = index_of(organization, folder)?;
                check_place(organization, parent)?;
                if organization.way_up(parent).any(|above| above.id == folder) {
                    let name = quoted(&organization.folders[index].name);
                    return Err(EditError::new(
                        EditErrorKind::Cycle,
                        format!("the folder {name} cannot be inside itself"),
                    ));
                }
                organization.folders[index].parent = parent;
            }
            Self::Delete(id) => {
                let above = organization.folders[index_of(organization, id)?].parent;
                let lifted = |place: u32| if place == id { above } else { place };
                header.remap_folders(|it| (it.id != id).then(|| Folder { parent: lifted(it.parent), ..it }));
                let held = scene.header().organization.members.iter().filter(|it| it.folder == id);
                file(&mut header, &Vec::from_iter(held.map(|it| (it.entity, above))));
            }
            Self::Put(places) => put(scene, &mut header, &places)?,
        }
        Ok(header)
    }
}

/// Refuses to put an entity that does not exist anywhere, and one that has a parent in a folder.
pub(crate) fn check_member(scene: &Scene, uuid: EntityUuid, folder: u32) -> Result {
    let entity = scene.entity(uuid).ok_or_else(|| EditError::missing(uuid))?;
    let cause = match entity.parent() {
        _ if folder == NO_FOLDER => return Ok(()),
        Some(parent) => format!("it goes with its parent, {}, so it cannot be put in a folder", quoted(parent.name())),
        None if !entity.is_saved() => "a prefab has no World Settings".to_owned(),
        None => return Ok(()),
    };
    Err(EditError::new(EditErrorKind::NotAllowed, cause).about(entity))
}

fn put(scene: &Scene, header: &mut LevelHeader, places: &[(EntityUuid, u32)]) -> Result {
    let mut folders: Vec<u32> = places.iter().map(|&(_, folder)| folder).collect();
    folders.sort_unstable();
    folders.dedup();
    folders.into_iter().try_for_each(|folder| check_place(&header.organization, folder))?;
    places.iter().try_for_each(|&(entity, folder)| check_member(scene, entity, folder))?;

    file(header, places);
    Ok(())
}

/// An entity that is listed already keeps its line in the file.
fn file(header: &mut LevelHeader, places: &[(EntityUuid, u32)]) {
    let mut last: HashMap<EntityUuid, u32> = places.iter().copied().collect();
    let leaving = last.iter().filter(|&(_, &folder)| folder == NO_FOLDER).map(|(&entity, _)| entity);
    header.remove_members(&leaving.collect());
    for member in places.iter().filter_map(|&(entity, _)| member(entity, last.remove(&entity)?)) {
        header.organization.members.set(member);
    }
}

fn member(entity: EntityUuid, folder: u32) -> Option<FolderMember> {
    (folder != NO_FOLDER).then_some(FolderMember { entity, folder })
}

fn checked(folder: Folder) -> Result<Folder> {
    match check_record(&folder).first() {
        Some(error) => Err(EditError::invalid(format!("a folder's name {}", error.message))),
        None => Ok(folder),
    }
}

fn check_place(organization: &Organization, place: u32) -> Result {
    if place == NO_FOLDER { Ok(()) } else { index_of(organization, place).map(drop) }
}

fn index_of(organization: &Organization, id: u32) -> Result<usize> {
    let index = organization.folders.iter().position(|folder| folder.id == id);
    index.ok_or_else(|| EditError::invalid(format!("no folder has the id {id}")))
}
