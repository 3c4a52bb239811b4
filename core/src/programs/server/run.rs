//! One run of the server: the application, and all that is done to it, paced and logged.

use std::fs::File;
use std::io::BufReader;
use std::time::{Duration, Instant};

use super::Options;
use super::pacing::Pacer;
use super::report::{log_join, log_level, log_phase, log_problem};
use super::scripted_player::ScriptedPlayer;
use super::status::Status;
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError, Outcome};
use crate::game::application::lifecycle::LifecycleEvent;
use crate::game::application::{Game, GameApplication, LifecycleError, Phase};
use crate::game::replay::{Recorder, Replay};
use crate::world::SaveFolder;
use crate::world::host::HostRequest;

/// An overloaded server must not also flood its log.
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(5);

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
    pub status: Status,
    pub tape: Tape,
    pub scripted_player: Option<ScriptedPlayer>,
    /// What has gone wrong, other than in the game. It has been logged.
    pub problems: Problems,
    /// The pacer's times are measured from this instant.
    origin: Instant,
    pacer: Pacer,
    warned_at: Option<Instant>,
}

impl<'a, G: Game> Run<'a, G> {
    pub fn new(game: G, seed: u64, options: &'a Options) -> Self {
        let mut application = GameApplication::new(game).catch_panics().with_seed(seed);
        if let Some(folder) = &options.saves {
            application = application.with_save_folder(SaveFolder::at(folder));
        }
        Self {
            application,
            options,
            status: Status { watched: options.watch.clone(), ..Status::default() },
            tape: Tape::None,
            scripted_player: None,
            problems: Problems::default(),
            origin: Instant::now(),
            pacer: Pacer::new(Duration::ZERO),
            warned_at: None,
        }
    }

    /// `None` unless the game is running.
    pub fn time_to_next_step(&self) -> Option<Duration> {
        let wait = if self.options.unpaced { Duration::ZERO } else { self.pacer.time_until_due(self.origin.elapsed()) };
        (self.application.phase() == Phase::Running).then_some(wait)
    }

    /// Sleeps until the running game's next step is due, and runs it.
    pub fn step_when_due(&mut self) {
        if !self.options.unpaced {
            std::thread::sleep(self.pacer.time_until_due(self.origin.elapsed()));
            let skipped = self.pacer.take_step(self.origin.elapsed());
            self.status.skipped_ticks += skipped;
            if skipped > 0 && self.warned_at.is_none_or(|at| at.elapsed() >= TIME_BETWEEN_WARNINGS) {
                tracing::warn!(skipped = self.status.skipped_ticks, "falling behind: steps were skipped");
                self.warned_at = Some(Instant::now());
            }
        }
        self.step();
    }

    pub fn step_while_paused(&mut self) -> Result<(), ActionError> {
        self.application.allows(LifecycleEvent::Step).map_err(LifecycleError::Refused)?;
        self.step();
        Ok(())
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

    pub fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        let began = Instant::now();
        let outcome = action.perform(&mut self.application);
        let took = began.elapsed();
        if let Tape::Recording(recorder) = &mut self.tape
            && let Err(problems) = recorder.record(action, &outcome, &self.application)
        {
            // A full disk is no reason to end the game.
            self.tape = Tape::None;
            self.report(problems);
        }
        self.note(action, outcome, took)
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
    pub fn note(&mut self, action: &Action, outcome: Outcome, took: Duration) -> Result<(), ActionError> {
        let old_world = outcome?;
        match action {
            Action::Load { path } => {
                log_level(&self.application, Some(path));
                self.phase_changed();
            }
            Action::Start | Action::Stop => self.phase_changed(),
            Action::Join { .. } => log_join(&self.application),
            Action::Step => self.status.step_times.add(took),
            _ => {}
        }
        let Some(old_world) = old_world else { return Ok(()) };
        if self.application.ending().is_some() {
            self.status.last_world = Some(old_world);
        } else if let Some(HostRequest::Level(_) | HostRequest::Restore(_)) = old_world.pending_request() {
            log_level(&self.application, None);
            // The time that loading took is not caught up.
            self.pacer = Pacer::new(self.origin.elapsed());
        } else {
            tracing::info!(ticks = self.application.clock().steps(), "the game restarted");
        }
        Ok(())
    }

    fn phase_changed(&mut self) {
        // Time that passed outside Running is not caught up.
        self.pacer = Pacer::new(self.origin.elapsed());
        log_phase(&self.application);
    }
}
