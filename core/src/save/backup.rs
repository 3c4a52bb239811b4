//! Rotating backups: the earlier versions of a saved file, called generations. A level's are under `Saved/Backup`.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{Access, Disk};
use super::path::folder_of;
use super::temporary::{Temporary, if_present};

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

/// Stores `bytes` as the newest generation, unless it already holds them. So saving the same content repeatedly does
/// not push out older backups.
pub(super) fn add_generation(
    disk: &mut impl Disk,
    newest: &Path,
    bytes: &[u8],
    access: Option<Access>,
) -> io::Result<()> {
    if if_present(disk.read(newest))?.as_deref() == Some(bytes) {
        // The save that stored this generation may have failed before it synced the folder.
        return disk.sync_folder(folder_of(newest));
    }
    store(disk, newest, bytes, access, |disk| rotate_generations(disk, newest))
}

/// Stores an invalid file at [`damaged_path`]. It may be someone's unfinished edit from a text editor.
pub(super) fn set_aside(disk: &mut impl Disk, newest: &Path, bytes: &[u8], access: Option<Access>) -> io::Result<()> {
    store(disk, &damaged_path(newest), bytes, access, |_| Ok(()))
}

/// Writes and syncs a temporary copy, then calls `make_room`, then renames the copy to `path`.
fn store<D: Disk>(
    disk: &mut D,
    path: &Path,
    bytes: &[u8],
    access: Option<Access>,
    make_room: impl FnOnce(&mut D) -> io::Result<()>,
) -> io::Result<()> {
    let mut copy = Temporary::create(disk, path)?;
    let placed = copy
        .remove_stale(disk, path)
        .and_then(|()| copy.fill(disk, bytes, access))
        .and_then(|()| copy.sync(disk))
        .and_then(|()| make_room(disk))
        .and_then(|()| copy.rename(disk, path));
    if placed.is_err() {
        copy.discard(disk);
        return placed;
    }
    copy.close(disk);
    disk.sync_folder(folder_of(path))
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
