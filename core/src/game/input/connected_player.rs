//! The one player of a window whose game runs on a server.

use std::time::Duration;

use super::source::InputSource;
use super::{DeviceEvent, InputScript};
use crate::content::input::InputMap;
use crate::game::application::Ending;
use crate::game::network::Client;
use crate::game::presentation::{Inbox, Presenter};
use crate::level::startup_camera::ActiveCamera;
use crate::world::players::PlayerId;
use crate::world::snapshot::RenderSceneSnapshot;

/// Drives a [`Client`] as [`LocalPlayer`](super::LocalPlayer) drives an application. In each frame the host reports the
/// [`event`](Self::event)s, calls [`tick`](Self::tick) and [`present`](Self::present), and draws the
/// [`scene`](Self::scene).
pub struct ConnectedPlayer {
    source: InputSource,
    inbox: Inbox,
}

impl ConnectedPlayer {
    /// A script begins with the first step after the player has joined.
    pub fn new(map: InputMap, script: Option<InputScript>) -> Self {
        let mut source = InputSource::new(map);
        source.script = script;
        source.set_idle(true);
        Self { source, inbox: Inbox::default() }
    }

    /// Takes a device's report, for the next step.
    pub fn event(&mut self, event: DeviceEvent) {
        self.source.event(event);
    }

    /// Whether the host should hide the pointer and keep it in the window.
    pub fn wants_pointer(&self) -> bool {
        self.source.mapper.has_pointer()
    }

    /// Captures or frees the pointer, as `Engage` and `Pause` do.
    pub fn set_pointer(&mut self, is_captured: bool) {
        self.source.mapper.set_pointer(is_captured);
    }

    /// The player's id, once the client's world has that player.
    pub fn id(client: &Client) -> Option<PlayerId> {
        client.player().filter(|&id| client.world().is_some_and(|world| world.player(id).is_some()))
    }

    /// Receives, runs the steps that are due, each with its own input, and sends. Returns how many ran.
    pub fn tick(&mut self, client: &mut Client, now: Duration) -> u32 {
        let steps = client.update(now, || {
            let input = self.source.latch();
            self.inbox.note_input(&input);
            input
        });
        self.source.set_idle(!client.takes_input());
        steps
    }

    /// Runs the game's hook for this frame, and sends the server its messages. After an error, end the run.
    pub fn present(&mut self, client: &mut Client, presenter: &mut Presenter, elapsed: Duration) -> Result<(), Ending> {
        let Some(id) = Self::id(client) else { return Ok(()) };
        self.inbox.messages.extend(client.take_messages());
        let look = self.source.unseen_look(client.step_fraction());
        let sent =
            client.present(|world| presenter.run(world, id, world.view_turned(id, look), &mut self.inbox, elapsed));
        for message in sent.transpose()?.unwrap_or_default() {
            if let Err(error) = client.send(message) {
                presenter.note_lost_message(error);
            }
        }
        Ok(())
    }

    /// What to draw, and from where. The view has already turned by the `Look` that the next step will get, so that the
    /// mouse answers in the same frame.
    pub fn scene(&self, client: &mut Client, presenter: &mut Presenter) -> Option<(RenderSceneSnapshot, ActiveCamera)> {
        let id = Self::id(client)?;
        let look = self.source.unseen_look(client.step_fraction());
        client.present(|world| {
            let view = world.view_turned(id, look)?;
            let mut snapshot = world.extract();
            presenter.lay_over(world, &mut snapshot, Some(id));
            Some((snapshot, view))
        })?
    }
}
