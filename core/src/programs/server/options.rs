//! The server's arguments, and the one variable that it takes from the environment.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Parser, value_parser};
use tracing::level_filters::LevelFilter;

use super::console::HELP;
use crate::format::text::quoted;
use crate::game::network::transport::parse_address;
use crate::limits::{CLIENT_BYTES_PER_SECOND, CLIENT_RATES, DEFAULT_REMOTE_PLAYERS, REMOTE_PLAYERS};
use crate::programs::usage::{parse_seconds, parse_server};
use crate::world::players::{Join, PawnKind};

const PLAYERS_HEADING: &str = "Serving players";
const OPERATING_HEADING: &str = "Operating";
const AGONES_PORT: &str = "AGONES_SDK_HTTP_PORT";

/// Runs a level with no window and no GPU.
#[derive(Parser)]
#[command(name = "jarvig-server", version, after_help = format!("On standard input it takes these {}.", HELP))]
#[command(group = ArgGroup::new("access").args(["key", "open"]).requires("listen"))]
pub struct Options {
    /// A project file, its folder, or a level
    pub path: PathBuf,
    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Step as fast as possible, not sixty times a second
    #[arg(long)]
    pub unpaced: bool,
    /// The seed of the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Give players this pawn, and not the one that the project's settings name
    #[arg(long, value_name = "PAWN", ignore_case = true)]
    pub pawn: Option<PawnKind>,
    /// Let one player join, who follows this script of JSON lines, such as {"tick": 30, "Move": [0, 1]}
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Record the run in this file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Run a recording again, and exit with 1 if the run differs from it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "record", "pawn", "input"])]
    pub replay: Option<PathBuf>,
    /// Show where the entity of this name is, in the status. Can be given more than once
    #[arg(long, value_name = "NAME")]
    pub watch: Vec<String>,
    /// Keep the game's saved games in this folder, and not in the user's own
    #[arg(long, value_name = "DIR", conflicts_with = "replay")]
    pub saves: Option<PathBuf>,
    /// Write the game's component types into the project, for the stock editor and commands, and exit
    #[arg(long, conflicts_with_all = ["ticks", "record", "replay", "input", "listen", "metrics"])]
    pub write_types: bool,
    /// Answer the console in JSON, and end with the status as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Write the log as one JSON object a line
    #[arg(long)]
    pub log_json: bool,
    /// What to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log_level: LevelFilter,
    /// Serve players on this UDP address, such as 0.0.0.0:7777. It needs --key or --open
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address, help_heading = PLAYERS_HEADING)]
    #[arg(conflicts_with_all = ["replay", "unpaced"])]
    pub listen: Option<SocketAddr>,
    /// Admit those who have a token made with this key, which `jarvig token --new-key FILE` makes
    #[arg(long, value_name = "FILE", help_heading = PLAYERS_HEADING)]
    pub key: Option<PathBuf>,
    /// Admit anyone who can reach the address
    #[arg(long, help_heading = PLAYERS_HEADING)]
    pub open: bool,
    /// The address that tokens name. By default it is the one that Agones gives, or else the one listened on
    #[arg(long, value_name = "ADDRESS", value_parser = parse_public_address, requires = "listen")]
    #[arg(help_heading = PLAYERS_HEADING)]
    pub public_address: Option<SocketAddr>,
    /// The most players that can be connected at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_REMOTE_PLAYERS as u32, requires = "listen")]
    #[arg(value_parser = value_parser!(u32).range(1..=REMOTE_PLAYERS as i64), help_heading = PLAYERS_HEADING)]
    pub max_players: u32,
    /// The most bytes a second that are sent to each player
    #[arg(long, value_name = "BYTES", default_value_t = CLIENT_BYTES_PER_SECOND, requires = "listen")]
    #[arg(value_parser = value_parser!(u32).range(i64::from(*CLIENT_RATES.start())..=i64::from(*CLIENT_RATES.end())))]
    #[arg(help_heading = PLAYERS_HEADING)]
    pub client_rate: u32,
    /// Answer GET /metrics and /healthz on this TCP address, such as 127.0.0.1:9100
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address, help_heading = OPERATING_HEADING)]
    pub metrics: Option<SocketAddr>,
    /// A step that takes this long has hung: it is logged, and the server is unhealthy
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = |text: &str| parse_seconds(text, 0.1))]
    #[arg(help_heading = OPERATING_HEADING)]
    pub stall_seconds: Duration,
    /// With Agones, shut down once the server is allocated and has had no player for this long. 0 means never
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = |text: &str| parse_seconds(text, 0.0))]
    #[arg(help_heading = OPERATING_HEADING)]
    pub empty_seconds: Duration,
    /// The port of Agones's sidecar, which the environment gives.
    #[arg(skip)]
    pub agones_port: Option<u16>,
}

impl Options {
    /// How a player joins.
    pub fn join(&self) -> Join {
        self.pawn.map_or_else(Join::default, |pawn| Join::default().pawn(pawn))
    }

    /// Reads the environment, and checks what clap cannot. The error is a usage error.
    pub fn complete(&mut self) -> Result<(), String> {
        if let Some(port) = std::env::var_os(AGONES_PORT).filter(|port| !port.is_empty() && !self.write_types) {
            let port = port.to_string_lossy();
            let number = port.trim().parse().ok().filter(|&number| number != 0);
            self.agones_port =
                Some(number.ok_or_else(|| format!("{AGONES_PORT} is {}, and not a port", quoted(&port)))?);
        }
        let Some(listen) = self.listen else { return Ok(()) };
        if self.key.is_none() && !self.open {
            return Err("--listen needs --key FILE, to admit those who have a token, or --open, to admit anyone".into());
        }
        let is_named = self.public_address.is_some() || self.agones_port.is_some();
        if self.key.is_some() && listen.ip().is_unspecified() && !is_named {
            let cause = "a token names the address that players connect to";
            return Err(format!("{cause}, and {listen} is not one; give it with --public-address ADDRESS"));
        }
        Ok(())
    }
}

fn parse_public_address(text: &str) -> Result<SocketAddr, String> {
    let address = parse_server(text)?;
    if address.ip().is_unspecified() {
        return Err("no player can connect to that; give the address and the port that they reach from outside".into());
    }
    Ok(address)
}
