//! Reading a whole file, up to the size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::disk::Disk;
use crate::format::envelope::too_large;
use crate::format::problem::{Problem, Problems};
use crate::limits;

/// Reads a whole file. If it cannot be read or is larger than [`limits::FILE_BYTES`], the error includes its path.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Problems> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limits::FILE_BYTES {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // A pipe has no size to check beforehand.
        file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map(|_| Some(bytes))
    };
    match read() {
        Ok(Some(bytes)) if bytes.len() as u64 <= limits::FILE_BYTES => Ok(bytes),
        Ok(_) => Err(too_large().in_file(path).into()),
        Err(cause) => Err(cannot_read(path, &cause)),
    }
}

/// Reads a whole file through the disk seam, unless it is larger than [`limits::FILE_BYTES`].
pub fn read_on(disk: &mut impl Disk, path: &Path) -> io::Result<Vec<u8>> {
    if disk.metadata(path)?.length > limits::FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, too_large().message));
    }
    disk.read(path)
}

/// Whether a file that starts with these bytes is what Git LFS leaves in place of one that it has not fetched.
pub fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(b"version https://git-lfs")
}

/// As [`is_lfs_pointer`], for a regular file on disk.
pub fn is_lfs_file(path: &Path) -> bool {
    let mut start = [0; 32];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && is_lfs_pointer(&start)
}

/// The problem of a file that the disk would not give.
pub fn cannot_read(path: &Path, cause: &io::Error) -> Problems {
    Problem::error(format!("cannot read the file: {cause}")).in_file(path).into()
}
