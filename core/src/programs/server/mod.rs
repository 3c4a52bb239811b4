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
//! [`Server`] does the same under your game's own name. For a loop of your own, drive a
//! [`GameApplication`](crate::GameApplication) directly.

mod answers;
mod console;
mod host;
pub(crate) mod input;
mod pacing;
pub(crate) mod report;
mod run;
mod scripted_player;
mod status;
mod step_times;
mod tape;
mod write_types;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;

use crate::game::application::Game;
use crate::programs::usage::ProgramName;
use crate::world::players::PawnKind;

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
    /// The seed of the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Give players this pawn, and not the one that the project's settings name
    #[arg(long, value_name = "PAWN", ignore_case = true)]
    pawn: Option<PawnKind>,
    /// Let one player join, who follows this script of JSON lines, such as {"tick": 30, "Move": [0, 1]}
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Record the run in this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Run a recording again, and exit with 1 if the run differs from it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "record", "pawn", "input"])]
    replay: Option<PathBuf>,
    /// Show where the entity of this name is, in the status. Can be given more than once
    #[arg(long, value_name = "NAME")]
    watch: Vec<String>,
    /// Keep the game's saved games in this folder, and not in the user's own
    #[arg(long, value_name = "DIR", conflicts_with = "replay")]
    saves: Option<PathBuf>,
    /// Write the game's component types into the project, for the stock editor and commands, and exit
    #[arg(long, conflicts_with_all = ["ticks", "record", "replay", "input"])]
    write_types: bool,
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
/// The exit status is 0 if it was told to stop, and the game's own if it [asked to
/// quit](crate::RuntimeWorld::request_quit). It is 1 if the level would not load, the game failed or a replay
/// diverged, 2 for wrong arguments, and 101 if the game panicked.
pub fn main(game: impl Game) -> ExitCode {
    Server::new(game).run()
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
    Server::new(game).arguments(arguments).run()
}

/// The server as your game's own program, with its name and version.
///
/// ```no_run
/// # use jarvig_core::NoGame as MyGame;
/// use jarvig_core::server::Server;
///
/// fn main() -> std::process::ExitCode {
///     Server::new(MyGame).name("coins-server").version(env!("CARGO_PKG_VERSION")).run()
/// }
/// ```
#[must_use = "call `run` to start the server"]
pub struct Server<G> {
    game: G,
    program: ProgramName,
    arguments: Option<Vec<OsString>>,
}

impl<G: Game> Server<G> {
    /// A server that runs `game`.
    pub fn new(game: G) -> Self {
        Self { game, program: ProgramName::default(), arguments: None }
    }

    /// Sets the name in `--help`, `--version` and usage errors.
    pub fn name(mut self, name: &'static str) -> Self {
        self.program.name = Some(name);
        self
    }

    /// Sets the version that `--version` prints.
    pub fn version(mut self, version: &'static str) -> Self {
        self.program.version = Some(version);
        self
    }

    /// Uses these arguments in place of the process's. The first is the program's name.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments = Some(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Runs the server, as [`main`] does.
    pub fn run(self) -> ExitCode {
        let arguments = self.arguments.unwrap_or_else(|| std::env::args_os().collect());
        let options = match self.program.parse_arguments(arguments) {
            Ok(options) => options,
            Err(status) => return status,
        };
        start_logging(&options);
        if options.write_types {
            return write_types::run(&options);
        }
        host::serve(self.game, &options, &input::inputs())
    }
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
