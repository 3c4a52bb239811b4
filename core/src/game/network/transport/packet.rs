//! The outline of `renet`'s packets. A datagram's payload is several of them, end to end.
//!
//! Slices are never accepted: `renet` panics on some, and reserves memory for others. Long messages go in pieces.

const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;
const ACKNOWLEDGEMENT: u8 = 4;

/// What a limit of rate counts beside the bytes, for each datagram, and for each packet and message in it.
const DATAGRAM_COST: usize = 512;
const PART_COST: usize = 32;

pub(super) struct Packet<'a> {
    pub bytes: &'a [u8],
    pub sequence: u64,
    pub content: Content,
    messages: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Reliable { channel: u8, highest_id: u64 },
    Unreliable,
    Acknowledgement { highest_sequence: u64 },
}

/// The packets of a payload, unless one is malformed, or is of a kind that we never send.
pub(super) fn split(mut payload: &[u8]) -> Option<Vec<Packet<'_>>> {
    let mut packets = Vec::new();
    while !payload.is_empty() {
        let packet = first(payload)?;
        payload = &payload[packet.bytes.len()..];
        packets.push(packet);
    }
    Some(packets)
}

/// The work of receiving a datagram with these packets, in bytes.
pub(super) fn cost(packets: &[Packet]) -> usize {
    DATAGRAM_COST + packets.iter().map(|it| it.bytes.len() + PART_COST * (1 + it.messages)).sum::<usize>()
}

pub(super) fn first(payload: &[u8]) -> Option<Packet<'_>> {
    let mut reader = Reader(payload);
    let kind = reader.byte()?;
    let sequence = reader.number()?;
    let mut messages = 0;
    let content = match kind {
        RELIABLE | UNRELIABLE => {
            let channel = reader.byte()?;
            messages = usize::from(u16::from_be_bytes([reader.byte()?, reader.byte()?]));
            let mut highest_id = 0;
            for _ in 0..messages {
                if kind == RELIABLE {
                    highest_id = highest_id.max(reader.number()?);
                }
                let length = reader.number()?;
                reader.take(usize::try_from(length).ok()?)?;
            }
            if kind == RELIABLE { Content::Reliable { channel, highest_id } } else { Content::Unreliable }
        }
        ACKNOWLEDGEMENT => {
            let highest_sequence = reader.number()?;
            let _first_range_length = reader.number()?;
            let further_ranges = reader.number()?;
            // Each has a gap and a length.
            for _ in 0..2 * further_ranges {
                reader.number()?;
            }
            Content::Acknowledgement { highest_sequence }
        }
        _ => return None,
    };
    Some(Packet { bytes: &payload[..payload.len() - reader.0.len()], sequence, content, messages })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A variable-length integer of QUIC, below 2^62: the top two bits give its length.
    fn number(&mut self) -> Option<u64> {
        let first = self.byte()?;
        let rest = self.take((1 << (first >> 6)) - 1)?;
        Some(rest.iter().fold(u64::from(first & 0x3f), |number, &byte| number << 8 | u64::from(byte)))
    }
}
