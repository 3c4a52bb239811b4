//! The real save against the save model, and on a disk that fails and loses power at every call.

mod project;
mod real_disk;
pub mod sabotage;
mod saver;
mod scenario;
pub mod simulated_disk;
pub mod volume;

use jarvig_core::internal::machine::{Outcome, Row};
use jarvig_core::internal::save::{SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveState};
use jarvig_spec::save::{Action, Save};
use saver::Saver;

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{assert_conforms, every_edge};

impl Endless for Saver {
    const MODEL: Save = Save::UNBOUNDED;

    /// Most saves should get somewhere, or the backups would never turn over.
    fn weight(action: Action) -> usize {
        if action == Action::Proceed { 30 } else { 1 }
    }
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Saver>(Save::BOUNDED), SAVE_TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Saver>();
}

#[test]
fn each_call_fails_in_turn() {
    assert_conforms(&sabotage::failures(), SAVE_TABLE);
    assert_conforms(&sabotage::short_writes(), SAVE_TABLE);
}

#[test]
fn backups_age_only_once_the_new_copy_is_whole() {
    assert_conforms(&sabotage::failed_backup_copies(), SAVE_TABLE);
}

#[test]
fn each_call_is_locked_in_turn() {
    assert_conforms(&sabotage::locks(), SAVE_TABLE);
}

#[test]
fn another_save_is_waited_for_and_left_alone() {
    assert_conforms(&sabotage::rival_saves(), SAVE_TABLE);
}

#[test]
fn another_program_writes_before_each_call() {
    assert_conforms(&sabotage::intrusions(), SAVE_TABLE);
    assert_conforms(&sabotage::passing_intrusions(), SAVE_TABLE);
}

#[test]
fn power_is_lost_at_each_call() {
    assert_conforms(&sabotage::outages(|_, _| {}), SAVE_TABLE);
}

#[test]
fn every_row_matters() {
    let all = [every_edge::<Saver>(Save::BOUNDED), sabotage::failures(), sabotage::locks(), sabotage::intrusions()];
    // The two states differ only in what they do after a wait, and there backing up declines again.
    let outcome = Outcome::Go(SaveState::BackingUp, &[SaveEffect::SetAside]);
    let harmless = [Row { state: SaveState::BackingUp, event: SaveEvent::Declined, outcome }];
    let census = assert_every_row_matters(SAVE_TABLE, unreachable, &harmless, all.into_iter().flatten().collect());
    assert_eq!(census, Census { reached: 37, unreachable: 23, mutants: 132 });
}

/// A save makes its own events from how each step went, and some steps cannot go some ways.
fn unreachable(state: SaveState, event: SaveEvent) -> Option<SaveRefusal> {
    use {SaveEvent::*, SaveState::*};
    match (state, event) {
        (Idle, Begin) => None,
        (Idle, _) => Some(SaveRefusal::NotSaving),
        (_, Begin) => Some(SaveRefusal::AlreadySaving),
        // Validation does not touch the disk, and only a step that checks something can decline.
        (Validating, Locked | Failed) => Some(SaveRefusal::NoSuchOutcome),
        (Validating | Inspecting | Comparing | BackingUp | Rechecking, Declined) => None,
        (_, Declined) => Some(SaveRefusal::NoSuchOutcome),
        _ => None,
    }
}
