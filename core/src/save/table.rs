//! The save state machine. Every step that a save takes, and every way that it can end, is a row of the table.

use crate::machine::{Row, table};

/// How far a save has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SaveState {
    /// No save is under way.
    Idle,
    /// The new bytes are being read back as a document.
    Validating,
    /// Links are being followed to the real file, which must be writable.
    Inspecting,
    /// The temporary file is being created, and stale ones that crashes left are being deleted.
    Claiming,
    /// The new bytes are going into the temporary file.
    Writing,
    /// The temporary file is being flushed.
    Syncing,
    /// The file on disk is being compared with what was read from it.
    Comparing,
    /// The previous version is becoming the newest backup.
    BackingUp,
    /// The previous version is damaged, and is being kept apart from the backups.
    SettingAside,
    /// The comparison is being repeated, because a backup or a wait takes time.
    Rechecking,
    /// The temporary file is being renamed over the target.
    Replacing,
    /// The folder is being flushed, so that the rename survives a power loss.
    SyncingFolder,
}

/// A request to save, or the result of the last row's effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SaveEvent {
    /// A save is requested.
    Begin,
    /// The step succeeded, or the check passed.
    Done,
    /// The check failed.
    Declined,
    /// Another program has the file locked, and the save has retries left.
    Locked,
    /// The disk reported an error, or the retries ran out.
    Failed,
}

/// An action that a row orders. The first effect that does not succeed skips the rest, and decides the next event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveEffect {
    /// Validates the new content. Declines if it is invalid.
    Validate,
    /// Follows links and notes the file's mode. Declines if it is read-only.
    Inspect,
    /// Makes the temporary file beside the real one.
    CreateTemporary,
    /// Deletes stale temporary files. Results in `Locked` if another save of this file is under way.
    ClearLeftovers,
    /// Gives the temporary file the mode and the new bytes.
    WriteTemporary,
    /// Flushes the temporary file.
    SyncTemporary,
    /// Reads the file on disk. Declines if it is neither what was expected nor what is being saved.
    Compare,
    /// Adds the previous version to the backups, if this save keeps any. Declines if it is damaged.
    BackUp,
    /// Copies the damaged previous version to a `.damaged` file beside the backups.
    SetAside,
    /// Renames the temporary file over the real one.
    Rename,
    /// Flushes the folder.
    SyncFolder,
    /// Sleeps before a retry, with exponential backoff.
    Wait,
    /// Deletes the temporary file.
    DiscardTemporary,
    /// Ends the save.
    Report(Verdict),
}

/// How a save ends. The file has changed only after `Saved` or `SavedUnsynced`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// The new version is in place and will survive a power loss.
    Saved,
    /// The new version is in place, but a power loss could bring the old one back.
    SavedUnsynced,
    /// The new bytes are not a valid document.
    Invalid,
    /// The file is read-only.
    ReadOnly,
    /// The file changed on disk since it was read.
    ChangedOnDisk,
    /// The disk failed at this step.
    DiskFailed(SaveStep),
}

/// The step of a save at which the disk failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveStep {
    /// Finding the file and reading its mode.
    Inspect,
    /// Making the temporary file.
    Create,
    /// Writing the temporary file.
    Write,
    /// Flushing the temporary file.
    Sync,
    /// Reading the file on disk.
    Compare,
    /// Keeping the previous version.
    Backup,
    /// Renaming the temporary file over the real one.
    Rename,
}

/// Why the machine refuses an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveRefusal {
    /// No save is under way.
    NotSaving,
    /// A save is under way already.
    AlreadySaving,
    /// This step has no such outcome.
    NoSuchOutcome,
}

/// One row of [`SAVE_TABLE`].
pub type SaveRow = Row<SaveState, SaveEvent, SaveEffect, SaveRefusal>;

