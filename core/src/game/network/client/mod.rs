//! The client's side of the network: one connection to a server, and the world that it is sent.
//!
//! `arrivals` turns what comes in into events for the connection's table, and carries out what the rows name. `levels`
//! finds the server's level. A `visit` is the time in one world: its `clock` says which moment to show, and its
//! `prediction` moves the player's own pawn ahead of the server.

mod arrivals;
mod clock;
mod levels;
mod prediction;
mod visit;

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use self::arrivals::Details;
pub use self::levels::Levels;
use self::levels::{Load, Prepared};
use self::visit::Visit;
use super::connection::{CLIENT_END_TABLE, ClientCause, ClientEffect, ClientState, ConnectionRefusal};
use super::protocol::Request;
use super::transport::{Channel, ClientTransport, Conditions, Socket, Token, impaired, udp_to};
use crate::content::project::Level;
use crate::format::binary::to_bytes;
use crate::format::text::printable;
use crate::limits;
use crate::machine::Machine;
use crate::world::RuntimeWorld;
use crate::world::host::{Message, MessageError};
use crate::world::input::Input;
use crate::world::players::PlayerId;

/// How long a server may take to answer at first.
const TIME_TO_CONNECT: Duration = Duration::from_secs(10);

/// Opens a socket. It is called again for each reconnection, since the machine may have another address by then.
pub type Dial = Box<dyn FnMut() -> io::Result<Box<dyn Socket>> + Send>;

/// Dials over UDP, through a simulated network whose faults follow from `seed`.
pub fn udp_dial(server: SocketAddr, conditions: Conditions, seed: u64) -> Dial {
    let mut faults = fastrand::Rng::with_seed(seed);
    Box::new(move || Ok(impaired(udp_to(server)?, conditions, faults.u64(..))))
}

/// Where a client connects to, and as whom.
#[derive(Clone)]
pub struct ClientSettings {
    /// Where to send packets.
    pub server: SocketAddr,
    /// Needed unless the server is open.
    pub token: Option<Token>,
    /// The player's name.
    pub name: String,
    /// The server must have the same.
    pub game_id: String,
    /// A bot joins any game. It has no physics, and its world gets all but the motion of others.
    pub is_bot: bool,
}

impl ClientSettings {
    /// For a player with no name, at an open server.
    pub fn new(server: SocketAddr) -> Self {
        Self { server, token: None, name: String::new(), game_id: String::new(), is_bot: false }
    }
}

/// Why a client has ended. It displays as printable text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClientEnding {
    reason: String,
    is_failure: bool,
}

impl ClientEnding {
    /// False if the player left, or the server shut down.
    pub fn is_failure(&self) -> bool {
        self.is_failure
    }
}

impl std::fmt::Display for ClientEnding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&printable(&self.reason))
    }
}

/// What a client has seen, over all its connections.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClientStatistics {
    /// How long a packet now takes there and back.
    pub round_trip: Duration,
    /// In UDP payloads.
    pub bytes_down: u64,
    /// Those that were not overtaken by a newer one.
    pub snapshots: u64,
    /// How often the server's pawn was more than a millimetre from the predicted one.
    pub corrections: u64,
    /// The furthest that it was.
    pub largest_correction_m: f64,
    /// How often it has dialled again.
    pub reconnections: u64,
}

/// One player's connection to a server. The host calls [`update`](Self::update) once a frame.
pub struct Client {
    machine: Machine<ClientState, ClientCause, ClientEffect, ConnectionRefusal>,
    settings: ClientSettings,
    dial: Dial,
    transport: ClientTransport,
    /// The newest is last.
    tickets: VecDeque<Token>,
    levels: Levels,
    /// A world of the first level, made before connecting so that joining is quick.
    spare: Option<Prepared>,
    load: Option<Load>,
    /// The world that the server last named.
    epoch: Option<u32>,
    /// It stays on the screen while the next is loaded.
    visit: Option<Visit>,
    has_loaded: bool,
    ending: Option<ClientEnding>,
    /// Without the bytes of the present transport.
    statistics: ClientStatistics,
}

