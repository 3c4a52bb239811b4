//! Every row of the session's tables is made wrong in turn, and the replay of the model must notice.

use jarvig_core::internal::machine::{Outcome, Row};
use jarvig_core::internal::session::{
    AutosaveEvent, AutosaveState, JobEvent, JobState, JournalEvent, JournalState, LeaveEffect, LeaveEvent, LeaveState,
    Rules, SessionRefusal, SessionTable,
};
use jarvig_spec::session::{Action, Field, Luck};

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
    let trials = journals_cut_short().chain(long_sequences::<Desk>()).chain(every_edge_of_every_scope());
    let trials = trials.map(|trial| Box::new(move |table| trial(place(table))) as Trial<_>);
    assert_every_row_matters(table, unreachable, harmless, trials.collect())
}

/// In each state that a journal can be in.
fn journals_cut_short() -> impl Iterator<Item = Trial<Rules>> {
    use Action::{Edit, FinishFlush};
    const PRELUDES: [&[Action]; 3] = [
        &[Edit(Field::A)],
        &[Edit(Field::A), FinishFlush(Luck::Fine)],
        &[Edit(Field::A), FinishFlush(Luck::Fails), Edit(Field::A)],
    ];
    let trial = |prelude, by_edit| Box::new(move |rules| Desk::journal_cut_short(prelude, by_edit, rules)) as Trial<_>;
    PRELUDES.into_iter().flat_map(move |prelude| [trial(prelude, false), trial(prelude, true)])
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
    assert_eq!(census, Census { reached: 36, unreachable: 19, mutants: 115 });
}

#[test]
fn every_row_of_the_watch_matters() {
    let census = census(Rules::STANDARD.watch, |watch| Rules { watch, ..Rules::STANDARD }, |_, _| None, &[]);
    assert_eq!(census, Census { reached: 32, unreachable: 0, mutants: 90 });
}

#[test]
fn every_row_of_the_journal_matters() {
    use {JournalEvent::*, JournalState::*};
    // A row moves to its next state before its effects are tried, so they fail in the state that it leads to.
    let unreachable = |state, event| {
        matches!(
            (state, event),
            (Absent | Broken, Flushed | Lost | Failed)
                | (Absent, Rebased)
                | (Written, Flushed)
                | (Durable, Flushed | Failed)
        )
        .then_some(SessionRefusal::NotUnderWay)
    };
    let census = census(Rules::STANDARD.journal, |journal| Rules { journal, ..Rules::STANDARD }, unreachable, &[]);
    assert_eq!(census, Census { reached: 46, unreachable: 10, mutants: 174 });
}

#[test]
fn every_row_of_the_autosave_matters() {
    let unreachable = |state, event| {
        ((state, event) == (AutosaveState::Resting, AutosaveEvent::Elapsed)).then_some(SessionRefusal::NotUnderWay)
    };
    let census = census(Rules::STANDARD.autosave, |autosave| Rules { autosave, ..Rules::STANDARD }, unreachable, &[]);
    assert_eq!(census, Census { reached: 5, unreachable: 1, mutants: 13 });
}

#[test]
fn every_row_of_leaving_matters() {
    use LeaveState::*;
    // A close ends the session, so nothing reads the state that it leaves.
    let closes: [(_, _, &[_]); 4] = [
        (Staying, Waiting, &[]),
        (Waiting, Staying, &[]),
        (Asking, Staying, &[]),
        (Loading, Staying, &[LeaveEffect::DiscardWork]),
    ];
    let harmless = closes.map(|(state, next, effects)| Row {
        state,
        event: LeaveEvent::Close,
        outcome: Outcome::Go(next, effects),
    });
    let census = census(Rules::STANDARD.leave, |leave| Rules { leave, ..Rules::STANDARD }, |_, _| None, &harmless);
    assert_eq!(census, Census { reached: 36, unreachable: 0, mutants: 64 });
}
