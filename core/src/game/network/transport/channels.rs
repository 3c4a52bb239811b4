//! One end of a connection's channels: messages in and payloads out, and the reverse.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use renetcode::NETCODE_MAX_PAYLOAD_BYTES;

use super::clock::LONGEST_GAP;
use super::packet::{self, Content, Packet};
use super::round_trip::RoundTrip;

/// The longest message on [`Channel::Latest`], and the longest of any kind that a client sends.
pub const LATEST_BYTES: usize = 1150;
/// The longest reliable message that a server sends.
const SERVER_MESSAGE_BYTES: usize = 32 << 10;
/// A reliable message goes in pieces, each of which ends with one of these bytes.
const LAST_PIECE: u8 = 0;
const MORE_PIECES: u8 = 1;
/// Packets share a payload up to this length. With every header, it then fits the 1,280 bytes that any path carries.
const SHARED_PAYLOAD_BYTES: usize = 1210;
/// A message is sent again once its acknowledgement is overdue, but within these bounds.
const SOONEST_RESEND: Duration = Duration::from_millis(80);
const LATEST_RESEND: Duration = Duration::from_millis(250);
/// With nothing else to send for this long, an empty payload shows that this end is alive.
const HEARTBEAT: Duration = Duration::from_millis(250);
const MALFORMED: &str = "a packet was malformed";

/// How a message travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Reliable and ordered, both ways.
    Control,
    /// Reliable and ordered, to the client.
    World,
    /// Unreliable, both ways.
    Latest,
}

/// What one direction carries.
pub(super) struct Direction {
    /// Earlier ones go first when a flush has no room for all.
    channels: &'static [Channel],
    message_bytes: usize,
    flush_bytes: u64,
    /// The most bytes on one channel that the sender keeps until they are acknowledged.
    backlog_bytes: usize,
    /// The most bytes, and pieces, on one channel that the receiver keeps while an earlier piece is missing.
    early_bytes: usize,
    early_pieces: u64,
}

const TO_SERVER: Direction = Direction {
    channels: &[Channel::Latest, Channel::Control],
    message_bytes: LATEST_BYTES,
    flush_bytes: 6 << 10,
    backlog_bytes: 64 << 10,
    early_bytes: 512 << 10,
    early_pieces: 16 << 10,
};

const TO_CLIENT: Direction = Direction {
    channels: &[Channel::Latest, Channel::Control, Channel::World],
    message_bytes: SERVER_MESSAGE_BYTES,
    flush_bytes: 48 << 10,
    backlog_bytes: 1 << 20,
    early_bytes: 8 << 20,
    early_pieces: 128 << 10,
};

impl Direction {
    fn configure(&self, max_memory_usage_bytes: usize) -> Vec<ChannelConfig> {
        let configure = |&channel: &Channel| {
            let reliable = SendType::ReliableOrdered { resend_time: SOONEST_RESEND };
            let send_type = if channel == Channel::Latest { SendType::Unreliable } else { reliable };
            ChannelConfig { channel_id: channel as u8, max_memory_usage_bytes, send_type }
        };
        self.channels.iter().map(configure).collect()
    }
}

/// What has arrived on a reliable channel.
#[derive(Default)]
struct Arrived {
    pieces: u64,
    unfinished: Vec<u8>,
}

pub(super) struct Channels {
    renet: RenetClient,
    outward: &'static Direction,
    inward: &'static Direction,
    /// For Control and World.
    arrived: [Arrived; 2],
    round_trip: RoundTrip,
    now: Duration,
    last_sent: Option<Duration>,
    fault: Option<String>,
}

impl Channels {
    pub fn of_server(now: Duration) -> Self {
        Self::new(&TO_CLIENT, &TO_SERVER, now)
    }

    pub fn of_client(now: Duration) -> Self {
        Self::new(&TO_SERVER, &TO_CLIENT, now)
    }

