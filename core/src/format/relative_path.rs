//! The relative paths in a project's files. They must stay inside the project's folder on every operating system.

use std::path::{Path, PathBuf};

use crate::format::fields::FieldErrors;

const SLASHES: [char; 2] = ['/', '\\'];

/// Checks a path inside the project's folder. The error is the rest of a sentence about the path.
pub fn check(path: &str) -> Result<(), &'static str> {
    // Windows drops spaces at the end of a name, so `.. ` also names the parent folder.
    let is_parent = |part: &str| part.trim_end_matches(' ') == "..";
    if path.starts_with(SLASHES) || path.contains(':') {
        Err("must be relative to the project's folder: no leading slash, drive letter or colon")
    } else if path.split(SLASHES).any(is_parent) {
        Err("must stay inside the project's folder: no `..`")
    } else if path.contains('\0') {
        Err("must not hold a zero character")
    } else {
        Ok(())
    }
}

/// Adds an error for the field `key` if `path` fails [`check`].
pub fn check_field(key: &str, path: &str, errors: &mut FieldErrors) {
    if let Err(message) = check(path) {
        errors.add(key, message);
    }
}

/// Joins `relative`, written with either kind of slash, onto `folder`.
pub fn resolve(folder: &Path, relative: &str) -> PathBuf {
    relative.split(SLASHES).filter(|part| !part.is_empty()).fold(folder.to_owned(), |path, part| path.join(part))
}
