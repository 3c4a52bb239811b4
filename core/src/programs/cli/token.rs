//! `jarvig token`.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::{Outcome, Status};
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::game::network::transport::{Key, Token, WallClock};
use crate::programs::output::{print_json, print_lines, print_message, print_problems};
use crate::programs::usage::parse_server;

/// A server remembers a used token until it expires.
const LONGEST_LIFETIME_SECONDS: u64 = 366 * 24 * 60 * 60;

#[derive(clap::Args)]
#[command(override_usage = "jarvig token --key <FILE> --server <ADDRESS> [--lifetime <SECONDS>]\n       \
                            jarvig token --new-key <FILE>")]
pub struct Arguments {
    /// Make a key, in a new file that only you can read
    #[arg(long, value_name = "FILE", conflicts_with_all = ["key", "server", "lifetime"])]
    new_key: Option<PathBuf>,
    /// The server's key
    #[arg(long, value_name = "FILE", required_unless_present = "new_key")]
    key: Option<PathBuf>,
    /// The server's public address, as HOST:PORT
    #[arg(long, value_name = "ADDRESS", required_unless_present = "new_key", value_parser = parse_server)]
    server: Option<SocketAddr>,
    /// How long the token can wait to be used. A player who has connected stays
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=LONGEST_LIFETIME_SECONDS))]
    lifetime: u64,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    match arguments {
        Arguments { new_key: Some(path), .. } => {
            Key::random().write_new(path)?;
            print_message(format_args!("Made the key {}. Keep it secret, and out of git.", printable_path(path)));
            if json {
                print_json(&json!({ "key_file": path.to_string_lossy() }))?;
            }
        }
        Arguments { key: Some(path), server: Some(server), lifetime, .. } => {
            let token = Token::issue(&read_key(path)?, *server, WallClock::new().now(), Duration::from_secs(*lifetime));
            if json {
                let expires = token.expiry().as_secs();
                print_json(&json!({ "token": token.to_text(), "server": server.to_string(), "expires": expires }))?;
            } else {
                print_lines([token.to_text()])?;
            }
        }
        _ => return Ok(Status::Usage),
    }
    Ok(Status::Success)
}

/// Reads a key, and prints a warning if its file is not private.
pub fn read_key(path: &Path) -> Result<Key, Problems> {
    let key = Key::read(path)?;
    print_problems(&Key::exposure(path));
    Ok(key)
}
