//! The server's `--input`: one player, who joins after each start and follows a script.

use super::run::Run;
use crate::content::input::InputMap;
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError};
use crate::game::application::Game;
use crate::game::input::{InputFeed, InputScript};

pub struct ScriptedPlayer {
    script: InputScript,
    /// Set once the player has joined.
    feed: Option<InputFeed>,
}

impl<G: Game> Run<'_, G> {
    /// Reads the script that the options name, if any, for the actions of the loaded level's project.
    pub fn load_script(&mut self) -> Result<(), Problems> {
        let Some(path) = &self.options.input else { return Ok(()) };
        let map = InputMap::of(self.application.level().and_then(|level| level.project.as_ref()))?;
        self.scripted_player = Some(ScriptedPlayer { script: InputScript::open(path, &map)?, feed: None });
        Ok(())
    }

    /// Starts the game. If there is a script, its player joins and begins at tick 0.
    pub fn start(&mut self) -> Result<(), ActionError> {
        self.perform(&Action::Start)?;
        let Some(world) = self.application.world().filter(|_| self.scripted_player.is_some()) else { return Ok(()) };
        if let Err(error) = self.perform(&Action::join(world, self.options.join())) {
            // A run without its player would look like a script that does nothing.
            self.perform(&Action::Stop)?;
            return Err(error);
        }
        if let Some(player) = &mut self.scripted_player {
            player.script.rewind();
            player.feed = self.application.world().and_then(InputFeed::of_newest_player);
        }
        Ok(())
    }

    /// Gives the player the script's input for the next step.
    pub fn follow_script(&mut self) {
        let Some(ScriptedPlayer { script, feed: Some(feed) }) = &mut self.scripted_player else { return };
        if let Some(action) = self.application.world().and_then(|world| feed.action(world, script.latch())) {
            // It cannot be refused: the feed has found the player in the world.
            self.perform(&action).ok();
        }
    }
}
