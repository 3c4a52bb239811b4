//! An editing session: one level in memory, its file, its journals, its autosave, and a way of leaving.
//!
//! [`Session`] is the model. An [`Action`] is anything that the user, the host, the disk or another program does. A
//! [`Fault`] is a mistake planted in the rules, which one of the invariants must notice. The rules never read the
//! [`Ledger`]: it records what the user did and was told, for the invariants to judge them by.
//!
//! A save is one step here. Its stages are in [`crate::save`].

mod action;
mod fault;
mod file;
mod invariants;
mod jobs;
mod journal;
mod leaving;
mod ledger;
mod level;
mod recovery;
mod scopes;
mod watch;
mod witnesses;

pub use action::{Action, Answer, Luck, Notice};
pub use fault::Fault;
pub use file::{File, LevelFile};
pub use jobs::{Job, Taken};
pub use journal::{Current, Journal};
pub use leaving::{End, Leaving};
pub use ledger::Ledger;
pub use level::{Content, Field, Side};
pub use recovery::Remains;
pub use scopes::{Budget, Session};
pub use watch::Watch;

use crate::machine::{Claim, Invariant, Machine};

/// The session's memory, the disk, and the record of what the user is owed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The level in memory.
    pub level: Content,
    /// What each undo would bring back, oldest first. A history point is named by the length that this has at it.
    pub undo: Vec<Content>,
    /// The history point that the file holds. A point that is undone can never come back, and is forgotten.
    pub saved: Option<usize>,
    /// What the session last read from the file or wrote to it.
    pub base: Content,
    /// The bases that unsynced saves have replaced since the last rebase, oldest first. The first was durable.
    pub earlier_bases: Vec<Content>,
    /// Whether a transaction is open.
    pub dragging: bool,
    /// The level's file.
    pub file: LevelFile,
    /// The autosave on the disk.
    pub autosave: Option<Content>,
    /// Whether the countdown to an autosave runs.
    pub counting_down: bool,
    /// The job that runs.
    pub running: Option<Job>,
    /// What that job took when it started, if it writes.
    pub taken: Option<Taken>,
    /// The jobs that wait, next first.
    pub queue: Vec<Job>,
    /// What the session believes of its file.
    pub watch: Watch,
    /// Whether the file has been written or deleted since a tick last looked.
    pub touched: bool,
    /// Whether the file was missing when a tick last looked.
    pub seen_missing: bool,
    /// The journal that steps are added to.
    pub current: Option<Current>,
    /// Earlier journals that are still on the disk, oldest first.
    pub retired: Vec<Journal>,
    /// Whether writing a journal fails.
    pub journal_broken: bool,
    /// Whether the session has said that work is not safe, and has not taken that back.
    pub warned: bool,
    /// How far leaving has got.
    pub leaving: Leaving,
    /// How the session ended. From then on, only the disk's part of this state means anything.
    pub ended: Option<End>,
    /// The last fresh value given out. After an edit or an outside change, it is the value that the field was given.
    pub last_value: u32,
    /// How much has been done, to be held against a scope's budget.
    pub spent: Budget,
    /// What the user did and was told.
    pub ledger: Ledger,
    /// A fault that is planted in recovery, which happens after the last action.
    recovery_fault: Option<Fault>,
}

/// What the rules keep in hand during one action.
struct Turn {
    fault: Option<Fault>,
    notices: Vec<Notice>,
    /// Whether the history point has moved.
    moved: bool,
    /// Whether the journal must start again from a new base.
    rebased: bool,
}

impl Turn {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn tell(&mut self, notice: Notice) {
        self.notices.push(notice);
    }
}

impl Machine for Session {
    type State = State;
    type Action = Action;
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        vec![State::opened(Content::default())]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        self.actions.iter().copied().filter(|&action| state.allows(action) && self.affords(state, action)).collect()
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Answer {
        if state.refuses(action, fault) {
            return Answer { refused: true, notices: Vec::new() };
        }
        state.recovery_fault = fault.filter(|&fault| fault == Fault::RecoveryMatchesWholeSteps);
        state.spent = state.spent.after(action);
        let mut notices = match action {
            Action::Close(luck) => state.finish_all_jobs(luck, fault),
            _ => Vec::new(),
        };
        notices.extend(state.take_turn(action, fault));
        notices.sort();
        Answer { refused: false, notices }
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        witnesses::all()
    }
}

impl State {
    fn opened(content: Content) -> Self {
        let file = LevelFile::holding(content);
        Self { level: content, base: content, saved: Some(0), file, touched: true, ..Self::default() }
    }

