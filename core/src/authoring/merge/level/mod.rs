//! Three-way merge of levels, by UUID and by field.
//!
//! First each entity is merged by itself. Then what only shows between entities is repaired: lost parents, cycles
//! and references. Each repair takes one side's version, so the result is valid whatever the user chooses.

mod entity;
mod forest;
mod repair;

use forest::Forest;

use super::conflict::{Choices, ConflictResolver, Merged, Subject};
use super::fields::{FieldMerge, Versions};
use super::tree::{Form, header_tree};
use crate::format::problem::Problems;
use crate::level::document::{LevelDocument, header_from_json};
use crate::level::scene::{LevelHeader, Scene};

/// Combines the changes that `ours` and `theirs` made to `base`, in time that grows as the levels do.
///
/// There is no base when both sides created the file. It fails only if the result would pass a size limit.
pub fn merge_levels(
    base: Option<&Scene>,
    ours: &Scene,
    theirs: &Scene,
    choices: &Choices,
) -> Result<Merged<LevelDocument>, Problems> {
    let levels = Versions { base, ours: Some(ours), theirs: Some(theirs) };
    let mut resolver = ConflictResolver::new(choices);
    let mut header = merge_header(&mut resolver, levels, ours);
    let mut forest = Forest::merge(resolver, levels);
    forest.repair(&mut header.world_settings, [ours.settings(), theirs.settings()], base.map(Scene::settings));
    let (entities, conflicts) = forest.finish();
    Ok(Merged { result: LevelDocument::assemble(header, entities)?, conflicts })
}

/// What a message about the level's own fields is headed with.
pub(super) const LEVEL: Subject = Subject { uuid: None, name: "Level" };

fn merge_header(resolver: &mut ConflictResolver, levels: Versions<Option<&Scene>>, ours: &Scene) -> LevelHeader {
    // Two raised versions are no conflict: the higher holds both sides' content.
    let versions = levels.map(|level| level.map(Scene::format_version));
    let format_version = versions.agreed().unwrap_or(versions.ours.max(versions.theirs)).unwrap_or(1);
    let trees = levels.map(|level| Some(header_tree(level?, format_version)));
    let mut merge = FieldMerge { resolver, subject: LEVEL };
    let merged = merge.value("", Form::Record(ours.header()), trees.as_ref().map(Option::as_ref));
    merged.and_then(|tree| header_from_json(&tree).ok()).expect("no rule binds one field of a header to another")
}
