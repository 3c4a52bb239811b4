//! The temporary file that new content is written to before it is renamed over the target.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::disk::{Access, Disk};
use super::path::folder_of;

const SUFFIX: &str = ".tmp";

/// An open temporary file. It is locked while it is open, which distinguishes it from a stale one that a crash left.
pub(super) struct Temporary<F> {
    path: PathBuf,
    file: F,
}

impl<F> Temporary<F> {
    /// Creates an empty temporary file in the folder of `target`, and any folders that are missing.
    pub fn create(disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<Self> {
        let folder = folder_of(target);
        create_folders(disk, folder)?;
        let path = folder.join(format!("{}{:016x}{SUFFIX}", prefix(target), disk.random()));
        Ok(Self { file: disk.create_new(&path)?, path })
    }

    /// Deletes the target's stale temporary files. Fails with `ResourceBusy` if another save has one locked.
    ///
    /// Every save creates its own temporary file before it calls this, so two saves of one target cannot both succeed
    /// here.
    pub fn remove_stale(&self, disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<()> {
        let folder = folder_of(target);
        let prefix = prefix(target);
        let is_temporary = |name: &OsStr| name.to_str().is_some_and(|n| n.starts_with(&prefix) && n.ends_with(SUFFIX));
        for name in disk.list(folder)?.into_iter().filter(|name| is_temporary(name)) {
            let other = folder.join(name);
            if other == self.path {
                continue;
            }
            match disk.is_locked(&other) {
                Ok(true) => return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program is saving it")),
                // A stale file that cannot be deleted is no reason to fail the save.
                Ok(false) => drop(disk.remove(&other)),
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Writes all of `bytes`. The permissions are set first, so that private content is never readable by others.
    pub fn fill(&mut self, disk: &mut impl Disk<File = F>, mut bytes: &[u8], access: Option<Access>) -> io::Result<()> {
        if let Some(access) = access {
            disk.set_access(&mut self.file, access)?;
        }
        while !bytes.is_empty() {
            match disk.write(&mut self.file, bytes) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(written) => bytes = &bytes[written..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn sync(&mut self, disk: &mut impl Disk<File = F>) -> io::Result<()> {
        disk.sync(&mut self.file)
    }

    pub fn rename(&self, disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<()> {
        disk.rename(&self.path, target)
    }

    /// Closes the file, after it has been renamed.
    pub fn close(self, disk: &mut impl Disk<File = F>) {
        disk.close(self.file);
    }

    /// Closes and deletes the file. If deleting fails, the next save removes it as stale.
    pub fn discard(self, disk: &mut impl Disk<File = F>) {
        disk.close(self.file);
        disk.remove(&self.path).ok();
    }
}

/// The start of the names of the target's temporary files. The target's name is hashed, because it may already be as
/// long as the file system allows.
fn prefix(target: &Path) -> String {
    format!(".jarvig-{:016x}-", xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// Turns "not found" into `None`.
pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Creates `folder` and its missing ancestors. The parent of each new folder is synced, or a power loss could remove
/// the new folder.
fn create_folders(disk: &mut impl Disk, folder: &Path) -> io::Result<()> {
    let mut missing = Vec::new();
    for ancestor in folder.ancestors().filter(|ancestor| ancestor.file_name().is_some()) {
        if if_present(disk.entry(ancestor))?.is_some() {
            // An empty folder may have been created by an earlier save that failed before it synced the parent.
            if disk.list(ancestor)?.is_empty() {
                disk.sync_folder(folder_of(ancestor))?;
            }
            break;
        }
        missing.push(ancestor);
    }
    for folder in missing.into_iter().rev() {
        match disk.create_folder(folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => disk.sync_folder(folder_of(folder))?,
        }
    }
    Ok(())
}
