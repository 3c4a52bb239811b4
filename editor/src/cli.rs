//! The command line.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use jarvig_core::internal::cli::{ProgramName, log_has_colors};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::{Game, GameError, PawnKind, PlayerFrame};
use jarvig_render::DeviceOptions;
use jarvig_render::internal::window::Console;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::action::Action;
use crate::clients::{self, ClientProgram};
use crate::log::Log;
use crate::state::PlayOptions;
use crate::{editor, self_test, window};

/// Edit and play JARVIG levels
#[derive(Parser)]
#[command(name = "jarvig-editor", version)]
struct Options {
    /// A project file, its folder, a level or a prefab. With none, the start screen opens
    path: Option<PathBuf>,
    /// Draw two triangles with no window and no project, check the pixels, and exit
    #[arg(long, conflicts_with = "path")]
    self_test: bool,
    /// The Vulkan device: its number, or part of its name
    #[arg(long)]
    device: Option<String>,
    /// The pawn that Play gives you, in place of the project's
    #[arg(long, value_enum)]
    pawn: Option<PawnKind>,
    /// A script of actions, as for jarvig-server. Play follows it, and not the keyboard and the mouse
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Record each Play into this file, for jarvig-server --replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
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
    Editor::new(game).run()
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
    Editor::new(game).arguments(arguments).run()
}

/// The editor as your game's own program, with its name and version.
///
/// ```no_run
/// # use jarvig_core::NoGame as MyGame;
/// fn main() -> std::process::ExitCode {
///     jarvig_editor::Editor::new(MyGame).name("coins-editor").version(env!("CARGO_PKG_VERSION")).run()
/// }
/// ```
#[must_use = "call `run` to open the editor"]
pub struct Editor<G> {
    game: G,
    presenter: Presenter,
    program: ProgramName,
    arguments: Option<Vec<OsString>>,
}

impl<G: Game + 'static> Editor<G> {
    /// An editor whose Play runs `game`.
    pub fn new(game: G) -> Self {
        Self { game, presenter: Presenter::default(), program: ProgramName::default(), arguments: None }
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

    /// Calls `hook` in each frame of Play, as the player's window does, for what your game shows on one player's
    /// machine. An error or a panic in it stops Play.
    ///
    /// To play with several players, the editor starts your program again for each, with the same arguments. There
    /// [`run`](Self::run) opens a player's window with this hook, and no editor.
    pub fn presentation(mut self, hook: impl FnMut(&mut PlayerFrame) -> Result<(), GameError> + 'static) -> Self {
        self.presenter = Presenter::new(hook);
        self
    }

    /// Uses these arguments in place of the process's. The first is the program's name.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments = Some(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Opens the editor, as [`main`] does.
    pub fn run(self) -> ExitCode {
        let arguments = self.arguments.unwrap_or_else(|| std::env::args_os().collect());
        let options: Options = match self.program.parse_arguments(arguments) {
            Ok(options) => options,
            Err(status) => return status,
        };
        if clients::window::is_wanted() {
            return clients::window::run(self.presenter, options.device);
        }
        let console = Console::close_if_own();
        let log = start_logging();
        let mut device = DeviceOptions::default();
        device.device = options.device;

        let outcome = if options.self_test {
            self_test::run(&device).map(|report| drop(writeln!(std::io::stdout(), "{report}")))
        } else {
            let preferences = dirs::config_dir().map(|folder| folder.join("jarvig"));
            let mut editor = editor::Editor::new(Box::new(self.game), preferences, log);
            if let Some(name) = self.program.name {
                editor.name = name;
            }
            let client_program = ClientProgram::of_this_process();
            editor.state.play_options =
                PlayOptions { pawn: options.pawn, input: options.input, record: options.record, client_program };
            editor.state.set_presenter(self.presenter);
            editor.state.request(options.path.map_or(Action::FindUnsavedWork, Action::OpenPath));
            window::run(editor, device, options.lose_device)
        };
        match outcome {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                writeln!(std::io::stderr(), "error: {error}").ok();
                console.show_failure(self.program.name.unwrap_or("JARVIG"), &error);
                ExitCode::FAILURE
            }
        }
    }
}

fn start_logging() -> Log {
    let log = Log::default();
    let terminal = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(log_has_colors())
        .with_target(false)
        .log_internal_errors(false);
    // winit logs warnings on any X server that runs without a desktop.
    let wanted = Targets::new().with_default(LevelFilter::INFO).with_target("winit", LevelFilter::ERROR);
    // This fails only if the game has set a subscriber, which is then the one to use.
    tracing_subscriber::registry().with(wanted).with(terminal).with(log.clone()).try_init().ok();
    log
}
