//! A thread that keeps Agones told, through its sidecar. [`AGONES_TABLE`] decides what to say.

mod sidecar;
pub(crate) mod table;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use sidecar::{CallError, Sidecar};
use table::{AGONES_TABLE, AgonesEffect, AgonesEvent, AgonesRefusal, AgonesState};

use super::input::request_stop;
use super::options::Options;
use super::vitals::Vitals;
use crate::machine::Machine;
use crate::task::spawn_then;

/// How often the server is looked at.
const TIME_BETWEEN_ROUNDS: Duration = Duration::from_millis(50);
/// How often health is sent, and the sidecar is asked for the server's state.
const TIME_BETWEEN_POLLS: Duration = Duration::from_secs(1);
/// How long the next round waits after a call has failed.
const TIME_BEFORE_RETRY: Duration = Duration::from_millis(500);

/// The server's handle on the thread.
pub struct Agones(Arc<Shared>);

#[derive(Default)]
struct Shared {
    public_address: OnceLock<SocketAddr>,
    has_server_ended: AtomicBool,
    is_finished: AtomicBool,
}

impl Agones {
    pub fn start(port: u16, options: &Options, vitals: Arc<Vitals>) -> Self {
        let shared = Arc::new(Shared::default());
        let mut reporter = Reporter {
            machine: Machine::new(AGONES_TABLE, AgonesState::Starting),
            sidecar: Sidecar::new(port),
            shared: shared.clone(),
            vitals,
            needs_address: options.listen.is_some() && options.public_address.is_none(),
            capacity: options.max_players,
            empty_time: Some(options.empty_seconds).filter(|time| !time.is_zero()),
            empty_since: Instant::now(),
            polled_at: None,
            health_sent_at: None,
            is_state_known: false,
            players: 0,
            told_players: None,
            joins: 0,
            retry_at: Instant::now(),
        };
        tracing::info!(port, "reporting to Agones");
        let finished = shared.clone();
        spawn_then(
            "reporting to Agones",
            move || reporter.run(),
            move |ended| {
                if let Err(error) = ended {
                    tracing::error!("{error}");
                }
                finished.is_finished.store(true, Ordering::Relaxed);
            },
        );
        Self(shared)
    }

    /// Where players reach this server, once the sidecar has said.
    pub fn public_address(&self) -> Option<SocketAddr> {
        self.0.public_address.get().copied()
    }

    /// Begins to tell Agones that the server has ended.
    pub fn shut_down(&self) {
        self.0.has_server_ended.store(true, Ordering::Relaxed);
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished.load(Ordering::Relaxed)
    }

    /// Ends the thread after the call that it is in.
    pub fn give_up(&self) {
        self.0.is_finished.store(true, Ordering::Relaxed);
    }
}

struct Reporter {
    machine: Machine<AgonesState, AgonesEvent, AgonesEffect, AgonesRefusal>,
    sidecar: Sidecar,
    shared: Arc<Shared>,
    vitals: Arc<Vitals>,
    needs_address: bool,
    capacity: u32,
    empty_time: Option<Duration>,
    empty_since: Instant,
    polled_at: Option<Instant>,
    health_sent_at: Option<Instant>,
    /// A container that restarts may be allocated already, and saying ready would give its match away.
    is_state_known: bool,
    players: usize,
    told_players: Option<usize>,
    joins: u64,
    retry_at: Instant,
}

impl Reporter {
    fn run(&mut self) {
        while self.machine.state() != AgonesState::Ended && !self.shared.is_finished.load(Ordering::Relaxed) {
            if self.has_server_ended() {
                self.fire(AgonesEvent::ServerEnded);
            } else if Instant::now() >= self.retry_at {
                self.round();
            }
            if self.machine.state() != AgonesState::Ended {
                std::thread::sleep(TIME_BETWEEN_ROUNDS);
            }
        }
        // Agones counts an exit as unhealthy until it has acted on the shutdown.
        while !self.shared.is_finished.load(Ordering::Relaxed) && !self.is_let_go() {
            std::thread::sleep(TIME_BETWEEN_ROUNDS);
        }
    }

    fn is_let_go(&mut self) -> bool {
        let is_signalled = self.vitals.lock().stop.is_signalled();
        is_signalled || self.sidecar.game_server().is_ok_and(|game_server| game_server.state == "Shutdown")
    }

