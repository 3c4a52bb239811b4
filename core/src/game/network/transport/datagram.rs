//! The clear part of a netcode datagram. `renetcode` panics on some lengths and sequences, so they are checked here.

use renetcode::NETCODE_MAX_PAYLOAD_BYTES;

use super::token::{NETCODE_VERSION, PROTOCOL_ID};
use super::traffic::Refusal;

const TAG_BYTES: usize = 16;
const LONGEST_SEQUENCE_BYTES: usize = 8;
const LONGEST_BYTES: usize = 1 + LONGEST_SEQUENCE_BYTES + NETCODE_MAX_PAYLOAD_BYTES + TAG_BYTES;
/// Longer than any datagram of ours, so that an oversized one shows.
pub(super) const BUFFER_BYTES: usize = 2048;
const REQUEST_BYTES: usize = 1078;
const CHALLENGE_BYTES: usize = 308;
const KEEP_ALIVE_BYTES: usize = 8;
/// No connection lasts this many datagrams, and sums with a smaller number cannot overflow.
const SEQUENCE_END: u64 = 1 << 62;

/// Tells tokens apart. Both parts are authenticated when the token is opened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TokenId {
    pub expiry: u64,
    pub tag: [u8; TAG_BYTES],
}

/// What a datagram claims to be.
#[derive(Clone, Copy)]
pub(super) enum Datagram {
    Request(TokenId),
    Denial,
    Challenge,
    Response,
    KeepAlive,
    Payload { sequence: u64 },
    Disconnect,
}

pub(super) fn classify(bytes: &[u8]) -> Result<Datagram, Refusal> {
    if bytes.len() > LONGEST_BYTES {
        return Err(Refusal::Oversized);
    }
    let kind = match bytes {
        [0, rest @ ..] if bytes.len() == REQUEST_BYTES => request(rest),
        [prefix, rest @ ..] => sealed(prefix & 0xf, usize::from(prefix >> 4), rest),
        [] => None,
    };
    kind.ok_or(Refusal::Garbage)
}

fn request(bytes: &[u8]) -> Option<Datagram> {
    let rest = bytes.strip_prefix(NETCODE_VERSION)?.strip_prefix(&PROTOCOL_ID.to_le_bytes())?;
    Some(Datagram::Request(TokenId { expiry: u64::from_le_bytes(*rest.first_chunk()?), tag: *rest.last_chunk()? }))
}

fn sealed(kind: u8, sequence_bytes: usize, bytes: &[u8]) -> Option<Datagram> {
    let mut sequence = [0; LONGEST_SEQUENCE_BYTES];
    sequence.get_mut(..sequence_bytes)?.copy_from_slice(bytes.get(..sequence_bytes)?);
    let sequence = Some(u64::from_le_bytes(sequence)).filter(|&it| it < SEQUENCE_END)?;
    match (kind, bytes.len().checked_sub(sequence_bytes + TAG_BYTES)?) {
        (1, 0) => Some(Datagram::Denial),
        (2, CHALLENGE_BYTES) => Some(Datagram::Challenge),
        (3, CHALLENGE_BYTES) => Some(Datagram::Response),
        (4, KEEP_ALIVE_BYTES) => Some(Datagram::KeepAlive),
        (5, _) => Some(Datagram::Payload { sequence }),
        (6, 0) => Some(Datagram::Disconnect),
        _ => None,
    }
}
