//! A level's `organization`: which entities are locked, and the outliner's folders.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::entity_list::{EntityList, Listed};
use super::{EntityRef, LevelHeader, Scene};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, FieldErrors, Rules, UnknownKeys};
use crate::limits::FOLDER_NAME_CHARACTERS;

/// In place of a folder's id, the top level.
pub const NO_FOLDER: u32 = 0;

const FOLDERS_PATH: &str = "organization.folders";
const MEMBERS_PATH: &str = "organization.members";

pub type Locks = EntityList<EntityUuid>;
pub type Members = EntityList<FolderMember>;

record! {
    /// Locks and folders. They matter only to an editor.
    pub struct Organization {
        /// The outliner's folders.
        folders: Vec<Folder> = Vec::new();
        /// Which entities are in a folder.
        members: Members = Members::default(), optional();
        /// The entities that an editor refuses to move, reshape or delete.
        locked: Locks = Locks::default(), optional();
        /// The id of the next new folder.
        next_folder: u32 = 1, within(1.0, u32::MAX as f64), optional();
    }
}

record! {
    /// A folder of the outliner.
    pub struct Folder {
        /// Unique among the folders.
        id: u32 = 1, within(1.0, u32::MAX as f64);
        /// Its name, which need not be unique.
        name: String = "Folder".to_owned();
        /// The id of the folder that it is in, or 0 for none.
        parent: u32 = 0, optional();
    }
}

record! {
    /// An entity's place in a folder.
    pub struct FolderMember {
        /// The entity's UUID.
        entity: EntityUuid = EntityUuid::UNSET;
        /// The folder's id.
        folder: u32 = 1;
    }
}

impl Rules for Organization {
    fn check(&self, errors: &mut FieldErrors) {
        if let Some(id) = first_repeat(self.folders.iter().map(|folder| folder.id)) {
            errors.add("folders", format!("has the id {id} twice"));
        } else if let Err(message) = check_parents(&self.folders) {
            errors.add("folders", message);
        }
        if let Some(entity) = first_repeat(self.members.iter().map(|member| member.entity)) {
            errors.add("members", format!("lists {entity} twice"));
        }
        if let Some(entity) = first_repeat(self.locked.iter()) {
            errors.add("locked", format!("lists {entity} twice"));
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "members" => self.members.is_empty(),
            "locked" => self.locked.is_empty(),
            _ => self.next_folder == 1,
        }
    }
}

impl Rules for Folder {
    fn check(&self, errors: &mut FieldErrors) {
        if self.name.chars().count() > FOLDER_NAME_CHARACTERS || self.name.chars().any(char::is_control) {
            errors.add("name", format!("must have at most {FOLDER_NAME_CHARACTERS} characters, and no control ones"));
        }
    }

    fn omits(&self, _: &str) -> bool {
        self.parent == 0
    }
}

impl Rules for FolderMember {}

impl Listed for FolderMember {
    fn unset() -> Self {
        Self::default()
    }

    fn entity(&self) -> EntityUuid {
        self.entity
    }
}

impl Organization {
    /// The header's error for a member of a missing folder. A merge can cause one, so it is no rule of this record.
    pub(crate) fn stray_member(&self) -> Option<FieldError> {
        let ids: HashSet<u32> = self.folders.iter().map(|folder| folder.id).collect();
        let member = self.members.iter().find(|member| !ids.contains(&member.folder))?;
        let message = format!("names the folder {}, which does not exist", member.folder);
        Some(FieldError { path: MEMBERS_PATH.to_owned(), message, help: None })
    }

    /// The folder with this id.
    pub fn folder(&self, id: u32) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.id == id)
    }

    /// The folder with this id, and then each that it is inside.
    pub fn way_up(&self, id: u32) -> impl Iterator<Item = &Folder> {
        let by_id: HashMap<u32, &Folder> = self.folders.iter().map(|folder| (folder.id, folder)).collect();
        std::iter::successors(by_id.get(&id).copied(), move |folder| by_id.get(&folder.parent).copied())
    }

    /// Every entity that is locked or in a folder.
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityUuid> {
        self.locked.iter().chain(self.members.iter().map(|member| member.entity))
    }
}

