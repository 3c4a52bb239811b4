//! Generates `docs/architecture/machines.md` from the core's tables.

use std::fmt::Debug;

use jarvig_core::internal::agones::AGONES_TABLE;
use jarvig_core::internal::connection::{CLIENT_END_TABLE, SERVER_END_TABLE};
use jarvig_core::internal::lifecycle::LIFECYCLE_TABLE;
use jarvig_core::internal::machine::Outcome::{self, Go, Refuse};
use jarvig_core::internal::player::PLAYER_TABLE;
use jarvig_core::internal::residency::RESIDENCY_TABLE;
use jarvig_core::internal::save::SAVE_TABLE;
use jarvig_core::internal::session::Rules;
use jarvig_core::internal::startup_camera::CAMERA_TABLE;

use super::{read, repository};
use crate::harness::mutation::{Symbol, Table, distinct};

const PAGE: &str = "docs/architecture/machines.md";
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test -p jarvig_spec --test it pages";

#[test]
fn the_page_is_what_the_tables_give() {
    let path = repository(PAGE);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    assert!(read(&path) == page(), "{PAGE} is stale. To regenerate it:\n\n    {REGENERATE}\n");
}

fn page() -> String {
    let sections = [
        "# The machines",
        "Lifecycle, startup camera, save, residency, the session, a player, a connection and a server's dealings with \
         Agones\nare `const` tables in `jarvig_core`. A table gives, for every state and event, either the next state \
         with its effects\nor a named refusal. The running code looks up those rows, and nothing else writes the \
         state.\n[The specification](../../spec/README.md) says what the rules mean and how they are checked.",
        "This page is generated from the tables, and a test fails when it is stale. To regenerate it:",
        &format!("```sh\n{REGENERATE}\n```"),
        "## Lifecycle",
        "[`LIFECYCLE_TABLE`](../../core/src/game/application/table.rs) drives `GameApplication` and enables the editor's \
         Play buttons.\nA call that enters Loading, Starting or Stopping fires the outcome of its work before it \
         returns.\nSo does a step in which the game makes a request, or has a panic that is caught.",
        &state_diagram(LIFECYCLE_TABLE),
        &transitions(LIFECYCLE_TABLE),
        &refusals(LIFECYCLE_TABLE),
        "## Startup camera",
        "[`CAMERA_TABLE`](../../core/src/level/startup_camera.rs) is a decision: the state is where the reference is read, \
         and the event is\nwhat it names. A refusal makes the level corrupt.",
        &decision_diagram(),
        &grid(CAMERA_TABLE),
        "## Save",
        "[`SAVE_TABLE`](../../core/src/save/table.rs) drives every save and autosave. How a row's effects went is the \
         next event.\nThe diagram leaves out the rows that end a save early, which all lead to Idle.",
        &state_diagram(rows_before_the_end()),
        &transitions(SAVE_TABLE),
        &refusals(SAVE_TABLE),
        "## Residency",
        "[`RESIDENCY_TABLE`](../../core/src/world/residency/table.rs) drives the owner of all that the renderer holds for a \
         world.",
        &state_diagram(RESIDENCY_TABLE),
        &grid(RESIDENCY_TABLE),
        "## Session",
        "[Five tables](../../core/src/authoring/session/tables/mod.rs) drive [a level that is open for editing](session.md).",
        &section("Jobs", Rules::STANDARD.job),
        &section("Watch", Rules::STANDARD.watch),
        &section("Journal", Rules::STANDARD.journal),
        &section("Autosave", Rules::STANDARD.autosave),
        &section("Leaving", Rules::STANDARD.leave),
        "## Player",
        "[`PLAYER_TABLE`](../../core/src/world/players/table.rs) drives each player of a runtime world. Joining with a \
         pawn is\nJoin and then Possess. A player of a saved game begins in the state that it was saved in.",
        &state_diagram(PLAYER_TABLE),
        &grid(PLAYER_TABLE),
        "## Connection",
        "Each end of a connection has a table. What names another world than the one that was last announced is the \
         event\nStale.",
        "### The server's end",
        "[`SERVER_END_TABLE`](../../core/src/game/network/connection/server_end.rs) drives each connection of a \
         server. A client\nwhose event is refused as OutOfTurn is then dismissed.",
        &state_diagram(SERVER_END_TABLE),
        &transitions(SERVER_END_TABLE),
        &refusals(SERVER_END_TABLE),
        "### The client's end",
        "[`CLIENT_END_TABLE`](../../core/src/game/network/connection/client_end.rs) drives a client, through all its \
         reconnections.",
        &state_diagram(CLIENT_END_TABLE),
        &transitions(CLIENT_END_TABLE),
        &refusals(CLIENT_END_TABLE),
        "## Agones",
        "[`AGONES_TABLE`](../../core/src/programs/server/agones/table.rs) decides what a server tells \
         [Agones](../operating.md#agones).\nEvents say how things stand, and are fired again while they stay true, so \
         a call that failed is made again.",
        &state_diagram(AGONES_TABLE),
        &grid(AGONES_TABLE),
    ];
    sections.join("\n\n") + "\n"
}

