//! A recording that a window keeps on the side. If it fails, the game goes on without it.

use super::Recorder;
use crate::format::problem::Problems;
use crate::game::action::{Action, Outcome};
use crate::game::application::{Game, GameApplication};

pub(crate) struct Recording {
    recorder: Option<Recorder>,
    problems: Option<Problems>,
}

impl Recording {
    /// For a `recorder` that was begun just before the application started. With none, nothing is recorded.
    pub fn after_start(recorder: Option<Recorder>, app: &GameApplication<impl Game>) -> Self {
        let mut recording = Self { recorder, problems: None };
        recording.record(&Action::Start, &Ok(None), app);
        recording
    }

    /// Does something to the application, and records it.
    pub fn perform(&mut self, app: &mut GameApplication<impl Game>, action: &Action) -> Outcome {
        let outcome = action.perform(app);
        self.record(action, &outcome, app);
        outcome
    }

    /// Why the recording has ended early, once.
    pub fn take_problems(&mut self) -> Option<Problems> {
        self.problems.take()
    }

    fn record(&mut self, action: &Action, outcome: &Outcome, app: &GameApplication<impl Game>) {
        if let Some(Err(problems)) = self.recorder.as_mut().map(|recorder| recorder.record(action, outcome, app)) {
            self.recorder = None;
            self.problems = Some(problems);
        }
    }
}
