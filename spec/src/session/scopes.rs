//! Bounds for the session. All its concerns at once are too many to explore, so each scope crosses a few of them.

use super::Action::{self, *};
use super::Field::{A, B};
use super::Luck::{Fails, Fine, Panics, Unsynced};
use super::Side::{Ours, Theirs};
use super::State;

/// The session model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Session {
    /// What the scope is about.
    pub name: &'static str,
    /// The actions that are tried.
    pub actions: &'static [Action],
    /// How often those that could go on for ever are.
    pub budget: Budget,
    /// How many jobs may wait.
    pub max_queue: usize,
}

/// A count of each kind of action that is rationed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Budget {
    /// The user's edits.
    pub edits: u32,
    /// Saves, Overwrites and Reverts that the user asks for.
    pub requests: u32,
    /// What other programs do to the file.
    pub outside: u32,
    /// Bad luck, and harm to the journals.
    pub mishaps: u32,
}

impl Budget {
    pub(super) fn after(mut self, action: Action) -> Self {
        match action {
            Edit(_) => self.edits += 1,
            Save | Overwrite | Revert | AnswerSave => self.requests += 1,
            ChangeOutside(_) | MatchOutside | ResetOutside | DamageOutside | DeleteOutside | RestoreOutside => {
                self.outside += 1
            }
            BreakJournal | DeleteSaved => self.mishaps += 1,
            FinishJob(luck) | FinishFlush(luck) | Close(luck) if luck != Fine => self.mishaps += 1,
            _ => {}
        }
        self
    }

    fn covers(self, spent: Self) -> bool {
        spent.edits <= self.edits
            && spent.requests <= self.requests
            && spent.outside <= self.outside
            && spent.mishaps <= self.mishaps
    }
}

const CUT: Action = PowerCut { old_file_returns: false };
const CUT_BACK: Action = PowerCut { old_file_returns: true };

