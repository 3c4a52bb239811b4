//! `jarvig info`: prints a summary of a level, and optionally its hierarchy.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Outcome, Status};
use crate::content::project::Level;
use crate::format::text::{printable, printable_path};
use crate::level::component::ComponentKind;
use crate::level::scene::{EntityRef, Scene};
use crate::programs::output::{print_json, print_problems, print_with};

/// Deeper entities are indented no further, or a long chain of parents would print mostly spaces.
const MAX_INDENT_DEPTH: usize = 32;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project file, its folder, a level or a prefab
    path: PathBuf,
    /// Also list every entity, with its UUID
    #[arg(long)]
    list: bool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let opened = Level::open(&arguments.path)?;
    print_problems(&opened.problems);
    let level = &opened.document;
    let path = opened.path.as_deref().unwrap_or(&arguments.path);
    let components = component_counts(level);
    let camera = level.settings().startup_camera.and_then(|camera| level.entity(camera));
    let status = Status::success_if(!opened.problems.has_errors());

    if json {
        let mut info = json!({
            "name": level.name(),
            "format_version": level.format_version(),
            "entities": level.saved_entities().count(),
            "level_uuid": level.level_uuid().to_string(),
            "file": path.to_string_lossy(),
            "project": opened.project.as_ref().map(|project| project.path().to_string_lossy()),
            "startup_camera": camera.map(|camera| camera.uuid().to_string()),
            "components": components.into_iter().collect::<Value>(),
        });
        if arguments.list {
            info["list"] = level.saved_entities().map(entity_json).collect();
        }
        print_json(&info)?;
        return Ok(status);
    }
    print_with(|out| {
        writeln!(out, "{:<15} {}", if level.is_prefab() { "Prefab" } else { "Level" }, printable(level.name()))?;
        writeln!(out, "File            {}", printable_path(path))?;
        writeln!(out, "Project         {}", printable(opened.project.as_ref().map_or("none", |it| it.name())))?;
        writeln!(out, "Format version  {}", level.format_version())?;
        writeln!(out, "Startup camera  {}", printable(camera.map_or("none", EntityRef::name)))?;
        writeln!(out, "Entities        {}", level.saved_entities().count())?;
        for (name, count) in &components {
            writeln!(out, "  {name:<17} {count}")?;
        }
        if arguments.list { write_outline(out, level) } else { Ok(()) }
    })?;
    Ok(status)
}

/// How many entities have each type: the built-in ones in their own order, then the games' by name.
fn component_counts(level: &Scene) -> Vec<(&str, usize)> {
    let mut built_in: BTreeMap<ComponentKind, usize> = BTreeMap::new();
    for kind in level.saved_entities().flat_map(EntityRef::kinds) {
        *built_in.entry(kind).or_default() += 1;
    }
    let game: BTreeMap<&str, usize> = level.game_types().map(|name| (name, level.with_type(name).count())).collect();
    built_in.into_iter().map(|(kind, count)| (kind.name(), count)).chain(game).collect()
}

fn types(entity: EntityRef<'_>) -> Vec<&str> {
    entity.type_names().collect()
}

fn entity_json(entity: EntityRef) -> Value {
    let parent = entity.parent().map(|parent| parent.uuid().to_string());
    json!({ "uuid": entity.uuid().to_string(), "name": entity.name(), "parent": parent, "components": types(entity) })
}

fn write_outline(out: &mut dyn Write, level: &Scene) -> std::io::Result<()> {
    writeln!(out)?;
    for entity in level.saved_entities().filter(|entity| entity.parent().is_none()).flat_map(EntityRef::subtree) {
        let indent = "  ".repeat(entity.ancestors().take(MAX_INDENT_DEPTH).count());
        writeln!(out, "{}  {indent}{} ({})", entity.uuid(), printable(entity.name()), types(entity).join(", "))?;
    }
    Ok(())
}
