//! What a host does to an application that decides how the run goes, as plain data.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::application::{Game, GameApplication, LifecycleError, Refusal};
use crate::world::RuntimeWorld;
use crate::world::host::{CommandError, Message, MessageError};
use crate::world::input::Input;
use crate::world::players::{Join, PlayerError, PlayerId};

/// One input to a run. Pausing and resuming are not inputs: they change when steps run, but not what the steps do.
///
/// Recordings hold these, so the names of its variants and fields are part of a file format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Loads another level.
    Load {
        /// A level file, a project file or a project's folder.
        path: PathBuf,
    },
    /// Starts the game in a new world.
    Start,
    /// Drops the world.
    Stop,
    /// Sends the game one of its own console commands.
    Command {
        /// The command's name, and its arguments.
        line: String,
    },
    /// Lets a player join, who gets the next id. [`Action::join`] makes one that does not depend on the settings.
    Join {
        /// With which pawn, and where.
        join: Join,
    },
    /// Removes a player.
    Leave {
        /// Who leaves.
        player: PlayerId,
    },
    /// Sets a player's input, which holds until it is set again.
    Input {
        /// Whose it is.
        player: PlayerId,
        /// Every action that is not at rest.
        input: Input,
    },
    /// Keeps a player's pawn where it is for the next step, because that player's input is late.
    Hold {
        /// Whose pawn it is.
        player: PlayerId,
    },
    /// Gives the game a player's message, for its next step.
    Message {
        /// Who sent it.
        player: PlayerId,
        /// Its type and its fields.
        message: Message,
    },
    /// Takes a player out of its pawn.
    Eject {
        /// Who is ejected.
        player: PlayerId,
    },
    /// Puts an ejected player back into its pawn.
    Return {
        /// Who returns.
        player: PlayerId,
    },
    /// Runs one step, whether the game is running or paused.
    Step,
    /// Changes to another folder of saved games, or to none. Only a replay acts on it.
    SaveFolder {
        /// Whether there is one.
        exists: bool,
    },
    /// Gives the next part of a saved game that was in that folder. Only a replay acts on it.
    SavedGame {
        /// The slot's name.
        slot: String,
        /// The part of its file.
        text: String,
    },
}

/// Why an action was refused, or failed.
#[derive(Debug, thiserror::Error)]
pub enum ActionError {
    /// The application refused it, or the level or the game's start failed.
    #[error(transparent)]
    Lifecycle(#[from] LifecycleError),
    /// The game does not take this command.
    #[error(transparent)]
    Command(#[from] CommandError),
    /// The world refused it for this player.
    #[error(transparent)]
    Player(#[from] PlayerError),
    /// The world does not take this message.
    #[error(transparent)]
    Message(#[from] MessageError),
}

/// How an action went. A step that replaced or ended its world gives that world, as the step left it.
pub type Outcome = Result<Option<RuntimeWorld>, ActionError>;

impl Action {
    /// A join that names the pawn which this world's project would give it, so that a replay needs only the level.
    pub fn join(world: &RuntimeWorld, join: Join) -> Self {
        Self::Join { join: world.settled_join(join) }
    }

    /// Does this to the application.
    pub fn perform(&self, application: &mut GameApplication<impl Game>) -> Outcome {
        match self {
            Self::Load { path } => application.load_path(path)?,
            Self::Start => application.start()?,
            Self::Stop => application.stop()?,
            Self::Command { line } => {
                let name = line.split_whitespace().next().unwrap_or_default();
                let no_game = || CommandError::Unknown(name.to_owned());
                application.world_mut().ok_or_else(no_game)?.send_command(line)?;
            }
            Self::Join { join } => world_of(application)?.join(join.clone()).map(drop)?,
            Self::Leave { player } => world_of(application)?.leave(*player)?,
            Self::Input { player, input } => world_of(application)?.set_input(*player, input.clone())?,
            Self::Hold { player } => world_of(application)?.hold_pawn(*player)?,
            Self::Message { player, message } => world_of(application)?.deliver(*player, message.clone())?,
            Self::Eject { player } => world_of(application)?.eject(*player)?,
            Self::Return { player } => world_of(application)?.return_to_pawn(*player)?,
            Self::SaveFolder { .. } | Self::SavedGame { .. } => {}
            Self::Step => return Ok(application.run_one_step()?),
        }
        Ok(None)
    }
}

fn world_of(application: &mut GameApplication<impl Game>) -> Result<&mut RuntimeWorld, LifecycleError> {
    application.world_mut().ok_or(Refusal::NotStarted.into())
}
