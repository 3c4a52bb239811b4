//! The paths that a project's files hold, which must stay inside its folder on every system.

use std::path::{Path, PathBuf};

use crate::format::fields::FieldErrors;

const SLASHES: [char; 2] = ['/', '\\'];

pub fn check(key: &str, path: &str, errors: &mut FieldErrors) {
    // Windows drops spaces at the end of a name, so `.. ` climbs too.
    let climbs = |part: &str| part.trim_end_matches(' ') == "..";
    if path.starts_with(SLASHES) || path.contains(':') {
        errors.add(key, "must be relative to the project's folder: no leading slash, drive letter or colon");
    } else if path.split(SLASHES).any(climbs) {
        errors.add(key, "must stay inside the project's folder: no `..`");
    } else if path.contains('\0') {
        errors.add(key, "must not hold a zero character");
    }
}

pub fn resolve(folder: &Path, relative: &str) -> PathBuf {
    relative.split(SLASHES).filter(|part| !part.is_empty()).fold(folder.to_owned(), |path, part| path.join(part))
}
