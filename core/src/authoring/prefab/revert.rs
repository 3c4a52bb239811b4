//! Taking overrides back.

use foldhash::HashSet;

use super::overrides::{Chosen, Comparison, inseparable};
use super::{Overridden, Override, refused};
use crate::authoring::merge::instance::{take_placement, with_values_from};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::level::edit::{Edit, edited};
use crate::level::prefab::{mark_instance, unmarked};
use crate::level::scene::EntityRef;

/// The edits that give the instance at `root` its prefab's values in place of these overrides.
pub fn revert(root: EntityRef, overrides: &[Override]) -> Result<Vec<Edit>, Problems> {
    let comparison = Comparison::at(root)?;
    let Comparison { instance, base } = &comparison;
    let chosen = Chosen::of(overrides);
    let added = comparison.added().into_iter().filter(|it| chosen.has(it.uuid(), &Overridden::AddedEntity));
    let added: Vec<EntityRef> = added.collect();
    let stranded = members_below(&added, &comparison.member_uuids());

    let mut edits = Vec::new();
    let mut restored = HashSet::default();
    for original in base.entities() {
        let source = original.uuid;
        let mut copy = instance.copy_of(base, original);
        let Some(member) = instance.member(source) else {
            let has_parent = |parent| instance.member(parent).is_some();
            let is_chosen =
                chosen.has(copy.uuid, &Overridden::RemovedEntity) && original.parent.is_some_and(has_parent);
            if is_chosen || original.parent.is_some_and(|parent| restored.contains(&parent)) {
                restored.insert(source);
                mark_instance(&mut copy, source, root.uuid(), instance.link);
                edits.push(Edit::Create(copy));
            }
            continue;
        };
        let paths = comparison.chosen_values(original, member, &chosen);
        let is_stranded = stranded.contains(&member.uuid());
        if paths.is_empty() && !is_stranded {
            continue;
        }
        let ours = unmarked(member.to_entity());
        let mut reverted = with_values_from(&ours, &copy, &paths).ok_or_else(|| inseparable(member))?;
        if is_stranded {
            take_placement(&mut reverted, &copy);
        }
        let is_present = |parent| instance.member(parent).is_some() || restored.contains(&parent);
        if reverted.parent == copy.parent && original.parent.is_some_and(|parent| !is_present(parent)) {
            reverted.parent = Some(root.uuid());
        }
        mark_instance(&mut reverted, source, root.uuid(), instance.link);
        edits.push(Edit::Overwrite(reverted));
    }
    // Deleting one added entity may take another with it, so descendants go first.
    let added: HashSet<EntityUuid> = added.iter().map(|entity| entity.uuid()).collect();
    let parents_first: Vec<EntityUuid> = root.subtree().map(EntityRef::uuid).filter(|it| added.contains(it)).collect();
    edits.extend(parents_first.into_iter().rev().map(Edit::Delete));
    edited(root.scene(), edits.clone()).map_err(refused)?;
    Ok(edits)
}

/// The members that would be deleted with these added entities, unless they go back to their parents in the prefab.
fn members_below(added: &[EntityRef], members: &HashSet<EntityUuid>) -> HashSet<EntityUuid> {
    let mut found = HashSet::default();
    let mut pending = added.to_vec();
    while let Some(entity) = pending.pop() {
        if members.contains(&entity.uuid()) {
            found.insert(entity.uuid());
        } else {
            pending.extend(entity.children());
        }
    }
    found
}
