//! What is always true of a connection, and what is sometimes true.

use super::Fault::*;
use super::healing::healed;
use super::server::{Effect, Event, Phase};
use super::{Action, Arrival, Connection, Firing, Notice, Refusal, Request, State, client};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Connection>;

pub fn all() -> Vec<Invariant<Connection>> {
    invariants! {
        only_a_fitting_hello_is_welcome: [UnfitHelloIsWelcome],
        player_joins_only_when_ready: [UnfitReadyIsWelcome, ServerIgnoresEpochs],
        client_never_has_two_players: [EveryReadyJoins, OnlyPlayersAreSuperseded, TicketChanges],
        every_player_has_one_connection: [LostLeavesThePlayer, DismissalLeavesThePlayer, PlayerOutlivesItsWorld],
        player_survives_reconnecting_and_new_worlds: [TicketIsIgnored, EveryReadyJoins],
        kick_sticks: [KickLeavesTheTicket],
        input_reaches_only_its_own_world: [ServerIgnoresEpochs],
        replication_runs_exactly_while_playing: [ReplicationSurvivesNewWorld, ReplicationNeverBegins],
        updates_reach_only_their_own_world: [ClientIgnoresEpochs, OldWorldIsKept, UpdateWaitsForJoined],
        honest_peer_is_never_out_of_turn: [NoWorldKeepsTheEpoch, StaleIsOutOfTurn, UpdateWaitsForJoined],
        broken_rule_ends_the_connection: [BrokenRuleIsForgiven],
        no_client_keeps_the_server_waiting: [NoDeadline],
        dismissed_client_is_told: [SilentDismissal],
        ending_is_final: [NewWorldReopens, GoodbyeIsAnInterruption],
        healed_network_brings_agreement: [NewWorldIsNotAnnounced, JoinedIsNotSent, OldWorldIsKept],
    }
}

fn only_a_fitting_hello_is_welcome(step: &Step) -> bool {
    step.before.links.iter().zip(&step.after.links).enumerate().all(|(at, (before, after))| {
        before.phase.is_greeted() || !after.phase.is_greeted() || fitting_request(step) == Some((at, Request::Hello))
    })
}

fn player_joins_only_when_ready(step: &Step) -> bool {
    let is_ready = |(link, request): (usize, Request)| {
        step.before.links[link].phase.is_greeted() && step.before.world.map(Request::Ready) == Some(request)
    };
    step.after.players.len() <= step.before.players.len() || fitting_request(step).is_some_and(is_ready)
}

fn client_never_has_two_players(step: &Step) -> bool {
    step.after.players.len() <= 1
}

fn every_player_has_one_connection(step: &Step) -> bool {
    let State { links, players, .. } = &step.after;
    let mut held: Vec<_> = links.iter().filter_map(|link| link.player).collect();
    held.sort_unstable();
    held == *players && links.iter().all(|link| link.player.is_some() == link.phase.has_player())
}

fn player_survives_reconnecting_and_new_worlds(step: &Step) -> bool {
    let Some(player) = step.before.links.iter().find_map(|link| link.player) else { return true };
    let holder = match fitting_request(step) {
        Some((link, Request::Hello)) if step.before.links[link].phase == Phase::Greeting => link,
        Some((link, Request::Ready(_))) if step.before.links[link].phase == Phase::Changing => link,
        _ => return step.action != Action::NewWorld || step.after.players == step.before.players,
    };
    step.after.links[holder].player == Some(player) && step.after.players == step.before.players
}

fn kick_sticks(step: &Step) -> bool {
    !step.after.kicked || step.after.links.iter().all(|link| !link.phase.is_greeted())
}

fn input_reaches_only_its_own_world(step: &Step) -> bool {
    let is_taken = has_effect(step, Effect::QueueInput) || has_effect(step, Effect::DeliverMessage);
    let Action::Input { link, epoch, .. } = step.action else { return !is_taken };
    is_taken == (step.before.world == Some(epoch) && step.before.links[link].phase == Phase::Playing)
}

fn replication_runs_exactly_while_playing(step: &Step) -> bool {
    step.after.links.iter().all(|link| {
        let is_current = link.epoch.is_some() && link.epoch == step.after.world;
        link.replicates == (link.phase == Phase::Playing) && (!link.replicates || is_current)
    })
}

/// The world's changes are sent once, so one that the client needs must not be refused either.
fn updates_reach_only_their_own_world(step: &Step) -> bool {
    let Action::Update(epoch) = step.action else { return true };
    let is_applied = matches!(step.answer[..], [Firing::Client(_, Ok(_))]);
    let client = step.before.client;
    let is_needed = client.epoch == Some(epoch) && step.before.mishaps == 0;
    if is_applied { client.world == Some(epoch) } else { !is_needed }
}

fn honest_peer_is_never_out_of_turn(step: &Step) -> bool {
    step.after.mishaps > 0 || !is_refused(step, Refusal::OutOfTurn)
}

fn broken_rule_ends_the_connection(step: &Step) -> bool {
    step.answer.iter().all(|firing| match *firing {
        Firing::Server(link, _, Err(Refusal::OutOfTurn)) => !step.after.links[link].phase.is_open(),
        _ => true,
    })
}

