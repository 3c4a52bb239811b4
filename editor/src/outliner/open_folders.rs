//! Keeps which folders are open from one session to the next, in a file of each level's own under `Saved/Editor`.

use std::path::{Path, PathBuf};

use jarvig_core::internal::document::read_file;
use jarvig_core::internal::save::{SavedPaths, write_in_project};
use jarvig_core::serde_json::{self, Value, json};

use super::folding::Folding;
use super::rows::Node;

const KEY: &str = "open_folders";

#[derive(Default)]
pub struct OpenFolders {
    /// The folding's stamp and the level's file at the last call. `None` before the first.
    seen: Option<(u64, Option<PathBuf>)>,
    /// What that level's file of open folders holds.
    kept: Vec<u32>,
}

impl OpenFolders {
    /// The first call opens the folders that were open last time. A later one writes them if they have changed.
    pub fn sync(&mut self, level: Option<&Path>, folding: &mut Folding) {
        match &self.seen {
            None => {
                level.and_then(read).into_iter().flatten().for_each(|id| folding.set(Node::Folder(id), true));
                self.kept = folding.open_folders();
            }
            Some((stamp, seen)) if *stamp == folding.stamp && seen.as_deref() == level => return,
            Some((_, seen)) => {
                let open = folding.open_folders();
                let is_new_file = seen.as_deref() != level && !open.is_empty();
                if let Some(level) = level.filter(|_| open != self.kept || is_new_file) {
                    write(level, &open);
                }
                self.kept = open;
            }
        }
        self.seen = Some((folding.stamp, level.map(Path::to_owned)));
    }
}

fn file_of(level: &Path) -> PathBuf {
    SavedPaths::of(level).in_folder("Editor/Folders", "json")
}

/// The original engine keeps one list for a whole project, in `workspace.json`. A bad file is not worth an error.
fn read(level: &Path) -> Option<Vec<u32>> {
    let of_project = SavedPaths::of(level).folder().join("Editor/workspace.json");
    [file_of(level), of_project].iter().find_map(|path| {
        let mut file: Value = serde_json::from_slice(&read_file(path).ok()?).ok()?;
        serde_json::from_value(file.get_mut(KEY)?.take()).ok()
    })
}

fn write(level: &Path, open: &[u32]) {
    let text = format!("{}\n", json!({ KEY: open }));
    if let Some(folder) = level.parent()
        && let Err(error) = write_in_project(folder, &file_of(level), text.as_bytes())
    {
        tracing::warn!("The open folders could not be kept: {error}");
    }
}
