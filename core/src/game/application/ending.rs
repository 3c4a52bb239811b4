//! How a game ends by itself.

use super::LifecycleError;
use crate::format::problem::Problem;
use crate::format::text::{printable, printable_path};
use crate::world::host::bounded_text;

/// Why a game stopped without its host's asking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It [asked to quit](crate::RuntimeWorld::request_quit) with this status.
    Quit(u8),
    /// It [failed](crate::RuntimeWorld::fail), or a level that it asked for could not be read or started.
    Failed(String),
    /// It panicked, in an application that [catches panics](crate::GameApplication::catch_panics).
    Panicked(String),
}

impl Ending {
    /// The ending of a game whose request for a new world led to this error.
    pub(super) fn of_error(error: LifecycleError) -> Self {
        match error {
            LifecycleError::Panicked(message) => Self::Panicked(message),
            LifecycleError::Level(problems) => Self::Failed(bounded_text(error_summary(&problems))),
            error => Self::Failed(bounded_text(error.to_string())),
        }
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Quit(status) => write!(out, "the game quit with status {status}"),
            Self::Failed(message) => write!(out, "the game failed: {}", printable(message)),
            Self::Panicked(message) => write!(out, "the game panicked: {}", printable(message)),
        }
    }
}

/// The first error and the number of others, on one line.
pub fn error_summary(problems: &[Problem]) -> String {
    let mut errors = problems.iter().filter(|problem| problem.is_error());
    let Some(first) = errors.next() else { return String::new() };
    let file = first.file.as_deref().map(|file| format!("{}:", printable_path(file))).unwrap_or_default();
    let line = first.place.as_ref().map(|place| format!("{}:", place.line())).unwrap_or_default();
    let more = match errors.count() {
        0 => String::new(),
        others => format!(" (and {others} more; `jarvig validate` shows them)"),
    };
    format!("{file}{line} {}{more}", printable(&first.message)).trim_start().to_owned()
}
