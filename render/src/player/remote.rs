//! A run whose game is on a server: connecting, how the connection is, and the exit status.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use jarvig_core::internal::cli::{FAILED, Failure, log_loaded_level, report_ending};
use jarvig_core::internal::input::{ConnectedPlayer, DeviceEvent, InputMap, InputScript};
use jarvig_core::internal::network::{Client, ClientSettings, ClientState, Levels, Token, WallClock, udp_dial};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::internal::project::is_project;
use jarvig_core::internal::text::printable;
use jarvig_core::{Ending, Level, RenderSceneSnapshot};

use super::arguments::Arguments;
use super::hints::Hints;
use super::link::Link;
use super::run::{FrameTimer, Loaded, NoView, Run};
use crate::cli::failed;
use crate::frame::Viewpoint;

/// How often the title's round trip changes. More often, it could not be read.
const ROUND_TRIP_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct LoadedClient {
    level: Level,
    levels: Levels,
    settings: ClientSettings,
    presenter: Presenter,
    bindings: InputMap,
    script: Option<InputScript>,
}

impl LoadedClient {
    /// Reads the level and the token that the arguments name.
    pub fn open(
        server: SocketAddr,
        game_id: String,
        presenter: Presenter,
        arguments: &Arguments,
    ) -> Result<Self, Failure> {
        let token = arguments.token.as_deref().map(Token::read).transpose()?;
        let name = arguments.name.clone().unwrap_or_default();
        let path = arguments.path()?;
        let level = Level::open(&path)?;
        log_loaded_level(&level, None);
        let settings = ClientSettings { token, name, game_id, ..ClientSettings::new(server) };
        Self::new(level, is_project(&path), settings, presenter, arguments)
    }

    /// With `follows_server`, the server may be playing any level of the project.
    pub fn new(
        level: Level,
        follows_server: bool,
        settings: ClientSettings,
        presenter: Presenter,
        arguments: &Arguments,
    ) -> Result<Self, Failure> {
        let bindings = InputMap::of(level.project.as_ref())?;
        let script = arguments.script(&bindings)?;
        Ok(Self { levels: Levels::new(level.clone(), follows_server), level, settings, presenter, bindings, script })
    }
}

impl Loaded for LoadedClient {
    fn level(&self) -> Option<&Level> {
        Some(&self.level)
    }

    fn start<'a>(self: Box<Self>, arguments: &Arguments) -> Result<Box<dyn Run + 'a>, Failure> {
        let Self { levels, settings, presenter, bindings, script, .. } = *self;
        let server = settings.server;
        let clock = WallClock::new();
        tracing::info!(%server, "connecting");
        let dial = udp_dial(server, arguments.conditions(), clock.now().as_nanos() as u64);
        let client = Client::connect(levels, settings, dial, clock.now()).map_err(failed)?;
        let hints = Hints::new(&bindings, script.is_some());
        // With a script the mouse turns nothing, and of several windows none should take it unasked.
        let takes_pointer = script.is_none() && arguments.tile.is_none();
        let mut player = ConnectedPlayer::new(bindings, script);
        player.set_pointer(takes_pointer);
        Ok(Box::new(RemoteRun {
            link: Link::new(client, clock),
            server,
            player,
            presenter,
            hints,
            timer: FrameTimer::default(),
            no_view: NoView::default(),
            activity: Activity::Connecting,
            round_trip: None,
            ticks: 0,
            hook_ending: None,
        }))
    }
}

/// The client's state, as a person would tell it.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Connecting,
    Waiting,
    Loading,
    Playing,
    Paused,
    Reconnecting,
    Ended,
}

impl Activity {
    fn of(client: &Client) -> Self {
        match client.state() {
            ClientState::Connecting => Self::Connecting,
            ClientState::Greeting => Self::Waiting,
            ClientState::Loading | ClientState::Joining => Self::Loading,
            ClientState::Playing if ConnectedPlayer::id(client).is_none() => Self::Loading,
            ClientState::Playing if client.is_paused() => Self::Paused,
            ClientState::Playing => Self::Playing,
            ClientState::Reconnecting => Self::Reconnecting,
            ClientState::Ended => Self::Ended,
        }
    }

    fn is_in_game(self) -> bool {
        matches!(self, Self::Playing | Self::Paused)
    }
}