fn section<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(title: &str, table: Table<S, E, F, R>) -> String {
    format!("### {title}\n\n{}\n\n{}", state_diagram(table), grid(table))
}

fn rows_before_the_end() -> &'static [jarvig_core::internal::save::SaveRow] {
    use jarvig_core::internal::save::SaveState::{Idle, SyncingFolder};
    let kept = SAVE_TABLE.iter().filter(|row| row.state == SyncingFolder || !matches!(row.outcome, Go(Idle, _)));
    kept.copied().collect::<Vec<_>>().leak()
}

/// Every row that changes the state, with one arrow for each pair of states.
fn state_diagram<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>) -> String {
    let arrows = table.iter().filter_map(|row| match row.outcome {
        Go(next, _) if next != row.state => Some(((row.state, next), row.event)),
        _ => None,
    });
    let lines =
        grouped(arrows).into_iter().map(|((from, to), events)| format!("{from:?} --> {to:?}: {}", list(&events)));
    mermaid("stateDiagram-v2", [format!("[*] --> {:?}", table[0].state)].into_iter().chain(lines))
}

fn decision_diagram() -> String {
    let arrows = CAMERA_TABLE.iter().map(|row| match row.outcome {
        Go(_, []) => ((row.state, "none"), row.event),
        Go(..) => ((row.state, "active"), row.event),
        Refuse(_) => ((row.state, "corrupt"), row.event),
    });
    let line = |((from, to), events): (_, Vec<_>)| format!("{from:?} -->|{}| {to}([{to}])", list(&events));
    mermaid("flowchart LR", grouped(arrows).into_iter().map(line))
}

fn transitions<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>) -> String {
    let rows = table.iter().filter_map(|row| match row.outcome {
        Go(next, effects) => Some(vec![list(&[row.state]), list(&[row.event]), list(&[next]), list(effects)]),
        Refuse(_) => None,
    });
    markdown(["State", "Event", "Next state", "Effects"].map(String::from).to_vec(), rows)
}

/// The other rows, with states that refuse the same events for the same reason on one line.
fn refusals<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>) -> String {
    let refused = table.iter().filter_map(|row| match row.outcome {
        Go(..) => None,
        Refuse(reason) => Some(((row.state, reason), row.event)),
    });
    let by_state = grouped(refused).into_iter().map(|((state, reason), events)| ((events, reason), state));
    let rows = grouped(by_state)
        .into_iter()
        .map(|((events, reason), states)| vec![list(&states), list(&events), list(&[reason])]);
    markdown(["In", "These events", "Are refused as"].map(String::from).to_vec(), rows)
}

/// A line for each event and a column for each state.
fn grid<S: Symbol, E: Symbol, F: Symbol, R: Symbol>(table: Table<S, E, F, R>) -> String {
    let states = distinct(table.iter().map(|row| list(&[row.state])));
    let lines = grouped(table.iter().map(|row| (row.event, cell(row.state, row.outcome))));
    let rows = lines.into_iter().map(|(event, cells)| [list(&[event])].into_iter().chain(cells).collect());
    markdown(["Event".to_owned()].into_iter().chain(states).collect(), rows)
}

fn cell<S: Symbol, F: Symbol, R: Symbol>(state: S, outcome: Outcome<S, F, R>) -> String {
    match outcome {
        Refuse(reason) => format!("*refused: {reason:?}*"),
        Go(next, []) if next == state => "no effect".to_owned(),
        Go(next, effects) if next == state => list(effects),
        Go(next, []) => format!("to **{next:?}**"),
        Go(next, effects) => format!("to **{next:?}**: {}", list(effects)),
    }
}

fn grouped<K: PartialEq + Clone, V: Clone>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let pairs: Vec<_> = pairs.collect();
    let values = |key: &K| pairs.iter().filter(|pair| pair.0 == *key).map(|pair| pair.1.clone()).collect();
    distinct(pairs.iter().map(|pair| &pair.0)).into_iter().map(|key| (key.clone(), values(key))).collect()
}

fn list(items: &[impl Debug]) -> String {
    items.iter().map(|item| format!("{item:?}")).collect::<Vec<_>>().join(", ")
}

fn mermaid(kind: &str, lines: impl Iterator<Item = String>) -> String {
    format!("```mermaid\n{kind}\n    {}\n```", lines.collect::<Vec<_>>().join("\n    "))
}

fn markdown(headings: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".to_owned(); headings.len()];
    let lines = [headings, rule].into_iter().chain(rows).map(|cells| format!("| {} |", cells.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}
