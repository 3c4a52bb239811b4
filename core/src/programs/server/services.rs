//! What the server's threads share, and the parting that either the main thread or the watchdog takes of it.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde_json::json;

use super::agones::Agones;
use super::outlet::{Outlet, outlets};
use super::status::{Breakdown, cut_short};
use super::vitals::{Activity, Vitals};
use crate::game::network::NetServer;
use crate::game::network::transport::WallClock;
use crate::programs::exit::{HUNG, PANICKED};
use crate::programs::output::json_line;
use crate::task::{Task, lock};

/// How long an ending server waits for a reader who takes nothing.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long it waits for Agones to hear of its ending, and to act on it.
const AGONES_PATIENCE: Duration = Duration::from_secs(5);
/// How long the watchdog waits for the log and the socket, either of which the main thread may be holding.
const FAREWELL: Duration = Duration::from_millis(150);

pub const SHUT_DOWN: &str = "the server has shut down";
pub const BROKE_DOWN: &str = "the server has shut down, because its game failed";

pub struct Services {
    pub vitals: Arc<Vitals>,
    /// The main thread never holds it while the game's code runs, so that the watchdog can tell the clients.
    pub network: Mutex<Option<NetServer>>,
    pub clock: WallClock,
    pub agones: OnceLock<Agones>,
    pub is_json: bool,
}

impl Services {
    pub fn new(vitals: Arc<Vitals>, is_json: bool) -> Self {
        Self { vitals, network: Mutex::new(None), clock: WallClock::new(), agones: OnceLock::new(), is_json }
    }

    /// Prints the answer to the console's latest line.
    pub fn answer(&self, line: &str) {
        let mut state = self.vitals.lock_as_main();
        state.is_answer_owed = false;
        print(line);
    }

    /// Prints the last status, if there is one.
    pub fn conclude(&self, line: Option<&str>) {
        let mut state = self.vitals.lock_as_main();
        state.is_concluded = true;
        line.inspect(|line| print(line));
    }

    /// Concludes after a panic that was not caught as the game's, and so may have left the world half changed.
    pub fn conclude_after_panic(&self, message: &str) {
        let mut state = self.vitals.lock_as_main();
        state.exit_status = Some(PANICKED);
        if !std::mem::replace(&mut state.is_concluded, true) {
            cut_short(&state, Some(Breakdown::Panicked(message)), self.is_json).inspect(|line| print(line));
        }
    }

    /// Tells every client why, and closes the socket.
    pub fn dismiss_clients(&self, reason: &str) {
        let network = lock(&self.network).take();
        if let Some(mut network) = network {
            network.shut_down(reason, self.clock.now());
        }
    }

    /// Tells Agones, and waits for it and for the readers of the output, while they show signs of life.
    pub fn linger(&self) {
        let began = Instant::now();
        let agones = self.agones.get().inspect(|agones| agones.shut_down());
        let is_being_read = |outlet: &Outlet| outlet.stuck_since().is_some_and(|at| at.max(began).elapsed() < PATIENCE);
        let has_time = || self.vitals.lock().stop.last_call(began).is_none_or(|at| Instant::now() < at);
        while has_time()
            && (is_being_read(&outlets().answers)
                || is_being_read(&outlets().log)
                || agones.is_some_and(|agones| !agones.is_finished() && began.elapsed() < AGONES_PATIENCE))
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        agones.inspect(|agones| agones.give_up());

        if let bytes @ 1.. = outlets().answers.backlog() {
            // A game's own subscriber may block.
            let warning = Task::spawn("logging the loss", move || {
                tracing::warn!(bytes, "answers are lost, because standard output was not read");
            });
            let warned = Instant::now();
            while (has_time() || warned.elapsed() < FAREWELL)
                && (!warning.is_finished() && warned.elapsed() < PATIENCE || is_being_read(&outlets().log))
            {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// Ends the process for a main thread that has been abandoned.
    pub fn end_process(self: &Arc<Self>) -> ! {
        let state = self.vitals.lock();
        let (activity, reason) = (state.activity, state.stop.reason());
        let has_hung = activity == Activity::Ticking || state.hangs_at().is_some_and(|at| Instant::now() >= at);
        let line = cut_short(&state, has_hung.then_some(Breakdown::Hung), self.is_json);
        let (is_answer_owed, is_concluded) = (state.is_answer_owed, state.is_concluded);
        let exit_status = state.exit_status.filter(|&status| status != 0).unwrap_or(if has_hung { HUNG } else { 0 });
        drop(state);

        let services = self.clone();
        let telling = Task::spawn("telling the clients", move || {
            services.dismiss_clients(if has_hung { BROKE_DOWN } else { SHUT_DOWN });
        });
        let logging = Task::spawn("logging the ending", move || {
            tracing::warn!(reason, "exiting while {}", activity.description());
        });
        let began = Instant::now();
        while !(telling.is_finished() && logging.is_finished()) && began.elapsed() < FAREWELL {
            std::thread::sleep(Duration::from_millis(1));
        }

        if !is_concluded {
            if is_answer_owed {
                print(&self.refusal("the server was told to stop before this was done"));
            }
            line.inspect(|line| print(line));
        }
        self.linger();
        std::process::exit(exit_status.into())
    }

    /// The console's answer to a line that it did not carry out.
    pub fn refusal(&self, reason: &str) -> String {
        if self.is_json { json_line(&json!({ "refused": reason })) } else { format!("refused: {reason}") }
    }
}

fn print(line: &str) {
    outlets().answers.push(format!("{line}\n").as_bytes());
}
