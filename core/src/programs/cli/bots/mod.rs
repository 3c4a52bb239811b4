//! `jarvig bots`: real clients that wander, to load a server.

mod bot;
mod tally;
mod wanderer;

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::bot::{Bot, Plan};
use self::tally::Tally;
use super::token::{parse_server, read_key};
use super::{Outcome, Status};
use crate::content::project::{Level, is_project};
use crate::game::application::FIXED_STEP;
use crate::game::network::Levels;
use crate::game::network::transport::{Conditions, WallClock};
use crate::limits;
use crate::programs::exit::FAILED;
use crate::programs::output::{print_json, print_lines};
use crate::programs::server::input::on_stop_signal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project or level that the server runs
    path: PathBuf,
    /// The server, as HOST:PORT
    #[arg(long, value_name = "ADDRESS", value_parser = parse_server)]
    connect: SocketAddr,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=limits::PLAYERS as u64))]
    count: u64,
    /// Leave after this long, connecting included [default: at Ctrl+C]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// The server's key, with which the bots issue their own tokens
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The address for those tokens, if it is not the one to connect to
    #[arg(long, value_name = "ADDRESS", requires = "key", value_parser = parse_server)]
    public_address: Option<SocketAddr>,
    /// Have each bot leave, and join as a new player, after about this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    rejoin: Option<Duration>,
    /// Delay every datagram by this many milliseconds, each way
    #[arg(long, value_name = "MS", default_value = "0", value_parser = parse_milliseconds)]
    latency: Duration,
    /// Delay each by up to this many milliseconds more
    #[arg(long, value_name = "MS", default_value = "0", value_parser = parse_milliseconds)]
    jitter: Duration,
    /// Lose this share of the datagrams, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent)]
    loss: f64,
    /// Chooses how the bots wander
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Default)]
struct Signals {
    are_heeded: AtomicBool,
    has_come: AtomicBool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let signals = Arc::new(Signals::default());
    let for_handler = signals.clone();
    on_stop_signal(move || {
        // While the level loads there is nobody to take leave of.
        if !for_handler.are_heeded.load(Ordering::Relaxed) {
            std::process::exit(FAILED.into());
        }
        for_handler.has_come.store(true, Ordering::Relaxed);
    });
    let &Arguments { connect, latency, jitter, loss, .. } = arguments;
    let plan = Plan {
        key: arguments.key.as_deref().map(read_key).transpose()?,
        levels: Levels::new(Level::open(&arguments.path)?, is_project(&arguments.path)),
        server: connect,
        public_address: arguments.public_address.unwrap_or(connect),
        conditions: Conditions { latency, jitter, loss, duplication: 0.0 },
        rejoin: arguments.rejoin,
    };
    signals.are_heeded.store(true, Ordering::Relaxed);
    let tally = play(&plan, arguments, &signals.has_come);
    tally.print_failures();
    if json {
        print_json(&tally.json())?;
    } else {
        print_lines(tally.lines(arguments.count))?;
    }
    Ok(Status::success_if(tally.connected == arguments.count && tally.dropped == 0))
}

fn play(plan: &Plan, arguments: &Arguments, must_stop: &AtomicBool) -> Tally {
    let clock = WallClock::new();
    let start = clock.now();
    let end = arguments.seconds.map_or(Duration::MAX, |seconds| start + seconds);
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    let mut bots: Vec<Bot> = (1..=arguments.count).map(|number| Bot::new(number, random.fork(), start)).collect();
    let mut tally = Tally::default();
    let mut next_round = start;
    while !must_stop.load(Ordering::Relaxed) && clock.now() < end && !bots.iter().all(Bot::has_given_up) {
        for bot in &mut bots {
            bot.update(plan, clock.now(), &mut tally);
        }
        next_round = (next_round + FIXED_STEP).max(clock.now());
        std::thread::sleep(next_round.min(end).saturating_sub(clock.now()));
    }
    let now = clock.now();
    for bot in bots {
        bot.finish(plan, now, &mut tally);
    }
    tally.duration = now - start;
    tally
}

fn parse_number(text: &str, range: RangeInclusive<f64>, unit: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches(unit).trim_end().parse().ok().filter(|number| range.contains(number));
    // Minus zero is in every range that has zero.
    number.map(f64::abs).ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    parse_number(text, 0.01..=1e9, "s").map(Duration::from_secs_f64)
}

fn parse_milliseconds(text: &str) -> Result<Duration, String> {
    parse_number(text, 0.0..=10_000.0, "ms").map(|milliseconds| Duration::from_secs_f64(milliseconds / 1000.0))
}

fn parse_percent(text: &str) -> Result<f64, String> {
    parse_number(text, 0.0..=100.0, "%").map(|percent| percent / 100.0)
}
