//! A server and its clients, each run at its own rate, with no socket and no waiting.

mod comparison;
mod relay;
mod seat;
mod wire;

use std::net::SocketAddr;
use std::time::Duration;

use jarvig_core::glam::DVec3;
use jarvig_core::internal::input::{ActionError, Recorder};
use jarvig_core::internal::network::{
    Access, ClientSettings, ClientState, Conditions, Host, Levels, MemoryNetwork, NetServer, ServerSettings,
};
use jarvig_core::internal::replay::Action;
use jarvig_core::{
    EntityUuid, FIXED_STEP, Game, GameApplication, Join, Level, PawnKind, Phase, PlayerId, RuntimeWorld,
};

pub use comparison::difference;
pub use seat::{Frame, Seat};

/// When every simulation begins, since the Unix epoch.
const BEGINNING: Duration = Duration::from_secs(1_800_000_000);
/// How long anything that is waited for may take, in simulated seconds.
const PATIENCE_S: f64 = 30.0;

/// Each way, so a round trip takes over 200 ms.
pub const POOR: Conditions = Conditions {
    latency: Duration::from_millis(100),
    jitter: Duration::from_millis(20),
    loss: 0.05,
    duplication: 0.02,
};

/// A game whose step is a closure.
pub struct Script(pub Box<dyn FnMut(&mut RuntimeWorld)>);

impl Game for Script {
    fn step(&mut self, world: &mut RuntimeWorld) {
        self.0(world);
    }
}

/// The server's application, and its recording if it makes one.
pub struct Stage {
    pub app: GameApplication<Script>,
    pub recorder: Option<Recorder>,
}

impl Host for Stage {
    type Game = Script;

    fn application(&mut self) -> &mut GameApplication<Script> {
        &mut self.app
    }

    fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        let outcome = action.perform(&mut self.app);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(action, &outcome, &self.app).unwrap();
        }
        outcome.map(drop)
    }
}

pub struct Simulation {
    pub stage: Stage,
    pub server: NetServer,
    pub seats: Vec<Seat>,
    /// For the clients that connect from now on.
    pub conditions: Conditions,
    pub levels: Levels,
    pub network: MemoryNetwork,
    pub address: SocketAddr,
    pub now: Duration,
    relays: Vec<relay::Relay>,
    seed: u64,
}

impl Simulation {
    /// A running game, whose players walk.
    pub fn new(level: impl Into<Level>, seed: u64) -> Self {
        let mut simulation = Self::stopped(level, seed, |_| {});
        simulation.perform(Action::Start);
        simulation
    }

    /// A server that has loaded the level, and has not started it.
    pub fn stopped(level: impl Into<Level>, seed: u64, change: impl FnOnce(&mut ServerSettings)) -> Self {
        println!("seed {seed}");
        let level = level.into();
        let network = MemoryNetwork::default();
        let (socket, address) = network.socket();
        let mut settings = ServerSettings::new(Access::Open, address);
        settings.join = Join::default().pawn(PawnKind::Walk);
        change(&mut settings);
        let mut app = GameApplication::new(Script(Box::new(|_| {}))).with_seed(seed);
        app.load(level.clone()).unwrap();
        Self {
            stage: Stage { app, recorder: None },
            server: NetServer::new(socket, settings, BEGINNING),
            seats: Vec::new(),
            conditions: POOR,
            levels: Levels::new(level, true),
            network,
            address,
            now: BEGINNING,
            relays: Vec::new(),
            seed,
        }
    }

    pub fn perform(&mut self, action: Action) {
        self.stage.perform(&action).unwrap();
    }

    /// Makes this the game's step from now on.
    pub fn each_step(&mut self, step: impl FnMut(&mut RuntimeWorld) + 'static) {
        self.stage.app.game_mut().0 = Box::new(step);
    }

    pub fn world(&self) -> &RuntimeWorld {
        self.stage.app.world().expect("the game runs")
    }

    pub fn world_mut(&mut self) -> &mut RuntimeWorld {
        self.stage.app.world_mut().expect("the game runs")
    }

    pub fn id(&self, name: &str) -> EntityUuid {
        self.world().named(name).next().expect(name).uuid()
    }

    pub fn player(&self, seat: usize) -> PlayerId {
        self.seats[seat].client.player().expect("the client has joined")
    }

    pub fn pawn(&self, seat: usize) -> EntityUuid {
        self.world().player(self.player(seat)).and_then(|it| it.pawn()).expect("the player has a pawn")
    }

