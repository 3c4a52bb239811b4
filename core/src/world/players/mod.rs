//! Players: who is in a runtime world, what they press, and which pawn each one steers.
//!
//! A host lets a player join, and sets its [`Input`]. Each step latches that input once, and steers the pawn with it
//! before the game runs. Every change of a player fires an event at [`PLAYER_TABLE`], and `effects` carries out what
//! the row names.
//!
//! `pawns` makes the pawn that the settings name, `starts` finds where it stands, and `steering` turns input into its
//! movement and its view. Physics then moves it like any other `Walker` or `Flyer`. `remote` is what a network adds.

mod effects;
mod join;
mod pawns;
mod remote;
mod saved;
mod starts;
mod steering;
pub(crate) mod table;

use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use join::{Join, PawnKind};
pub(crate) use remote::PlayerSummary;
pub(super) use saved::SavedPlayer;
use table::{PLAYER_TABLE, PlayerCause, PlayerEffect, PlayerRefusal, PlayerRow, PlayerState};

use super::RuntimeWorld;
use super::input::Input;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Camera;
use crate::level::edit::EditError;
use crate::level::entity::Entity;
use crate::level::scene::EntityKey;
use crate::level::slot::Slot;
use crate::level::startup_camera::ActiveCamera;
use crate::limits;
use crate::machine::Machine;

/// A player's number. They count from 1, and one that has left is not used again until the host stops the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PlayerId(pub u32);

impl std::fmt::Display for PlayerId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

/// Something that happened to a player since the game's last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerEvent {
    /// It joined this world.
    Joined(PlayerId),
    /// It left.
    Left(PlayerId),
    /// Its pawn went back to its start.
    Respawned(PlayerId),
}

/// Why a call about a player did nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// The call is not legal for this player now.
    #[error(transparent)]
    Refused(#[from] PlayerRefusal),
    /// The world has [`limits::PLAYERS`] already.
    #[error("a world has room for {} players", limits::PLAYERS)]
    Full,
    /// The project's `default_pawn` names an entity that cannot be a pawn.
    #[error(
        "the project's `default_pawn` names the entity {0}, which must be in the level with a Transform and a Camera"
    )]
    UnfitPawn(EntityUuid),
    /// The pawn could not be found or made.
    #[error(transparent)]
    Pawn(#[from] EditError),
}

/// A player in a world.
#[derive(Clone, Debug)]
pub struct Player {
    id: PlayerId,
    /// Which PlayerStart is its own: the lowest number that was free when it joined.
    seat: u32,
    state: PlayerState,
    join: Join,
    pawn: Option<EntityUuid>,
    /// The last pawn that the engine spawned for it.
    own_pawn: Option<EntityUuid>,
    /// What the host last set.
    next_input: Input,
    input: Input,
    previous_input: Input,
}

impl Player {
    /// A player with no pawn and no input.
    fn new(id: PlayerId, seat: u32, state: PlayerState, join: Join) -> Self {
        let [next_input, input, previous_input] = Default::default();
        Self { id, seat, state, join, pawn: None, own_pawn: None, next_input, input, previous_input }
    }

    /// Its number.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// The name that it joined with, which is empty if it gave none. It need not be unique.
    pub fn name(&self) -> &str {
        &self.join.name
    }

    /// The entity that it steers, or has been ejected from.
    pub fn pawn(&self) -> Option<EntityUuid> {
        self.pawn
    }

    /// Whether it has been [ejected](RuntimeWorld::eject) from its pawn.
    pub fn is_ejected(&self) -> bool {
        self.state == PlayerState::Ejected
    }

    /// Its actions in this step.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Whether the action is held in this step, and was not in the one before.
    pub fn pressed(&self, action: &str) -> bool {
        self.input.held(action) && !self.previous_input.held(action)
    }

    /// Whether the action was held in the step before, and is not in this one.
    pub fn released(&self, action: &str) -> bool {
        !self.input.held(action) && self.previous_input.held(action)
    }
}

pub(super) struct Players {
    table: &'static [PlayerRow],
    /// In joining order, which is that of their ids.
    joined: Vec<Player>,
    pub last_id: u32,
    /// The entity that `default_pawn` names, as an earlier level had it. Pawns are made like it if this level lacks it.
    earlier_pawn: Option<Box<Entity>>,
    /// The pawns that stay where they are in the next step.
    pub held: Vec<Slot>,
    events: Vec<PlayerEvent>,
    /// While a step is under way, the events that the next one will see.
    next_events: Option<Vec<PlayerEvent>>,
}

impl Default for Players {
    fn default() -> Self {
        Self {
            table: PLAYER_TABLE,
            joined: Vec::new(),
            last_id: 0,
            earlier_pawn: None,
            held: Vec::new(),
            events: Vec::new(),
            next_events: None,
        }
    }
}

impl Players {
    fn index_of(&self, id: PlayerId) -> Option<usize> {
        self.joined.binary_search_by_key(&id, |player| player.id).ok()
    }
}

