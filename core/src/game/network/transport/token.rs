//! Connect tokens, in the layout of netcode 1.02. `docs/tokens.md` describes it.

use std::fmt;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use renetcode::{ConnectToken, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use super::key::KEY_DIGITS;
use super::{Key, secret_file};
use crate::format::problem::{Problem, Problems};
use crate::limits;

/// Marks tokens and datagrams as JARVIG's. Versions are compared once connected, where a refusal can give its reason.
pub const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"JARVIG\0\0");
pub(super) const NETCODE_VERSION: &[u8; 13] = b"NETCODE 1.02\0";
/// `renetcode` writes a client's id before the standard's layout.
const CLIENT_ID_BYTES: usize = 8;
/// The standard pads a token to this length.
const PADDED_BYTES: usize = 2048;
/// Starts the user data that holds a pass. A matchmaker's own user data is thus not taken for one.
const PASS_MARK: &[u8; 8] = b"JARVPASS";
const HELP: &str = "`jarvig token --key FILE --server ADDRESS` prints a token";

/// A secret that a server seals in a token, to know its bearer again. It is never 0.
pub type Pass = u128;

/// Lets one client connect to one server, once, until it expires. `Debug` shows nothing of it.
#[derive(Clone)]
pub struct Token(pub(super) Box<ConnectToken>);

impl Token {
    /// A token for the server whose public address is `server`. `now` is the time since the Unix epoch.
    pub fn issue(key: &Key, server: SocketAddr, now: Duration, lifetime: Duration) -> Self {
        Self::sealing(None, key, server, now, lifetime)
    }

    /// What a client with no token presents to an open server. It never expires, so their clocks need not agree.
    pub(super) fn knock(server: SocketAddr) -> Self {
        Self::issue(&Key::OPEN, server, Duration::ZERO, Duration::MAX)
    }

    pub(super) fn sealing(pass: Option<Pass>, key: &Key, server: SocketAddr, now: Duration, life: Duration) -> Self {
        let mut user_data = [0; NETCODE_USER_DATA_BYTES];
        if let Some(pass) = pass {
            let sealed = [&PASS_MARK[..], &pass.to_le_bytes()].concat();
            user_data[..sealed.len()].copy_from_slice(&sealed);
        }
        // Times are whole seconds. Rounding up makes the lifetime a least one.
        let end = now.saturating_add(life);
        let is_rounded_up = !life.is_zero() && end.subsec_nanos() > 0;
        let seconds = end.as_secs().saturating_add(is_rounded_up.into()) - now.as_secs();
        let id = u64::from_le_bytes(generate_random_bytes());
        let timeout = limits::SILENCE_SECONDS as i32;
        let token =
            ConnectToken::generate(now, PROTOCOL_ID, seconds, id, timeout, vec![server], Some(&user_data), &key.0);
        Self(Box::new(token.expect("a token has room for one address")))
    }

    /// When it expires, since the Unix epoch.
    pub fn expiry(&self) -> Duration {
        Duration::from_secs(self.0.expire_timestamp)
    }

    /// The first server that it names.
    pub fn server(&self) -> SocketAddr {
        self.0.server_addresses[0].expect("a token with no address is refused when it is read")
    }

    /// Reads a token file.
    pub fn read(path: &Path) -> Result<Self, Problems> {
        Self::parse(&secret_file::read(path)?).map_err(|problems| problems.in_file(path))
    }

    /// Reads the text of a token file: Base64, of either alphabet, with or without padding.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        let refuse = |message: String| Problems::from(Problem::error(message).with_help(HELP));
        let is_digit = |it: char| it.is_ascii_alphanumeric() || matches!(it, '+' | '/' | '-' | '_' | '=');
        let digits = secret_file::digits(bytes, "token", "Base64", is_digit).map_err(refuse)?;
        if digits.len() == KEY_DIGITS && digits.chars().all(|it| it.is_ascii_hexdigit()) {
            return Err(refuse("this is a server's key, and not a token".to_owned()));
        }
        let digits = digits.trim_end_matches('=').replace('-', "+").replace('_', "/");
        let bytes = STANDARD_NO_PAD.decode(digits).map_err(|_| "this is not one whole token".to_owned());
        bytes.and_then(|bytes| Self::from_bytes(&bytes)).map_err(refuse)
    }

    /// The text of a token file, on one line.
    pub fn to_text(&self) -> String {
        STANDARD.encode(self.to_bytes())
    }

    /// The standard's layout, without its padding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes).expect("writing to memory cannot fail");
        bytes.split_off(CLIENT_ID_BYTES)
    }

    /// Reads the standard's layout, padded or not, or `renetcode`'s.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let starts = [Some(bytes), bytes.get(CLIENT_ID_BYTES..)];
        let standard = starts.into_iter().flatten().find(|it| it.starts_with(NETCODE_VERSION));
        let standard = standard.ok_or("this is not a token: it does not start as one of netcode 1.02 does")?;
        let with_id = [&[0; CLIENT_ID_BYTES], standard].concat();
        let mut rest = with_id.as_slice();
        let token = ConnectToken::read(&mut rest).map_err(|_| "the token is cut off or damaged")?;
        let fault = if standard.len() > PADDED_BYTES || rest.iter().any(|&byte| byte != 0) {
            "something follows the token"
        } else if token.protocol_id != PROTOCOL_ID {
            "the token is not for a JARVIG server: it has another protocol id"
        } else if token.server_addresses[0].is_none() {
            "the token names no server"
        } else if token.expire_timestamp < token.create_timestamp {
            "the token expires before it was made"
        } else {
            return Ok(Self(Box::new(token)));
        };
        Err(fault.to_owned())
    }
}

/// The pass in a token's user data.
pub(super) fn pass_in(user_data: &[u8]) -> Option<Pass> {
    let bytes = user_data.strip_prefix(PASS_MARK)?.first_chunk()?;
    Some(Pass::from_le_bytes(*bytes)).filter(|&pass| pass != 0)
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}
