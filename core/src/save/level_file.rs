//! A level's place on disk, and what was last seen there.

use std::path::{Path, PathBuf};

use super::backup::{GENERATIONS, generation_path};
use super::outcome::{SaveError, SaveOutcome};
use super::paths::SavedPaths;
use super::request::{Expected, Fingerprint, SaveRequest};
use crate::document::envelope::read_file;
use crate::text::printable_path;
use crate::{Level, LevelDocument, Problems};

type SaveResult = Result<SaveOutcome, SaveError>;

/// The file that a level is saved to. It remembers what it read, so that it never overwrites someone else's work.
///
/// A save is atomic: whatever fails, and whenever the power goes, the file is wholly old or wholly new. The five
/// versions before it are kept under `Saved/Backup`.
///
/// ```
/// use jarvig_core::{LevelDocument, LevelFile, SaveError};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("Yard.jarviglevel");
/// LevelFile::new(&path).save(&LevelDocument::lit("Yard"))?;
///
/// let (mut file, level) = LevelFile::open(&path)?;
/// std::fs::write(&path, LevelDocument::new("Someone else's").to_bytes())?;
/// assert!(matches!(file.save(&level), Err(SaveError::ChangedOnDisk { .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LevelFile {
    path: PathBuf,
    saved: SavedPaths,
    expected: Expected,
}

impl LevelFile {
    /// A file that does not exist yet. If one does, [`save`](Self::save) refuses to replace it.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self::from_parts(path, SavedPaths::of(path), Expected::Nothing)
    }

    /// Reads a level, to be saved again later. It writes nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<(Self, LevelDocument), Problems> {
        Self::open_with_warnings(path.as_ref()).map(|(file, level, _)| (file, level))
    }

    pub(crate) fn open_with_warnings(path: &Path) -> Result<(Self, LevelDocument, Problems), Problems> {
        let bytes = read_file(path)?;
        let (level, warnings) =
            LevelDocument::parse_with_warnings(&bytes).map_err(|problems| pointing_to_backup(path, problems))?;
        Ok((
            Self { expected: Expected::Content(Fingerprint::of(&bytes)), ..Self::new(path) },
            level,
            warnings.in_file(path),
        ))
    }

    /// The file that `level` was read from, if any.
    pub fn of(level: &Level) -> Option<Self> {
        Some(Self { expected: Expected::Content(level.fingerprint?), ..Self::new(level.path.as_ref()?) })
    }

    /// Where the level is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Saves, unless the file has changed since it was read or last saved.
    pub fn save(&mut self, level: &LevelDocument) -> SaveResult {
        self.save_with(level, self.expected, |request| request.run())
    }

    /// Saves over whatever is there, which is backed up first.
    pub fn overwrite(&mut self, level: &LevelDocument) -> SaveResult {
        self.save_with(level, Expected::Anything, |request| request.run())
    }

    /// Writes a copy under `Saved/Autosaves`. The level itself is not touched.
    pub fn autosave(&self, level: &LevelDocument) -> SaveResult {
        self.autosave_with(level, |request| request.run())
    }

    /// Whether the file now holds something other than what was read or last saved. One that has gone does not.
    pub fn changed_on_disk(&self) -> bool {
        read_file(&self.path).is_ok_and(|bytes| Expected::Content(Fingerprint::of(&bytes)) != self.expected)
    }

    /// The most recent backup of this level that opens.
    pub fn newest_good_backup(&self) -> Option<PathBuf> {
        let newest = self.saved.backup();
        (0..GENERATIONS)
            .map(|generation| generation_path(&newest, generation))
            .find(|backup| read_file(backup).is_ok_and(|bytes| LevelDocument::parse(&bytes).is_ok()))
    }

    #[doc(hidden)]
    pub fn from_parts(path: &Path, saved: SavedPaths, expected: Expected) -> Self {
        Self { path: path.to_owned(), saved, expected }
    }

    #[doc(hidden)]
    pub fn saved_paths(&self) -> &SavedPaths {
        &self.saved
    }

    #[doc(hidden)]
    pub fn expected(&self) -> Expected {
        self.expected
    }

    /// Saves through `run`, which may use another disk or table.
    #[doc(hidden)]
    pub fn save_with(
        &mut self,
        level: &LevelDocument,
        expected: Expected,
        run: impl FnOnce(SaveRequest) -> SaveResult,
    ) -> SaveResult {
        let bytes = level.to_bytes();
        let outcome = run(SaveRequest::level(&self.path, &bytes, expected, &self.saved.backup()))?;
        self.expected = Expected::Content(Fingerprint::of(&bytes));
        Ok(outcome)
    }

    #[doc(hidden)]
    pub fn autosave_with(&self, level: &LevelDocument, run: impl FnOnce(SaveRequest) -> SaveResult) -> SaveResult {
        run(SaveRequest::copy_of_level(&self.saved.autosave(), &level.to_bytes()))
    }
}

/// Names the file in the problems of a level that will not open, and adds where its newest good backup is.
pub fn pointing_to_backup(path: &Path, problems: Problems) -> Problems {
    let mut problems: Vec<_> = problems.in_file(path).into_iter().collect();
    if let Some(last) = problems.iter_mut().rfind(|problem| problem.is_error())
        && let Some(backup) = LevelFile::new(path).newest_good_backup()
    {
        let advice = last.help.take().map(|help| help + "; ").unwrap_or_default();
        last.help = Some(format!("{advice}the newest good backup is {}", printable_path(&backup)));
    }
    problems.into_iter().collect()
}
