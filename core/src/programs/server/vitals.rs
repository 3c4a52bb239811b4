//! What the main thread tells the others: what it is doing, since when, and its latest figures.
//!
//! The watchdog, `/healthz`, `/metrics` and Agones read only this, so they answer while the game hangs.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::stop::Stop;
use crate::game::application::Phase;
use crate::game::network::Counters;
use crate::task::lock;

/// Making or dropping a world may take this many times as long as a step.
const LOADING_ALLOWANCE: u32 = 30;

/// What the main thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Sleeping until a tick is due or a line is typed.
    Waiting,
    Ticking,
    Answering,
    Loading,
    Starting,
    Stopping,
    /// Making the new world that the game asked for.
    ChangingLevel,
    /// Telling the clients, and dropping the game.
    Ending,
    /// Waiting for the readers of its output, and for Agones.
    Lingering,
}

impl Activity {
    /// It reads after "while".
    pub fn description(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Ticking => "running a step",
            Self::Answering => "answering the console",
            Self::Loading => "loading a level",
            Self::Starting => "starting the game",
            Self::Stopping => "dropping the world",
            Self::ChangingLevel => "changing level",
            Self::Ending | Self::Lingering => "shutting down",
        }
    }
}

/// What `/healthz` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Running,
    Paused,
    ChangingLevel,
    Loading,
    Stopped,
    Hung,
    ShuttingDown,
}

impl Health {
    pub fn is_good(self) -> bool {
        matches!(self, Self::Running | Self::Paused | Self::ChangingLevel)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::ChangingLevel => "changing level",
            Self::Loading => "loading",
            Self::Stopped => "stopped",
            Self::Hung => "hung",
            Self::ShuttingDown => "shutting down",
        }
    }
}

/// The figures after the latest tick or command.
#[derive(Clone)]
pub struct Figures {
    pub phase: Phase,
    pub ticks: u64,
    pub world_ticks: Option<u64>,
    pub late_ticks: u64,
    pub skipped_ticks: u64,
    pub entities: usize,
    pub players: usize,
    /// Whether the level runs and, with `--listen`, players can connect.
    pub is_serving: bool,
    /// The players who came over the network.
    pub remote_players: usize,
    pub network: Option<Counters>,
}

pub struct State {
    pub activity: Activity,
    pub since: Instant,
    pub figures: Figures,
    /// A recent status, for a last line that the main thread cannot give.
    pub status: Value,
    pub stop: Stop,
    /// A `quit` has been typed behind other work.
    pub is_quit_waiting: bool,
    pub is_answer_owed: bool,
    /// Set once the run has ended.
    pub exit_status: Option<u8>,
    /// The last status has been printed, if there is one.
    pub is_concluded: bool,
    /// The watchdog is ending the process, and the main thread must do no more.
    pub is_abandoned: bool,
    /// The watchdog has nothing to time, and must be woken by the next activity.
    pub is_watchdog_asleep: bool,
    /// How long a step may take before it has hung.
    pub stall: Duration,
}

impl State {
    /// When the activity under way will have hung, if it is one that can.
    pub fn hangs_at(&self) -> Option<Instant> {
        match self.activity {
            Activity::Waiting | Activity::Lingering => None,
            Activity::Ticking | Activity::Answering => Some(self.since + self.stall),
            _ => Some(self.since + self.stall * LOADING_ALLOWANCE),
        }
    }

    pub fn health(&self, now: Instant) -> Health {
        match (self.activity, self.figures.phase) {
            _ if self.hangs_at().is_some_and(|at| now >= at) => Health::Hung,
            (Activity::Ending | Activity::Lingering, _) => Health::ShuttingDown,
            (Activity::ChangingLevel, _) => Health::ChangingLevel,
            (Activity::Loading | Activity::Starting, _) => Health::Loading,
            (Activity::Stopping, _) => Health::Stopped,
            (_, Phase::Running) => Health::Running,
            (_, Phase::Paused) => Health::Paused,
            _ => Health::Stopped,
        }
    }
}

pub struct Vitals {
    state: Mutex<State>,
    alarm: Condvar,
}

impl Vitals {
    pub fn new(stall: Duration) -> Self {
        let figures = Figures {
            phase: Phase::Created,
            ticks: 0,
            world_ticks: None,
            late_ticks: 0,
            skipped_ticks: 0,
            entities: 0,
            players: 0,
            is_serving: false,
            remote_players: 0,
            network: None,
        };
        let state = State {
            activity: Activity::Loading,
            since: Instant::now(),
            figures,
            status: Value::Null,
            stop: Stop::default(),
            is_quit_waiting: false,
            is_answer_owed: false,
            exit_status: None,
            is_concluded: false,
            is_abandoned: false,
            is_watchdog_asleep: false,
            stall,
        };
        Self { state: Mutex::new(state), alarm: Condvar::new() }
    }

    /// Nothing that can block, logging included, may be done while this is held.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// As [`lock`](Self::lock), for the main thread. It never returns once the watchdog is ending the process.
    pub fn lock_as_main(&self) -> MutexGuard<'_, State> {
        self.alarm.wait_while(self.lock(), |state| state.is_abandoned).unwrap_or_else(PoisonError::into_inner)
    }

    /// The main thread begins something new.
    pub fn enter(&self, activity: Activity) {
        let mut state = self.lock_as_main();
        state.activity = activity;
        state.since = Instant::now();
        if std::mem::take(&mut state.is_watchdog_asleep) {
            self.alarm.notify_all();
        }
    }

    /// Changes something that the watchdog must look at now.
    pub fn alert(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.alarm.notify_all();
    }

    /// The watchdog's sleep, until `time` or an alert.
    pub fn sleep<'a>(&self, state: MutexGuard<'a, State>, time: Option<Instant>) -> MutexGuard<'a, State> {
        match time {
            None => self.alarm.wait(state).unwrap_or_else(PoisonError::into_inner),
            Some(time) => {
                let wait = time.saturating_duration_since(Instant::now());
                self.alarm.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn health_follows_the_activity_its_age_and_the_phase() {
        use {Activity as Doing, Phase as In};
        let vitals = Vitals::new(Duration::from_secs(2));
        for (activity, seconds, phase, health) in [
            (Doing::Loading, 59, In::Created, Health::Loading),
            (Doing::Starting, 60, In::Ready, Health::Hung),
            (Doing::Ticking, 1, In::Running, Health::Running),
            (Doing::Ticking, 2, In::Running, Health::Hung),
            (Doing::Waiting, 9999, In::Paused, Health::Paused),
            (Doing::Ticking, 2, In::Paused, Health::Hung),
            (Doing::ChangingLevel, 59, In::Running, Health::ChangingLevel),
            (Doing::ChangingLevel, 60, In::Running, Health::Hung),
            (Doing::Waiting, 0, In::Stopped, Health::Stopped),
            (Doing::Ticking, 0, In::Ready, Health::Stopped),
            (Doing::Ending, 0, In::Running, Health::ShuttingDown),
        ] {
            vitals.enter(activity);
            let mut state = vitals.lock();
            state.figures.phase = phase;
            assert_eq!(state.health(state.since + Duration::from_secs(seconds)), health, "{activity:?} in {phase}");
        }
    }
}
