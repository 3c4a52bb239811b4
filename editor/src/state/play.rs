//! Play, Pause, Step and Stop. Core's lifecycle state machine decides which of them are allowed.

use std::time::Duration;

use jarvig_core::internal::lifecycle::LifecycleEvent;
use jarvig_core::internal::text::{printable, quoted, status_text};
use jarvig_core::{ActiveCamera, Ending, Game, GameApplication, Level, LifecycleError, Phase};

use super::EditorState;

pub struct Play {
    pub app: GameApplication,
}

impl Play {
    pub fn new(game: Box<dyn Game>) -> Self {
        // A bug in the game must stop play, and not the editor.
        Self { app: GameApplication::new(game).catch_panics() }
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
        let mut level = Level::new(self.authored().to_document(), self.project().cloned());
        level.path = self.session.path().map(ToOwned::to_owned);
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
        self.run_game(|app| if app.phase() == Phase::Paused { app.resume() } else { app.pause() });
    }

    pub fn step(&mut self) {
        self.run_game(GameApplication::step);
    }

    pub fn tick(&mut self, elapsed: Duration) {
        self.run_game(|app| {
            app.tick(elapsed);
            Ok(())
        });
    }

    pub fn stop(&mut self) {
        if self.play.app.stop().is_ok() {
            self.runtime_drag = None;
            self.report_status("Stopped. The level is as it was before Play");
        }
    }

    /// Sends the game one of its own commands, for its next step.
    pub fn send_game_command(&mut self, line: &str) {
        match self.play.app.world_mut().map(|world| world.send_command(line)) {
            Some(Ok(())) => self.report_status(format!("Sent {} to the game, for its next step", quoted(line))),
            Some(Err(error)) => self.warn(error.to_string()),
            None => {}
        }
    }

    /// The game's status keys as text, one item for each.
    pub fn game_status(&self) -> Vec<String> {
        self.play.app.status().into_iter().flatten().map(|(key, value)| status_text(key, value)).collect()
    }

    /// Makes a call on the application, and tells the user if the game replaced or ended its world in it.
    fn run_game(&mut self, call: impl FnOnce(&mut GameApplication) -> Result<(), LifecycleError>) {
        let before = self.runtime().map(|world| world.world_id());
        if let Err(error) = call(&mut self.play.app) {
            self.warn(error.to_string());
        }
        if self.runtime().map(|world| world.world_id()) == before {
            return;
        }
        self.runtime_drag = None;
        if let Some(world) = self.runtime() {
            self.report_status(format!("The game started a new world of {}", quoted(world.name())));
        } else if let Some(ending) = self.play.app.ending().cloned() {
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
