//! The server's side of the network: it lets clients join a host's game, takes their input, and sends them the world.
//!
//! `arrivals` turns what comes in into events for each connection's table, and `effects` carries out what the rows
//! name. A connection that is playing has a `stream` to its client, and an `input_queue` from it.

mod arrivals;
mod effects;
mod input_queue;
mod outbox;
mod stream;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use foldhash::HashMap;

use self::effects::{Details, Farewell};
use self::outbox::Outbox;
use self::stream::Stream;
use super::connection::{ConnectionRefusal, SERVER_END_TABLE, ServerCause, ServerEffect, ServerState};
use super::protocol::{SNAPSHOT_INTERVAL, ServedLevel};
use super::replication::Mirror;
use super::transport::{Access, Channel, ConnectionId, Pass, ServerTransport, Socket, Traffic};
use crate::game::action::{Action, ActionError};
use crate::game::application::{Game, GameApplication, Phase};
use crate::game::input::InputFeed;
use crate::game::replay::format::LevelId;
use crate::level::scene::WorldId;
use crate::limits;
use crate::machine::Machine;
use crate::world::input::Input;
use crate::world::players::{Join, PlayerId};

/// Connections beyond the players, so that a full server can say so, and a player can come back to one.
const SPARE_CONNECTIONS: usize = limits::PLAYERS - limits::REMOTE_PLAYERS;

/// What runs the game. Every change goes through it, so that it can record them.
pub trait Host {
    /// The game.
    type Game: Game;

    /// The application that runs it.
    fn application(&mut self) -> &mut GameApplication<Self::Game>;

    /// Does something to the application.
    fn perform(&mut self, action: &Action) -> Result<(), ActionError>;
}

impl<G: Game> Host for GameApplication<G> {
    type Game = G;

    fn application(&mut self) -> &mut Self {
        self
    }

    fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        action.perform(self).map(drop)
    }
}

/// Who may join a server, and what they get.
#[derive(Clone)]
pub struct ServerSettings {
    /// Whether a client needs a token.
    pub access: Access,
    /// The address that tokens name.
    pub public_address: SocketAddr,
    /// How many clients may be in the game, or on their way into it.
    pub max_players: usize,
    /// A client must have the same.
    pub game_id: String,
    /// How each player joins, but for its name.
    pub join: Join,
    /// Each client's budget.
    pub bytes_per_second: u32,
}

impl ServerSettings {
    /// For the [usual number](limits::DEFAULT_REMOTE_PLAYERS) of players, with the project's pawn.
    pub fn new(access: Access, public_address: SocketAddr) -> Self {
        let bytes_per_second = limits::CLIENT_BYTES_PER_SECOND;
        Self {
            access,
            public_address,
            max_players: limits::DEFAULT_REMOTE_PLAYERS,
            game_id: String::new(),
            join: Join::default(),
            bytes_per_second,
        }
    }
}

/// A player who has joined over the network.
#[derive(Clone, Debug)]
pub struct RemotePlayer {
    /// Its number in the world.
    pub id: PlayerId,
    /// Printable, and empty if it gave none.
    pub name: String,
    /// Where its packets come from.
    pub address: Option<SocketAddr>,
    /// How long a packet takes there and back.
    pub round_trip: Duration,
    /// Whether its client is loading a level.
    pub is_loading: bool,
}

/// What has happened since the server began.
#[derive(Clone, Default)]
pub struct Counters {
    /// Bytes and packets.
    pub traffic: Traffic,
    /// How many there are now, with or without a player.
    pub connections: usize,
    /// Players who have joined.
    pub joins: u64,
    /// Clients that were let in and have gone, by cause.
    pub departures: BTreeMap<&'static str, u64>,
    /// Packets and clients that were not let in, by cause.
    pub refusals: BTreeMap<&'static str, u64>,
}

/// Serves a host's game to clients.
///
/// Sixty times a second, in every phase, the host calls [`receive`](Self::receive) and then [`send`](Self::send).
/// If a step is due, it calls [`feed_input`](Self::feed_input) between them and runs the step.
pub struct NetServer {
    transport: ServerTransport,
    settings: ServerSettings,
    connections: BTreeMap<ConnectionId, Connection>,
    served: Option<Served>,
    last_epoch: u32,
    /// The passes of clients that have lately gone, with whether they may come back, and when that is forgotten.
    former_passes: HashMap<Pass, (bool, Duration)>,
    counters: Counters,
    /// The latest time that the host has given.
    now: Duration,
}

/// The world that is being served.
struct Served {
    run: u64,
    world: WorldId,
    level: ServedLevel,
    mirror: Mirror,
}

