//! The flat list of the folders and entities that the outliner shows, for the tree or for a search.

use jarvig_core::internal::scene::{NO_FOLDER, Slot};
use jarvig_core::{EntityUuid, Scene};

use super::folder_tree::FolderTree;
use super::folding::Folding;
use crate::search;

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Folder(u32),
    Entity(EntityUuid),
}

/// A [`Node`] in a form that is smaller, and lasts only until the hierarchy changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Folder(u32),
    Entity(Slot),
}

impl Item {
    pub fn of(node: Node, scene: &Scene) -> Option<Self> {
        match node {
            Node::Folder(id) => Some(Self::Folder(id)),
            Node::Entity(uuid) => Some(Self::Entity(scene.entity(uuid)?.slot())),
        }
    }

    pub fn node(self, scene: &Scene) -> Option<Node> {
        match self {
            Self::Folder(id) => Some(Node::Folder(id)),
            Self::Entity(slot) => Some(Node::Entity(scene.at_slot(slot)?.uuid())),
        }
    }
}

#[derive(Clone, Copy)]
pub struct TreeRow {
    pub item: Item,
    pub depth: u32,
}

/// The top level and what is in every unfolded folder and entity, in depth-first order. Folders come before entities.
pub fn tree(scene: &Scene, folders: &FolderTree, folding: &Folding) -> Vec<TreeRow> {
    let contents = |id: u32, depth: u32| {
        let items = folders.get(id).into_iter().flat_map(|node| {
            node.folders.iter().copied().map(Item::Folder).chain(node.entities.iter().copied().map(Item::Entity))
        });
        items.rev().map(move |item| TreeRow { item, depth })
    };
    let mut rows = Vec::new();
    let mut pending: Vec<TreeRow> = contents(NO_FOLDER, 0).collect();
    while let Some(row) = pending.pop() {
        rows.push(row);
        let depth = row.depth + 1;
        match row.item {
            Item::Folder(id) if folding.is_unfolded(Node::Folder(id)) => pending.extend(contents(id, depth)),
            Item::Folder(_) => {}
            Item::Entity(slot) => {
                let Some(entity) = scene.at_slot(slot) else { continue };
                if entity.children().len() > 0 && folding.is_unfolded(Node::Entity(entity.uuid())) {
                    pending.extend(entity.children().rev().map(|it| TreeRow { item: Item::Entity(it.slot()), depth }));
                }
            }
        }
    }
    rows
}

/// The folders and then the entities whose names match.
pub fn matches(scene: &Scene, folders: &FolderTree, query: &str) -> Vec<TreeRow> {
    let words = search::words_of(query);
    let is_match = |&id: &u32| id != NO_FOLDER && folders.get(id).is_some_and(|it| search::has_words(&it.name, &words));
    let found = folders.inside(NO_FOLDER).into_iter().filter(is_match).map(Item::Folder);
    let found = found.chain(search::entities(scene, query).map(|entity| Item::Entity(entity.slot())));
    found.map(|item| TreeRow { item, depth: 0 }).collect()
}
