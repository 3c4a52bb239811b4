//! The results and errors of a save.

use std::io;
use std::path::PathBuf;

use super::table::SaveStep;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;

/// A save that put the new version in place.
#[derive(Debug)]
#[non_exhaustive]
pub enum SaveOutcome {
    /// The new version will survive a power loss.
    Saved,
    /// The folder could not be flushed. A power loss soon afterwards could bring back the previous version, intact.
    Unsynced {
        /// What the disk reported.
        cause: io::Error,
    },
}

impl SaveOutcome {
    /// A warning to show to the user, if the save needs one.
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::Saved => None,
            Self::Unsynced { cause } => Some(format!(
                "saved, but the folder could not be flushed ({cause}); a power loss now could bring back the previous version"
            )),
        }
    }
}

/// A save that left the file as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The new content failed validation, so the file would not have opened again.
    #[error("{} was not saved, because it would not be valid:\n{problems}", printable_path(path))]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with the new content.
        problems: Problems,
    },
    /// The file may not be written.
    #[error("{} is read-only; make it writable, or save under another name", printable_path(path))]
    ReadOnly {
        /// The file.
        path: PathBuf,
    },
    /// Another program changed the file after it was read, or created a file where none was expected.
    #[error("{} changed on disk since it was read, and was not overwritten", printable_path(path))]
    ChangedOnDisk {
        /// The file.
        path: PathBuf,
    },
    /// The disk failed, or another program kept the file locked.
    #[error("{} was not saved: could not {}: {cause}", printable_path(path), action(*step))]
    Disk {
        /// The file.
        path: PathBuf,
        /// The step that failed.
        step: SaveStep,
        /// What the disk reported.
        cause: io::Error,
    },
    /// The state machine stopped without a verdict. Only a table that a test has altered can do that.
    #[doc(hidden)]
    #[error("the save of {} stopped without an outcome", printable_path(path))]
    Unfinished { path: PathBuf },
}

impl From<SaveError> for Problems {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Invalid { path, problems } => {
                let refusal = Problem::error("the file was not saved, because it would not be valid").in_file(&path);
                problems.into_iter().chain([refusal]).collect()
            }
            error => Problem::error(error.to_string()).into(),
        }
    }
}

/// The words that follow "could not" in the error message.
fn action(step: SaveStep) -> &'static str {
    match step {
        SaveStep::Inspect => "open it",
        SaveStep::Create => "make a temporary file beside it",
        SaveStep::Write => "write the new version",
        SaveStep::Sync => "flush the new version to the disk",
        SaveStep::Compare => "read the version on disk",
        SaveStep::Backup => "back up the previous version",
        SaveStep::Rename => "replace it",
    }
}
