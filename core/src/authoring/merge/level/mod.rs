//! Three-way merge of levels, by UUID and by field.
//!
//! The header is merged first. Then each entity is merged on its own ([`entity`]), into a [`Forest`] that has a node
//! for every UUID. That can leave faults between entities: orphans, whose parent was deleted, cycles of parents, and
//! dangling references. [`repair`] turns those into conflicts. Each repair takes one side's version, so the result is
//! valid whatever the user chooses.
//!
//! Entities are matched by UUID alone, never by name or by similarity.

mod entity;
mod forest;
mod organization;
mod repair;
mod siblings;

pub(super) use entity::{copy_members, member_at, merge_trees, set_member};
use forest::Forest;
use organization::{drop_stray_members, merge_organizations, without_adopted_members};

use super::conflict::{Choices, ConflictResolver, Merged, Subject};
use super::fields::FieldMerger;
use super::instance::align::aligned;
use super::tree::{Granularity, header_tree};
use super::versions::{Sides, ThreeWay};
use crate::format::problem::{Problem, Problems};
use crate::level::document::{LevelDocument, header_from_json};
use crate::level::prefab::Revisions;
use crate::level::scene::{LevelHeader, Scene};

/// Combines the changes that `ours` and `theirs` made to `base`, in time proportional to the levels' size.
///
/// There is no base when both sides created the file. The merge fails only if the result would exceed a size limit.
pub fn merge_levels(
    base: Option<&Scene>,
    ours: &Scene,
    theirs: &Scene,
    choices: &Choices,
) -> Result<Merged<LevelDocument>, Problems> {
    merge_levels_from(base.as_slice(), ours, theirs, ConflictResolver::new(choices))
}

/// As [`merge_levels`], from any number of possible bases.
pub(super) fn merge_levels_from(
    bases: &[&Scene],
    ours: &Scene,
    theirs: &Scene,
    resolver: ConflictResolver,
) -> Result<Merged<LevelDocument>, Problems> {
    if ours.is_prefab() != theirs.is_prefab() {
        return Err(Problem::error("one of these files is a level and another is a prefab").into());
    }
    let all = bases.iter().chain([&ours, &theirs]);
    let mut revisions = all.fold(Revisions::default(), |revisions, level| revisions.union(&level.header().prefabs));
    let &[base] = bases else { return merge_aligned(bases, ours, theirs, &revisions, resolver) };
    let levels = [base, ours, theirs];
    let updated = aligned(levels, &mut revisions);
    let [base, ours, theirs] = [0, 1, 2].map(|index| updated[index].as_ref().unwrap_or(levels[index]));
    merge_aligned(&[base], ours, theirs, &revisions, resolver)
}

fn merge_aligned(
    bases: &[&Scene],
    ours: &Scene,
    theirs: &Scene,
    revisions: &Revisions,
    mut resolver: ConflictResolver,
) -> Result<Merged<LevelDocument>, Problems> {
    let levels = ThreeWay::new(bases.iter().copied(), ours, theirs);
    let mut header = merge_header(&mut resolver, &levels, ours);
    header.is_prefab = ours.is_prefab();
    header.prefabs = revisions.used_in(&[ours, theirs]);
    drop_stray_members(&mut header);
    let mut forest = Forest::merge(resolver, levels);
    let settings = Sides { ours, theirs }.map(Scene::settings);
    let old_camera = bases.iter().find_map(|base| base.settings().startup_camera);
    forest.repair(&mut header.world_settings, settings, old_camera);
    let (entities, conflicts) = forest.finish();
    let result = LevelDocument::assemble(header, entities)?;
    // With conflicts, every outcome keeps both sides' revisions, so that the outcomes differ only in what conflicts.
    let result = if conflicts.is_empty() {
        without_adopted_members(result.without_unused_revisions(), [ours, theirs])
    } else {
        result
    };
    Ok(Merged { result, conflicts })
}

/// The subject of a conflict or a difference in the level's own fields.
pub(super) const LEVEL: Subject = Subject { uuid: None, name: "Level" };

fn merge_header(resolver: &mut ConflictResolver, levels: &ThreeWay<Option<&Scene>>, ours: &Scene) -> LevelHeader {
    // If both sides raised the format version, that is no conflict: the higher one can hold both sides' content.
    let versions = levels.map(|level| level.map(Scene::format_version));
    let format_version = versions.merged().unwrap_or(versions.ours.max(versions.theirs)).unwrap_or(1);
    let mut headers = levels.map(|level| Some(LevelHeader { format_version, ..(*level)?.header().clone() }));
    merge_organizations(levels, &mut headers);
    let trees = headers.map(|header| header.as_ref().map(header_tree));
    let mut merge = FieldMerger { resolver, subject: LEVEL, levels: Sides::default() };
    let merged = merge.value("", Granularity::Record(ours.header()), trees.map(Option::as_ref));
    merged.and_then(|tree| header_from_json(&tree).ok()).expect("no rule binds one field of a header to another")
}
