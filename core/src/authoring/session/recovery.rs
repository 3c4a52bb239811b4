//! Crash recovery: finding the journals that an editor left behind, and replaying one into a new session.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::journal::format::{Contents, VERSION};
use super::journal::{EXTENSION, FOLDER, base_copy_of, remove_files};
use super::{OnDisk, Session, System};
use crate::content::level_file::LevelFile;
use crate::content::project::Level;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, HistoryPoint};
use crate::save::path::has_extension;
use crate::save::{Expected, Fingerprint, RealDisk, cannot_read, read_on};

/// Unsaved work that an editor left behind.
#[derive(Clone, Debug)]
pub struct Recovery<S = RealDisk> {
    system: S,
    journal: PathBuf,
    /// The level's name.
    pub name: String,
    /// The level's file. A level that was never saved has none.
    pub level: Option<PathBuf>,
    /// How many finished steps the journal holds.
    pub steps: usize,
    /// When the journal was last written.
    pub last_edited: SystemTime,
}

impl Recovery {
    /// Lists the recoverable work in a `Saved` folder, newest first. Journals that hold no unsaved work are deleted.
    pub fn find(saved: &Path) -> Vec<Self> {
        Self::find_on(RealDisk, saved)
    }
}

impl<S: System> Recovery<S> {
    /// As [`find`](Recovery::find), on `system`.
    pub fn find_on(mut system: S, saved: &Path) -> Vec<Self> {
        let entries = system.list(&saved.join(FOLDER)).into_iter().flatten();
        let journals = entries.map(|name| saved.join(FOLDER).join(name)).filter(|path| has_extension(path, EXTENSION));
        let mut found: Vec<Self> =
            journals.filter_map(|journal| Self::from_journal(system.clone(), journal, saved.parent()?)).collect();
        found.sort_by_key(|recovery| std::cmp::Reverse(recovery.last_edited));
        found
    }

    /// `None` if a running editor has the journal locked, or if it is unreadable, too new, or holds no unsaved work.
    fn from_journal(mut system: S, journal: PathBuf, root: &Path) -> Option<Self> {
        if system.is_locked(&journal).ok()? {
            return None;
        }
        let last_edited = system.metadata(&journal).ok()?.modified;
        let bytes = read_on(&mut system, &journal).ok()?;
        let contents = Contents::parse(&bytes).filter(|contents| contents.head.format_version <= VERSION)?;
        if !contents.holds_unsaved_work() {
            remove_files(&mut system, &journal);
            return None;
        }
        let Contents { head, steps } = contents;
        Some(Self {
            system,
            journal,
            name: head.name,
            level: head.level.map(|level| root.join(level)),
            steps: steps.len(),
            last_edited,
        })
    }

    /// Opens a session on the level, with the recovered work as one unsaved undo step.
    ///
    /// The steps are replayed only on the version that they were made on. If the file has changed since, the
    /// session's first polls merge the two, as for any change on disk. On failure the journal is kept.
    pub fn restore(&self) -> Result<Session<S>, Problems> {
        let fail =
            |why: &str| Problem::error(format!("the unsaved work cannot be restored: {why}")).in_file(&self.journal);
        let bytes =
            read_on(&mut self.system.clone(), &self.journal).map_err(|cause| cannot_read(&self.journal, &cause))?;
        let contents = Contents::parse(&bytes).ok_or_else(|| fail("the journal is damaged"))?;
        let fingerprint =
            contents.head.base.as_deref().and_then(|hex| u128::from_str_radix(hex, 16).ok()).map(Fingerprint);
        let on_disk = match (&self.level, fingerprint) {
            (Some(path), Some(fingerprint)) => Some(self.read_base(path, fingerprint).ok_or_else(|| {
                let path = printable_path(path);
                fail(&format!("it was done on another version of {path}, of which no copy is left"))
            })?),
            _ => None,
        };
        let base = on_disk.as_ref().map(|on_disk| &on_disk.document);
        let restored = contents.replay(base).ok_or_else(|| fail("the journal does not fit the level"))?;

        let project = self.system.project_of(self.level.as_ref().unwrap_or(&self.journal))?;
        let mut session =
            Session::on(self.system.clone(), None, Level::new(base.unwrap_or(&restored).clone(), project));
        session.saved_point = on_disk.is_some().then_some(HistoryPoint::START);
        session.on_disk = on_disk;
        // The journal's path is `Saved/Journal/NAME.journal`.
        session.untitled_folder = self.journal.ancestors().nth(2).map(Path::to_owned);
        let replace = Edit::Replace(Box::new(restored));
        session.world.apply("Restore Unsaved Work", [replace]).map_err(|error| fail(&error.to_string()))?;
        // The old journal is deleted only once a new one holds the same work.
        if session.write_journal().is_ok() {
            if let Some(journal) = &mut session.journal {
                journal.wait_for_base_copy();
            }
            self.discard();
        }
        Ok(session)
    }

    /// Deletes the journal and its base copy, and so the work.
    pub fn discard(&self) {
        remove_files(&mut self.system.clone(), &self.journal);
    }

    /// Reads the version that the journal starts from: the level's file if it is unchanged, or else the base copy.
    fn read_base(&self, path: &Path, fingerprint: Fingerprint) -> Option<OnDisk> {
        let unchanged =
            read_on(&mut self.system.clone(), path).ok().filter(|bytes| Fingerprint::of(bytes) == fingerprint);
        let bytes = unchanged.or_else(|| read_on(&mut self.system.clone(), &base_copy_of(&self.journal)).ok())?;
        let document = LevelDocument::parse(&bytes).ok()?;
        Some(OnDisk {
            file: LevelFile::from_parts(path, self.system.saved_paths(path), Expected::Content(fingerprint)),
            document,
        })
    }
}