    /// Where the server has this seat's pawn.
    pub fn feet(&self, seat: usize) -> DVec3 {
        self.world().entity(self.pawn(seat)).unwrap().pose().position
    }

    /// Lets a client begin to connect, and gives the number of its seat.
    pub fn connect(&mut self, change: impl FnOnce(&mut ClientSettings)) -> usize {
        let mut settings = ClientSettings::new(self.address);
        settings.name = format!("Seat {}", self.seats.len());
        change(&mut settings);
        let seed = self.seed * 1000 + self.seats.len() as u64 * 20;
        let wire = wire::Wire::new(self.network.clone(), self.conditions, seed, self.now);
        self.seats.push(Seat::new(self.levels.clone(), settings, wire, self.now));
        self.seats.len() - 1
    }

    /// Connects a client, and waits until it plays.
    pub fn join(&mut self) -> usize {
        let seat = self.connect(|_| {});
        self.wait_for(seat, ClientState::Playing);
        seat
    }

    /// Runs the clients' frames of the next sixtieth of a second, and then the server's tick.
    pub fn tick(&mut self) {
        self.slow_tick(0.0);
    }

    /// A tick whose step takes this long. Meanwhile the clients run, and the server is silent.
    pub fn slow_tick(&mut self, seconds: f64) {
        self.run_clients();
        self.server.receive(&mut self.stage, self.now);
        if self.stage.app.phase() == Phase::Running {
            self.server.feed_input(&mut self.stage);
            self.perform(Action::Step);
        }
        (0..ticks(seconds)).for_each(|_| self.run_clients());
        self.server.send(&mut self.stage, self.now);
    }

    fn run_clients(&mut self) {
        self.now += FIXED_STEP;
        self.seats.iter_mut().for_each(|seat| seat.run_until(self.now));
        self.relays.iter_mut().for_each(|relay| relay.pass_on(self.now));
    }

    pub fn run(&mut self, seconds: f64) {
        (0..ticks(seconds)).for_each(|_| self.tick());
    }

    /// Time passes for the clients, and the server does nothing. It does not catch up afterwards.
    pub fn stall(&mut self, seconds: f64) {
        self.now += Duration::from_secs_f64(seconds);
        self.seats.iter_mut().for_each(|seat| seat.run_until(self.now));
    }

    /// Runs, and gives what `look` sees after each tick.
    pub fn sample<T>(&mut self, seconds: f64, mut look: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let tick = |_| {
            self.tick();
            look(self)
        };
        (0..ticks(seconds)).map(tick).collect()
    }

    /// Runs until `holds`, and gives the seconds that it took.
    #[track_caller]
    pub fn run_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> f64 {
        let start = self.now;
        while !holds(self) {
            let waited = (self.now - start).as_secs_f64();
            let clients = || self.seats.iter().map(Seat::summary).collect::<Vec<_>>();
            assert!(waited < PATIENCE_S, "waited in vain until {what}; the clients are {:?}", clients());
            self.tick();
        }
        (self.now - start).as_secs_f64()
    }

    #[track_caller]
    pub fn wait_for(&mut self, seat: usize, state: ClientState) -> f64 {
        self.run_until(&format!("client {seat} is {state:?}"), |it| it.seats[seat].client.state() == state)
    }

    /// Waits for the client to end, and gives the reason that its user is shown.
    #[track_caller]
    pub fn ending(&mut self, seat: usize) -> String {
        self.wait_for(seat, ClientState::Ended);
        self.seats[seat].client.ending().expect("an ended client says why").to_string()
    }

    /// Waits until each of these clients has exactly the server's world, and has had it for half a second.
    #[track_caller]
    pub fn converge(&mut self, seats: impl IntoIterator<Item = usize> + Clone) {
        let mut differences = Vec::new();
        let mut was_equal = false;
        for _ in 0..(PATIENCE_S * 2.0) as usize {
            let differs = |seat: usize| {
                let found = match &self.seats[seat].client {
                    client if client.state() == ClientState::Playing => {
                        difference(self.world(), client.world().expect("a playing client has a world"))?
                    }
                    _ => self.seats[seat].summary(),
                };
                Some(format!("client {seat}: {found}"))
            };
            differences = seats.clone().into_iter().filter_map(differs).collect();
            if differences.is_empty() && was_equal {
                return;
            }
            was_equal = differences.is_empty();
            self.run(0.5);
        }
        panic!("the clients do not converge:\n{}", differences.join("\n"));
    }
}

fn ticks(seconds: f64) -> usize {
    (seconds * 60.0).round() as usize
}
