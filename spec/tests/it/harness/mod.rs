//! Holding the core to a model: the same actions go to both, and after each one they must agree.

pub mod mutation;
pub mod named;
pub mod sequences;

use std::fmt::Debug;

use jarvig_spec::graph::{Graph, Walk};
use jarvig_spec::{Machine, Step};

/// `Err` says how the core and the specification differ.
pub type Verdict = Result<(), String>;

/// One check of the core, as it behaves with a given transition table.
pub type Trial<Table> = Box<dyn Fn(Table) -> Verdict>;

/// A part of the real core, set up to follow a model.
pub trait Subject: Sized + 'static {
    type Model: Machine;
    /// The transition table that it runs on.
    type Table: Copy + 'static;
    /// The table that the product uses.
    const TABLE: Self::Table;

    fn new(start: &<Self::Model as Machine>::State, table: Self::Table) -> Self;

    /// Does the step's action, and compares the answer and all that can be observed.
    fn follow(&mut self, step: &Step<Self::Model>) -> Verdict;

    /// Checks whatever a walk has left half done.
    fn finish(self) -> Verdict {
        Ok(())
    }
}

/// Trials that, between them, replay every edge of `machine`.
pub fn every_edge<S: Subject>(machine: S::Model) -> Vec<Trial<S::Table>> {
    Graph::of(machine).walks().into_iter().map(trial_of::<S>).collect()
}

fn trial_of<S: Subject>(walk: Walk<S::Model>) -> Trial<S::Table> {
    Box::new(move |table| replay::<S>(&walk, table))
}

pub fn replay<S: Subject>(walk: &Walk<S::Model>, table: S::Table) -> Verdict {
    let mut subject = S::new(&walk.start, table);
    let mut state = walk.start.clone();
    let history = |length: usize| format!("\n  after {:?}\n  from {:?}", &walk.actions[..length], walk.start);
    for (done, &action) in walk.actions.iter().enumerate() {
        let step = Step::take(&state, action, None);
        subject.follow(&step).map_err(|difference| difference + &history(done + 1))?;
        state = step.after;
    }
    subject.finish().map_err(|difference| difference + &history(walk.actions.len()))
}

/// The first difference that any of the trials finds.
pub fn run<Table: Copy>(trials: &[Trial<Table>], table: Table) -> Verdict {
    trials.iter().try_for_each(|trial| trial(table))
}

#[track_caller]
pub fn assert_conforms<Table: Copy>(trials: &[Trial<Table>], table: Table) {
    assert!(!trials.is_empty());
    if let Err(difference) = run(trials, table) {
        panic!("{difference}");
    }
}

/// Asserts that a planted fault is caught, and for the right reason.
#[track_caller]
pub fn assert_caught(verdict: Verdict, symptom: &str) {
    let difference = verdict.expect_err("the planted fault went unnoticed");
    assert!(difference.contains(symptom), "expected a difference in {symptom:?}, but found {difference}");
}

pub fn agree<T: PartialEq + Debug>(what: &str, core: T, specified: T) -> Verdict {
    if core == specified {
        Ok(())
    } else {
        Err(format!("{what}: the core has {core:?}, but should have {specified:?}"))
    }
}

pub fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}
