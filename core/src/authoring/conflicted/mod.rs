//! A level or catalog that a merge left unfinished. The editor and `jarvig resolve` both settle its conflicts here.
//!
//! While the file is as the merge wrote it, and git's index holds its three versions, each choice repeats the merge
//! from those. So a choice can be changed later. Otherwise the file's own markers are all there is to go by, and
//! whatever else it holds is kept. [`source`] tells these cases apart, with the help of a [`ChoiceFile`].

mod choice_file;
mod origin;
mod source;

use std::path::{Path, PathBuf};

pub use choice_file::{ChoiceFile, Progress};
use origin::Operation;
use source::Source;
pub use source::State;

use super::git::Repository;
use super::merge::{Choices, Conflict, ConflictId, MarkedText, Mergeable, Merged, Side};
use crate::content::project::{Level, Project};
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::{Problem, Problems};
use crate::level::document::LevelDocument;
use crate::save::{Expected, Fingerprint, SaveOutcome, SaveRequest, cannot_read, read_file};

/// A file with conflicts, and the sides chosen so far.
pub struct ConflictedFile {
    path: PathBuf,
    on_disk: Fingerprint,
    source: Source,
    operation: Operation,
    /// The conflicts that no side has been chosen for.
    open: Vec<Conflict>,
}

impl ConflictedFile {
    /// Reads a file with conflict markers, ours or git's own. `None` if it has none. It writes nothing.
    ///
    /// Git's own markers may hold no real conflict. Then [`settle_all`](Self::settle_all) writes the merged file.
    pub fn open(path: &Path) -> Result<Option<Self>, Problems> {
        let bytes = read_file(path)?;
        if MarkedText::parse(&bytes).is_ok_and(|marked| marked.is_none()) {
            return Ok(None);
        }
        Self::of(path, &bytes, false)
    }

    /// Also opens a file that has no markers, if git lists it as unmerged. `anew` discards hand edits, if git's index
    /// still has the three versions.
    pub(crate) fn open_unmerged(path: &Path, anew: bool) -> Result<Option<Self>, Problems> {
        Self::of(path, &read_file(path)?, anew)
    }

    fn of(path: &Path, bytes: &[u8], anew: bool) -> Result<Option<Self>, Problems> {
        let in_git = Repository::unmerged_file(path);
        let operation = in_git.as_ref().map_or(Operation::Unknown, |(repository, _)| Operation::of(repository));
        let Some(source) = Source::find(path, bytes, in_git, anew).map_err(|it| it.in_file(path))? else {
            return Ok(None);
        };
        let mut open = source.pending.merge(&source.choices)?.conflicts;
        open.retain(|conflict| !conflict.chosen);
        Ok(Some(Self { path: path.to_owned(), on_disk: Fingerprint::of(bytes), source, operation, open }))
    }

    /// The conflicts that are still open. Settling one can end another, or bring a new one to light.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.open
    }

    /// Where a side came from, in words: "your branch". In a rebase, the user's own work is "theirs".
    pub fn origin(&self, side: Side) -> &'static str {
        self.operation.origin(side)
    }

    /// Whether the file still holds what was read or last saved.
    pub fn is_current(&self) -> bool {
        read_file(&self.path).is_ok_and(|bytes| Fingerprint::of(&bytes) == self.on_disk)
    }

    /// A level to open in place of the file, with our side of each open conflict. A session on it finds that the file
    /// has changed, so it watches the file and does not save over it.
    pub fn stand_in(&self) -> Result<Level, Problems> {
        let mut level = Level::new(self.preview(None)?, Project::find_for(&self.path)?);
        level.path = Some(self.path.clone());
        level.fingerprint = Some(Fingerprint::of(&level.document.to_bytes()));
        Ok(level)
    }

    /// The level with the choices so far, the given side of one conflict, and our side of the rest.
    ///
    /// It fails for a catalog, and if hand edits have made that side invalid.
    pub fn preview(&self, choice: Option<(ConflictId, Side)>) -> Result<LevelDocument, Problems> {
        let mut choices = self.choices().clone();
        choices.each.extend(choice);
        match self.merge(&choices)?.result {
            Mergeable::Level(level) => Ok(*level),
            Mergeable::Catalog(_) => Err(Problem::error("this is an asset catalog").in_file(&self.path).into()),
        }
    }

    /// Takes one side of an open conflict, and saves the file: with markers round the rest, or clean if none is left.
    ///
    /// After an error, such as a file that has changed on disk, nothing has been chosen.
    pub fn settle(&mut self, id: ConflictId, side: Side) -> Result<SaveOutcome, Problems> {
        if !self.open.iter().any(|conflict| conflict.id == id) {
            return Err(Problem::error(format!("there is no open conflict {id}")).in_file(&self.path).into());
        }
        let mut choices = self.choices().clone();
        choices.each.insert(id, side);
        self.save(&self.merge(&choices)?, choices)
    }

    /// Takes one side of every open conflict, and saves the file with no markers.
    pub fn settle_all(&mut self, side: Side) -> Result<SaveOutcome, Problems> {
        let choices = Choices { all: self.choices().all.or(Some(side)), ..self.choices().clone() };
        self.save(&self.merge(&choices)?, choices)
    }

    pub(crate) fn state(&self) -> State {
        self.source.state
    }

    /// Whether open conflicts are saved with markers. The driver of an earlier release left none, and that stays so.
    pub(crate) fn uses_markers(&self) -> bool {
        self.source.style.is_some()
    }

    pub(crate) fn choices(&self) -> &Choices {
        &self.source.choices
    }

    pub(crate) fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        self.source.pending.merge(choices)
    }

    /// Writes `merged`, which `choices` gave. The file that it replaces goes to `Saved/Backup`.
    pub(crate) fn save(&mut self, merged: &Merged<Mergeable>, choices: Choices) -> Result<SaveOutcome, Problems> {
        // A file that has been moved must not be made again where nobody looks.
        std::fs::metadata(&self.path).map_err(|cause| cannot_read(&self.path, &cause))?;
        let bytes = self.source.to_file(merged, &choices)?;
        let backup = SavedPaths::of(&self.path).backup();
        let outcome = save_merged(&merged.result, &bytes, &self.path, Expected::Content(self.on_disk), Some(&backup))?;
        self.on_disk = Fingerprint::of(&bytes);
        self.open = merged.conflicts.iter().filter(|conflict| !conflict.chosen).cloned().collect();
        self.source.record(choices);
        Ok(outcome)
    }
}

/// Saves `bytes`, which are `result` itself or that with markers, with the usual atomic save.
pub fn save_merged(
    result: &Mergeable,
    bytes: &[u8],
    path: &Path,
    expected: Expected,
    backup: Option<&Path>,
) -> Result<SaveOutcome, Problems> {
    let usual = match result {
        Mergeable::Level(_) => SaveRequest::copy_of_level(path, bytes),
        Mergeable::Catalog(_) => SaveRequest::file(path, bytes),
    };
    // Only the new bytes may have markers. An old level with markers is set aside, and pushes out no valid backup.
    let validate = |candidate: &[u8]| match MarkedText::parse(candidate) {
        Ok(Some(marked)) if candidate == bytes => (usual.validate)(marked.views.ours.as_bytes())
            .and_then(|()| (usual.validate)(marked.views.theirs.as_bytes())),
        _ => (usual.validate)(candidate),
    };
    Ok(SaveRequest { expected, backup, validate: &validate, ..usual }.run()?)
}
