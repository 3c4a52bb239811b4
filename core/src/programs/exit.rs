//! How a program that hosts a game ends: the server and the player have the same exit statuses.

use super::output::problems_of;
use crate::format::problem::{Problem, Problems};
use crate::game::action::ActionError;
use crate::game::application::{Ending, LifecycleError};

/// The status of a run that could not start, or that failed.
pub const FAILED: u8 = 1;
/// The status of a Rust program whose panic nothing catches.
pub(crate) const PANICKED: u8 = 101;
/// The status of a server that was told to stop in a step, or in work that had hung. `timeout` gives it too.
pub(crate) const HUNG: u8 = 124;

/// Why a host could not start or go on, and the exit status for that.
pub struct Failure {
    /// What to tell the user.
    pub problems: Problems,
    /// The process's exit status.
    pub status: u8,
}

#[doc(hidden)]
impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        Self { problems, status: FAILED }
    }
}

#[doc(hidden)]
impl From<LifecycleError> for Failure {
    fn from(error: LifecycleError) -> Self {
        let status = if matches!(error, LifecycleError::Panicked(_)) { PANICKED } else { FAILED };
        Self { problems: problems_of(error), status }
    }
}

impl From<ActionError> for Failure {
    fn from(error: ActionError) -> Self {
        match error {
            ActionError::Lifecycle(error) => error.into(),
            error => Problems::from(Problem::error(error.to_string())).into(),
        }
    }
}

/// Logs how the game ended, if it did so by itself, and returns the exit status for that.
pub fn report_ending(ending: Option<&Ending>) -> u8 {
    match ending {
        None => 0,
        Some(ending @ Ending::Quit(status)) => {
            tracing::info!("{ending}");
            *status
        }
        Some(ending) => {
            tracing::error!("{ending}");
            if matches!(ending, Ending::Panicked(_)) { PANICKED } else { FAILED }
        }
    }
}
