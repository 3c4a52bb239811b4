//! Prints a merge's conflicts, as text and for `--json`.

use std::path::Path;

use serde_json::{Value, json};

use crate::authoring::merge::Conflict;
use crate::format::text::printable_path;
use crate::programs::output::{counted, print_message};

/// Prints the conflicts, and returns how many are still open.
pub fn list_conflicts(conflicts: &[Conflict]) -> usize {
    for conflict in conflicts {
        let state = if conflict.chosen { format!("took {}", conflict.side) } else { "conflict".to_owned() };
        print_message(format_args!("{state} {}  {conflict}", conflict.id));
    }
    conflicts.iter().filter(|conflict| !conflict.chosen).count()
}

/// Prints how many conflicts are open, and how to resolve them. `next_step` is the command for the user to run.
pub fn print_how_to_resolve(path: &Path, open: usize, has_markers: bool, next_step: &str) {
    let count = counted(open, "open conflict", "open conflicts");
    let state = if has_markers { "has conflict markers round them" } else { "is valid, and holds our side for now" };
    print_message(format_args!("{}: {count}. The file {state}.", printable_path(path)));
    print_message(format_args!("To choose, {next_step} with --prefer ours|theirs, --ours ID, --theirs ID or --ask."));
}

pub fn conflicts_json<'a>(conflicts: impl Iterator<Item = (&'a Path, &'a Conflict)>) -> Value {
    let mut open = Vec::new();
    let mut resolved = Vec::new();
    for (file, conflict) in conflicts {
        let list = if conflict.chosen { &mut resolved } else { &mut open };
        list.push(json!({
            "id": conflict.id.to_string(),
            "kind": conflict.kind.name(),
            "file": file.to_string_lossy(),
            "entity": conflict.uuid.map(|uuid| uuid.to_string()),
            "name": conflict.name,
            "field": conflict.field,
            "ours": conflict.ours,
            "theirs": conflict.theirs,
            "side": conflict.side.to_string(),
            "message": conflict.to_string(),
        }));
    }
    json!({ "conflicts": open, "resolved": resolved })
}
