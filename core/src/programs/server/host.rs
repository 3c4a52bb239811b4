//! The server's main loop. It sleeps until a tick is due, or a console line or a signal arrives.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use super::agones::Agones;
use super::console::Command;
use super::input::Inbox;
use super::log::{Queueing, report_dropped_lines};
use super::metrics::Metrics;
use super::options::Options;
use super::outlet::outlets;
use super::run::{Run, Tape};
use super::services::{BROKE_DOWN, SHUT_DOWN, Services};
use super::stop::QUIT;
use super::tape::{OpenRecording, open_recording};
use super::vitals::{Activity, Vitals};
use super::watchdog::{self, Watched};
use crate::format::problem::Problems;
use crate::format::text::printable;
use crate::game::action::Action;
use crate::game::application::{Ending, Game};
use crate::programs::exit::{FAILED, Failure, PANICKED, report_ending};
use crate::programs::output::{json_line, problems_json};
use crate::task::catch_panic;

/// Loads the level, starts the game, and runs it until it ends, is told to stop or reaches its tick limit.
pub(super) fn serve(game: impl Game, options: &Options, game_id: String) -> ExitCode {
    let vitals = Arc::new(Vitals::new(options.stall_seconds));
    let inbox = Inbox::open(vitals.clone());
    // Their threads must inherit the signals that this one has just blocked.
    outlets();
    let _queueing = Queueing::begin();
    let services = Arc::new(Services::new(vitals.clone(), options.json));
    watchdog::start(services.clone());
    if let Some(port) = options.agones_port {
        services.agones.get_or_init(|| Agones::start(port, options, vitals.clone()));
    }

    let recording = options.replay.as_deref().map(open_recording).transpose();
    let seed = match &recording {
        Ok(Some((_, header))) => header.seed,
        _ => options.seed,
    };
    let mut run = Run::new(Watched { game, vitals: vitals.clone() }, seed, options, &services);
    let mut exit_status = catch_panic(|| run_to_end(&mut run, &inbox, recording, game_id))
        .unwrap_or_else(|message| break_down(&services, &message));
    // The game's `Drop` is its own code too, and may be slow or panic.
    if let Err(message) = catch_panic(|| drop(run)) {
        exit_status = break_down(&services, &message);
    }

    report_dropped_lines();
    vitals.enter(Activity::Lingering);
    // That was the watchdog's last activity to see.
    vitals.alert(|_| {});
    services.linger();
    exit_status.into()
}

/// Returns the exit status, once it has told the clients and printed the last status.
fn run_to_end(
    run: &mut Run<impl Game>,
    inbox: &Inbox,
    recording: Result<Option<OpenRecording>, Problems>,
    game_id: String,
) -> u8 {
    run.publish_status();
    let ended = begin(run, recording, game_id).map(|()| main_loop(run, inbox));
    run.publish_status();
    run.services.vitals.enter(Activity::Ending);
    // After `quit`, the last status and the game's `Drop` may take until they count as hung.
    run.services.vitals.alert(|state| {
        state.stop.lift_quit_deadline();
        state.is_quit_waiting |= state.stop.reason() == Some(QUIT);
    });
    let has_failed = ended.is_err() || matches!(run.ending(), Some(Ending::Failed(_) | Ending::Panicked(_)));
    run.services.dismiss_clients(if has_failed { BROKE_DOWN } else { SHUT_DOWN });
    let status = match ended {
        Ok(reason) => {
            let status = report_ending(run.ending());
            tracing::info!(reason, ticks = run.application.clock().steps(), "shutting down");
            exit_status(run, status)
        }
        Err(Failure { problems, status }) => {
            run.report(problems);
            status
        }
    };
    run.services.vitals.lock_as_main().exit_status = Some(status);
    run.services.conclude(last_status(run).as_deref());
    status
}

/// After a panic outside the game's `start` and `step`. Returns the exit status.
fn break_down(services: &Services, message: &str) -> u8 {
    services.vitals.enter(Activity::Ending);
    tracing::error!("the server panicked: {}", printable(message));
    // The panic may have come from there.
    catch_panic(|| services.dismiss_clients(BROKE_DOWN)).ok();
    services.conclude_after_panic(message);
    PANICKED
}

fn begin(
    run: &mut Run<impl Game>,
    recording: Result<Option<OpenRecording>, Problems>,
    game_id: String,
) -> Result<(), Failure> {
    let recording = recording?;
    // Before the level, so that a port in use is reported at once, and `/healthz` answers during a long load.
    run.bind(game_id)?;
    if let Some(address) = run.options.metrics {
        let metrics = Metrics::serve(address, run.services.vitals.clone())?;
        run.status.addresses.push(("metrics", metrics.address()));
        run.metrics = Some(metrics);
    }
    run.perform(&Action::Load { path: run.options.path.clone() })?;
    if run.services.vitals.lock().stop.reason().is_some() {
        return Ok(());
    }
    run.load_script()?;
    // Only now, so that a mistyped level or script does not cost an earlier recording.
    run.load_tape(recording)?;
    match run.tape {
        Tape::Replaying(_) => run.replay_start()?,
        _ => run.start()?,
    }
    run.open_network();
    run.publish_status();
    Ok(())
}

/// `status` is that of the game's ending.
fn exit_status(run: &Run<impl Game>, status: u8) -> u8 {
    // A replay that diverged has failed, however its game ended. A failed recording must not pass for success.
    let is_replay = run.options.replay.is_some();
    if run.problems.has_errors() && (is_replay || status == 0) { FAILED } else { status }
}

/// Returns the reason why the loop ended.
fn main_loop(run: &mut Run<impl Game>, inbox: &Inbox) -> &'static str {
    let vitals = &run.services.vitals;
    loop {
        if let Some(reason) = reason_to_end(run) {
            return reason;
        }
        vitals.enter(Activity::Waiting);
        match inbox.next_line(run.time_to_next_tick()) {
            Some(Ok(Command::Quit)) => vitals.alert(|state| state.stop.ask(QUIT)),
            Some(line) => run.answer(line),
            None => {}
        }
        // This is checked after a line too, so that a busy console does not delay the steps.
        if run.time_to_next_tick() == Some(Duration::ZERO) && reason_to_end(run).is_none() {
            run.tick_when_due();
        }
    }
}

fn reason_to_end(run: &Run<impl Game>) -> Option<&'static str> {
    if matches!(run.tape, Tape::ReplayOver) {
        Some(if run.problems.has_errors() { "the replay failed" } else { "the replay matched to its end" })
    } else if run.ending().is_some() {
        Some("the game ended")
    } else if run.options.ticks.is_some_and(|ticks| run.application.clock().steps() >= ticks) {
        Some("tick limit")
    } else {
        run.services.vitals.lock().stop.reason()
    }
}

/// As text, there is one only if the game or a replay ended the run.
fn last_status(run: &Run<impl Game>) -> Option<String> {
    if run.options.json {
        let mut status = run.status.json(&run.application);
        if !run.problems.is_empty() {
            status["problems"] = problems_json(&run.problems);
        }
        Some(json_line(&status))
    } else {
        (run.ending().is_some() || matches!(run.tape, Tape::ReplayOver)).then(|| run.status.line(&run.application))
    }
}
