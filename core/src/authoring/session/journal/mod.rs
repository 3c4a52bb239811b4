//! The journal under `Saved/Journal`, which holds each finished step until the level is saved.
//!
//! A step is handed to the system before the next frame, so a killed editor loses none. The file is locked while its
//! editor lives: that is how a second editor tells it from one left by a crash.

pub(super) mod format;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use format::{Head, VERSION, head_block, step_block};
use uuid::Uuid;

use crate::level::document::LevelDocument;
use crate::level::slot::Slot;
use crate::save::path::{folder_of, resolved};
use crate::save::{Fingerprint, write_atomically};

pub const FOLDER: &str = "Journal";
pub const EXTENSION: &str = "journal";

/// The version of a level that is on disk.
pub struct Base<'a> {
    pub path: &'a Path,
    pub document: &'a LevelDocument,
    pub fingerprint: Fingerprint,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    /// The level as of the last block.
    written: Option<LevelDocument>,
    base_copier: Option<JoinHandle<()>>,
}

/// A copy of the version that a journal starts from, so that its work can still be merged after a `git pull`.
pub fn base_copy_of(journal: &Path) -> PathBuf {
    journal.with_extension("base")
}

impl Journal {
    pub fn create(saved: &Path, name: &str, base: Option<Base>) -> io::Result<Self> {
        let folder = saved.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let path = folder.join(Uuid::new_v4().to_string()).with_extension(EXTENSION);
        let file = File::create_new(&path)?;
        // A disk without locks still keeps the work; it can only be offered twice.
        let _ = file.try_lock();

        let scene = base.as_ref().map(|base| base.document);
        let has_gaps = |scene: &&LevelDocument| scene.entity_count() < scene.slot_count() as usize;
        let empty_slots = scene
            .filter(has_gaps)
            .iter()
            .flat_map(|it| it.slots().filter(|&slot| it.at_slot(slot).is_none()).map(Slot::number))
            .collect();
        let head = Head {
            format_version: VERSION,
            name: name.to_owned(),
            level: base.as_ref().map(|base| relative_to_project(saved, base.path)),
            base: base.as_ref().map(|base| format!("{:032x}", base.fingerprint.0)),
            empty_slots,
        };
        let mut journal = Self { file, written: scene.cloned(), base_copier: None, path };
        if let Err(error) = journal.file.write_all(head_block(&head).as_bytes()) {
            journal.remove();
            return Err(error);
        }
        let copy = base_copy_of(&journal.path);
        journal.base_copier = scene.cloned().map(|base| {
            // Without the copy the journal still applies to an unchanged level, so a failure is not worth reporting.
            std::thread::spawn(move || drop(write_atomically(&copy, &base.to_bytes())))
        });
        Ok(journal)
    }

    /// After a failure the file may end in a torn block, and must not be added to.
    pub fn append(&mut self, level: LevelDocument, is_saved: bool) -> io::Result<()> {
        let block = step_block(self.written.as_deref(), &level, is_saved);
        self.written = Some(level);
        self.file.write_all(block.as_bytes())
    }

    pub fn wait_for_base_copy(&mut self) {
        let _ = self.base_copier.take().map(JoinHandle::join);
    }

    pub fn remove(mut self) {
        self.wait_for_base_copy();
        drop(self.file);
        remove_files(&self.path);
    }
}

/// What cannot be removed is offered for recovery again, which loses nothing.
pub fn remove_files(journal: &Path) {
    let _ = fs::remove_file(journal);
    let _ = fs::remove_file(base_copy_of(journal));
}

/// So that a project can be moved between the crash and the recovery.
fn relative_to_project(saved: &Path, level: &Path) -> String {
    let level = resolved(level);
    level.strip_prefix(folder_of(&resolved(saved))).unwrap_or(&level).to_string_lossy().into_owned()
}
