//! The server's main loop. It sleeps until a step is due, or a console line or a signal arrives.

use std::process::ExitCode;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::Options;
use super::console::Command;
use super::input::Input;
use super::report::log_problem;
use super::run::Run;
use crate::format::problem::{Problem, Problems};
use crate::game::action::{Action, ActionError};
use crate::game::application::{Ending, Game, LifecycleError};
use crate::programs::output::{print_json, print_lines, problems_json, problems_of};

const FAILED: u8 = 1;
/// The status of a Rust program whose panic nothing catches.
const PANICKED: u8 = 101;

/// Loads the level, starts the game, and runs it until it ends, is told to stop or reaches its tick limit.
pub(super) fn serve(game: impl Game, options: &Options, inputs: &Receiver<Input>) -> ExitCode {
    let mut run = Run::new(game, options);
    let load = Action::Load { path: options.path.clone() };
    if let Err(error) = run.perform(&load).and_then(|()| run.perform(&Action::Start)) {
        let panicked = matches!(error, ActionError::Lifecycle(LifecycleError::Panicked(_)));
        let problems = match error {
            ActionError::Lifecycle(error) => problems_of(error),
            error => Problem::error(error.to_string()).into(),
        };
        report_end(&run, &problems);
        return if panicked { PANICKED } else { FAILED }.into();
    }

    let reason = main_loop(&mut run, inputs);
    match run.application.ending() {
        Some(ending @ Ending::Quit(_)) => tracing::info!("{ending}"),
        Some(ending) => tracing::error!("{ending}"),
        None => {}
    }
    tracing::info!(reason, ticks = run.application.clock().steps(), "shutting down");
    report_end(&run, &Problems::default());
    match run.application.ending() {
        None => ExitCode::SUCCESS,
        Some(Ending::Quit(status)) => ExitCode::from(*status),
        Some(Ending::Failed(_)) => FAILED.into(),
        Some(Ending::Panicked(_)) => PANICKED.into(),
    }
}

/// Returns the reason why the loop ended.
fn main_loop(run: &mut Run<impl Game>, inputs: &Receiver<Input>) -> &'static str {
    loop {
        if let Some(reason) = reason_to_end(run) {
            return reason;
        }
        let input = match run.time_to_next_step() {
            Some(wait) => inputs.recv_timeout(wait).ok(),
            None => inputs.recv().ok(),
        };
        match input {
            Some(Input::Signal) => return "signal",
            Some(Input::Line(Ok(Command::Quit))) => return "quit",
            Some(Input::Line(line)) => run.answer(line),
            None => {}
        }
        // This is checked after an input too, so that a busy console does not delay the steps.
        if run.time_to_next_step() == Some(Duration::ZERO) && reason_to_end(run).is_none() {
            run.step_when_due();
        }
    }
}

fn reason_to_end(run: &Run<impl Game>) -> Option<&'static str> {
    if run.application.ending().is_some() {
        Some("the game ended")
    } else if run.options.ticks.is_some_and(|ticks| run.application.clock().steps() >= ticks) {
        Some("tick limit")
    } else {
        None
    }
}

/// Logs the problems, and prints the last status. As text, that is only for a game that ended by itself.
fn report_end(run: &Run<impl Game>, problems: &Problems) {
    for problem in problems {
        log_problem(problem);
    }
    if run.options.json {
        let mut status = run.status.json(&run.application);
        if !problems.is_empty() {
            status["problems"] = problems_json(problems);
        }
        print_json(&status).ok();
    } else if run.application.ending().is_some() {
        print_lines([run.status.line(&run.application)]).ok();
    }
}
