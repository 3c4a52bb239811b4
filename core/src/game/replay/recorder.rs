//! Writes a recording as the run goes.

use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::format::{FORMAT_VERSION, Header, LevelId, SCHEMA};
use super::reader::Reader;
use super::saves::slot_actions;
use super::witness::Witness;
use crate::format::problem::{Problem, Problems};
use crate::game::action::{Action, ActionError, Outcome};
use crate::game::application::lifecycle::LifecycleEvent;
use crate::game::application::{Game, GameApplication, LifecycleError, Refusal};
use crate::world::SaveFolder;

/// A recording that is being written.
pub struct Recorder {
    path: PathBuf,
    file: File,
    witness: Witness,
    save_folder: Option<SaveFolder>,
}

impl Recorder {
    /// Begins the recording of an application that has loaded a level, and is about to start.
    ///
    /// It replaces an earlier recording at `path`, and refuses any other file that is not empty.
    pub fn begin(path: &Path, application: &mut GameApplication<impl Game>) -> Result<Self, Problems> {
        let refuse = |refusal: Refusal| cannot_write(path, &io::Error::other(refusal));
        application.allows(LifecycleEvent::Start).map_err(refuse)?;
        let level = application.level().ok_or_else(|| refuse(Refusal::NoLevel))?;
        let file = claim(path).map_err(|cause| cannot_write(path, &cause))?;
        let witness = Witness::new(level, application.clock().steps());
        let level = LevelId::of(&level.document);
        let seed = application.begin_run();
        let mut recorder = Self { path: path.to_owned(), file, witness, save_folder: None };
        recorder.write(&Header { schema: SCHEMA.to_owned(), format_version: FORMAT_VERSION, seed, level })?;
        recorder.record_saved_games(application)?;
        Ok(recorder)
    }

    /// Records the folder of saved games and what it holds, if it is not the one that was last recorded.
    fn record_saved_games(&mut self, application: &GameApplication<impl Game>) -> Result<(), Problems> {
        let folder = application.save_folder();
        if folder == self.save_folder {
            return Ok(());
        }
        self.save_folder.clone_from(&folder);
        self.record(&Action::SaveFolder { exists: folder.is_some() }, &Ok(None), application)?;
        let Some(folder) = folder else { return Ok(()) };
        // If they cannot be listed, the game cannot read them either.
        let slots = folder.slots().unwrap_or_default();
        let mut actions = slots.iter().flat_map(|slot| slot_actions(&folder, slot));
        actions.try_for_each(|action| self.record(&action, &Ok(None), application))
    }

    /// Records an action that has just been performed, unless it had no effect.
    pub fn record(
        &mut self,
        action: &Action,
        outcome: &Outcome,
        application: &GameApplication<impl Game>,
    ) -> Result<(), Problems> {
        let had_effect = match outcome {
            Ok(_) => true,
            Err(ActionError::Lifecycle(LifecycleError::Refused(_))) => false,
            // A start that fails may still have changed what the game keeps in its own struct.
            Err(_) => *action == Action::Start,
        };
        if !had_effect {
            return Ok(());
        }
        let line = self.witness.line(action, outcome, application);
        self.write(&line)?;
        if let Action::Load { .. } = action { self.record_saved_games(application) } else { Ok(()) }
    }

    /// Each line is one write with no buffer behind it, so a process that is killed loses no finished step.
    fn write(&mut self, line: &impl Serialize) -> Result<(), Problems> {
        let mut write = || {
            let mut text = serde_json::to_vec(line)?;
            text.push(b'\n');
            self.file.write_all(&text)
        };
        write().map_err(|cause| cannot_write(&self.path, &cause))
    }
}

/// Opens the file, empty, if nothing but a finished recording is lost by that.
fn claim(path: &Path) -> io::Result<File> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // A file system that has no locks gives another error, and must not stop the recording.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(io::Error::other("another run is recording to it"));
    }
    if file.metadata()?.len() > 0 && !Reader::is_recording(BufReader::new(&file)) {
        return Err(io::Error::other("the file exists and is not a recording, so it is left as it is"));
    }
    file.set_len(0)?;
    file.rewind()?;
    Ok(file)
}

fn cannot_write(path: &Path, cause: &io::Error) -> Problems {
    Problem::error(format!("cannot write the recording: {cause}")).in_file(path).into()
}
