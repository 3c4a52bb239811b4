//! What is always true of a player, and what is sometimes true.

use super::Fault::*;
use super::{ACTORS, Action, Effect, Entity, Player, Refusal, Role, State};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Player>;

pub fn all() -> Vec<Invariant<Player>> {
    invariants! {
        only_the_absent_join: [AbsentPlayerPossesses, JoinsTwice],
        pawn_exists_exactly_while_held: [SpectatorEjects, DestroyedPawnIsKept, EjectForgetsThePawn],
        possession_always_succeeds: [PossessStaysEjected],
        only_a_steered_pawn_moves: [NoHaltAtEject, NoHaltAtPossess, NoHaltAtLeave],
        standing_pawn_is_left_alone: [StandingPawnIsHalted],
        leaving_destroys_only_its_own_pawn: [AnyPawnIsDestroyed, ReleaseDestroys, OwnPawnOutlivesItsPlayer],
        step_sees_input_unless_ejected: [SpectatorIsNotHeard, EjectedPlayerIsHeard],
        pawn_follows_this_steps_input: [SteersBeforeLatching],
        view_is_the_pawns_only_while_steering: [EjectedPlayerSeesThroughPawn],
        respawn_only_moves_the_pawn: [RespawnReturns],
        game_hears_of_each_change_once: [SilentLeave],
    }
}

fn only_the_absent_join(step: &Step) -> bool {
    match (step.before.role, step.action) {
        (Role::Absent, Action::Join) => step.after.role == Role::Spectating,
        (Role::Absent, _) => step.answer == Err(Refusal::NotJoined) && step.changed_nothing(),
        (_, Action::Join) => step.answer == Err(Refusal::AlreadyJoined) && step.changed_nothing(),
        _ => true,
    }
}

fn pawn_exists_exactly_while_held(step: &Step) -> bool {
    let State { role, pawn, .. } = step.after;
    role.has_pawn() == pawn.is_some() && pawn.is_some() == pawn_of(&step.after).is_some()
}

fn possession_always_succeeds(step: &Step) -> bool {
    let (Action::Spawn(actor) | Action::Possess(actor)) = step.action else { return true };
    step.before.role == Role::Absent || (step.after.role, step.after.pawn) == (Role::Possessing, Some(actor))
}

fn only_a_steered_pawn_moves(step: &Step) -> bool {
    let steered = step.after.pawn.filter(|_| step.after.role == Role::Possessing);
    ACTORS.into_iter().all(|actor| Some(actor) == steered || step.after.entity(actor).is_none_or(|it| !it.moving))
}

/// The game may be moving it by now.
fn standing_pawn_is_left_alone(step: &Step) -> bool {
    step.before.role == Role::Possessing || count(step, Effect::HaltPawn) + count(step, Effect::SteerPawn) == 0
}

fn leaving_destroys_only_its_own_pawn(step: &Step) -> bool {
    ACTORS.into_iter().all(|actor| {
        let Some(entity) = step.before.entity(actor) else { return true };
        let ends_a_pawn = step.action == Action::DestroyPawn || (step.action == Action::Leave && entity.own);
        step.after.entity(actor).is_none() == (ends_a_pawn && step.before.pawn == Some(actor))
    })
}

fn step_sees_input_unless_ejected(step: &Step) -> bool {
    let Action::Step { held } = step.action else { return true };
    step.after.latched == (held && matches!(step.before.role, Role::Spectating | Role::Possessing))
}

fn pawn_follows_this_steps_input(step: &Step) -> bool {
    let (Role::Possessing, Action::Step { held }) = (step.before.role, step.action) else { return true };
    pawn_of(&step.after).is_some_and(|pawn| pawn.moving == held)
}

fn view_is_the_pawns_only_while_steering(step: &Step) -> bool {
    let (Action::View { pawn_camera }, Ok(effects)) = (step.action, &step.answer) else { return true };
    let view = if pawn_camera && step.before.role == Role::Possessing { Effect::ViewPawn } else { Effect::ViewLevel };
    *effects == [view] && step.changed_nothing()
}

fn respawn_only_moves_the_pawn(step: &Step) -> bool {
    let respawns = step.action == Action::Respawn && step.before.pawn.is_some();
    count(step, Effect::MoveToStart) == usize::from(respawns) && (!respawns || step.changed_nothing())
}

fn game_hears_of_each_change_once(step: &Step) -> bool {
    let [was_absent, is_absent] = [step.before, step.after].map(|state| state.role == Role::Absent);
    count(step, Effect::AnnounceJoin) == usize::from(was_absent && !is_absent)
        && count(step, Effect::AnnounceLeave) == usize::from(!was_absent && is_absent)
        && count(step, Effect::AnnounceRespawn) == count(step, Effect::MoveToStart)
}

pub fn witnesses() -> Vec<Claim<Player>> {
    witnesses! {
        spectator_is_heard: |s| s.after.role == Role::Spectating && s.after.latched && !s.before.latched,
        moving_pawn_is_exchanged: |s| {
            pawn_of(&s.before).is_some_and(|it| it.moving) && s.after.pawn.is_some() && s.after.pawn != s.before.pawn
        },
        ejected_player_loses_its_pawn: |s| s.before.role == Role::Ejected && s.action == Action::DestroyPawn,
        ejected_player_respawns: |s| s.after.role == Role::Ejected && count(s, Effect::MoveToStart) == 1,
        own_pawn_leaves_with_its_player: |s| s.action == Action::Leave && pawn_of(&s.before).is_some_and(|it| it.own),
        borrowed_pawn_stays: |s| s.action == Action::Leave && pawn_of(&s.before).is_some_and(|it| !it.own),
        second_eject_is_refused: |s| s.answer == Err(Refusal::AlreadyEjected),
        needless_return_is_refused: |s| s.answer == Err(Refusal::NotEjected),
        spectator_cannot_respawn: |s| s.action == Action::Respawn && s.answer == Err(Refusal::NoPawn),
    }
}

fn pawn_of(state: &State) -> Option<Entity> {
    state.entity(state.pawn?)
}

fn count(step: &Step, effect: Effect) -> usize {
    step.answer.iter().flatten().filter(|&&it| it == effect).count()
}
