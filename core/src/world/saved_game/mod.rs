//! Saved games: the difference between a runtime world and its level.
//!
//! `capture` finds that difference field by field, and `restore` applies it to a new world of the same level. Both use
//! `patch` for nested fields. `file` is its format, and `folder` keeps the files in the user's own folder.
//!
//! A saved game holds only what changed, so it cannot become a level, and nothing here can reach a document.

mod capture;
mod file;
mod folder;
mod patch;
mod restore;

use std::sync::Arc;

use file::SaveFile;
pub use folder::SaveFolder;

use super::RuntimeWorld;
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;

/// The state of a [`RuntimeWorld`], as its difference from the level. Clones are cheap.
///
/// It holds the tick, the random numbers, the players, and every entity that was spawned, destroyed or changed, with
/// its velocity and the game's components. It does not hold what a game keeps in its own struct, so keep a score in a component.
///
/// ```
/// use jarvig_core::{LevelDocument, SavedGame};
///
/// let level = LevelDocument::lit("Yard");
/// let mut world = level.instantiate();
/// let sun = world.named("Sun").next().unwrap().handle();
/// world.destroy(sun)?;
/// let bytes = world.to_saved_game().to_bytes();
///
/// let restored = SavedGame::parse(&bytes)?.restore(&level)?;
/// assert!(restored.named("Sun").next().is_none());
/// assert_eq!(restored.state_hash(), world.state_hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SavedGame(Arc<SaveFile>);

// It was taken from a world or a file, and neither can hold a NaN.
impl Eq for SavedGame {}

impl SavedGame {
    /// Parses a saved game's file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        SaveFile::parse(bytes).map(|file| Self(Arc::new(file)))
    }

    /// The file's content.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The name of the level that it was saved in.
    pub fn level_name(&self) -> &str {
        &self.0.level_name
    }

    /// How many steps its world had finished.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// A new world of `level`, in the saved state.
    ///
    /// The level may have been edited since: what the game did not change follows the level. It fails, with the reason,
    /// if this is another level, or one that has lost an entity or a component that the game changed.
    pub fn restore(&self, level: &LevelDocument) -> Result<RuntimeWorld, Problems> {
        let mut world = level.instantiate();
        self.restore_into(&mut world)?;
        Ok(world)
    }

    pub(crate) fn level_path(&self) -> &str {
        &self.0.level
    }

    pub(crate) fn level_uuid(&self) -> uuid::Uuid {
        self.0.level_uuid
    }

    /// `world` must be new. After an error it is of no use.
    pub(crate) fn restore_into(&self, world: &mut RuntimeWorld) -> Result<(), Problems> {
        restore::restore(&self.0, world)
    }
}

impl RuntimeWorld {
    /// The world's state. The cost is proportional to how much differs from the level.
    pub fn to_saved_game(&self) -> SavedGame {
        SavedGame(Arc::new(capture::capture(self)))
    }

    /// Whether this world was made from a saved game. If so, what [`Game::start`](crate::Game::start) spawned in the
    /// first world is here already.
    pub fn is_restored(&self) -> bool {
        self.restored
    }
}
