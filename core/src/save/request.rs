//! What a save is asked to do.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::disk::RealDisk;
use super::outcome::{SaveError, SaveOutcome};
use super::run::SaveRun;
use super::table::SAVE_TABLE;
use crate::format::problem::Problems;

/// Tells one content of a file from another. Times cannot: they are coarse, and git and sync tools reset them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    /// The fingerprint of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }
}

/// What a save may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    /// Whatever is there.
    Anything,
    /// No file: this one is new.
    Nothing,
    /// The content that was read.
    Content(Fingerprint),
}

/// Says whether bytes are a sound document. It judges the new bytes, and the old ones before they become a backup.
pub type Validator<'a> = &'a dyn Fn(&[u8]) -> Result<(), Problems>;

/// One save. The same machine runs it, whatever kind of file it writes.
#[derive(Clone, Copy)]
pub struct SaveRequest<'a> {
    /// The file to write. Missing folders are made.
    pub path: &'a Path,
    /// Its new content.
    pub bytes: &'a [u8],
    /// Judges content.
    pub validate: Validator<'a>,
    /// What may be replaced.
    pub expected: Expected,
    /// The path of the newest backup, if backups are kept.
    pub backup: Option<&'a Path>,
}

impl<'a> SaveRequest<'a> {
    /// Any file: replaced atomically, unchecked and with no backup.
    pub fn file(path: &'a Path, bytes: &'a [u8]) -> Self {
        Self { path, bytes, validate: &|_| Ok(()), expected: Expected::Anything, backup: None }
    }

    /// Runs it on the real disk, by the real table.
    pub fn run(self) -> Result<SaveOutcome, SaveError> {
        SaveRun::new(&mut RealDisk, SAVE_TABLE, self).run()
    }
}

/// Replaces a file that needs no backup, such as a catalog or a cache. It is always wholly old or wholly new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<SaveOutcome, SaveError> {
    SaveRequest::file(path, bytes).run()
}
