//! Finds the levels and prefabs that `jarvig fmt --all` and `jarvig prefab sync` work on: those
//! anywhere in a project's folder.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::content::project::{LEVEL_EXTENSION, PREFAB_EXTENSION, PROJECT_EXTENSION, Project};
use crate::format::problem::{Problem, Problems};
use crate::save::path::has_extension;

/// Each of the project's levels and prefabs once, and an error for each folder that cannot be listed, sorted by path.
///
/// Hidden files, the folders of saved and rebuilt data, and other projects are left out. Links to folders are not
/// followed, since they can form a cycle, or lead anywhere. The content folder is searched even if it is one.
pub fn all_levels(project: &Project) -> Vec<Result<PathBuf, Problems>> {
    let skipped = [project.saved_folder(), project.intermediate_folder(), project.resolve("Intermediate")];
    let mut search = Search {
        root: real_path(project.folder()),
        skipped: skipped.iter().map(|folder| real_path(folder)).collect(),
        ..Search::default()
    };
    search.walk(project.folder());
    search.walk(&project.content_folder());
    // Links come last, so that a level with several names is listed under its own.
    search.links.sort();
    for link in std::mem::take(&mut search.links) {
        let target = real_path(&link);
        if !link.is_dir() && !search.skipped.iter().any(|folder| target.starts_with(folder)) {
            search.add_level(link);
        }
    }
    // If it is missing, reading it says so.
    search.add_level(project.startup_level());
    search.found.into_iter().map(|(path, outcome)| outcome.map(|()| path)).collect()
}

#[derive(Default)]
struct Search {
    /// This and the next two hold real paths, so that neither a link nor letter case disguises a file.
    root: PathBuf,
    skipped: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    /// The links that are named like levels.
    links: Vec<PathBuf>,
    found: BTreeMap<PathBuf, Result<(), Problems>>,
}

impl Search {
    fn walk(&mut self, top: &Path) {
        let mut folders = vec![top.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in self.entries_to_search(&folder) {
                let path = entry.path();
                let kind = entry.file_type();
                if kind.as_ref().is_ok_and(|kind| kind.is_dir()) {
                    if !self.skipped.contains(&real_path(&path)) {
                        folders.push(path);
                    }
                } else if has_extension(&path, LEVEL_EXTENSION) || has_extension(&path, PREFAB_EXTENSION) {
                    match kind {
                        Ok(kind) if kind.is_symlink() => self.links.push(path),
                        _ => self.add_level(path),
                    }
                }
            }
        }
    }

    /// The folder's visible entries. It has none if it was searched before, or is another project's.
    fn entries_to_search(&mut self, folder: &Path) -> Vec<DirEntry> {
        let real_folder = real_path(folder);
        let is_root = real_folder == self.root;
        if !self.seen.insert(real_folder) {
            return Vec::new();
        }
        let mut entries: Vec<DirEntry> = fs::read_dir(folder).and_then(Iterator::collect).unwrap_or_else(|cause| {
            if cause.kind() != io::ErrorKind::NotFound {
                self.add_error(folder, format!("cannot list the folder: {cause}"));
            }
            Vec::new()
        });
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let is_project_file = |path: PathBuf| has_extension(&path, PROJECT_EXTENSION) && path.is_file();
        if !is_root && entries.iter().map(DirEntry::path).any(is_project_file) {
            return Vec::new();
        }
        entries
    }

    fn add_level(&mut self, path: PathBuf) {
        if !self.seen.insert(real_path(&path)) {
            return;
        }
        // Reading a pipe or a device might never end.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            self.add_error(&path, "it is not a plain file");
        } else {
            self.found.insert(path, Ok(()));
        }
    }

    fn add_error(&mut self, path: &Path, message: impl Into<String>) {
        self.found.insert(path.to_owned(), Err(Problem::error(message).in_file(path).into()));
    }
}

/// The path with its links followed, or as it is if it leads nowhere.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
