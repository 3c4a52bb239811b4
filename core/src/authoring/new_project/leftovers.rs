//! Tells what an unfinished `Project::create` left in a folder from anyone's work.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use super::ProjectPaths;
use super::starter_level::is_starter_level;
use crate::content::project::{PROJECT_EXTENSION, ProjectSettings};
use crate::save::is_temporary;
use crate::save::path::{folder_of, has_extension};

/// Far more than any file of a new project. A larger file is someone's work, and is not read.
const MAX_LEFTOVER_BYTES: u64 = 1 << 20;

/// Whether an existing folder holds nothing but hidden files, and unchanged parts of a new project that has no project
/// file yet.
pub fn can_take_new_project(folder: &Path) -> io::Result<bool> {
    let paths = ProjectPaths::within(folder);
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let (hidden, mut pending): (Vec<_>, Vec<_>) = list(folder)?.into_iter().partition(is_hidden);
    // A project is named after its folder, so its file can be hidden too.
    if !pending.is_empty() && hidden.iter().any(|entry| has_extension(&entry.path(), PROJECT_EXTENSION)) {
        return Ok(false);
    }
    while let Some(entry) = pending.pop() {
        let path = entry.path();
        // This does not follow links. A new project has none.
        let metadata = entry.metadata()?;
        if metadata.is_dir() && is_project_folder(&paths, &path) {
            pending.extend(list(&path)?);
        } else if !metadata.is_file() || metadata.len() > MAX_LEFTOVER_BYTES || !is_leftover_file(&paths, &path)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn list(folder: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(folder)?.collect()
}

fn is_project_folder(paths: &ProjectPaths, path: &Path) -> bool {
    path == folder_of(&paths.settings) || paths.content_folders.iter().any(|folder| folder.starts_with(path))
}

fn is_leftover_file(paths: &ProjectPaths, path: &Path) -> io::Result<bool> {
    if path == paths.level {
        Ok(is_starter_level(&fs::read(path)?))
    } else if path == paths.settings {
        Ok(fs::read(path)? == ProjectSettings::walking().to_bytes())
    } else {
        Ok(is_temporary(path))
    }
}
