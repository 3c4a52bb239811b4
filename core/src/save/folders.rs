//! Making folders, and making the names in them survive a power loss.

use std::io;
use std::path::Path;

use super::disk::{Disk, if_present, write_all};
use super::path::folder_of;
use super::temporary::Temporary;
use crate::format::text::printable_path;

/// Creates `folder` and its missing ancestors, and syncs the parent of each, or a power loss could remove it again.
///
/// Nothing is created if the folder `anchor` is missing. Someone has then moved or deleted it, and a file that was
/// written there would be where nobody looks.
pub fn create_folders(disk: &mut impl Disk, folder: &Path, anchor: Option<&Path>) -> io::Result<()> {
    let missing = missing_folders(disk, folder, anchor)?;
    if let Some(existing) = folder.ancestors().filter(|it| it.file_name().is_some()).nth(missing.len()) {
        // Its own name may be unsynced. An empty folder may be from a save that failed half way, and one within the
        // anchor from a journal whose flush has yet to come.
        let is_within_anchor = anchor.is_some_and(|anchor| folder_of(existing).starts_with(anchor));
        if disk.list(existing)?.is_empty() || (is_within_anchor && !missing.is_empty()) {
            sync_folder(disk, folder_of(existing))?;
        }
    }
    for folder in missing {
        create_folder(disk, folder)?;
        sync_folder(disk, folder_of(folder))?;
    }
    Ok(())
}

/// As [`create_folders`], for a thread that must not wait for the disk. The syncs are left to the caller.
pub fn create_folders_unsynced(disk: &mut impl Disk, folder: &Path, anchor: Option<&Path>) -> io::Result<()> {
    missing_folders(disk, folder, anchor)?.into_iter().try_for_each(|folder| create_folder(disk, folder))
}

/// Outermost first.
fn missing_folders<'a>(disk: &mut impl Disk, folder: &'a Path, anchor: Option<&Path>) -> io::Result<Vec<&'a Path>> {
    let mut missing = Vec::new();
    for ancestor in folder.ancestors().filter(|ancestor| ancestor.file_name().is_some()) {
        if if_present(disk.entry(ancestor))?.is_some() {
            break;
        }
        missing.insert(0, ancestor);
    }
    if let Some(anchor) = anchor.filter(|_| !missing.is_empty())
        && if_present(disk.entry(anchor))?.is_none()
    {
        let gone = format!("the folder {} has been moved, renamed or deleted", printable_path(anchor));
        return Err(io::Error::new(io::ErrorKind::NotFound, gone));
    }
    Ok(missing)
}

fn create_folder(disk: &mut impl Disk, folder: &Path) -> io::Result<()> {
    match disk.create_folder(folder) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

/// Syncs a folder, if its disk can.
///
/// Some network shares answer every sync of a folder with the error that a failing disk gives. What tells them apart
/// is that a share goes on to sync a new file there, and then refuses the folder again.
pub fn sync_folder(disk: &mut impl Disk, folder: &Path) -> io::Result<()> {
    let Err(error) = disk.sync_folder(folder) else { return Ok(()) };
    let is_passing = matches!(error.kind(), io::ErrorKind::ResourceBusy | io::ErrorKind::StorageFull);
    if !is_passing && syncs_a_file(disk, folder) && disk.sync_folder(folder).is_err() { Ok(()) } else { Err(error) }
}

fn syncs_a_file(disk: &mut impl Disk, folder: &Path) -> bool {
    let target = folder.join("probe");
    let Ok(mut probe) = Temporary::create(disk, &target) else { return false };
    // Another program's probe is no obstacle to this one.
    probe.remove_stale(disk, &target).ok();
    let synced =
        probe.with_access(disk, None).and_then(|file| write_all(disk, file, b"probe")).and_then(|()| probe.sync(disk));
    probe.discard(disk);
    synced.is_ok()
}

/// Names the folder in an error, for a file that the user did not ask for and would not think of.
pub fn blame_folder(folder: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write to {}: {cause}", printable_path(folder)))
}
