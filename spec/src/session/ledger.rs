//! What the user did, gave up and was told, as someone looking over their shoulder would record it.
//!
//! The ledger knows nothing of journals, saved points or leaving. It says which values the user may expect to get back.

use super::{Action, Content, Field, File, Job, Luck, Notice, Remains, Side, State};

/// For each field, the value that someone's work gave it, if that work still counts.
type Work = [Option<u32>; 2];

/// The record that the invariants judge the rules by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ledger {
    /// The user's work as it stands. An undo is work too: what was undone must not come back.
    work: Work,
    /// What a power cut may take it back to, oldest first: as it was when last made durable, and at each move since.
    fallbacks: Vec<Work>,
    /// How many of those moves came after the running flush started.
    moves_since_flush: usize,
    /// The values in the level's history that have been in the file, where other programs are free to replace them.
    filed: Vec<u32>,
    /// Other programs' work that the user has not chosen to replace.
    outside: Work,
    /// Whether the user has asked for a Revert, and done no work since.
    reverting: bool,
    /// Whether the user has answered Discard, and nothing has happened since that would call for asking again.
    pub(super) discarded: bool,
    /// Whether the user's last news is that work is not safe.
    pub(super) told_unsafe: bool,
    /// Whether the journals have been deleted from outside, with no tick or edit since.
    pub(super) exposed: bool,
}

impl Ledger {
    /// Whether the file or one journal has all the user's work.
    pub(super) fn all_work_is_in(&self, remains: &Remains) -> bool {
        versions(remains).any(|version| holds(version, self.work))
    }

    /// Whether the file or one journal has nothing older than the work that was last made durable.
    pub(super) fn durable_work_is_in(&self, remains: &Remains) -> bool {
        let stages = || self.fallbacks.iter().chain([&self.work]);
        versions(remains).any(|it| Field::ALL.into_iter().all(|field| stages().any(|&work| keeps(it, work, field))))
    }

    /// Whether `content` has all the work of other programs that the user did not choose to replace.
    pub(super) fn outside_work_is_in(&self, content: Content) -> bool {
        holds(Some(content), self.outside)
    }

    /// Records what the user means by an action, before the session acts on it.
    pub(super) fn note_intent(&mut self, state: &State, action: Action) {
        match action {
            Action::Edit(field) => self.note_work(state, state.level.with(field, state.last_value + 1)),
            Action::Undo => state.undo.last().into_iter().for_each(|&content| self.note_work(state, content)),
            Action::Choose(Side::Theirs) => {
                state.conflicts().into_iter().for_each(|field| self.give_up(field, |_| true));
            }
            Action::Choose(Side::Ours) => {
                let Some(held) = state.held() else { return };
                state.conflicts().into_iter().for_each(|field| self.replace_outside(field, held));
            }
            Action::Revert => self.reverting = true,
            Action::AnswerDiscard => self.discarded = true,
            Action::Leave | Action::Cancel => self.discarded = false,
            Action::Tick | Action::Minute | Action::Close(_) => self.exposed = false,
            Action::DeleteSaved => {
                // Whatever was flushed is gone, through no fault of the session's.
                self.fallbacks = vec![Work::default()];
                self.exposed = true;
            }
            _ => {}
        }
    }

    pub(super) fn note_flush_start(&mut self) {
        self.moves_since_flush = 0;
    }

    /// Records what came of an action.
    pub(super) fn note_outcome(&mut self, before: &State, action: Action, notices: &[Notice], after: &State) {
        notices.iter().for_each(|&notice| self.note_notice(before, notice, after));
        match action {
            Action::ChangeOutside(field) => {
                self.outside[field as usize] = Some(after.last_value);
                self.note_outside_write(before.file.now, after.file.now);
            }
            Action::MatchOutside | Action::ResetOutside => {
                self.outside = Work::default();
                self.note_outside_write(before.file.now, after.file.now);
            }
            Action::DamageOutside | Action::DeleteOutside => self.note_outside_write(before.file.now, after.file.now),
            Action::FinishFlush(Luck::Fine) => {
                self.fallbacks.drain(..self.fallbacks.len().saturating_sub(self.moves_since_flush));
            }
            // What the cut undid may have been an Overwrite, so nothing more is known of other programs' work.
            Action::PowerCut { .. } => self.outside = Work::default(),
            _ => {}
        }
        self.note_file(after);
        // These two are forgotten once they cannot matter, so that they do not tell equal states apart.
        self.reverting &= after.jobs().any(|job| job == Job::Revert);
        if !after.flushing() {
            self.moves_since_flush = 0;
        }
    }

