//! A server in a fleet: what it tells Agones's sidecar, and when it ends by itself.
//!
//! In each round the server looks at the sidecar and at itself, and gives the rules every [`Event`] that is true. The
//! calls that they name can fail. Between rounds, anything can happen to the server and to its place in the fleet.
//!
//! It does not model addresses, time within a round, or an allocation that comes in the middle of one.

mod invariants;
mod rules;

pub use rules::{Decision, Effect, Event, Fault, Phase, Refusal, decide};

use crate::machine::{Claim, Invariant, Machine};

/// The Agones model. It needs no bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Agones;

/// What the fleet takes the server to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    /// Not yet ready.
    Scheduled,
    /// Free to be allocated, or to be taken away.
    Ready,
    /// In use.
    Allocated,
    /// Finished with.
    Shutdown,
}

/// How long the server has been empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Timer {
    /// It has never begun to count.
    Unset,
    /// Not yet for too long.
    Running,
    /// For too long.
    Expired,
}

/// A server and its sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The state of the rules.
    pub phase: Phase,
    /// What the sidecar shows.
    pub listing: Listing,
    /// Whether the sidecar's counter has any players.
    pub counted: bool,
    /// Whether the level runs and the socket listens.
    pub listens: bool,
    /// Whether its steps go on.
    pub healthy: bool,
    /// Whether it has any players.
    pub players: bool,
    /// Its timer.
    pub timer: Timer,
    /// Whether it has ended.
    pub ended: bool,
}

/// What happens to a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// It looks at the sidecar and at itself, and acts.
    Round {
        /// Whether the calls that it then makes succeed.
        calls_work: bool,
    },
    /// Its level begins to run.
    Listen,
    /// Its steps stop, or go on again.
    ToggleHealth,
    /// Its first player joins, or its last one leaves.
    TogglePlayers,
    /// Its timer runs out.
    Wait,
    /// The fleet allocates it.
    Allocate,
    /// The fleet shuts it down.
    Recall,
    /// It ends for a reason of its own.
    End,
}

/// Each event of a round, with what the rules made of it.
pub type Answer = Vec<(Event, Decision)>;

impl Machine for Agones {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    /// A new pod, and a container that has restarted in one that is allocated.
    fn initial(&self) -> Vec<State> {
        let (phase, timer) = (Phase::Starting, Timer::Unset);
        let state = |listing| State {
            phase,
            listing,
            counted: false,
            listens: false,
            healthy: true,
            players: false,
            timer,
            ended: false,
        };
        vec![state(Listing::Scheduled), state(Listing::Allocated)]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        let runs = !state.ended;
        let possible = [
            (Action::Round { calls_work: true }, true),
            (Action::Round { calls_work: false }, true),
            (Action::Listen, runs && !state.listens),
            (Action::ToggleHealth, runs),
            (Action::TogglePlayers, runs && state.listens),
            (Action::Wait, state.timer == Timer::Running),
            (Action::Allocate, state.listing == Listing::Ready),
            (Action::Recall, state.listing != Listing::Shutdown),
            (Action::End, runs),
        ];
        possible.into_iter().filter_map(|(action, is_possible)| is_possible.then_some(action)).collect()
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        match action {
            Action::Round { calls_work } => return Round { state, calls_work, fault, answer: Vec::new() }.run(),
            Action::Listen => state.listens = true,
            Action::ToggleHealth => state.healthy = !state.healthy,
            Action::TogglePlayers => state.players = !state.players,
            Action::Wait => state.timer = Timer::Expired,
            Action::Allocate => state.listing = Listing::Allocated,
            Action::Recall => state.listing = Listing::Shutdown,
            Action::End => state.ended = true,
        }
        Vec::new()
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

struct Round<'a> {
    state: &'a mut State,
    calls_work: bool,
    fault: Option<Fault>,
    answer: Answer,
}

impl Round<'_> {
    fn run(mut self) -> Answer {
        let seen = *self.state;
        self.fire_if(seen.ended, Event::ServerEnded);
        self.fire_if(seen.listing == Listing::Allocated, Event::Allocated);
        self.fire_if(seen.listing == Listing::Shutdown, Event::Recalled);
        self.fire_if(seen.healthy || self.fault == Some(Fault::HealthIsAssumed), Event::Healthy);
        self.fire_if(seen.healthy && seen.listens, Event::Serving);
        self.fire(if seen.players { Event::Players } else { Event::NoPlayers });
        self.fire_if(seen.players != seen.counted, Event::CountChanged);
        self.fire_if(!seen.players && self.state.timer == Timer::Expired, Event::EmptyTooLong);
        self.answer
    }

    fn fire_if(&mut self, is_true: bool, event: Event) {
        if is_true {
            self.fire(event);
        }
    }

    fn fire(&mut self, event: Event) {
        let decision = decide(self.state.phase, event, self.fault);
        self.answer.push((event, decision.clone()));
        let Ok((phase, effects)) = decision else { return };
        self.state.phase = phase;
        for effect in effects {
            match effect {
                Effect::StartEmptyTimer => self.state.timer = Timer::Running,
                Effect::StopServer => self.state.ended = true,
                _ if !self.calls_work => {}
                Effect::SendHealth => {}
                Effect::SendCount => self.state.counted = self.state.players,
                Effect::SendReady => self.list_as(Listing::Ready, Event::ReadyAccepted),
                Effect::SendAllocate => self.list_as(Listing::Allocated, Event::Allocated),
                Effect::SendShutdown => self.list_as(Listing::Shutdown, Event::ShutdownAccepted),
            }
        }
    }

    /// The sidecar accepts a call. Nothing brings back a server that has been shut down.
    fn list_as(&mut self, listing: Listing, acceptance: Event) {
        if self.state.listing != Listing::Shutdown {
            self.state.listing = listing;
        }
        self.fire(acceptance);
    }
}
