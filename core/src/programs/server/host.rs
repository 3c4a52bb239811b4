//! The server's main loop. It sleeps until a step is due, or a console line or a signal arrives.

use std::process::ExitCode;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::Options;
use super::console::Command;
use super::input::Input;
use super::run::{Run, Tape};
use super::tape::{OpenRecording, open_recording};
use crate::format::problem::Problems;
use crate::game::action::Action;
use crate::game::application::Game;
use crate::programs::exit::{FAILED, Failure, report_ending};
use crate::programs::output::{print_json, print_lines, problems_json};

/// Loads the level, starts the game, and runs it until it ends, is told to stop or reaches its tick limit.
pub(super) fn serve(game: impl Game, options: &Options, inputs: &Receiver<Input>) -> ExitCode {
    let recording = options.replay.as_deref().map(open_recording).transpose();
    let seed = match &recording {
        Ok(Some((_, header))) => header.seed,
        _ => options.seed,
    };
    let mut run = Run::new(game, seed, options);
    if let Err(Failure { problems, status }) = begin(&mut run, recording) {
        run.report(problems);
        print_last_status(&run);
        return status.into();
    }

    let reason = main_loop(&mut run, inputs);
    let status = report_ending(run.application.ending());
    tracing::info!(reason, ticks = run.application.clock().steps(), "shutting down");
    print_last_status(&run);
    exit_status(&run, status).into()
}

fn begin(run: &mut Run<impl Game>, recording: Result<Option<OpenRecording>, Problems>) -> Result<(), Failure> {
    let recording = recording?;
    run.perform(&Action::Load { path: run.options.path.clone() })?;
    run.load_script()?;
    // Only now, so that a mistyped level or script does not cost an earlier recording.
    run.load_tape(recording)?;
    match run.tape {
        Tape::Replaying(_) => run.replay_start()?,
        _ => run.start()?,
    }
    Ok(())
}

/// `status` is that of the game's ending.
fn exit_status(run: &Run<impl Game>, status: u8) -> u8 {
    // A replay that diverged has failed, however its game ended. A failed recording must not pass for success.
    let is_replay = run.options.replay.is_some();
    if run.problems.has_errors() && (is_replay || status == 0) { FAILED } else { status }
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
    if matches!(run.tape, Tape::ReplayOver) {
        Some(if run.problems.has_errors() { "the replay failed" } else { "the replay matched to its end" })
    } else if run.application.ending().is_some() {
        Some("the game ended")
    } else if run.options.ticks.is_some_and(|ticks| run.application.clock().steps() >= ticks) {
        Some("tick limit")
    } else {
        None
    }
}

/// As text, it is printed only if the game or a replay ended the run.
fn print_last_status(run: &Run<impl Game>) {
    if run.options.json {
        let mut status = run.status.json(&run.application);
        if !run.problems.is_empty() {
            status["problems"] = problems_json(&run.problems);
        }
        print_json(&status).ok();
    } else if run.application.ending().is_some() || matches!(run.tape, Tape::ReplayOver) {
        print_lines([run.status.line(&run.application)]).ok();
    }
}