    /// The user turns the level into `content`.
    fn note_work(&mut self, state: &State, content: Content) {
        self.fallbacks.push(self.work);
        self.moves_since_flush += 1;
        for field in Field::ALL.into_iter().filter(|&field| content[field] != state.level[field]) {
            // To go back to a value that another program has since replaced is to have no change of one's own.
            let differs = |file: File, known: Content| file.content().is_none_or(|found| found[field] != known[field]);
            let replaced = differs(state.file.now, state.base)
                || state.held().is_some_and(|held| held[field] != state.base[field])
                || state
                    .file
                    .earlier
                    .zip(state.earlier_bases.first())
                    .is_some_and(|(file, &known)| differs(file, known));
            self.work[field as usize] = Some(content[field]).filter(|value| !(replaced && self.filed.contains(value)));
            self.replace_outside(field, state.level);
        }
        self.reverting = false;
        self.discarded = false;
        self.exposed = false;
    }

    fn note_notice(&mut self, before: &State, notice: Notice, after: &State) {
        match (notice, before.running) {
            (Notice::Unsafe, _) => self.told_unsafe = true,
            (Notice::SafeAgain, _) => self.told_unsafe = false,
            (Notice::SaveFailed | Notice::FileGone | Notice::ChangedOnDisk, _) => self.discarded = false,
            (Notice::TaskFailed, Some(Job::Save | Job::Overwrite)) => self.discarded = false,
            (Notice::Saved, Some(Job::Overwrite)) => self.outside = Work::default(),
            (Notice::Reloaded, Some(Job::Revert)) if self.reverting => {
                Field::ALL.into_iter().for_each(|field| self.give_up(field, |value| value != after.level[field]));
            }
            _ => {}
        }
    }

    /// Work that reached the file has been delivered. If another program then replaces it, the session did not lose it.
    fn note_outside_write(&mut self, old: File, new: File) {
        let filed = self.filed.clone();
        for field in Field::ALL {
            let [old, new] = [old, new].map(|file| file.content().map(|content| content[field]));
            if old != new {
                self.give_up(field, |value| Some(value) == old || filed.contains(&value));
            }
        }
    }

    fn note_file(&mut self, state: &State) {
        self.filed.extend([state.file.last_sound, state.base].iter().flat_map(|content| content.0));
        self.filed.retain(|value| state.undo.iter().chain([&state.level]).any(|content| content.0.contains(value)));
        self.filed.sort_unstable();
        self.filed.dedup();
        // Work is durable in a file that no save is about to change and no power cut can.
        if state.saving().is_none() && state.file.earlier.is_none() {
            let in_file = |&work: &Work| holds(state.file.now.content(), work);
            if in_file(&self.work) {
                self.fallbacks.clear();
            }
            self.fallbacks.drain(..self.fallbacks.iter().rposition(in_file).unwrap_or(0));
        }
    }

    fn give_up(&mut self, field: Field, is_given_up: impl Fn(u32) -> bool) {
        for work in self.fallbacks.iter_mut().chain([&mut self.work]) {
            work[field as usize].take_if(|value| is_given_up(*value));
        }
    }

    /// The user saw `shown`, and chose another value for `field`.
    fn replace_outside(&mut self, field: Field, shown: Content) {
        self.outside[field as usize].take_if(|value| *value == shown[field]);
    }
}

/// The levels that the user can pick from: the file's, which may be none, and each journal's.
fn versions(remains: &Remains) -> impl Iterator<Item = Option<Content>> {
    remains.restored().into_iter().map(Some).chain([remains.file.content()])
}

fn holds(version: Option<Content>, work: Work) -> bool {
    Field::ALL.into_iter().all(|field| keeps(version, work, field))
}

fn keeps(version: Option<Content>, work: Work, field: Field) -> bool {
    work[field as usize].is_none_or(|value| version.is_some_and(|content| content[field] == value))
}
