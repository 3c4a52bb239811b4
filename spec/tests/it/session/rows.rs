//! Every row of the session's tables is made wrong in turn, and the replay of the model must notice.

use jarvig_core::internal::machine::Row;
use jarvig_core::internal::session::{
    AutosaveEvent, AutosaveState, JobEvent, JobState, JournalEvent, JournalState, Rules, SessionRefusal, SessionTable,
};

use super::{Desk, every_edge_of_every_scope};
use crate::harness::Trial;
use crate::harness::mutation::{Census, Symbol, assert_every_row_matters};
use crate::harness::sequences::long_sequences;

/// `place` puts a table among the product's other rules.
#[track_caller]
fn census<S: Symbol, E: Symbol, F: Symbol>(
    table: SessionTable<S, E, F>,
    place: fn(SessionTable<S, E, F>) -> Rules,
    unreachable: fn(S, E) -> Option<SessionRefusal>,
    harmless: &[Row<S, E, F, SessionRefusal>],
) -> Census {
    let trials = long_sequences::<Desk>().into_iter().chain(every_edge_of_every_scope());
    let trials = trials.map(|trial| Box::new(move |table| trial(place(table))) as Trial<_>);
    assert_every_row_matters(table, unreachable, harmless, trials.collect())
}

#[test]
fn every_row_of_the_jobs_matters() {
    use {JobEvent::*, JobState::*};
    let unreachable = |state, event| match (state, event) {
        (Idle, Check) | (Saving, Unsynced | Changed | Gone) => None,
        (_, Check) => Some(SessionRefusal::JobRunning),
        (Idle, Done | Failed | Panicked) | (_, Unsynced | Changed | Gone) => Some(SessionRefusal::NotUnderWay),
        _ => None,
    };
    let census = census(Rules::STANDARD.job, |job| Rules { job, ..Rules::STANDARD }, unreachable, &[]);
    assert_eq!(census, Census { reached: 36, unreachable: 19, mutants: 0 });
}

#[test]
fn every_row_of_the_watch_matters() {
    let census = census(Rules::STANDARD.watch, |watch| Rules { watch, ..Rules::STANDARD }, |_, _| None, &[]);
    assert_eq!(census, Census { reached: 32, unreachable: 0, mutants: 0 });
}

#[test]
fn every_row_of_the_journal_matters() {
    use {JournalEvent::*, JournalState::*};
    // A row moves to its next state before its effects are tried, so they fail in the state that it leads to.
    let unreachable = |state, event| {
        matches!(
            (state, event),
            (Absent | Broken, Flushed | Lost | Failed) | (Written, Flushed) | (Durable, Flushed | Failed)
        )
        .then_some(SessionRefusal::NotUnderWay)
    };
    let census = census(Rules::STANDARD.journal, |journal| Rules { journal, ..Rules::STANDARD }, unreachable, &[]);
    assert_eq!(census, Census { reached: 47, unreachable: 9, mutants: 0 });
}

#[test]
fn every_row_of_the_autosave_matters() {
    let unreachable = |state, event| {
        ((state, event) == (AutosaveState::Resting, AutosaveEvent::Elapsed)).then_some(SessionRefusal::NotUnderWay)
    };
    let census = census(Rules::STANDARD.autosave, |autosave| Rules { autosave, ..Rules::STANDARD }, unreachable, &[]);
    assert_eq!(census, Census { reached: 5, unreachable: 1, mutants: 0 });
}

#[test]
fn every_row_of_leaving_matters() {
    let census = census(Rules::STANDARD.leave, |leave| Rules { leave, ..Rules::STANDARD }, |_, _| None, &[]);
    assert_eq!(census, Census { reached: 36, unreachable: 0, mutants: 0 });
}
