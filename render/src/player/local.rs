//! A run whose game is in this program: loading, starting, the time of each frame, and the exit status.

use std::time::Instant;

use jarvig_core::internal::cli::{FAILED, Failure, log_level, print_problems, report_ending};
use jarvig_core::internal::input::{DeviceEvent, InputMap, InputScript, LocalPlayer, Recorder};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{Ending, Game, GameApplication, Join, Level, RenderSceneSnapshot, SaveFolder};

use super::arguments::Arguments;
use super::hints::Hints;
use super::run::{FrameTimer, Loaded, NoView, Run};
use crate::frame::Viewpoint;

pub(super) struct LoadedGame<G> {
    application: GameApplication<G>,
    presenter: Presenter,
    bindings: InputMap,
    script: Option<InputScript>,
}

impl<G: Game> LoadedGame<G> {
    pub fn new(game: G, presenter: Presenter, arguments: &Arguments) -> Result<Self, Failure> {
        let mut application = GameApplication::new(game).catch_panics().with_seed(arguments.seed);
        if let Some(folder) = &arguments.saves {
            application = application.with_save_folder(SaveFolder::at(folder));
        }
        application.load_path(arguments.path()?)?;
        log_level(&application, None);
        let bindings = InputMap::of(application.level().and_then(|level| level.project.as_ref()))?;
        let script = arguments.script(&bindings)?;
        Ok(Self { application, presenter, bindings, script })
    }
}

impl<G: Game> Loaded for LoadedGame<G> {
    fn level(&self) -> Option<&Level> {
        self.application.level()
    }

    /// Begins the recording, starts the game, and lets the player join.
    fn start<'a>(self: Box<Self>, arguments: &Arguments) -> Result<Box<dyn Run + 'a>, Failure>
    where
        Self: 'a,
    {
        let Self { mut application, presenter, bindings, script } = *self;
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
        Ok(Box::new(LocalRun {
            application,
            player,
            presenter,
            hints,
            timer: FrameTimer::default(),
            no_view: NoView::default(),
            hook_ending: None,
            has_recording_failed: false,
        }))
    }
}

struct LocalRun<G> {
    application: GameApplication<G>,
    player: LocalPlayer,
    presenter: Presenter,
    hints: Hints,
    timer: FrameTimer,
    no_view: NoView,
    hook_ending: Option<Ending>,
    has_recording_failed: bool,
}

impl<G: Game> LocalRun<G> {
    fn ending(&self) -> Option<&Ending> {
        self.application.ending().or(self.hook_ending.as_ref())
    }

    fn world_id(&self) -> Option<WorldId> {
        self.application.world().map(|world| world.world_id())
    }
}

impl<G: Game> Run for LocalRun<G> {
    fn event(&mut self, event: DeviceEvent) {
        self.player.event(event);
    }

    fn wants_pointer(&self) -> bool {
        self.player.wants_pointer()
    }

    fn hints(&self) -> &Hints {
        &self.hints
    }

    fn tick(&mut self, now: Instant) {
        let elapsed = self.timer.lap(now);
        let world_before = self.world_id();
        let level_before = self.application.level().and_then(|level| level.path.clone());
        self.player.tick(&mut self.application, elapsed);
        self.hook_ending = self.player.present(&mut self.application, &mut self.presenter, elapsed).err();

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

    fn skip_time(&mut self) {
        self.timer = FrameTimer::default();
    }

    fn scene(&mut self) -> Option<(RenderSceneSnapshot, Viewpoint)> {
        let Some(view) = self.player.view(&self.application) else {
            let help = "play with --pawn walk or --pawn fly, or give the level a startup camera";
            self.no_view.explain(self.application.world()?, self.player.id(), help);
            return None;
        };
        self.no_view.clear();
        let mut snapshot = self.player.extract(&mut self.application)?;
        self.presenter.lay_over(self.application.world_mut()?, &mut snapshot, Some(self.player.id()));
        Some((snapshot, Viewpoint::of_camera(view.pose, &view.camera)))
    }

    fn no_view(&self) -> Option<&str> {
        self.no_view.reason()
    }

    fn reason_to_end(&self) -> Option<&'static str> {
        self.ending().map(|_| "the game ended")
    }

    fn ticks(&self) -> u64 {
        self.application.clock().steps()
    }

    fn finish(&mut self) -> u8 {
        let status = report_ending(self.ending());
        // A failed recording must not pass for success.
        if self.has_recording_failed && status == 0 { FAILED } else { status }
    }
}
