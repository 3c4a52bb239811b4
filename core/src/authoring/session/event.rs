//! What a session has to tell its user.

use std::path::PathBuf;

use crate::authoring::merge::Conflict;
use crate::format::problem::Problems;
use crate::save::SaveError;
use crate::task::TaskError;

/// Something that the user should be told.
#[derive(Debug)]
pub enum SessionEvent {
    /// A save has finished.
    Saved {
        /// The file that was written.
        path: PathBuf,
        /// Other things to tell the user, such as a raised format version.
        notes: Vec<String>,
    },
    /// A save left the file as it was. The work is still in the session and its journal.
    SaveFailed(SaveError),
    /// A save found no file at the level's path, and made none. [`overwrite`](super::Session::overwrite) would.
    SaveFoundNoFile,
    /// An autosave has finished. It does not count as a save.
    Autosaved,
    /// The level was replaced by the contents of its file, as one undo step.
    Reloaded,
    /// The file changed on disk, and the change was merged with the unsaved work, as one undo step.
    Merged,
    /// The file changed on disk in ways that conflict with the unsaved work. Nothing is changed until
    /// [`resolve_conflicts`](super::Session::resolve_conflicts).
    Conflicts(Vec<Conflict>),
    /// The file changed on disk and does not open. The session keeps what it had.
    DiskUnreadable(Problems),
    /// The file, or a folder above it, has been moved, renamed or deleted.
    FileMissing,
    /// A file that was missing or did not open is as it was before.
    FileBack,
    /// Edits are not reaching a journal, for this reason. The session keeps trying.
    Unsafe(String),
    /// The work that was not safe is now saved, discarded or in a journal.
    SafeAgain,
    /// A job panicked, or could not be given a thread. The work is still in the session.
    TaskFailed {
        /// What went wrong.
        error: TaskError,
        /// Whether the job was a save, and not an autosave or a read.
        was_save: bool,
    },
    /// Something that loses no work has gone wrong, such as an autosave.
    Warning(String),
}

impl SessionEvent {
    /// What went wrong, if this is news that still matters once the session has ended.
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::SaveFailed(error) => Some(error.to_string()),
            Self::SaveFoundNoFile => Some("the level was not saved, because its file is gone".to_owned()),
            Self::TaskFailed { error, .. } => Some(error.to_string()),
            Self::Unsafe(message) => Some(message.clone()),
            _ => None,
        }
    }
}
