//! The file that new content is written to before it takes its real name.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::disk::{Access, Disk};
use crate::save::path::folder_of;

const SUFFIX: &str = ".tmp";

/// An open temporary file. It is held while it is open, which tells it from one that a crash left behind.
pub(super) struct Temporary<F> {
    path: PathBuf,
    file: F,
}

impl<F> Temporary<F> {
    /// Makes an empty one beside `target`, and the folders that lead there.
    pub fn create(disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<Self> {
        let folder = folder_of(target);
        create_folders(disk, folder)?;
        let path = folder.join(format!("{}{:016x}{SUFFIX}", prefix(target), disk.random()));
        Ok(Self { file: disk.create_new(&path)?, path })
    }

    /// Deletes the target's abandoned temporary files, and is "busy" if another is in use.
    ///
    /// Every save makes its own file first and looks second, so two saves of one file cannot both pass.
    pub fn clear_others(&self, disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<()> {
        let (folder, prefix) = (folder_of(target), prefix(target));
        let is_temporary = |name: &OsStr| name.to_str().is_some_and(|n| n.starts_with(&prefix) && n.ends_with(SUFFIX));
        for name in disk.list(folder)?.into_iter().filter(|name| is_temporary(name)) {
            let other = folder.join(name);
            if other == self.path {
                continue;
            }
            match disk.is_held(&other) {
                Ok(true) => return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program is saving it")),
                // A leftover that cannot be cleared is untidy, but no reason to refuse someone's work.
                Ok(false) => drop(disk.remove(&other)),
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Writes all of `bytes`. Access comes first, so that private content is never open to others.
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

    /// Lets go of a file that has been renamed.
    pub fn close(self, disk: &mut impl Disk<File = F>) {
        disk.close(self.file);
    }

    /// Deletes it. If that fails, the next save clears it.
    pub fn discard(self, disk: &mut impl Disk<File = F>) {
        disk.close(self.file);
        disk.remove(&self.path).ok();
    }
}

/// The target's name is hashed, so that a name of the greatest legal length still has room.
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

/// A new folder is itself a name in its parent, so each is synced: otherwise a power loss could take it away.
fn create_folders(disk: &mut impl Disk, folder: &Path) -> io::Result<()> {
    let mut missing = Vec::new();
    for ancestor in folder.ancestors().filter(|ancestor| ancestor.file_name().is_some()) {
        if if_present(disk.entry(ancestor))?.is_some() {
            // An empty one may have been made by a save that then failed to sync it.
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
