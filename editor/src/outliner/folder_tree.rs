//! The level's folders as a tree, with the entities that each holds.

use foldhash::HashMap;
use jarvig_core::internal::scene::{NO_FOLDER, Slot};

use crate::search;
use crate::state::EditorState;
use crate::text::name_order;

#[derive(Default)]
pub struct FolderNode {
    pub name: String,
    pub parent: u32,
    /// In the order of their names.
    pub folders: Vec<u32>,
    /// The entities that have no parent and are in this very folder, in file order.
    pub entities: Vec<Slot>,
    /// Of its entities, and those of every folder inside it.
    pub counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub all: usize,
    pub hidden: usize,
    pub locked: usize,
}

/// The top level is the node of [`NO_FOLDER`].
#[derive(Default)]
pub struct FolderTree(HashMap<u32, FolderNode>);

impl FolderTree {
    pub fn of(state: &EditorState) -> Self {
        let scene = state.scene();
        let mut folders: Vec<_> = scene.header().organization.folders.iter().collect();
        folders.sort_by_cached_key(|folder| name_order(&folder.name));
        let mut nodes: HashMap<u32, FolderNode> = HashMap::default();
        for folder in &folders {
            nodes.entry(folder.parent).or_default().folders.push(folder.id);
            let node = nodes.entry(folder.id).or_default();
            node.name.clone_from(&folder.name);
            node.parent = folder.parent;
        }
        for root in scene.roots().filter(|&root| search::is_listed(scene, root)) {
            let folder = if folders.is_empty() { NO_FOLDER } else { root.folder() };
            let node = nodes.entry(folder).or_default();
            node.entities.push(root.slot());
            if folder != NO_FOLDER {
                node.counts.all += 1;
                node.counts.hidden += usize::from(state.hidden.contains(root.uuid()));
                node.counts.locked += usize::from(root.has_own_lock());
            }
        }
        let mut tree = Self(nodes);
        for id in tree.inside(NO_FOLDER).into_iter().rev().filter(|&id| id != NO_FOLDER) {
            let FolderNode { parent, counts, .. } = tree.0[&id];
            let total = &mut tree.0.entry(parent).or_default().counts;
            total.all += counts.all;
            total.hidden += counts.hidden;
            total.locked += counts.locked;
        }
        tree
    }

    pub fn get(&self, id: u32) -> Option<&FolderNode> {
        self.0.get(&id)
    }

    /// The folder with this id, and then each that it is inside.
    pub fn way_up(&self, id: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(id), |&id| Some(self.get(id)?.parent)).take_while(|&id| id != NO_FOLDER)
    }

    /// The folder with this id and every folder inside it, depth first.
    pub fn inside(&self, id: u32) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            found.push(id);
            pending.extend(self.get(id).into_iter().flat_map(|node| node.folders.iter().rev()));
        }
        found
    }
}
