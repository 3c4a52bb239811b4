//! Play, Pause, Step and Stop. The lifecycle's table decides what is allowed.

use std::time::Duration;

use jarvig_core::internal::lifecycle::LifecycleEvent;
use jarvig_core::internal::task::catch_panic;
use jarvig_core::{ActiveCamera, Game, GameApplication, GameError, Level, LifecycleError, Phase, RuntimeWorld};

use super::EditorState;

pub struct Play {
    pub app: GameApplication<Guarded>,
}

impl Play {
    pub fn new(game: Box<dyn Game>) -> Self {
        Self { app: GameApplication::new(Guarded { game, panic: None }) }
    }
}

/// A bug in the game ends the play, and not the editor.
pub struct Guarded {
    game: Box<dyn Game>,
    panic: Option<String>,
}

impl Game for Guarded {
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
    /// Running or paused.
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
            Ok(()) => self.say("Started the game"),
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
            self.say("Stopped. The level is as it was before Play");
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
