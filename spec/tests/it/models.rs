//! The models themselves: explored in full, of a known size, and able to fail.

use std::collections::HashSet;

use jarvig_spec::Machine;
use jarvig_spec::camera::StartupCamera;
use jarvig_spec::explore::{counterexample, verify};
use jarvig_spec::graph::Graph;
use jarvig_spec::lifecycle::Lifecycle;
use jarvig_spec::residency::Residency;
use jarvig_spec::save::Save;
use jarvig_spec::together::Together;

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
    explore(&[(Lifecycle::BOUNDED, 640, 8120)]);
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
    explore(&[(Together::BOUNDED, 1280, 14508)]);
}

#[test]
fn every_invariant_can_fail() {
    plant_faults(&[Lifecycle::BOUNDED]);
    plant_faults(&[StartupCamera]);
    plant_faults(&[Save::BOUNDED]);
    plant_faults(&[Residency::CLASSES, Residency::MESHES]);
    plant_faults(&[Together::BOUNDED]);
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
