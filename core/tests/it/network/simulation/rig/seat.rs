//! One client, with the machine that it runs on and the user who sits at it.

use std::time::{Duration, Instant};

use jarvig_core::glam::DVec3;
use jarvig_core::internal::network::{Client, ClientSettings, ClientState, Levels, Message};
use jarvig_core::{EntityUuid, Input, RuntimeWorld};

use super::wire::Wire;

pub struct Seat {
    pub client: Client,
    pub wire: Wire,
    pub frames_per_second: f64,
    /// How many seconds its clock counts in a true one.
    pub clock_rate: f64,
    /// While this is set, the client's process does not run.
    pub is_frozen: bool,
    /// The game's messages that it has been given.
    pub inbox: Vec<Message>,
    /// What it has drawn since [`Seat::watch`].
    pub frames: Vec<Frame>,
    /// Its own clock.
    pub clock: Duration,
    watched: Vec<EntityUuid>,
    user: Box<dyn FnMut(u64) -> Input>,
    steps: u64,
    last_frame: Duration,
}

/// One picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The true time since the frame before.
    pub seconds: f64,
    /// How many snapshots had arrived.
    pub snapshots: u64,
    /// Where each watched entity was drawn.
    pub positions: Vec<DVec3>,
}

impl Seat {
    pub(super) fn new(levels: Levels, settings: ClientSettings, wire: Wire, now: Duration) -> Self {
        Self {
            client: Client::connect(levels, settings, wire.dial(), now).unwrap(),
            wire,
            // Not quite the server's rate, so that frames fall at every point of a step.
            frames_per_second: 59.0,
            clock_rate: 1.0,
            is_frozen: false,
            inbox: Vec::new(),
            frames: Vec::new(),
            clock: now,
            watched: Vec::new(),
            user: Box::new(|_| Input::default()),
            steps: 0,
            last_frame: now,
        }
    }

    /// From now on the user gives this input, by the number of the client's step, which starts again at 0.
    pub fn play(&mut self, user: impl FnMut(u64) -> Input + 'static) {
        self.user = Box::new(user);
        self.steps = 0;
    }

    pub fn hold(&mut self, input: Input) {
        self.play(move |_| input.clone());
    }

    /// Begins a new list of frames, with where these entities are drawn. The client must have them all.
    pub fn watch(&mut self, entities: impl IntoIterator<Item = EntityUuid>) {
        self.watched = entities.into_iter().collect();
        self.frames.clear();
    }

    /// The velocity at which a watched entity was seen to move into each frame.
    pub fn velocities(&self, watched: usize) -> Vec<DVec3> {
        let velocity = |pair: &[Frame]| (pair[1].positions[watched] - pair[0].positions[watched]) / pair[1].seconds;
        assert!(self.frames.len() > 1, "nothing was drawn");
        self.frames.windows(2).map(velocity).collect()
    }

    pub fn world(&self) -> &RuntimeWorld {
        self.client.world().expect("the client has a world")
    }

    pub fn cut(&self, is_cut: bool) {
        self.wire.line().is_cut = is_cut;
    }

    pub fn leave(&mut self) {
        self.client.leave(self.clock);
    }

    pub fn summary(&self) -> String {
        format!("{:?} {}", self.client.state(), self.client.ending().map(ToString::to_string).unwrap_or_default())
    }

    pub(super) fn run_until(&mut self, now: Duration) {
        let period = Duration::from_secs_f64(1.0 / self.frames_per_second);
        while self.last_frame + period <= now {
            self.last_frame += period;
            self.clock += period.mul_f64(self.clock_rate);
            self.wire.carry(self.last_frame);
            if !self.is_frozen {
                self.draw(period);
            }
        }
        self.wire.carry(now);
    }

    fn draw(&mut self, period: Duration) {
        self.client.update(self.clock, || {
            self.steps += 1;
            (self.user)(self.steps - 1)
        });
        // Another thread reads the level, and simulated time waits for it.
        let start = Instant::now();
        while self.client.state() == ClientState::Loading {
            assert!(start.elapsed() < Duration::from_secs(120), "the level does not load");
            std::thread::sleep(Duration::from_millis(1));
            self.client.keep_alive(self.clock);
        }
        self.inbox.extend(self.client.take_messages());
        if self.watched.is_empty() {
            return;
        }
        let positions = self.client.present(|world| {
            self.watched.iter().map(|&it| world.entity(it).expect("a watched entity").pose().position).collect()
        });
        let (seconds, snapshots) = (period.as_secs_f64(), self.client.statistics().snapshots);
        self.frames.extend(positions.map(|positions| Frame { seconds, snapshots, positions }));
    }
}
