//! A script's folders and locks: finding a folder by name, and gathering many lines into one edit.

use foldhash::HashSet;
use serde::Deserialize;

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::{closest_match, quoted};
use crate::level::edit::{Edit, FolderEdit};
use crate::level::scene::{NO_FOLDER, Scene};

#[derive(Deserialize)]
#[serde(untagged, expecting = "a folder is named by its name or its id")]
pub enum FolderName {
    Id(u32),
    Name(String),
}

impl FolderName {
    pub fn find(&self, scene: &Scene) -> Result<u32, String> {
        let folders = &scene.header().organization.folders;
        let name = match self {
            Self::Id(id) if folders.iter().any(|folder| folder.id == *id) => return Ok(*id),
            Self::Id(id) => return Err(format!("no folder has the id {id}")),
            Self::Name(name) => name,
        };
        let ids: Vec<u32> = folders.iter().filter(|folder| folder.name == *name).map(|folder| folder.id).collect();
        match ids[..] {
            [id] => Ok(id),
            [] => {
                let meant = closest_match(name, folders.iter().map(|folder| folder.name.as_str()));
                let advice = meant.map(|meant| format!("; did you mean {}?", quoted(meant))).unwrap_or_default();
                Err(format!("no folder is named {}{advice}", quoted(name)))
            }
            [first, second, ..] => {
                Err(format!("{} folders are named {}; use an id, such as {first} or {second}", ids.len(), quoted(name)))
            }
        }
    }

    /// `None` is the top level.
    pub fn find_place(name: Option<Self>, scene: &Scene) -> Result<u32, String> {
        name.map_or(Ok(NO_FOLDER), |name| name.find(scene))
    }
}

/// The lines that have been checked and not yet applied. Each edit copies the level's header, with its list of folders,
/// so a run of lines that file or lock entities makes one edit.
#[derive(Default)]
pub struct Pending {
    pub places: Vec<(EntityUuid, u32)>,
    locks: Vec<EntityUuid>,
    /// None of them is in `locks`.
    unlocks: HashSet<EntityUuid>,
}

impl Pending {
    /// Returns the edits that must be made first, if this line reverses one that waits.
    pub fn set_locked(&mut self, entity: EntityUuid, locked: bool) -> Vec<Edit> {
        let reverses = if locked { !self.unlocks.is_empty() } else { !self.locks.is_empty() };
        let earlier = if reverses { self.take() } else { Vec::new() };
        if locked {
            self.locks.push(entity);
        } else {
            self.unlocks.insert(entity);
        }
        earlier
    }

    pub fn take(&mut self) -> Vec<Edit> {
        let Self { places, locks, unlocks } = std::mem::take(self);
        let edits = [
            (!places.is_empty()).then_some(Edit::Folders(FolderEdit::Put(places))),
            (!locks.is_empty()).then_some(Edit::SetLocked(locks, true)),
            (!unlocks.is_empty()).then(|| Edit::SetLocked(unlocks.into_iter().collect(), false)),
        ];
        edits.into_iter().flatten().collect()
    }
}