fn first_repeat<T: Copy + Eq + Hash>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let mut seen = HashSet::default();
    items.find(|&item| !seen.insert(item))
}

pub(crate) fn check_parents(folders: &[Folder]) -> Result<(), String> {
    let parents: HashMap<u32, u32> = folders.iter().map(|folder| (folder.id, folder.parent)).collect();
    // Each folder is walked once, and remembers which walk reached it.
    let mut reached_from = HashMap::default();
    for start in folders.iter().map(|folder| folder.id) {
        let mut id = start;
        while id != 0 && !reached_from.contains_key(&id) {
            reached_from.insert(id, start);
            id = *parents.get(&id).ok_or_else(|| format!("names the parent {id}, which is no folder's id"))?;
        }
        if reached_from.get(&id) == Some(&start) {
            return Err(format!("has folder {id} inside itself"));
        }
    }
    Ok(())
}

impl LevelHeader {
    /// Whether the file leaves the `organization` key out.
    pub(super) fn has_no_organization(&self) -> bool {
        self.organization == Organization::default() && self.unknown.at("organization").is_empty()
    }

    /// Gives each locked entity and each folder's member another UUID, or drops it for `None`.
    pub(crate) fn remap_organization(&mut self, remap: impl Fn(EntityUuid) -> Option<EntityUuid>) {
        self.organization.locked = self.organization.locked.iter().filter_map(&remap).collect();
        self.remap_members(|member| Some(FolderMember { entity: remap(member.entity)?, ..member }));
    }

    /// Changes each folder, or drops it for `None`.
    pub(crate) fn remap_folders(&mut self, remap: impl FnMut(Folder) -> Option<Folder>) {
        let old = std::mem::take(&mut self.organization.folders);
        self.organization.folders = remapped(&mut self.unknown, FOLDERS_PATH, old.into_iter().map(remap));
    }

    /// Changes each folder's member, or drops it for `None`.
    pub(crate) fn remap_members(&mut self, remap: impl FnMut(FolderMember) -> Option<FolderMember>) {
        let members = remapped(&mut self.unknown, MEMBERS_PATH, self.organization.members.iter().map(remap));
        self.organization.members = members.into_iter().collect();
    }

    pub(crate) fn has_unknown_member_keys(&self) -> bool {
        self.unknown.has_any_under(MEMBERS_PATH)
    }

    /// Takes these entities out of their folders.
    pub(crate) fn remove_members(&mut self, entities: &HashSet<EntityUuid>) {
        if !self.has_unknown_member_keys() {
            entities.iter().for_each(|&entity| self.organization.members.remove(entity));
        } else if !entities.is_empty() {
            self.remap_members(|member| (!entities.contains(&member.entity)).then_some(member));
        }
    }

    /// Replaces both lists. A folder with the same id, and a member with the same entity, keeps its unknown keys.
    pub(crate) fn set_folders(&mut self, folders: Vec<Folder>, members: Members) {
        if !self.unknown.is_empty() {
            let old = &self.organization;
            let sources = old_indices(old.folders.iter().map(|it| it.id), folders.iter().map(|it| it.id));
            move_keys(&mut self.unknown, FOLDERS_PATH, sources);
            let sources = old_indices(old.members.iter().map(|it| it.entity), members.iter().map(|it| it.entity));
            move_keys(&mut self.unknown, MEMBERS_PATH, sources);
        }
        self.organization.folders = folders;
        self.organization.members = members;
    }
}

/// The items of the list at `path` that are left.
fn remapped<T>(unknown: &mut UnknownKeys, path: &str, items: impl Iterator<Item = Option<T>>) -> Vec<T> {
    let (sources, kept): (Vec<_>, _) = items.enumerate().filter_map(|(index, it)| Some((Some(index), it?))).unzip();
    move_keys(unknown, path, sources);
    kept
}

