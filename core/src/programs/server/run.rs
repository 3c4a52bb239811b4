//! One run of the server: the application, and all that is done to it, paced and logged.

use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::log::report_dropped_lines;
use super::metrics::Metrics;
use super::network::BoundSocket;
use super::options::Options;
use super::pacing::Pacer;
use super::report::{log_join, log_level, log_phase, log_problem};
use super::scripted_player::ScriptedPlayer;
use super::services::Services;
use super::status::Status;
use super::step_times::Stopwatch;
use super::vitals::{Activity, Figures};
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError, Outcome};
use crate::game::application::lifecycle::LifecycleEvent;
use crate::game::application::{Ending, Game, GameApplication, LifecycleError, Phase};
use crate::game::replay::{Recorder, Replay};
use crate::task::lock;
use crate::world::SaveFolder;
use crate::world::host::HostRequest;

/// An overloaded server must not also flood its log.
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(5);
/// How old the status can be that the watchdog prints for a game that hangs.
const TIME_BETWEEN_STATUSES: Duration = Duration::from_secs(1);

/// What a run does about recordings.
pub enum Tape {
    None,
    Recording(Recorder),
    Replaying(Replay<BufReader<File>>),
    /// The replay has reached the recording's end, or a difference from it.
    ReplayOver,
}

pub struct Run<'a, G> {
    pub application: GameApplication<G>,
    pub options: &'a Options,
    pub services: &'a Arc<Services>,
    pub metrics: Option<Metrics>,
    /// The socket for players, until it is served.
    pub bound: Option<BoundSocket>,
    pub status: Status,
    pub tape: Tape,
    pub scripted_player: Option<ScriptedPlayer>,
    /// What has gone wrong, other than in the game. It has been logged.
    pub problems: Problems,
    /// The pacer's times are measured from this instant.
    origin: Instant,
    pacer: Pacer,
    warned_at: Option<Instant>,
    published_at: Instant,
}

impl<'a, G: Game> Run<'a, G> {
    pub fn new(game: G, seed: u64, options: &'a Options, services: &'a Arc<Services>) -> Self {
        let mut application = GameApplication::new(game).catch_panics().with_seed(seed);
        if let Some(folder) = &options.saves {
            application = application.with_save_folder(SaveFolder::at(folder));
        }
        Self {
            application,
            options,
            services,
            metrics: None,
            bound: None,
            status: Status { watched: options.watch.clone(), ..Status::default() },
            tape: Tape::None,
            scripted_player: None,
            problems: Problems::default(),
            origin: Instant::now(),
            pacer: Pacer::new(Duration::ZERO),
            warned_at: None,
            published_at: Instant::now(),
        }
    }

    /// `None` while there is neither a running game nor a network to serve.
    pub fn time_to_next_tick(&self) -> Option<Duration> {
        let wait = if self.options.unpaced { Duration::ZERO } else { self.pacer.time_until_due(self.origin.elapsed()) };
        (self.application.phase() == Phase::Running || self.options.listen.is_some()).then_some(wait)
    }

    /// Sleeps until the next tick is due, and runs it. It has a step if the game is running.
    pub fn tick_when_due(&mut self) {
        let is_running = self.application.phase() == Phase::Running;
        if !self.options.unpaced {
            std::thread::sleep(self.pacer.time_until_due(self.origin.elapsed()));
            let skipped = self.pacer.take_step(self.origin.elapsed());
            if is_running && skipped > 0 {
                self.note_skipped(skipped);
            }
        }
        self.tick(is_running);
        if is_running && !self.options.unpaced && self.pacer.time_until_due(self.origin.elapsed()).is_zero() {
            self.status.late_ticks += 1;
        }
        let players = self.application.world().map_or(0, |world| world.players().len());
        let has_other_players = players != self.services.vitals.lock().figures.players;
        if has_other_players || self.published_at.elapsed() >= TIME_BETWEEN_STATUSES {
            self.publish_status();
        } else {
            self.publish_figures();
        }
    }

    fn note_skipped(&mut self, skipped: u64) {
        self.status.skipped_ticks += skipped;
        if self.warned_at.is_none_or(|at| at.elapsed() >= TIME_BETWEEN_WARNINGS) {
            tracing::warn!(skipped = self.status.skipped_ticks, "falling behind: steps were skipped");
            self.warned_at = Some(Instant::now());
        }
    }

    pub fn step_while_paused(&mut self) -> Result<(), ActionError> {
        self.application.allows(LifecycleEvent::Step).map_err(LifecycleError::Refused)?;
        self.tick(true);
        Ok(())
    }

    /// Receives, steps if it is told to, and sends.
    fn tick(&mut self, has_step: bool) {
        self.services.vitals.enter(Activity::Ticking);
        let stopwatch = Stopwatch::start();
        self.open_network();
        self.with_network(|network, run, now| network.receive(run, now));
        if has_step {
            self.with_network(|network, run, _| network.feed_input(run));
            self.step();
        }
        // The clients of a game that has ended are about to be told that, and not that it has no world.
        if self.ending().is_none() {
            self.with_network(|network, run, now| network.send(run, now));
        }
        if has_step {
            let (time, cpu_time) = stopwatch.read();
            self.status.step_times.add(time);
            self.status.step_cpu_times.add(cpu_time);
            self.metrics.as_ref().inspect(|metrics| metrics.observe_step(time));
        }
    }

