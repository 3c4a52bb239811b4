//! Parses the commands that an operator types on the server's standard input.

use std::io::{BufRead, Read};
use std::str::FromStr;

use crate::game::action::Action;

/// Longer than any path, and short enough that a binary file piped in by mistake costs no memory.
const MAX_LINE_BYTES: u64 = 16 * 1024;

pub(super) const HELP: &str =
    "commands: status, pause, resume, step, stop, start, load PATH, players, kick ID_OR_NAME [REASON], quit";

/// One line of the console.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Status,
    Pause,
    Resume,
    Step,
    /// `stop`, `start`, `load`, or a word that only the game may know.
    Act(Action),
    Players,
    /// With the rest of the line, since only the players' names say where the reason begins.
    Kick(String),
    Help,
    Quit,
}

impl FromStr for Command {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim();
        let command = match word.to_ascii_lowercase().as_str() {
            "load" if rest.is_empty() => return Err("`load` needs the path of a project or a level".into()),
            "load" => return Ok(Self::Act(Action::Load { path: unquote(rest).into() })),
            "kick" if rest.is_empty() => return Err("`kick` needs a player's id or name; `players` lists them".into()),
            "kick" => return Ok(Self::Kick(rest.to_owned())),
            "players" => Self::Players,
            "status" => Self::Status,
            "pause" => Self::Pause,
            "resume" => Self::Resume,
            "step" => Self::Step,
            "stop" => Self::Act(Action::Stop),
            "start" => Self::Act(Action::Start),
            "help" | "?" => Self::Help,
            "quit" | "exit" => Self::Quit,
            _ => return Ok(Self::Act(Action::Command { line: line.to_owned() })),
        };
        if rest.is_empty() { Ok(command) } else { Err(format!("`{word}` takes nothing after it")) }
    }
}

/// The path is the rest of the line, spaces and all, but people quote it out of habit.
fn unquote(text: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// Parses each line of `input` that is not blank, until the input ends or fails.
pub(super) fn commands(mut input: impl BufRead) -> impl Iterator<Item = Result<Command, String>> {
    std::iter::from_fn(move || {
        loop {
            let mut line = Vec::new();
            let length = Read::take(&mut input, MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
            if length == 0 {
                return None;
            }
            if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n').ok()?;
                return Some(Err("that line is too long to be a command".into()));
            }
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                return Some(line.parse());
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_people_type_them() {
        let typed =
            format!("\u{feff}Status\r\n\n  load \"my levels/a b\" \n{}\nload\nstop now\nquit", "x".repeat(99_999));
        let read: Vec<_> = commands(typed.as_bytes()).map(Result::ok).collect();
        let load = Command::Act(Action::Load { path: "my levels/a b".into() });
        assert_eq!(read, [Some(Command::Status), Some(load), None, None, None, Some(Command::Quit)]);
    }

    #[test]
    fn a_game_cannot_add_a_command_that_the_console_would_keep_for_itself() {
        let listed = HELP.trim_start_matches("commands: ").split(", ").filter_map(|usage| usage.split(' ').next());
        let mut world = crate::level::document::LevelDocument::new("Yard").instantiate();
        for name in listed.chain(["?", "exit", "QUIT"]) {
            world.add_command(name, "");
        }
        assert_eq!(world.added_commands().count(), 0);
    }
}
