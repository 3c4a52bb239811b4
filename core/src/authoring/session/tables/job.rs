//! The machine of the jobs on a level's file. One runs at a time, and the others wait in a queue.

use super::{SessionRefusal, SessionTable};
use crate::machine::table;

/// The job that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobState {
    /// None is.
    Idle,
    /// The level is being written to its file.
    Saving,
    /// A copy is being written under `Saved`.
    Autosaving,
    /// The file is being read, to take in another program's changes.
    Checking,
    /// The file is being read, to replace the level.
    Reverting,
}

/// A request for a job, an edit, or how the running job went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobEvent {
    /// The user asks for a save, of any kind.
    Save,
    /// An autosave is due.
    Autosave,
    /// The file's size or time has changed.
    Check,
    /// The user asks for the file's content.
    Revert,
    /// The user has finished an edit, an undo or a redo.
    Edited,
    /// The job succeeded. A read has succeeded also if it found the file damaged or missing.
    Done,
    /// The save is in place, but a power loss could undo it.
    Unsynced,
    /// The save found another program's work, and wrote nothing.
    Changed,
    /// The save found no file, and wrote nothing.
    Gone,
    /// The disk failed the job, or the save was refused.
    Failed,
    /// The job panicked, or got no thread.
    Panicked,
}

/// An action that a row orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobEffect {
    /// Starts the job that the next state names, on the level as it is now.
    Start,
    /// Keeps the request until the jobs before it have ended.
    Enqueue,
    /// Drops queued reverts: they were to discard only what had been done by then.
    DropReverts,
    /// Makes what was written the base, and its state the saved one.
    Rebase,
    /// Makes what was written the base, but leaves the level unsaved and the journal on the earlier base.
    Doubt,
    /// Tells the user how the job went.
    Report,
    /// Tells the leaving machine that a save failed.
    StopLeaving,
    /// Tells the watch that there is no file.
    NoteGone,
    /// Gives the watch what was read, to be merged with unsaved work.
    Compare,
    /// Gives the watch what was read, to replace unsaved work.
    Replace,
    /// Forgets the file's size and time, so that the next tick reads it again.
    LookAgain,
}

/// The rules of saving, autosaving and reading the open level's file.
#[rustfmt::skip]
pub const JOB_TABLE: SessionTable<JobState, JobEvent, JobEffect> = {
    use {JobEffect::*, JobEvent::*, JobState::*, SessionRefusal::*};
    table! {
        Idle,       Save     => Go(Saving, &[Start]);
        Idle,       Autosave => Go(Autosaving, &[Start]);
        Idle,       Check    => Go(Checking, &[Start]);
        Idle,       Revert   => Go(Reverting, &[Start]);
        Idle,       Edited   => Go(Idle, &[]);
        Idle,       Done     => Refuse(NotUnderWay);
        Idle,       Unsynced => Refuse(NotUnderWay);
        Idle,       Changed  => Refuse(NotUnderWay);
        Idle,       Gone     => Refuse(NotUnderWay);
        Idle,       Failed   => Refuse(NotUnderWay);
        Idle,       Panicked => Refuse(NotUnderWay);

        Saving,     Save     => Go(Saving, &[Enqueue]);
        Saving,     Autosave => Go(Saving, &[Enqueue]);
        Saving,     Check    => Refuse(JobRunning);
        Saving,     Revert   => Go(Saving, &[Enqueue]);
        Saving,     Edited   => Go(Saving, &[DropReverts]);
        Saving,     Done     => Go(Idle, &[Report, Rebase]);
        Saving,     Unsynced => Go(Idle, &[Report, Doubt]);
        Saving,     Changed  => Go(Checking, &[Report, StopLeaving, Start]);
        Saving,     Gone     => Go(Idle, &[Report, StopLeaving, NoteGone]);
        Saving,     Failed   => Go(Idle, &[Report, StopLeaving]);
        Saving,     Panicked => Go(Idle, &[Report, StopLeaving]);

        Autosaving, Save     => Go(Autosaving, &[Enqueue]);
        Autosaving, Autosave => Go(Autosaving, &[Enqueue]);
        Autosaving, Check    => Refuse(JobRunning);
        Autosaving, Revert   => Go(Autosaving, &[Enqueue]);
        Autosaving, Edited   => Go(Autosaving, &[DropReverts]);
        Autosaving, Done     => Go(Idle, &[Report]);
        Autosaving, Unsynced => Refuse(NotUnderWay);
        Autosaving, Changed  => Refuse(NotUnderWay);
        Autosaving, Gone     => Refuse(NotUnderWay);
        Autosaving, Failed   => Go(Idle, &[Report]);
        Autosaving, Panicked => Go(Idle, &[Report]);

        // A share that is away for a moment is not worth a message. A save would report it.
        Checking,   Save     => Go(Checking, &[Enqueue]);
        Checking,   Autosave => Go(Checking, &[Enqueue]);
        Checking,   Check    => Refuse(JobRunning);
        Checking,   Revert   => Go(Checking, &[Enqueue]);
        Checking,   Edited   => Go(Checking, &[DropReverts]);
        Checking,   Done     => Go(Idle, &[Compare]);
        Checking,   Unsynced => Refuse(NotUnderWay);
        Checking,   Changed  => Refuse(NotUnderWay);
        Checking,   Gone     => Refuse(NotUnderWay);
        Checking,   Failed   => Go(Idle, &[LookAgain]);
        Checking,   Panicked => Go(Idle, &[Report]);

        Reverting,  Save     => Go(Reverting, &[Enqueue]);
        Reverting,  Autosave => Go(Reverting, &[Enqueue]);
        Reverting,  Check    => Refuse(JobRunning);
        Reverting,  Revert   => Go(Reverting, &[Enqueue]);
        Reverting,  Edited   => Go(Checking, &[DropReverts]);
        Reverting,  Done     => Go(Idle, &[Replace]);
        Reverting,  Unsynced => Refuse(NotUnderWay);
        Reverting,  Changed  => Refuse(NotUnderWay);
        Reverting,  Gone     => Refuse(NotUnderWay);
        Reverting,  Failed   => Go(Idle, &[Replace]);
        Reverting,  Panicked => Go(Idle, &[Report]);
    }
};
