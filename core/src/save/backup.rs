//! Earlier versions of a level, kept under `Saved/Backup`.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{Access, Disk};
use super::temporary::{Temporary, if_present};
use crate::save::path::folder_of;

/// How many earlier versions of each level are kept.
pub const GENERATIONS: usize = 5;

/// Where a generation lies. The newest is number 0, and has the level's own name.
pub fn generation_path(newest: &Path, generation: usize) -> PathBuf {
    if generation == 0 { newest.to_owned() } else { newest.with_added_extension(generation.to_string()) }
}

/// Where the last damaged file that a save replaced lies. It is not one of the generations.
pub fn damaged_path(newest: &Path) -> PathBuf {
    newest.with_added_extension("damaged")
}

/// Makes `bytes` the newest generation, unless they are already: saving again and again pushes nothing out.
pub(super) fn add_generation(
    disk: &mut impl Disk,
    newest: &Path,
    bytes: &[u8],
    access: Option<Access>,
) -> io::Result<()> {
    if if_present(disk.read(newest))?.as_deref() == Some(bytes) {
        // The save that put it there may have failed before its own sync.
        return disk.sync_folder(folder_of(newest));
    }
    store(disk, newest, bytes, access, |disk| age_generations(disk, newest))
}

/// Keeps a file that is not a level. It may be someone's unfinished hand edit.
pub(super) fn set_aside(disk: &mut impl Disk, newest: &Path, bytes: &[u8], access: Option<Access>) -> io::Result<()> {
    store(disk, &damaged_path(newest), bytes, access, |_| Ok(()))
}

/// Writes a whole, synced copy, and only then calls `make_room` and gives the copy its name.
fn store<D: Disk>(
    disk: &mut D,
    path: &Path,
    bytes: &[u8],
    access: Option<Access>,
    make_room: impl FnOnce(&mut D) -> io::Result<()>,
) -> io::Result<()> {
    let mut copy = Temporary::create(disk, path)?;
    let placed = copy
        .clear_others(disk, path)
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

/// Frees the newest place. Moving stops at the first gap, so an interrupted save costs no extra generation.
fn age_generations(disk: &mut impl Disk, newest: &Path) -> io::Result<()> {
    let mut gap = 0;
    while gap < GENERATIONS - 1 && if_present(disk.entry(&generation_path(newest, gap)))?.is_some() {
        gap += 1;
    }
    for generation in (0..gap).rev() {
        disk.rename(&generation_path(newest, generation), &generation_path(newest, generation + 1))?;
    }
    Ok(())
}
