//! What is always true of the lifecycle, and what is sometimes true.

use super::Fault::*;
use super::expected::{
    due, ending_due, game_started, last_step, level_read, level_to_start, loaded, start_failure, started,
};
use super::{Action, Actors, Answer, Call, Chair, Deed, Document, Ending, Game, Level, Lifecycle, Phase};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Lifecycle>;

pub fn all() -> Vec<Invariant<Lifecycle>> {
    invariants! {
        calls_return_at_rest: [FailedLoadStaysLoading, PanicInStartStaysStarting],
        refusal_changes_nothing: [FailedLoadDropsLevel, FailedStartKeepsWorld, FailedStartSetsEnding, FailedStartClearsEnding],
        world_exists_only_in_play: [StopKeepsWorld, FailedStartKeepsWorld, EndingKeepsWorld],
        level_is_replaced_only_at_rest: [LoadWhileRunning],
        clock_survives: [ClockResetOnStop, ClockResetOnLoad, ClockResetOnRestart],
        time_moves_only_when_asked: [TimePassesWhilePaused, StepResumes],
        game_runs_in_every_step: [GameSkippedInStep],
        play_never_writes_back: [ChangesWriteBack, IdsSavedInDocument],
        each_start_is_fresh: [TickStartsAtClock, ChangesWriteBack, RestartKeepsWorld, RestartKeepsHalfStep],
        ids_are_never_reused: [IdsReused, RestartKeepsWorld],
        worlds_have_views_and_no_materials: [ViewFramesDropped, StartBindsMaterials],
        start_fails_exactly_for_cause: [FailureInStartIgnored],
        request_in_start_waits_for_the_first_step: [RequestInStartForgotten, RequestInStartNeverHeard],
        deed_is_the_last_step_of_its_call: [PanickedStepCounted, LastStepUncounted, StepsGoOnAfterDeed],
        ending_tells_what_happened: [PanicEndsAsFailure, FailedRestartEndsReady, FailedLevelEndsStopped],
        replacement_keeps_the_phase: [RestartResumes],
        requested_level_is_retained_if_read: [RequestedLevelIgnored, UnreadableLevelDropsRetained],
        ending_lasts_until_the_next_start: [LoadClearsEnding, StopSetsEnding, FailedStartClearsEnding, StartKeepsEnding],
        no_ending_while_a_world_exists: [StartKeepsEnding, EndingKeepsWorld],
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
    let due = due(step);
    if last_step(step).is_some() {
        // `deed_is_the_last_step_of_its_call` has the exact count.
        return step.after.clock <= step.before.clock + due;
    }
    let worlds = step.before.world.zip(step.after.world);
    step.after.clock == step.before.clock + due
        && worlds.is_none_or(|(before, after)| after.tick == before.tick + due)
        && (due == 0 || step.after.phase == step.before.phase)
}

fn game_runs_in_every_step(step: &Step) -> bool {
    step.after.world.is_none_or(|world| world.game_steps == world.tick)
}

fn play_never_writes_back(step: &Step) -> bool {
    loaded(step) || level_read(step).is_some() || step.after.document == step.before.document
}

fn each_start_is_fresh(step: &Step) -> bool {
    let level = level_to_start(step);
    started(step)
        .is_none_or(|it| Some(it.level) == level && it.actors == Actors::default() && it.tick == 0 && !it.half_step)
}

fn ids_are_never_reused(step: &Step) -> bool {
    started(step).is_none_or(|world| !(0..step.before.id_batches).contains(&world.ids))
}

fn worlds_have_views_and_no_materials(step: &Step) -> bool {
    step.after.world.is_none_or(|world| world.view_frames == 2 && world.material_instances == 0)
}

fn start_fails_exactly_for_cause(step: &Step) -> bool {
    let Action::Call(call @ Call::Start(game)) = step.action else { return true };
    let expected = match start_failure(step, game) {
        _ if !step.before.phase.allows(call) => (Answer::Refused, step.before.phase),
        Some(_) => (Answer::Failed, step.before.phase),
        None => (Answer::Done, Phase::Running),
    };
    (step.answer, step.after.phase) == expected
}

fn request_in_start_waits_for_the_first_step(step: &Step) -> bool {
    let waiting = match game_started(step) {
        Some(Game::Does(Deed::Ask(request))) => Some(request),
        Some(_) => None,
        None => step.before.world.and_then(|world| world.request),
    };
    step.after.world.is_none_or(|world| world.request == waiting && (waiting.is_none() || world.tick == 0))
}

fn deed_is_the_last_step_of_its_call(step: &Step) -> bool {
    let Some(last) = last_step(step) else { return true };
    step.after.clock == step.before.clock + last.earlier + u32::from(last.deed != Deed::Panic)
}

fn ending_tells_what_happened(step: &Step) -> bool {
    let Some(last) = last_step(step) else { return true };
    let phase = if level_read(step).is_some() { Phase::Ready } else { Phase::Stopped };
    let ending = ending_due(step, last);
    step.after.ending == ending && (ending.is_none() || step.after.phase == phase)
}

fn replacement_keeps_the_phase(step: &Step) -> bool {
    let replaces = last_step(step).is_some_and(|last| ending_due(step, last).is_none());
    !replaces || step.after.phase == step.before.phase
}

fn requested_level_is_retained_if_read(step: &Step) -> bool {
    let requested = level_read(step).map(|level| Document { level, actors: Actors::default(), ids: None });
    last_step(step).is_none() || step.after.document == requested.or(step.before.document)
}

fn ending_lasts_until_the_next_start(step: &Step) -> bool {
    last_step(step).is_some() || step.after.ending == step.before.ending.filter(|_| started(step).is_none())
}

fn no_ending_while_a_world_exists(step: &Step) -> bool {
    step.after.ending.is_none() || step.after.world.is_none()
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
        single_step_panics: |s| s.before.phase == Phase::Paused && s.after.ending == Some(Ending::Panicked),
        panic_follows_a_counted_step: |s| last_step(s).is_some_and(|it| it.deed == Deed::Panic && it.earlier > 0),
        paused_world_is_replaced: |s| s.after.phase == Phase::Paused && started(s).is_some(),
        restart_finds_half_a_step: |s| s.before.world.is_some_and(|it| it.half_step) && started(s).is_some(),
        request_from_start_cuts_time_short: |s| s.action == Action::Elapse(2) && s.after.ending == Some(Ending::Quit) && s.before.world.is_some(),
        requested_level_panics_in_start: |s| level_read(s).is_some() && s.after.ending == Some(Ending::Panicked),
        ending_outlasts_a_load: |s| loaded(s) && s.after.ending.is_some(),
        start_clears_an_ending: |s| s.before.ending.is_some() && started(s).is_some(),
    }
}

fn is(step: &Step, phase: Phase, call: Call, answer: Answer) -> bool {
    (step.before.phase, step.action, step.answer) == (phase, Action::Call(call), answer)
}
