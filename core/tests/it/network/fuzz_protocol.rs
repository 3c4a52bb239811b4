//! What the fuzz targets of the protocol check: a real server or client, against a peer that says anything.
//!
//! An input is a list of moves, as in `fuzz_transport`. `fuzz/` compiles this file too.

use std::sync::LazyLock;
use std::time::Duration;

use jarvig_core::component::{Component, ComponentKind, Mesh, MeshRenderer, RigidBody, Transform};
use jarvig_core::glam::{DVec2, DVec3, Vec3Swizzles};
use jarvig_core::internal::document::{entity_from_json, entity_to_json};
use jarvig_core::internal::network::{
    Access, Channel, Client, ClientEvent, ClientSettings, ClientState, ClientTransport, ConnectionId, LATEST_BYTES,
    Levels, MemoryNetwork, NetServer, ServerEvent, ServerSettings, ServerTransport,
};
use jarvig_core::{
    Edit, EntityRef, FIXED_STEP, GameApplication, Input, Join, LevelDocument, NoGame, PawnKind, RuntimeWorld,
    serde_json,
};

use super::fuzz_transport::{START, lettered};

/// With the same UUIDs in every process, since a seed names some.
static LEVEL: LazyLock<LevelDocument> = LazyLock::new(|| {
    let level = LevelDocument::lit("Yard");
    let renumber = |text: String, (index, entity): (usize, EntityRef)| {
        text.replace(&entity.uuid().to_string(), &format!("00000000-0000-4000-8000-{index:012}"))
    };
    let text = level.entities().enumerate().fold(String::from_utf8(level.to_bytes()).unwrap(), renumber);
    LevelDocument::parse(text.as_bytes()).unwrap()
});
static LEVELS: LazyLock<Levels> = LazyLock::new(|| Levels::new(LEVEL.clone().into(), false));
/// What gets each end as far as playing. It holds hashes that a fuzzer could not guess.
static GREETINGS: LazyLock<Transcript> = LazyLock::new(|| {
    let mut greetings = transcript(12, |_, _| {});
    greetings.up.retain(|(channel, _)| *channel == Channel::Control);
    greetings.down.retain(|(channel, bytes)| *channel == Channel::Control && bytes.len() < 1000);
    greetings
});

type Said = Vec<(Channel, Vec<u8>)>;

#[derive(Default)]
struct Transcript {
    up: Said,
    down: Said,
}

/// A real server, and a transport that is connected to it.
struct ServerUnderTest {
    application: GameApplication<NoGame>,
    server: NetServer,
    peer: ClientTransport,
    now: Duration,
}

impl ServerUnderTest {
    fn new() -> Self {
        let network = MemoryNetwork::default();
        let (socket, address) = network.socket();
        let join = Join::default().pawn(PawnKind::Walk);
        let server =
            NetServer::new(socket, ServerSettings { join, ..ServerSettings::new(Access::Open, address) }, START);
        let peer = ClientTransport::new(network.socket().0, address, None, Duration::MAX, START).unwrap();
        let mut application = GameApplication::new(NoGame);
        application.load(LEVEL.clone()).unwrap();
        application.start().unwrap();
        let mut rig = Self { application, server, peer, now: START };
        (0..3).for_each(|_| drop(rig.tick()));
        rig
    }

    /// Returns what the server said.
    fn tick(&mut self) -> Said {
        self.now += FIXED_STEP;
        self.peer.flush(self.now);
        self.server.receive(&mut self.application, self.now);
        self.server.feed_input(&mut self.application);
        self.application.tick(FIXED_STEP);
        self.server.send(&mut self.application, self.now);
        let message =
            |event| if let ClientEvent::Message(channel, bytes) = event { Some((channel, bytes)) } else { None };
        self.peer.receive(self.now).into_iter().filter_map(message).collect()
    }
}

/// A real client, and a transport that it is connected to.
struct ClientUnderTest {
    client: Client,
    peer: ServerTransport,
    connection: Option<ConnectionId>,
    now: Duration,
}

