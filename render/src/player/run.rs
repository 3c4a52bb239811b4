//! One run of the game: loading, starting, the time of each frame, and the exit status.

use std::time::Instant;

use jarvig_core::internal::cli::{FAILED, Failure, log_level, print_problems, report_ending};
use jarvig_core::internal::input::{InputMap, InputScript, LocalPlayer, Recorder};
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::internal::startup_camera::CameraReference;
use jarvig_core::internal::text::printable;
use jarvig_core::{Game, GameApplication, Join, Player, RenderSceneSnapshot, SaveFolder};

use super::arguments::Arguments;
use super::hints::Hints;
use crate::frame::Viewpoint;

/// A game whose files have all been read. It has not started, so nothing has been written yet.
pub(super) struct Loaded<G> {
    application: GameApplication<G>,
    bindings: InputMap,
    script: Option<InputScript>,
}

impl<G: Game> Loaded<G> {
    pub fn new(game: G, arguments: &Arguments) -> Result<Self, Failure> {
        let mut application = GameApplication::new(game).catch_panics().with_seed(arguments.seed);
        if let Some(folder) = &arguments.saves {
            application = application.with_save_folder(SaveFolder::at(folder));
        }
        application.load_path(arguments.path()?)?;
        log_level(&application, None);
        let bindings = InputMap::of(application.level().and_then(|level| level.project.as_ref()))?;
        let script = arguments.input.as_deref().map(|path| InputScript::open(path, &bindings)).transpose()?;
        Ok(Self { application, bindings, script })
    }

    /// The project's name, or else the level's.
    pub fn name(&self) -> String {
        let Some(level) = self.application.level() else { return String::new() };
        printable(level.project.as_ref().map_or(level.document.name(), |project| project.name())).into_owned()
    }

    /// Begins the recording, starts the game, and lets the player join.
    pub fn start(self, arguments: &Arguments) -> Result<Run<G>, Failure> {
        let Self { mut application, bindings, script } = self;
        let recorder = arguments.record.as_deref().map(|path| Recorder::begin(path, &mut application)).transpose()?;
        application.start()?;
        let join = arguments.pawn.map_or_else(Join::default, |pawn| Join::default().pawn(pawn));
        let hints = Hints::new(&bindings, script.is_some());
        let mut player = LocalPlayer::join_recorded(&mut application, join, bindings, recorder)?;
        if let Some(script) = script {
            player = player.with_script(script);
            // The mouse turns nothing, so it stays the user's.
            player.set_pointer(false);
        }
        Ok(Run { application, player, hints, last_tick: None, no_view: None, has_recording_failed: false })
    }
}

pub(super) struct Run<G> {
    application: GameApplication<G>,
    pub player: LocalPlayer,
    pub hints: Hints,
    /// `None` if the time until the next tick does not count.
    last_tick: Option<Instant>,
    /// Why the last frame had no view.
    no_view: Option<String>,
    has_recording_failed: bool,
}

impl<G: Game> Run<G> {
    /// Runs the steps that are due.
    pub fn tick(&mut self, now: Instant) {
        let elapsed = self.last_tick.replace(now).map(|last| now.duration_since(last)).unwrap_or_default();
        let world_before = self.world_id();
        let level_before = self.application.level().and_then(|level| level.path.clone());
        self.player.tick(&mut self.application, elapsed);

        if let Some(problems) = self.player.take_recording_problems() {
            // A full disk is no reason to end the game.
            print_problems(&problems);
            self.has_recording_failed = true;
        }
        if self.world_id().is_some_and(|world| Some(world) != world_before) {
            self.skip_time();
            if self.application.level().is_some_and(|level| level.path != level_before) {
                log_level(&self.application, None);
            } else {
                tracing::info!(ticks = self.ticks(), "the game restarted");
            }
        }
    }

    /// Keeps the game from catching up on the time since the last tick, which went on loading or was spent hidden.
    pub fn skip_time(&mut self) {
        self.last_tick = None;
    }

    /// What to draw, and from where. If the player has no view, the reason is logged once.
    pub fn scene(&mut self) -> Option<(RenderSceneSnapshot, Viewpoint)> {
        let Some(view) = self.player.view(&self.application) else {
            let reason = self.why_no_view();
            if self.no_view.as_ref() != Some(&reason) {
                let help = "play with --pawn walk or --pawn fly, or give the level a startup camera";
                tracing::warn!(help, "there is no view: {reason}");
                self.no_view = Some(reason);
            }
            return None;
        };
        self.no_view = None;
        Some((self.player.extract(&mut self.application)?, Viewpoint::of_camera(view.pose, &view.camera)))
    }

    /// Why the last call of [`scene`](Self::scene) gave none.
    pub fn no_view(&self) -> Option<&str> {
        self.no_view.as_deref()
    }

    pub fn has_ended(&self) -> bool {
        self.application.ending().is_some()
    }

    pub fn ticks(&self) -> u64 {
        self.application.clock().steps()
    }

    /// Logs how the game ended, if it did so by itself, and returns the exit status.
    pub fn finish(&self) -> u8 {
        let status = report_ending(self.application.ending());
        // A failed recording must not pass for success.
        if self.has_recording_failed && status == 0 { FAILED } else { status }
    }

    fn world_id(&self) -> Option<WorldId> {
        self.application.world().map(|world| world.world_id())
    }

    fn why_no_view(&self) -> String {
        let Some(world) = self.application.world() else { return "the game has ended".to_owned() };
        let pawn = match world.player(self.player.id()).map(Player::pawn) {
            None => return "the player has left the game".to_owned(),
            Some(None) => "the player has no pawn",
            Some(Some(_)) => "the player does not look through its pawn",
        };
        match CameraReference::of(world).why_none() {
            Some(camera) => format!("{pawn}, and {camera}"),
            None => pawn.to_owned(),
        }
    }
}
