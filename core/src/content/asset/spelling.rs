//! Finding a file whose name is spelled another way on disk.
//!
//! Windows and macOS ignore case, and macOS ignores how an accent is encoded. A model made there must work everywhere.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Two names on disk that fit equally well.
pub(super) struct Ambiguous(pub [OsString; 2]);

/// The same for every spelling of a name.
pub(crate) fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// `relative` as the disk spells it below `folder`. A name that fits nothing stays as it is.
pub(super) fn on_disk(folder: &Path, relative: &Path) -> Result<PathBuf, Ambiguous> {
    let mut found = PathBuf::new();
    let mut names = relative.iter();
    for name in names.by_ref() {
        match name_in(&folder.join(&found), name)? {
            Some(spelled) => found.push(spelled),
            None => {
                found.push(name);
                break;
            }
        }
    }
    found.extend(names);
    Ok(found)
}

fn name_in(folder: &Path, name: &OsStr) -> Result<Option<OsString>, Ambiguous> {
    if folder.join(name).symlink_metadata().is_ok() {
        return Ok(Some(name.to_owned()));
    }
    let wanted = folded(&name.to_string_lossy());
    let present = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut matches: Vec<_> = present.filter(|name| name.to_str().is_some_and(|name| folded(name) == wanted)).collect();
    matches.sort();
    match &matches[..] {
        [one, other, ..] => Err(Ambiguous([one.clone(), other.clone()])),
        _ => Ok(matches.pop()),
    }
}