impl Client {
    /// Begins to connect. The error is for the player.
    pub fn connect(levels: Levels, settings: ClientSettings, mut dial: Dial, now: Duration) -> Result<Self, String> {
        let socket = dial().map_err(arrivals::no_socket)?;
        Ok(Self {
            machine: Machine::new(CLIENT_END_TABLE, ClientState::Connecting),
            transport: ClientTransport::new(socket, settings.server, settings.token.clone(), TIME_TO_CONNECT, now)?,
            spare: Some(levels.prepare_first(settings.is_bot)?),
            settings,
            dial,
            tickets: VecDeque::new(),
            levels,
            load: None,
            epoch: None,
            visit: None,
            has_loaded: false,
            ending: None,
            statistics: ClientStatistics::default(),
        })
    }

    /// Takes what has arrived, runs the steps that are due, and sends their input. Returns how many ran.
    pub fn update(&mut self, now: Duration, input: impl FnMut() -> Input) -> u32 {
        self.receive(now);
        let is_playing = self.state() == ClientState::Playing;
        let mut steps = 0;
        if let Some(visit) = self.visit.as_mut().filter(|_| is_playing) {
            steps = visit.run_steps(now, input);
            // With no new step too, since the last ones may have been lost while the client waits for the server.
            if let Some(commands) = visit.commands_to_send(now, steps > 0) {
                self.transport.send(Channel::Latest, commands);
            }
        }
        self.flush(now);
        steps
    }

    /// Like [`update`](Self::update), with no steps. Call it from another thread while a frame takes long.
    pub fn keep_alive(&mut self, now: Duration) {
        self.receive(now);
        self.flush(now);
    }

    /// Where the connection stands.
    pub fn state(&self) -> ClientState {
        self.machine.state()
    }

    /// Why it has ended, once it has.
    pub fn ending(&self) -> Option<&ClientEnding> {
        self.ending.as_ref()
    }

    /// Whether the server has paused the game.
    pub fn is_paused(&self) -> bool {
        self.visit.as_ref().is_some_and(Visit::is_paused)
    }

    /// Whether steps run. While they do not, the host should forget presses and mouse movement.
    pub fn takes_input(&self) -> bool {
        self.state() == ClientState::Playing && self.visit.as_ref().is_some_and(Visit::takes_input)
    }

    /// Which of the world's players this is.
    pub fn player(&self) -> Option<PlayerId> {
        self.visit.as_ref()?.player
    }

    /// The level of the [`world`](Self::world).
    pub fn level(&self) -> Option<&Level> {
        self.visit.as_ref().map(Visit::level)
    }

    /// The client's copy of the server's world. A change of level, a restart or a reconnection replaces it.
    pub fn world(&self) -> Option<&RuntimeWorld> {
        self.visit.as_ref().map(Visit::world)
    }

    /// How much of the next step's time has passed, from 0 to 1.
    pub fn step_fraction(&self) -> f64 {
        self.visit.as_ref().map_or(0.0, Visit::step_fraction)
    }

    /// Calls `show` with the world as it is to be drawn: the player's pawn is between two steps, and its corrections
    /// are smoothed.
    pub fn present<T>(&mut self, show: impl FnOnce(&mut RuntimeWorld) -> T) -> Option<T> {
        Some(self.visit.as_mut()?.present(show))
    }

    /// The game's messages that have come since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.visit.as_mut().map(Visit::take_messages).unwrap_or_default()
    }

    /// Sends the game a message.
    pub fn send(&mut self, message: Message) -> Result<(), MessageError> {
        let is_playing = self.state() == ClientState::Playing;
        let visit = self.visit.as_mut().filter(|_| is_playing).ok_or(MessageError::NotJoined)?;
        message.check_length(limits::PLAYER_MESSAGE_BYTES)?;
        let (epoch, type_index) = (visit.epoch, message.type_index());
        let bytes = to_bytes(&Request::Message { epoch, type_index, data: message.data() });
        if !self.transport.can_send(bytes.len()) || !visit.spend_message() {
            return Err(MessageError::TooMany);
        }
        self.transport.send(Channel::Control, bytes);
        Ok(())
    }

    /// What it has seen so far.
    pub fn statistics(&self) -> ClientStatistics {
        let bytes_down = self.statistics.bytes_down + self.transport.traffic().bytes_in;
        ClientStatistics { round_trip: self.transport.round_trip(), bytes_down, ..self.statistics }
    }

    /// Tells the server, and ends.
    pub fn leave(&mut self, now: Duration) {
        let ending = ClientEnding { reason: "you left".to_owned(), is_failure: false };
        self.fire(ClientCause::Leave, Details::Ending(ending), now);
    }

    fn flush(&mut self, now: Duration) {
        if self.state() != ClientState::Ended {
            self.transport.flush(now);
        }
    }
}
