//! What a game's hook can see and do in one frame.

use std::hash::Hash;
use std::time::Duration;

use super::inbox::Inbox;
use super::shown::Shown;
use crate::format::entity_uuid::EntityUuid;
use crate::level::edit::EditError;
use crate::level::entity::Entity;
use crate::level::startup_camera::ActiveCamera;
use crate::limits;
use crate::world::RuntimeWorld;
use crate::world::host::{GameMessage, Message, MessageError};
use crate::world::input::Input;
use crate::world::players::PlayerId;

/// One frame on one player's machine. The player's window and the editor give it to your hook, whether the game runs
/// in the same program or on a server.
///
/// ```
/// use jarvig_core::component::{Mesh, MeshRenderer, Transform};
/// use jarvig_core::glam::DVec3;
/// use jarvig_core::{Entity, GameError, PlayerFrame};
///
/// /// Hangs a ball over each other player.
/// fn present(frame: &mut PlayerFrame) -> Result<(), GameError> {
///     for player in frame.world().players() {
///         let Some(pawn) = player.pawn().filter(|_| player.id() != frame.player()) else { continue };
///         let ball = Entity::new("Ball").with(Transform::at(DVec3::Y * 2.2)).with(MeshRenderer::new(Mesh::sphere(0.1)));
///         frame.show(("ball", player.id()), ball.child_of(pawn))?;
///     }
///     Ok(())
/// }
/// ```
pub struct PlayerFrame<'a> {
    pub(super) world: &'a RuntimeWorld,
    pub(super) player: PlayerId,
    pub(super) view: Option<ActiveCamera>,
    pub(super) elapsed: Duration,
    pub(super) is_new_world: bool,
    pub(super) inbox: &'a Inbox,
    pub(super) shown: Shown,
    pub(super) outgoing: Vec<Message>,
}

impl<'a> PlayerFrame<'a> {
    /// The world. On a client it is a copy that follows the server's, with only the components that are replicated.
    pub fn world(&self) -> &'a RuntimeWorld {
        self.world
    }

    /// Whether this is the first frame of its world: at the start, and after a restart, a change of level or a
    /// reconnection. Handles from an earlier world are not valid in this one.
    pub fn is_new_world(&self) -> bool {
        self.is_new_world
    }

    /// The player whose machine this is.
    pub fn player(&self) -> PlayerId {
        self.player
    }

    /// What the player looks through in this frame, exactly as it is drawn.
    pub fn view(&self) -> Option<&ActiveCamera> {
        self.view.as_ref()
    }

    /// The real time since the last frame, also while the game is paused. It is zero in a world's first frame.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The player's actions in the latest step.
    pub fn input(&self) -> &'a Input {
        &self.inbox.input
    }

    /// Whether the player has pressed the action since the last frame. A press shows in exactly one frame.
    pub fn pressed(&self, action: &str) -> bool {
        self.inbox.pressed.contains(action)
    }

    /// Whether the player has released the action since the last frame.
    pub fn released(&self, action: &str) -> bool {
        self.inbox.released.contains(action)
    }

    /// The messages of this type that the game has sent this player since the last frame, oldest first.
    pub fn messages<T: GameMessage>(&self) -> impl Iterator<Item = T> + use<'a, T> {
        self.inbox.messages.iter().filter_map(Message::get)
    }

    /// Sends the game a message, which a later step finds in [`RuntimeWorld::messages`]. It is refused if it breaks its
    /// type's rules, or is too long. One that is sent while the connection is down, or above the server's rate, is lost.
    pub fn send(&mut self, message: &impl GameMessage) -> Result<(), MessageError> {
        let message = Message::of(message)?;
        message.check_length(limits::PLAYER_MESSAGE_BYTES)?;
        self.outgoing.push(message);
        Ok(())
    }

    /// Draws an entity's mesh, block and lights in this frame, on this machine only. It is not in the world, so
    /// nothing collides with it, and it is neither saved nor recorded. Show it again in each frame that should have it.
    ///
    /// `key` is any value that is the same in each frame, and differs from those of the frame's other entities. The
    /// entity's own UUID is replaced by one that follows from the key, and that is returned. Its parent may be an
    /// entity of the world, which it then follows smoothly, or one that has been shown in this frame.
    pub fn show(&mut self, key: impl Hash, entity: Entity) -> Result<EntityUuid, EditError> {
        self.shown.add(self.world, key, entity)
    }

    /// Leaves out another player's stand-in in this frame, for a game that [shows](Self::show) a figure of its own.
    pub fn hide_stand_in(&mut self, player: PlayerId) {
        self.shown.without_stand_in.push(player);
    }
}
