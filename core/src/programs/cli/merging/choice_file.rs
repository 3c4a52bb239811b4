//! Stores the choices made so far in a stopped git merge, so that its conflicts can be resolved one at a time.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use xxhash_rust::xxh3::xxh3_64;

use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, Side};
use crate::format::problem::Problems;
use crate::save::write_atomically;

/// A file inside `.git`. Its first line is the merge key, which names the three versions. Each other line has a
/// conflict's id or `all`, and a side.
pub struct ChoiceFile(PathBuf);

impl ChoiceFile {
    /// `file` is relative to the root of the working tree.
    pub fn of(repository: &Repository, file: &Path) -> Result<Self, Problems> {
        let path_hash = xxh3_64(file.as_os_str().as_encoded_bytes());
        repository.private_file(&format!("jarvig/{path_hash:016x}")).map(Self)
    }

    /// `None` if no choices are stored for this merge.
    pub fn load(&self, merge_key: &str) -> Option<Choices> {
        let text = std::fs::read_to_string(&self.0).ok()?;
        let mut choices = Choices::default();
        for (word, side) in text.strip_prefix(merge_key)?.lines().filter_map(|line| line.split_once(' ')) {
            let side = Side::from_str(side, false).ok();
            let Ok(id) = word.parse() else {
                choices.all = side;
                continue;
            };
            if let Some(side) = side {
                choices.each.insert(id, side);
            }
        }
        Some(choices)
    }

    pub fn store(&self, merge_key: &str, choices: &Choices) -> Result<(), Problems> {
        let all = choices.all.map(|side| format!("all {side}\n")).unwrap_or_default();
        let each: String = choices.each.iter().map(|(id, side)| format!("{id} {side}\n")).collect();
        write_atomically(&self.0, format!("{merge_key}\n{all}{each}").as_bytes())?;
        Ok(())
    }

    pub fn remove(&self) {
        std::fs::remove_file(&self.0).ok();
    }
}
