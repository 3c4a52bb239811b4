//! The tables of a connection's two ends, against the connection model.

use std::collections::HashSet;

use jarvig_core::internal::connection::{
    CLIENT_END_TABLE, ClientCause, ClientEffect, ClientEndRow, ClientState, ConnectionRefusal, SERVER_END_TABLE,
    ServerCause, ServerEffect, ServerEndRow, ServerState,
};
use jarvig_core::internal::machine::Machine;
use jarvig_spec::Step;
use jarvig_spec::connection::{Action, Connection, Firing, State, client, server};
use jarvig_spec::graph::Graph;

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::named::{assert_rows_are, fire, name, same_names, unreached};
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{Subject, Trial, Verdict, assert_conforms, every_edge, replay};

#[test]
fn the_tables_are_what_the_rules_give() {
    let row = |phase| server::Event::ALL.map(|event| name((phase, event, server::decide(phase, event, None))));
    assert_rows_are(SERVER_END_TABLE, server::Phase::ALL.into_iter().flat_map(row).collect());
    let row = |phase| client::Event::ALL.map(|event| name((phase, event, client::decide(phase, event, None))));
    assert_rows_are(CLIENT_END_TABLE, client::Phase::ALL.into_iter().flat_map(row).collect());
}

fn every_scopes_edges() -> Vec<Trial<Tables>> {
    Connection::SCOPES.into_iter().flat_map(every_edge::<Ends>).collect()
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_scopes_edges(), Ends::TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Ends>();
}

/// A few walks that, between them, fire every row that the model reaches at this end. The names of those rows come too.
fn covering_walks(is_server: bool) -> (Vec<Trial<Tables>>, HashSet<String>) {
    let mut reached = HashSet::new();
    let mut trials: Vec<Trial<Tables>> = Vec::new();
    for walk in Connection::SCOPES.into_iter().flat_map(|scope| Graph::of(scope).walks()) {
        let known = reached.len();
        let mut state = walk.start.clone();
        for &action in &walk.actions {
            let step = Step::<Connection>::take(&state, action, None);
            reached.extend(rows_fired(&step, is_server));
            state = step.after;
        }
        if reached.len() > known {
            trials.push(Box::new(move |tables| replay::<Ends>(&walk, tables)));
        }
    }
    (trials, reached)
}

fn rows_fired(step: &Step<Connection>, is_server: bool) -> Vec<String> {
    let mut phases: Vec<_> = step.before.links.iter().map(|link| link.phase).collect();
    let row = |firing: &Firing| match firing {
        Firing::Server(link, event, decision) => {
            let phase = phases[*link];
            phases[*link] = decision.as_ref().map_or(phase, |it| it.0);
            is_server.then(|| name((phase, event)))
        }
        Firing::Client(event, _) => (!is_server).then(|| name((step.before.client.phase, event))),
    };
    step.answer.iter().filter_map(row).collect()
}

#[test]
fn every_row_of_the_server_matters() {
    let (trials, reached) = covering_walks(true);
    let alone = |trial: Trial<Tables>| Box::new(move |table| trial((table, CLIENT_END_TABLE))) as Trial<_>;
    let trials = trials.into_iter().map(alone).collect();
    let census = assert_every_row_matters(SERVER_END_TABLE, unreached(SERVER_END_TABLE, reached), &[], trials);
    assert_eq!(census, Census { reached: 69, unreachable: 36, mutants: 255 });
}

#[test]
fn every_row_of_the_client_matters() {
    let (trials, reached) = covering_walks(false);
    let alone = |trial: Trial<Tables>| Box::new(move |table| trial((SERVER_END_TABLE, table))) as Trial<_>;
    let trials = trials.into_iter().map(alone).collect();
    let census = assert_every_row_matters(CLIENT_END_TABLE, unreached(CLIENT_END_TABLE, reached), &[], trials);
    assert_eq!(census, Census { reached: 44, unreachable: 40, mutants: 143 });
}

type Tables = (&'static [ServerEndRow], &'static [ClientEndRow]);

/// The core's machines: one for each of the server's ends, and the client's.
struct Ends {
    tables: Tables,
    servers: Vec<Machine<ServerState, ServerCause, ServerEffect, ConnectionRefusal>>,
    client: Machine<ClientState, ClientCause, ClientEffect, ConnectionRefusal>,
}

impl Subject for Ends {
    type Model = Connection;
    type Table = Tables;
    const TABLE: Tables = (SERVER_END_TABLE, CLIENT_END_TABLE);

    fn new(_: &State, tables: Tables) -> Self {
        Self { tables, servers: Vec::new(), client: Machine::new(tables.1, ClientState::Connecting) }
    }

    fn follow(&mut self, step: &Step<Connection>) -> Verdict {
        self.servers.resize(step.after.links.len(), Machine::new(self.tables.0, ServerState::Greeting));
        step.answer.iter().try_for_each(|firing| match firing {
            Firing::Server(link, event, decision) => fire(&mut self.servers[*link], server_cause(*event), decision),
            Firing::Client(event, decision) => fire(&mut self.client, client_cause(*event), decision),
        })
    }
}

impl Endless for Ends {
    const MODEL: Connection = Connection::UNBOUNDED;

    /// An ending is final, so all that can lead to one is rare.
    fn weight(action: Action) -> usize {
        use jarvig_spec::connection::Arrival::InOrder;
        match action {
            Action::Request { arrival: InOrder, fits: true, .. } | Action::Notice(InOrder) => 200,
            Action::Connect | Action::FinishLoad { works: true } => 200,
            Action::Input { is_forged: false, .. } | Action::Update(_) | Action::NewWorld => 20,
            Action::Stop | Action::Silence => 6,
            _ => 1,
        }
    }
}

same_names! {
    server_cause, server::Event, ServerCause: Hello HelloWithoutWorld HelloResuming HelloUnfit Ready ReadyUnfit Input
    Message Stale NewWorld WorldEnded Dismiss Superseded Overdue Lost
}
same_names! {
    client_cause, client::Event, ClientCause: Connected Level NoWorld Loaded LoadFailed Joined Update Stale Goodbye
    Interrupted Lost Leave
}