impl RuntimeWorld {
    /// Lets a player join, and gives it a pawn if `join` or the project's settings name one.
    ///
    /// ```
    /// use jarvig_core::glam::DVec2;
    /// use jarvig_core::{Input, Join, LevelDocument, PawnKind};
    ///
    /// let mut world = LevelDocument::lit("Yard").instantiate();
    /// let player = world.join(Join::default().pawn(PawnKind::Walk))?;
    /// let start = world.view(player).unwrap().pose.position;
    ///
    /// world.set_input(player, Input::default().with("Move", DVec2::Y))?;
    /// (0..60).for_each(|_| world.finish_step());
    /// assert!(world.view(player).unwrap().pose.position.z < start.z - 3.5);
    /// # Ok::<(), jarvig_core::PlayerError>(())
    /// ```
    pub fn join(&mut self, join: Join) -> Result<PlayerId, PlayerError> {
        let id = PlayerId(self.players.last_id.checked_add(1).ok_or(PlayerError::Full)?);
        self.join_as(id, self.free_seat(), join)?;
        Ok(id)
    }

    /// Removes a player, and its pawn if the engine spawned that.
    pub fn leave(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.fire_at_player(player, PlayerCause::Leave, None)
    }

    /// Makes an entity the player's pawn. Its input then steers the entity's `Walker` or `Flyer`. If the entity has
    /// neither, steer it yourself. A pawn that the player had stays in the world.
    pub fn possess(&mut self, player: PlayerId, entity: impl EntityKey) -> Result<(), PlayerError> {
        self.player_row(player, PlayerCause::Possess)?;
        let pawn = self.find(entity)?.uuid();
        self.fire_at_player(player, PlayerCause::Possess, Some(pawn))
    }

    /// Takes the player's pawn away, and leaves it standing in the world.
    pub fn release(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.fire_at_player(player, PlayerCause::Release, None)
    }

    /// Leaves the pawn standing, and ignores the player's input until it [returns](Self::return_to_pawn).
    pub fn eject(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.fire_at_player(player, PlayerCause::Eject, None)
    }

    /// Puts an ejected player back in its pawn.
    pub fn return_to_pawn(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.fire_at_player(player, PlayerCause::Return, None)
    }

    /// Moves the player's pawn back to its start, at rest. A walking pawn that falls out of the world does so by itself.
    pub fn respawn(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.fire_at_player(player, PlayerCause::Respawn, None)
    }

    /// Sets what the player presses, from the next step until it is set again.
    pub fn set_input(&mut self, player: PlayerId, input: Input) -> Result<(), PlayerError> {
        let index = self.players.index_of(player).ok_or(PlayerRefusal::NotJoined)?;
        self.players.joined[index].next_input = input;
        Ok(())
    }

    /// The players, in joining order.
    pub fn players(&self) -> &[Player] {
        &self.players.joined
    }

    /// The player with this id.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.index_of(id).map(|index| &self.players.joined[index])
    }

    /// What has happened to players since the last step began. A game sees each event in exactly one step.
    pub fn player_events(&self) -> &[PlayerEvent] {
        &self.players.events
    }

    /// What a player looks through: its pawn's Camera if that view was chosen, or else the
    /// [startup camera](Self::active_camera). The pose of a `Walker` or `Flyer` is that of its eye.
    pub fn view(&self, player: PlayerId) -> Option<ActiveCamera> {
        self.view_turned(player, DVec2::ZERO)
    }

    /// The view as it would be after this much more `Look`.
    #[doc(hidden)]
    pub fn view_turned(&self, id: PlayerId, look: DVec2) -> Option<ActiveCamera> {
        let player = self.player(id)?;
        let pawn = player.pawn.and_then(|pawn| self.entity(pawn));
        let camera =
            pawn.and_then(|pawn| pawn.get::<Camera>()).filter(|it| it.enabled && self.wants_pawn_view(&player.join));
        let cause = if camera.is_some() { PlayerCause::ViewWithPawnCamera } else { PlayerCause::ViewWithoutPawnCamera };
        match self.player_row(id, cause).ok()?.1 {
            [PlayerEffect::ViewPawn] => {
                Some(ActiveCamera { uuid: pawn?.uuid(), pose: steering::eye(pawn?, look), camera: camera?.clone() })
            }
            [PlayerEffect::ViewLevel] => self.active_camera(),
            _ => None,
        }
    }

    /// Gives the world another table, for tests that change a row.
    #[doc(hidden)]
    pub fn set_player_table(&mut self, table: &'static [PlayerRow]) {
        self.players.table = table;
    }

    /// The next state and the effects that the table gives, without acting on them.
    fn player_row(
        &self,
        id: PlayerId,
        cause: PlayerCause,
    ) -> Result<(PlayerState, &'static [PlayerEffect]), PlayerRefusal> {
        let state = self.player(id).map_or(PlayerState::Absent, |player| player.state);
        let mut machine = Machine::new(self.players.table, state);
        machine.fire(cause).map(|effects| (machine.state(), effects))
    }
}
