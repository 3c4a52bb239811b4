//! Which entity a click means, when what is under the pointer is part of a group or a prefab instance.
//!
//! No mode is kept. A group counts as entered for as long as the primary selected entity is inside it.

use foldhash::{HashMap, HashSet};
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::scene::AncestorSearch;
use jarvig_core::{EntityRef, EntityUuid};

use crate::state::EditorState;

/// The outermost group around `hit` that has not been entered, or else `hit` itself. With `going_inside`, a group that
/// is all that is selected gives way to the next one in.
pub fn click_target(hit: EntityRef, going_inside: bool, state: &EditorState) -> EntityUuid {
    // Its outline is a small target, which nobody hits when aiming at the building.
    if hit.has(ComponentKind::Cutter) {
        return hit.uuid();
    }
    let mut entered = entered_groups(state);
    if let (true, &[only]) = (going_inside, state.selection.as_slice()) {
        entered.insert(only);
    }
    closed_groups_around(hit, &entered).last().unwrap_or(hit).uuid()
}

/// Replaces the members of each group that a selection box holds whole with that group. `could_be_boxed` says whether
/// an entity counts towards that.
pub fn with_whole_groups(
    boxed: &[EntityUuid],
    could_be_boxed: impl Fn(EntityRef) -> bool,
    state: &EditorState,
) -> Vec<EntityUuid> {
    let entered = entered_groups(state);
    let inside: HashSet<EntityUuid> = boxed.iter().copied().collect();
    let entities = || boxed.iter().filter_map(|&uuid| state.scene().entity(uuid));
    let mut search = AncestorSearch::default();
    let is_entered = |entity: EntityRef| entered.contains(&entity.uuid());
    let is_top = |entity: EntityRef| entity.parent().is_none_or(is_entered);
    let tops: HashSet<EntityUuid> = entities().filter_map(|it| search.find(it, is_top)).map(EntityRef::uuid).collect();
    let tops = tops.into_iter().filter_map(|uuid| state.scene().entity(uuid)).filter(|&top| !is_entered(top));
    let members: Vec<EntityRef> = tops.flat_map(EntityRef::subtree).collect();
    // Upwards, to find what the box leaves a part of, and then downwards, to hand on each outermost whole group.
    let mut partial = HashSet::default();
    for &member in members.iter().rev() {
        // Asking can take a ray, and one member is enough to leave its parent in part.
        let is_settled = member.children().len() == 0 && member.parent().is_some_and(|it| partial.contains(&it.uuid()));
        let is_left_out = || !is_settled && !inside.contains(&member.uuid()) && could_be_boxed(member);
        if partial.contains(&member.uuid()) || is_left_out() {
            partial.extend([member].into_iter().chain(member.parent()).map(EntityRef::uuid));
        }
    }
    let mut outermost: HashMap<EntityUuid, EntityUuid> = HashMap::default();
    for member in members {
        let own = (is_group(member) && !partial.contains(&member.uuid())).then_some(member.uuid());
        let group = member.parent().and_then(|parent| outermost.get(&parent.uuid()).copied()).or(own);
        outermost.extend(group.map(|group| (member.uuid(), group)));
    }
    entities().map(|entity| outermost.get(&entity.uuid()).copied().unwrap_or(entity.uuid())).collect()
}

fn entered_groups(state: &EditorState) -> HashSet<EntityUuid> {
    state.selected().next_back().into_iter().flat_map(EntityRef::ancestors).map(EntityRef::uuid).collect()
}

/// From the inside out.
fn closed_groups_around<'a>(
    entity: EntityRef<'a>,
    entered: &HashSet<EntityUuid>,
) -> impl Iterator<Item = EntityRef<'a>> {
    entity.ancestors().take_while(|above| !entered.contains(&above.uuid())).filter(|&above| is_group(above))
}

/// A parent with geometry of its own, such as a wall with its cutters, is no group: it can be clicked itself. An
/// instance always is one.
fn is_group(entity: EntityRef) -> bool {
    use ComponentKind::*;
    entity.has(PrefabInstance) || !(is_drawn(entity) || entity.has(WorldSettings) || entity.has(Scatter))
}

pub fn is_drawn(entity: EntityRef) -> bool {
    use ComponentKind::*;
    [MeshRenderer, ParametricBlock, Terrain].into_iter().any(|kind| entity.has(kind)) && !entity.has(Cutter)
}

#[cfg(test)]
mod tests {
    use jarvig_core::{Edit, Entity};

    use super::*;

    /// With a walk along the chain for each of its entities, any one of these takes many minutes.
    #[test]
    fn a_whole_chain_is_boxed_hidden_and_asked_for_its_locks_in_one_pass() {
        let all: Vec<EntityUuid> = std::iter::repeat_with(EntityUuid::random).take(120_000).collect();
        let parents = [None].into_iter().chain(all.iter().copied().map(Some));
        let link = |(&uuid, parent)| {
            let mut link = Entity::new("Link");
            (link.uuid, link.parent) = (uuid, parent);
            Edit::Create(link)
        };
        let mut state = EditorState::with_empty_level();
        state.session.world_mut().apply("", all.iter().zip(parents).map(link)).unwrap();

        assert!(with_whole_groups(&all, |_| true, &state).iter().all(|&group| group == all[0]));
        assert!(with_whole_groups(&all[1..], |_| true, &state).iter().all(|&group| group == all[1]));

        state.toggle_hidden(all.clone());
        assert_eq!(state.hidden_with_descendants().len(), all.len());

        let locked = |state: &EditorState| state.scene().entities().filter(|&it| state.is_locked(it)).count();
        state.toggle_locks(vec![all[5]]);
        assert_eq!(locked(&state), all.len() - 5);
        state.apply("", [Edit::Reparent(all[all.len() - 2], None)]).unwrap();
        assert_eq!(locked(&state), all.len() - 7);
        state.toggle_locks(vec![all[1]]);
        assert_eq!(locked(&state), all.len() - 3);
    }
}
