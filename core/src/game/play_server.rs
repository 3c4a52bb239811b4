//! A server inside another program, as the editor has when it plays with several players.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::action::{Action, ActionError};
use super::application::lifecycle::LifecycleEvent;
use super::application::{
    FIXED_STEP, Game, GameApplication, LifecycleError, MAX_STEPS_PER_TICK, Phase, StepAccumulator,
};
use super::network::transport::{Access, Key, Token, bind_udp};
use super::network::{Host, NetServer, ServerSettings};
use super::replay::{Recorder, Recording};
use crate::format::problem::Problems;
use crate::level::scene::EarlierPoses;
use crate::world::players::Join;
use crate::world::snapshot::RenderSceneSnapshot;

/// Long enough for a window to load a large level and start its graphics.
const TOKEN_LIFETIME: Duration = Duration::from_secs(3600);
/// How much of a slow frame's time is caught up. Clients go on making input for about as long.
const LONGEST_BACKLOG: Duration = Duration::from_millis(500);

/// Drives an application for clients on this machine, as [`LocalPlayer`](super::input::LocalPlayer) does for one
/// window. It listens on loopback, and admits only those who have one of its [tokens](Self::token).
pub struct PlayServer {
    server: NetServer,
    key: Key,
    address: SocketAddr,
    /// `None` if the time until the next tick does not count.
    last_tick: Option<Duration>,
    /// Time that is yet to be stepped. One tick takes only a part, so that slow steps cannot freeze the window.
    backlog: Duration,
    accumulator: StepAccumulator,
    /// The poses before the last step. Frames are drawn between these and the world's.
    earlier: Option<EarlierPoses>,
    recording: Recording,
}

impl PlayServer {
    /// Serves an application that has just started. Begin the `recorder` just before that start.
    pub fn open(
        app: &GameApplication<impl Game>,
        join: Join,
        recorder: Option<Recorder>,
        now: Duration,
    ) -> io::Result<Self> {
        let (socket, address) = bind_udp((Ipv4Addr::LOCALHOST, 0).into())?;
        let key = Key::random();
        let settings = ServerSettings { join, ..ServerSettings::new(Access::Key(key.clone()), address) };
        Ok(Self {
            server: NetServer::new(socket, settings, now),
            key,
            address,
            last_tick: None,
            backlog: Duration::ZERO,
            accumulator: StepAccumulator::default(),
            earlier: None,
            recording: Recording::after_start(recorder, app),
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What lets one client in.
    pub fn token(&self, now: Duration) -> Token {
        Token::issue(&self.key, self.address, now, TOKEN_LIFETIME)
    }

    /// Receives, runs the steps that are due, and sends. Call it at least once for each step's time, also while paused.
    pub fn tick(&mut self, app: &mut GameApplication<impl Game>, now: Duration) {
        let elapsed = self.last_tick.replace(now).map_or(Duration::ZERO, |last| now.saturating_sub(last));
        let owed = (self.backlog + elapsed).min(LONGEST_BACKLOG);
        let elapsed = owed.min(FIXED_STEP * (MAX_STEPS_PER_TICK - 1));
        self.backlog = owed - elapsed;
        if app.phase() != Phase::Running {
            self.earlier = None;
        }
        let world_before = app.world().map(|world| world.world_id());
        for _ in 0..self.accumulator.advance(elapsed) {
            let is_running = app.phase() == Phase::Running;
            self.earlier = app.world().filter(|_| is_running).map(|world| world.remember_poses());
            self.serve(app, is_running, now);
            if app.world().map(|world| world.world_id()) != world_before {
                // The time that went on loading is not caught up.
                self.last_tick = None;
                self.backlog = Duration::ZERO;
                break;
            }
        }
    }

    /// Runs one step of a paused game.
    pub fn step(&mut self, app: &mut GameApplication<impl Game>, now: Duration) -> Result<(), LifecycleError> {
        app.allows(LifecycleEvent::Step)?;
        self.serve(app, true, now);
        Ok(())
    }

    fn serve(&mut self, app: &mut GameApplication<impl Game>, runs_step: bool, now: Duration) {
        let host = &mut RecordedHost { app, recording: &mut self.recording };
        self.server.receive(host, now);
        if runs_step {
            self.server.feed_input(host);
            // It is refused only if there is no world.
            host.perform(&Action::Step).ok();
        }
        self.server.send(host, now);
    }

    /// Does something that a recording must hold, such as sending the game a command.
    pub fn perform(&mut self, app: &mut GameApplication<impl Game>, action: &Action) -> Result<(), ActionError> {
        self.recording.perform(app, action).map(drop)
    }

    /// Why the recording has ended early, once. The game goes on without it.
    pub fn take_recording_problems(&mut self) -> Option<Problems> {
        self.recording.take_problems()
    }

    /// A snapshot whose poses lie between those of the last two steps, by the time since the last.
    pub fn extract(&self, app: &mut GameApplication<impl Game>) -> Option<RenderSceneSnapshot> {
        let mut snapshot = app.extract()?;
        if let Some(earlier) = &self.earlier {
            snapshot.interpolate(earlier, self.accumulator.fraction());
        }
        Some(snapshot)
    }

    /// Tells every client why it is over, and closes the socket.
    pub fn shut_down(mut self, reason: &str, now: Duration) {
        self.server.shut_down(reason, now);
    }
}

struct RecordedHost<'a, G> {
    app: &'a mut GameApplication<G>,
    recording: &'a mut Recording,
}

impl<G: Game> Host for RecordedHost<'_, G> {
    type Game = G;

    fn application(&mut self) -> &mut GameApplication<G> {
        self.app
    }

    fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        self.recording.perform(self.app, action).map(drop)
    }
}
