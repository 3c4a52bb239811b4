//! A session's slow work, which runs on another thread, one piece at a time.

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
    /// Read the file if its content has changed, or in any case for a revert.
    Read {
        revert: bool,
    },
}

/// The level as it stood when Save was pressed.
pub struct SaveJob {
    pub document: LevelDocument,
    pub history_point: HistoryPoint,
    /// For Save As.
    pub new_path: Option<PathBuf>,
    pub overwrite: bool,
}

pub enum Done {
    Saved { on_disk: OnDisk, history_point: HistoryPoint, outcome: SaveOutcome },
    SaveFailed(SaveError),
    Autosaved(Result<SaveOutcome, SaveError>),
    Unchanged,
    Read { on_disk: Result<OnDisk, Problems>, revert: bool },
}

impl Job {
    /// What an error calls it.
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Save(_) => "saving the level",
            Self::Autosave(_) => "autosaving the level",
            Self::Read { .. } => "reading the level's file",
        }
    }

    /// `current` is the level's file as it is known when the job starts, after any save that was queued before it.
    pub fn run(self, current: Option<LevelFile>) -> Done {
        let new_file = if let Self::Save(save) = &self { save.new_path.as_ref().map(LevelFile::new) } else { None };
        let Some(mut file) = new_file.or(current) else { return Done::Unchanged };
        match self {
            Self::Save(SaveJob { document, history_point, overwrite, .. }) => {
                match if overwrite { file.overwrite(&document) } else { file.save(&document) } {
                    Ok(outcome) => Done::Saved { on_disk: OnDisk { file, document }, history_point, outcome },
                    Err(error) => Done::SaveFailed(error),
                }
            }
            Self::Autosave(document) => Done::Autosaved(file.autosave(&document)),
            Self::Read { revert } if revert || file.changed_on_disk() => Done::Read {
                on_disk: LevelFile::open(file.path()).map(|(file, document)| OnDisk { file, document }),
                revert,
            },
            Self::Read { .. } => Done::Unchanged,
        }
    }
}
