//! One of the windows that the editor opens to play with several players.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jarvig_core::Level;
use jarvig_core::internal::network::ClientSettings;
use jarvig_core::internal::presentation::Presenter;

use super::arguments::Arguments;
use super::desktop::Tile;
use super::remote::LoadedClient;
use super::run::Loaded;
use super::{event_loop, exit_code, watch_signals};
use crate::frame::Quality;

/// A player's window for a level that need not have a file. Its title begins with the player's name.
pub struct ClientWindow {
    /// The level that the server began with.
    pub level: Level,
    /// Whom to connect to, and as whom.
    pub settings: ClientSettings,
    /// Its place among the others.
    pub tile: Tile,
    /// As `--latency`.
    pub latency_ms: u32,
    /// As `--loss`.
    pub loss_percent: f64,
    /// As `--input`.
    pub input: Option<PathBuf>,
    /// As `--quality`.
    pub quality: Quality,
    /// As `--device`.
    pub device: Option<String>,
}

impl ClientWindow {
    /// Plays until the window is closed, the connection ends or `must_close` is set.
    pub fn run(self, presenter: Presenter, must_close: &Arc<AtomicBool>) -> ExitCode {
        let mut arguments = Arguments::default();
        arguments.tile = Some(self.tile);
        arguments.latency = Some(self.latency_ms);
        arguments.loss = Some(self.loss_percent);
        arguments.input = self.input;
        arguments.quality = Some(self.quality);
        arguments.device = self.device;
        watch_signals(must_close);
        let player = self.settings.name.clone();
        exit_code(LoadedClient::new(self.level, true, self.settings, presenter, &arguments).and_then(|loaded| {
            let name = format!("{player} - {}", loaded.name());
            event_loop::play(Box::new(loaded), name, &arguments, must_close)
        }))
    }
}
