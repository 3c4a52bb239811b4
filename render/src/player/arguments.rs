//! The command line of `jarvig-player`.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use jarvig_core::internal::cli::{parse_percent, parse_server, parse_size};
use jarvig_core::internal::input::{InputMap, InputScript};
use jarvig_core::internal::network::Conditions;
use jarvig_core::internal::project::project_in;
use jarvig_core::{PawnKind, Problem, Problems};

use super::desktop::Tile;
use crate::cli::arguments::quality;
use crate::frame::Quality;

/// No device draws a wider or higher picture.
const MAX_WINDOW_SIDE: u32 = 16_384;
/// The most latency that can be simulated, in milliseconds.
const MAX_LATENCY_MS: u32 = 2000;

/// Plays a level in a window.
#[derive(Default, Parser)]
#[command(name = "jarvig-player", version, after_help = "Escape frees the mouse, and F11 switches to full screen.")]
pub(super) struct Arguments {
    /// A project file, its folder, or a level [default: the project beside this program]
    path: Option<PathBuf>,
    /// Join the game of the server at this host and port. PATH must be the server's project or level
    #[arg(long, value_name = "ADDRESS", value_parser = parse_server)]
    #[arg(conflicts_with_all = ["pawn", "seed", "record", "saves"])]
    pub connect: Option<SocketAddr>,
    /// The connect token for a server that has a key, from `jarvig token`
    #[arg(long, value_name = "FILE", requires = "connect")]
    pub token: Option<PathBuf>,
    /// The name that the other players see
    #[arg(long, value_name = "NAME", requires = "connect")]
    pub name: Option<String>,
    /// Simulate a slow network: add this many milliseconds to the round trip
    #[arg(long, value_name = "MS", requires = "connect")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_LATENCY_MS)))]
    pub latency: Option<u32>,
    /// Simulate a bad network: drop this percentage of the packets, each way
    #[arg(long, value_name = "PERCENT", requires = "connect", value_parser = parse_percent)]
    pub loss: Option<f64>,
    /// Play as this pawn, and not the one that the project's settings name
    #[arg(long, value_name = "PAWN", ignore_case = true)]
    pub pawn: Option<PawnKind>,
    /// Exit after presenting this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Begin in full screen
    #[arg(long)]
    pub fullscreen: bool,
    /// The window's width and height in pixels [default: 1280x720, scaled for the display]
    #[arg(long, value_name = "WxH", value_parser = window_size)]
    pub size: Option<[u32; 2]>,
    /// The lighting: high has global illumination and reflections, and low is faster [default: high, or the game's choice]
    #[arg(long, ignore_case = true, value_parser = quality())]
    pub quality: Option<Quality>,
    /// Show each frame at once, without waiting for the display
    #[arg(long)]
    pub no_vsync: bool,
    /// The seed of the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Record the run in this file, for the server's --replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Follow this script of JSON lines, and not the keyboard, mouse or gamepad
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Keep the game's saved games in this folder, and not in the user's own
    #[arg(long, value_name = "DIR")]
    pub saves: Option<PathBuf>,
    /// The Vulkan device: its number, or part of its name
    #[arg(long)]
    pub device: Option<String>,
    /// For tests: the first device is lost after its first frame
    #[arg(long, hide = true)]
    pub lose_device: bool,
    /// Set for the windows that the editor opens.
    #[arg(skip)]
    pub tile: Option<Tile>,
}

impl Arguments {
    /// What to play: the path that was given, or else the one project in the program's folder.
    pub fn path(&self) -> Result<PathBuf, Problems> {
        if let Some(path) = &self.path {
            return Ok(path.clone());
        }
        let help = "name a project or a level to play";
        let program = std::env::current_exe().and_then(std::fs::canonicalize).map_err(|cause| {
            Problem::error(format!("the folder of this program cannot be found: {cause}")).with_help(help)
        })?;
        let folder = program.parent().unwrap_or(Path::new("."));
        let none = || Problem::error("there is no project beside this program").with_help(help).in_file(folder).into();
        project_in(folder)?.ok_or_else(none)
    }

    pub fn script(&self, bindings: &InputMap) -> Result<Option<InputScript>, Problems> {
        self.input.as_deref().map(|path| InputScript::open(path, bindings)).transpose()
    }

    /// The network to simulate.
    pub fn conditions(&self) -> Conditions {
        let latency = Duration::from_millis(self.latency.unwrap_or(0).into()) / 2;
        let loss = self.loss.unwrap_or(0.0) / 100.0;
        Conditions { latency, loss, ..Conditions::default() }
    }
}

fn window_size(text: &str) -> Result<[u32; 2], String> {
    let size = parse_size(text)?;
    if size.iter().any(|&side| side > MAX_WINDOW_SIDE) {
        return Err(format!("a window's side can be at most {MAX_WINDOW_SIDE} pixels"));
    }
    Ok(size)
}
