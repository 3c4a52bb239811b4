//! The commands that a game adds to its host's console.

use super::bounded_text;
use crate::format::text::{quoted, truncated};
use crate::limits::{GAME_NAME_BYTES, GAME_NAMES, GAME_TEXT_BYTES, WAITING_COMMANDS};
use crate::world::RuntimeWorld;

/// The server's own commands. No host lets a game take these names, so that a game behaves the same in each.
const ENGINE_COMMANDS: [&str; 13] =
    ["status", "pause", "resume", "step", "stop", "start", "load", "players", "kick", "help", "?", "quit", "exit"];

/// One use of a command that the game has [added](RuntimeWorld::add_command).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameCommand {
    /// The command's name, spelled as the game added it.
    pub name: String,
    /// The rest of the line, without the spaces around it.
    pub arguments: String,
}

/// Why a line was not sent to the game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The game has added no command of this name.
    #[error("unknown command `{}`", truncated(.0, 40))]
    Unknown(String),
    /// The rest of the line is longer than [`GAME_TEXT_BYTES`].
    #[error("a command takes at most {GAME_TEXT_BYTES} bytes after its name")]
    TooLong,
    /// [`WAITING_COMMANDS`] are waiting for the next step already.
    #[error("{WAITING_COMMANDS} commands are waiting for the next step already")]
    TooMany,
}

#[derive(Default)]
pub(super) struct Console {
    /// Each command's name and help.
    added: Vec<(String, String)>,
    waiting: Vec<GameCommand>,
    /// The tick of the step that `waiting` is for. Once that step has finished, what it did not take is stale.
    waiting_for: u64,
}

impl Console {
    fn position(&self, name: &str) -> Option<usize> {
        self.added.iter().position(|(added, _)| added.eq_ignore_ascii_case(name))
    }

    fn waiting_at(&mut self, tick: u64) -> &mut Vec<GameCommand> {
        if self.waiting_for != tick {
            self.waiting_for = tick;
            self.waiting.clear();
        }
        &mut self.waiting
    }
}

impl RuntimeWorld {
    /// Adds a command to the server's console and the editor's palette, until this world ends. Call it in
    /// [`start`](crate::Game::start). Adding a name again replaces its help.
    ///
    /// The name is one word, and can be typed in either case. One that the engine uses, or that is past the
    /// [limits](crate::limits::GAME_NAMES), is left out, with a warning in the log.
    ///
    /// ```
    /// let mut world = jarvig_core::LevelDocument::new("Yard").instantiate();
    /// world.add_command("give", "give N: adds N coins");
    /// world.send_command("Give 3")?;
    ///
    /// let commands = world.take_commands();
    /// assert_eq!((&*commands[0].name, &*commands[0].arguments), ("give", "3"));
    /// assert!(world.take_commands().is_empty());
    /// # Ok::<(), jarvig_core::CommandError>(())
    /// ```
    pub fn add_command(&mut self, name: impl Into<String>, help: impl Into<String>) {
        let name = name.into();
        let help = bounded_text(help.into());
        let console = &mut self.host.console;
        let is_word = !name.is_empty() && !name.contains(|it: char| it.is_whitespace() || it.is_control());
        let cause = if !is_word || name.len() > GAME_NAME_BYTES {
            format!("a name is one word of at most {GAME_NAME_BYTES} bytes")
        } else if ENGINE_COMMANDS.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
            "the engine has a command of that name".to_owned()
        } else if let Some(index) = console.position(&name) {
            console.added[index] = (name, help);
            return;
        } else if console.added.len() >= GAME_NAMES {
            format!("a world has at most {GAME_NAMES} commands")
        } else {
            console.added.push((name, help));
            return;
        };
        self.host.warn(format_args!("the game's command {} is left out: {cause}", quoted(&name)));
    }

    /// The name and the help of each command that the game has added.
    pub fn added_commands(&self) -> impl Iterator<Item = (&str, &str)> {
        self.host.console.added.iter().map(|(name, help)| (name.as_str(), help.as_str()))
    }

    /// Sends the game a line, such as `give 3`, for its next step. Hosts and tests call this between steps.
    pub fn send_command(&mut self, line: &str) -> Result<(), CommandError> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let arguments = rest.trim_start();
        let tick = self.tick();
        let console = &mut self.host.console;
        let index = console.position(word).ok_or_else(|| CommandError::Unknown(word.to_owned()))?;
        if arguments.len() > GAME_TEXT_BYTES {
            return Err(CommandError::TooLong);
        }
        let name = console.added[index].0.clone();
        let waiting = console.waiting_at(tick);
        if waiting.len() >= WAITING_COMMANDS {
            return Err(CommandError::TooMany);
        }
        waiting.push(GameCommand { name, arguments: arguments.to_owned() });
        Ok(())
    }

    /// Takes the commands that were sent since the last step, oldest first. A step drops those that it leaves.
    pub fn take_commands(&mut self) -> Vec<GameCommand> {
        let tick = self.tick();
        std::mem::take(self.host.console.waiting_at(tick))
    }
}
