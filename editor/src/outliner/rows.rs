//! The flat list of the entities that the outliner shows, for the tree or for a search.

use jarvig_core::Scene;
use jarvig_core::internal::scene::Slot;

use super::folding::Folding;
use crate::search;

#[derive(Clone, Copy)]
pub struct TreeRow {
    pub slot: Slot,
    pub depth: u32,
}

/// The roots and the children of every unfolded entity, in depth-first order.
pub fn tree(scene: &Scene, folding: &Folding) -> Vec<TreeRow> {
    let mut rows = Vec::new();
    let mut pending = Vec::new();
    for root in scene.roots().filter(|&root| search::is_listed(scene, root)) {
        pending.push((root, 0));
        while let Some((entity, depth)) = pending.pop() {
            rows.push(TreeRow { slot: entity.slot(), depth });
            if entity.children().len() > 0 && folding.is_unfolded(entity.uuid()) {
                pending.extend(entity.children().rev().map(|child| (child, depth + 1)));
            }
        }
    }
    rows
}

pub fn matches(scene: &Scene, query: &str) -> Vec<TreeRow> {
    search::entities(scene, query).map(|entity| TreeRow { slot: entity.slot(), depth: 0 }).collect()
}
