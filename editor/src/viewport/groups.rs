//! Which entity a click means, when what is under the pointer is part of a group or a prefab instance.
//!
//! No mode is kept. A group counts as entered for as long as the primary selected entity is inside it.

use foldhash::{HashMap, HashSet};
use jarvig_core::component::ComponentKind;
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
    let mut verdicts: HashMap<EntityUuid, bool> = HashMap::default();
    let mut is_whole = |group: &EntityRef| {
        let is_left_out = |member: EntityRef| !inside.contains(&member.uuid()) && could_be_boxed(member);
        *verdicts.entry(group.uuid()).or_insert_with(|| !group.subtree().any(is_left_out))
    };
    let entities = boxed.iter().filter_map(|&uuid| state.scene().entity(uuid));
    let outermost = |entity| closed_groups_around(entity, &entered).take_while(&mut is_whole).last().unwrap_or(entity);
    entities.map(outermost).map(EntityRef::uuid).collect()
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
