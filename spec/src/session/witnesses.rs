//! What must be seen of a session at least once, or the scopes have missed a rule.

use super::Action::*;
use super::Luck::{Fails, Fine, Panics, Unsynced};
use super::Notice::*;
use super::{File, Job, Leaving, Luck, Session, Side, Watch};
use crate::machine::{Claim, witnesses};

type Step = crate::machine::Step<Session>;

pub fn all() -> Vec<Claim<Session>> {
    witnesses! {
        queued_save_takes_a_later_edit: |s| {
            s.before.saving().zip(s.after.saving()).is_some_and(|(first, next)| first.content != next.content)
        },
        saved_point_is_undone_while_saving: |s| {
            s.answer.says(Saved) && s.before.taken.is_some_and(|it| it.point.is_none())
        },
        save_finds_its_own_content: |s| {
            let found = |content| s.before.file.now == File::Sound(content);
            ends(s, Job::Save, Fine) && s.before.taken.is_some_and(|it| found(it.content) && !found(it.base))
        },
        save_finds_no_file: |s| s.answer.notices == [FileGone, FileMissing],
        save_finds_a_file_known_to_be_missing: |s| s.answer.notices == [FileGone],
        save_finds_a_damaged_file: |s| s.answer.says(ChangedOnDisk) && s.before.file.now == File::Damaged,
        check_goes_ahead_of_the_queue: |s| s.answer.says(ChangedOnDisk) && !s.after.queue.is_empty(),
        overwrite_remakes_the_file: |s| s.answer.says(Saved) && s.before.file.now == File::Missing,
        overwrite_drops_conflicts: |s| s.answer.says(Saved) && s.before.held().is_some(),
        overwrite_fails: |s| ends(s, Job::Overwrite, Fails),
        overwrite_is_unsynced: |s| ends(s, Job::Overwrite, Unsynced),
        revert_fails: |s| ends(s, Job::Revert, Fails),
        revert_panics: |s| ends(s, Job::Revert, Panics),
        revert_finds_no_file_again: |s| s.answer.says(FileMissing) && s.before.watch == Watch::Missing,
        revert_is_withdrawn: |s| s.before.running == Some(Job::Revert) && matches!(s.action, Edit(_)),
        check_panics: |s| ends(s, Job::Check, Panics),
        check_of_a_missing_file_fails: |s| ends(s, Job::Check, Fails) && s.before.seen_missing,
        file_that_stays_missing_is_not_checked: |s| s.before.touched && !s.after.touched && s.after.running.is_none(),
        missing_file_comes_back: |s| s.answer.says(FileBack) && s.before.watch == Watch::Missing,
        damaged_file_comes_back: |s| s.answer.says(FileBack) && s.before.watch == Watch::Unreadable,
        clean_level_is_reloaded: |s| ends(s, Job::Check, Fine) && s.answer.says(Reloaded),
        merge_keeps_both_sides: |s| ends(s, Job::Check, Fine) && s.answer.says(Merged) && s.after.dirty(),
        merge_leaves_nothing_to_save: |s| ends(s, Job::Check, Fine) && s.answer.says(Merged) && !s.after.dirty(),
        ours_is_chosen: |s| s.action == Choose(Side::Ours) && s.answer.says(Merged),
        theirs_is_chosen: |s| s.action == Choose(Side::Theirs) && s.answer.says(Merged),
        conflict_outlasts_an_edit: |s| matches!(s.action, Edit(_)) && s.answer.says(Conflicts),
        undo_ends_a_conflict_by_reloading: |s| s.action == Undo && s.answer.says(Reloaded),
        undo_ends_a_conflict_by_merging: |s| s.action == Undo && s.answer.says(Merged),
        conflicted_file_goes_missing: |s| s.before.held().is_some() && s.after.watch == Watch::Missing,
        check_waits_for_a_drag: |s| s.action == CancelDrag && s.before.running == Some(Job::Check),
        save_ends_during_a_drag: |s| s.answer.says(Saved) && s.after.dragging,
        middle_journal_is_deleted: |s| s.before.journals().count() == 3 && s.action == FinishFlush(Fails),
        step_cannot_be_added: |s| matches!(s.action, Edit(_)) && s.answer.says(Unsafe) && s.before.current.is_some(),
        journal_cannot_be_started: |s| s.answer.says(Unsafe) && s.before.current.is_none(),
        flush_ends_a_warning: |s| s.action == FinishFlush(Fine) && s.answer.says(SafeAgain),
        save_ends_a_warning: |s| s.answer.notices == [Saved, SafeAgain],
        tick_replaces_a_deleted_journal: |s| s.action == Tick && s.before.ledger.exposed && s.after.flushing(),
        autosave_is_queued: |s| s.after.queue.contains(&Job::Autosave),
        autosave_fails: |s| s.answer.says(AutosaveFailed),
        autosave_panics: |s| ends(s, Job::Autosave, Panics),
        autosave_is_deleted: |s| s.before.autosave.is_some() && s.after.autosave.is_none(),
        save_stops_the_countdown: |s| s.answer.says(Saved) && s.before.counting_down && !s.after.counting_down,
        question_becomes_needless: |s| {
            s.action == Continue && s.before.leaving == Leaving::Asking && s.after.leaving == Leaving::Loading
        },
        answer_saves: |s| s.action == AnswerSave && !s.answer.refused,
        merge_stops_loading: |s| s.answer.says(Merged) && s.before.leaving == Leaving::Loading && s.after.dirty(),
        close_discards: |s| matches!(s.action, Close(_)) && !s.after.ledger.all_work_is_in(&s.after.after_kill()),
        close_finishes_the_queue: |s| s.action == Close(Fails) && s.answer.says(Saved),
        close_cancels_a_drag: |s| matches!(s.action, Close(_)) && s.before.dragging && s.before.running.is_some(),
        kill_leaves_several_journals: |s| s.action == Kill && s.after.journals().count() > 1,
        power_cut_takes_an_edit: |s| {
            matches!(s.action, PowerCut { .. }) && !s.after.ledger.all_work_is_in(&s.after.after_kill())
        },
        journal_makes_up_for_an_unsynced_save: |s| {
            s.after.file.now != s.before.file.now
                && matches!(s.action, PowerCut { .. })
                && s.after.after_kill().restored().contains(&s.before.file.last_sound)
        },
    }
}

fn ends(step: &Step, job: Job, luck: Luck) -> bool {
    step.action == FinishJob(luck) && step.before.running == Some(job)
}
