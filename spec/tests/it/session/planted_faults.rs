//! Ways of losing work that are put into the tables on purpose. The simulation must find each from a seed, and shrink
//! it to the steps that matter.

use jarvig_core::internal::machine::Outcome::Go;
use jarvig_core::internal::session::{JobEffect, JobEvent, JobState, JournalEffect, JournalEvent, Rules};

use super::computer::Mishap;
use super::simulation::simulate;
use super::simulation::steps::{Act, Change, Step};
use crate::harness::mutation::{rewritten, without_effect};

#[track_caller]
fn assert_found(rules: Rules, is_cause: fn(&Step) -> bool) {
    let failure = simulate(rules, 0..3000).expect_err("the planted fault went unnoticed");
    assert!(failure.cause.starts_with("an edit is lost"), "{failure}");
    assert!(failure.steps.iter().any(is_cause) && failure.steps.len() <= 8, "{failure}");
}

#[test]
fn deleted_journal_goes_unnoticed() {
    let journal = without_effect(Rules::STANDARD.journal, JournalEffect::Verify);
    assert_found(Rules { journal, ..Rules::STANDARD }, |step| {
        matches!(step, Step::Outside(Change::DeleteSaved | Change::CopyJournals | Change::DeleteBaseCopies))
    });
}

#[test]
fn journal_is_flushed_only_once() {
    let journal = rewritten(Rules::STANDARD.journal, |row| match (row.event, row.outcome) {
        (JournalEvent::Tick, Go(_, [JournalEffect::Verify, JournalEffect::Flush])) => {
            Some(Go(row.state, &[JournalEffect::Verify][..]))
        }
        _ => None,
    });
    // Every run ends in a power cut.
    assert_found(Rules { journal, ..Rules::STANDARD }, |step| matches!(step, Step::In(..)));
}

#[test]
fn old_journal_goes_before_the_new_one_is_written() {
    use JournalEffect::*;
    let journal = rewritten(Rules::STANDARD.journal, |row| match row.outcome {
        Go(next, [Retire, Create, Flush]) => Some(Go(next, &[Retire, RemoveRetired, Create, Flush][..])),
        _ => None,
    });
    assert_found(Rules { journal, ..Rules::STANDARD }, |step| matches!(step, Step::Wait(_)));
}

#[test]
fn close_discards_the_work_of_a_save_that_panicked() {
    let job = rewritten(Rules::STANDARD.job, |row| {
        ((row.state, row.event) == (JobState::Saving, JobEvent::Panicked))
            .then_some(Go(JobState::Idle, &[JobEffect::Report][..]))
    });
    assert_found(Rules { job, ..Rules::STANDARD }, |step| matches!(step, Step::In(_, Act::Plan(Mishap::Panic, _))));
}