    /// How the game ended, if it did so by itself.
    pub fn ending(&self) -> Option<&Ending> {
        self.status.ending(&self.application)
    }

    /// Tells the other threads the figures that are cheap enough for every tick.
    fn publish_figures(&self) {
        let world = self.application.world();
        // Only these two read the network's figures.
        let is_wanted = self.options.metrics.is_some() || self.options.agones_port.is_some();
        let guard = lock(&self.services.network);
        let network = guard.as_ref().filter(|_| is_wanted);
        let figures = Figures {
            phase: self.application.phase(),
            ticks: self.application.clock().steps(),
            world_ticks: world.map(|world| world.tick()),
            late_ticks: self.status.late_ticks,
            skipped_ticks: self.status.skipped_ticks,
            entities: world.map_or(0, |world| world.entity_count()),
            players: world.map_or(0, |world| world.players().len()),
            is_serving: world.is_some() && guard.is_some() == self.options.listen.is_some(),
            remote_players: network.map_or(0, |network| network.players().len()),
            network: network.map(|network| network.counters()),
        };
        drop(guard);
        self.services.vitals.lock_as_main().figures = figures;
    }

    /// Tells them the figures, and leaves a status for the watchdog.
    pub fn publish_status(&mut self) {
        self.publish_figures();
        let status = self.status.json_without_hash(&self.application);
        self.services.vitals.lock_as_main().status = status;
        self.published_at = Instant::now();
        report_dropped_lines();
    }

    /// Pauses or resumes the game.
    pub fn change_phase(
        &mut self,
        change: impl FnOnce(&mut GameApplication<G>) -> Result<(), LifecycleError>,
    ) -> Result<(), ActionError> {
        change(&mut self.application)?;
        self.phase_changed();
        Ok(())
    }

    /// Performs an action of the server's own, records it and logs it.
    pub fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        let long_work = match action {
            Action::Load { .. } => Some((LifecycleEvent::Load, Activity::Loading)),
            Action::Start => Some((LifecycleEvent::Start, Activity::Starting)),
            Action::Stop => Some((LifecycleEvent::Stop, Activity::Stopping)),
            _ => None,
        };
        // A command that will be refused must not make a running server look unhealthy.
        if let Some((_, activity)) = long_work.filter(|&(event, _)| self.application.allows(event).is_ok()) {
            self.publish_status();
            self.services.vitals.enter(activity);
        }
        let outcome = self.perform_and_record(action);
        self.note(action, outcome)
    }

    pub fn perform_and_record(&mut self, action: &Action) -> Outcome {
        let outcome = action.perform(&mut self.application);
        if let Tape::Recording(recorder) = &mut self.tape
            && let Err(problems) = recorder.record(action, &outcome, &self.application)
        {
            // A full disk is no reason to end the game.
            self.tape = Tape::None;
            self.report(problems);
        }
        outcome
    }

    /// Logs the problems, and keeps them for the last status.
    pub fn report(&mut self, problems: Problems) {
        for problem in &problems {
            log_problem(problem);
        }
        self.problems.extend(problems);
    }

    fn step(&mut self) {
        if self.options.replay.is_some() {
            return self.replay_step();
        }
        self.follow_script();
        // A step is refused only with no world, and both callers have one.
        self.perform(&Action::Step).ok();
    }

    /// Logs what an action did, and keeps what the status needs of it.
    pub fn note(&mut self, action: &Action, outcome: Outcome) -> Result<(), ActionError> {
        self.status.start_panic = match &outcome {
            Err(ActionError::Lifecycle(LifecycleError::Panicked(message))) => Some(Ending::Panicked(message.clone())),
            _ => None,
        };
        let old_world = outcome?;
        match action {
            Action::Load { path } => {
                log_level(&self.application, Some(path));
                self.phase_changed();
            }
            Action::Start | Action::Stop => self.phase_changed(),
            Action::Join { .. } => log_join(&self.application),
            _ => {}
        }
        let Some(old_world) = old_world else { return Ok(()) };
        if self.application.ending().is_some() {
            self.status.last_world = Some(old_world);
        } else if let Some(HostRequest::Level(_) | HostRequest::Restore(_)) = old_world.pending_request() {
            log_level(&self.application, None);
            self.with_network(|network, run, now| network.prepare(run, now));
            self.publish_status();
            // The time that loading took is not caught up.
            self.restart_pacing();
        } else {
            tracing::info!(ticks = self.application.clock().steps(), "the game restarted");
        }
        Ok(())
    }

    /// The next tick is due one period from now.
    pub fn restart_pacing(&mut self) {
        self.pacer = Pacer::new(self.origin.elapsed());
    }

    fn phase_changed(&mut self) {
        self.with_network(|network, run, now| network.prepare(run, now));
        // Time that passed outside Running is not caught up.
        self.restart_pacing();
        log_phase(&self.application);
    }
}
