//! Runs a game's hook, and adds what it shows to the snapshots.

use std::fmt::Display;
use std::time::Duration;

use super::frame::PlayerFrame;
use super::inbox::Inbox;
use super::shown::Shown;
use super::stand_in;
use crate::format::entity_uuid::EntityUuid;
use crate::game::application::{Ending, GameError};
use crate::level::scene::WorldId;
use crate::level::startup_camera::ActiveCamera;
use crate::task::catch_panic;
use crate::world::host::Message;
use crate::world::host::bounded_text;
use crate::world::players::{Player, PlayerId};
use crate::world::snapshot::RenderSceneSnapshot;
use crate::world::{Overlay, RuntimeWorld};

type Hook = Box<dyn FnMut(&mut PlayerFrame) -> Result<(), GameError>>;

/// A game's hook, and the local entities of its last frame. The default has no hook, and shows only stand-ins.
#[derive(Default)]
pub struct Presenter {
    hook: Option<Hook>,
    /// The world of the hook's last frame.
    world: Option<WorldId>,
    shown: Shown,
    changes: u64,
    overlay: Overlay,
    lost_messages: u64,
}

impl Presenter {
    /// A presenter that calls `hook` in each frame.
    pub fn new(hook: impl FnMut(&mut PlayerFrame) -> Result<(), GameError> + 'static) -> Self {
        Self { hook: Some(Box::new(hook)), ..Self::default() }
    }

    /// Counts the frames in which the hook showed something else than in the one before.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Runs the hook for one frame, and empties the inbox. Returns the messages for the game.
    pub(crate) fn run(
        &mut self,
        world: &RuntimeWorld,
        player: PlayerId,
        view: Option<ActiveCamera>,
        inbox: &mut Inbox,
        elapsed: Duration,
    ) -> Result<Vec<Message>, Ending> {
        let is_new_world = self.world.replace(world.world_id()) != Some(world.world_id());
        let mut frame = PlayerFrame {
            world,
            player,
            view,
            elapsed: if is_new_world { Duration::ZERO } else { elapsed },
            is_new_world,
            inbox,
            shown: Shown::default(),
            outgoing: Vec::new(),
        };
        let outcome = catch_panic(|| self.hook.as_mut().map_or(Ok(()), |hook| hook(&mut frame)));
        let PlayerFrame { shown, outgoing, .. } = frame;
        inbox.clear();
        self.changes += u64::from(shown != self.shown);
        self.shown = shown;
        match outcome {
            Ok(Ok(())) => Ok(outgoing),
            Ok(Err(error)) => Err(Ending::Failed(bounded_text(error.to_string()))),
            Err(message) => Err(Ending::Panicked(bounded_text(message))),
        }
    }

    /// Logs ever more seldom, since a hook may lose one in each frame.
    pub(crate) fn note_lost_message(&mut self, cause: impl Display) {
        self.lost_messages += 1;
        if self.lost_messages.is_power_of_two() {
            tracing::warn!(lost = self.lost_messages, "a message to the game was lost: {cause}");
        }
    }

    /// Adds the local entities to a snapshot that has just been extracted from `world`. Each player but the `viewer`
    /// gets a stand-in if it needs one.
    pub fn lay_over(&mut self, world: &mut RuntimeWorld, snapshot: &mut RenderSceneSnapshot, viewer: Option<PlayerId>) {
        if self.world != Some(world.world_id()) {
            self.shown = Shown::default();
        }
        let mut entities = self.shown.placed(snapshot);
        for player in world.players() {
            if Some(player.id()) != viewer && !self.shown.without_stand_in.contains(&player.id()) {
                entities.extend(stand_in::parts(world, snapshot, player));
            }
        }
        self.overlay.lay(world, snapshot, entities);
    }

    /// The pawn, if `drawn` is a part of its stand-in.
    pub fn pawn_behind(world: &RuntimeWorld, drawn: EntityUuid) -> Option<EntityUuid> {
        world.players().iter().find(|player| stand_in::has_part(player.id(), drawn)).and_then(Player::pawn)
    }
}
