//! The temporary file that new content is written to before it is renamed over the target.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::disk::{Access, Disk};
use super::path::folder_of;

const PREFIX: &str = ".jarvig-";
const SUFFIX: &str = ".tmp";

/// An open temporary file. It is locked while it is open, which distinguishes it from a stale one that a crash left.
pub(super) struct Temporary<F> {
    path: PathBuf,
    /// `None` once it has been closed for a disk that renames no open file.
    file: Option<F>,
}

impl<F> Temporary<F> {
    /// Creates an empty temporary file in the folder of `target`.
    pub fn create(disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<Self> {
        let path = folder_of(target).join(format!("{}{:016x}{SUFFIX}", prefix(target), disk.random()));
        Ok(Self { file: Some(disk.create_new(&path)?), path })
    }

    /// Deletes the target's stale temporary files. Fails with `ResourceBusy` if another save has one locked.
    ///
    /// Every save creates its own temporary file before it calls this, so two saves of one target cannot both succeed
    /// here.
    pub fn remove_stale(&self, disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<()> {
        let folder = folder_of(target);
        let prefix = prefix(target);
        let is_of_target =
            |name: &OsStr| is_temporary(name.as_ref()) && name.as_encoded_bytes().starts_with(prefix.as_bytes());
        for name in disk.list(folder)?.into_iter().filter(|name| is_of_target(name)) {
            let other = folder.join(name);
            if other == self.path {
                continue;
            }
            match disk.is_locked(&other) {
                Ok(true) => return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program is saving it")),
                Err(error) if error.kind() != io::ErrorKind::Unsupported => {}
                // On a disk without locks it may be a live save's. That save then fails, where it would have been
                // overwritten in silence. A file that cannot be deleted is no reason to fail this one.
                _ => drop(disk.remove(&other)),
            }
        }
        Ok(())
    }

    /// The file, to be filled. The permissions are set first, so that private content is never readable by others.
    pub fn with_access(&mut self, disk: &mut impl Disk<File = F>, access: Option<Access>) -> io::Result<&mut F> {
        let file = self.open_file()?;
        if let Some(access) = access {
            disk.set_access(file, access)?;
        }
        Ok(file)
    }

    pub fn sync(&mut self, disk: &mut impl Disk<File = F>) -> io::Result<()> {
        disk.sync(self.open_file()?)
    }

    /// A virtual machine's shared folder renames no open file, so a busy rename closes it for the retry. Another save
    /// may then take it for stale and delete it. That fails this save, and loses nothing.
    pub fn rename(&mut self, disk: &mut impl Disk<File = F>, target: &Path) -> io::Result<()> {
        let renamed = disk.rename(&self.path, target);
        if renamed.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ResourceBusy) && self.close(disk) {
            return disk.rename(&self.path, target);
        }
        renamed
    }

    /// Closes the file. Returns whether it was open.
    pub fn close(&mut self, disk: &mut impl Disk<File = F>) -> bool {
        self.file.take().map(|file| disk.close(file)).is_some()
    }

    /// Closes and deletes the file. If deleting fails, the next save removes it as stale.
    pub fn discard(mut self, disk: &mut impl Disk<File = F>) {
        self.close(disk);
        disk.remove(&self.path).ok();
    }

    fn open_file(&mut self) -> io::Result<&mut F> {
        self.file.as_mut().ok_or_else(|| io::Error::other("the temporary file is closed"))
    }
}

/// Whether this is the temporary file of some save. A save that is killed leaves one.
pub fn is_temporary(path: &Path) -> bool {
    path.file_name().and_then(OsStr::to_str).is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
}

/// The start of the names of the target's temporary files. The target's name is hashed, because it may already be as
/// long as the file system allows.
fn prefix(target: &Path) -> String {
    format!("{PREFIX}{:016x}-", xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes()))
}
