//! What is always true of a server in a fleet, and what is sometimes true.

use super::Fault::*;
use super::{Action, Agones, Effect, Listing, Phase, Timer};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Agones>;

const GOOD_ROUND: Action = Action::Round { calls_work: true };

pub fn all() -> Vec<Invariant<Agones>> {
    invariants! {
        allocated_server_is_never_offered_again: [AllocationIsMissedAtStart],
        health_tells_the_truth: [HealthIsAssumed],
        fleet_learns_of_players: [NoSelfAllocation, CountIsNotSent],
        ends_by_itself_only_when_recalled_or_long_empty: [UnallocatedServerEnds, NoTimerAtLastLeave],
        empty_allocation_does_not_last: [NoTimerAtAllocation],
        every_ending_is_reported: [ShutdownIsSaidOnce],
    }
}

fn allocated_server_is_never_offered_again(step: &Step) -> bool {
    let before = step.before;
    !does(step, Effect::SendReady) || (before.listens && before.healthy && before.listing != Listing::Allocated)
}

fn health_tells_the_truth(step: &Step) -> bool {
    does(step, Effect::SendHealth) == (is_round(step) && step.before.healthy && !step.before.ended)
}

fn fleet_learns_of_players(step: &Step) -> bool {
    let after = step.after;
    let is_safe = !after.players || after.listing != Listing::Ready;
    step.action != GOOD_ROUND || after.ended || (is_safe && after.counted == after.players)
}

fn ends_by_itself_only_when_recalled_or_long_empty(step: &Step) -> bool {
    let before = step.before;
    let stayed_empty = before.phase == Phase::Empty && before.timer == Timer::Expired && !before.players;
    let has_cause = before.listing == Listing::Shutdown || (before.listing == Listing::Allocated && stayed_empty);
    !is_round(step) || before.ended || step.after.ended == has_cause
}

fn empty_allocation_does_not_last(step: &Step) -> bool {
    let after = step.after;
    let is_idle = after.listing == Listing::Allocated && !after.players && !after.ended;
    !(is_round(step) && is_idle) || after.timer == Timer::Running
}

fn every_ending_is_reported(step: &Step) -> bool {
    let is_due = step.before.ended && step.action == GOOD_ROUND;
    (step.before.ended || !does(step, Effect::SendShutdown)) && (!is_due || step.after.phase == Phase::Ended)
}

pub fn witnesses() -> Vec<Claim<Agones>> {
    witnesses! {
        restarts_while_allocated: |s| s.before.phase == Phase::Starting && s.after.phase == Phase::Occupied,
        allocates_itself: |s| does(s, Effect::SendAllocate) && s.after.listing == Listing::Allocated,
        ends_when_empty: |s| does(s, Effect::StopServer) && s.after.listing == Listing::Allocated,
        player_comes_at_the_last_moment: |s| s.before.timer == Timer::Expired && s.after.phase == Phase::Occupied,
        shutdown_is_said_again: |s| s.before.phase == Phase::Ending && s.after.phase == Phase::Ended,
    }
}

fn is_round(step: &Step) -> bool {
    matches!(step.action, Action::Round { .. })
}

fn does(step: &Step, effect: Effect) -> bool {
    step.answer.iter().any(|(_, decision)| decision.as_ref().is_ok_and(|(_, effects)| effects.contains(&effect)))
}