impl Session {
    /// The bounds of the exhaustive explorations.
    #[rustfmt::skip]
    pub const SCOPES: &[Self] = &[
        Self {
            name: "autosave",
            actions: &[
                Edit(A), Undo, Save, Minute, FinishJob(Fine), FinishJob(Fails), FinishJob(Panics), DeleteSaved,
            ],
            budget: Budget { edits: 1, requests: 1, outside: 0, mishaps: 1 },
            max_queue: 1,
        },
        Self {
            name: "drags",
            actions: &[
                Edit(A), BeginDrag, CancelDrag, Save, Revert, FinishJob(Fine), Tick, ChangeOutside(A), Close(Fine),
            ],
            budget: Budget { edits: 1, requests: 1, outside: 1, mishaps: 0 },
            max_queue: 0,
        },
        Self {
            name: "leaving",
            actions: &[
                Edit(A), Undo, Save, FinishJob(Fine), FinishJob(Fails), FinishJob(Panics), FinishJob(Unsynced), Leave,
                Continue, AnswerSave, AnswerDiscard, Cancel, Close(Fine), Close(Fails), Close(Panics), Close(Unsynced),
            ],
            budget: Budget { edits: 2, requests: 1, outside: 0, mishaps: 1 },
            max_queue: 1,
        },
        Self {
            name: "leaving amid outside changes",
            actions: &[
                Edit(A), BeginDrag, CancelDrag, Choose(Ours), FinishJob(Fine), Tick, ChangeOutside(A), ChangeOutside(B),
                Leave, Continue, AnswerDiscard, Close(Fine),
            ],
            budget: Budget { edits: 1, requests: 0, outside: 1, mishaps: 0 },
            max_queue: 0,
        },
        Self {
            name: "journal failures",
            actions: &[
                Edit(A), Tick, FinishFlush(Fine), FinishFlush(Fails), BreakJournal, MendJournal, DeleteSaved,
                Close(Fine), Kill, CUT,
            ],
            budget: Budget { edits: 2, requests: 0, outside: 0, mishaps: 3 },
            max_queue: 0,
        },
        Self {
            name: "saves and crashes",
            actions: &[
                Edit(A), Undo, Save, FinishJob(Fine), FinishJob(Unsynced), FinishFlush(Fine), FinishFlush(Fails), Tick,
                DeleteSaved, Kill, CUT, CUT_BACK,
            ],
            budget: Budget { edits: 1, requests: 1, outside: 0, mishaps: 2 },
            max_queue: 0,
        },
        Self {
            name: "recovery",
            actions: &[
                Edit(A), Undo, Save, Revert, FinishJob(Fine), FinishJob(Unsynced), FinishFlush(Fine), ChangeOutside(B),
                CUT, CUT_BACK,
            ],
            budget: Budget { edits: 1, requests: 2, outside: 1, mishaps: 1 },
            max_queue: 0,
        },
        Self {
            name: "watch",
            actions: &[
                Save, Overwrite, Revert, FinishJob(Fine), FinishJob(Fails), FinishJob(Panics), Tick, ChangeOutside(A),
                DamageOutside, DeleteOutside, RestoreOutside,
            ],
            budget: Budget { edits: 0, requests: 1, outside: 2, mishaps: 1 },
            max_queue: 0,
        },
        Self {
            name: "queue",
            actions: &[
                Edit(A), Undo, Save, Overwrite, Revert, FinishJob(Fine), FinishJob(Fails), FinishJob(Panics),
                FinishJob(Unsynced), ChangeOutside(A), Close(Fails),
            ],
            budget: Budget { edits: 1, requests: 2, outside: 1, mishaps: 1 },
            max_queue: 2,
        },
        Self {
            name: "saves and conflicts",
            actions: &[
                Edit(A), Undo, Save, Overwrite, Choose(Ours), Choose(Theirs), FinishJob(Fine), Tick, ChangeOutside(A),
                ChangeOutside(B), MatchOutside,
            ],
            budget: Budget { edits: 1, requests: 1, outside: 1, mishaps: 0 },
            max_queue: 0,
        },
        Self {
            name: "edits in conflict",
            actions: &[
                Edit(A), Edit(B), Undo, Choose(Ours), Choose(Theirs), FinishJob(Fine), Tick, ChangeOutside(A),
            ],
            budget: Budget { edits: 2, requests: 0, outside: 1, mishaps: 0 },
            max_queue: 0,
        },
        Self {
            name: "outside changes in conflict",
            actions: &[
                Edit(A), Undo, Choose(Theirs), FinishJob(Fine), Tick, ChangeOutside(A), ResetOutside, DamageOutside,
                DeleteOutside,
            ],
            budget: Budget { edits: 1, requests: 0, outside: 2, mishaps: 0 },
            max_queue: 0,
        },
    ];

    /// For random sequences.
    #[rustfmt::skip]
    pub const UNBOUNDED: Self = Self {
        name: "unbounded",
        actions: &[
            Edit(A), Edit(B), Undo, BeginDrag, CancelDrag, Save, Overwrite, Revert, Choose(Ours), Choose(Theirs),
            FinishJob(Fine), FinishJob(Fails), FinishJob(Panics), FinishJob(Unsynced),
            FinishFlush(Fine), FinishFlush(Fails), Tick, Minute,
            ChangeOutside(A), ChangeOutside(B), MatchOutside, DamageOutside, DeleteOutside, RestoreOutside,
            BreakJournal, MendJournal, DeleteSaved, Leave, Continue, AnswerSave, AnswerDiscard, Cancel,
            Close(Fine), Close(Fails), Close(Panics), Close(Unsynced), Kill, CUT, CUT_BACK, Reopen,
        ],
        budget: Budget { edits: u32::MAX, requests: u32::MAX, outside: u32::MAX, mishaps: u32::MAX },
        max_queue: 3,
    };

    pub(super) fn affords(&self, state: &State, action: Action) -> bool {
        let asks_for_job = match action {
            Save | Overwrite | Revert | AnswerSave => true,
            Minute => state.counting_down,
            _ => false,
        };
        let has_room = state.running.is_none() || state.queue.len() < self.max_queue;
        (has_room || !asks_for_job) && self.budget.covers(state.spent.after(action))
    }
}
