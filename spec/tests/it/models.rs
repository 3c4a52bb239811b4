//! The models themselves: explored in full, of a known size, and able to fail.

use std::collections::HashSet;

use jarvig_spec::agones::Agones;
use jarvig_spec::camera::StartupCamera;
use jarvig_spec::connection::Connection;
use jarvig_spec::explore::{counterexample, verify};
use jarvig_spec::graph::Graph;
use jarvig_spec::lifecycle::Lifecycle;
use jarvig_spec::player::Player;
use jarvig_spec::residency::Residency;
use jarvig_spec::save::Save;
use jarvig_spec::session::{Action, Session};
use jarvig_spec::together::Together;
use jarvig_spec::{Machine, Step};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Explores a model under each of its bounds. The numbers of states and steps are pinned, so that a model which
/// shrinks by accident is noticed.
fn explore<M: Machine>(bounds: &[(M, usize, usize)]) {
    let mut witnessed = Vec::new();
    for &(machine, states, steps) in bounds {
        let graph = Graph::of(machine);
        let explored = verify(machine);
        assert_eq!((graph.states(), graph.steps()), (states, steps), "states and steps of {machine:?}");
        assert_eq!(explored.size, states + steps, "stateright and the graph disagree about {machine:?}");
        witnessed.extend(explored.witnessed);
    }
    for witness in M::witnesses() {
        assert!(witnessed.contains(&witness.name), "never seen: {}", witness.name);
    }
}

/// Plants each fault that an invariant lists, and expects that very invariant to fail.
fn plant_faults<M: Machine>(bounds: &[M]) {
    for invariant in M::invariants() {
        let name = invariant.claim.name;
        for fault in invariant.broken_by {
            let actions = bounds.iter().find_map(|&machine| counterexample(machine, fault, name));
            let actions = actions.unwrap_or_else(|| panic!("{name} does not notice {fault:?}"));
            println!("{fault:?} breaks {name}: {actions:?}");
        }
    }
}

#[test]
fn lifecycle_keeps_its_invariants() {
    explore(&[(Lifecycle::BOUNDED, 1018, 19586)]);
}

#[test]
fn camera_keeps_its_invariants() {
    explore(&[(StartupCamera, 1982, 7974)]);
}

#[test]
fn save_keeps_its_invariants() {
    explore(&[(Save::BOUNDED, 2075, 9635)]);
}

#[test]
fn residency_keeps_its_invariants() {
    explore(&[(Residency::MESHES, 9318, 58330), (Residency::CLASSES, 2064, 16018)]);
}

#[test]
fn lifecycle_and_residency_keep_their_invariants_together() {
    explore(&[(Together::BOUNDED, 1312, 15452)]);
}

#[test]
fn player_keeps_its_invariants() {
    explore(&[(Player, 70, 946)]);
}

#[test]
fn connection_keeps_its_invariants() {
    let sizes = [(3728, 28771), (8031, 71615), (9033, 92877), (7499, 62280)];
    let scopes = Connection::SCOPES.into_iter().zip(sizes).map(|(scope, (states, steps))| (scope, states, steps));
    explore(&scopes.collect::<Vec<_>>());
}

#[test]
fn agones_keeps_its_invariants() {
    explore(&[(Agones, 320, 1244)]);
}

#[test]
fn session_keeps_its_invariants() {
    let sizes = [
        (445, 1579),
        (426, 1405),
        (906, 4021),
        (579, 3206),
        (1320, 2972),
        (3533, 9265),
        (3943, 8143),
        (1305, 3945),
        (2373, 7019),
        (1505, 7374),
        (1534, 7073),
        (1047, 4143),
    ];
    assert_eq!(Session::SCOPES.len(), sizes.len());
    let scopes = Session::SCOPES.iter().zip(sizes).map(|(&scope, (states, steps))| (scope, states, steps));
    explore(&scopes.collect::<Vec<_>>());
}

/// No scope has every action, so only these sequences cross all of a session's concerns at once.
#[test]
fn long_sessions_keep_their_invariants() {
    let weight = |action| match action {
        Action::Close(_) | Action::Kill | Action::PowerCut { .. } => 1,
        Action::FinishJob(_) | Action::FinishFlush(_) | Action::Tick | Action::Undo | Action::MendJournal => 24,
        _ => 8,
    };
    let invariants = Session::invariants();
    let config = Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&vec(any::<Index>(), 600), |choices| {
        let mut state = Session::UNBOUNDED.initial().remove(0);
        let mut taken = Vec::new();
        for choice in choices {
            let actions = Session::UNBOUNDED.actions(&state).into_iter();
            let weighted: Vec<_> = actions.flat_map(|action| std::iter::repeat_n(action, weight(action))).collect();
            let step = Step::<Session>::take(&state, *choice.get(&weighted), None);
            taken.push(step.action);
            for invariant in &invariants {
                assert!((invariant.claim.holds)(&step), "{} fails after {taken:?}", invariant.claim.name);
            }
            state = step.after;
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn every_invariant_can_fail() {
    plant_faults(&[Lifecycle::BOUNDED]);
    plant_faults(&[StartupCamera]);
    plant_faults(&[Save::BOUNDED]);
    plant_faults(&[Residency::CLASSES, Residency::MESHES]);
    plant_faults(&[Together::BOUNDED]);
    plant_faults(Session::SCOPES);
    plant_faults(&[Player]);
    plant_faults(&Connection::SCOPES);
    plant_faults(&[Agones]);
}

#[test]
fn walks_take_every_edge() {
    let graph = Graph::of(Lifecycle::BOUNDED);
    let mut taken = HashSet::new();
    for walk in graph.walks() {
        let mut state = walk.start;
        for action in walk.actions {
            assert!(Lifecycle::BOUNDED.actions(&state).contains(&action));
            taken.insert((state, action));
            Lifecycle::apply(&mut state, action, None);
        }
    }
    assert_eq!(taken.len(), graph.steps());
}
