//! The inputs of the merge of one file, and the base that git asks for when there are several common ancestors.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use uuid::Uuid;

use super::conflict::{Choices, Conflict, ConflictResolver, Merged, Side};
use super::latent::latent_conflicts;
use super::markers::{MarkedText, MarkerStyle, Unsettled, in_lines, write_marked};
use super::mergeable::Mergeable;
use super::owners::decides_existence;
use super::versions::{Sides, Version, Versions};
use crate::format::problem::Problems;

// A virtual base with conflicts is whole files between these lines. Git stores it, and hands it back to us.
const ALTERNATIVES_START: &[u8] = b"<<<<<<< the common ancestors conflict, and each of these is a possible base\n";
const NEXT_ALTERNATIVE: &[u8] = b"\n======= or\n";
const ALTERNATIVES_END: &[u8] = b"\n>>>>>>>\n";

/// A merge that can be repeated with any choices.
pub trait PendingMerge {
    fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems>;

    /// The base, with one value on each line, for markers in the `diff3` style.
    fn base_text(&self) -> Option<String>;

    /// The entities whose deletion was chosen before this merge was read, but that an open conflict still keeps.
    fn overruled(&self) -> HashSet<Uuid> {
        HashSet::default()
    }

    /// The file for `merged`, which these `choices` gave: with markers round its open conflicts, if it has any.
    fn to_file(&self, merged: &Merged<Mergeable>, choices: &Choices, style: MarkerStyle) -> Result<Vec<u8>, Problems> {
        let open: Vec<Conflict> = merged.conflicts.iter().filter(|conflict| !conflict.chosen).cloned().collect();
        if open.is_empty() {
            return Ok(merged.result.to_bytes());
        }
        let theirs = self.merge(&Choices { all: Some(Side::Theirs), ..choices.clone() })?;
        let latent = latent_conflicts(&open, theirs.conflicts, choices);
        let chosen = merged.conflicts.iter().filter(|conflict| conflict.chosen && decides_existence(conflict));
        let decided = chosen.filter_map(|conflict| conflict.uuid).chain(self.overruled()).collect();
        let unsettled = Unsettled { open, latent, decided };
        let base = if style.shows_base { self.base_text() } else { None };
        Ok(write_marked(Sides { ours: &merged.result, theirs: &theirs.result }, base.as_deref(), &unsettled, style))
    }
}

/// The versions of a level or a catalog.
pub struct MergeInputs {
    /// None if both sides created the file, and several if their common ancestors conflict.
    bases: Vec<Mergeable>,
    pub ours: Mergeable,
    theirs: Mergeable,
}

impl MergeInputs {
    /// An empty base means that there is none. `name` gives the name of a version for messages.
    pub fn parse(files: Versions<&[u8]>, name: impl Fn(Version) -> PathBuf) -> Result<Self, Problems> {
        Ok(Self {
            bases: parse_alternatives(files.base, &name(Version::Base))?,
            ours: Mergeable::parse(files.ours, &name(Version::Ours))?,
            theirs: Mergeable::parse(files.theirs, &name(Version::Theirs))?,
        })
    }
}

impl PendingMerge for MergeInputs {
    fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        let bases: Vec<&Mergeable> = self.bases.iter().collect();
        Mergeable::merge(&bases, &self.ours, &self.theirs, ConflictResolver::new(choices))
    }

    fn base_text(&self) -> Option<String> {
        self.bases.first().map(in_lines)
    }
}

/// Merges two common ancestors into the base of a later merge, as git asks when branches have merged each other.
///
/// If the ancestors conflict, no single level is a right base: whatever value it had, a side with that value would seem
/// to have changed nothing, and would lose in silence. So the base lists the outcome for each side.
pub fn virtual_base(files: Versions<&[u8]>, path: &Path) -> Vec<u8> {
    // Git would ignore a failure here. With an invalid ancestor in the base, the later merge stops and reports it.
    let mut outcomes = merge_ancestors(files, path)
        .unwrap_or_else(|_| [files.ours, files.theirs].into_iter().flat_map(split).map(<[u8]>::to_vec).collect());
    outcomes.dedup();
    match &outcomes[..] {
        [only] => only.clone(),
        _ => [ALTERNATIVES_START, &outcomes.join(NEXT_ALTERNATIVE), ALTERNATIVES_END].concat(),
    }
}

/// With three or more ancestors, a side is itself a virtual base. Each of its alternatives wins once.
fn merge_ancestors(files: Versions<&[u8]>, path: &Path) -> Result<Vec<Vec<u8>>, Problems> {
    let bases = parse_alternatives(files.base, path)?;
    let bases: Vec<&Mergeable> = bases.iter().collect();
    let ancestors =
        Sides { ours: parse_alternatives(files.ours, path)?, theirs: parse_alternatives(files.theirs, path)? };
    let mut outcomes = Vec::new();
    for side in [Side::Ours, Side::Theirs] {
        let choices = Choices::prefer(side);
        for winner in &ancestors[side] {
            let loser = ancestors[side.other()].first().unwrap_or(winner);
            let (ours, theirs) = side.pick((winner, loser), (loser, winner));
            outcomes.push(Mergeable::merge(&bases, ours, theirs, ConflictResolver::new(&choices))?.result.to_bytes());
        }
    }
    Ok(outcomes)
}

/// The files that a base stands for. One with ordinary conflict markers stands for its two sides.
fn parse_alternatives(bytes: &[u8], name: &Path) -> Result<Vec<Mergeable>, Problems> {
    let mut alternatives = Vec::new();
    for file in split(bytes).into_iter().filter(|file| !file.is_empty()) {
        match MarkedText::parse(file).map_err(|problems| problems.in_file(name))? {
            Some(marked) => {
                alternatives.push(Mergeable::parse(marked.views.ours.as_bytes(), name)?);
                alternatives.push(Mergeable::parse(marked.views.theirs.as_bytes(), name)?);
            }
            None => alternatives.push(Mergeable::parse(file, name)?),
        }
    }
    Ok(alternatives)
}

fn split(bytes: &[u8]) -> Vec<&[u8]> {
    let Some(mut rest) = bytes.strip_prefix(ALTERNATIVES_START).and_then(|it| it.strip_suffix(ALTERNATIVES_END)) else {
        return vec![bytes];
    };
    let mut files = Vec::new();
    while let Some(end) = memchr::memmem::find(rest, NEXT_ALTERNATIVE) {
        files.push(&rest[..end]);
        rest = &rest[end + NEXT_ALTERNATIVE.len()..];
    }
    files.push(rest);
    files
}

/// The name that messages give to one version of a file in git: `Main.jarviglevel (ours)`.
pub fn version_name(path: &Path, version: Version) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(match version {
        Version::Base => " (base)",
        Version::Ours => " (ours)",
        Version::Theirs => " (theirs)",
    });
    name.into()
}
