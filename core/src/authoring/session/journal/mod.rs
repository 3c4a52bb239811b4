//! The journal under `Saved/Journal`: an append-only log of the undo steps finished since the level was last saved.
//!
//! A [`Journal`] is one open log file. It starts from a version of the level's file, its base, and keeps a copy of that
//! beside it. [`format`](mod@format) writes the text, and [`replay`] reads it.
//!
//! Each step is handed to the operating system on the caller's thread, so a killed editor loses none. A flush, in the
//! background, makes the steps survive a power loss. The file is locked while its editor runs, so that a second editor
//! does not offer to recover it.

pub(super) mod format;
mod lists;
pub(super) mod replay;

use std::io;
use std::path::{Path, PathBuf};

use format::{Head, Mark, VERSION, head_block, step_block};

use super::System;
use crate::content::level_file::LevelFile;
use crate::content::level_text::LevelText;
use crate::level::document::LevelDocument;
use crate::level::slot::Slot;
use crate::limits;
use crate::save::disk::{Disk, if_present, write_all};
use crate::save::folders::{create_folders_unsynced, sync_folder};
use crate::save::path::folder_of;
use crate::save::{Content, Expected, SaveError, SaveOutcome, SaveRequest};
use crate::task::Task;

pub const FOLDER: &str = "Journal";
pub const EXTENSION: &str = "journal";
pub const BASE_EXTENSION: &str = "base";

/// Where a journal goes, and what it starts from.
pub struct Origin<'a> {
    /// The `Saved` folder.
    pub saved: &'a Path,
    /// See [`create_folders`](crate::save::folders::create_folders).
    pub anchor: Option<&'a Path>,
    /// The level's file and what it holds. An untitled level has neither.
    pub base: Option<(&'a LevelFile, &'a LevelDocument)>,
    /// What saves have put, or may yet put, in the file in place of the base.
    pub in_doubt: Vec<&'a LevelDocument>,
}

pub struct Journal<S: System> {
    system: S,
    path: PathBuf,
    file: S::File,
    /// How many bytes have been written. `None` after a failed write, which may have left a torn block.
    length: Option<u64>,
    /// The level as of the last block.
    written: Option<LevelDocument>,
    /// Whether a save has taken the level as of the last block.
    was_given_to_save: bool,
    base: Option<LevelDocument>,
    /// Whether a flush has put the copy of the base, and the journal's name, on the disk.
    is_established: bool,
}

/// The path of a journal's base copy. With that copy, the work can still be recovered and merged after a `git pull`.
pub fn base_copy_of(journal: &Path) -> PathBuf {
    journal.with_extension(BASE_EXTENSION)
}

