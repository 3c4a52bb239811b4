//! Play, Pause, Step and Stop. Core's lifecycle state machine decides which of them are allowed.

use std::time::Duration;

use jarvig_core::internal::lifecycle::LifecycleEvent;
use jarvig_core::internal::task::catch_panic;
use jarvig_core::{ActiveCamera, Game, GameApplication, GameError, Level, LifecycleError, Phase, RuntimeWorld};

use super::EditorState;

pub struct Play {
    pub app: GameApplication<PanicGuard>,
}

impl Play {
    pub fn new(game: Box<dyn Game>) -> Self {
        Self { app: GameApplication::new(PanicGuard { game, panic: None }) }
    }
}

/// Wraps the user's game and catches its panics, so that a bug in the game stops play and not the editor.
pub struct PanicGuard {
    game: Box<dyn Game>,
    /// The message of a panic in `step` that has not been reported yet. No step runs while it is set.
    panic: Option<String>,
}

impl Game for PanicGuard {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        catch_panic(|| self.game.start(world)).map_err(|message| format!("it panicked: {message}"))?
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        if self.panic.is_none() {
            self.panic = catch_panic(|| self.game.step(world)).err();
        }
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

    /// During play, the camera that the game looks through.
    pub fn active_camera(&self) -> Option<ActiveCamera> {
        self.play.app.active_camera()
    }

    /// Starts the game on the level as it stands now, saved or not.
    pub fn play(&mut self) {
        let level = Level::new(self.authored().to_document(), self.project().cloned());
        let app = &mut self.play.app;
        match app.load(level).and_then(|()| app.start_play(self.session.world_mut())) {
            Ok(()) => self.report_status("Started the game"),
            Err(LifecycleError::Level(problems)) => {
                let first = problems.first().map_or("", |problem| &problem.message);
                self.warn(format!("The game could not start: {first}. See Problems"));
            }
            Err(error) => self.warn(error.to_string()),
        }
    }

    pub fn toggle_pause(&mut self) {
        let app = &mut self.play.app;
        let outcome = if app.phase() == Phase::Paused { app.resume() } else { app.pause() };
        self.after_game_ran(outcome);
    }

    pub fn step(&mut self) {
        let outcome = self.play.app.step();
        self.after_game_ran(outcome);
    }

    pub fn tick(&mut self, elapsed: Duration) {
        self.play.app.tick(elapsed);
        self.after_game_ran(Ok(()));
    }

    pub fn stop(&mut self) {
        if self.play.app.stop().is_ok() {
            self.runtime_drag = None;
            self.report_status("Stopped. The level is as it was before Play");
        }
    }

    fn after_game_ran(&mut self, outcome: Result<(), LifecycleError>) {
        if let Some(message) = self.play.app.game_mut().panic.take() {
            self.stop();
            self.warn(format!("The game panicked, and was stopped: {message}"));
        } else if let Err(error) = outcome {
            self.warn(error.to_string());
        }
    }
}
