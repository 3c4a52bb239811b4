//! The machine that takes in what other programs, such as git or a second editor, do to the level's file.

use super::{SessionRefusal, SessionTable};
use crate::machine::table;

/// What the session believes of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WatchState {
    /// It holds the base.
    InStep,
    /// It holds a version that cannot be merged until the user chooses.
    Conflicted,
    /// It has been moved, renamed or deleted, or its folder has.
    Missing,
    /// It does not open.
    Unreadable,
}

/// What the file was found to hold, or what the user did about that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WatchEvent {
    /// It holds the base, though perhaps formatted otherwise.
    Matches,
    /// It holds another version, and there is no unsaved work, or the user asked for a revert.
    Replaces,
    /// It holds another version, which merges with the unsaved work.
    Merges,
    /// It holds another version, which conflicts with the unsaved work.
    Clashes,
    /// It is not there.
    Gone,
    /// It does not open.
    Garbled,
    /// The session has written it.
    Saved,
    /// The user has chosen sides.
    Chosen,
}

/// An action that a row orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WatchEffect {
    /// Replaces the level with the file's version as one undo step, which becomes the base.
    Reload,
    /// Replaces the level with the merge as one undo step. The file's version becomes the base.
    Merge,
    /// Holds the version, and shows its conflicts.
    Ask,
    /// Drops the version that was held.
    Release,
    /// Tells the user that the file is gone.
    TellMissing,
    /// Tells the user why the file does not open.
    TellUnreadable,
    /// Tells the user that the file is as it was.
    TellBack,
}

/// The rules of changes on disk.
#[rustfmt::skip]
pub const WATCH_TABLE: SessionTable<WatchState, WatchEvent, WatchEffect> = {
    use {WatchEffect::*, WatchEvent::*, WatchState::*, SessionRefusal::*};
    table! {
        InStep,     Matches  => Go(InStep, &[]);
        InStep,     Replaces => Go(InStep, &[Reload]);
        InStep,     Merges   => Go(InStep, &[Merge]);
        InStep,     Clashes  => Go(Conflicted, &[Ask]);
        InStep,     Gone     => Go(Missing, &[TellMissing]);
        InStep,     Garbled  => Go(Unreadable, &[TellUnreadable]);
        InStep,     Saved    => Go(InStep, &[]);
        InStep,     Chosen   => Refuse(NotAsked);

        Conflicted, Matches  => Go(InStep, &[Release]);
        Conflicted, Replaces => Go(InStep, &[Release, Reload]);
        Conflicted, Merges   => Go(InStep, &[Release, Merge]);
        Conflicted, Clashes  => Go(Conflicted, &[Ask]);
        Conflicted, Gone     => Go(Missing, &[Release, TellMissing]);
        Conflicted, Garbled  => Go(Unreadable, &[Release, TellUnreadable]);
        Conflicted, Saved    => Go(InStep, &[Release]);
        Conflicted, Chosen   => Go(InStep, &[Release, Merge]);

        Missing,    Matches  => Go(InStep, &[TellBack]);
        Missing,    Replaces => Go(InStep, &[Reload]);
        Missing,    Merges   => Go(InStep, &[Merge]);
        Missing,    Clashes  => Go(Conflicted, &[Ask]);
        Missing,    Gone     => Go(Missing, &[]);
        Missing,    Garbled  => Go(Unreadable, &[TellUnreadable]);
        Missing,    Saved    => Go(InStep, &[]);
        Missing,    Chosen   => Refuse(NotAsked);

        Unreadable, Matches  => Go(InStep, &[TellBack]);
        Unreadable, Replaces => Go(InStep, &[Reload]);
        Unreadable, Merges   => Go(InStep, &[Merge]);
        Unreadable, Clashes  => Go(Conflicted, &[Ask]);
        Unreadable, Gone     => Go(Missing, &[TellMissing]);
        Unreadable, Garbled  => Go(Unreadable, &[TellUnreadable]);
        Unreadable, Saved    => Go(InStep, &[]);
        Unreadable, Chosen   => Refuse(NotAsked);
    }
};
