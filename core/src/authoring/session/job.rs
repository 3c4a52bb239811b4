//! A session's slow file operations. They run on a background thread, one at a time.

use std::path::PathBuf;

use super::OnDisk;
use crate::content::level_file::LevelFile;
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::save::{SaveError, SaveOutcome};

pub enum Job {
    Save(SaveJob),
    Autosave(LevelDocument),
    /// Reads the file if its content has changed. A revert reads it in any case.
    Read {
        revert: bool,
    },
}

/// A save of the level as it was when the user asked for it.
pub struct SaveJob {
    pub document: LevelDocument,
    pub history_point: HistoryPoint,
    /// For Save As.
    pub new_path: Option<PathBuf>,
    /// Whether to replace the file even if it has changed on disk.
    pub overwrite: bool,
}

pub enum JobResult {
    Saved {
        on_disk: OnDisk,
        history_point: HistoryPoint,
        outcome: SaveOutcome,
    },
    SaveFailed(SaveError),
    Autosaved(Result<SaveOutcome, SaveError>),
    /// The file has not changed, or the level has no file.
    Unchanged,
    Read {
        on_disk: Result<OnDisk, Problems>,
        revert: bool,
    },
}

impl Job {
    /// Whether the user asked for this job and is waiting for it: a save or a revert.
    pub fn is_user_requested(&self) -> bool {
        matches!(self, Self::Save(_) | Self::Read { revert: true })
    }

    /// The job's name in a [`TaskError`](crate::task::TaskError).
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Save(_) => "saving the level",
            Self::Autosave(_) => "autosaving the level",
            Self::Read { .. } => "reading the level's file",
        }
    }

    /// `current` is the level's file as it is known when the job starts, after any save that was queued before it.
    pub fn run(self, current: Option<LevelFile>) -> JobResult {
        let new_file = match &self {
            Self::Save(save) => save.new_path.as_ref().map(LevelFile::new),
            _ => None,
        };
        let Some(mut file) = new_file.or(current) else { return JobResult::Unchanged };
        match self {
            Self::Save(SaveJob { document, history_point, overwrite, .. }) => {
                let saved = if overwrite { file.overwrite(&document) } else { file.save(&document) };
                match saved {
                    Ok(outcome) => JobResult::Saved { on_disk: OnDisk { file, document }, history_point, outcome },
                    Err(error) => JobResult::SaveFailed(error),
                }
            }
            Self::Autosave(document) => JobResult::Autosaved(file.autosave(&document)),
            Self::Read { revert } if revert || file.changed_on_disk() => JobResult::Read {
                on_disk: LevelFile::open(file.path()).map(|(file, document)| OnDisk { file, document }),
                revert,
            },
            Self::Read { .. } => JobResult::Unchanged,
        }
    }
}