impl ClientUnderTest {
    fn new() -> Self {
        let network = MemoryNetwork::default();
        let (socket, address) = network.socket();
        let dial = Box::new(move || Ok(network.socket().0));
        let client = Client::connect(LEVELS.clone(), ClientSettings::new(address), dial, START).unwrap();
        let peer = ServerTransport::new(socket, Access::Open, address, 2, START);
        Self { client, peer, connection: None, now: START }
    }

    fn send(&mut self, channel: Channel, bytes: &[u8]) {
        self.connection.into_iter().for_each(|to| self.peer.send(to, channel, bytes.to_vec()));
    }

    /// Returns what the client said.
    fn tick(&mut self) -> Said {
        self.now += FIXED_STEP;
        self.connection.map(|to| self.peer.flush(to, self.now));
        let input = Input::default().with("Move", DVec2::Y).with("Look", DVec2::splat(0.01)).with("MoveUp", 0.5);
        self.client.update(self.now, || input.clone().with("Jump", self.now.as_millis() % 100 < 50));
        let mut said = Said::new();
        for event in self.peer.receive(self.now) {
            match event {
                ServerEvent::Connected(connection, _) => self.connection = Some(connection),
                ServerEvent::Message(_, channel, bytes) => said.push((channel, bytes)),
                ServerEvent::Closed(..) => {}
            }
        }
        said
    }
}

/// All that a real client and a real server say to each other in these ticks.
fn transcript(ticks: u64, play: impl Fn(&mut RuntimeWorld, u64)) -> Transcript {
    let (mut server, mut client) = (ServerUnderTest::new(), ClientUnderTest::new());
    let mut transcript = Transcript::default();
    for tick in 0..ticks {
        play(server.application.world_mut().unwrap(), tick);
        for (channel, bytes) in client.tick() {
            server.peer.send(channel, bytes.clone());
            transcript.up.push((channel, bytes));
        }
        for (channel, bytes) in server.tick() {
            client.send(channel, &bytes);
            transcript.down.push((channel, bytes));
        }
    }
    assert_eq!(client.client.state(), ClientState::Playing);
    transcript
}

/// `g` greets and says ready, `c` and `l` send on Control and Latest, and `s` stops and starts the game. Each move
/// takes a tick. They are valid if the client has a player at the end.
pub fn requests(bytes: &[u8]) -> bool {
    let mut rig = ServerUnderTest::new();
    let pawn_at = |rig: &ServerUnderTest| {
        let world = rig.application.world()?;
        assert!(world.players().len() <= 1 && world.entity_count() == LEVEL.entity_count() + world.players().len());
        let player = world.players().first()?;
        assert!(!player.name().contains(char::is_control));
        Some((world.entity(player.pawn()?)?.handle(), world.view(player.id())?.pose.position))
    };
    for (letter, content) in lettered(bytes) {
        let content = content[..content.len().min(LATEST_BYTES)].to_vec();
        let before = pawn_at(&rig);
        match letter {
            b'g' => GREETINGS.up.iter().for_each(|(channel, bytes)| rig.peer.send(*channel, bytes.clone())),
            b's' => rig.application.stop().and_then(|()| rig.application.start()).unwrap(),
            b'c' => rig.peer.send(Channel::Control, content),
            _ => rig.peer.send(Channel::Latest, content),
        }
        rig.tick();
        if let Some(((_, before), (_, after))) = before.zip(pawn_at(&rig)).filter(|(a, b)| a.0 == b.0) {
            assert!((after - before).xz().length() <= 7.001 / 60.0, "nothing is faster than a sprint");
        }
    }
    !rig.server.players().is_empty()
}

