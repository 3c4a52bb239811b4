//! The outliner's folders: which one is selected, and their edits.

use foldhash::{HashMap, HashSet};
use jarvig_core::internal::compose;
use jarvig_core::internal::scene::{FolderEdit, NO_FOLDER, Organization};
use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, EntityRef, EntityUuid};

use super::EditorState;
use crate::text::count;

const NEW_NAME: &str = "Folder";

impl EditorState {
    pub fn organization(&self) -> &Organization {
        &self.scene().header().organization
    }

    /// A folder is selected in place of any entities, and only until the selection next changes.
    pub fn selected_folder(&self) -> Option<u32> {
        let (id, _) = self.selected_folder.filter(|&(_, stamp)| stamp == self.selection.stamp())?;
        self.organization().folder(id).map(|folder| folder.id)
    }

    pub fn select_folder(&mut self, id: u32) {
        self.selection.clear();
        self.selected_folder = Some((id, self.selection.stamp()));
    }

    /// The entities without a parent that are in these folders, or in the folders inside them.
    pub fn folder_contents(&self, ids: &[u32]) -> Vec<EntityUuid> {
        let mut children: HashMap<u32, Vec<u32>> = HashMap::default();
        for folder in &self.organization().folders {
            children.entry(folder.parent).or_default().push(folder.id);
        }
        let mut inside = HashSet::default();
        let mut pending = ids.to_vec();
        while let Some(id) = pending.pop() {
            inside.insert(id);
            pending.extend(children.remove(&id).into_iter().flatten());
        }
        self.scene().roots().filter(|root| inside.contains(&root.folder())).map(EntityRef::uuid).collect()
    }

    pub fn select_folder_contents(&mut self, id: u32) {
        let contents = self.folder_contents(&[id]);
        if contents.is_empty() {
            return self.report_status("The folder is empty");
        }
        self.report_status(format!("Selected {}", count(contents.len(), "entity", "entities")));
        self.selection.set(contents);
    }

    /// Makes a folder inside the selected one, or around the selected entities, and selects it. Returns its id.
    ///
    /// A child stays with its parent, so the folder takes only the entities that have none.
    pub fn create_folder(&mut self) -> Option<u32> {
        let selected: Vec<EntityRef> = self.selected().collect();
        let parent = self.selected_folder().unwrap_or_else(|| compose::shared_folder(&selected));
        let organization = self.organization();
        let id = organization.next_folder;
        let taken: HashSet<&str> = organization.folders.iter().map(|folder| folder.name.as_str()).collect();
        let mut names = [NEW_NAME.to_owned()].into_iter().chain((2..).map(|number| format!("{NEW_NAME} {number}")));
        let name = names.find(|name| !taken.contains(name.as_str()))?;
        let roots = selected.iter().filter(|entity| entity.parent().is_none()).map(|entity| entity.uuid());
        let edits = [FolderEdit::Create { name, parent }, FolderEdit::put(roots, id)];
        self.apply("New Folder", edits.map(Edit::Folders))?;
        self.select_folder(id);
        Some(id)
    }

    pub fn rename_folder(&mut self, id: u32, name: &str) {
        self.apply("Rename Folder", [Edit::Folders(FolderEdit::Rename(id, name.trim().to_owned()))]);
    }

    pub fn move_folder(&mut self, folder: u32, parent: u32) {
        self.apply("Move Folder", [Edit::Folders(FolderEdit::Move { folder, parent })]);
    }

    pub fn delete_folder(&mut self, id: u32) {
        let Some(folder) = self.organization().folder(id) else { return };
        let place = self.organization().folder(folder.parent).map(|parent| quoted(&parent.name).to_string());
        let place = place.map_or("at the top level".to_owned(), |name| format!("in {name}"));
        let status = format!("Deleted the folder {}. What it held is now {place}", quoted(&folder.name));
        if self.apply("Delete Folder", [Edit::Folders(FolderEdit::Delete(id))]).is_some() {
            self.report_status(status);
        }
    }

    /// Puts the selected folder or entities in a folder, or at the top level.
    pub fn move_selection_to_folder(&mut self, folder: u32) {
        if let Some(selected) = self.selected_folder() {
            return self.move_folder(selected, folder);
        }
        let edits = compose::into_folder(self.scene(), self.selection.iter(), folder);
        self.apply(if folder == NO_FOLDER { "Move to Top Level" } else { "Move to Folder" }, edits);
    }
}
