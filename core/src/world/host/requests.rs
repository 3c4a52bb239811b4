//! A game's requests to its host: another level, a restart, a saved game, or an end.

use std::fmt::Display;
use std::path::Path;

use super::bounded_text;
use crate::world::{RuntimeWorld, SavedGame};

/// What a game has asked of its host. A [`GameApplication`](crate::GameApplication) acts on it when the step ends.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostRequest {
    /// Change to the level at this relative path.
    Level(String),
    /// Start this level again, in a new world.
    Restart,
    /// Go back to this saved game, in a new world of its level.
    Restore(SavedGame),
    /// End the game with this exit status.
    Quit(u8),
    /// End the game, because of this error.
    Fail(String),
}

impl RuntimeWorld {
    /// Asks for another level, such as `Content/Levels/Cellar.jarviglevel`, once this step has finished.
    ///
    /// The path is relative to the project's folder or, with no project, to the folder of this level's file. If it
    /// leaves that folder, or the level cannot be read or started, the game ends as failed.
    pub fn request_level(&mut self, path: impl AsRef<Path>) {
        self.set_request(HostRequest::Level(bounded_text(path.as_ref().to_string_lossy().into_owned())));
    }

    /// Asks for a new world of this level, once this step has finished.
    pub fn request_restart(&mut self) {
        self.set_request(HostRequest::Restart);
    }

    /// Asks to end the game once this step has finished. A server exits with `status`.
    pub fn request_quit(&mut self, status: u8) {
        self.set_request(HostRequest::Quit(status));
    }

    /// Ends the game with an error, once this step has finished. In [`start`](crate::Game::start), it fails the start.
    pub fn fail(&mut self, message: impl Display) {
        self.set_request(HostRequest::Fail(bounded_text(message.to_string())));
    }

    /// What the game has asked for: its first failure, or else its last request.
    ///
    /// ```
    /// use jarvig_core::{HostRequest, LevelDocument};
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// world.request_restart();
    /// world.request_quit(3);
    /// assert_eq!(world.pending_request(), Some(&HostRequest::Quit(3)));
    /// ```
    pub fn pending_request(&self) -> Option<&HostRequest> {
        self.host.request.as_ref()
    }

    pub(super) fn set_request(&mut self, request: HostRequest) {
        if !matches!(self.host.request, Some(HostRequest::Fail(_))) {
            self.host.request = Some(request);
        }
    }
}
