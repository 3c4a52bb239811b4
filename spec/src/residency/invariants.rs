//! What is always true of residency, and what is sometimes true.

use super::Fault::*;
use super::{Action, Answer, Class, MeshId, Owner, Residency, State};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Residency>;

pub fn all() -> Vec<Invariant<Residency>> {
    let mut all = invariants! {
        nothing_outlives_its_world: [LateResultAccepted],
        picture_shows_this_world: [KeptAcrossWorlds(Class::MeshBuffers), PlayRenumbersMeshes, PlayMeshKeptAfterStop],
        host_resources_survive: [ReplaceDestroysHost],
        play_reuses_authored_residency: [PlayRenumbersMeshes, PlayReleasesEverything, PlayEvictsAuthoredMeshes],
        play_meshes_end_at_stop: [PlayMeshKeptAfterStop],
        only_this_worlds_meshes_are_resident: [DeletedMeshKept],
        dropping_a_snapshot_releases_nothing: [SnapshotDropReleases],
        eviction_keeps_the_mesh: [EvictDestroysMesh],
        late_results_are_dropped: [LateResultAccepted, LateResultEndsRequest],
        one_request_in_flight: [SecondRequestSent],
    };
    // Forgetting any one class must be noticed.
    all[0].broken_by.extend(Class::ALL.map(KeptAcrossWorlds));
    all
}

fn nothing_outlives_its_world(step: &Step) -> bool {
    let State { buffers, held, .. } = &step.after;
    buffers.values().map(|buffer| &buffer.owner).chain(held.values()).all(|&owner| owner == Owner::Current)
}

fn picture_shows_this_world(step: &Step) -> bool {
    let Answer::Drawn { picture, .. } = &step.answer else { return true };
    picture.iter().eq(step.after.shown().keys())
}

fn host_resources_survive(step: &Step) -> bool {
    !step.after.host_lost
}

/// Play names the authored meshes by their authored ids, and neither it nor its end releases one of them.
fn play_reuses_authored_residency(step: &Step) -> bool {
    let Step { before, after, .. } = step;
    let Some(play) = after.play.as_ref().or(before.play.as_ref()) else { return true };
    let kept = |id| !before.buffers.contains_key(id) || after.buffers.contains_key(id);
    (step.action != Action::Play || play.actors == before.authored)
        && (matches!(step.action, Action::Evict(_)) || play.aliased.values().all(kept))
}

fn play_meshes_end_at_stop(step: &Step) -> bool {
    step.after.play.is_some() || !holds_play_mesh(&step.after)
}

fn only_this_worlds_meshes_are_resident(step: &Step) -> bool {
    let state = &step.after;
    let named =
        |id| state.shown().values().chain(state.play.iter().flat_map(|it| it.aliased.values())).any(|it| it == id);
    step.action != Action::Frame || state.buffers.keys().all(named)
}

fn dropping_a_snapshot_releases_nothing(step: &Step) -> bool {
    step.action != Action::DropSnapshot || step.changed_nothing()
}

fn eviction_keeps_the_mesh(step: &Step) -> bool {
    let Step { before, after, .. } = step;
    !matches!(step.action, Action::Evict(_)) || (after.authored == before.authored && after.play == before.play)
}

fn late_results_are_dropped(step: &Step) -> bool {
    step.action != Action::Deliver(Owner::Former)
        || (step.answer == Answer::Dropped && step.after.held == step.before.held)
}

fn one_request_in_flight(step: &Step) -> bool {
    step.action != Action::Request || (step.answer == Answer::Busy) == step.before.worker.contains(&Owner::Current)
}

pub fn witnesses() -> Vec<Claim<Residency>> {
    witnesses! {
        world_holding_every_class_is_replaced: |s| {
            s.action == Action::Replace && Class::ALL.iter().all(|&class| s.before.holds(class))
        },
        late_result_meets_a_new_request: |s| s.answer == Answer::Dropped && s.after.holds(Class::RequestInFlight),
        result_arrives_during_play: |s| s.action == Action::Deliver(Owner::Current) && s.after.play.is_some(),
        second_request_waits: |s| s.answer == Answer::Busy,
        play_with_a_gap_in_the_ids_uploads_nothing: |s| {
            let ids: Vec<_> = s.after.shown().values().copied().collect();
            let uploads_nothing = matches!(&s.answer, Answer::Drawn { uploaded, .. } if uploaded.is_empty());
            s.after.play.is_some() && uploads_nothing && ids == [MeshId::Authored(3), MeshId::Authored(2)]
        },
        undo_brings_back_an_evicted_mesh: |s| s.action == Action::Undo && s.before.buffers.is_empty(),
        stop_releases_a_play_mesh: |s| s.action == Action::Stop && holds_play_mesh(&s.before),
    }
}

fn holds_play_mesh(state: &State) -> bool {
    state.buffers.keys().any(|id| matches!(id, MeshId::Play(_)))
}