struct Connection {
    machine: Machine<ServerState, ServerCause, ServerEffect, ConnectionRefusal>,
    /// What its tickets hold. It stays the same when the client comes back on another connection.
    pass: Option<Pass>,
    name: String,
    /// Set while it has a player.
    feed: Option<InputFeed>,
    /// Set while it is playing.
    stream: Option<Stream>,
    /// The game's messages, which also wait while it loads a level.
    outbox: Outbox,
    /// When it entered its state, or was last told a level.
    since: Duration,
    tickets_sent_at: Option<Duration>,
}

impl Connection {
    fn new(pass: Option<Pass>, now: Duration) -> Self {
        Self {
            machine: Machine::new(SERVER_END_TABLE, ServerState::Greeting),
            pass,
            name: String::new(),
            feed: None,
            stream: None,
            outbox: Outbox::default(),
            since: now,
            tickets_sent_at: None,
        }
    }

    fn player(&self) -> Option<PlayerId> {
        self.feed.as_ref().map(|feed| feed.player)
    }

    /// Whether it has been let in, and is not on its way out.
    fn is_admitted(&self) -> bool {
        !matches!(self.machine.state(), ServerState::Greeting | ServerState::Closing | ServerState::Closed)
    }
}

impl NetServer {
    /// A server with no clients yet. Settings beyond the [limits](limits::CLIENT_RATES) are taken as those.
    pub fn new(socket: Box<dyn Socket>, mut settings: ServerSettings, now: Duration) -> Self {
        let (least, most) = limits::CLIENT_RATES.into_inner();
        settings.bytes_per_second = settings.bytes_per_second.clamp(least, most);
        settings.max_players = settings.max_players.min(limits::REMOTE_PLAYERS);
        let room = settings.max_players + SPARE_CONNECTIONS;
        Self {
            transport: ServerTransport::new(socket, settings.access.clone(), settings.public_address, room, now),
            settings,
            connections: BTreeMap::new(),
            served: None,
            last_epoch: 0,
            former_passes: HashMap::default(),
            counters: Counters::default(),
            now,
        }
    }

    /// Takes the level's fingerprint now, so that the first tick does not have to.
    pub fn prepare(&mut self, host: &mut impl Host, now: Duration) {
        self.now = now;
        self.follow_world(host);
    }

    /// Takes what has arrived, and lets players join and leave.
    pub fn receive(&mut self, host: &mut impl Host, now: Duration) {
        self.prepare(host, now);
        for event in self.transport.receive(now) {
            self.arrive(host, event);
        }
        self.check_deadlines(host);
    }

    /// Gives the world each player's input and messages for the next step.
    pub fn feed_input(&mut self, host: &mut impl Host) {
        self.follow_world(host);
        self.collect_messages(host);
        for connection in self.connections.values_mut() {
            let Some(feed) = &mut connection.feed else { continue };
            let player = feed.player;
            let mut queue = connection.stream.as_mut().map(|stream| &mut stream.queue);
            let (input, is_held) = queue.as_mut().map_or((Input::default(), false), |queue| queue.next_input());
            let input = host.application().world().and_then(|world| feed.action(world, input));
            let messages = queue.into_iter().flat_map(|queue| queue.next_messages());
            let actions = input.into_iter().chain(is_held.then_some(Action::Hold { player }));
            for action in actions.chain(messages.map(|message| Action::Message { player, message })) {
                // Refused only if the game has removed the player, which `send` notices.
                host.perform(&action).ok();
            }
        }
    }

    /// Sends each client whose turn it is what has changed.
    pub fn send(&mut self, host: &mut impl Host, now: Duration) {
        self.prepare(host, now);
        self.collect_messages(host);
        self.dismiss_removed_players(host);
        let is_paused = host.application().phase() != Phase::Running;
        let is_watched = self.connections.values().any(|connection| connection.stream.is_some());
        let mut watched = self.served.as_mut().zip(host.application().world_mut()).filter(|_| is_watched);
        if let Some((served, world)) = &mut watched {
            world.update_poses();
            served.mirror.update(world);
        }
        for (&id, connection) in &mut self.connections {
            let Some((stream, (served, world))) = connection.stream.as_mut().zip(watched.as_ref()) else {
                self.transport.flush(id, now);
                continue;
            };
            stream.follow(&served.mirror);
            // Half of the clients in each tick, so that no tick is longer than the others.
            if (served.mirror.tick() + id.0).is_multiple_of(SNAPSHOT_INTERVAL) || stream.is_new() {
                let unacknowledged = self.transport.unacknowledged_bytes(id, Channel::World);
                let moment = stream::Moment { served, world, is_paused, unacknowledged };
                let Some(messages) = stream.compose(moment, &mut connection.outbox) else { continue };
                messages.into_iter().for_each(|(channel, message)| self.transport.send(id, channel, message));
                stream.spend(self.transport.flush(id, now));
            }
        }
    }