    /// Whether `action` can happen at all. One that can may still be refused.
    fn allows(&self, action: Action) -> bool {
        if self.ended.is_some() {
            return action == Action::Reopen;
        }
        let result_waits = self.dragging && matches!(self.running, Some(Job::Check | Job::Revert));
        match action {
            Action::Undo | Action::Choose(_) | Action::BeginDrag => !self.dragging,
            Action::CancelDrag => self.dragging,
            Action::FinishJob(luck) => self.running.is_some() && !result_waits && self.may_meet(luck),
            Action::Close(luck) => self.may_meet(luck),
            Action::FinishFlush(_) => self.flushing() && self.current_on_disk().is_some(),
            Action::DamageOutside => self.file.now != File::Damaged,
            Action::DeleteOutside => self.file.now != File::Missing,
            Action::RestoreOutside => self.file.now.content().is_none(),
            Action::MatchOutside => self.file.now != File::Sound(self.level),
            Action::ResetOutside => self.file.now != File::Sound(self.base),
            Action::BreakJournal => !self.journal_broken,
            Action::MendJournal => self.journal_broken,
            Action::PowerCut { old_file_returns } => !old_file_returns || self.file.earlier.is_some(),
            Action::Reopen => false,
            _ => true,
        }
    }

    fn refuses(&mut self, action: Action, fault: Option<Fault>) -> bool {
        let refused = match action {
            Action::Choose(_) => self.held().is_none(),
            Action::AnswerSave | Action::AnswerDiscard => self.leaving != Leaving::Asking,
            _ => false,
        };
        if refused && fault == Some(Fault::RefusalCancelsLeaving) {
            self.leaving = Leaving::Staying;
        }
        refused
    }

    /// Applies the rules for one action, with the ledger looking on. The notices are in the order given.
    fn take_turn(&mut self, action: Action, fault: Option<Fault>) -> Vec<Notice> {
        let before = self.clone();
        let mut turn = Turn { fault, notices: Vec::new(), moved: false, rebased: false };
        self.ledger.note_intent(&before, action);
        self.act(action, &mut turn);
        let mut ledger = std::mem::take(&mut self.ledger);
        ledger.note_outcome(&before, action, &turn.notices, self);
        self.ledger = ledger;
        turn.notices
    }

    fn act(&mut self, action: Action, turn: &mut Turn) {
        match action {
            Action::Edit(field) => self.edit(field, turn),
            Action::Undo => self.undo(turn),
            Action::BeginDrag => self.dragging = true,
            Action::CancelDrag => self.dragging = false,
            Action::Save => self.request(Job::Save),
            Action::Overwrite => self.request(Job::Overwrite),
            Action::Revert => self.request(Job::Revert),
            Action::Choose(side) => self.choose(side, turn),
            Action::FinishJob(luck) => self.finish_job(luck, turn),
            Action::FinishFlush(luck) => self.finish_flush(luck, turn),
            Action::Tick | Action::Minute => {
                self.tick_journal(turn);
                if action == Action::Minute && std::mem::take(&mut self.counting_down) {
                    self.request(Job::Autosave);
                }
                self.look_at_file();
            }
            Action::ChangeOutside(field) => {
                let content = self.file.last_sound.with(field, self.fresh_value());
                self.write_file(File::Sound(content));
            }
            Action::MatchOutside => self.write_file(File::Sound(self.level)),
            Action::ResetOutside => self.write_file(File::Sound(self.base)),
            Action::RestoreOutside => self.write_file(File::Sound(self.file.last_sound)),
            Action::DamageOutside => self.write_file(File::Damaged),
            Action::DeleteOutside => self.write_file(File::Missing),
            Action::BreakJournal => self.journal_broken = true,
            Action::MendJournal => self.journal_broken = false,
            Action::DeleteSaved => self.delete_saved(),
            Action::Leave => self.leaving = Leaving::Waiting,
            Action::Continue => self.continue_leaving(turn),
            Action::AnswerSave => {
                self.leaving = Leaving::Waiting;
                self.request(Job::Save);
            }
            Action::AnswerDiscard => self.leaving = Leaving::Loading,
            Action::Cancel => self.leaving = Leaving::Staying,
            Action::Close(_) => self.close(turn),
            Action::Kill => self.ended = Some(End::Killed),
            Action::PowerCut { old_file_returns } => self.cut_power(old_file_returns),
            Action::Reopen => self.reopen(),
        }
    }

    /// What follows every move of the history point, and the end of every save.
    fn settle(&mut self, turn: &mut Turn) {
        self.update_journal(turn);
        self.counting_down = self.dirty() && (self.counting_down || turn.moved);
        if turn.moved {
            self.reconsider_leaving(turn);
        }
    }

    fn fresh_value(&mut self) -> u32 {
        self.last_value += 1;
        self.last_value
    }
}
