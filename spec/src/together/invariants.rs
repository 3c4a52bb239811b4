//! What is always true of lifecycle and residency together, and what is sometimes true.

use std::sync::LazyLock;

use super::Fault::*;
use super::{Action, Together};
use crate::lifecycle::{self, Game, Lifecycle, Phase};
use crate::machine::{Claim, Invariant, Machine, invariants, witnesses};
use crate::residency::{self, MeshId, Residency};

type Step = crate::machine::Step<Together>;

pub fn all() -> Vec<Invariant<Together>> {
    invariants! {
        each_machine_keeps_its_invariants: [
            InLifecycle(lifecycle::Fault::ClockResetOnLoad),
            InResidency(residency::Fault::PlayMeshKeptAfterStop),
        ],
        renderer_plays_exactly_while_a_world_runs: [RendererNotToldOfStop, RendererToldDespiteRefusal, RendererNotToldOfEnding],
        refusal_leaves_residency_alone: [RendererToldDespiteRefusal],
        ending_is_a_stop_to_the_renderer: [RendererNotToldOfEnding],
        restart_begins_a_new_play: [RendererNotToldOfRestart, RendererStaysInPlayAtRestart],
    }
}

fn each_machine_keeps_its_invariants(step: &Step) -> bool {
    static LIFECYCLE: LazyLock<Vec<Invariant<Lifecycle>>> = LazyLock::new(Lifecycle::invariants);
    static RESIDENCY: LazyLock<Vec<Invariant<Residency>>> = LazyLock::new(Residency::invariants);
    step.answer.application.iter().all(|step| LIFECYCLE.iter().all(|it| (it.claim.holds)(step)))
        && step.answer.scene.iter().all(|step| RESIDENCY.iter().all(|it| (it.claim.holds)(step)))
}

fn renderer_plays_exactly_while_a_world_runs(step: &Step) -> bool {
    step.after.scene.play.is_some() == step.after.application.world.is_some()
}

fn refusal_leaves_residency_alone(step: &Step) -> bool {
    step.answer.accepted() || step.after.scene == step.before.scene
}

fn ending_is_a_stop_to_the_renderer(step: &Step) -> bool {
    !ended(step) || step.after.scene == scene_after(step, &[residency::Action::Stop])
}

fn restart_begins_a_new_play(step: &Step) -> bool {
    !restarted(step) || step.after.scene == scene_after(step, &[residency::Action::Stop, residency::Action::Play])
}

pub fn witnesses() -> Vec<Claim<Together>> {
    witnesses! {
        new_level_is_refused_during_play: |s| s.action == Action::NewLevel && !s.answer.accepted(),
        failed_start_finds_meshes_resident: |s| {
            s.action == Action::Play(Game::Fails) && s.before.scene.play.is_none() && !s.after.scene.buffers.is_empty()
        },
        paused_play_is_stopped_with_its_own_mesh: |s| {
            let paused = s.before.application.phase == Phase::Paused;
            s.action == Action::Stop && paused && s.before.scene.buffers.contains_key(&MeshId::Play(1))
        },
        replacement_keeps_the_clock_and_drops_the_meshes: |s| {
            let dropped = !s.before.scene.buffers.is_empty() && s.after.scene.buffers.is_empty();
            s.action == Action::NewLevel && dropped && s.after.application.clock > 0
        },
        game_quits_with_its_own_mesh: |s| ended(s) && s.before.scene.buffers.contains_key(&MeshId::Play(1)),
        restart_drops_a_play_mesh_and_keeps_an_authored_one: |s| {
            restarted(s) && s.before.scene.buffers.contains_key(&MeshId::Play(1)) && !s.after.scene.buffers.is_empty()
        },
    }
}

fn ended(step: &Step) -> bool {
    step.before.application.ending.is_none() && step.after.application.ending.is_some()
}

fn restarted(step: &Step) -> bool {
    let worlds = step.before.application.world.zip(step.after.application.world);
    worlds.is_some_and(|(before, after)| before.ids != after.ids)
}

/// What `actions` would make of the scene that the step found.
fn scene_after(step: &Step, actions: &[residency::Action]) -> residency::State {
    let mut scene = step.before.scene.clone();
    for &action in actions {
        Residency::apply(&mut scene, action, None);
    }
    scene
}
