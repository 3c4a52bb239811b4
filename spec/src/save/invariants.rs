//! What is always true of a save, and what is sometimes true.

use super::Content::{Damaged, Whole};
use super::Fault::*;
use super::{Action, Content, GENERATIONS, Mode, Outcome, Request, Save, Stage, State};
use crate::machine::{Claim, Invariant, invariants, witnesses};

type Step = crate::machine::Step<Save>;

pub fn all() -> Vec<Invariant<Save>> {
    invariants! {
        level_is_wholly_old_or_new: [NoFsync, DeleteBeforeRename, NoValidation],
        saved_means_durable: [NoFolderSync, UnsyncedCalledSaved],
        outcome_tells_the_truth: [UnsyncedCalledFailed],
        outside_change_is_not_overwritten: [NoChangeCheck],
        read_only_is_refused: [NoReadOnlyCheck],
        link_and_mode_survive: [LinkReplaced, ModeDropped],
        brief_lock_is_retried: [NoRetry],
        old_level_is_backed_up_first: [NoBackup],
        backups_are_whole: [DamagedBackedUp, BackupNotSynced],
        five_generations_are_kept: [OneGeneration, DuplicateBackedUp],
        namesakes_do_not_collide: [BackupsKeyedByName],
        autosave_never_touches_the_level: [AutosaveOverLevel],
        crash_litter_is_cleared: [LitterKept],
    }
}

/// Only another program can leave the level damaged, and only one that was never saved can be missing.
fn level_is_wholly_old_or_new(step: &Step) -> bool {
    let State { level, promised, autosave, .. } = &step.after;
    (matches!(level.content(), Some(Whole(_))) || level.content() == *promised) && autosave.content() != Some(Damaged)
}

fn saved_means_durable(step: &Step) -> bool {
    match (step.after.promised, step.after.level.content()) {
        (Some(Whole(promised)), Some(Whole(found))) => found >= promised,
        (Some(Whole(_)), _) => false,
        _ => true,
    }
}

fn outcome_tells_the_truth(step: &Step) -> bool {
    let (Some(job), Some(outcome)) = (step.before.job, step.answer) else { return true };
    let target = if job.request == Request::Autosave { &step.after.autosave } else { &step.after.level };
    let in_place = job.content != Damaged && target.content() == Some(job.content);
    in_place == matches!(outcome, Outcome::Saved | Outcome::SavedUnsynced)
}

fn outside_change_is_not_overwritten(step: &Step) -> bool {
    !replaced_level(step) || asked(step, Request::Overwrite) || step.before.level.content() == step.before.known
}

fn read_only_is_refused(step: &Step) -> bool {
    !replaced_level(step) || step.before.level.mode() != Some(Mode::ReadOnly)
}

fn link_and_mode_survive(step: &Step) -> bool {
    let mode_kept = step.before.level.mode().is_none_or(|mode| step.after.level.mode() == Some(mode));
    step.after.linked == step.before.linked && (!replaced_level(step) || mode_kept)
}

fn brief_lock_is_retried(step: &Step) -> bool {
    step.action != Action::BrieflyLock || step.after.job.is_some()
}

fn old_level_is_backed_up_first(step: &Step) -> bool {
    let old = step.before.level.content().filter(|&content| content != Damaged);
    !replaced_level(step) || old.is_none_or(|old| backups(&step.before).first() == Some(&old))
}

fn backups_are_whole(step: &Step) -> bool {
    !backups(&step.after).contains(&Damaged)
}

/// A backup leaves only as the oldest of five, to make room for one that differs from the newest.
fn five_generations_are_kept(step: &Step) -> bool {
    let (before, after) = (backups(&step.before), backups(&step.after));
    let kept = &before[..before.len().min(GENERATIONS - 1)];
    after == before || (after.get(1..) == Some(kept) && after.first() != before.first())
}

fn namesakes_do_not_collide(step: &Step) -> bool {
    step.after.namesake_backup == step.before.namesake_backup
}

fn autosave_never_touches_the_level(step: &Step) -> bool {
    let Step { before, after, .. } = step;
    !asked(step, Request::Autosave)
        || lost_power(step)
        || (after.level == before.level && after.backups == before.backups)
}

fn crash_litter_is_cleared(step: &Step) -> bool {
    step.answer != Some(Outcome::Saved) || asked(step, Request::Autosave) || !step.after.litter
}

pub fn witnesses() -> Vec<Claim<Save>> {
    witnesses! {
        first_save_makes_the_file: |s| replaced_level(s) && s.before.level.file.is_none(),
        invalid_level_is_refused: |s| s.answer == Some(Outcome::Invalid),
        changed_file_is_refused: |s| s.answer == Some(Outcome::ChangedOnDisk),
        read_only_file_is_refused: |s| s.answer == Some(Outcome::ReadOnly),
        backup_fails: |s| s.answer == Some(Outcome::Failed(Stage::BackUp)),
        save_outlasts_a_lock: |s| s.answer == Some(Outcome::Saved) && s.before.job.is_some_and(|job| job.waited),
        unsynced_save_is_undone_by_an_outage: |s| {
            lost_power(s) && s.before.job.is_none() && s.after.level.content() != s.before.level.content()
        },
        unreported_save_outlasts_an_outage: |s| lost_power(s) && s.after.level.content() != s.after.promised,
        oldest_backup_is_dropped: |s| s.before.backups.len() == GENERATIONS && s.after.backups != s.before.backups,
        damaged_level_is_replaced: |s| replaced_level(s) && s.before.level.content() == Some(Damaged),
        litter_is_found_and_cleared: |s| s.before.litter && !s.after.litter,
        read_only_level_is_autosaved: |s| s.answer == Some(Outcome::Saved) && s.after.level.mode() == Some(Mode::ReadOnly),
    }
}

fn asked(step: &Step, request: Request) -> bool {
    step.before.job.is_some_and(|job| job.request == request)
}

fn lost_power(step: &Step) -> bool {
    matches!(step.action, Action::LosePower(_))
}

/// Whether a save put another file under the level's name in this step.
fn replaced_level(step: &Step) -> bool {
    step.action == Action::Proceed && step.after.level.file != step.before.level.file
}

fn backups(state: &State) -> Vec<Content> {
    state.backups.iter().map(|file| file.content).collect()
}
