//! The headless server: it runs a [`Game`] on a level, sixty steps a second, and draws nothing.
//!
//! A whole server is one line, and has the arguments, logs, console and signals of `jarvig-server`:
//!
//! ```no_run
//! # use jarvig_core::NoGame as MyGame;
//! fn main() -> std::process::ExitCode {
//!     jarvig_core::server::main(MyGame)
//! }
//! ```
//!
//! For a loop of your own, drive a [`GameApplication`](crate::GameApplication) directly.

mod console;
mod host;
mod input;
mod pacing;
mod report;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;

use crate::game::application::Game;
use crate::programs::usage::parse_arguments;

/// Runs a level with no window and no GPU.
#[derive(Parser)]
#[command(name = "jarvig-server", version, after_help = format!("On standard input it takes these {}.", console::HELP))]
struct Options {
    /// A project file, its folder, or a level
    path: PathBuf,
    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Step as fast as possible, not sixty times a second
    #[arg(long)]
    unpaced: bool,
    /// Answer the console in JSON, and end with the status as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the log as one JSON object a line
    #[arg(long)]
    log_json: bool,
    /// What to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

/// Runs `game` as the process's arguments say, until it is told to stop.
///
/// It takes over standard input, Ctrl+C and SIGTERM for the rest of the process, so a second server in one process
/// waits for the first to end. It logs through `tracing`, to standard error unless you have set a subscriber of your
/// own.
///
/// The exit status is 0 if it was told to stop, 1 if the level would not load or the game would not start, and 2 for
/// wrong arguments.
pub fn main(game: impl Game) -> ExitCode {
    main_with_arguments(game, std::env::args_os())
}

/// As [`main`], for a program that has arguments of its own. The first item of `arguments` is the program's name.
///
/// ```
/// use jarvig_core::{NoGame, Project, server};
///
/// # let folder = tempfile::tempdir()?;
/// let project = Project::create(folder.path())?;
/// let path = project.path().to_string_lossy();
/// let status = server::main_with_arguments(NoGame, ["my-server", &path, "--ticks", "600", "--unpaced"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn main_with_arguments(game: impl Game, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let options = match parse_arguments(arguments) {
        Ok(options) => options,
        Err(status) => return status,
    };
    start_logging(&options);
    host::serve(game, &options, &input::inputs())
}

fn start_logging(options: &Options) {
    let colored = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let logger = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(options.log_level)
        .with_target(false)
        // Reporting a closed standard error to standard error would panic.
        .log_internal_errors(false);
    // This fails only if the game has set a subscriber, which is then the one to use.
    let _ = if options.log_json {
        logger.with_ansi(false).json().flatten_event(true).try_init()
    } else {
        logger.with_ansi(colored).try_init()
    };
}
