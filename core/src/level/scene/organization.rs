//! A level's `organization`: which entities are locked, and the original engine's outliner folders.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::{EntityRef, LevelHeader, Scene};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, FieldErrors, FieldMut, FieldRef, FieldType, List, Rules};
use crate::limits::FOLDER_NAME_CHARACTERS;

record! {
    /// Locks and folders. They matter only to an editor.
    pub struct Organization {
        /// The outliner's folders.
        folders: Vec<Folder> = Vec::new();
        /// Which entities are in a folder.
        members: Vec<FolderMember> = Vec::new(), optional();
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

impl Organization {
    /// The header's error for a member of a missing folder. A merge can cause one, so it is no rule of this record.
    pub(crate) fn stray_member(&self) -> Option<FieldError> {
        let ids: HashSet<u32> = self.folders.iter().map(|folder| folder.id).collect();
        let member = self.members.iter().find(|member| !ids.contains(&member.folder))?;
        let message = format!("names the folder {}, which does not exist", member.folder);
        Some(FieldError { path: "organization.members".to_owned(), message, help: None })
    }

    /// Every entity that is locked or in a folder.
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityUuid> {
        self.locked.iter().chain(self.members.iter().map(|member| member.entity))
    }
}

fn first_repeat<T: Copy + Eq + std::hash::Hash>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let mut seen = HashSet::default();
    items.find(|&item| !seen.insert(item))
}

fn check_parents(folders: &[Folder]) -> Result<(), String> {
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

/// The locked entities in file order. Clones share the list, and the index that the first lookup builds.
#[derive(Clone, Debug, Default)]
pub struct Locks {
    order: Arc<Vec<EntityUuid>>,
    index: Arc<OnceLock<HashSet<EntityUuid>>>,
}

impl Locks {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = EntityUuid> {
        self.order.iter().copied()
    }

    pub fn contains(&self, entity: EntityUuid) -> bool {
        self.index.get_or_init(|| self.iter().collect()).contains(&entity)
    }

    fn order_mut(&mut self) -> &mut Vec<EntityUuid> {
        self.index = Arc::default();
        Arc::make_mut(&mut self.order)
    }
}

impl PartialEq for Locks {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl FromIterator<EntityUuid> for Locks {
    fn from_iter<I: IntoIterator<Item = EntityUuid>>(entities: I) -> Self {
        Self { order: Arc::new(entities.into_iter().collect()), index: Arc::default() }
    }
}

impl List for Locks {
    fn count(&self) -> usize {
        self.order.len()
    }

    fn item(&self, index: usize) -> FieldRef<'_> {
        self.order[index].view()
    }

    fn default_item(&self) -> Box<dyn FieldType> {
        Box::new(EntityUuid::UNSET)
    }

    fn push_default(&mut self) -> FieldMut<'_> {
        self.order_mut().push_mut(EntityUuid::UNSET).view_mut()
    }

    fn truncate(&mut self, count: usize) {
        self.order_mut().truncate(count);
    }
}

impl FieldType for Locks {
    fn view(&self) -> FieldRef<'_> {
        FieldRef::List(self)
    }

    fn view_mut(&mut self) -> FieldMut<'_> {
        FieldMut::List(self)
    }
}

impl LevelHeader {
    /// Whether the file leaves the `organization` key out.
    pub(super) fn has_no_organization(&self) -> bool {
        self.organization == Organization::default() && self.unknown.at("organization").is_empty()
    }

    /// Gives each locked entity and each folder's member another UUID, or drops it for `None`.
    pub(crate) fn remap_organization(&mut self, remap: impl Fn(EntityUuid) -> Option<EntityUuid>) {
        let Organization { members, locked, .. } = &mut self.organization;
        *locked = locked.iter().filter_map(&remap).collect();
        // A member's unknown keys are stored under its index, so they must move with it.
        let path = |index: usize| format!("organization.members.{index}");
        let old_keys = self.unknown.clone();
        self.unknown.remove_under("organization.members");
        for (index, member) in std::mem::take(members).into_iter().enumerate() {
            let Some(entity) = remap(member.entity) else { continue };
            self.unknown.insert(path(members.len()), old_keys.at(&path(index)).to_vec());
            members.push(FolderMember { entity, ..member });
        }
    }
}

impl Scene {
    /// The entities that have a lock of their own.
    pub(crate) fn locks(&self) -> &Locks {
        &self.header.organization.locked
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

    #[doc(hidden)]
    pub fn has_own_lock(self) -> bool {
        self.scene.locks().contains(self.uuid())
    }
}
