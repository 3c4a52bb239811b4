//! The parts that `jarvig merge` and `jarvig resolve` share. The merge itself is in [`crate::authoring::merge`].
//!
//! [`MergeInputs`] holds the three versions of a file. [`SideArguments`] turns the user's flags and answers into
//! [`Choices`], and merges until they are all applied. [`write_result`] saves the result, and [`report`] prints the
//! conflicts. Between runs of `resolve`, the choices are stored in a [`ChoiceFile`].

mod choice_file;
mod choosing;
mod report;

use std::path::{Path, PathBuf};

pub use choice_file::ChoiceFile;
pub use choosing::SideArguments;
pub use report::{conflicts_json, list_conflicts, print_how_to_resolve};

use super::mergeable::Mergeable;
use crate::authoring::merge::{Choices, Merged, Side, Version};
use crate::format::problem::Problems;
use crate::save::{Expected, SaveOutcome, SaveRequest};

/// The three versions of a level or a catalog. There is no base if both sides created the file.
pub struct MergeInputs {
    base: Option<Mergeable>,
    pub ours: Mergeable,
    theirs: Mergeable,
}

impl MergeInputs {
    /// Parses the three versions. `load` returns a version's bytes, and the name that messages give it.
    pub fn read(mut load: impl FnMut(Version) -> Result<(Vec<u8>, PathBuf), Problems>) -> Result<Self, Problems> {
        Ok(Self {
            base: load(Version::Base).and_then(|(bytes, name)| Mergeable::parse_if_any(&bytes, &name))?,
            ours: load(Version::Ours).and_then(|(bytes, name)| Mergeable::parse(&bytes, &name))?,
            theirs: load(Version::Theirs).and_then(|(bytes, name)| Mergeable::parse(&bytes, &name))?,
        })
    }

    pub fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        Mergeable::merge(self.base.as_ref(), &self.ours, &self.theirs, choices)
    }

    /// Merges every clean change, and keeps the base's value in each conflict. `None` if there are conflicts and no
    /// base.
    ///
    /// Branches that have merged each other have two common ancestors, and git merges those into a virtual base. If
    /// that merge took a side, the branch that had chosen the same side would seem to have changed nothing, and would
    /// lose with no conflict reported.
    pub fn virtual_base(&self) -> Result<Option<Mergeable>, Problems> {
        let Merged { result: ours_won, conflicts } = self.merge(&Choices::default())?;
        if conflicts.is_empty() {
            return Ok(Some(ours_won));
        }
        let Some(base) = &self.base else { return Ok(None) };
        let theirs_won = self.merge(&Choices::prefer(Side::Theirs))?.result;
        // The two results differ only in the conflicts. So this is the base with their side of those, and no more.
        let base_with_conflicts = Mergeable::merge(Some(&ours_won), &theirs_won, base, &Choices::default())?.result;
        // Relative to that, the base reverts the conflicts and `theirs_won` adds the clean changes.
        Ok(Some(Mergeable::merge(Some(&base_with_conflicts), base, &theirs_won, &Choices::default())?.result))
    }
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

/// Writes the result of a merge with the usual atomic save, which validates a level.
pub fn write_result(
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
