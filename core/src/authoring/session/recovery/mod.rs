//! Crash recovery: finding the journals that an editor left behind. `restore` replays one into a new session.
//!
//! A journal is deleted unasked only if it is sound, holds no work, and is certainly abandoned. Any other that no
//! running editor has locked is offered, with what is wrong with it.

mod restore;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::System;
use super::journal::format::VERSION;
use super::journal::replay::Contents;
use super::journal::{BASE_EXTENSION, EXTENSION, FOLDER, remove_files};
use crate::format::problem::Problem;
use crate::save::disk::{Disk, if_present};
use crate::save::path::{folder_of, has_extension};
use crate::save::{RealDisk, is_temporary, read_on};

/// Unsaved work that an editor left behind.
#[derive(Clone, Debug)]
pub struct Recovery<S = RealDisk> {
    system: S,
    /// The journal's file.
    pub journal: PathBuf,
    /// The level's name. `None` if the journal does not say, and so cannot be restored.
    pub name: Option<String>,
    /// The level's file. A level that was never saved has none.
    pub level: Option<PathBuf>,
    /// When the journal was last written.
    pub last_edited: SystemTime,
    /// Why some or all of the work cannot be restored.
    pub damage: Option<Problem>,
    /// The disk would not say whether the journal is locked, so its editor may still be running.
    pub may_be_in_use: bool,
}

impl Recovery {
    /// Lists the work that was left in a `Saved` folder, newest first.
    pub fn find(saved: &Path) -> Vec<Self> {
        Self::find_on(RealDisk, saved)
    }
}

impl<S: System> Recovery<S> {
    /// As [`find`](Recovery::find), on `system`.
    pub fn find_on(mut system: S, saved: &Path) -> Vec<Self> {
        let folder = saved.join(FOLDER);
        let names = system.list(&folder).unwrap_or_default();
        remove_litter(&mut system, &folder, &names);
        let journals = names.iter().map(|name| folder.join(name)).filter(|path| has_extension(path, EXTENSION));
        let mut found: Vec<Self> = journals.filter_map(|it| Self::of(system.clone(), it, folder_of(saved))).collect();
        found.sort_by_key(|recovery| std::cmp::Reverse(recovery.last_edited));
        found
    }

    /// Deletes the journal and its base copy, and so the work.
    pub fn discard(&self) {
        remove_files(&mut self.system.clone(), &self.journal);
    }

    /// `None` if a running editor has the journal locked, or if it holds no work.
    fn of(mut system: S, journal: PathBuf, root: &Path) -> Option<Self> {
        let may_be_in_use = match if_present(system.is_locked(&journal)) {
            Ok(Some(false)) => false,
            Ok(_) => return None,
            Err(_) => true,
        };
        let last_edited = system.metadata(&journal).map_or(SystemTime::UNIX_EPOCH, |metadata| metadata.modified);
        let bytes = read_on(&mut system, &journal);
        let mut found = Self { system, journal, name: None, level: None, last_edited, damage: None, may_be_in_use };
        let may_hold_work = match bytes {
            Ok(bytes) => !bytes.is_empty() && found.describe(&bytes, root),
            Err(cause) => {
                found.note_damage(format!("the journal cannot be read: {cause}"));
                true
            }
        };
        if !may_hold_work && !may_be_in_use {
            found.discard();
        }
        may_hold_work.then_some(found)
    }

    /// Fills in what the journal says, and returns whether it may hold work.
    fn describe(&mut self, bytes: &[u8], root: &Path) -> bool {
        let Some(contents) = Contents::parse(bytes) else {
            self.note_damage("the journal's first line, which names the level, is damaged".to_owned());
            return true;
        };
        let version = contents.head.format_version;
        if version > VERSION {
            self.note_damage(format!("the journal has format version {version}, and needs a newer JARVIG"));
            return true;
        }
        if let Some(damage) = contents.damage {
            let step = damage.after_steps + 1;
            self.note_damage(format!("step {step} of the journal, from line {}, is damaged or cut off", damage.line));
        }
        self.name = Some(contents.head.name.clone());
        self.level = contents.head.level.as_ref().map(|level| root.join(level));
        contents.may_hold_work()
    }

    fn note_damage(&mut self, message: String) {
        self.damage = Some(Problem::warning(message).in_file(&self.journal));
    }
}

/// Deletes what an editor that was killed while it copied a base has left.
fn remove_litter(disk: &mut impl Disk, folder: &Path, names: &[OsString]) {
    for name in names {
        let path = folder.join(name);
        let is_litter = if has_extension(&path, BASE_EXTENSION) {
            matches!(if_present(disk.entry(&path.with_extension(EXTENSION))), Ok(None))
        } else {
            is_temporary(&path) && matches!(disk.is_locked(&path), Ok(false))
        };
        if is_litter {
            disk.remove(&path).ok();
        }
    }
}
