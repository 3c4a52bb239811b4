//! Exhaustive exploration of a [`Machine`] with stateright.
//!
//! Our invariants speak of steps ("a refused call changes nothing"), and stateright's properties speak of states. So
//! stateright is shown a graph in which each step is a node of its own, between the two states that it joins.

use stateright::{Checker, HasDiscoveries, Model, Property};

use crate::machine::{Checked, Machine, Node, Step};

/// What an exploration found.
#[derive(Debug)]
pub struct Explored {
    /// The number of states and steps together.
    pub size: usize,
    /// The names of the witnesses that were seen.
    pub witnessed: Vec<&'static str>,
}

/// Visits every state and step of `machine`.
///
/// # Panics
/// If an invariant fails, with the path that leads there.
pub fn verify<M: Machine>(machine: M) -> Explored {
    let checker = Checked { machine, fault: None }.checker().spawn_bfs().join();
    for invariant in M::invariants() {
        checker.assert_no_discovery(invariant.claim.name);
    }
    Explored { size: checker.unique_state_count(), witnessed: checker.discoveries().into_keys().collect() }
}

/// Plants `fault` in `machine`, and searches for actions that break `invariant`.
pub fn counterexample<M: Machine>(machine: M, fault: M::Fault, invariant: &'static str) -> Option<Vec<M::Action>> {
    let checker = Checked { machine, fault: Some(fault) }.checker();
    let checker = checker.finish_when(HasDiscoveries::AnyOf([invariant].into())).spawn_bfs().join();
    Some(checker.discovery(invariant)?.into_actions().into_iter().flatten().collect())
}

impl<M: Machine> Model for Checked<M> {
    type State = Node<M>;
    /// `None` leads from a step to the state that it ends in.
    type Action = Option<M::Action>;

    fn init_states(&self) -> Vec<Node<M>> {
        self.machine.initial().into_iter().map(Node::At).collect()
    }

    fn actions(&self, node: &Node<M>, actions: &mut Vec<Self::Action>) {
        match node {
            Node::At(state) => actions.extend(self.machine.actions(state).into_iter().map(Some)),
            Node::Taking(_) => actions.push(None),
        }
    }

    fn next_state(&self, node: &Node<M>, action: Self::Action) -> Option<Node<M>> {
        Some(match node {
            Node::At(state) => Node::Taking(Box::new(Step::take(state, action?, self.fault))),
            Node::Taking(step) => Node::At(step.after.clone()),
        })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let always = M::invariants().into_iter().map(|it| Property::always(it.claim.name, it.claim.condition));
        let sometimes = M::witnesses().into_iter().map(|it| Property::sometimes(it.name, it.condition));
        always.chain(sometimes).collect()
    }
}
