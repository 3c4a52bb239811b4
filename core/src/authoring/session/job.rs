//! A session's slow file operations. They run on a background thread, one at a time.

use std::path::PathBuf;

use super::{OnDisk, System};
use crate::content::level_file::LevelFile;
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::save::{Expected, Fingerprint, SaveError, SaveOutcome, cannot_read, read_on};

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
    pub fn run(self, system: &mut impl System, current: Option<LevelFile>) -> JobResult {
        let new_file = match &self {
            Self::Save(save) => save
                .new_path
                .as_ref()
                .map(|path| LevelFile::from_parts(path, system.saved_paths(path), Expected::Nothing)),
            _ => None,
        };
        let Some(mut file) = new_file.or(current) else { return JobResult::Unchanged };
        match self {
            Self::Save(SaveJob { document, history_point, overwrite, .. }) => {
                let saved = file.save_with(
                    &document,
                    if overwrite { Expected::Anything } else { file.expected() },
                    |request| request.run_on(system),
                );
                match saved {
                    Ok(outcome) => JobResult::Saved { on_disk: OnDisk { file, document }, history_point, outcome },
                    Err(error) => JobResult::SaveFailed(error),
                }
            }
            Self::Autosave(document) => {
                JobResult::Autosaved(file.autosave_with(&document, |request| request.run_on(system)))
            }
            Self::Read { revert } => match read_on(system, file.path()) {
                Ok(bytes) if revert || Expected::Content(Fingerprint::of(&bytes)) != file.expected() => {
                    let file = LevelFile::from_parts(
                        file.path(),
                        file.saved_paths().clone(),
                        Expected::Content(Fingerprint::of(&bytes)),
                    );
                    let on_disk = LevelDocument::parse(&bytes)
                        .map_err(|problems| problems.in_file(file.path()))
                        .map(|document| OnDisk { file, document });
                    JobResult::Read { on_disk, revert }
                }
                Err(cause) if revert => JobResult::Read { on_disk: Err(cannot_read(file.path(), &cause)), revert },
                _ => JobResult::Unchanged,
            },
        }
    }
}