fn no_client_keeps_the_server_waiting(step: &Step) -> bool {
    let Action::Overdue(link) = step.action else { return true };
    match step.before.links[link].phase {
        Phase::Waiting | Phase::Playing => step.changed_nothing(),
        Phase::Closing | Phase::Closed => step.after.links[link].phase == Phase::Closed,
        Phase::Greeting | Phase::Loading | Phase::Changing => !step.after.links[link].phase.is_open(),
    }
}

fn dismissed_client_is_told(step: &Step) -> bool {
    let (Some(before), Some(after)) = (step.before.current_link(), step.after.current_link()) else { return true };
    !(before.phase.is_open() && after.phase == Phase::Closing) || after.notices.last() == Some(&Notice::Goodbye)
}

fn ending_is_final(step: &Step) -> bool {
    let hears_goodbye = matches!(step.answer[..], [Firing::Client(client::Event::Goodbye, _)]);
    let must_end = hears_goodbye || step.action == Action::Leave || step.before.client.phase == client::Phase::Ended;
    let stay_ended = step.before.links.iter().zip(&step.after.links).all(|(before, after)| match before.phase {
        Phase::Closed => after.phase == Phase::Closed,
        Phase::Closing => !after.phase.is_open(),
        _ => true,
    });
    stay_ended && (!must_end || (step.after.client.phase, step.after.client.link) == (client::Phase::Ended, None))
}

/// Control messages out of order are safe, but can leave each end waiting for the other.
fn healed_network_brings_agreement(step: &Step) -> bool {
    step.after.mishaps > 0 || step.changed_nothing() || healed(&step.after).is_some_and(|state| ends_agree(&state))
}

fn ends_agree(state: &State) -> bool {
    let State { client, world, players, .. } = state;
    let unclosed: Vec<_> = state.links.iter().filter(|link| link.phase != Phase::Closed).collect();
    match (client.phase, &unclosed[..]) {
        (client::Phase::Ended, []) => players.is_empty(),
        (client::Phase::Greeting, [link]) => link.phase == Phase::Waiting && world.is_none(),
        (client::Phase::Playing, [link]) => {
            link.phase == Phase::Playing && client.world == *world && client.player.as_slice() == players
        }
        _ => false,
    }
}

pub fn witnesses() -> Vec<Claim<Connection>> {
    witnesses! {
        both_ends_play: |s| s.after.client.phase == client::Phase::Playing && ends_agree(&s.after),
        client_waits_for_a_world: |s| is_fired(s, Event::HelloWithoutWorld),
        player_is_resumed: |s| has_effect(s, Effect::TakePlayer),
        player_is_resumed_twice: |s| has_effect(s, Effect::TakePlayer) && s.after.links[1..].iter().any(|link| {
            link.phase == Phase::Closed
        }),
        loading_connection_is_superseded: |s| is_fired(s, Event::Superseded) && !has_effect(s, Effect::ForgetPlayer),
        late_hello_supersedes_the_live_connection: |s| {
            is_fired(s, Event::Superseded) && s.after.current_link().is_some_and(|link| link.phase == Phase::Closed)
        },
        kicked_client_comes_back: |s| s.before.kicked && fitting_request(s).is_some() && is_fired(s, Event::HelloUnfit),
        level_changes_during_a_load: |s| s.before.client.load.zip(s.after.client.load).is_some_and(|(a, b)| a != b),
        ready_comes_too_late: |s| fitting_request(s).is_some() && is_refused(s, Refusal::Outdated),
        input_outlives_its_world: |s| s.before.world.is_none() && is_fired(s, Event::Stale) && s.after.mishaps == 0,
        update_overtakes_joined: |s| {
            matches!(s.answer[..], [Firing::Client(client::Event::Update, Ok((client::Phase::Joining, _)))])
        },
        update_outlives_its_world: |s| matches!(s.action, Action::Update(_)) && is_refused(s, Refusal::Outdated),
        repeated_ready_is_dismissed: |s| is_fired(s, Event::Ready) && is_fired(s, Event::Dismiss),
    }
}

/// The control message that reached the server in this step, and its link, unless the server found it unfit.
fn fitting_request(step: &Step) -> Option<(usize, Request)> {
    match step.action {
        Action::Request { link, arrival, fits: true } => {
            Some((link, step.before.links[link].requests[usize::from(arrival == Arrival::Early)]))
        }
        Action::Forge(link, request) => Some((link, request)),
        _ => None,
    }
}

fn is_fired(step: &Step, event: Event) -> bool {
    step.answer.iter().any(|firing| matches!(firing, Firing::Server(_, it, _) if *it == event))
}

fn has_effect(step: &Step, effect: Effect) -> bool {
    step.answer.iter().any(|firing| matches!(firing, Firing::Server(_, _, Ok((_, it))) if it.contains(&effect)))
}

fn is_refused(step: &Step, refusal: Refusal) -> bool {
    step.answer.iter().any(|firing| match firing {
        Firing::Server(_, _, decision) => decision.as_ref().err() == Some(&refusal),
        Firing::Client(_, decision) => decision.as_ref().err() == Some(&refusal),
    })
}
