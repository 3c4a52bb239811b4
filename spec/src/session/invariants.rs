//! What is always true of a session.
//!
//! A kill or a power cut may come at any moment, so the invariants about them ask what one would leave after every
//! step, and do not wait for it to happen.

use super::Fault::*;
use super::journal::MAX_RETIRED;
use super::{Action, End, File, Job, Journal, Leaving, Luck, Notice, Session, State};
use crate::machine::{Invariant, invariants};

type Step = crate::machine::Step<Session>;

pub fn all() -> Vec<Invariant<Session>> {
    invariants! {
        kill_loses_no_edit: [
            DeletedJournalUnnoticedByTick, DeletedJournalUnnoticedByEdit, JournalDeletedWhileSaveRuns, SilentFailure,
            SaveMarksLaterPoint, ReloadWhileDirty, RevertTakesLaterEdit, JournalOmitsSavesInDoubt,
            RecoveryMatchesWholeSteps,
        ],
        power_cut_takes_only_unflushed_edits: [
            RetiredBeforeFlush, OldestRetiredDeleted, UnsyncedCalledClean, JournalStartsFromUnsyncedBase,
            RevertTrustsUnsyncedFile,
        ],
        tick_leaves_no_edit_waiting: [TickStartsNoFlush, FlushClaimsLaterSteps],
        close_loses_only_what_was_discarded: [
            CloseAlwaysDiscards, CloseDoesNotFlush, LeavesWithoutAsking, LaterEditKeepsLoading,
            UndoDuringSaveKeepsLoading, FailedSaveKeepsLeaving, PanickedSaveKeepsLeaving,
        ],
        failed_save_stops_leaving: [FailedSaveKeepsLeaving, PanickedSaveKeepsLeaving],
        leaving_waits_for_work_under_way: [LeavesWhileBusy, LeavesDuringDrag, LeavesInConflict],
        outside_change_is_replaced_only_by_choice: [
            NoChangeCheck, ConflictKeepsOurs, SaveComparesWithLaterBase, SaveReplacesDamagedFile,
        ],
        only_overwrite_remakes_a_missing_file: [SaveRemakesMissingFile],
        journal_stays_until_its_successor_is_flushed: [RetiredBeforeFlush, OldestRetiredDeleted],
        journals_do_not_pile_up: [EveryRetiredKept, JournalsKeptWhenClean],
        autosave_touches_neither_file_nor_journal: [AutosaveOverLevel, AutosaveDeletesJournals],
        refusal_changes_nothing: [RefusalCancelsLeaving],
        one_warning_for_a_run_of_failures: [WarnsAtEachFailure, SilentFailure],
        safe_again_is_true: [SafeAgainBeforeFlush],
    }
}

/// The kill may also come when a save has written the file, and the session has not yet heard of it.
fn kill_loses_no_edit(step: &Step) -> bool {
    let state = &step.after;
    if matches!(state.ended, Some(End::Closed | End::PowerCut)) || excused(state) {
        return true;
    }
    let mut remains = state.after_kill();
    [state.file.now].into_iter().chain(state.about_to_write().map(File::Sound)).all(|file| {
        remains.file = file;
        state.ledger.all_work_is_in(&remains)
    })
}

/// A warning is no excuse here: what was flushed before it must stay.
fn power_cut_takes_only_unflushed_edits(step: &Step) -> bool {
    let state = &step.after;
    let survives = |old_file_returns| state.ledger.durable_work_is_in(&state.after_power_cut(old_file_returns));
    discarded(state) || (survives(false) && survives(true))
}

fn tick_leaves_no_edit_waiting(step: &Step) -> bool {
    let state = &step.after;
    let flush_under_way = state.flushing() && state.current_on_disk().is_some();
    !matches!(step.action, Action::Tick | Action::Minute)
        || flush_under_way
        || state.ledger.told_unsafe
        || all_work_is_durable(state)
}

fn close_loses_only_what_was_discarded(step: &Step) -> bool {
    let state = &step.after;
    state.ended != Some(End::Closed) || discarded(state) || excused(state) || all_work_is_durable(state)
}

fn failed_save_stops_leaving(step: &Step) -> bool {
    let save_ended = matches!(step.action, Action::FinishJob(_)) && step.before.saving().is_some();
    !save_ended || step.answer.says(Notice::Saved) || step.after.leaving == Leaving::Staying
}