    fn has_server_ended(&self) -> bool {
        self.shared.has_server_ended.load(Ordering::Relaxed)
    }

    /// Fires the events that are true now.
    fn round(&mut self) {
        let is_due = |last: Option<Instant>| last.is_none_or(|last| last.elapsed() >= TIME_BETWEEN_POLLS);
        if is_due(self.polled_at) {
            self.poll();
        }
        let state = self.vitals.lock();
        let is_healthy = state.health(Instant::now()).is_good();
        let is_serving = is_healthy && state.figures.is_serving && self.is_state_known;
        let joins = state.figures.network.as_ref().map_or(0, |counters| counters.joins);
        self.players = state.figures.remote_players;
        drop(state);

        // A player who came and went between two rounds counts too.
        let had_players = std::mem::replace(&mut self.joins, joins) != joins || self.players > 0;
        let events = [
            (is_healthy && is_due(self.health_sent_at), AgonesEvent::Healthy),
            (is_serving && self.told_players != Some(self.players), AgonesEvent::CountChanged),
            (is_serving, AgonesEvent::Serving),
            (had_players, AgonesEvent::Players),
            (!had_players, AgonesEvent::NoPlayers),
        ];
        for (is_true, event) in events {
            if is_true && !self.has_server_ended() {
                self.fire(event);
            }
        }
        if !had_players && self.empty_time.is_some_and(|time| self.empty_since.elapsed() >= time) {
            self.fire(AgonesEvent::EmptyTooLong);
        }
    }

    fn poll(&mut self) {
        let answer = self.sidecar.game_server();
        let Ok(game_server) = self.or_retry(answer) else { return };
        self.polled_at = Some(Instant::now());
        self.is_state_known = true;
        if self.needs_address
            && let Some(address) = self.sidecar.resolve(game_server.address.as_deref())
        {
            self.shared.public_address.get_or_init(|| address);
            self.needs_address = false;
        }
        match game_server.state.as_str() {
            "Allocated" => self.fire(AgonesEvent::Allocated),
            "Shutdown" => self.fire(AgonesEvent::Recalled),
            _ => {}
        }
    }

    fn fire(&mut self, event: AgonesEvent) {
        let before = self.machine.state();
        let effects = self.machine.fire(event).unwrap_or_default();
        match (before != self.machine.state()).then_some(event) {
            Some(AgonesEvent::ReadyAccepted) => tracing::info!("Agones has been told that the server is ready"),
            Some(AgonesEvent::Allocated) => tracing::info!("the server is allocated"),
            _ => {}
        }
        for &effect in effects {
            self.carry_out(effect, event);
        }
    }

    fn carry_out(&mut self, effect: AgonesEffect, cause: AgonesEvent) {
        match effect {
            AgonesEffect::SendHealth => self.health_sent_at = self.post("/health").then(Instant::now),
            AgonesEffect::SendReady => self.post_then("/ready", AgonesEvent::ReadyAccepted),
            AgonesEffect::SendAllocate => self.post_then("/allocate", AgonesEvent::Allocated),
            AgonesEffect::SendShutdown => self.post_then("/shutdown", AgonesEvent::ShutdownAccepted),
            AgonesEffect::SendCount => {
                // A fleet need not have the counter. Its refusal is logged once, and not tried again for this count.
                let result = self.sidecar.set_players(self.players, self.capacity);
                if result == Err(CallError::Refused) || self.or_retry(result).is_ok() {
                    self.told_players = Some(self.players);
                }
            }
            AgonesEffect::StartEmptyTimer => self.empty_since = Instant::now(),
            AgonesEffect::StopServer => {
                let reason = if cause == AgonesEvent::Recalled { "Agones shut it down" } else { "empty for too long" };
                request_stop(&self.vitals, |stop| stop.ask(reason));
            }
        }
    }

    fn post_then(&mut self, route: &'static str, accepted: AgonesEvent) {
        if self.post(route) {
            self.fire(accepted);
        }
    }

    fn post(&mut self, route: &'static str) -> bool {
        let result = self.sidecar.post(route);
        self.or_retry(result).is_ok()
    }

    fn or_retry<T>(&mut self, result: Result<T, CallError>) -> Result<T, CallError> {
        result.inspect_err(|_| self.retry_at = Instant::now() + TIME_BEFORE_RETRY)
    }
}
