//! Brings the versions of each instance to one revision before their levels are merged.
//!
//! If one branch syncs an instance and another overrides it, both have changed the same entities. Once the base and the
//! second branch are synced too, only the override is a change, and it wins as it would in a sync. If the branches synced to
//! different revisions, all three versions are taken to the merge of those.

use foldhash::HashMap;

use super::{Claims, Update, Updates, roots};
use crate::authoring::merge::conflict::{Choices, Side};
use crate::authoring::merge::level::merge_levels;
use crate::level::component::PrefabInstance;
use crate::level::edit::edited;
use crate::level::prefab::Revisions;
use crate::level::scene::{EntityRef, Scene};

/// Takes and returns the base, ours and theirs. `None` stands for a version that needs no change. It may add to
/// `revisions`, which holds those of all three.
pub fn aligned(levels: [&Scene; 3], revisions: &mut Revisions) -> [Option<Scene>; 3] {
    let mut updates: [Updates; 3] = Default::default();
    let mut claims = [None, None, None];
    let mut merged_revisions = HashMap::default();
    for root in roots(levels[0]) {
        let Some(old) = revision_of(root) else { continue };
        let versions = levels.map(|level| same_instance(root, level));
        let [_, ours, theirs] = versions.map(|root| revision_of(root?).filter(|&revision| revision != old));
        let target = match (ours, theirs) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                // Sorted, so that it does not matter who merges.
                let three = [old, ours.min(theirs), ours.max(theirs)];
                merged_revisions.entry(three).or_insert_with(|| merge_revisions(three, revisions)).clone()
            }
            _ => ours.or(theirs).map(str::to_owned),
        };
        let Some(new) = target.and_then(|target| revisions.get(&target)) else { continue };
        for ((root, updates), claims) in versions.into_iter().zip(&mut updates).zip(&mut claims) {
            let outdated = root.filter(|&root| revision_of(root) != Some(new.revision()));
            if let Some(instance) =
                outdated.and_then(|root| claims.get_or_insert_with(|| Claims::of(root.scene())).instance(root))
            {
                Update::run(&instance, new, &instance.link.prefab, updates);
            }
        }
    }
    let mut levels = levels.into_iter();
    updates.map(|updates| {
        let level = levels.next()?;
        // If an update is refused, the merge shows the sides' differences as conflicts.
        if updates.edits.is_empty() { None } else { edited(level, updates.edits).ok() }
    })
}

fn revision_of(root: EntityRef<'_>) -> Option<&str> {
    Some(&root.get::<PrefabInstance>()?.revision)
}

/// The root that the base's instance has in `level`. It is another entity there if the prefab's root has changed.
fn same_instance<'a>(old_root: EntityRef, level: &'a Scene) -> Option<EntityRef<'a>> {
    if let Some(root) = level.entity(old_root.uuid()).filter(|&root| revision_of(root).is_some()) {
        return Some(root);
    }
    let path = &old_root.get::<PrefabInstance>()?.prefab;
    let is_member = |entity: &EntityRef| entity.prefab_root().is_some_and(|root| root.uuid() == old_root.uuid());
    let root = old_root.subtree().filter(is_member).find_map(|member| level.entity(member.uuid())?.prefab_root())?;
    root.get::<PrefabInstance>().filter(|link| link.prefab == *path).map(|_| root)
}

/// Adds the merge of two revisions to the set, and returns its key. Where they conflict, either will do: the user settles
/// that in the prefab's file, and the next sync brings the outcome.
fn merge_revisions(three: [&str; 3], revisions: &mut Revisions) -> Option<String> {
    let [base, ours, theirs] = three.map(|revision| revisions.document(revision));
    let merged = merge_levels(Some(&*base?), &*ours?, &*theirs?, &Choices::prefer(Side::Ours)).ok()?;
    let (revision, added) = Revisions::of(&merged.result);
    *revisions = revisions.union(&added);
    Some(revision)
}
