//! Diff and merge of the asset catalog, by id.

use uuid::Uuid;

use super::conflict::{Choices, ConflictResolver, Merged, Subject};
use super::diff::{Differ, Difference, DifferenceKind};
use super::fields::FieldMerger;
use super::order::merged_order;
use super::tree::{Granularity, member_mut};
use super::versions::{Sides, ThreeWay};
use crate::content::project::{Catalog, CatalogEntry};
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::json::Json;
use crate::format::problem::Problems;
use crate::level::document::json_with_every_key;

const ASSETS: &str = "assets";
const CATALOG: Subject = Subject { uuid: None, name: "Catalog" };

/// A catalog as JSON trees: one for its header and one for each entry. A missing catalog has neither.
#[derive(Default)]
struct CatalogTrees<'a> {
    header: Option<Json>,
    ids: Vec<Uuid>,
    entries: foldhash::HashMap<Uuid, (&'a CatalogEntry, Json)>,
}

impl<'a> CatalogTrees<'a> {
    fn of(catalog: Option<&'a Catalog>) -> Self {
        let Some(catalog) = catalog else { return Self::default() };
        let mut header = json_with_every_key(Catalog::TAGS, catalog, &catalog.unknown);
        let mut trees = match member_mut(&mut header, ASSETS) {
            Some(Json::Array(trees)) => std::mem::take(trees),
            _ => Vec::new(),
        };
        // A whole model's `piece_of` is the nil UUID, which no file may spell.
        for (entry, tree) in catalog.assets.iter().zip(&mut trees) {
            if let Json::Object(members) = tree {
                members.retain(|(key, _)| key != "piece_of" || !entry.piece_of.is_nil());
            }
        }
        Self {
            header: Some(header),
            ids: catalog.assets.iter().map(|entry| entry.id).collect(),
            entries: catalog.assets.iter().zip(trees).map(|(entry, tree)| (entry.id, (entry, tree))).collect(),
        }
    }

    fn entry(&self, id: Uuid) -> Option<&'a CatalogEntry> {
        self.entries.get(&id).map(|&(entry, _)| entry)
    }

    fn tree(&self, id: Uuid) -> Option<&Json> {
        self.entries.get(&id).map(|(_, tree)| tree)
    }
}

fn subject(entry: &CatalogEntry) -> Subject<'_> {
    Subject { uuid: Some(entry.id), name: &entry.name }
}

/// Lists the differences between two catalogs, as [`diff_levels`](super::diff_levels) does for levels.
pub fn diff_catalogs(before: Option<&Catalog>, after: Option<&Catalog>) -> Vec<Difference> {
    let old = CatalogTrees::of(before);
    let new = CatalogTrees::of(after);
    let mut differences = Vec::new();
    if let (Some(_), Some(after)) = (before, after) {
        let mut diff = Differ { differences: &mut differences, subject: CATALOG, old_level: None, new_level: None };
        diff.value("", Granularity::Record(after), old.header.as_ref(), new.header.as_ref());
        diff.order(ASSETS, [&old.ids, &new.ids], |&id| old.tree(id).and(new.tree(id)).is_some());
    }
    for id in merged_order(&old.ids, &old.ids, &new.ids) {
        let Some(entry) = new.entry(id).or(old.entry(id)) else { continue };
        let mut diff =
            Differ { differences: &mut differences, subject: subject(entry), old_level: None, new_level: None };
        match (old.tree(id), new.tree(id)) {
            (None, _) => diff.push(DifferenceKind::Added, "", "added".to_owned()),
            (_, None) => diff.push(DifferenceKind::Removed, "", "removed".to_owned()),
            (before, after) => diff.value("", Granularity::Record(entry), before, after),
        }
    }
    differences
}

/// Three-way merge of catalogs, as [`merge_levels`](super::merge_levels) does for levels.
pub fn merge_catalogs(
    base: Option<&Catalog>,
    ours: &Catalog,
    theirs: &Catalog,
    choices: &Choices,
) -> Result<Merged<Catalog>, Problems> {
    merge_catalogs_from(base.as_slice(), ours, theirs, ConflictResolver::new(choices))
}

/// As [`merge_catalogs`], from any number of possible bases.
pub(super) fn merge_catalogs_from(
    bases: &[&Catalog],
    ours: &Catalog,
    theirs: &Catalog,
    mut resolver: ConflictResolver,
) -> Result<Merged<Catalog>, Problems> {
    let catalogs = ThreeWay::new(bases.iter().copied(), ours, theirs).map(|&catalog| CatalogTrees::of(catalog));
    let mut merge = FieldMerger { resolver: &mut resolver, subject: CATALOG, levels: Sides::default() };
    let headers = catalogs.map(|catalog| catalog.header.as_ref());
    let mut tree = merge.value("", Granularity::Record(ours), headers).unwrap_or(Json::Null);

    let ids = merged_order(&catalogs.bases[0].ids, &catalogs.ours.ids, &catalogs.theirs.ids);
    let entries = ids.into_iter().filter_map(|id| {
        let entry = catalogs.ours.entry(id).or(catalogs.theirs.entry(id))?;
        let mut merge = FieldMerger { resolver: &mut resolver, subject: subject(entry), levels: Sides::default() };
        merge.value("", Granularity::Record(entry), catalogs.map(|catalog| catalog.tree(id)))
    });
    if let Some(assets) = member_mut(&mut tree, ASSETS) {
        *assets = Json::Array(entries.collect());
    }
    // The trees have every key, and below our own version ours would be read as unknown ones.
    let mut version = ours.format_version;
    if let Some(merged) = member_mut(&mut tree, "format_version") {
        version = merged.to_text().parse().unwrap_or(version);
        *merged = Json::parse(&FIRST_OWN_VERSION.to_string()).expect("a number is JSON");
    }
    let (mut result, _warnings) = Catalog::parse(tree.to_text().as_bytes())?;
    result.format_version = version;
    result.raise_version_if_needed();
    Ok(Merged { result, conflicts: resolver.conflicts })
}
