//! What `merge` and `resolve` share: the three versions of a file, and writing what comes of them.

mod memory;
mod report;
mod sides;

use std::path::{Path, PathBuf};

pub use memory::ChoiceMemory;
pub use report::{conflicts_json, list_conflicts, say_how_to_choose};
pub use sides::SideArguments;

use super::mergeable::Mergeable;
use crate::authoring::merge::{Choices, Merged, Side};
use crate::format::problem::Problems;
use crate::save::{Expected, SaveOutcome, SaveRequest};

pub struct ThreeWay {
    base: Option<Mergeable>,
    pub ours: Mergeable,
    theirs: Mergeable,
}

impl ThreeWay {
    /// `version` gives the base (0), ours (1) and theirs (2), each with the name that messages give it.
    pub fn read(mut version: impl FnMut(usize) -> Result<(Vec<u8>, PathBuf), Problems>) -> Result<Self, Problems> {
        Ok(Self {
            base: version(0).and_then(|(bytes, name)| Mergeable::parse_if_any(&bytes, &name))?,
            ours: version(1).and_then(|(bytes, name)| Mergeable::parse(&bytes, &name))?,
            theirs: version(2).and_then(|(bytes, name)| Mergeable::parse(&bytes, &name))?,
        })
    }

    pub fn with(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        Mergeable::merge(self.base.as_ref(), &self.ours, &self.theirs, choices)
    }

    /// Every clean change, and the base's own version of each conflict. `None` if there are conflicts and no base.
    ///
    /// Branches that have merged each other have two common ancestors, and git merges those to get a base. If that took
    /// a side, the branch that had chosen the same would seem to have changed nothing, and lose without a word.
    pub fn taking_no_side(&self) -> Result<Option<Mergeable>, Problems> {
        let Merged { result: ours_won, conflicts } = self.with(&Choices::default())?;
        if conflicts.is_empty() {
            return Ok(Some(ours_won));
        }
        let Some(base) = &self.base else { return Ok(None) };
        let theirs_won = self.with(&Choices::prefer(Side::Theirs))?.result;
        // The two results differ only in the conflicts. So this is the base with their side of those, and no more.
        let contested = Mergeable::merge(Some(&ours_won), &theirs_won, base, &Choices::default())?.result;
        Ok(Some(Mergeable::merge(Some(&contested), base, &theirs_won, &Choices::default())?.result))
    }
}

/// What messages call one version of a file that git keeps.
pub fn version_name(path: &Path, version: usize) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push([" (base)", " (ours)", " (theirs)"][version]);
    name.into()
}

/// Through the real save.
pub fn write(
    result: &Mergeable,
    path: &Path,
    expected: Expected,
    backup: Option<&Path>,
) -> Result<SaveOutcome, Problems> {
    let bytes = result.to_bytes();
    let request = match result {
        Mergeable::Level(_) => SaveRequest::copy_of_level(path, &bytes),
        Mergeable::Catalog(_) => SaveRequest::file(path, &bytes),
    };
    Ok(SaveRequest { expected, backup, ..request }.run()?)
}
