//! What the window needs of a run, whether its game is in this program or on a server.

use std::time::{Duration, Instant};

use jarvig_core::internal::cli::Failure;
use jarvig_core::internal::input::DeviceEvent;
use jarvig_core::internal::startup_camera::CameraReference;
use jarvig_core::internal::text::printable;
use jarvig_core::{Level, Player, PlayerId, RenderSceneSnapshot, RuntimeWorld};

use super::arguments::Arguments;
use super::hints::Hints;
use crate::frame::Viewpoint;

/// A run whose files have all been read. It has not started, so nothing has been written or sent yet.
pub(super) trait Loaded {
    fn level(&self) -> Option<&Level>;

    fn start<'a>(self: Box<Self>, arguments: &Arguments) -> Result<Box<dyn Run + 'a>, Failure>
    where
        Self: 'a;

    /// The project's name, or else the level's.
    fn name(&self) -> String {
        let Some(level) = self.level() else { return String::new() };
        printable(level.project.as_ref().map_or(level.document.name(), |project| project.name())).into_owned()
    }
}

pub(super) trait Run {
    fn event(&mut self, event: DeviceEvent);

    fn wants_pointer(&self) -> bool;

    fn hints(&self) -> &Hints;

    /// Runs the steps that are due, and then the game's hook.
    fn tick(&mut self, now: Instant);

    /// Keeps the game from catching up on the time since the last tick, which went on loading or was spent hidden.
    fn skip_time(&mut self) {}

    /// Whether the game goes on while the window is hidden, so that it must still be ticked.
    fn goes_on_unseen(&self) -> bool {
        false
    }

    /// What to draw, and from where.
    fn scene(&mut self) -> Option<(RenderSceneSnapshot, Viewpoint)>;

    /// Why the last call of [`scene`](Self::scene) gave none, if the player is in the game.
    fn no_view(&self) -> Option<&str>;

    /// Whether the player is in the game, so that its frames count.
    fn has_joined(&self) -> bool {
        true
    }

    /// How the connection is, for the title.
    fn connection(&self) -> Option<String> {
        None
    }

    /// Why the run has ended by itself.
    fn reason_to_end(&self) -> Option<&'static str>;

    fn ticks(&self) -> u64;

    /// Leaves the game, logs how it ended if it did so by itself, and returns the exit status.
    fn finish(&mut self) -> u8;
}

/// The time from one frame to the next.
#[derive(Default)]
pub(super) struct FrameTimer(Option<Instant>);

impl FrameTimer {
    /// The time since the last call. The first gives zero.
    pub fn lap(&mut self, now: Instant) -> Duration {
        self.0.replace(now).map(|last| now.duration_since(last)).unwrap_or_default()
    }
}

/// Why the last frame had no view. Each new reason is logged.
#[derive(Default)]
pub(super) struct NoView(Option<String>);

impl NoView {
    pub fn reason(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn explain(&mut self, world: &RuntimeWorld, player: PlayerId, help: &str) {
        let reason = why_no_view(world, player);
        if self.0.as_ref() != Some(&reason) {
            tracing::warn!(help, "there is no view: {reason}");
            self.0 = Some(reason);
        }
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }
}

fn why_no_view(world: &RuntimeWorld, player: PlayerId) -> String {
    let pawn = match world.player(player).map(Player::pawn) {
        None => return "the player has left the game".to_owned(),
        Some(None) => "the player has no pawn",
        Some(Some(_)) => "the player does not look through its pawn",
    };
    match CameraReference::of(world).why_none() {
        Some(camera) => format!("{pawn}, and {camera}"),
        None => pawn.to_owned(),
    }
}
