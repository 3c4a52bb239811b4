//! Play with several players: the editor is the server, and each player has a window of its own.

use std::time::Duration;

use jarvig_core::internal::input::{InputMap, InputScript};
use jarvig_core::internal::network::WallClock;
use jarvig_core::internal::presentation::PlayServer;
use jarvig_core::internal::task::catch_panic;
use jarvig_core::internal::text::printable;
use jarvig_core::{FIXED_STEP, GameApplication, LifecycleError};
use jarvig_render::Quality;

use super::EditorState;
use super::play::cannot_start;
use crate::clients::{ClientProcess, Invitation, LevelBytes, MultiplayerOptions};
use crate::text::count;

pub struct Hosting {
    pub server: PlayServer,
    clock: WallClock,
    /// As they were at Play.
    options: MultiplayerOptions,
    clients: Vec<ClientProcess>,
}

impl Hosting {
    pub fn step(&mut self, app: &mut GameApplication) -> Result<(), LifecycleError> {
        self.server.step(app, self.clock.now())
    }

    /// Closes the socket and the windows.
    pub fn end(self) {
        self.server.shut_down("Play has ended", self.clock.now());
    }
}

impl EditorState {
    /// Serves the level as it stands now, saved or not, and opens a window for each player.
    pub fn play_together(&mut self, quality: Quality) {
        if let Err(message) = self.start_hosting(quality) {
            self.stop();
            self.warn(message);
        }
    }

    fn start_hosting(&mut self, quality: Quality) -> Result<(), String> {
        let program = self.play_options.client_program.clone();
        let program = program.ok_or("The players' windows cannot be opened: the editor's own program was not found")?;
        // A mistake in these is better told once, here, than by each window.
        let input = self.play_options.input.clone();
        let map = InputMap::of(self.project()).map_err(cannot_start)?;
        input.as_deref().map(|path| InputScript::open(path, &map)).transpose().map_err(cannot_start)?;

        let recorder = self.start_application()?;
        let is_recorded = recorder.is_some();
        let clock = WallClock::new();
        let server = PlayServer::open(&self.play.app, self.join_request(None), recorder, clock.now());
        let server = server.map_err(|cause| format!("The server could not start: {cause}"))?;
        let options = self.multiplayer;
        let level = LevelBytes::new(self.authored().to_document());
        let invite = |index| {
            let invitation = Invitation {
                server: server.address(),
                token: server.token(clock.now()).to_bytes(),
                index,
                options,
                project: self.project().map(|project| project.path().into()),
                level_path: self.session.path().map(Into::into),
                input: input.clone().map(Into::into),
                quality: quality.name().to_owned(),
            };
            ClientProcess::start(&program, invitation, level.clone(), self.log.clone())
        };
        let clients = (0..options.players).map(invite).collect::<Result<_, _>>();
        let clients = clients.map_err(|cause| format!("A player's window could not be opened: {cause}"))?;
        self.play.hosting = Some(Hosting { server, clock, options, clients });
        self.report_status(format!("Started the game for {}", count(options.players as usize, "player", "players")));
        self.note_recording(is_recorded);
        Ok(())
    }

    /// Whether the game runs for players in other windows.
    pub fn is_hosting(&self) -> bool {
        self.play.hosting.is_some()
    }

    /// Who is in the game, and on what network, while hosting.
    pub fn hosting_summary(&self) -> Option<String> {
        let hosting = self.play.hosting.as_ref()?;
        let joined = self.runtime()?.players().len();
        let players = match hosting.clients.len() {
            windows if joined < windows => format!("{joined} of {}", count(windows, "player", "players")),
            _ => count(joined, "player", "players"),
        };
        Some(hosting.options.network().map_or(players.clone(), |network| format!("{players}, {network}")))
    }

    /// Runs the server, which must not wait for the editor's frames: a hidden window has none. Returns whether there is
    /// news for a window that is not drawing frames anyway.
    pub fn serve(&mut self) -> bool {
        let Some(summary) = self.hosting_summary() else { return false };
        // A join builds the physics world. As in a step, a bug there must not take the editor with it.
        let mut served = Ok(());
        self.run_game(|play| {
            if let Some(hosting) = &mut play.hosting {
                served = catch_panic(|| hosting.server.tick(&mut play.app, hosting.clock.now()));
            }
            Ok(())
        });
        if let Err(panic) = served {
            self.stop();
            self.report_error(format!("The server failed, and was stopped: {}", printable(&panic)));
        }
        self.follow_clients();
        self.hosting_summary() != Some(summary) || self.alert.is_some()
    }

    /// The longest that the next [`serve`](Self::serve) should wait.
    pub fn next_serve(&self) -> Option<Duration> {
        // A step is then at most this late.
        self.is_hosting().then_some(FIXED_STEP / 4)
    }

    fn follow_clients(&mut self) {
        let Some(hosting) = &mut self.play.hosting else { return };
        let mut ended = Vec::new();
        hosting.clients.retain_mut(|client| {
            let Some(outcome) = client.take_outcome() else { return true };
            ended.push((client.name.clone(), outcome));
            false
        });
        let was_last = hosting.clients.is_empty();
        for (name, outcome) in ended {
            match outcome {
                Ok(()) => self.report_status(format!("{name}'s window was closed")),
                Err(cause) => self.warn(format!("{name}'s window failed: {cause}")),
            }
        }
        if was_last {
            self.stop();
        }
    }
}
