//! The server's `--record` and `--replay`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::run::{Run, Tape};
use super::vitals::Activity;
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError};
use crate::game::application::{Game, Phase};
use crate::game::replay::format::Header;
use crate::game::replay::reader::Reader;
use crate::game::replay::{Recorder, Replay, Replayed};
use crate::save::cannot_read;

/// A recording whose header has been read.
pub type OpenRecording = (Reader<BufReader<File>>, Header);

pub fn open_recording(path: &Path) -> Result<OpenRecording, Problems> {
    let file = File::open(path).map_err(|cause| cannot_read(path, &cause))?;
    Reader::new(BufReader::new(file)).map_err(|problems| problems.in_file(path))
}

impl<G: Game> Run<'_, G> {
    /// Begins to record or replay, as the options say. The level must have been loaded, and not yet started.
    pub fn load_tape(&mut self, recording: Option<OpenRecording>) -> Result<(), Problems> {
        if let Some(path) = &self.options.record {
            self.tape = Tape::Recording(Recorder::begin(path, &mut self.application)?);
        } else if let Some(((reader, header), level)) = recording.zip(self.application.level()) {
            let replay = Replay::new(reader, &header, level).map_err(|problems| self.in_recording(problems))?;
            self.tape = Tape::Replaying(replay);
        }
        Ok(())
    }

    /// Replays up to the first world. The error is that of a first start that failed, as it had when it was recorded.
    pub fn replay_start(&mut self) -> Result<(), ActionError> {
        while self.application.world().is_none()
            && let Some((_, result)) = self.replay_action()
        {
            result?;
        }
        Ok(())
    }

    /// Replays what the operator did before the next step, and then that step.
    pub fn replay_step(&mut self) {
        let was_paused = self.application.phase() == Phase::Paused;
        while self.replay_action().is_some_and(|(action, _)| action != Action::Step) {}
        // A recorded start must not set a replay running that the operator is stepping through.
        if was_paused && self.application.phase() == Phase::Running {
            self.application.pause().ok();
        }
    }

    /// Replays one action, and returns it with its result. It returns `None` once the replay is over.
    fn replay_action(&mut self) -> Option<(Action, Result<(), ActionError>)> {
        let Tape::Replaying(replay) = &mut self.tape else { return None };
        // With no world, what comes next is a recorded load or start.
        let has_world = self.application.world().is_some();
        self.services.vitals.enter(if has_world { Activity::Ticking } else { Activity::Starting });
        let problems = match replay.advance(&mut self.application) {
            Ok(Some(Replayed { action, outcome, difference })) => {
                let result = self.note(&action, outcome);
                match difference {
                    Some(difference) => difference.into(),
                    None => return Some((action, result)),
                }
            }
            Ok(None) => Problems::default(),
            Err(problems) => problems,
        };
        self.tape = Tape::ReplayOver;
        self.report(self.in_recording(problems));
        None
    }

    fn in_recording(&self, problems: Problems) -> Problems {
        match &self.options.replay {
            Some(path) => problems.in_file(path),
            None => problems,
        }
    }
}
