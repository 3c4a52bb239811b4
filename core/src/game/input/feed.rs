//! Hands a player's input to a world as actions, and only when it changes.

use crate::game::action::Action;
use crate::level::scene::WorldId;
use crate::world::RuntimeWorld;
use crate::world::input::Input;
use crate::world::players::PlayerId;

/// Remembers what one player's world was last told, so that a recording has a line only for each change.
#[derive(Clone)]
pub struct InputFeed {
    pub player: PlayerId,
    /// A new world may have taken other input from a saved game, so it is always told.
    told: Option<(WorldId, Input)>,
}

impl InputFeed {
    /// For the player who has just joined this world.
    pub fn of_newest_player(world: &RuntimeWorld) -> Option<Self> {
        let player = world.players().last()?.id();
        Some(Self { player, told: Some((world.world_id(), Input::default())) })
    }

    /// The action that makes this the player's input. It is `None` if it is so already, or if the player has left.
    pub fn action(&mut self, world: &RuntimeWorld, input: Input) -> Option<Action> {
        world.player(self.player)?;
        if self.told.as_ref().is_some_and(|(id, told)| *id == world.world_id() && *told == input) {
            return None;
        }
        self.told = Some((world.world_id(), input.clone()));
        Some(Action::Input { player: self.player, input })
    }
}
