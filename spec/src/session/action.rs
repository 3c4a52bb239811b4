//! What can happen to a session, and what it says in return.

use super::{Field, Side};

/// All that the user, the host, the disk and other programs do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The user gives a field a fresh value. This ends a drag.
    Edit(Field),
    /// The user goes back one history point, if there is one.
    Undo,
    /// The user opens a transaction.
    BeginDrag,
    /// The user ends it with no edit.
    CancelDrag,
    /// The user asks for a save that respects outside changes.
    Save,
    /// The user asks for a save that replaces whatever is there.
    Overwrite,
    /// The user asks for the file's content in place of the level's.
    Revert,
    /// The user settles every conflict for one side.
    Choose(Side),
    /// The running job does all its work, and the session takes in the result.
    FinishJob(Luck),
    /// The current journal's flush ends. Any luck but `Fine` is a failure.
    FinishFlush(Luck),
    /// The host gives the session its turn.
    Tick,
    /// A tick, by which the countdown to an autosave has run out.
    Minute,
    /// Another program writes the file's last sound content, with a fresh value in one field.
    ChangeOutside(Field),
    /// Another program writes just what the level holds.
    MatchOutside,
    /// Another program writes the base again, as `git checkout` would.
    ResetOutside,
    /// Another program writes rubbish over the file.
    DamageOutside,
    /// Another program deletes the file.
    DeleteOutside,
    /// Another program puts back the last sound content of a damaged or missing file.
    RestoreOutside,
    /// Writing a journal fails from now on.
    BreakJournal,
    /// Writing a journal works again.
    MendJournal,
    /// Another program deletes every journal and the autosave.
    DeleteSaved,
    /// The user asks to leave the level.
    Leave,
    /// The host has nothing under way, and asks whether leaving can go on.
    Continue,
    /// Asked about unsaved work, the user saves it.
    AnswerSave,
    /// Asked about unsaved work, the user discards it.
    AnswerDiscard,
    /// The user stays after all.
    Cancel,
    /// The session ends in good order. The running job has this luck, and later ones are fine.
    Close(Luck),
    /// The process dies. The disk keeps all that was written.
    Kill,
    /// The machine dies. The disk keeps only what was flushed.
    PowerCut {
        /// Whether unsynced saves are undone.
        old_file_returns: bool,
    },
    /// A new session opens the file, which is given fresh sound content if it has none. The old journals are deleted,
    /// the journal's disk is mended, and an unsynced save has become durable. The autosave stays.
    Reopen,
}

/// How background work goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Luck {
    /// Nothing goes wrong.
    Fine,
    /// The disk fails the first call.
    Fails,
    /// The job panics before it touches the disk.
    Panics,
    /// A save writes the file, but cannot make that durable.
    Unsynced,
}

/// What the user is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Notice {
    /// A save wrote the file.
    Saved,
    /// The disk failed a save.
    SaveFailed,
    /// A save found no file, and made none.
    FileGone,
    /// A save found another program's work, and left it.
    ChangedOnDisk,
    /// A job panicked.
    TaskFailed,
    /// The autosave was written.
    Autosaved,
    /// The disk failed an autosave.
    AutosaveFailed,
    /// There is no file.
    FileMissing,
    /// The file cannot be read as a level.
    Unreadable,
    /// A missing or unreadable file is as it was before.
    FileBack,
    /// The level is now what the file holds.
    Reloaded,
    /// The file's changes were merged into the level.
    Merged,
    /// They cannot be, until the user chooses.
    Conflicts,
    /// Edits are not reaching a journal.
    Unsafe,
    /// No work is in danger any longer.
    SafeAgain,
}

/// What an action gives back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// Whether it was refused.
    pub refused: bool,
    /// Its notices, sorted.
    pub notices: Vec<Notice>,
}

impl Answer {
    /// Whether `notice` was given.
    pub fn says(&self, notice: Notice) -> bool {
        self.notices.contains(&notice)
    }
}