fn leaving_waits_for_work_under_way(step: &Step) -> bool {
    let under_way = step.before.busy() || step.before.dragging || !step.before.conflicts().is_empty();
    step.action != Action::Continue || !under_way || step.changed_nothing()
}

/// A damaged file is another program's work too: it may be half written, or hold the marks of a merge.
fn outside_change_is_replaced_only_by_choice(step: &Step) -> bool {
    let kept = step.after.file.now.content().is_none_or(|content| step.after.ledger.outside_work_is_in(content));
    kept && only_overwrite_replaces(File::Damaged, step)
}

fn only_overwrite_remakes_a_missing_file(step: &Step) -> bool {
    only_overwrite_replaces(File::Missing, step)
}

/// A journal that a power cut would leave goes only when a later one would be left, or when the file has the level.
fn journal_stays_until_its_successor_is_flushed(step: &Step) -> bool {
    let Step { before, after, .. } = step;
    let stays = |old: &Journal| {
        let durable = &old.steps[..old.flushed];
        after.journals().any(|new| new.base == old.base && new.steps[..new.flushed].starts_with(durable))
    };
    let successor_is_flushed = after.current_on_disk().is_some_and(|journal| journal.flushed > 0);
    match step.action {
        Action::DeleteSaved | Action::Reopen => true,
        Action::Close(_) if after.leaving == Leaving::Loading => true,
        Action::FinishFlush(Luck::Fine) => successor_is_flushed,
        Action::Close(_) if successor_is_flushed => true,
        _ => !after.dirty() || before.journals().filter(|journal| journal.flushed > 0).all(stays),
    }
}

fn journals_do_not_pile_up(step: &Step) -> bool {
    step.after.journals().count() <= if step.after.at_stake() { MAX_RETIRED + 1 } else { 0 }
}

fn autosave_touches_neither_file_nor_journal(step: &Step) -> bool {
    let Step { before, after, .. } = step;
    let autosave_ended = matches!(step.action, Action::FinishJob(_)) && before.running == Some(Job::Autosave);
    // A save that was queued behind it starts now, and notes which step it took.
    let written =
        |state: &State| -> Vec<_> { state.journals().map(|it| (it.base, it.steps.clone(), it.flushed)).collect() };
    !autosave_ended
        || (after.file == before.file && written(after) == written(before) && after.dirty() == before.dirty())
}

fn refusal_changes_nothing(step: &Step) -> bool {
    !step.answer.refused || (step.changed_nothing() && step.answer.notices.is_empty())
}

/// Unsafe and SafeAgain take turns, and the session is warned exactly between them.
fn one_warning_for_a_run_of_failures(step: &Step) -> bool {
    let count = |notice| step.answer.notices.iter().filter(|&&given| given == notice).count();
    let [was_told, is_told] = [&step.before, &step.after].map(|state| usize::from(state.ledger.told_unsafe));
    let take_turns = was_told + count(Notice::Unsafe) == is_told + count(Notice::SafeAgain);
    (take_turns || step.action == Action::Reopen) && step.after.warned == step.after.ledger.told_unsafe
}

/// A kill would then lose nothing, and a journal that is needed has shown that it can be flushed.
fn safe_again_is_true(step: &Step) -> bool {
    let state = &step.after;
    let proven = !state.dirty() || state.current_on_disk().is_some_and(|journal| journal.flushed > 0);
    !step.answer.says(Notice::SafeAgain)
        || discarded(state)
        || (proven && state.ledger.all_work_is_in(&state.after_kill()))
}

fn excused(state: &State) -> bool {
    state.ledger.told_unsafe || state.ledger.exposed
}

/// A Discard takes effect only when the session closes.
fn discarded(state: &State) -> bool {
    state.ended == Some(End::Closed) && state.ledger.discarded
}

fn all_work_is_durable(state: &State) -> bool {
    [false, true]
        .into_iter()
        .all(|old_file_returns| state.ledger.all_work_is_in(&state.after_power_cut(old_file_returns)))
}

fn only_overwrite_replaces(file: File, step: &Step) -> bool {
    let allowed = match step.action {
        Action::FinishJob(_) => step.before.running == Some(Job::Overwrite),
        Action::Close(_) => step.before.jobs().any(|job| job == Job::Overwrite),
        Action::ChangeOutside(_) | Action::MatchOutside | Action::ResetOutside | Action::RestoreOutside => true,
        Action::DamageOutside | Action::DeleteOutside | Action::Reopen => true,
        _ => false,
    };
    allowed || step.before.file.now != file || step.after.file.now == file
}
