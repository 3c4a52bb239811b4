//! A level or a catalog, for the code that takes either.

use std::path::Path;

use super::catalog::{diff_catalogs, merge_catalogs_from};
use super::conflict::{ConflictResolver, Merged};
use super::diff::{Difference, diff_levels};
use super::level::merge_levels_from;
use crate::content::project::{Catalog, LEVEL_EXTENSION, PREFAB_EXTENSION};
use crate::format::json::{Cursor, Token, decode};
use crate::format::problem::{Problem, Problems};
use crate::level::document::LevelDocument;
use crate::level::scene::Scene;
use crate::save::path::has_extension;

pub const CATALOG_EXTENSION: &str = "jarvigassets";
/// The extensions of all the files that can be merged.
pub const MERGED_EXTENSIONS: [&str; 3] = [LEVEL_EXTENSION, CATALOG_EXTENSION, PREFAB_EXTENSION];

/// A file that can be diffed and merged.
#[derive(Clone)]
pub enum Mergeable {
    Level(Box<LevelDocument>),
    Catalog(Catalog),
}

impl Mergeable {
    /// The content decides whether this is a level or a catalog, because git's temporary files have arbitrary names.
    /// `name` is for messages, and its extension decides only if the content cannot.
    pub fn parse(bytes: &[u8], name: &Path) -> Result<Self, Problems> {
        let parsed = if is_catalog(bytes).unwrap_or_else(|| has_extension(name, CATALOG_EXTENSION)) {
            Catalog::parse(bytes).map(|(catalog, _)| Self::Catalog(catalog))
        } else {
            LevelDocument::parse(bytes).map(|level| Self::Level(level.into()))
        };
        parsed.map_err(|problems| problems.in_file(name))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Level(level) => level.to_bytes(),
            Self::Catalog(catalog) => catalog.to_bytes(),
        }
    }

    pub fn format_version(&self) -> u32 {
        match self {
            Self::Level(level) => level.format_version(),
            Self::Catalog(catalog) => catalog.format_version,
        }
    }

    pub fn diff(before: Option<&Self>, after: Option<&Self>) -> Result<Vec<Difference>, Problems> {
        Ok(match after.or(before) {
            Some(Self::Catalog(_)) => {
                diff_catalogs(before.map(Self::catalog).transpose()?, after.map(Self::catalog).transpose()?)
            }
            _ => diff_levels(before.map(Self::level).transpose()?, after.map(Self::level).transpose()?),
        })
    }

    pub(super) fn merge(
        bases: &[&Self],
        ours: &Self,
        theirs: &Self,
        resolver: ConflictResolver,
    ) -> Result<Merged<Self>, Problems> {
        Ok(match ours {
            Self::Level(ours) => {
                let bases: Vec<_> = bases.iter().map(|base| base.level()).collect::<Result<_, _>>()?;
                let merged = merge_levels_from(&bases, ours, theirs.level()?, resolver)?;
                Merged { result: Self::Level(merged.result.into()), conflicts: merged.conflicts }
            }
            Self::Catalog(ours) => {
                let bases: Vec<_> = bases.iter().map(|base| base.catalog()).collect::<Result<_, _>>()?;
                let merged = merge_catalogs_from(&bases, ours, theirs.catalog()?, resolver)?;
                Merged { result: Self::Catalog(merged.result), conflicts: merged.conflicts }
            }
        })
    }

    pub(super) fn level(&self) -> Result<&Scene, Problems> {
        if let Self::Level(level) = self { Ok(level) } else { Err(mixed_kinds()) }
    }

    fn catalog(&self) -> Result<&Catalog, Problems> {
        if let Self::Catalog(catalog) = self { Ok(catalog) } else { Err(mixed_kinds()) }
    }
}

fn mixed_kinds() -> Problems {
    Problem::error("one of these files is a level and another is an asset catalog").into()
}

/// Whether the `schema` key names a catalog. `None` if that key cannot be read.
fn is_catalog(bytes: &[u8]) -> Option<bool> {
    let text = decode(bytes).ok()?;
    let mut schema = Cursor::new(&text).enter("schema")?;
    let is_text = schema.peek().ok()? == Token::String;
    Some(is_text && schema.string().ok()? == Catalog::SCHEMA)
}