struct RemoteRun {
    link: Link,
    server: SocketAddr,
    player: ConnectedPlayer,
    presenter: Presenter,
    hints: Hints,
    timer: FrameTimer,
    no_view: NoView,
    activity: Activity,
    /// With the time at which it was read.
    round_trip: Option<(Duration, Instant)>,
    ticks: u64,
    hook_ending: Option<Ending>,
}

impl Run for RemoteRun {
    fn event(&mut self, event: DeviceEvent) {
        self.player.event(event);
    }

    fn wants_pointer(&self) -> bool {
        self.player.wants_pointer() && !matches!(self.activity, Activity::Connecting | Activity::Waiting)
    }

    fn hints(&self) -> &Hints {
        &self.hints
    }

    fn tick(&mut self, now: Instant) {
        if let Some(error) = self.link.take_error() {
            tracing::error!("{error}");
        }
        let client = &mut *self.link.client();
        self.ticks += u64::from(self.player.tick(client, self.link.now()));
        self.hook_ending = self.player.present(client, &mut self.presenter, self.timer.lap(now)).err();

        let before = std::mem::replace(&mut self.activity, Activity::of(client));
        if self.activity.is_in_game() && !before.is_in_game() {
            log_join(client);
        } else if self.activity == Activity::Reconnecting && before != self.activity {
            tracing::warn!("the server does not answer; reconnecting");
        }
        if self.round_trip.is_none_or(|(trip, read_at)| trip.is_zero() || now >= read_at + ROUND_TRIP_INTERVAL) {
            self.round_trip = Some((client.statistics().round_trip, now));
        }
    }

    fn goes_on_unseen(&self) -> bool {
        true
    }

    fn scene(&mut self) -> Option<(RenderSceneSnapshot, Viewpoint)> {
        let client = &mut *self.link.client();
        let scene = self.player.scene(client, &mut self.presenter);
        match client.world().zip(client.player()).filter(|_| scene.is_none() && self.activity.is_in_game()) {
            Some((world, player)) => {
                let help = "start the server with --pawn walk or --pawn fly, or give the level a startup camera";
                self.no_view.explain(world, player, help);
            }
            None => self.no_view.clear(),
        }
        scene.map(|(snapshot, view)| (snapshot, Viewpoint::of_camera(view.pose, &view.camera)))
    }

    fn no_view(&self) -> Option<&str> {
        self.no_view.reason()
    }

    fn has_joined(&self) -> bool {
        self.activity.is_in_game()
    }

    fn connection(&self) -> Option<String> {
        Some(match self.activity {
            Activity::Connecting => format!("connecting to {}", self.server),
            Activity::Waiting => "waiting for the server's game".to_owned(),
            Activity::Loading => "loading".to_owned(),
            Activity::Playing => format!("{} ms", self.round_trip?.0.as_millis()),
            Activity::Paused => "paused".to_owned(),
            Activity::Reconnecting => "reconnecting".to_owned(),
            Activity::Ended => return None,
        })
    }

    fn reason_to_end(&self) -> Option<&'static str> {
        let by_hook = self.hook_ending.as_ref().map(|_| "the game ended");
        by_hook.or((self.activity == Activity::Ended).then_some("the connection ended"))
    }

    fn ticks(&self) -> u64 {
        self.ticks
    }

    fn finish(&mut self) -> u8 {
        let client = &mut *self.link.client();
        let seen = client.statistics();
        if seen.snapshots > 0 {
            let largest_correction_mm = (seen.largest_correction_m * 1000.0).round();
            let round_trip_ms = seen.round_trip.as_millis();
            tracing::info!(
                round_trip_ms,
                corrections = seen.corrections,
                largest_correction_mm,
                reconnections = seen.reconnections,
                "how the connection went"
            );
        }
        match client.ending() {
            _ if self.hook_ending.is_some() => {}
            Some(ending) if ending.is_failure() => {
                tracing::error!("{ending}");
                return FAILED;
            }
            Some(ending) => tracing::info!("{ending}"),
            None => {}
        }
        report_ending(self.hook_ending.as_ref())
    }
}

impl Drop for RemoteRun {
    /// However the window ends, the server need not wait for the silence.
    fn drop(&mut self) {
        let mut client = self.link.client();
        client.leave(self.link.now());
    }
}

fn log_join(client: &Client) {
    let level = client.level().map(|level| printable(level.document.name()));
    tracing::info!(player = client.player().map(|id| id.0), level = level.as_deref(), "joined the game");
}
