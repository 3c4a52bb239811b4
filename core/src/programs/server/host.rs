//! The server's main loop. It sleeps until a step is due, or a console line or a signal arrives.

use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Options;
use super::console::{Command, HELP};
use super::input::Input;
use super::pacing::Pacer;
use super::report::{error_summary, log_problem, status_json, status_line};
use crate::format::text::{printable, printable_path};
use crate::game::application::{FIXED_STEP, Game, GameApplication, LifecycleError, Phase};
use crate::programs::output::{print_json, print_lines, problems_json, problems_of};

/// An overloaded server must not also flood its log.
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(5);

struct Host<'a, G> {
    application: GameApplication<G>,
    options: &'a Options,
    /// The pacer's times are measured from this instant.
    origin: Instant,
    pacer: Pacer,
    /// How many steps have been skipped because the server fell behind.
    skipped: u64,
    warned_at: Option<Instant>,
}

/// Loads the level, starts the game, and runs it until it is told to stop or reaches its tick limit.
pub(super) fn serve(game: impl Game, options: &Options, inputs: &Receiver<Input>) -> ExitCode {
    let application = GameApplication::new(game);
    let pacer = Pacer::new(Duration::ZERO);
    let mut host = Host { application, options, origin: Instant::now(), pacer, skipped: 0, warned_at: None };
    let started = host.execute(Command::Load(options.path.clone())).and_then(|()| host.execute(Command::Start));
    if started.is_ok() {
        let reason = host.run(inputs);
        tracing::info!(reason, ticks = host.application.clock().steps(), "shutting down");
    }
    let mut status = status_json(&host.application, host.skipped);
    // This is refused if the application has stopped already, which is fine.
    host.application.stop().ok();
    let started = started.map_err(problems_of);
    if let Err(problems) = &started {
        for problem in problems {
            log_problem(problem);
        }
        status["problems"] = problems_json(problems);
    }
    if options.json {
        print_json(&status).ok();
    }
    if started.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl<G: Game> Host<'_, G> {
    /// Runs the loop, and returns the reason why it ended.
    fn run(&mut self, inputs: &Receiver<Input>) -> &'static str {
        while self.options.ticks.is_none_or(|ticks| self.application.clock().steps() < ticks) {
            let input = match self.time_to_next_step() {
                Some(wait) => inputs.recv_timeout(wait).ok(),
                None => inputs.recv().ok(),
            };
            if let Some(input) = input
                && let ControlFlow::Break(reason) = self.handle_input(input)
            {
                return reason;
            }
            // This is checked after an input too, so that a busy console does not delay the steps.
            if self.time_to_next_step() == Some(Duration::ZERO) {
                self.step();
            }
        }
        "tick limit"
    }

    /// `None` unless the game is running.
    fn time_to_next_step(&self) -> Option<Duration> {
        let wait = if self.options.unpaced { Duration::ZERO } else { self.pacer.time_until_due(self.origin.elapsed()) };
        (self.application.phase() == Phase::Running).then_some(wait)
    }

    fn step(&mut self) {
        if !self.options.unpaced {
            let skipped = self.pacer.take_step(self.origin.elapsed());
            self.skipped += skipped;
            if skipped > 0 && self.warned_at.is_none_or(|at| at.elapsed() >= TIME_BETWEEN_WARNINGS) {
                tracing::warn!(skipped = self.skipped, "falling behind: steps were skipped");
                self.warned_at = Some(Instant::now());
            }
        }
        self.application.tick(FIXED_STEP);
    }

    /// Acts on a signal or a console line, and prints the reply. It breaks with the reason if the server must stop.
    fn handle_input(&mut self, input: Input) -> ControlFlow<&'static str> {
        let outcome = match input {
            Input::Signal => return ControlFlow::Break("signal"),
            Input::Line(Ok(Command::Quit)) => return ControlFlow::Break("quit"),
            Input::Line(Ok(Command::Help)) => Ok((HELP.to_owned(), json!({ "help": HELP }))),
            Input::Line(Ok(command)) => match self.execute(command) {
                Ok(()) => Ok((status_line(&self.application), status_json(&self.application, self.skipped))),
                Err(error) => Err(error_summary(&problems_of(error))),
            },
            Input::Line(Err(message)) => Err(message),
        };
        let (text, json) = outcome.unwrap_or_else(|reason| {
            tracing::warn!(reason, "refused");
            (format!("refused: {reason}"), json!({ "refused": reason }))
        });
        // The server keeps running even if its reply cannot be written.
        let _ = if self.options.json { print_json(&json) } else { print_lines([text]) };
        ControlFlow::Continue(())
    }

    fn execute(&mut self, command: Command) -> Result<(), LifecycleError> {
        let application = &mut self.application;
        match command {
            Command::Status | Command::Help | Command::Quit => return Ok(()),
            Command::Step => return application.step(),
            Command::Pause => application.pause()?,
            Command::Resume => application.resume()?,
            Command::Stop => application.stop()?,
            Command::Start => application.start()?,
            Command::Load(path) => {
                application.load_path(&path)?;
                if let Some(level) = application.level() {
                    // Only warnings are logged here. Errors stop the level from starting, and are reported then.
                    for warning in level.problems.iter().filter(|problem| !problem.is_error()) {
                        log_problem(warning);
                    }
                    let name = &*printable(level.document.name());
                    let entities = level.document.entity_count();
                    tracing::info!(name, path = printable_path(&path), entities, "level loaded");
                }
            }
        }
        // Time that passed outside Running is not caught up.
        self.pacer = Pacer::new(self.origin.elapsed());
        let active_camera = application.active_camera().map(|camera| tracing::field::display(camera.uuid));
        tracing::info!(phase = %application.phase(), ticks = application.clock().steps(), active_camera, "phase changed");
        Ok(())
    }
}
