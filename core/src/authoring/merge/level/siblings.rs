//! The order of siblings, when both sides have reordered entities.

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::{EntityRef, Scene};

/// If both sides changed the order of the file, `order` has ours. This gives their order back to each parent's children
/// that only they reordered.
pub fn keep_their_sibling_order(order: &mut [EntityUuid], base: &Scene, ours: &Scene, theirs: &Scene) {
    let is_in_base_order =
        |side: &Scene| side.entities().filter_map(|it| Some(base.entity(it.uuid())?.slot())).is_sorted();
    if is_in_base_order(theirs) || is_in_base_order(ours) {
        return;
    }
    let parent_of = |entity: EntityRef| entity.parent().map(EntityRef::uuid);
    // For each parent, where in `order` the children are that it has in all three versions.
    let mut families: HashMap<Option<EntityUuid>, Vec<usize>> = HashMap::default();
    for (index, &uuid) in order.iter().enumerate() {
        let [in_base, in_ours, in_theirs] = [base, ours, theirs].map(|level| level.entity(uuid).map(parent_of));
        if let Some(parent) = in_base.filter(|_| in_base == in_ours && in_base == in_theirs) {
            families.entry(parent).or_default().push(index);
        }
    }
    for places in families.into_values() {
        let mut siblings: Vec<EntityUuid> = places.iter().map(|&index| order[index]).collect();
        if siblings.is_sorted_by_key(|&uuid| base.entity(uuid).map(EntityRef::slot)) {
            siblings.sort_by_cached_key(|&uuid| theirs.entity(uuid).map(EntityRef::slot));
            for (index, uuid) in places.into_iter().zip(siblings) {
                order[index] = uuid;
            }
        }
    }
}
