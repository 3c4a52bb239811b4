//! Says where each side of a conflict came from. Which one is the user's own depends on what git was doing.

use crate::authoring::git::Repository;
use crate::authoring::merge::Side;

/// The git command that stopped.
#[derive(Clone, Copy)]
pub enum Operation {
    Merge,
    Rebase,
    CherryPick,
    Revert,
    /// `stash pop`, or another command that puts uncommitted work on top of a branch. These leave no trace.
    Reapply,
    /// Git does not list the file as unmerged.
    Unknown,
}

impl Operation {
    /// Goes by the files that git keeps while a command is stopped.
    pub fn of(repository: &Repository) -> Self {
        let Ok(head) = repository.private_file("HEAD") else { return Self::Unknown };
        let traces = [
            ("MERGE_HEAD", Self::Merge),
            ("rebase-merge", Self::Rebase),
            ("rebase-apply/applying", Self::CherryPick),
            ("rebase-apply", Self::Rebase),
            ("CHERRY_PICK_HEAD", Self::CherryPick),
            ("REVERT_HEAD", Self::Revert),
            ("SQUASH_MSG", Self::Merge),
        ];
        let found = traces.into_iter().find(|(name, _)| head.with_file_name(name).exists());
        found.map_or(Self::Reapply, |(_, operation)| operation)
    }

    pub fn origin(self, side: Side) -> &'static str {
        match self {
            Self::Merge => side.pick("your branch", "the incoming branch"),
            Self::Rebase => side.pick("the branch you rebase onto", "your commit"),
            Self::CherryPick => side.pick("your branch", "the picked commit"),
            Self::Revert => side.pick("your branch", "the revert"),
            Self::Reapply => side.pick("the branch", "your stashed or uncommitted work"),
            Self::Unknown => side.pick("the branch that was merged into", "what was brought in"),
        }
    }
}
