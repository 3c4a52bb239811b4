//! Play, Pause, Step and Stop. Core's lifecycle state machine decides which of them are allowed.

use std::time::Duration;

use jarvig_core::internal::input::{InputMap, InputScript, LocalPlayer, Recorder};
use jarvig_core::internal::lifecycle::LifecycleEvent;
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::internal::replay::Action;
use jarvig_core::internal::task::catch_panic;
use jarvig_core::internal::text::{error_summary, printable, quoted, status_text};
use jarvig_core::{
    Ending, EntityUuid, Game, GameApplication, Level, LifecycleError, Phase, Pose, Problems, RenderSceneSnapshot,
};

use super::EditorState;
use super::multiplayer::Hosting;
use super::player::HeldKeys;

pub struct Play {
    pub app: GameApplication,
    /// `None` unless the game runs, and a player could join it.
    pub player: Option<LocalPlayer>,
    /// In place of the `player`, while the players have windows of their own.
    pub hosting: Option<Hosting>,
    presenter: Presenter,
    pub keys: HeldKeys,
    pub is_ejected: bool,
    /// Whether the user has captured the pointer by hand, which is the only way for a player with no pawn.
    pub was_given_pointer: bool,
    is_recorded_faithfully: bool,
    blend_stamp: u64,
}

impl Play {
    pub fn new(game: Box<dyn Game>) -> Self {
        // A bug in the game must stop play, and not the editor.
        Self {
            app: GameApplication::new(game).catch_panics(),
            player: None,
            hosting: None,
            presenter: Presenter::default(),
            keys: HeldKeys::default(),
            is_ejected: false,
            was_given_pointer: false,
            is_recorded_faithfully: false,
            blend_stamp: 0,
        }
    }

    pub fn extract(&mut self) -> Option<RenderSceneSnapshot> {
        let mut snapshot = match (&mut self.player, &self.hosting) {
            (Some(player), _) => player.extract(&mut self.app),
            (_, Some(hosting)) => hosting.server.extract(&mut self.app),
            _ => self.app.extract(),
        }?;
        self.presenter.lay_over(self.app.world_mut()?, &mut snapshot, self.player.as_ref().map(LocalPlayer::id));
        Some(snapshot)
    }

    fn take_recording_problems(&mut self) -> Option<Problems> {
        let of_player = self.player.as_mut().and_then(LocalPlayer::take_recording_problems);
        of_player.or_else(|| self.hosting.as_mut()?.server.take_recording_problems())
    }

    fn forget_players(&mut self) {
        if let Some(hosting) = self.hosting.take() {
            hosting.end();
        }
        self.player = None;
        self.keys.forget_game();
        self.is_ejected = false;
        self.was_given_pointer = false;
        self.is_recorded_faithfully = false;
    }
}

impl EditorState {
    /// Whether the game is running or paused.
    pub fn is_playing(&self) -> bool {
        self.runtime().is_some()
    }

    pub fn phase(&self) -> Phase {
        self.play.app.phase()
    }

    pub fn lifecycle_allows(&self, event: LifecycleEvent) -> bool {
        self.play.app.allows(event).is_ok()
    }

    /// Changes whenever the poses that are drawn may lie elsewhere between the same two steps.
    pub fn blend_stamp(&self) -> u64 {
        self.play.blend_stamp
    }

    /// Changes whenever the game's hook shows something else.
    pub fn local_stamp(&self) -> u64 {
        self.play.presenter.changes()
    }

    /// The entity of the active world for one that was drawn. A stand-in gives its pawn, and other local entities none.
    pub fn entity_drawn_as(&self, drawn: EntityUuid) -> Option<EntityUuid> {
        self.scene().entity(drawn).map(|_| drawn).or_else(|| Presenter::pawn_behind(self.runtime()?, drawn))
    }

    /// Gives Play the game's hook.
    pub fn set_presenter(&mut self, presenter: Presenter) {
        self.play.presenter = presenter;
    }

    /// Starts the game on the level as it stands now, saved or not. With an `eye`, the pawn starts there.
    pub fn play(&mut self, eye: Option<Pose>) {
        if let Err(message) = self.start_game(eye) {
            self.warn(message);
        }
    }

    /// Loads the level and starts the game. Returns the recording that it has begun, if one is wanted.
    pub(super) fn start_application(&mut self) -> Result<Option<Recorder>, String> {
        let describe = |error| match error {
            LifecycleError::Level(problems) => {
                let first = problems.first().map_or("", |problem| &problem.message);
                format!("The game could not start: {first}. See Problems")
            }
            error => error.to_string(),
        };
        let mut level = Level::new(self.authored().to_document(), self.project().cloned());
        level.path = self.session.path().map(ToOwned::to_owned);
        let app = &mut self.play.app;
        app.load(level).map_err(describe)?;
        let record = self.play_options.record.as_deref();
        let recorder = record.map(|path| Recorder::begin(path, app)).transpose().map_err(cannot_start)?;
        app.start_play(self.session.world_mut()).map_err(describe)?;
        Ok(recorder)
    }

