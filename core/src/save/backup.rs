//! Rotating backups: the earlier versions of a saved file, called generations. A level's are under `Saved/Backup`.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{Access, Disk, fingerprint_of, if_present};
use super::folders::{blame_folder, create_folders, sync_folder};
use super::path::folder_of;
use super::request::Fingerprint;
use super::temporary::Temporary;

/// How many earlier versions of each level are kept.
pub const GENERATIONS: usize = 5;

/// The path of a generation. Generation 0 is `newest` itself, and older ones add `.1`, `.2` and so on.
pub fn generation_path(newest: &Path, generation: usize) -> PathBuf {
    if generation == 0 { newest.to_owned() } else { newest.with_added_extension(generation.to_string()) }
}

/// The path that keeps the last invalid file that a save replaced. It is not one of the generations.
pub fn damaged_path(newest: &Path) -> PathBuf {
    newest.with_added_extension("damaged")
}

/// The version that a save is about to replace, and where its backups go.
pub(super) struct Previous<'a> {
    /// The file that held it when it was compared.
    pub file: &'a Path,
    pub fingerprint: Fingerprint,
    pub access: Option<Access>,
    /// The path of generation 0.
    pub newest: &'a Path,
    /// See [`create_folders`].
    pub anchor: Option<&'a Path>,
}

/// Each method returns false, and stores nothing, if the file no longer holds this version.
impl Previous<'_> {
    /// Stores it as the newest generation, unless that holds it already. So saving the same content repeatedly does
    /// not push out older backups.
    pub fn add_generation(&self, disk: &mut impl Disk) -> io::Result<bool> {
        let stored = match if_present(fingerprint_of(disk, self.newest)) {
            // The save that stored this generation may have failed before it synced the folder.
            Ok(Some(newest)) if newest == self.fingerprint => {
                sync_folder(disk, folder_of(self.newest)).map(|()| Ok(true))
            }
            Ok(_) => self.store(disk, self.newest, |disk| rotate_generations(disk, self.newest)),
            Err(error) => Err(error),
        };
        stored.map_err(|cause| blame_folder(folder_of(self.newest), cause))?
    }

    /// Stores an invalid file at [`damaged_path`]. It may be someone's unfinished edit from a text editor.
    pub fn set_aside(&self, disk: &mut impl Disk) -> io::Result<bool> {
        let stored = self.store(disk, &damaged_path(self.newest), |_| Ok(()));
        stored.map_err(|cause| blame_folder(folder_of(self.newest), cause))?
    }

    /// Writes and syncs a temporary copy, then calls `make_room`, then renames the copy to `path`. The inner error is
    /// from reading the version, which is no fault of the backups' folder.
    fn store<D: Disk>(
        &self,
        disk: &mut D,
        path: &Path,
        make_room: impl FnOnce(&mut D) -> io::Result<()>,
    ) -> io::Result<io::Result<bool>> {
        create_folders(disk, folder_of(path), self.anchor)?;
        let mut copy = Temporary::create(disk, path)?;
        let place = || {
            copy.remove_stale(disk, path)?;
            let file = copy.with_access(disk, self.access)?;
            match if_present(disk.copy(self.file, file)?) {
                Ok(Some(copied)) if copied == self.fingerprint => {}
                read => return Ok(read.map(|_| false)),
            }
            copy.sync(disk)?;
            make_room(disk)?;
            copy.rename(disk, path).map(|()| Ok(true))
        };
        let placed = place();
        if !matches!(placed, Ok(Ok(true))) {
            copy.discard(disk);
            return placed;
        }
        copy.close(disk);
        sync_folder(disk, folder_of(path)).map(|()| Ok(true))
    }
}

/// Frees generation 0 by renaming each generation to the next older one.
///
/// Rotation stops at the first missing generation, so the gap that an interrupted save left does not cost a second
/// backup.
fn rotate_generations(disk: &mut impl Disk, newest: &Path) -> io::Result<()> {
    let mut gap = 0;
    while gap < GENERATIONS - 1 && if_present(disk.entry(&generation_path(newest, gap)))?.is_some() {
        gap += 1;
    }
    for generation in (0..gap).rev() {
        disk.rename(&generation_path(newest, generation), &generation_path(newest, generation + 1))?;
    }
    Ok(())
}
