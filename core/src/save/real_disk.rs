//! The [`Disk`] that real saves use, with the parts that differ between Unix and Windows.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::disk::{Access, Disk, Entry, Metadata, OnPiece};

/// A piece of this length stays in a core's own cache between being read and being used.
const PIECE_BYTES: usize = 256 << 10;

/// The operating system's file system.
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

    fn metadata(&mut self, path: &Path) -> io::Result<Metadata> {
        let metadata = fs::metadata(path)?;
        Ok(Metadata { length: metadata.len(), modified: metadata.modified()? })
    }

    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path).map_err(platform::map_lock_error)
    }

    fn read_pieces(&mut self, path: &Path, each: &mut OnPiece<Self>) -> io::Result<()> {
        let mut file = File::open(path).map_err(platform::map_lock_error)?;
        let mut piece = vec![0; PIECE_BYTES];
        loop {
            match file.read(&mut piece) {
                Ok(0) => return Ok(()),
                Ok(length) => each(self, &piece[..length])?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(platform::map_lock_error(error)),
            }
        }
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn probe_write(&mut self, path: &Path) -> io::Result<()> {
        OpenOptions::new().write(true).open(path).map(drop).map_err(platform::map_lock_error)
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

    fn is_locked(&mut self, path: &Path) -> io::Result<bool> {
        let file = File::open(path).map_err(platform::map_lock_error)?;
        // The lock is a shared one, because NFS gives an exclusive lock only to a handle that can write.
        match file.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(cause)) => Err(io::Error::new(io::ErrorKind::Unsupported, cause)),
        }
    }

    fn duplicate(&mut self, file: &File) -> io::Result<File> {
        file.try_clone()
    }

    fn set_access(&mut self, file: &mut File, access: Access) -> io::Result<()> {
        platform::set_access(file, access)
    }

    fn write(&mut self, file: &mut File, bytes: &[u8]) -> io::Result<usize> {
        file.write(bytes)
    }

    fn sync(&mut self, file: &mut File) -> io::Result<()> {
        sync_or_fall_back(|| file.sync_all(), || platform::plain_sync(file))
    }

    fn close(&mut self, file: File) {
        // A child that another thread is starting has a copy of the handle until it runs, and would keep the lock.
        file.unlock().ok();
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to).map_err(platform::map_rename_error)
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&mut self, folder: &Path) -> io::Result<()> {
        match self.sync(&mut platform::open_folder(folder)?) {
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

/// On macOS a full sync also empties the drive's cache, and network shares refuse it. A sync that was tried and failed
/// is not repeated: a second one can report success although the data is lost.
fn sync_or_fall_back(full: impl FnOnce() -> io::Result<()>, plain: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    match full() {
        Err(error) if platform::is_refusal(&error) => plain(),
        result => result,
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    use nix::errno::Errno;

    use super::Access;

    pub use self::map_lock_error as map_rename_error;

    /// Gives a locked file's error the kind `ResourceBusy`. `EBUSY` has it already, but shares mounted from Windows
    /// also report `ETXTBSY`.
    pub fn map_lock_error(error: io::Error) -> io::Error {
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
        if let Some((user, group)) = wanted.owner
            && wanted.owner != current.owner
        {
            // Only an administrator can change a file's owner. A member of its group can at least keep the group.
            fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group))).ok();
        }
        // A file system without modes refuses the call. There the two modes are equal, so the call is skipped.
        if current.mode == wanted.mode { Ok(()) } else { file.set_permissions(Permissions::from_mode(wanted.mode)) }
    }

    pub fn open_folder(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }

    /// Whether the file system does not know the call. On macOS the first two are different numbers.
    pub fn is_refusal(error: &io::Error) -> bool {
        let refusals = [Errno::ENOTSUP, Errno::EOPNOTSUPP, Errno::ENOTTY, Errno::EINVAL];
        error.raw_os_error().is_some_and(|code| refusals.contains(&Errno::from_raw(code)))
    }

    pub fn plain_sync(file: &File) -> io::Result<()> {
        Ok(nix::unistd::fsync(file)?)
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

    /// Gives a locked file's error the kind `ResourceBusy`.
    pub fn map_lock_error(error: io::Error) -> io::Error {
        match error.raw_os_error() {
            Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION) => io::Error::new(io::ErrorKind::ResourceBusy, error),
            _ => error,
        }
    }

    /// Also treats "access denied" as a lock. Windows reports that for a rename over a file that a virus scanner or an
    /// indexer has open.
    pub fn map_rename_error(error: io::Error) -> io::Error {
        match error.raw_os_error() {
            Some(ERROR_ACCESS_DENIED) => io::Error::new(io::ErrorKind::ResourceBusy, error),
            _ => map_lock_error(error),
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

    /// Opening a folder needs the flag, and flushing it needs write access.
    pub fn open_folder(folder: &Path) -> io::Result<File> {
        OpenOptions::new().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)
    }

    pub fn is_refusal(error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::Unsupported
    }

    pub fn plain_sync(file: &File) -> io::Result<()> {
        file.sync_data()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use nix::errno::Errno;

    use super::*;

    #[test]
    fn closing_ends_the_lock_although_a_copy_of_the_handle_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("held");
        let file = RealDisk.create_new(&path).unwrap();
        drop(RealDisk.duplicate(&file).unwrap());
        assert!(RealDisk.is_locked(&path).unwrap());

        let _copy = RealDisk.duplicate(&file).unwrap();
        RealDisk.close(file);
        assert!(!RealDisk.is_locked(&path).unwrap());
    }

    #[test]
    fn only_a_refused_full_sync_falls_back_to_a_plain_one() {
        let sync = |full: Errno, plain: Result<(), Errno>| {
            sync_or_fall_back(|| Err(full.into()), || Ok(plain?)).map_err(|error| error.raw_os_error())
        };
        assert_eq!(sync(Errno::ENOTSUP, Ok(())), Ok(()));
        assert_eq!(sync(Errno::ENOTTY, Ok(())), Ok(()));
        assert_eq!(sync(Errno::ENOTSUP, Err(Errno::ENOSPC)), Err(Some(Errno::ENOSPC as i32)));
        assert_eq!(sync(Errno::EIO, Ok(())), Err(Some(Errno::EIO as i32)));
    }
}
