//! The folder of one user's saved games for one project.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::SavedGame;
use super::file::check_size;
use crate::content::project::Project;
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::save::{read_file, write_atomically};

/// With this before it, no slot has a name that Windows keeps for a device.
const PREFIX: &str = "slot-";
const SUFFIX: &str = ".jarvigsave";
const MAX_SLOT_BYTES: usize = 100;

/// A folder of [`SavedGame`]s, each in a named *slot*.
///
/// A slot's name has letters, digits, spaces, `_` and `-`. Letter case does not matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveFolder(PathBuf);

impl SaveFolder {
    /// The user's own folder for this project: `jarvig/saves/` and the project's UUID, in the system's place for an
    /// application's data. `None` if the user has no home folder.
    pub fn of(project: &Project) -> Option<Self> {
        Some(Self(dirs::data_dir()?.join("jarvig").join("saves").join(project.file().project_uuid.to_string())))
    }

    /// Any other folder. It is made when a game is first saved.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Replaces a slot's saved game. After a crash or a power cut, the slot holds the old one or the new one, whole.
    pub fn write(&self, slot: &str, game: &SavedGame) -> Result<(), Problems> {
        let path = self.slot_path(slot)?;
        let bytes = game.to_bytes();
        check_size(bytes.len() as u64).map_err(|problems| problems.in_file(&path))?;
        write_atomically(&path, &bytes).map_err(|error| Problem::error(error.to_string()))?;
        Ok(())
    }

    /// The saved game in a slot.
    pub fn read(&self, slot: &str) -> Result<SavedGame, Problems> {
        let path = self.slot_path(slot)?;
        SavedGame::parse(&self.read_bytes(slot)?).map_err(|problems| problems.in_file(&path))
    }

    pub(crate) fn read_bytes(&self, slot: &str) -> Result<Vec<u8>, Problems> {
        let path = self.slot_path(slot)?;
        check_size(path.metadata().map_or(0, |it| it.len())).map_err(|problems| problems.in_file(&path))?;
        read_file(&path)
    }

    /// Empties a slot, unless it is empty already.
    pub fn delete(&self, slot: &str) -> Result<(), Problems> {
        let path = self.slot_path(slot)?;
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Problem::error(format!("cannot delete the saved game: {cause}")).in_file(&path).into())
            }
            _ => Ok(()),
        }
    }

    /// The slots that hold a saved game, in lower case and in order.
    pub fn slots(&self) -> Result<Vec<String>, Problems> {
        let entries = match std::fs::read_dir(&self.0).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed
                .map_err(|cause| Problem::error(format!("cannot list the saved games: {cause}")).in_file(&self.0))?,
        };
        let slot_of = |entry: &std::fs::DirEntry| {
            let slot = entry.file_name().to_str()?.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.to_owned();
            (self.slot_path(&slot).ok()? == entry.path()).then_some(slot)
        };
        let mut slots: Vec<String> = entries.iter().filter_map(slot_of).collect();
        slots.sort_unstable();
        Ok(slots)
    }

    pub(crate) fn slot_path(&self, slot: &str) -> Result<PathBuf, Problems> {
        let name = slot.to_lowercase();
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || " _-".contains(it));
        if name.is_empty() || name.len() > MAX_SLOT_BYTES || !is_plain {
            let problem = Problem::error(format!("a saved game cannot be called {}", quoted(slot)));
            let help = format!("use up to {MAX_SLOT_BYTES} letters, digits, spaces, `_` and `-`");
            return Err(problem.with_help(help).into());
        }
        Ok(self.0.join(format!("{PREFIX}{name}{SUFFIX}")))
    }
}
