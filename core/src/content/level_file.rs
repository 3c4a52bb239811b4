//! Opening and saving a level's file, with detection of changes that other programs made to it.

use std::path::{Path, PathBuf};

use super::level_text::LevelText;
use super::project::Level;
use super::saved_paths::SavedPaths;
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::save::{
    Content, Expected, Fingerprint, GENERATIONS, Pieces, SaveError, SaveOutcome, SaveRequest, generation_path,
    read_file,
};

type SaveResult = Result<SaveOutcome, SaveError>;

// The documentation of `LevelFile` gives this number.
const _: () = assert!(GENERATIONS == 5);

/// The file that a level is saved to. It remembers what it last read or wrote, so that [`save`](Self::save) never
/// overwrites someone else's work.
///
/// A save is atomic: after any failure or power cut, the file is either wholly old or wholly new. The five previous
/// versions are kept under `Saved/Backup`.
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
    /// The content that was last read as a level, or saved.
    known_valid: Option<Fingerprint>,
}

impl LevelFile {
    /// A level file that does not exist yet. If there is a file at `path`, [`save`](Self::save) refuses to replace it.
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
            LevelDocument::parse_with_warnings(&bytes).map_err(|problems| with_backup_advice(path, problems))?;
        let file = Self::new(path).holding(Fingerprint::of(&bytes));
        Ok((file, level, warnings.in_file(path)))
    }

    /// The file that `level` was read from, if any.
    pub fn of(level: &Level) -> Option<Self> {
        let fingerprint = level.fingerprint?;
        let path = level.path.as_ref()?;
        Some(Self::new(path).holding(fingerprint))
    }

    /// The path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Saves, unless the file has changed since it was read or last saved, or its project's folder has gone since.
    pub fn save(&mut self, level: &LevelDocument) -> SaveResult {
        self.save_with(level, self.expected, |request| request.run())
    }

    /// Saves even if the file has changed on disk. The file's old content is backed up first.
    pub fn overwrite(&mut self, level: &LevelDocument) -> SaveResult {
        self.save_with(level, Expected::Anything, |request| request.run())
    }

    /// Writes a copy under `Saved/Autosaves`. The level itself is not touched.
    pub fn autosave(&self, level: &LevelDocument) -> SaveResult {
        self.autosave_with(level, |request| request.run())
    }

    /// Whether the file's content differs from what was read or last saved. False if the file is missing or unreadable.
    pub fn changed_on_disk(&self) -> bool {
        read_file(&self.path).is_ok_and(|bytes| Expected::Content(Fingerprint::of(&bytes)) != self.expected)
    }

    /// The path of this level's most recent backup that is a valid level.
    pub fn newest_good_backup(&self) -> Option<PathBuf> {
        let newest = self.saved.backup();
        (0..GENERATIONS)
            .map(|generation| generation_path(&newest, generation))
            .find(|backup| read_file(backup).is_ok_and(|bytes| LevelDocument::parse(&bytes).is_ok()))
    }

    #[doc(hidden)]
    pub fn from_parts(path: &Path, saved: SavedPaths, expected: Expected) -> Self {
        Self { path: path.to_owned(), saved, expected, known_valid: None }
    }

    /// The same file, which has been found to hold a valid level with this fingerprint.
    pub(crate) fn holding(self, level: Fingerprint) -> Self {
        Self { expected: Expected::Content(level), known_valid: Some(level), ..self }
    }

    #[doc(hidden)]
    pub fn saved_paths(&self) -> &SavedPaths {
        &self.saved
    }

    #[doc(hidden)]
    pub fn expected(&self) -> Expected {
        self.expected
    }

    /// Saves through the callback `run`, so that tests can supply another disk or transition table.
    #[doc(hidden)]
    pub fn save_with(
        &mut self,
        level: &LevelDocument,
        expected: Expected,
        run: impl FnOnce(SaveRequest) -> SaveResult,
    ) -> SaveResult {
        let text = text_to_save(level, &self.path)?;
        let backup = self.saved.backup();
        let outcome = run(SaveRequest { expected, backup: Some(&backup), ..self.request(&self.path, &text) })?;
        self.expected = Expected::Content(text.fingerprint());
        self.known_valid = Some(text.fingerprint());
        Ok(outcome)
    }

    #[doc(hidden)]
    pub fn autosave_with(&self, level: &LevelDocument, run: impl FnOnce(SaveRequest) -> SaveResult) -> SaveResult {
        let path = self.saved.autosave();
        run(self.request(&path, &text_to_save(level, &path)?))
    }

    fn request<'a>(&'a self, path: &'a Path, text: &'a LevelText) -> SaveRequest<'a> {
        let request = SaveRequest::of(path, Content::Pieces(text));
        SaveRequest { validate: &validate_level, known_valid: self.known_valid, anchor: self.anchor(), ..request }
    }

    /// A file that has been read or written had a project folder, which a save must not make again if it has moved.
    fn anchor(&self) -> Option<&Path> {
        matches!(self.expected, Expected::Content(_)).then(|| self.saved.root())
    }
}

fn text_to_save<'a>(level: &'a LevelDocument, path: &Path) -> Result<LevelText<'a>, SaveError> {
    LevelText::of(level)
        .map_err(|problems| SaveError::Invalid { path: path.to_owned(), problems: problems.in_file(path) })
}

/// Adds the path to the problems of a level that failed to open, and points the last error to the newest good backup.
pub fn with_backup_advice(path: &Path, problems: Problems) -> Problems {
    let mut problems: Vec<_> = problems.in_file(path).into_iter().collect();
    if let Some(last) = problems.iter_mut().rfind(|problem| problem.is_error())
        && let Some(backup) = LevelFile::new(path).newest_good_backup()
    {
        let advice = last.help.take().map(|help| help + "; ").unwrap_or_default();
        last.help = Some(format!("{advice}the newest good backup is {}", printable_path(&backup)));
    }
    problems.into_iter().collect()
}

impl LevelDocument {
    /// Reads a level file without its project. [`Level::open`] also finds the project.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problems> {
        let path = path.as_ref();
        Self::parse(&read_file(path)?).map_err(|problems| with_backup_advice(path, problems))
    }
}

impl<'a> SaveRequest<'a> {
    /// A request to save a level's text with no backup, such as the result of a merge.
    pub fn copy_of_level(path: &'a Path, bytes: &'a [u8]) -> Self {
        Self { validate: &validate_level, ..Self::file(path, bytes) }
    }
}

fn validate_level(bytes: &[u8]) -> Result<(), Problems> {
    LevelDocument::parse(bytes).map(drop)
}
