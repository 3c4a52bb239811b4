//! The flat list of the entities that the outliner shows, for the tree or for a search.

use foldhash::HashSet;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityRef, EntityUuid, Scene};

#[derive(Clone, Copy)]
pub struct TreeRow {
    pub slot: Slot,
    pub depth: u32,
}

/// The roots and the children of every unfolded entity, in depth-first order.
pub fn tree(scene: &Scene, unfolded: &HashSet<EntityUuid>) -> Vec<TreeRow> {
    let mut rows = Vec::new();
    let mut pending = Vec::new();
    for root in scene.roots() {
        pending.push((root, 0));
        while let Some((entity, depth)) = pending.pop() {
            rows.push(TreeRow { slot: entity.slot(), depth });
            if entity.children().len() > 0 && unfolded.contains(&entity.uuid()) {
                pending.extend(entity.children().rev().map(|child| (child, depth + 1)));
            }
        }
    }
    rows
}

/// The entities whose names contain every word of `query`. A word such as `t:light` matches a component's name.
pub fn matches(scene: &Scene, query: &str) -> Vec<TreeRow> {
    let query = query.to_lowercase();
    let words: Vec<&str> = query.split_whitespace().filter(|word| !word.starts_with("t:")).collect();
    let named = |part: &str| -> Vec<ComponentKind> {
        ComponentKind::ALL.iter().copied().filter(|kind| kind.name().to_lowercase().contains(part)).collect()
    };
    let kinds: Vec<_> = query.split_whitespace().filter_map(|word| word.strip_prefix("t:")).map(named).collect();

    let is_match = |entity: &EntityRef| {
        let has_kinds = || kinds.iter().all(|any| any.iter().any(|&kind| entity.has(kind)));
        words.iter().all(|word| contains_word(entity.name(), word)) && has_kinds()
    };
    scene.entities().filter(is_match).map(|entity| TreeRow { slot: entity.slot(), depth: 0 }).collect()
}

/// Whether `name` contains the lower-case `word`, ignoring case. Most names are ASCII, and need no allocation.
fn contains_word(name: &str, word: &str) -> bool {
    debug_assert!(!word.is_empty());
    if !name.is_ascii() {
        return name.to_lowercase().contains(word);
    }
    let matches =
        |part: &[u8]| part.iter().zip(word.as_bytes()).all(|(own, wanted)| own.to_ascii_lowercase() == *wanted);
    name.as_bytes().windows(word.len()).any(matches)
}
