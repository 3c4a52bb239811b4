//! What every model is made of.

use std::fmt::Debug;
use std::hash::Hash;

/// Plain data that a model checker can store and compare.
pub trait Value: Clone + Debug + Eq + Hash + Send + Sync + 'static {}
impl<T: Clone + Debug + Eq + Hash + Send + Sync + 'static> Value for T {}

/// A model. The implementing type holds only the bounds that keep an exploration finite.
pub trait Machine: Value + Copy {
    /// All that the model remembers.
    type State: Value;
    /// Something that a caller, or the outside world, does.
    type Action: Value + Copy;
    /// What the caller is told.
    type Answer: Value;
    /// A mistake that can be planted in the rules, to show that an invariant notices it.
    type Fault: Value + Copy;

    /// The states to start from.
    fn initial(&self) -> Vec<Self::State>;

    /// All that may be tried in `state`, within the bounds. Calls that will be refused are among them.
    fn actions(&self, state: &Self::State) -> Vec<Self::Action>;

    /// The rules. With no `fault`, this is the specification.
    fn apply(state: &mut Self::State, action: Self::Action, fault: Option<Self::Fault>) -> Self::Answer;

    /// What must hold of every step.
    fn invariants() -> Vec<Invariant<Self>>;

    /// What must hold of some step, or the exploration has missed a case that matters.
    fn witnesses() -> Vec<Claim<Self>>;
}

/// One edge of a model's graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step<M: Machine> {
    /// The state that the action found.
    pub before: M::State,
    /// What was done.
    pub action: M::Action,
    /// What the caller was told.
    pub answer: M::Answer,
    /// The state that the action left.
    pub after: M::State,
}

impl<M: Machine> Step<M> {
    /// Applies `action` to a copy of `before`.
    pub fn take(before: &M::State, action: M::Action, fault: Option<M::Fault>) -> Self {
        let mut after = before.clone();
        let answer = M::apply(&mut after, action, fault);
        Self { before: before.clone(), action, answer, after }
    }

    /// Whether the step left the state as it found it.
    pub fn changed_nothing(&self) -> bool {
        self.before == self.after
    }
}

/// A named statement about a step.
pub struct Claim<M: Machine> {
    /// The name of the statement, as `README.md` lists it.
    pub name: &'static str,
    /// The statement.
    pub holds: fn(&Step<M>) -> bool,
    /// The same, in the form that stateright takes.
    pub(crate) condition: fn(&Checked<M>, &Node<M>) -> bool,
}

/// A claim about every step, with mistakes that are known to break it.
pub struct Invariant<M: Machine> {
    /// The statement.
    pub claim: Claim<M>,
    /// Each of these, planted alone, must make the statement fail.
    pub broken_by: Vec<M::Fault>,
}

/// A machine as stateright is given it, with the fault that is planted in it.
pub(crate) struct Checked<M: Machine> {
    pub machine: M,
    pub fault: Option<M::Fault>,
}

/// What stateright takes for a state: a state of the machine, or a step between two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<M: Machine> {
    At(M::State),
    Taking(Box<Step<M>>),
}

impl<M: Machine> Node<M> {
    pub fn step(&self) -> Option<&Step<M>> {
        match self {
            Node::At(_) => None,
            Node::Taking(step) => Some(step),
        }
    }
}

/// Lists invariants: each is a `fn(&Step) -> bool`, followed by the faults that break it.
macro_rules! invariants {
    ($($name:ident: [$($fault:expr),+ $(,)?],)+) => {
        vec![$($crate::machine::Invariant {
            claim: $crate::machine::Claim {
                name: stringify!($name),
                holds: $name,
                condition: |_, node| node.step().is_none_or($name),
            },
            broken_by: vec![$($fault),+],
        }),+]
    };
}

/// Lists witnesses: each is a name and a closure over a step.
macro_rules! witnesses {
    ($($name:ident: $holds:expr,)+) => {
        vec![$($crate::machine::Claim {
            name: stringify!($name),
            holds: $holds,
            condition: |_, node| node.step().is_some_and($holds),
        }),+]
    };
}

pub(crate) use {invariants, witnesses};
