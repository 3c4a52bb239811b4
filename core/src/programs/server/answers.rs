//! Acts on a console command, and answers it on one line, so that a script can tell the answers apart.

use serde_json::{Map, Value, json};

use super::console::{Command, HELP};
use super::input::Line;
use super::run::Run;
use super::vitals::Activity;
use crate::format::text::printable;
use crate::game::action::{Action, ActionError};
use crate::game::application::{Game, Phase, error_summary};
use crate::programs::output::{json_line, problems_of};
use crate::world::host::CommandError;

impl<G: Game> Run<'_, G> {
    /// Carries out a line of the console, and prints the answer.
    pub fn answer(&mut self, line: Line) {
        self.services.vitals.lock_as_main().is_answer_owed = true;
        self.services.vitals.enter(Activity::Answering);
        let result = line.clone().and_then(|command| self.execute(command));
        self.publish_status();
        let answer = match (result, line) {
            (Err(reason), _) => {
                tracing::warn!(reason, "refused");
                self.services.refusal(&reason)
            }
            (_, Ok(Command::Help)) => self.text_or_json(|| self.help_text(), || self.help_json()),
            (_, Ok(Command::Players)) => self.text_or_json(|| self.players_text(), || self.players_json()),
            _ => self.text_or_json(|| self.status.line(&self.application), || self.status.json(&self.application)),
        };
        self.services.answer(&answer);
    }

    fn execute(&mut self, command: Command) -> Result<(), String> {
        let result = match command {
            Command::Status | Command::Players | Command::Help | Command::Quit => Ok(()),
            Command::Kick(words) => return self.kick(&words),
            Command::Pause => self.change_phase(|application| application.pause()),
            Command::Resume => self.change_phase(|application| application.resume()),
            Command::Step => self.step_while_paused(),
            Command::Act(_) if self.options.replay.is_some() => {
                return Err("a replay takes only status, pause, resume, step, players, help and quit".to_owned());
            }
            Command::Act(Action::Start) => self.start(),
            Command::Act(action) => {
                let is_for_game = matches!(action, Action::Command { .. });
                let result = self.perform(&action);
                // The answer then shows what the command did, and a `quit` on the next line cannot overtake it.
                if is_for_game && result.is_ok() && self.application.phase() == Phase::Running {
                    self.tick_when_due();
                }
                result
            }
        };
        result.map_err(|error| match error {
            ActionError::Lifecycle(error) => error_summary(&problems_of(error)),
            ActionError::Command(error @ CommandError::Unknown(_)) => format!("{error}; {}", self.help_text()),
            error => error.to_string(),
        })
    }

    fn help_text(&self) -> String {
        let Some(world) = self.application.world() else {
            return format!("{HELP}; a game has its own only while it is started");
        };
        let commands = world.added_commands().map(|(name, help)| format!("{name} ({help})"));
        let commands = commands.collect::<Vec<_>>().join(", ");
        if commands.is_empty() { HELP.to_owned() } else { format!("{HELP}; the game's: {}", printable(&commands)) }
    }

    fn help_json(&self) -> Value {
        let commands = self.application.world().into_iter().flat_map(|world| world.added_commands());
        let commands: Map<_, _> = commands.map(|(name, help)| (name.to_owned(), help.into())).collect();
        json!({ "help": self.help_text(), "game_commands": commands })
    }

    fn text_or_json(&self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> String {
        if self.options.json { json_line(&json()) } else { text() }
    }
}
