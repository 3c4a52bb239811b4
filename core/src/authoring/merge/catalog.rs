//! Diff and merge of the asset catalog, by id.

use uuid::Uuid;

use super::conflict::{Choices, ConflictResolver, Merged, Subject};
use super::diff::{Diff, Difference, DifferenceKind};
use super::fields::{FieldMerge, Versions};
use super::order::merged_order;
use super::tree::{Form, member_mut};
use crate::content::project::{Catalog, CatalogEntry};
use crate::format::json::Json;
use crate::format::problem::Problems;
use crate::level::document::json_with_every_key;

const ASSETS: &str = "assets";
const CATALOG: Subject = Subject { uuid: None, name: "Catalog" };

/// A catalog taken apart. One that is not there has no header and no entries.
#[derive(Default)]
struct Parts<'a> {
    header: Option<Json>,
    ids: Vec<Uuid>,
    entries: foldhash::HashMap<Uuid, (&'a CatalogEntry, Json)>,
}

impl<'a> Parts<'a> {
    fn of(catalog: Option<&'a Catalog>) -> Self {
        let Some(catalog) = catalog else { return Self::default() };
        let mut header = json_with_every_key(Catalog::TAGS, catalog, &catalog.unknown);
        let trees = if let Some(Json::Array(trees)) = member_mut(&mut header, ASSETS) {
            std::mem::take(trees)
        } else {
            Vec::new()
        };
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

/// As [`diff_levels`](super::diff_levels).
pub fn diff_catalogs(before: Option<&Catalog>, after: Option<&Catalog>) -> Vec<Difference> {
    let (old, new) = (Parts::of(before), Parts::of(after));
    let mut changes = Vec::new();
    if let (Some(_), Some(after)) = (before, after) {
        let mut diff = Diff { changes: &mut changes, subject: CATALOG, levels: [None; 2] };
        diff.value("", Form::Record(after), old.header.as_ref(), new.header.as_ref());
        diff.order(ASSETS, [&old.ids, &new.ids], |&id| old.tree(id).and(new.tree(id)).is_some());
    }
    for id in merged_order(&old.ids, &old.ids, &new.ids) {
        let Some(entry) = new.entry(id).or(old.entry(id)) else { continue };
        let mut diff = Diff { changes: &mut changes, subject: subject(entry), levels: [None; 2] };
        match (old.tree(id), new.tree(id)) {
            (None, _) => diff.note(DifferenceKind::Added, "", "added".to_owned()),
            (_, None) => diff.note(DifferenceKind::Removed, "", "removed".to_owned()),
            (before, after) => diff.value("", Form::Record(entry), before, after),
        }
    }
    changes
}

/// As [`merge_levels`](super::merge_levels).
pub fn merge_catalogs(
    base: Option<&Catalog>,
    ours: &Catalog,
    theirs: &Catalog,
    choices: &Choices,
) -> Result<Merged<Catalog>, Problems> {
    let parts = Versions { base, ours: Some(ours), theirs: Some(theirs) }.map(Parts::of);
    let parts = parts.as_ref();
    let mut resolver = ConflictResolver::new(choices);
    let mut merge = FieldMerge { resolver: &mut resolver, subject: CATALOG };
    let mut tree = merge.value("", Form::Record(ours), parts.map(|parts| parts.header.as_ref())).unwrap_or(Json::Null);

    let entries = merged_order(&parts.base.ids, &parts.ours.ids, &parts.theirs.ids).into_iter().filter_map(|id| {
        let entry = parts.ours.entry(id).or(parts.theirs.entry(id))?;
        let mut merge = FieldMerge { resolver: &mut resolver, subject: subject(entry) };
        merge.value("", Form::Record(entry), parts.map(|parts| parts.tree(id)))
    });
    if let Some(assets) = member_mut(&mut tree, ASSETS) {
        *assets = Json::Array(entries.collect());
    }
    Ok(Merged { result: Catalog::parse(tree.to_text().as_bytes())?.0, conflicts: resolver.conflicts })
}
