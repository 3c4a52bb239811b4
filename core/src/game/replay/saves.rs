//! Saved games in a recording. They are input to a run, so a recording holds those that the run began with.
//!
//! A replay keeps them in a temporary folder, and so never reads or overwrites the user's own.

use std::fs::File;
use std::io::Write;

use tempfile::TempDir;

use crate::format::json::decode;
use crate::format::problem::{Problem, Problems};
use crate::game::action::Action;
use crate::limits;
use crate::world::SaveFolder;

/// Escaping can make text six times as long, and it must still fit one line.
const PART_BYTES: usize = limits::RECORDING_LINE_BYTES as usize / 8;

/// The actions that put a slot's file back. A file that cannot be read comes back empty, which is refused too.
pub fn slot_actions(folder: &SaveFolder, slot: &str) -> Vec<Action> {
    let bytes = folder.read_bytes(slot).unwrap_or_default();
    let text = decode(&bytes).unwrap_or_default();
    let mut rest = &*text;
    let mut actions = Vec::new();
    while !rest.is_empty() || actions.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
        actions.push(Action::SavedGame { slot: slot.to_owned(), text: part.to_owned() });
        rest = after;
    }
    actions
}

/// The folder of a replay's saved games. At first it has none.
#[derive(Default)]
pub struct ReplaySaves(Option<TempDir>);

impl ReplaySaves {
    pub fn folder(&self) -> Option<SaveFolder> {
        self.0.as_ref().map(|folder| SaveFolder::at(folder.path()))
    }

    /// Does what an action says about saved games, if anything.
    pub fn follow(&mut self, action: &Action) -> Result<(), Problems> {
        match action {
            Action::SaveFolder { exists } => {
                self.0 = exists.then(|| TempDir::with_prefix("jarvig-replay-")).transpose().map_err(cannot_keep)?;
            }
            Action::SavedGame { slot, text } => {
                let folder = self.folder().ok_or_else(|| Problem::error("this saved game is in no folder"))?;
                let file = File::options().create(true).append(true).open(folder.slot_path(slot)?);
                file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(cannot_keep)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn cannot_keep(cause: std::io::Error) -> Problems {
    Problem::error(format!("cannot keep the replay's saved games in a temporary folder: {cause}")).into()
}