/// The rules of saving, for levels, autosaves and every other file that we write.
#[rustfmt::skip]
pub const SAVE_TABLE: &[SaveRow] = {
    use {SaveEffect::*, SaveEvent::*, SaveRefusal::*, SaveState::*, SaveStep as Step, Verdict::*};
    table! {
        Idle,          Begin    => Go(Validating, &[Validate]);
        Idle,          Done     => Refuse(NotSaving);
        Idle,          Declined => Refuse(NotSaving);
        Idle,          Locked   => Refuse(NotSaving);
        Idle,          Failed   => Refuse(NotSaving);

        Validating,    Begin    => Refuse(AlreadySaving);
        Validating,    Done     => Go(Inspecting, &[Inspect]);
        Validating,    Declined => Go(Idle, &[Report(Invalid)]);
        Validating,    Locked   => Refuse(NoSuchOutcome);
        Validating,    Failed   => Refuse(NoSuchOutcome);

        Inspecting,    Begin    => Refuse(AlreadySaving);
        Inspecting,    Done     => Go(Claiming, &[CreateTemporary, ClearLeftovers]);
        Inspecting,    Declined => Go(Idle, &[Report(ReadOnly)]);
        Inspecting,    Locked   => Go(Inspecting, &[Wait, Inspect]);
        Inspecting,    Failed   => Go(Idle, &[Report(DiskFailed(Step::Inspect))]);

        Claiming,      Begin    => Refuse(AlreadySaving);
        Claiming,      Done     => Go(Writing, &[WriteTemporary]);
        Claiming,      Declined => Refuse(NoSuchOutcome);
        Claiming,      Locked   => Go(Claiming, &[DiscardTemporary, Wait, CreateTemporary, ClearLeftovers]);
        Claiming,      Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Create))]);

        Writing,       Begin    => Refuse(AlreadySaving);
        Writing,       Done     => Go(Syncing, &[SyncTemporary]);
        Writing,       Declined => Refuse(NoSuchOutcome);
        Writing,       Locked   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Write))]);
        Writing,       Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Write))]);

        // A flush is never retried: after one failure, a second flush can report success although the data is lost.
        Syncing,       Begin    => Refuse(AlreadySaving);
        Syncing,       Done     => Go(Comparing, &[Compare]);
        Syncing,       Declined => Refuse(NoSuchOutcome);
        Syncing,       Locked   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Sync))]);
        Syncing,       Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Sync))]);

        Comparing,     Begin    => Refuse(AlreadySaving);
        Comparing,     Done     => Go(BackingUp, &[BackUp]);
        Comparing,     Declined => Go(Idle, &[DiscardTemporary, Report(ChangedOnDisk)]);
        Comparing,     Locked   => Go(Comparing, &[Wait, Compare]);
        Comparing,     Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Compare))]);

        BackingUp,     Begin    => Refuse(AlreadySaving);
        BackingUp,     Done     => Go(Rechecking, &[Compare]);
        BackingUp,     Declined => Go(SettingAside, &[SetAside]);
        BackingUp,     Locked   => Go(BackingUp, &[Wait, BackUp]);
        BackingUp,     Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Backup))]);

        SettingAside,  Begin    => Refuse(AlreadySaving);
        SettingAside,  Done     => Go(Rechecking, &[Compare]);
        SettingAside,  Declined => Refuse(NoSuchOutcome);
        SettingAside,  Locked   => Go(SettingAside, &[Wait, SetAside]);
        SettingAside,  Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Backup))]);

        Rechecking,    Begin    => Refuse(AlreadySaving);
        Rechecking,    Done     => Go(Replacing, &[Rename]);
        Rechecking,    Declined => Go(Idle, &[DiscardTemporary, Report(ChangedOnDisk)]);
        Rechecking,    Locked   => Go(Rechecking, &[Wait, Compare]);
        Rechecking,    Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Compare))]);

        // The program that had the file locked may have changed it, so a retry compares again.
        Replacing,     Begin    => Refuse(AlreadySaving);
        Replacing,     Done     => Go(SyncingFolder, &[SyncFolder]);
        Replacing,     Declined => Refuse(NoSuchOutcome);
        Replacing,     Locked   => Go(Rechecking, &[Wait, Compare]);
        Replacing,     Failed   => Go(Idle, &[DiscardTemporary, Report(DiskFailed(Step::Rename))]);

        SyncingFolder, Begin    => Refuse(AlreadySaving);
        SyncingFolder, Done     => Go(Idle, &[Report(Saved)]);
        SyncingFolder, Declined => Refuse(NoSuchOutcome);
        SyncingFolder, Locked   => Go(Idle, &[Report(SavedUnsynced)]);
        SyncingFolder, Failed   => Go(Idle, &[Report(SavedUnsynced)]);
    }
};
