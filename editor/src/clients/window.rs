//! The client's end: what the editor's program does when it has been started as a client window.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jarvig_core::internal::cli::print_problems;
use jarvig_core::internal::network::{ClientSettings, Token};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::internal::task::Task;
use jarvig_core::{Level, LevelDocument, Problem, Problems, Project};
use jarvig_render::Quality;
use jarvig_render::internal::window::{ClientWindow, Tile};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::{CLIENT_VARIABLE, Invitation};

/// How long a window has to close by itself. It may be loading, or the game's hook may hang.
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);

pub fn is_wanted() -> bool {
    std::env::var_os(CLIENT_VARIABLE).is_some()
}

pub fn run(presenter: Presenter, device: Option<String>) -> ExitCode {
    start_logging();
    let must_close = Arc::new(AtomicBool::new(false));
    let invited = Invitation::read(&mut io::stdin().lock()).map_err(|cause| {
        let help = format!("{CLIENT_VARIABLE} is for the editor's own client windows; unset it to open the editor");
        Problem::error(format!("no level came from the editor: {cause}")).with_help(help).into()
    });
    let window = invited.and_then(|(invitation, level)| {
        close_with_the_editor(must_close.clone());
        window_for(invitation, &level, device)
    });
    match window {
        Ok(window) => window.run(presenter, &must_close),
        Err(problems) => {
            print_problems(&problems);
            ExitCode::FAILURE
        }
    }
}

fn window_for(invitation: Invitation, level: &[u8], device: Option<String>) -> Result<ClientWindow, Problems> {
    let name = invitation.player_name();
    let Invitation { server, token, index, options, project, level_path, input, quality } = invitation;
    let token = Token::from_bytes(&token).map_err(Problem::error)?;
    let mut level = Level::new(LevelDocument::parse(level)?, project.map(Project::open).transpose()?);
    level.path = level_path.map(Into::into);
    Ok(ClientWindow {
        level,
        settings: ClientSettings { token: Some(token), name, ..ClientSettings::new(server) },
        tile: Tile { index, count: options.players },
        latency_ms: options.latency_ms,
        loss_percent: options.loss_percent.into(),
        input: input.map(Into::into),
        quality: Quality::ALL.iter().copied().find(|it| it.name() == quality).unwrap_or_default(),
        device,
    })
}

fn close_with_the_editor(must_close: Arc<AtomicBool>) {
    drop(Task::spawn("waiting for the editor to stop", move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        must_close.store(true, Ordering::Relaxed);
        std::thread::sleep(TIME_TO_CLOSE);
        std::process::exit(0);
    }));
}

/// Each line is a level and a message, which the editor logs again.
fn start_logging() {
    let editor = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_target(false)
        .without_time()
        .log_internal_errors(false);
    let wanted = Targets::new().with_default(LevelFilter::INFO).with_target("winit", LevelFilter::ERROR);
    tracing_subscriber::registry().with(wanted).with(editor).try_init().ok();
}
