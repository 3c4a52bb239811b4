//! Long random walks through a model with no bounds, shrunk by proptest when they fail.

use std::marker::PhantomData;

use jarvig_spec::graph::Walk;
use jarvig_spec::{Machine, Step};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};

use super::{Subject, Trial, trial_of};

const SEED: u64 = 1;
const SEQUENCES: u32 = 48;
const LENGTH: usize = 600;

/// A subject whose model can go on for ever.
pub trait Endless: Subject {
    const MODEL: Self::Model;

    /// How often an action is chosen, against the others that are possible.
    fn weight(_: <Self::Model as Machine>::Action) -> usize {
        1
    }
}

/// Runs the sequences. `PROPTEST_RNG_SEED` gives other ones, and `PROPTEST_CASES` more of them.
pub fn assert_long_sequences_conform<S: Endless>() {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(SEED);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = SEQUENCES;
    }
    let sequences = Pair::<S>::sequential_strategy(LENGTH);
    let outcome = TestRunner::new(config.clone()).run(&sequences, |(start, actions, seen)| {
        Pair::<S>::test_sequential(config.clone(), start, actions, seen);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// Such sequences as trials, to be run on other tables.
pub fn long_sequences<S: Endless>() -> Vec<Trial<S::Table>> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(SEED), ..Config::default() });
    let sequences = Pair::<S>::sequential_strategy(LENGTH);
    let drawn = (0..SEQUENCES).map(|_| sequences.new_tree(&mut runner).unwrap().current());
    drawn.map(|(start, actions, _)| trial_of::<S>(Walk { start: start.state, actions })).collect()
}

/// The model and the subject, as proptest-state-machine wants them.
struct Pair<S>(PhantomData<S>);

#[derive(Clone, Debug)]
struct Position<M: Machine> {
    state: M::State,
    last_step: Option<Step<M>>,
}

impl<S: Endless> ReferenceStateMachine for Pair<S> {
    type State = Position<S::Model>;
    type Transition = <S::Model as Machine>::Action;

    fn init_state() -> BoxedStrategy<Self::State> {
        select(S::MODEL.initial()).prop_map(|state| Position { state, last_step: None }).boxed()
    }

    fn transitions(position: &Self::State) -> BoxedStrategy<Self::Transition> {
        let actions = S::MODEL.actions(&position.state).into_iter();
        select(actions.flat_map(|action| std::iter::repeat_n(action, S::weight(action))).collect::<Vec<_>>()).boxed()
    }

    fn preconditions(position: &Self::State, action: &Self::Transition) -> bool {
        S::MODEL.actions(&position.state).contains(action)
    }

    fn apply(position: Self::State, action: &Self::Transition) -> Self::State {
        let step = Step::<S::Model>::take(&position.state, *action, None);
        Position { state: step.after.clone(), last_step: Some(step) }
    }
}

impl<S: Endless> StateMachineTest for Pair<S> {
    type SystemUnderTest = S;
    type Reference = Self;

    fn init_test(position: &Position<S::Model>) -> S {
        S::new(&position.state, S::TABLE)
    }

    fn apply(mut subject: S, position: &Position<S::Model>, _: <S::Model as Machine>::Action) -> S {
        let step = position.last_step.as_ref().expect("a step was just taken");
        for invariant in S::Model::invariants() {
            assert!((invariant.claim.holds)(step), "beyond its bounds, the model breaks {}", invariant.claim.name);
        }
        subject.follow(step).unwrap_or_else(|difference| panic!("{difference}"));
        subject
    }

    fn teardown(subject: S, _: Position<S::Model>) {
        subject.finish().unwrap_or_else(|difference| panic!("{difference}"));
    }
}