/// Where each of the `new` keys is among the `old`.
fn old_indices<K: Eq + Hash>(old: impl Iterator<Item = K>, new: impl Iterator<Item = K>) -> Vec<Option<usize>> {
    let indices: HashMap<K, usize> = old.zip(0..).collect();
    new.map(|key| indices.get(&key).copied()).collect()
}

/// An item's unknown keys are stored under its index, so they must move with it. `sources` has each one's old index.
fn move_keys(unknown: &mut UnknownKeys, path: &str, sources: Vec<Option<usize>>) {
    let old = unknown.clone();
    unknown.remove_under(path);
    if *unknown == old {
        return;
    }
    for (index, source) in sources.into_iter().enumerate().filter_map(|(index, source)| Some((index, source?))) {
        unknown.insert(format!("{path}.{index}"), old.at(&format!("{path}.{source}")).to_vec());
    }
}

impl Scene {
    /// The entities that have a lock of their own.
    pub(crate) fn locks(&self) -> &Locks {
        &self.header.organization.locked
    }

    /// The header as the scene shares it. Each change to it makes another, so a cache can compare the pointers.
    #[doc(hidden)]
    pub fn shared_header(&self) -> &Arc<LevelHeader> {
        &self.header
    }

    /// The header without what edits have left stale: the locks and memberships of entities that are gone, and the
    /// membership of each that has a parent now and `was_root`. `None` if there is nothing of the kind.
    pub(crate) fn tidied_header(&self, was_root: impl Fn(EntityUuid) -> bool) -> Option<LevelHeader> {
        let has_left = |member: &FolderMember| {
            self.entity(member.entity).is_some_and(|entity| entity.parent().is_some()) && was_root(member.entity)
        };
        let tidied = self.header_without_missing_entities();
        if !self.header.organization.members.iter().any(|member| has_left(&member)) {
            return tidied;
        }
        let mut header = tidied.unwrap_or_else(|| self.header().clone());
        header.remap_members(|member| (!has_left(&member)).then_some(member));
        Some(header)
    }

    /// The header without the locks and folder memberships of entities that do not exist. `None` if there are none.
    pub(crate) fn header_without_missing_entities(&self) -> Option<LevelHeader> {
        let existing = |uuid| self.entity(uuid).map(EntityRef::uuid);
        self.header.organization.entities().find(|&uuid| existing(uuid).is_none())?;
        let mut header = self.header().clone();
        header.remap_organization(existing);
        Some(header)
    }
}

impl EntityRef<'_> {
    /// Whether the entity or one of its ancestors is locked. The editor then refuses to move, reshape or delete it.
    /// A lock does not stop an [`Edit`](crate::Edit), and has no effect on a game.
    pub fn is_locked(self) -> bool {
        self.locked_by().is_some()
    }

    /// The entity itself if it has a lock, or else its nearest ancestor that has one.
    #[doc(hidden)]
    pub fn locked_by(self) -> Option<Self> {
        if self.scene.locks().is_empty() {
            return None;
        }
        [self].into_iter().chain(self.ancestors()).find(|entity| entity.has_own_lock())
    }

    /// The id of the folder that it is in, or [`NO_FOLDER`]. A child is in none: it goes with its parent.
    #[doc(hidden)]
    pub fn folder(self) -> u32 {
        let member = self.scene.header.organization.members.get(self.uuid());
        member.filter(|_| self.parent().is_none()).map_or(NO_FOLDER, |member| member.folder)
    }

    /// The folder of its topmost ancestor, or its own.
    #[doc(hidden)]
    pub fn enclosing_folder(self) -> u32 {
        self.ancestors().last().unwrap_or(self).folder()
    }

    #[doc(hidden)]
    pub fn has_own_lock(self) -> bool {
        self.scene.locks().contains(self.uuid())
    }
}
