//! Brings the versions of each instance to one revision before their levels are merged.
//!
//! If one branch syncs an instance and another overrides it, both have changed the same entities. Once the base and the
//! second branch are synced too, only the override is a change, and it wins as it would in a sync.

use super::{Instance, Update, Updates, roots};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::PrefabInstance;
use crate::level::edit::{Edit, edited};
use crate::level::prefab::Revisions;
use crate::level::scene::Scene;

/// Takes and returns the base, ours and theirs. `None` stands for a version that needs no change.
pub fn aligned(levels: [&Scene; 3], revisions: &Revisions) -> [Option<Scene>; 3] {
    let mut updates: [Updates; 3] = Default::default();
    for root in roots(levels[0]) {
        let Some(old) = root.get::<PrefabInstance>() else { continue };
        let versions = levels.map(|level| level.entity(root.uuid()));
        let [_, ours, theirs] =
            versions.map(|root| root?.get::<PrefabInstance>().filter(|it| it.revision != old.revision));
        if let Some((ours, theirs)) = ours.zip(theirs).filter(|(ours, theirs)| ours.revision != theirs.revision) {
            // The merge takes both sides' changes. Whichever revision it names, the next sync finds the other side's
            // changes in the merged prefab too, so they do not stay as overrides.
            let revision = ours.revision.as_str().min(&theirs.revision);
            for (side, link) in [(1, ours), (2, theirs)] {
                let link = PrefabInstance { revision: revision.to_owned(), ..link.clone() };
                updates[side].edits.push(Edit::SetComponent(root.uuid(), link.into()));
            }
        } else if let Some(new) = ours.or(theirs).or_else(|| moved_link(levels, root.uuid(), old))
            && let Some(new) = revisions.get(&new.revision)
        {
            for (root, updates) in versions.into_iter().zip(&mut updates) {
                if let Some(instance) = root.and_then(Instance::at).filter(|it| it.link.revision == old.revision) {
                    Update::run(&instance, new, &instance.link.prefab, updates);
                }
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

/// The link of an instance that one side has synced to a revision with another root.
fn moved_link<'a>(levels: [&'a Scene; 3], old_root: EntityUuid, old: &PrefabInstance) -> Option<&'a PrefabInstance> {
    levels[1..].iter().find_map(|side| {
        // The old root is usually still a member. If it is gone, one of its children is.
        let mut members = levels[0]
            .entity(old_root)?
            .subtree()
            .filter(|it| it.prefab_root().is_some_and(|root| root.uuid() == old_root));
        let root = members.find_map(|member| side.entity(member.uuid())?.prefab_root())?;
        root.get::<PrefabInstance>().filter(|link| link.prefab == old.prefab && link.revision != old.revision)
    })
}
