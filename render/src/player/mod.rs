//! The player: it runs a [`Game`] on a level in a window, for one person with a keyboard, a mouse or a gamepad.
//! With `--connect` it joins a server's game instead.
//!
//! A whole game program is one line, and has the arguments, keys and log of `jarvig-player`:
//!
//! ```no_run
//! # use jarvig_core::NoGame as MyGame;
//! fn main() -> std::process::ExitCode {
//!     jarvig_render::player::main(MyGame)
//! }
//! ```
//!
//! [`PlayerWindow`] does the same under your game's own name. This module needs the feature `player`, which is on by
//! default.

// A `run` is the game, `local` or `remote`, and knows no window. `screen` is what belongs to one device. `desktop` is
// the window. `host` joins the three, and `event_loop` drives it.
mod arguments;
pub(crate) mod client_window;
pub(crate) mod desktop;
mod event_loop;
mod hints;
mod host;
mod link;
mod local;
mod remote;
mod run;
mod screen;
mod x11;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jarvig_core::internal::cli::{Failure, ProgramName, log_has_colors, on_stop_signal, print_problems};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::internal::text::printable;
use jarvig_core::{Game, GameError, PlayerFrame};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use self::arguments::Arguments;
use self::local::LoadedGame;
use self::remote::LoadedClient;
use self::run::Loaded;
use crate::frame::Quality;
use crate::log::MISSING_FILE;
use crate::window::Console;

/// Plays `game` as the process's arguments say, until its window is closed.
///
/// Call it once, on the main thread. It takes over Ctrl+C and SIGTERM for the rest of the process. It logs through
/// `tracing`, to standard error unless you have set a subscriber of your own.
///
/// The exit status is 0 if it was closed or told to stop, and the game's own if it [asked to
/// quit](jarvig_core::RuntimeWorld::request_quit). It is 1 if the level would not load, no window or device could be
/// had, the game failed, or a server refused or dropped the player. It is 2 for wrong arguments, and 101 if the game
/// panicked.
pub fn main(game: impl Game) -> ExitCode {
    PlayerWindow::new(game).run()
}

/// The player as your game's own program, with its name and version.
///
/// ```no_run
/// # use jarvig_core::NoGame as MyGame;
/// use jarvig_render::player::PlayerWindow;
///
/// fn main() -> std::process::ExitCode {
///     PlayerWindow::new(MyGame).name("coins").version(env!("CARGO_PKG_VERSION")).run()
/// }
/// ```
#[must_use = "call `run` to open the window"]
pub struct PlayerWindow<G> {
    game: G,
    game_id: String,
    presenter: Presenter,
    program: ProgramName,
    quality: Quality,
    arguments: Option<Vec<OsString>>,
}

impl<G: Game> PlayerWindow<G> {
    /// A player that runs `game`.
    pub fn new(game: G) -> Self {
        Self {
            game,
            game_id: String::new(),
            presenter: Presenter::default(),
            program: ProgramName::default(),
            quality: Quality::default(),
            arguments: None,
        }
    }

    /// Sets the name in the window's title, `--help`, `--version` and usage errors.
    pub fn name(mut self, name: &'static str) -> Self {
        self.program.name = Some(name);
        self
    }

    /// Sets the version that `--version` prints.
    pub fn version(mut self, version: &'static str) -> Self {
        self.program.version = Some(version);
        self
    }

    /// Names your game and its version for `--connect`, such as "coins 1.2". A server that has another id refuses the
    /// player.
    pub fn game_id(mut self, game_id: impl Into<String>) -> Self {
        self.game_id = game_id.into();
        self
    }

    /// Calls `hook` in each frame, for what your game shows on this player's machine. It runs with `--connect` too,
    /// where the [`Game`] does not. An error or a panic in it ends the run, as one in the game does.
    pub fn presentation(mut self, hook: impl FnMut(&mut PlayerFrame) -> Result<(), GameError> + 'static) -> Self {
        self.presenter = Presenter::new(hook);
        self
    }

    /// Sets the quality of the lighting, for when `--quality` is not given.
    pub fn quality(mut self, quality: Quality) -> Self {
        self.quality = quality;
        self
    }

    /// Uses these arguments in place of the process's. The first is the program's name.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments = Some(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Opens the window and plays, as [`main`] does.
    pub fn run(self) -> ExitCode {
        let arguments = self.arguments.unwrap_or_else(|| std::env::args_os().collect());
        let mut arguments: Arguments = match self.program.parse_arguments(arguments) {
            Ok(arguments) => arguments,
            Err(status) => return status,
        };
        arguments.quality.get_or_insert(self.quality);
        let console = Console::close_if_own();
        start_logging();
        let was_signalled = Arc::new(AtomicBool::new(false));
        watch_signals(&was_signalled);

        let loaded: Result<Box<dyn Loaded>, Failure> = match arguments.connect {
            Some(server) => {
                LoadedClient::open(server, self.game_id, self.presenter, &arguments).map(|it| Box::new(it) as _)
            }
            None => LoadedGame::new(self.game, self.presenter, &arguments).map(|it| Box::new(it) as _),
        };
        let played = loaded.and_then(|loaded| {
            let name = self.program.name.map_or_else(|| format!("{} - JARVIG", loaded.name()), str::to_owned);
            let name = match &arguments.name {
                Some(player) => format!("{} - {name}", printable(player)),
                None => name,
            };
            event_loop::play(loaded, name, &arguments, &was_signalled)
        });
        if let Err(failure) = &played {
            console.show_failure(self.program.name.unwrap_or("JARVIG"), &failure.problems);
        }
        exit_code(played)
    }
}

fn watch_signals(was_signalled: &Arc<AtomicBool>) {
    let flag = was_signalled.clone();
    on_stop_signal(move || flag.store(true, Ordering::Relaxed));
}

fn exit_code(played: Result<u8, Failure>) -> ExitCode {
    ExitCode::from(played.unwrap_or_else(|failure| {
        print_problems(&failure.problems);
        failure.status
    }))
}

fn start_logging() {
    let terminal = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(log_has_colors())
        .with_target(false)
        // Reporting a closed standard error to standard error would panic.
        .log_internal_errors(false);
    let wanted = Targets::new()
        .with_default(LevelFilter::INFO)
        // winit logs warnings on any X server that runs without a desktop.
        .with_target("winit", LevelFilter::ERROR)
        // The level's own warnings name those files already.
        .with_target(MISSING_FILE, LevelFilter::OFF);
    // This fails only if the game has set a subscriber, which is then the one to use.
    tracing_subscriber::registry().with(wanted).with(terminal).try_init().ok();
}
