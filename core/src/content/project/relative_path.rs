//! The relative paths in a project's files. They must stay inside the project's folder on every operating system.

use std::path::{Path, PathBuf};

use crate::format::fields::FieldErrors;

const SLASHES: [char; 2] = ['/', '\\'];

/// Adds an error for the field `key` if `path` is not a valid path inside the project's folder.
pub fn check(key: &str, path: &str, errors: &mut FieldErrors) {
    // Windows drops spaces at the end of a name, so `.. ` also names the parent folder.
    let is_parent = |part: &str| part.trim_end_matches(' ') == "..";
    if path.starts_with(SLASHES) || path.contains(':') {
        errors.add(key, "must be relative to the project's folder: no leading slash, drive letter or colon");
    } else if path.split(SLASHES).any(is_parent) {
        errors.add(key, "must stay inside the project's folder: no `..`");
    } else if path.contains('\0') {
        errors.add(key, "must not hold a zero character");
    }
}

/// Joins `relative`, written with either kind of slash, onto `folder`.
pub fn resolve(folder: &Path, relative: &str) -> PathBuf {
    relative.split(SLASHES).filter(|part| !part.is_empty()).fold(folder.to_owned(), |path, part| path.join(part))
}
