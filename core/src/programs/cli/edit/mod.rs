//! `jarvig edit`: applies a script of JSON edits from standard input to a level, all of them or none.
//!
//! [`script`] parses each line into an [`Edit`](crate::Edit) and applies it to a copy of the level. [`names`] finds the
//! entities that a line names, [`components`] and [`game_components`] parse its components, and [`copy_budget`] keeps
//! duplicates from using up the memory. What makes an edit valid is decided by the edit itself, as in the editor. This
//! file diffs the result against the original, saves it if they differ, and warns of [`dangling_links`].

mod components;
mod copy_budget;
mod dangling_links;
mod game_components;
mod layers;
mod lock_reach;
mod names;
mod organizing;
mod prefabs;
mod script;
#[cfg(test)]
mod tests;

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

pub use dangling_links::newly_dangling_links;
use game_components::GameTypes;
pub use names::find_entity;
use script::apply_script;
use serde_json::json;

use super::diff::differences_json;
use super::files::{level_path, open_for_editing, report_raised_version, report_save};
use super::{Outcome, Status};
use crate::authoring::merge::diff_levels;
use crate::content::project::{Project, unlisted_models};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::scene::Scene;
use crate::limits;
use crate::programs::output::{counted, print_json, print_lines, print_message, print_problems};

const EXAMPLES: &str = r#"An entity is named by its UUID, or by its name if no other has it. One edit a line:
  {"op": "create", "name": "Lamp", "parent": "Porch", "components": [{"type": "PointLight", "intensity": 5}]}
  {"op": "place_prefab", "prefab": "Content/Prefabs/Lamp.jarvigprefab", "name": "Lamp", "translation": [0, 2, 0]}
  {"op": "delete", "entity": "Lamp"}
  {"op": "duplicate", "entity": "Lamp", "name": "Second Lamp"}
  {"op": "rename", "entity": "Lamp", "name": "Lantern"}
  {"op": "reparent", "entity": "Lamp", "parent": null}
  {"op": "add_component", "entity": "Lamp", "component": {"type": "Camera", "near_m": 0.5}}
  {"op": "remove_component", "entity": "Lamp", "component": "Camera"}
  {"op": "set_field", "entity": "Lamp", "component": "Transform", "field": "translation.y", "value": 2}
  {"op": "set_startup_camera", "entity": "Main Camera"}
  {"op": "rename_level", "name": "Yard"}

A locked entity cannot be moved, reshaped or deleted. A folder is named by its name, or by its id:
  {"op": "set_locked", "entity": "Lamp", "locked": false}
  {"op": "create_folder", "name": "Lights", "parent": "House"}
  {"op": "set_folder", "entity": "Lamp", "folder": "Lights"}
  {"op": "rename_folder", "folder": "Lights", "name": "Lamps"}
  {"op": "move_folder", "folder": "Lamps", "parent": null}
  {"op": "delete_folder", "folder": "Lamps"}

A terrain's layer is named by its name, or by its number from 0:
  {"op": "add_layer", "entity": "Hill", "material": "Rock", "coverage": {"by_rule": true, "slope_deg": [35, 90]}}
  {"op": "set_field", "entity": "Hill", "component": "Terrain", "field": "material_layers.Rock.name", "value": "Cliff"}
  {"op": "paint", "entity": "Hill", "layer": "Cliff", "points": [[0, 0], [20, 5]], "radius_m": 3, "brush": "erase"}
  {"op": "move_layer", "entity": "Hill", "layer": "Cliff", "index": 1}
  {"op": "remove_layer", "entity": "Hill", "layer": "Cliff"}

A game's component has a dotted type. It refers to an entity as {"$entity": NAME}:
  {"op": "add_component", "entity": "Lever", "component": {"type": "coins.Switch", "door": {"$entity": "Gate"}}}
  {"op": "set_field", "entity": "Chest", "component": "coins.Chest", "field": "loot.0.count", "value": 3}"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The level or prefab; a project stands for its startup level
    level: PathBuf,
    /// Print what would change, and save nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let path = level_path(&arguments.level)?;
    let (mut file, before) = open_for_editing(&path)?;
    let input = read_input()?;
    let types = GameTypes::for_level(&path);
    let (after, created) = apply_script(&before, &path, &types, &input).map_err(|problems| {
        Problems::from_iter(types.errors().into_iter().chain(problems.in_file("<stdin>".as_ref())))
    })?;
    drop(input);
    refuse_unlisted_models(&before, &after, &path)?;

    let differences = diff_levels(Some(&before), Some(&after));
    let saved = !differences.is_empty() && !arguments.dry_run;
    if arguments.dry_run && !differences.is_empty() {
        after.checked_length().map_err(|problems| problems.in_file(&path))?;
    }
    if saved {
        report_save(&path, &file.save(&after)?);
        report_raised_version(&path, before.format_version(), after.format_version());
    }
    print_problems(&types.warnings().in_file(&path));
    print_problems(&newly_dangling_links(&before, &after).in_file(&path));
    let ending = if saved { "saved to" } else { "and nothing saved to" };
    print_message(format_args!(
        "{} {ending} {}.",
        counted(differences.len(), "change", "changes"),
        printable_path(&path)
    ));
    if json {
        let created: Vec<String> = created.iter().map(ToString::to_string).collect();
        print_json(&json!({ "saved": saved, "created": created, "changes": differences_json(&differences) }))?;
    } else if arguments.dry_run {
        print_lines(&differences)?;
    }
    Ok(Status::Success)
}

fn read_input() -> Result<Vec<u8>, Problems> {
    if std::io::stdin().is_terminal() {
        print_message(
            "Type one edit a line, and end the input with Ctrl+D (on Windows, Ctrl+Z). `jarvig edit --help` lists them.",
        );
    }
    let mut bytes = Vec::new();
    match std::io::stdin().take(limits::FILE_BYTES).read_to_end(&mut bytes) {
        Ok(length) if (length as u64) < limits::FILE_BYTES => Ok(bytes),
        Ok(_) => Err(Problem::error("standard input is larger than a level may be").into()),
        Err(cause) => Err(Problem::error(format!("cannot read standard input: {cause}")).into()),
    }
}

/// Fails if the edits added a reference to a model that is not in the catalog. References that the level had already
/// are allowed, so that such a level can still be edited and repaired.
fn refuse_unlisted_models(before: &Scene, after: &Scene, path: &Path) -> Result<(), Problems> {
    if unlisted_models(after, None).is_empty() {
        return Ok(());
    }
    let project = Project::find_for(path)?;
    let problems_in = |level| unlisted_models(level, project.as_ref()).into_iter().map(|(.., problem)| problem);
    let known: foldhash::HashSet<String> = problems_in(before).map(|problem| problem.message).collect();
    let added: Problems = problems_in(after).filter(|problem| !known.contains(&problem.message)).collect();
    if added.is_empty() { Ok(()) } else { Err(added.in_file(path)) }
}
