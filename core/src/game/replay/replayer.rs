//! Performs a recording's actions again, and checks each against what was recorded.

use std::io::BufRead;

use super::divergence::{level_difference, line_difference};
use super::format::{Header, LevelId};
use super::reader::Reader;
use super::saves::ReplaySaves;
use super::witness::Witness;
use crate::content::project::Level;
use crate::format::problem::{Problem, Problems};
use crate::game::action::{Action, Outcome};
use crate::game::application::{Game, GameApplication, Saves};

/// A recording that is being run again.
pub struct Replay<R> {
    reader: Reader<R>,
    witness: Witness,
    saves: ReplaySaves,
}

/// An action of the recording, and how it went this time.
pub struct Replayed {
    pub action: Action,
    pub outcome: Outcome,
    /// How that differs from the recording. After a difference the replay cannot go on.
    pub difference: Option<Problem>,
}

impl<R: BufRead> Replay<R> {
    /// Begins a replay on an application that has the header's seed, has loaded `level`, and has never been started.
    pub fn new(reader: Reader<R>, header: &Header, level: &Level) -> Result<Self, Problems> {
        match level_difference(&header.level, &LevelId::of(&level.document)) {
            Some(difference) => Err(Problem::error(format!("the replay cannot begin at tick 0: {difference}")).into()),
            None => Ok(Self { reader, witness: Witness::new(level, 0), saves: ReplaySaves::default() }),
        }
    }

    /// Performs the next action. It returns `None` at the recording's end, and an error for a line that is damaged.
    pub fn advance(&mut self, application: &mut GameApplication<impl Game>) -> Result<Option<Replayed>, Problems> {
        let Some(recorded) = self.reader.next_line()? else { return Ok(None) };
        if recorded.tick != self.witness.tick {
            let (found, due) = (recorded.tick, self.witness.tick);
            let message = format_args!("this is tick {found}, but tick {due} is due: lines are missing or repeated");
            return Err(self.reader.problem(message).into());
        }
        if let Err(problems) = self.saves.follow(&recorded.action) {
            return Err(self.reader.problem(format_args!("{}", problems[0].message)).into());
        }
        application.saves = Saves::Chosen(self.saves.folder());
        let action = match &recorded.action {
            Action::Load { path } => Action::Load { path: self.witness.local_path(path) },
            action => action.clone(),
        };
        let outcome = action.perform(application);
        let seen = self.witness.line(&action, &outcome, application);
        let difference = line_difference(&recorded, &seen, &outcome, &self.witness, application);
        Ok(Some(Replayed { action, outcome, difference }))
    }
}
