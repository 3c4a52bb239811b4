//! Holding a bare table to a model that shares its names, and nothing else.

use std::collections::HashSet;
use std::fmt::Debug;

use jarvig_core::internal::machine::{Machine, Outcome};

use super::mutation::{Symbol, Table};
use super::{Verdict, agree};

pub fn name(value: impl Debug) -> String {
    format!("{value:?}")
}

/// `specified` has the name of each (state, event, decision).
#[track_caller]
pub fn assert_rows_are<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>, specified: Vec<String>) {
    let written = table.iter().map(|row| match row.outcome {
        Outcome::Go(next, effects) => name((row.state, row.event, Ok::<_, R>((next, effects)))),
        Outcome::Refuse(refusal) => name((row.state, row.event, Err::<S, _>(refusal))),
    });
    let wrong: Vec<_> = written.filter(|row| !specified.contains(row)).collect();
    assert!(wrong.is_empty(), "the rules do not give {wrong:#?}");
    assert_eq!(table.len(), specified.len());
}

/// Fires the event, and compares the next state and the effects, or the refusal, with the model's decision.
pub fn fire<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    machine: &mut Machine<S, E, F, R>,
    event: E,
    decision: impl Debug,
) -> Verdict {
    let effects = machine.fire(event);
    agree("the outcome", name(effects.map(|effects| (machine.state(), effects))), name(decision))
}

/// What a row refuses with, if `reached` lacks the name of its (state, event). One that goes always counts as reached,
/// so its mutants must be caught.
pub fn unreached<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(
    table: Table<S, E, F, R>,
    reached: HashSet<String>,
) -> impl Fn(S, E) -> Option<R> {
    move |state, event| {
        Machine::new(table, state).allows(event).err().filter(|_| !reached.contains(&name((state, event))))
    }
}

/// Makes a function that maps each of a model's events to the core's of the same name.
macro_rules! same_names {
    ($function:ident, $model:ty, $core:ident: $($event:ident)+) => {
        fn $function(event: $model) -> $core {
            match event {
                $(<$model>::$event => $core::$event),+
            }
        }
    };
}
pub(crate) use same_names;
