//! The journal under `Saved/Journal`: an append-only log of the undo steps finished since the level was last saved.
//!
//! A [`Journal`] is one open log file. It starts from a [`Base`], the version of the level on disk, and keeps a copy of
//! that version beside it. [`format`](mod@format) writes and replays the text. When to create, append to or delete a
//! journal is the session's decision.
//!
//! Each step is written to the operating system before the next frame, so a killed editor loses none. It is not synced
//! to the disk. The file is locked while its editor runs, so that a second editor does not offer to recover it.

pub(super) mod format;

use std::io;
use std::path::{Path, PathBuf};

use format::{Head, VERSION, head_block, step_block};

use super::System;
use crate::level::document::LevelDocument;
use crate::level::slot::Slot;
use crate::save::disk::write_all;
use crate::save::folders::create_folders;
use crate::save::{Fingerprint, SaveRequest};
use crate::task::Task;

pub const FOLDER: &str = "Journal";
pub const EXTENSION: &str = "journal";

/// The version of a level that is on disk, which a journal's steps start from.
pub struct Base<'a> {
    pub path: &'a Path,
    pub document: &'a LevelDocument,
    pub fingerprint: Fingerprint,
}

pub struct Journal<S: System> {
    system: S,
    path: PathBuf,
    file: S::File,
    /// The level as of the last block.
    written: Option<LevelDocument>,
    /// The task that writes the base copy, until it has been waited for.
    base_copy: Option<Task<()>>,
}

/// The path of a journal's base copy. With that copy, the work can still be recovered and merged after a `git pull`.
pub fn base_copy_of(journal: &Path) -> PathBuf {
    journal.with_extension("base")
}

impl<S: System> Journal<S> {
    /// Starts a journal in the `Saved` folder `saved`, for the level called `name`. An untitled level has no base.
    pub fn create(mut system: S, saved: &Path, name: &str, base: Option<Base>) -> io::Result<Self> {
        let folder = saved.join(FOLDER);
        create_folders(&mut system, &folder, None)?;
        let path = folder.join(format!("{:016x}", system.random())).with_extension(EXTENSION);
        let file = system.create_new(&path)?;

        let base_document = base.as_ref().map(|base| base.document);
        let head = Head {
            format_version: VERSION,
            name: name.to_owned(),
            level: base.as_ref().map(|base| base.path.to_string_lossy().into_owned()),
            base: base.as_ref().map(|base| format!("{:032x}", base.fingerprint.0)),
            empty_slots: base_document.map(empty_slots).unwrap_or_default(),
        };
        let mut journal = Self { system, file, written: base_document.cloned(), base_copy: None, path };
        if let Err(error) = write_all(&mut journal.system, &mut journal.file, head_block(&head).as_bytes()) {
            journal.remove();
            return Err(error);
        }
        if let Some(document) = base_document.cloned() {
            let copy_path = base_copy_of(&journal.path);
            journal.base_copy = Some(journal.system.spawn("copying the journal's base", move |system| {
                // Without the copy the journal still applies to an unchanged level, so an I/O error is not reported.
                let _ = SaveRequest::file(&copy_path, &document.to_bytes()).run_on(system);
            }));
        }
        Ok(journal)
    }

    /// Appends one step: what has changed since the last block.
    ///
    /// After a failure the file may end in a torn block, and must not be appended to again.
    pub fn append(&mut self, level: LevelDocument, is_saved: bool) -> io::Result<()> {
        let block = step_block(self.written.as_deref(), &level, is_saved);
        self.written = Some(level);
        write_all(&mut self.system, &mut self.file, block.as_bytes())
    }

    /// Blocks until the task that writes the base copy has ended, and logs an error if it panicked or never started.
    pub fn wait_for_base_copy(&mut self) {
        if let Some(task) = self.base_copy.take()
            && let Err(error) = self.system.wait_for(task)
        {
            tracing::error!("{error}");
        }
    }

    /// Deletes the journal and its base copy.
    pub fn remove(mut self) {
        self.wait_for_base_copy();
        self.system.close(self.file);
        remove_files(&mut self.system, &self.path);
    }
}

/// Deletes a journal and its base copy. Errors are ignored: a journal that remains is only offered for recovery again.
pub fn remove_files(system: &mut impl System, journal: &Path) {
    let _ = system.remove(journal);
    let _ = system.remove(&base_copy_of(journal));
}

fn empty_slots(level: &LevelDocument) -> Vec<u32> {
    let has_gaps = level.entity_count() < level.slot_count() as usize;
    if !has_gaps {
        return Vec::new();
    }
    level.slots().filter(|&slot| level.at_slot(slot).is_none()).map(Slot::number).collect()
}
