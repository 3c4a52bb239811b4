//! The choices made so far in a stopped git merge, so that conflicts can be taken one at a time.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use xxhash_rust::xxh3::xxh3_64;

use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, Side};
use crate::format::problem::Problems;
use crate::save::write_atomically;

/// A file inside `.git`. Its first line names the three versions. Each other has a conflict's id or `all`, and a side.
pub struct ChoiceMemory(PathBuf);

impl ChoiceMemory {
    /// `file` is relative to the root of the working tree.
    pub fn of(repository: &Repository, file: &Path) -> Result<Self, Problems> {
        repository.private_file(&format!("jarvig/{:016x}", xxh3_64(file.as_os_str().as_encoded_bytes()))).map(Self)
    }

    /// `None` if nothing was chosen for these versions.
    pub fn recall(&self, versions: &str) -> Option<Choices> {
        let text = std::fs::read_to_string(&self.0).ok()?;
        let mut choices = Choices::default();
        for (word, side) in text.strip_prefix(versions)?.lines().filter_map(|line| line.split_once(' ')) {
            match (word.parse(), Side::from_str(side, false).ok()) {
                (Ok(id), side) => choices.each.extend(side.map(|side| (id, side))),
                (Err(()), side) => choices.all = side,
            }
        }
        Some(choices)
    }

    pub fn keep(&self, versions: &str, choices: &Choices) -> Result<(), Problems> {
        let all = choices.all.map(|side| format!("all {side}\n")).unwrap_or_default();
        let each: String = choices.each.iter().map(|(id, side)| format!("{id} {side}\n")).collect();
        Ok(write_atomically(&self.0, format!("{versions}\n{all}{each}").as_bytes()).map(drop)?)
    }

    pub fn forget(&self) {
        std::fs::remove_file(&self.0).ok();
    }
}