impl<S: System> Journal<S> {
    /// Writes a journal that leads from its origin to `level`. A failure leaves none.
    pub fn create(mut system: S, origin: Origin, level: &LevelDocument) -> io::Result<Self> {
        let folder = origin.saved.join(FOLDER);
        create_folders_unsynced(&mut system, &folder, origin.anchor)?;
        let path = folder.join(format!("{:016x}.{EXTENSION}", system.random()));
        let file = system.create_new(&path)?;
        let base = origin.base.map(|(_, document)| document.clone());
        let written = base.clone();
        let mut journal = Self {
            system,
            path,
            file,
            length: Some(0),
            written,
            was_given_to_save: false,
            base,
            is_established: false,
        };

        let mut text = head_block(&head_of(&origin, level));
        for version in origin.in_doubt {
            text += &journal.next_block(version);
            journal.note_save_start();
        }
        text += &journal.next_block(level);
        match journal.write(&text) {
            Ok(()) => Ok(journal),
            Err(error) => {
                journal.remove();
                Err(error)
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends one step: what has changed since the last block. After a failure it must not be called again.
    pub fn append(&mut self, level: &LevelDocument) -> io::Result<()> {
        let block = self.next_block(level);
        self.write(&block)
    }

    /// The next step will say that a save took the level as it is now.
    pub fn note_save_start(&mut self) {
        self.was_given_to_save = true;
    }

    /// Starts to make all that has been written survive a power loss.
    pub fn flush(&mut self) -> io::Result<Task<io::Result<()>>> {
        let mut file = self.system.duplicate(&self.file)?;
        let first_time = (!self.is_established).then(|| (self.path.clone(), self.base.clone()));
        Ok(self.system.spawn("flushing the journal", move |system| {
            if let Some((path, base)) = first_time {
                establish(system, &path, base)?;
            }
            system.sync(&mut file)
        }))
    }

    pub fn note_flushed(&mut self) {
        self.is_established = true;
    }

    /// Whether a recovery would find all that has been written. The open file goes on taking steps after it has been
    /// deleted, moved or replaced, so only its path can tell.
    pub fn is_intact(&mut self) -> bool {
        let needs_base_copy = self.is_established && self.base.is_some();
        self.system.metadata(&self.path).is_ok_and(|found| Some(found.length) == self.length)
            && (!needs_base_copy || self.system.metadata(&base_copy_of(&self.path)).is_ok())
    }

    pub fn is_gone(&mut self) -> bool {
        matches!(if_present(self.system.metadata(&self.path)), Ok(None))
    }

    /// Deletes a journal whose work is safe elsewhere, or discarded. If it has moved with its project, its last block
    /// says so instead, and it is not offered for recovery there.
    pub fn supersede(mut self) {
        if self.length.is_some() && self.is_gone() {
            self.write(&format::empty_block(Mark::Saved)).ok();
        }
        self.remove();
    }

    /// Leaves the journal for a recovery to find.
    pub fn close(mut self) {
        self.system.close(self.file);
    }

    /// Deletes the journal and its base copy.
    pub fn remove(mut self) {
        self.system.close(self.file);
        remove_files(&mut self.system, &self.path);
    }

    fn next_block(&mut self, level: &LevelDocument) -> String {
        let mark = if std::mem::take(&mut self.was_given_to_save) { Mark::AfterSave } else { Mark::Unsaved };
        let before = self.written.replace(level.clone());
        step_block(before.as_deref(), level, mark)
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let length = self.length.take().map(|length| length + text.len() as u64);
        if length > Some(limits::FILE_BYTES) {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it would be too large to read back"));
        }
        write_all(&mut self.system, &mut self.file, text.as_bytes())?;
        self.length = length;
        Ok(())
    }
}

/// Writes the copy of the base, and syncs the names of the journal, its folder and `Saved`.
fn establish(disk: &mut impl Disk, journal: &Path, base: Option<LevelDocument>) -> io::Result<()> {
    let folder = folder_of(journal);
    if let Some(base) = base {
        let copy = base_copy_of(journal);
        let text = LevelText::unchecked(&base);
        let saved = SaveRequest { anchor: Some(folder), ..SaveRequest::of(&copy, Content::Pieces(&text)) }.run_on(disk);
        match saved {
            Ok(SaveOutcome::Saved) => {}
            Ok(SaveOutcome::Unsynced { cause }) | Err(SaveError::Disk { cause, .. }) => return Err(cause),
            Err(other) => return Err(io::Error::other(other)),
        }
        // The session does not wait for this before it deletes a journal.
        if if_present(disk.metadata(journal))?.is_none() {
            disk.remove(&copy).ok();
            return Err(io::Error::new(io::ErrorKind::NotFound, "the journal has been deleted"));
        }
    }
    let saved = folder_of(folder);
    [folder, saved, folder_of(saved)].into_iter().try_for_each(|folder| sync_folder(disk, folder))
}

/// Deletes a journal and then its base copy. Errors are ignored: a journal that remains is only offered again.
pub fn remove_files(disk: &mut impl Disk, journal: &Path) {
    if if_present(disk.remove(journal)).is_ok() {
        disk.remove(&base_copy_of(journal)).ok();
    }
}

fn head_of(origin: &Origin, level: &LevelDocument) -> Head {
    let mut head = Head {
        format_version: VERSION,
        name: level.name().to_owned(),
        level: None,
        base: None,
        empty_slots: Vec::new(),
    };
    if let Some((file, document)) = origin.base
        && let Expected::Content(fingerprint) = file.expected()
    {
        // The path is relative, because the project may be moved between the crash and the recovery.
        head.level = Some(file.saved_paths().level().to_string_lossy().into_owned());
        head.base = Some(format!("{:032x}", fingerprint.0));
        head.empty_slots = empty_slots(document);
    }
    head
}

fn empty_slots(level: &LevelDocument) -> Vec<u32> {
    let has_gaps = level.entity_count() < level.slot_count() as usize;
    if !has_gaps {
        return Vec::new();
    }
    level.slots().filter(|&slot| level.at_slot(slot).is_none()).map(Slot::number).collect()
}
