//! The seam between a save and the operating system: one method for each system call.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What a name in a folder stands for.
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

/// Who may do what with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Unix permission bits. On Windows, `0o444` for a read-only file and `0o666` for any other.
    pub mode: u32,
    /// The user and the group, where the platform numbers them.
    pub owner: Option<(u32, u32)>,
}

impl Access {
    /// Whether nobody may write. This holds a save back even for an administrator.
    pub fn is_read_only(self) -> bool {
        self.mode & 0o222 == 0
    }
}

/// Everything that a save asks of the operating system.
///
/// An error of the kind [`io::ErrorKind::ResourceBusy`] means that another program holds the file for the moment.
pub trait Disk {
    /// A file that is open for writing.
    type File;

    /// What `path` is, without following a link at its end.
    fn entry(&mut self, path: &Path) -> io::Result<Entry>;
    /// Where a link points.
    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf>;
    /// The whole of a file.
    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>>;
    /// The names in a folder.
    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>>;
    /// Opens a file for writing and closes it unchanged, to learn whether that is allowed.
    fn probe_write(&mut self, path: &Path) -> io::Result<()>;
    /// Makes one folder, whose parent exists.
    fn create_folder(&mut self, path: &Path) -> io::Result<()>;
    /// Makes a file that does not exist yet, and holds it until it is closed or the process dies.
    fn create_new(&mut self, path: &Path) -> io::Result<Self::File>;
    /// Whether a living process holds the file.
    fn is_held(&mut self, path: &Path) -> io::Result<bool>;
    /// Gives a file its mode and, as far as the user may, its owner.
    fn set_access(&mut self, file: &mut Self::File, access: Access) -> io::Result<()>;
    /// Appends some of `bytes`, and says how many.
    fn write(&mut self, file: &mut Self::File, bytes: &[u8]) -> io::Result<usize>;
    /// Makes the file's content survive a power loss.
    fn sync(&mut self, file: &mut Self::File) -> io::Result<()>;
    /// Closes a file.
    fn close(&mut self, file: Self::File);
    /// Gives a file another name, replacing in one step any file that has it.
    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()>;
    /// Deletes a file.
    fn remove(&mut self, path: &Path) -> io::Result<()>;
    /// Makes the names in a folder survive a power loss.
    fn sync_folder(&mut self, folder: &Path) -> io::Result<()>;
    /// Lets time pass.
    fn sleep(&mut self, time: Duration);
    /// A number that no other save is likely to draw.
    fn random(&mut self) -> u64;
}

/// The machine's own file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct RealDisk;

impl Disk for RealDisk {
    type File = File;

    fn entry(&mut self, path: &Path) -> io::Result<Entry> {
        let metadata = fs::symlink_metadata(path)?;
        Ok(match metadata.file_type() {
            kind if kind.is_symlink() => Entry::Link,
            kind if kind.is_dir() => Entry::Folder,
            kind if kind.is_file() => Entry::File(platform::access(&metadata)),
            _ => Entry::Special,
        })
    }

    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path).map_err(platform::name_lock)
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn probe_write(&mut self, path: &Path) -> io::Result<()> {
        OpenOptions::new().write(true).open(path).map(drop).map_err(platform::name_lock)
    }

    fn create_folder(&mut self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn create_new(&mut self, path: &Path) -> io::Result<File> {
        let file = File::create_new(path)?;
        // Some network file systems have no locks. Saves there are still atomic, but do not wait for each other.
        file.lock().ok();
        Ok(file)
    }

    fn is_held(&mut self, path: &Path) -> io::Result<bool> {
        let file = File::open(path).map_err(platform::name_lock)?;
        Ok(matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn set_access(&mut self, file: &mut File, access: Access) -> io::Result<()> {
        platform::set_access(file, access)
    }

    fn write(&mut self, file: &mut File, bytes: &[u8]) -> io::Result<usize> {
        file.write(bytes)
    }

    fn sync(&mut self, file: &mut File) -> io::Result<()> {
        file.sync_all()
    }

    fn close(&mut self, file: File) {
        drop(file);
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to).map_err(platform::name_rename_lock)
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&mut self, folder: &Path) -> io::Result<()> {
        match platform::open_folder(folder)?.sync_all() {
            // A file system that cannot sync a folder at all offers nothing stronger than the rename.
            Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
            result => result,
        }
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }

    fn random(&mut self) -> u64 {
        let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
        high ^ low
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    use super::Access;

    pub use self::name_lock as name_rename_lock;

    /// `EBUSY` has the right kind already. Shares mounted from Windows also say `ETXTBSY`.
    pub fn name_lock(error: io::Error) -> io::Error {
        match error.kind() {
            io::ErrorKind::ExecutableFileBusy => io::Error::new(io::ErrorKind::ResourceBusy, error),
            _ => error,
        }
    }

    pub fn access(metadata: &Metadata) -> Access {
        Access { mode: metadata.mode() & 0o7777, owner: Some((metadata.uid(), metadata.gid())) }
    }

    pub fn set_access(file: &File, wanted: Access) -> io::Result<()> {
        let current = access(&file.metadata()?);
        if let Some((user, group)) = wanted.owner.filter(|_| wanted.owner != current.owner) {
            // Only an administrator can give a file away; a member of its group can at least keep that.
            fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group))).ok();
        }
        // File systems without modes refuse the call, and there the two are equal.
        if current.mode == wanted.mode { Ok(()) } else { file.set_permissions(Permissions::from_mode(wanted.mode)) }
    }

    pub fn open_folder(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;

    use super::Access;

    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const ERROR_LOCK_VIOLATION: i32 = 33;
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

    pub fn name_lock(error: io::Error) -> io::Error {
        match error.raw_os_error() {
            Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION) => io::Error::new(io::ErrorKind::ResourceBusy, error),
            _ => error,
        }
    }

    /// A rename over a file that a virus scanner or an indexer has open is "denied".
    pub fn name_rename_lock(error: io::Error) -> io::Error {
        match error.raw_os_error() {
            Some(ERROR_ACCESS_DENIED) => io::Error::new(io::ErrorKind::ResourceBusy, error),
            _ => name_lock(error),
        }
    }

    pub fn access(metadata: &Metadata) -> Access {
        Access { mode: if metadata.permissions().readonly() { 0o444 } else { 0o666 }, owner: None }
    }

    pub fn set_access(file: &File, wanted: Access) -> io::Result<()> {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(wanted.is_read_only());
        file.set_permissions(permissions)
    }

    /// The flag is what lets a folder be opened, and flushing it needs write access.
    pub fn open_folder(folder: &Path) -> io::Result<File> {
        OpenOptions::new().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)
    }
}
