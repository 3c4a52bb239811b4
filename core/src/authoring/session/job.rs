//! The slow work on a level's file, which a background thread does.

use std::io;
use std::path::PathBuf;

use super::{OnDisk, Snapshot, System};
use crate::content::level_file::LevelFile;
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::save::disk::{fingerprint_of, if_present};
use crate::save::{Expected, Fingerprint, SaveError, SaveOutcome, SaveRequest, SaveStep, cannot_read, read_on};
use crate::task::catch_panic;

/// Where a save goes, and what it may replace.
#[derive(Clone)]
pub enum SaveTarget {
    /// The level's file, if it is there and holds the base.
    Unchanged,
    /// The level's file, whatever that holds.
    Overwrite,
    /// Another file, whatever that holds.
    Elsewhere(PathBuf),
}

pub enum JobResult {
    Saved { written: Box<OnDisk>, point: HistoryPoint, outcome: SaveOutcome },
    SaveFailed(SaveError),
    SaveFoundNoFile,
    Autosaved(Result<SaveOutcome, SaveError>),
    Read(Found),
    ReadFailed(Problems),
}

/// What the file holds.
pub enum Found {
    Version(Box<OnDisk>),
    Damaged(Problems),
    Nothing,
}

/// `file` is the level's file as it was known when the save started.
pub fn save(system: &mut impl System, file: Option<LevelFile>, target: SaveTarget, level: Snapshot) -> JobResult {
    let mut file = match (&target, file) {
        (SaveTarget::Elsewhere(path), _) => LevelFile::from_parts(path, system.saved_paths(path), Expected::Nothing),
        (_, Some(file)) => file,
        (_, None) => return JobResult::SaveFoundNoFile,
    };
    let expected = match (if_present(system.metadata(file.path())), target) {
        (Err(cause), _) => {
            return JobResult::SaveFailed(SaveError::Disk { path: file.path().into(), step: SaveStep::Inspect, cause });
        }
        // The real level may now have another name. A new file here would get the work, and nobody would look at it.
        (Ok(None), SaveTarget::Unchanged) => return JobResult::SaveFoundNoFile,
        (_, SaveTarget::Unchanged) => file.expected(),
        _ => Expected::Anything,
    };
    let root = file.saved_paths().root().to_owned();
    let Snapshot { document, point } = level;
    match file.save_with(&document, expected, |request| run(system, SaveRequest { anchor: Some(&root), ..request })) {
        Ok(outcome) => JobResult::Saved { written: Box::new(OnDisk { file, document }), point, outcome },
        Err(error) => JobResult::SaveFailed(error),
    }
}

/// A panic after the rename must not pass for a failed save: the session would take its own work for another program's.
fn run(system: &mut impl System, request: SaveRequest) -> Result<SaveOutcome, SaveError> {
    catch_panic(|| request.run_on(system)).unwrap_or_else(|message| {
        if !fingerprint_of(system, request.path).is_ok_and(|found| found == request.content.fingerprint()) {
            std::panic::resume_unwind(Box::new(message));
        }
        Ok(SaveOutcome::Unsynced { cause: io::Error::other(format!("internal error: {message}")) })
    })
}

pub fn autosave(system: &mut impl System, file: &LevelFile, level: &LevelDocument) -> JobResult {
    JobResult::Autosaved(file.autosave_with(level, |request| request.run_on(system)))
}

/// Reads the file. It is parsed only if its bytes are not those of `known`.
pub fn read(system: &mut impl System, known: OnDisk) -> JobResult {
    let path = known.file.path();
    let bytes = match if_present(read_on(system, path)) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return JobResult::Read(Found::Nothing),
        Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
            return JobResult::Read(Found::Damaged(cannot_read(path, &cause)));
        }
        Err(cause) => return JobResult::ReadFailed(cannot_read(path, &cause)),
    };
    let fingerprint = Fingerprint::of(&bytes);
    let expected = Expected::Content(fingerprint);
    if expected == known.file.expected() {
        return JobResult::Read(Found::Version(Box::new(known)));
    }
    let file = LevelFile::from_parts(path, known.file.saved_paths().clone(), expected);
    JobResult::Read(match LevelDocument::parse(&bytes) {
        Ok(document) => Found::Version(Box::new(OnDisk { file: file.holding(fingerprint), document })),
        Err(problems) => Found::Damaged(problems.in_file(path)),
    })
}
