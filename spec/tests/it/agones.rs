//! The table of a server's dealings with Agones, against the Agones model.

use std::collections::HashSet;

use jarvig_core::internal::agones::{AGONES_TABLE, AgonesEffect, AgonesEvent, AgonesRefusal, AgonesRow, AgonesState};
use jarvig_core::internal::machine::Machine;
use jarvig_spec::Step;
use jarvig_spec::agones::{Agones, Event, Phase, State, decide};
use jarvig_spec::graph::Graph;

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::named::{assert_rows_are, fire, name, same_names, unreached};
use crate::harness::{Subject, Verdict, assert_conforms, every_edge};

#[test]
fn the_table_is_what_the_rules_give() {
    let row = |phase| Event::ALL.map(|event| name((phase, event, decide(phase, event, None))));
    assert_rows_are(AGONES_TABLE, Phase::ALL.into_iter().flat_map(row).collect());
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Table>(Agones), AGONES_TABLE);
}

#[test]
fn every_row_matters() {
    let mut reached = HashSet::new();
    for walk in Graph::of(Agones).walks() {
        let mut state = walk.start;
        for action in walk.actions {
            let step = Step::<Agones>::take(&state, action, None);
            for (event, decision) in step.answer {
                reached.insert(name((state.phase, event)));
                state.phase = decision.map_or(state.phase, |(next, _)| next);
            }
            state = step.after;
        }
    }
    let trials = every_edge::<Table>(Agones);
    let census = assert_every_row_matters(AGONES_TABLE, unreached(AGONES_TABLE, reached), &[], trials);
    assert_eq!(census, Census { reached: 53, unreachable: 13, mutants: 129 });
}

struct Table(Machine<AgonesState, AgonesEvent, AgonesEffect, AgonesRefusal>);

impl Subject for Table {
    type Model = Agones;
    type Table = &'static [AgonesRow];
    const TABLE: Self::Table = AGONES_TABLE;

    fn new(_: &State, table: Self::Table) -> Self {
        Self(Machine::new(table, AgonesState::Starting))
    }

    fn follow(&mut self, step: &Step<Agones>) -> Verdict {
        step.answer.iter().try_for_each(|(event, decision)| fire(&mut self.0, core_event(*event), decision))
    }
}

same_names! {
    core_event, Event, AgonesEvent: Healthy Serving ReadyAccepted Allocated Players NoPlayers CountChanged EmptyTooLong
    Recalled ServerEnded ShutdownAccepted
}
