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

mod agones;
mod answers;
mod console;
mod host;
mod input;
mod log;
mod metrics;
mod network;
mod options;
mod outlet;
mod pacing;
mod players;
pub(crate) mod report;
mod run;
mod scripted_player;
mod services;
mod status;
mod step_times;
mod stop;
mod tape;
mod vitals;
mod watchdog;
mod write_types;

use std::ffi::OsString;
use std::process::ExitCode;

pub(crate) use agones::table as agones_table;
use options::Options;

use crate::game::application::Game;
use crate::programs::usage::ProgramName;

/// Runs `game` as the process's arguments say, until it is told to stop.
///
/// It takes over standard input, Ctrl+C and SIGTERM for the rest of the process, so a second server in one process
/// waits for the first to end. It logs through `tracing`, to standard error unless you have set a subscriber of your
/// own.
///
/// The exit status is 0 if it was told to stop, and the game's own if it [asked to
/// quit](crate::RuntimeWorld::request_quit). It is 1 if the level would not load, the game failed or a replay
/// diverged, 2 for wrong arguments, and 101 if the game panicked.
///
/// The game runs on this thread, and is dropped before the call returns. The call does not return in one case: if a
/// load, a step or the game's `Drop` is still under way 0.6 s after a signal, the server prints a last status and exits
/// the process. So it does if `quit` is typed well into a load or a step, or waits behind work that has hung. The
/// status is then 124 if the work was a step or had hung.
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
    game_id: String,
    arguments: Option<Vec<OsString>>,
}

impl<G: Game> Server<G> {
    /// A server that runs `game`.
    pub fn new(game: G) -> Self {
        Self { game, program: ProgramName::default(), game_id: String::new(), arguments: None }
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

    /// Sets the text that a player's game must also have to join, such as `"coins 1.2"`. Change it when an older
    /// build can no longer play with this one.
    pub fn game_id(mut self, id: impl Into<String>) -> Self {
        self.game_id = id.into();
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
        let mut options: Options = match self.program.parse_arguments(arguments) {
            Ok(options) => options,
            Err(status) => return status,
        };
        if let Err(message) = options.complete() {
            return self.program.usage_error::<Options>(&message);
        }
        log::start(&options);
        if options.write_types {
            return write_types::run(&options);
        }
        host::serve(self.game, &options, self.game_id)
    }
}
