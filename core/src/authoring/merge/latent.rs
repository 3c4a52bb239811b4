//! Conflicts that are not open yet, but that markers must record.
//!
//! If they deleted an entity that we edited, our side of that conflict keeps it. So a child that we gave it is in no
//! conflict, until the deletion is chosen. In the two views, that child looks just like one that they deleted with its
//! parent. Its *latent* conflict tells them apart, so that choosing the deletion does not drop our work unasked. The
//! same goes for an entity that we made the startup camera, and for a reparent that their side would turn into a cycle.

use foldhash::HashSet;

use super::conflict::{Choices, Conflict, ConflictKind, Merged};
use super::mergeable::Mergeable;
use super::owners::{STARTUP_CAMERA, find, is_structural};
use super::versions::Sides;
use crate::level::component::ComponentKind;

/// Picks them from the conflicts that the merge has `with_theirs` for all that are `open`.
pub(super) fn latent_conflicts(open: &[Conflict], mut with_theirs: Vec<Conflict>, choices: &Choices) -> Vec<Conflict> {
    // If an open conflict places the child or names the camera, the user is asked in any case.
    let deciding = open.iter().filter(|it| is_structural(it) || it.field == STARTUP_CAMERA);
    let asked: HashSet<_> = deciding.map(|conflict| conflict.uuid).collect();
    with_theirs.retain(|conflict| {
        matches!(conflict.kind, ConflictKind::DeletedParent | ConflictKind::Cycle | ConflictKind::StartupCamera)
            && !asked.contains(&conflict.uuid)
            && !choices.each.contains_key(&conflict.id)
    });
    with_theirs
}

/// Whether `trial` is free of the conflict: it has no cycle, or keeps the parent or camera that their view lacks.
pub(super) fn stays_latent(conflict: &Conflict, trial: &Merged<Mergeable>, views: &Sides<Mergeable>) -> bool {
    if conflict.kind == ConflictKind::Cycle {
        return trial.conflicts.iter().all(|found| found.kind != ConflictKind::Cycle);
    }
    let Ok(ours) = views.ours.level() else { return false };
    let is_camera = conflict.kind == ConflictKind::StartupCamera;
    let parent = || Some(find(ours, conflict.uuid?)?.parent()?.uuid());
    let needed = if is_camera { ours.settings().startup_camera } else { parent() };
    let has_it = |file: &Mergeable| {
        let entity = needed.and_then(|uuid| file.level().ok()?.entity(uuid));
        entity.is_some_and(|entity| !is_camera || entity.has(ComponentKind::Camera))
    };
    has_it(&trial.result) && !has_it(&views.theirs)
}
