//! What is always true of the lifecycle, and what is sometimes true.

use super::Fault::*;
use super::{Action, Actors, Answer, Call, Chair, Game, Level, Lifecycle, Phase, World};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Lifecycle>;

pub fn all() -> Vec<Invariant<Lifecycle>> {
    invariants! {
        calls_return_at_rest: [FailedLoadStaysLoading],
        refusal_changes_nothing: [FailedLoadDropsLevel, FailedStartKeepsWorld],
        world_exists_only_in_play: [StopKeepsWorld, FailedStartKeepsWorld],
        level_is_replaced_only_at_rest: [LoadWhileRunning],
        clock_survives: [ClockResetOnStop, ClockResetOnLoad],
        time_moves_only_when_asked: [TimePassesWhilePaused, StepResumes],
        game_runs_in_every_step: [GameSkippedInStep],
        play_never_writes_back: [ChangesWriteBack, IdsSavedInDocument],
        each_start_is_fresh: [TickStartsAtClock, ChangesWriteBack],
        ids_are_never_reused: [IdsReused],
        worlds_have_views_and_no_materials: [ViewFramesDropped, StartBindsMaterials],
    }
}

fn calls_return_at_rest(step: &Step) -> bool {
    !step.after.phase.is_transient()
}

fn refusal_changes_nothing(step: &Step) -> bool {
    step.answer == Answer::Done || step.changed_nothing()
}

fn world_exists_only_in_play(step: &Step) -> bool {
    step.after.world.is_some() == matches!(step.after.phase, Phase::Running | Phase::Paused)
}

fn level_is_replaced_only_at_rest(step: &Step) -> bool {
    !loaded(step) || (step.before.world.is_none() && step.after.world.is_none())
}

fn clock_survives(step: &Step) -> bool {
    step.after.clock >= step.before.clock
}

fn time_moves_only_when_asked(step: &Step) -> bool {
    let due = match (step.before.phase, step.action) {
        (Phase::Running, Action::Elapse(steps)) => steps,
        (Phase::Paused, Action::Call(Call::Step)) => 1,
        _ => 0,
    };
    let worlds = step.before.world.zip(step.after.world);
    step.after.clock == step.before.clock + due
        && worlds.is_none_or(|(before, after)| after.tick == before.tick + due)
        && (due == 0 || step.after.phase == step.before.phase)
}

fn game_runs_in_every_step(step: &Step) -> bool {
    step.after.world.is_none_or(|world| world.game_steps == world.tick)
}

fn play_never_writes_back(step: &Step) -> bool {
    loaded(step) || step.after.document == step.before.document
}

fn each_start_is_fresh(step: &Step) -> bool {
    let retained = step.before.document.map(|document| document.level);
    started(step).is_none_or(|it| Some(it.level) == retained && it.actors == Actors::default() && it.tick == 0)
}

fn ids_are_never_reused(step: &Step) -> bool {
    started(step).is_none_or(|world| !(0..step.before.id_batches).contains(&world.ids))
}

fn worlds_have_views_and_no_materials(step: &Step) -> bool {
    step.after.world.is_none_or(|world| world.view_frames == 2 && world.material_instances == 0)
}

pub fn witnesses() -> Vec<Claim<Lifecycle>> {
    witnesses! {
        load_is_refused_in_play: |s| is(s, Phase::Paused, Call::Load(Level::Yard), Answer::Refused),
        first_load_fails: |s| is(s, Phase::Created, Call::Load(Level::Corrupt), Answer::Failed),
        instantiation_fails: |s| is(s, Phase::Ready, Call::Start(Game::Starts), Answer::Failed),
        game_fails_after_a_stop: |s| is(s, Phase::Stopped, Call::Start(Game::Fails), Answer::Failed),
        paused_world_is_stepped: |s| is(s, Phase::Paused, Call::Step, Answer::Done),
        time_passes_while_paused: |s| s.before.phase == Phase::Paused && s.action == Action::Elapse(2),
        level_is_replaced_with_time_on_the_clock: |s| loaded(s) && s.after.clock > 0,
        later_world_is_younger_than_the_clock: |s| s.after.world.is_some_and(|it| (1..s.after.clock).contains(&it.tick)),
        wrecked_world_is_stopped: |s| {
            let wrecked = Actors { chair: Chair::Gone, spawned: true };
            s.after.phase == Phase::Stopped && s.before.world.is_some_and(|world| world.actors == wrecked)
        },
    }
}

fn is(step: &Step, phase: Phase, call: Call, answer: Answer) -> bool {
    (step.before.phase, step.action, step.answer) == (phase, Action::Call(call), answer)
}

fn loaded(step: &Step) -> bool {
    matches!(step.action, Action::Call(Call::Load(_))) && step.answer == Answer::Done
}

/// The world that this step started, if it started one.
fn started(step: &Step) -> Option<World> {
    step.after.world.filter(|_| matches!(step.action, Action::Call(Call::Start(_))) && step.answer == Answer::Done)
}