    fn start_game(&mut self, eye: Option<Pose>) -> Result<(), String> {
        let map = InputMap::of(self.project()).map_err(cannot_start)?;
        let input = self.play_options.input.as_deref();
        let script = input.map(|path| InputScript::open(path, &map)).transpose().map_err(cannot_start)?;
        let join = self.join_request(eye);
        let recorder = self.start_application()?;
        let app = &mut self.play.app;
        let is_recorded = recorder.is_some();
        // Placing a pawn builds the physics world. As in a step, a bug there must not take the editor with it.
        let joined = catch_panic(|| LocalPlayer::join_recorded(app, join, map, recorder)).map_err(|panic| {
            self.stop();
            format!("The game could not start: {panic}")
        })?;
        self.report_status("Started the game");
        // The level can still be watched, and the cause inspected.
        let player = joined.map_err(|error| format!("The game runs with no player: {error}"))?;
        self.play.player = Some(match script {
            Some(script) => player.with_script(script),
            None => player,
        });
        self.note_recording(is_recorded);
        Ok(())
    }

    pub(super) fn note_recording(&mut self, is_recorded: bool) {
        self.play.is_recorded_faithfully = is_recorded;
        if is_recorded && self.session.is_dirty() {
            self.warn("The level has unsaved changes. Save it as it is now, or the recording will not replay");
        }
    }

    pub fn toggle_pause(&mut self) {
        self.run_game(|play| if play.app.phase() == Phase::Paused { play.app.resume() } else { play.app.pause() });
        // The player notices a pause in its tick.
        self.tick(Duration::ZERO);
    }

    pub fn step(&mut self) {
        self.run_game(|play| match (&mut play.player, &mut play.hosting) {
            (Some(player), _) => player.step(&mut play.app),
            (_, Some(hosting)) => hosting.step(&mut play.app),
            _ => play.app.step(),
        });
    }

    pub fn tick(&mut self, elapsed: Duration) {
        self.play.blend_stamp += 1;
        if self.is_hosting() {
            self.serve();
            return;
        }
        self.send_keys();
        self.run_game(|play| {
            match &mut play.player {
                Some(player) => player.tick(&mut play.app, elapsed),
                None => play.app.tick(elapsed),
            };
            Ok(())
        });
    }

    /// Runs the game's hook for one frame, if the editor has a player.
    pub fn present(&mut self, elapsed: Duration) {
        let Play { app, player: Some(player), presenter, .. } = &mut self.play else { return };
        if let Err(ending) = player.present(app, presenter, elapsed) {
            self.stop();
            self.report_ending(&ending);
        }
    }

    pub fn stop(&mut self) {
        if self.play.app.stop().is_ok() {
            self.runtime_drag = None;
            self.play.forget_players();
            self.report_status("Stopped. The level is as it was before Play");
        }
    }

    /// Sends the game one of its own commands, for its next step.
    pub fn send_game_command(&mut self, line: &str) {
        let Play { app, player, hosting, .. } = &mut self.play;
        let command = Action::Command { line: line.to_owned() };
        let outcome = match (player, hosting) {
            (Some(player), _) => player.perform(app, &command),
            (_, Some(hosting)) => hosting.server.perform(app, &command),
            _ if app.world().is_some() => command.perform(app).map(drop),
            _ => return,
        };
        match outcome {
            Ok(()) => self.report_status(format!("Sent {} to the game, for its next step", quoted(line))),
            Err(error) => self.warn(error.to_string()),
        }
    }

    /// Call it when the user edits the running world. A recording holds input, and no edits.
    pub(super) fn note_runtime_edit(&mut self) {
        if std::mem::take(&mut self.play.is_recorded_faithfully) {
            self.warn("Edits during Play are not recorded, so the recording will not replay past this point");
        }
    }

    /// During play, the pawns and bodies that are in a trigger.
    pub fn visitors_of(&self, trigger: EntityUuid) -> Vec<EntityUuid> {
        self.runtime().map_or_else(Vec::new, |world| world.visitors(trigger))
    }

    /// The game's status keys as text, one item for each.
    pub fn game_status(&self) -> Vec<String> {
        self.play.app.status().into_iter().flatten().map(|(key, value)| status_text(key, value)).collect()
    }

    /// Makes a call on the application, and tells the user if the game replaced or ended its world in it.
    pub(super) fn run_game(&mut self, call: impl FnOnce(&mut Play) -> Result<(), LifecycleError>) {
        let before = self.runtime().map(|world| world.world_id());
        if let Err(error) = call(&mut self.play) {
            self.warn(error.to_string());
        }
        if let Some(problems) = self.play.take_recording_problems() {
            self.play.is_recorded_faithfully = false;
            self.warn(format!("The recording has ended: {}", error_summary(&problems)));
        }
        if self.runtime().map(|world| world.world_id()) == before {
            return;
        }
        self.runtime_drag = None;
        if let Some(world) = self.runtime() {
            self.report_status(format!("The game started a new world of {}", quoted(world.name())));
            if self.is_ejected() {
                self.follow_ejection();
            }
            return;
        }
        self.play.forget_players();
        if let Some(ending) = self.play.app.ending().cloned() {
            self.report_ending(&ending);
        }
    }

    fn report_ending(&mut self, ending: &Ending) {
        let keys = self.game_status();
        if !keys.is_empty() {
            self.report_status(format!("The game's last status: {}", keys.join(", ")));
        }
        self.report_status(format!("Stopped: {ending}. The level is as it was before Play"));
        match ending {
            Ending::Quit(0) => {}
            Ending::Panicked(message) => {
                self.warn(format!("The game panicked, and was stopped: {}", printable(message)));
            }
            _ => self.warn(ending.to_string()),
        }
    }
}

pub(super) fn cannot_start(problems: Problems) -> String {
    format!("The game could not start: {}", error_summary(&problems))
}
