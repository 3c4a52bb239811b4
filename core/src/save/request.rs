//! The parameters of a save.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use super::content::Content;
use super::disk::Disk;
use super::outcome::{SaveError, SaveOutcome};
use super::real_disk::RealDisk;
use super::run::SaveRun;
use super::table::SAVE_TABLE;
use crate::format::problem::Problems;

/// A hash of a file's content, to detect changes. Modification times are not used: they are coarse, and git and sync
/// tools reset them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    /// The fingerprint of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }
}

/// What a save expects to find on disk. If it finds other content, it fails and overwrites nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    /// Any content may be overwritten.
    Anything,
    /// The file should not exist yet.
    Nothing,
    /// The file should still have the content that was read.
    Content(Fingerprint),
}

/// Checks that bytes are a valid document. A save calls it on the new bytes, and on the old ones before it backs them
/// up.
pub type Validator<'a> = &'a dyn Fn(&[u8]) -> Result<(), Problems>;

/// The parameters of one save, for any kind of file.
#[derive(Clone, Copy)]
pub struct SaveRequest<'a> {
    /// The file to write. Missing folders are created, up to `anchor`.
    pub path: &'a Path,
    /// The new content.
    pub content: Content<'a>,
    /// Checks new content that is bytes, and the old content before it is backed up.
    pub validate: Validator<'a>,
    /// Content that has passed validation before. If the old content is this, it is not read whole to check it again.
    pub known_valid: Option<Fingerprint>,
    /// What the file on disk must hold for the save to replace it.
    pub expected: Expected,
    /// The path of the newest backup, if backups are kept.
    pub backup: Option<&'a Path>,
    /// A folder that must be there already. If it has been moved or deleted, the save fails and does not make it again.
    pub anchor: Option<&'a Path>,
}

impl<'a> SaveRequest<'a> {
    /// A request to replace a file atomically, with no validation, no check for changes on disk and no backup.
    pub fn file(path: &'a Path, bytes: &'a [u8]) -> Self {
        Self::of(path, Content::Bytes(bytes))
    }

    /// As [`file`](Self::file), for any content.
    pub fn of(path: &'a Path, content: Content<'a>) -> Self {
        let expected = Expected::Anything;
        Self { path, content, validate: &|_| Ok(()), known_valid: None, expected, backup: None, anchor: None }
    }

    /// Runs the save on the real file system, with [`SAVE_TABLE`].
    pub fn run(self) -> Result<SaveOutcome, SaveError> {
        self.run_on(&mut RealDisk)
    }

    /// Runs the save on this disk, with [`SAVE_TABLE`].
    pub fn run_on(self, disk: &mut impl Disk) -> Result<SaveOutcome, SaveError> {
        SaveRun::new(disk, SAVE_TABLE, self).run()
    }
}

/// Atomically replaces a file that needs no backup, such as a catalog or a cache.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<SaveOutcome, SaveError> {
    SaveRequest::file(path, bytes).run()
}

/// As [`write_atomically`], for a file inside a project. It fails if the project's folder has been moved or deleted.
pub fn write_in_project(project: &Path, path: &Path, bytes: &[u8]) -> Result<SaveOutcome, SaveError> {
    SaveRequest { anchor: Some(project), ..SaveRequest::file(path, bytes) }.run()
}
