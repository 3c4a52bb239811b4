//! A thread that reports a main thread that hangs, and ends the process when that one cannot.
//!
//! A game need not be `Send`, and nothing can interrupt its code. So the game stays on the caller's thread, and the
//! only way past it is to exit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::services::Services;
use super::vitals::{Activity, State, Vitals};
use crate::game::application::{Game, GameError};
use crate::task::spawn_then;
use crate::world::RuntimeWorld;
use crate::world::host::HostRequest;

/// A `quit` that waits behind a hung step is obeyed after this many times the time that a step may take. It is not
/// obeyed sooner, since a script ends with `quit` and one of its steps may only be slow.
const QUIT_ALLOWANCE: u32 = 5;

/// Watches until the main thread is [lingering](Activity::Lingering), which it bounds by itself.
pub fn start(services: Arc<Services>) {
    spawn_then(
        "watching the server",
        move || watch(&services),
        |ended| {
            if let Err(error) = ended {
                tracing::error!("{error}; a game that hangs will not be noticed");
            }
        },
    );
}

fn watch(services: &Arc<Services>) {
    let vitals = &services.vitals;
    // When the activity began that has been reported as hung.
    let mut hung_since: Option<Instant> = None;
    let mut state = vitals.lock();
    while state.activity != Activity::Lingering {
        let now = Instant::now();
        if quit_overtakes_at(&state).is_some_and(|at| now >= at) {
            state.is_quit_waiting = false;
            state.stop.quit(now);
        }
        if state.stop.deadline().is_some_and(|deadline| now >= deadline) {
            state.is_abandoned = true;
            drop(state);
            services.end_process();
        }
        if let Some(since) = hung_since.take_if(|since| *since != state.since) {
            let seconds = (state.since - since).as_secs_f32();
            log_aside(move || tracing::warn!(seconds, "the server has come back from its hang"));
        }
        if hung_since.is_none() && state.hangs_at().is_some_and(|at| now >= at) {
            hung_since = Some(state.since);
            report_hang(&state, now - state.since);
        }
        // A server that ticks is looked at once in each `stall`, and one that sleeps is not looked at.
        let next_look = [Some(state.since + state.stall), state.hangs_at()].into_iter().flatten().find(|&at| at > now);
        state.is_watchdog_asleep = now >= state.since + state.stall;
        let wake = [next_look, state.stop.deadline(), quit_overtakes_at(&state)].into_iter().flatten().min();
        state = vitals.sleep(state, wake);
    }
}

fn quit_overtakes_at(state: &State) -> Option<Instant> {
    let hangs_at = state.hangs_at().filter(|_| state.is_quit_waiting)?;
    Some(hangs_at.max(state.since + state.stall * QUIT_ALLOWANCE))
}

fn report_hang(state: &State, time: Duration) {
    let (activity, ticks, seconds) = (state.activity.description(), state.figures.ticks, time.as_secs_f32());
    log_aside(move || tracing::error!(ticks, seconds, "the server has hung while {activity}"));
}

/// A game's own subscriber may block, and may be the very thing that has hung.
fn log_aside(log: impl FnOnce() + Send + 'static) {
    spawn_then("reporting a hang", log, drop);
}

/// A game that tells the watchdog where its step ends and a change of level begins: they are one call for the host.
pub struct Watched<G> {
    pub game: G,
    pub vitals: Arc<Vitals>,
}

impl<G: Game> Game for Watched<G> {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.game.start(world)
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        self.game.step(world);
        if let Some(HostRequest::Level(_) | HostRequest::Restart | HostRequest::Restore(_)) = world.pending_request() {
            self.vitals.enter(Activity::ChangingLevel);
        }
    }
}
