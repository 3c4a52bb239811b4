//! The differences between two levels' folders, by id.

use foldhash::HashMap;

use super::diff::{Differ, DifferenceKind};
use crate::format::json::Json;
use crate::format::text::quoted;
use crate::level::scene::{EntityRef, Folder, NO_FOLDER, Organization};

const FIELD: &str = "organization.folders";

/// The folders of the old level and of the new one.
pub(super) struct FolderVersions<'a> {
    organizations: [&'a Organization; 2],
    by_id: [HashMap<u32, &'a Folder>; 2],
}

impl<'a> FolderVersions<'a> {
    pub fn new(organizations: [&'a Organization; 2]) -> Self {
        let by_id = organizations.map(|it| it.folders.iter().map(|folder| (folder.id, folder)).collect());
        Self { organizations, by_id }
    }

    /// Records each folder that was added, renamed, moved or removed.
    pub fn diff_folders(&self, diff: &mut Differ) {
        let [old, new] = &self.by_id;
        for folder in &self.organizations[1].folders {
            let field = format!("{FIELD}.{}", folder.id);
            let Some(before) = old.get(&folder.id) else {
                let inside = new.get(&folder.parent).map(|it| format!(" in {}", quoted(&it.name))).unwrap_or_default();
                diff.push(DifferenceKind::Added, &field, format!("added: {}{inside}", quoted(&folder.name)));
                continue;
            };
            if before.name != folder.name {
                let [before, after] = [before, folder].map(|it| Json::String(it.name.clone()));
                diff.atomic(&format!("{field}.name"), Some(&before), Some(&after));
            }
            self.diff_place(diff, &format!("{field}.parent"), [before.parent, folder.parent]);
        }
        for folder in self.organizations[0].folders.iter().filter(|folder| !new.contains_key(&folder.id)) {
            let summary = format!("removed, was {}", quoted(&folder.name));
            diff.push(DifferenceKind::Removed, &format!("{FIELD}.{}", folder.id), summary);
        }
        self.diff_bookkeeping(diff);
    }

    /// Records what changes the file and not the outliner.
    fn diff_bookkeeping(&self, diff: &mut Differ) {
        let [old, new] = self.organizations;
        if new.folders.iter().all(|folder| self.by_id[0].contains_key(&folder.id)) && old.next_folder != new.next_folder
        {
            let [before, after] = [old, new].map(|it| Json::Number(it.next_folder.to_string()));
            diff.atomic("organization.next_folder", Some(&before), Some(&after));
        }
        let ids = self.organizations.map(|it| Vec::from_iter(it.folders.iter().map(|folder| folder.id)));
        diff.order(FIELD, [&ids[0], &ids[1]], |id| self.by_id.iter().all(|folders| folders.contains_key(id)));
        let members = self.organizations.map(|it| Vec::from_iter(it.members.iter().map(|member| member.entity)));
        let in_both = |&entity: &_| old.members.contains(entity) && new.members.contains(entity);
        diff.order("organization.members", [&members[0], &members[1]], in_both);
        let locks = self.organizations.map(|it| Vec::from_iter(it.locked.iter()));
        let in_both = |&entity: &_| old.locked.contains(entity) && new.locked.contains(entity);
        diff.order("organization.locked", [&locks[0], &locks[1]], in_both);
    }

    /// Records that an entity is in another folder.
    pub fn diff_member(&self, diff: &mut Differ, versions: [EntityRef; 2]) {
        self.diff_place(
            diff,
            "folder",
            versions.map(|entity| {
                entity.scene().header().organization.members.get(entity.uuid()).map_or(NO_FOLDER, |it| it.folder)
            }),
        );
    }

    fn diff_place(&self, diff: &mut Differ, field: &str, ids: [u32; 2]) {
        if ids[0] != ids[1] {
            let name = |index: usize| self.by_id[index].get(&ids[index]).map(|it| Json::String(it.name.clone()));
            let [before, after] = [0, 1].map(|index| name(index).unwrap_or(Json::Null));
            diff.atomic(field, Some(&before), Some(&after));
        }
    }
}
