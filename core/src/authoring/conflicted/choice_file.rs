//! Stores how far a stopped git merge has come, so that its conflicts can be resolved one at a time.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use xxhash_rust::xxh3::xxh3_64;

use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, Side, Versions};
use crate::format::problem::Problems;
use crate::save::write_atomically;

const MARKERS: &str = "markers";

#[derive(Default)]
pub struct Progress {
    pub choices: Choices,
    /// Whether the conflicts were written with markers. If so, and none is left, the user has settled them by hand.
    pub has_markers: bool,
}

/// A file inside `.git`. Its first line identifies the merge. Each other line is `markers`, or has a conflict's id or
/// `all`, and a side.
pub struct ChoiceFile {
    path: PathBuf,
    merge_key: String,
}

impl ChoiceFile {
    /// `file` is relative to the root of the working tree. `blobs` are its versions as git stores them.
    pub fn of(repository: &Repository, file: &Path, blobs: Versions<&[u8]>) -> Result<Self, Problems> {
        let path_hash = xxh3_64(file.as_os_str().as_encoded_bytes());
        let path = repository.private_file(&format!("jarvig/{path_hash:016x}"))?;
        Ok(Self { path, merge_key: format!("{:016x} {:016x}\n", xxh3_64(blobs.ours), xxh3_64(blobs.theirs)) })
    }

    /// `None` if nothing is stored for this merge.
    pub fn load(&self) -> Option<Progress> {
        let text = std::fs::read_to_string(&self.path).ok()?;
        let lines = text.strip_prefix(&self.merge_key)?.lines();
        let has_markers = lines.clone().any(|line| line == MARKERS);
        let mut choices = Choices::default();
        for (word, side) in lines.filter_map(|line| line.split_once(' ')) {
            let side = Side::from_str(side, false).ok();
            let Ok(id) = word.parse() else {
                choices.all = side;
                continue;
            };
            if let Some(side) = side {
                choices.each.insert(id, side);
            }
        }
        Some(Progress { choices, has_markers })
    }

    pub fn store(&self, Progress { choices, has_markers }: &Progress) -> Result<(), Problems> {
        let markers = if *has_markers { format!("{MARKERS}\n") } else { String::new() };
        let all = choices.all.map(|side| format!("all {side}\n")).unwrap_or_default();
        let each: String = choices.each.iter().map(|(id, side)| format!("{id} {side}\n")).collect();
        write_atomically(&self.path, format!("{}{markers}{all}{each}", self.merge_key).as_bytes())?;
        Ok(())
    }
}
