//! `jarvig bots`: real clients that wander, to load a server.

mod bot;
mod tally;
mod wanderer;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::bot::{Bot, Plan};
use self::tally::Tally;
use super::token::read_key;
use super::{Outcome, Status};
use crate::content::project::{Level, is_project};
use crate::game::application::FIXED_STEP;
use crate::game::network::Levels;
use crate::game::network::transport::{Conditions, WallClock};
use crate::limits;
use crate::programs::exit::FAILED;
use crate::programs::output::{print_json, print_lines};
use crate::programs::signals::on_stop_signal;
use crate::programs::usage::{parse_milliseconds, parse_percent, parse_seconds, parse_server};

#[derive(clap::Args)]
pub struct Arguments {
    /// The project or level that the server runs
    path: PathBuf,
    /// The server, as HOST:PORT
    #[arg(long, value_name = "ADDRESS", value_parser = parse_server)]
    connect: SocketAddr,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=limits::REMOTE_PLAYERS as u64))]
    count: u64,
    /// Leave after this long, connecting included [default: at Ctrl+C]
    #[arg(long, value_name = "S", value_parser = parse_time)]
    seconds: Option<Duration>,
    /// The server's key, with which the bots issue their own tokens
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The address for those tokens, if it is not the one to connect to
    #[arg(long, value_name = "ADDRESS", requires = "key", value_parser = parse_server)]
    public_address: Option<SocketAddr>,
    /// Have each bot leave, and join as a new player, after about this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_time)]
    rejoin: Option<Duration>,
    /// Add this many milliseconds to the round trip
    #[arg(long, value_name = "MS", default_value = "0", value_parser = parse_delay)]
    latency: Duration,
    /// Delay each datagram by up to this many milliseconds more
    #[arg(long, value_name = "MS", default_value = "0", value_parser = parse_delay)]
    jitter: Duration,
    /// Lose this share of the datagrams, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent)]
    loss: f64,
    /// Chooses how the bots wander
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Arguments {
    /// What each direction gets.
    fn conditions(&self) -> Conditions {
        Conditions { latency: self.latency / 2, jitter: self.jitter, loss: self.loss / 100.0, duplication: 0.0 }
    }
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
    let connect = arguments.connect;
    let plan = Plan {
        key: arguments.key.as_deref().map(read_key).transpose()?,
        levels: Levels::new(Level::open(&arguments.path)?, is_project(&arguments.path)),
        server: connect,
        public_address: arguments.public_address.unwrap_or(connect),
        conditions: arguments.conditions(),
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

fn parse_time(text: &str) -> Result<Duration, String> {
    parse_seconds(text, 0.01)
}

fn parse_delay(text: &str) -> Result<Duration, String> {
    parse_milliseconds(text, 10_000.0)
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    #[test]
    fn the_latency_is_the_round_trips_and_the_loss_is_each_directions() {
        let typed = "bots . --connect 127.0.0.1:7777 --latency 500ms --loss 25%".split(' ');
        let matches = Arguments::augment_args(Command::new("bots")).try_get_matches_from(typed).unwrap();
        let conditions = Arguments::from_arg_matches(&matches).unwrap().conditions();
        assert_eq!((conditions.latency, conditions.loss), (Duration::from_millis(250), 0.25));
    }
}
