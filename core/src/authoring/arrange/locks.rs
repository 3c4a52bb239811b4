//! What a lock refuses. Edits are judged by their outcome, so no tool needs to know about locks.

use foldhash::HashSet;

use crate::format::text::quoted;
use crate::level::component::{Collider, ComponentKind, MeshRenderer, ParametricBlock, Scatter, Terrain};
use crate::level::edit::{Edit, EditError, EditErrorKind, Transaction};
use crate::level::entity::Entity;
use crate::level::scene::{AncestorSearch, ChangeCursor, EntityRef, KnownPoses, Scene};

/// A smaller change of pose, in metres or in a quaternion's parts, is rounding, as when an entity changes its parent.
const POSE_TOLERANCE: f64 = 1e-6;
/// Looking for a lock on this many ancestors costs less than comparing two shapes.
const SHALLOW: usize = 8;

/// Refuses edits that would move, turn, scale, reshape or delete a locked entity, directly or through its ancestors.
///
/// It tries them on a copy of the scene, unless nothing is locked. Edits that are invalid pass, for the caller's own
/// attempt to report.
pub fn check_locks(scene: &Scene, edits: &[Edit]) -> Result<(), EditError> {
    if scene.locks().is_empty() || edits.iter().all(is_harmless) {
        return Ok(());
    }
    let mut trial = scene.share(scene.world);
    let mut cursor = ChangeCursor::at(&trial);
    if Transaction::new(&mut trial).in_series(&mut KnownPoses::default()).apply_all(edits.iter().cloned()).is_err() {
        return Ok(());
    }
    trial.update_poses();
    let changed = trial.changes(&mut cursor);
    let cutters = changed.iter().flat_map(|&slot| [scene.at_slot(slot), trial.at_slot(slot)]).flatten();
    // A parent is reshaped by gaining or losing a cutter.
    let cut_parents = cutters.filter(|it| it.has(ComponentKind::Cutter)).filter_map(EntityRef::parent);
    let candidates = changed.iter().filter_map(|&slot| scene.at_slot(slot));
    let mut seen = HashSet::default();
    let mut search = AncestorSearch::default();
    for before in candidates.chain(cut_parents.filter_map(|parent| scene.entity(parent.uuid()))) {
        // The cheaper test goes first. For a deep entity, that is not the walk up to a lock.
        if seen.insert(before.slot())
            && (before.ancestors().nth(SHALLOW).is_some() || before.is_locked())
            && let Some(verb) = forbidden_change(before, trial.entity(before.uuid()))
            && let Some(holder) = search.find(before, |entity| entity.has_own_lock())
        {
            let cause = if holder.uuid() == before.uuid() {
                format!("it is locked, so it cannot be {verb}")
            } else {
                format!("it is part of {}, which is locked, so it cannot be {verb}", quoted(holder.name()))
            };
            return Err(EditError::new(EditErrorKind::NotAllowed, cause).about(before));
        }
    }
    Ok(())
}

/// Whether the edit can be seen to move and reshape nothing, with no trial.
fn is_harmless(edit: &Edit) -> bool {
    matches!(
        edit,
        Edit::Rename(..) | Edit::SetLocked(..) | Edit::Folders(_) | Edit::Create(Entity { parent: None, .. })
    )
}

fn forbidden_change(before: EntityRef, after: Option<EntityRef>) -> Option<&'static str> {
    let Some(after) = after else { return Some("deleted") };
    let [old, new] = [before.pose(), after.pose()];
    // A quaternion and its negative are the same rotation.
    let is_unturned = [new.rotation, -new.rotation].iter().any(|it| it.abs_diff_eq(old.rotation, POSE_TOLERANCE));
    if !has_same_shape(before, after) {
        Some("reshaped")
    } else if before.scale() != after.scale() {
        Some("scaled")
    } else if !is_unturned {
        Some("turned")
    } else if !old.position.abs_diff_eq(new.position, POSE_TOLERANCE) {
        Some("moved")
    } else {
        None
    }
}

fn has_same_shape<'a>(before: EntityRef<'a>, after: EntityRef<'a>) -> bool {
    let geometry = |entity: EntityRef<'a>| {
        let block = entity.get::<ParametricBlock>().map(|it| (it.size_m, it.inset_m, it.bevel_m, stored_shape(it)));
        let mesh = entity.get::<MeshRenderer>().map(|it| &it.mesh);
        let terrain = entity.get::<Terrain>().map(|it| (it.width_m, it.depth_m, &it.heights));
        (block, mesh, terrain, entity.has(ComponentKind::Cutter))
    };
    let volume =
        |entity: EntityRef| entity.get::<Collider>().map_or_else(Default::default, |it| (it.size_m, it.center_m));
    let cutters = |entity: EntityRef| -> HashSet<_> {
        entity.children().filter(|child| child.has(ComponentKind::Cutter)).map(EntityRef::uuid).collect()
    };
    let plants = |entity: EntityRef| {
        let scatter = entity.get::<Scatter>();
        scatter.map(|it| (it.spacing_m, it.density, it.seed, it.scale, it.layer.clone(), it.coverage.clone()))
    };
    geometry(before) == geometry(after)
        && plants(before) == plants(after)
        && volume(before) == volume(after)
        && cutters(before) == cutters(after)
}

/// The shape that the original engine has stored in a block.
fn stored_shape(block: &ParametricBlock) -> Option<u128> {
    block.shaping.as_ref().map(|shaping| shaping.fingerprint)
}
