//! The file system as a trait, with one method for each operation, so that tests can inject failures and crashes.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::content::Fingerprinter;
use super::request::Fingerprint;

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A regular file.
    File(Access),
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A device, a pipe or a socket.
    Special,
}

/// A file's permissions and owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Unix permission bits. On Windows, `0o444` for a read-only file and `0o666` for any other.
    pub mode: u32,
    /// The user id and the group id, on platforms that have them.
    pub owner: Option<(u32, u32)>,
}

impl Access {
    /// Whether no write bit is set. A save then refuses to replace the file, even for an administrator.
    pub fn is_read_only(self) -> bool {
        self.mode & 0o222 == 0
    }
}

/// What can be known of a file without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata {
    /// The size in bytes.
    pub length: u64,
    /// When it was last written.
    pub modified: SystemTime,
}

/// Takes the next piece of a file, and may use the disk.
pub type OnPiece<'a, D> = dyn FnMut(&mut D, &[u8]) -> io::Result<()> + 'a;

/// The operations that a save and a journal need from the operating system.
///
/// An error of the kind [`io::ErrorKind::ResourceBusy`] means that another program has the file locked, so the save may
/// retry.
pub trait Disk {
    /// A file that is open for writing.
    type File;

    /// The type of the entry at `path`. If the entry is a link, it is not followed.
    fn entry(&mut self, path: &Path) -> io::Result<Entry>;
    /// The size and age of the file that `path` leads to.
    fn metadata(&mut self, path: &Path) -> io::Result<Metadata>;
    /// Where a link points.
    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf>;
    /// Reads a whole file.
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>>;
    /// Reads a file from start to end, and calls `each` with every piece. A real disk holds only one at a time.
    fn read_pieces(&mut self, path: &Path, each: &mut OnPiece<Self>) -> io::Result<()> {
        let bytes = self.read(path)?;
        each(self, &bytes)
    }
    /// Appends the file at `from` to an open file, and returns the fingerprint of what it appended. The outer error is
    /// from writing, and the inner one from reading.
    fn copy(&mut self, from: &Path, to: &mut Self::File) -> io::Result<io::Result<Fingerprint>> {
        let mut copied = Fingerprinter::default();
        let mut has_write_failed = false;
        let outcome = self.read_pieces(from, &mut |disk, piece| {
            copied.add(piece);
            write_all(disk, to, piece).inspect_err(|_| has_write_failed = true)
        });
        match outcome {
            Err(cause) if has_write_failed => Err(cause),
            read => Ok(read.map(|()| copied.finish())),
        }
    }
    /// The names in a folder.
    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>>;
    /// Checks for write permission, by opening the file for writing and closing it unchanged.
    fn probe_write(&mut self, path: &Path) -> io::Result<()>;
    /// Creates one folder, whose parent must exist.
    fn create_folder(&mut self, path: &Path) -> io::Result<()>;
    /// Creates a file that must not exist yet, and locks it until it is closed or the process dies.
    fn create_new(&mut self, path: &Path) -> io::Result<Self::File>;
    /// Whether a running process has the lock that [`create_new`](Self::create_new) takes. An error of the kind
    /// [`io::ErrorKind::Unsupported`] means that the file opened, but its disk would not say.
    fn is_locked(&mut self, path: &Path) -> io::Result<bool>;
    /// A second handle to an open file, for another thread. Drop it when done: closing it would end the lock.
    fn duplicate(&mut self, file: &Self::File) -> io::Result<Self::File>;
    /// Sets a file's mode and, if the user is permitted to, its owner.
    fn set_access(&mut self, file: &mut Self::File, access: Access) -> io::Result<()>;
    /// Appends some or all of `bytes`, and returns how many it wrote.
    fn write(&mut self, file: &mut Self::File, bytes: &[u8]) -> io::Result<usize>;
    /// Makes the file's content survive a power loss.
    fn sync(&mut self, file: &mut Self::File) -> io::Result<()>;
    /// Closes a file, and ends its lock.
    fn close(&mut self, file: Self::File);
    /// Renames a file, atomically replacing any file at `to`.
    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()>;
    /// Deletes a file.
    fn remove(&mut self, path: &Path) -> io::Result<()>;
    /// Makes the names in a folder survive a power loss.
    fn sync_folder(&mut self, folder: &Path) -> io::Result<()>;
    /// Blocks the thread, between retries.
    fn sleep(&mut self, time: Duration);
    /// A random number, for the names of temporary files and for the jitter of retries.
    fn random(&mut self) -> u64;
}

/// The fingerprint of a file's content.
pub fn fingerprint_of(disk: &mut impl Disk, path: &Path) -> io::Result<Fingerprint> {
    let mut content = Fingerprinter::default();
    disk.read_pieces(path, &mut |_, piece| {
        content.add(piece);
        Ok(())
    })?;
    Ok(content.finish())
}

/// Appends all of `bytes`. After an error, some of them may have been written.
pub fn write_all<D: Disk + ?Sized>(disk: &mut D, file: &mut D::File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match disk.write(file, bytes) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => bytes = &bytes[written..],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