    fn new(outward: &'static Direction, inward: &'static Direction, now: Duration) -> Self {
        // Both ends of `renet` are alike, but for which list they send on.
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: outward.flush_bytes,
            client_channels_config: outward.configure(outward.backlog_bytes),
            server_channels_config: inward.configure(inward.early_bytes),
        });
        renet.set_connected();
        let (arrived, round_trip) = Default::default();
        Self { renet, outward, inward, arrived, round_trip, now, last_sent: None, fault: None }
    }

    /// Why the connection cannot go on.
    pub fn fault(&self) -> Option<String> {
        self.fault.clone().or_else(|| self.renet.disconnect_reason().map(|reason| reason.to_string()))
    }

    fn fail(&mut self, fault: &str) {
        self.fault.get_or_insert_with(|| fault.to_owned());
        self.renet.disconnect();
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.get()
    }

    pub fn unacknowledged_bytes(&self, channel: Channel) -> usize {
        if !self.outward.channels.contains(&channel) {
            return 0;
        }
        self.outward.backlog_bytes - self.renet.channel_available_memory(channel as u8)
    }

    pub fn has_room(&self, channel: Channel, bytes: usize) -> bool {
        bytes <= self.outward.message_bytes
            && self.unacknowledged_bytes(channel) + bytes + bytes.div_ceil(LATEST_BYTES).max(1)
                <= self.outward.backlog_bytes
    }

    pub fn send(&mut self, channel: Channel, message: Vec<u8>) {
        let longest = if channel == Channel::Latest { LATEST_BYTES } else { self.outward.message_bytes };
        if message.len() > longest || !self.outward.channels.contains(&channel) {
            self.fail(&format!("a message of {} bytes does not fit the channel {channel:?}", message.len()));
        } else if channel == Channel::Latest {
            self.renet.send_message(channel as u8, message);
        } else if self.has_room(channel, message.len()) {
            let mut rest = message.as_slice();
            while let Some(piece) = rest.split_off(..LATEST_BYTES.min(rest.len())) {
                let mark = if rest.is_empty() { LAST_PIECE } else { MORE_PIECES };
                self.renet.send_message(channel as u8, [piece, &[mark]].concat());
                if mark == LAST_PIECE {
                    break;
                }
            }
        } else {
            self.fail("too many messages were waiting to be acknowledged");
        }
    }

    /// `renet` resends after a fixed time. Its clock is slowed so that this time follows the round trip.
    fn advance(&mut self, now: Duration) {
        let gap = now.saturating_sub(self.now);
        self.now += gap;
        if gap > LONGEST_GAP {
            self.round_trip.forget_awaited();
        }
        if !gap.is_zero() {
            let overdue = self.round_trip.get().min(LATEST_RESEND).mul_f64(1.25) + SOONEST_RESEND / 2;
            let pace = SOONEST_RESEND.div_duration_f64(overdue.clamp(SOONEST_RESEND, LATEST_RESEND));
            self.renet.update(gap.min(LONGEST_GAP).mul_f64(pace));
        }
    }

    /// The packets of a genuine payload. A malformed one is a [`fault`](Self::fault).
    pub fn split<'a>(&mut self, payload: &'a [u8]) -> Option<Vec<Packet<'a>>> {
        let packets = packet::split(payload);
        if packets.is_none() {
            self.fail(MALFORMED);
        }
        packets
    }

    /// Takes in a payload's packets, and delivers the messages that they complete.
    pub fn receive(&mut self, packets: &[Packet], now: Duration, mut deliver: impl FnMut(Channel, Vec<u8>)) {
        self.advance(now);
        for packet in packets {
            match packet.content {
                Content::Acknowledgement { highest_sequence } => self.round_trip.acknowledged(highest_sequence, now),
                Content::Reliable { channel, highest_id } => {
                    let next_id = self.arrived.get(usize::from(channel)).map_or(0, |it| it.pieces);
                    if highest_id > next_id + self.inward.early_pieces {
                        return self.fail("a message came too far ahead of its turn");
                    }
                }
                Content::Unreliable => {}
            }
            self.renet.process_packet(packet.bytes);
        }
        for &channel in self.inward.channels.iter().rev() {
            while let Some(piece) = self.renet.receive_message(channel as u8) {
                match self.assemble(channel, &piece) {
                    Ok(Some(message)) => deliver(channel, message),
                    Ok(None) => {}
                    Err(fault) => return self.fail(fault),
                }
            }
        }
    }

    fn assemble(&mut self, channel: Channel, piece: &[u8]) -> Result<Option<Vec<u8>>, &'static str> {
        const TOO_LONG: &str = "a message was too long";
        let Some(arrived) = self.arrived.get_mut(channel as usize) else {
            return if piece.len() > LATEST_BYTES { Err(TOO_LONG) } else { Ok(Some(piece.to_vec())) };
        };
        let (&mark, content) = piece.split_last().ok_or(MALFORMED)?;
        if arrived.unfinished.len() + content.len() > self.inward.message_bytes {
            return Err(TOO_LONG);
        }
        arrived.pieces += 1;
        arrived.unfinished.extend_from_slice(content);
        match mark {
            LAST_PIECE => Ok(Some(std::mem::take(&mut arrived.unfinished))),
            MORE_PIECES => Ok(None),
            _ => Err(MALFORMED),
        }
    }

    /// An empty payload, if one is due.
    pub fn heartbeat(&mut self, now: Duration) -> Option<Vec<u8>> {
        let is_due = self.last_sent.is_none_or(|last| now.saturating_sub(last) >= HEARTBEAT);
        is_due.then(|| {
            self.last_sent = Some(now);
            Vec::new()
        })
    }

    /// The payloads to send now. They are few, since each costs a system call.
    pub fn flush(&mut self, now: Duration) -> Vec<Vec<u8>> {
        self.advance(now);
        let serialized = self.renet.get_packets_to_send();
        // Only a peer that scatters its sequences can make an acknowledgement this long.
        if serialized.iter().any(|bytes| bytes.len() > NETCODE_MAX_PAYLOAD_BYTES) {
            self.fail("packets came too far out of order");
            return Vec::new();
        }
        let packets: Vec<Packet> = serialized.iter().filter_map(|bytes| packet::first(bytes)).collect();
        if let Some(last) = packets.last() {
            self.round_trip.sent(last.sequence, now);
        }
        let mut payloads = pack(&packets);
        if payloads.is_empty() {
            payloads.extend(self.heartbeat(now));
        } else {
            self.last_sent = Some(now);
        }
        payloads
    }
}

/// Unreliable packets keep their order. The others fill the first gap that is large enough.
fn pack(packets: &[Packet]) -> Vec<Vec<u8>> {
    let mut payloads: Vec<Vec<u8>> = Vec::new();
    for packet in packets {
        let closed = if packet.content == Content::Unreliable { payloads.len().saturating_sub(1) } else { 0 };
        match payloads[closed..].iter_mut().find(|it| it.len() + packet.bytes.len() <= SHARED_PAYLOAD_BYTES) {
            Some(payload) => payload.extend_from_slice(packet.bytes),
            None => payloads.push(packet.bytes.to_vec()),
        }
    }
    payloads
}