/// `g` names the level and the player, `c`, `w` and `l` send on Control, World and Latest, and `b` sends a whole batch.
/// They are valid if the client is playing at the end.
pub fn updates(bytes: &[u8]) -> bool {
    let mut rig = ClientUnderTest::new();
    (0..3).for_each(|_| drop(rig.tick()));
    for (letter, content) in lettered(bytes) {
        match letter {
            b'g' => GREETINGS.down.iter().for_each(|(channel, bytes)| {
                rig.send(*channel, bytes);
                rig.tick();
            }),
            b'c' => rig.send(Channel::Control, content),
            b'w' => rig.send(Channel::World, content),
            b'b' => {
                let length = [content.len() as u8 | 0x80, (content.len() >> 7) as u8];
                rig.send(Channel::World, &[&[1, 1], &length[..], content].concat());
            }
            _ => rig.send(Channel::Latest, &content[..content.len().min(LATEST_BYTES)]),
        }
        // As many as lie between snapshots, so that the client has made the commands that they acknowledge.
        (0..2).for_each(|_| drop(rig.tick()));
    }
    // Long enough for all that has arrived to be shown.
    rig.now += Duration::from_secs(1);
    rig.tick();
    rig.client.take_messages();
    rig.client.present(|world| {
        world.extract();
        world.players().iter().for_each(|player| _ = world.view(player.id()));
        world.entities().for_each(|entity| drop(entity_from_json(&entity_to_json(&entity.to_entity())).unwrap()));
    });
    assert!(!rig.client.ending().is_some_and(|ending| ending.to_string().contains(char::is_control)));
    rig.client.state() == ClientState::Playing
}

/// Spawns a component of each kind, and then changes, moves and removes some.
#[cfg(test)]
fn lively_game(world: &mut RuntimeWorld, tick: u64) {
    let named = |world: &RuntimeWorld, name| world.named(name).next().unwrap().uuid();
    if tick == 0 {
        for &kind in ComponentKind::ALL {
            let entity = world.new_entity(kind.name()).with(Component::new(kind));
            world.spawn(entity).ok();
        }
        let ball = world.new_entity("Ball").with(Transform::at(DVec3::Y)).with(MeshRenderer::new(Mesh::sphere(0.2)));
        world.spawn(ball.with(RigidBody::default())).unwrap();
    } else if tick == 10 {
        let [sun, light, camera] = ["Sun", "PointLight", "Camera"].map(|name| named(world, name));
        let (entity, component) = (world.settings().entity, ComponentKind::WorldSettings);
        let sky = Edit::SetField { entity, component, field: "intensity".into(), value: serde_json::json!(2) };
        world.apply([sky, Edit::Reparent(light, Some(camera)), Edit::Rename(light, "Lamp".into())]).unwrap();
        world.destroy(sun).unwrap();
    }
}

/// With `UPDATE_SEEDS=1` this writes the seeds anew, as it must after a change to the protocol.
#[test]
fn what_real_ends_say_is_valid_input_for_the_fuzzers() {
    let Transcript { up, down } = transcript(20, lively_game);
    let as_move = |letter: u8, content: &[u8]| [&[letter], &(content.len() as u16).to_le_bytes()[..], content].concat();
    let seed = |said: Said| {
        let moves = said.into_iter().filter(|(channel, _)| *channel != Channel::Control).map(|(channel, bytes)| {
            let batch = || &bytes[if bytes[2] < 0x80 { 3 } else { 4 }..];
            if channel == Channel::World { as_move(b'b', batch()) } else { as_move(b'l', &bytes) }
        });
        [as_move(b'g', &[])].into_iter().chain(moves).collect::<Vec<_>>().concat()
    };
    for (target, check, said) in [("requests", requests as fn(&[u8]) -> bool, up), ("updates", updates, down)] {
        let seed = seed(said);
        assert!(check(&seed), "{target}");
        assert!(!check(&[&seed[..], &as_move(b'c', &[9])].concat()), "{target} takes anything");
        if std::env::var_os("UPDATE_SEEDS").is_some() {
            std::fs::write(format!("{}/../fuzz/seeds/{target}/playing", env!("CARGO_MANIFEST_DIR")), seed).unwrap();
        }
    }
}
