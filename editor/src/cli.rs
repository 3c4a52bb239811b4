//! The command line.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use jarvig_core::Game;
use jarvig_render::DeviceOptions;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::action::Action;
use crate::editor::Editor;
use crate::log::Log;
use crate::{self_test, window};

/// Edit and play JARVIG levels
#[derive(Parser)]
#[command(name = "jarvig-editor", version)]
struct Options {
    /// A project file, its folder, or a level. With none, the start screen opens
    path: Option<PathBuf>,
    /// Draw two triangles with no window and no project, check the pixels, and exit
    #[arg(long, conflicts_with = "path")]
    self_test: bool,
    /// The Vulkan device: its number, or part of its name
    #[arg(long)]
    device: Option<String>,
    /// For tests: the first device is lost when the first level is drawn
    #[arg(long, hide = true)]
    lose_device: bool,
}

/// Opens the editor as the process's arguments say, until its window is closed. Play runs `game`.
///
/// Call it once, on the main thread. What the game logs through `tracing` goes to the Log panel and to standard error,
/// unless you have set a subscriber of your own. It returns 0 once the user has quit, 1 if no window or device could be
/// had, and 2 for wrong arguments.
pub fn main(game: impl Game + 'static) -> ExitCode {
    main_with_arguments(game, std::env::args_os())
}

/// As [`main`], for a program that has arguments of its own. The first of these is the program's name.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     jarvig_editor::main_with_arguments(jarvig_core::NoGame, ["my-editor", "projects/yard"])
/// }
/// ```
pub fn main_with_arguments(
    game: impl Game + 'static,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> ExitCode {
    let options = match Options::try_parse_from(arguments.into_iter().map(Into::into)) {
        Ok(options) => options,
        Err(usage) => {
            usage.print().ok();
            return ExitCode::from(usage.exit_code() as u8);
        }
    };
    let log = start_logging();
    let mut device = DeviceOptions::default();
    device.device = options.device;

    let outcome = if options.self_test {
        self_test::run(&device).map(|report| drop(writeln!(std::io::stdout(), "{report}")))
    } else {
        let editor = Editor::new(Box::new(game), dirs::config_dir().map(|folder| folder.join("jarvig")), log);
        editor.state.request(options.path.map_or(Action::FindUnsavedWork, Action::OpenPath));
        window::run(editor, device, options.lose_device)
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(std::io::stderr(), "error: {error}").ok();
            ExitCode::FAILURE
        }
    }
}

fn start_logging() -> Log {
    let log = Log::default();
    let terminal = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
        .with_target(false)
        .log_internal_errors(false);
    // winit logs warnings on any X server that runs without a desktop.
    let wanted = Targets::new().with_default(LevelFilter::INFO).with_target("winit", LevelFilter::ERROR);
    // This fails only if the game has set a subscriber, which is then the one to use.
    tracing_subscriber::registry().with(wanted).with(terminal).with(log.clone()).try_init().ok();
    log
}