    /// Those who have joined over the network, by id.
    pub fn players(&self) -> Vec<RemotePlayer> {
        let describe = |(&id, connection): (&ConnectionId, &Connection)| {
            Some(RemotePlayer {
                id: connection.player()?,
                name: connection.name.clone(),
                address: self.transport.address(id),
                round_trip: self.transport.round_trip(id),
                is_loading: connection.machine.state() == ServerState::Changing,
            })
        };
        let mut players: Vec<_> = self.connections.iter().filter_map(describe).collect();
        players.sort_by_key(|player| player.id);
        players
    }

    /// Removes a player, and tells its client why. Returns false if no client has this player.
    pub fn kick(&mut self, host: &mut impl Host, player: PlayerId, reason: &str, now: Duration) -> bool {
        self.prepare(host, now);
        let Some(&id) = self.ids_where(|connection| connection.player() == Some(player)).first() else { return false };
        let reason =
            if reason.is_empty() { "you were kicked".to_owned() } else { format!("you were kicked: {reason}") };
        self.dismiss(host, id, Farewell::new("kicked", reason));
        true
    }

    /// Tells every client why the server ends, and forgets them at once. The world stays as it is.
    pub fn shut_down(&mut self, reason: &str, now: Duration) {
        for id in std::mem::take(&mut self.connections).into_keys() {
            self.send_goodbye(id, reason, false);
            self.transport.flush_and_forget(id, now);
        }
    }

    /// What has happened since the server began.
    pub fn counters(&self) -> Counters {
        let mut counters = Counters { traffic: self.transport.traffic().clone(), ..self.counters.clone() };
        counters.connections = self.connections.len();
        for (&cause, count) in &counters.traffic.refused {
            *counters.refusals.entry(cause).or_default() += count;
        }
        counters
    }

    fn ids_where(&self, is_wanted: impl Fn(&Connection) -> bool) -> Vec<ConnectionId> {
        self.connections.iter().filter(|(_, connection)| is_wanted(connection)).map(|(&id, _)| id).collect()
    }

    /// Notices that the host or the game has ended or replaced the world.
    fn follow_world(&mut self, host: &mut impl Host) {
        let application = host.application();
        let current = application.world().map(|world| (application.runs, world.world_id()));
        let served = self.served.as_ref().map(|served| (served.run, served.world));
        if current == served {
            return;
        }
        self.served = None;
        if served.is_some_and(|(run, _)| current.is_none_or(|(current_run, _)| current_run != run)) {
            self.fire_at_all(host, ServerCause::WorldEnded);
        }
        let application = host.application();
        let Some((world, level)) = application.world().zip(application.level()) else { return };
        let LevelId { name, fingerprint } = LevelId::of(&level.document);
        self.last_epoch = self.last_epoch.wrapping_add(1);
        let path = world.level_path().to_owned();
        let level = ServedLevel { epoch: self.last_epoch, path, name, fingerprint: fingerprint.0 };
        self.served =
            Some(Served { run: application.runs, world: world.world_id(), level, mirror: Mirror::new(world) });
        self.fire_at_all(host, ServerCause::NewWorld);
    }

    fn fire_at_all(&mut self, host: &mut impl Host, cause: ServerCause) {
        for id in self.ids_where(|_| true) {
            self.fire(host, id, cause, Details::default()).ok();
        }
    }

    fn collect_messages(&mut self, host: &mut impl Host) {
        let Some(world) = host.application().world_mut() else { return };
        let messages = world.take_outgoing();
        if messages.is_empty() {
            return;
        }
        let mut outboxes: BTreeMap<PlayerId, &mut Outbox> =
            self.connections.values_mut().filter_map(|it| Some((it.player()?, &mut it.outbox))).collect();
        for (to, message) in messages {
            match to {
                Some(player) => outboxes.get_mut(&player).into_iter().for_each(|outbox| outbox.push(&message)),
                None => outboxes.values_mut().for_each(|outbox| outbox.push(&message)),
            }
        }
        for id in self.ids_where(|connection| connection.outbox.has_overflowed()) {
            self.dismiss(host, id, Farewell::new("too_slow", "the game's messages came faster than you took them"));
        }
    }

    fn dismiss_removed_players(&mut self, host: &mut impl Host) {
        let Some(world) = host.application().world() else { return };
        for id in self.ids_where(|connection| connection.player().is_some_and(|it| world.player(it).is_none())) {
            self.dismiss(host, id, Farewell::new("removed", "the game has removed you"));
        }
    }
}
