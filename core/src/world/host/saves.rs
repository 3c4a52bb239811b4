//! A game's calls to save itself into the user's folder, and to go back to a saved game.

use std::path::PathBuf;

use super::HostRequest;
use crate::content::project::Level;
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::level::document::LevelDocument;
use crate::world::{RuntimeWorld, SaveFolder, SavedGame};

/// Where a world's saved games and its level lie. A world from `instantiate` has neither.
#[derive(Default)]
pub(crate) struct Places {
    pub saves: Option<SaveFolder>,
    /// The folder that the game's level paths are relative to.
    pub base_folder: Option<PathBuf>,
    /// The level's file, relative to that folder. It is empty if there is none.
    pub level: String,
}

impl RuntimeWorld {
    /// The folder of this game's saved games, to list or delete them. It is the user's own folder for the project,
    /// unless the host [chose another](crate::GameApplication::with_save_folder).
    pub fn save_folder(&self) -> Result<&SaveFolder, Problems> {
        let help = "put the level in a project, or give the host a folder, as the server's `--saves` does";
        let folder = self.host.places.saves.as_ref();
        folder.ok_or_else(|| Problem::error("this game has no folder for saved games").with_help(help).into())
    }

    /// Saves the world as it is now into a slot of the [`save_folder`](Self::save_folder), and waits for the disk.
    pub fn save_game(&self, slot: &str) -> Result<(), Problems> {
        self.save_folder()?.write(slot, &self.to_saved_game())
    }

    /// Asks to replace this world with a slot's saved game once this step has finished, whichever level it was saved in.
    /// [`Game::start`](crate::Game::start) is then called on the [restored](Self::is_restored) world.
    ///
    /// If the saved game is missing or damaged, or no longer fits its level, this gives the reason and the game goes on.
    pub fn request_saved_game(&mut self, slot: &str) -> Result<(), Problems> {
        let folder = self.save_folder()?;
        let saved = folder.read(slot)?;
        let level = match self.other_level_of(&saved) {
            Some(path) => {
                let level = Level::open_in(self.project().cloned(), &path)?;
                level.check_playable()?;
                level.document
            }
            None => LevelDocument::of(&self.origin),
        };
        // A trial, because once this world is dropped a refusal could only end the game.
        let path = folder.slot_path(slot)?;
        saved.restore(&level).map_err(|problems| problems.in_file(&path))?;
        self.set_request(HostRequest::Restore(saved));
        Ok(())
    }

    /// The file of a saved game's level, unless that is this world's level.
    pub(crate) fn other_level_of(&self, saved: &SavedGame) -> Option<PathBuf> {
        let Places { base_folder, level, .. } = &self.host.places;
        let path = relative_path::resolve(base_folder.as_ref()?, saved.level_path());
        // A level that was renamed keeps its UUID. So does a copy, which is another level.
        let was_renamed = saved.level_uuid() == self.level_uuid() && !path.exists();
        (!saved.level_path().is_empty() && saved.level_path() != level && !was_renamed).then_some(path)
    }

    pub(crate) fn set_places(&mut self, places: Places) {
        self.host.places = places;
    }
}
