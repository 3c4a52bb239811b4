//! Replaying a journal into a new session.

use std::path::Path;

use super::Recovery;
use crate::authoring::session::journal::base_copy_of;
use crate::authoring::session::journal::format::VERSION;
use crate::authoring::session::journal::replay::{Contents, Replayed};
use crate::authoring::session::tables::{JournalState, Rules};
use crate::authoring::session::{OnDisk, Session, System};
use crate::content::level_file::LevelFile;
use crate::content::project::Level;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::save::folders::sync_folder;
use crate::save::path::folder_of;
use crate::save::{Expected, Fingerprint, GENERATIONS, cannot_read, generation_path, read_on};

/// What a damaged journal is renamed to once it has been restored. Its text may still be of use to a person.
const DAMAGED_EXTENSION: &str = "damaged";

impl<S: System> Recovery<S> {
    /// Opens a session on the level, with the recovered work as one unsaved undo step.
    ///
    /// The steps are replayed only on the version that they were made on. If the file has changed since, the
    /// session's first polls merge the two, as for any change on disk. On failure the journal is kept.
    pub fn restore(&self) -> Result<Session<S>, Problems> {
        self.restore_with(Rules::STANDARD)
    }

    /// As [`restore`](Self::restore), for a session that runs on `rules`.
    pub fn restore_with(&self, rules: Rules) -> Result<Session<S>, Problems> {
        let mut system = self.system.clone();
        let fail =
            |why: &str| Problem::error(format!("the unsaved work cannot be restored: {why}")).in_file(&self.journal);
        let bytes = read_on(&mut system, &self.journal).map_err(|cause| cannot_read(&self.journal, &cause))?;
        let contents = Contents::parse(&bytes).filter(|contents| contents.head.format_version <= VERSION);
        let contents = contents.ok_or_else(|| fail("the journal is damaged, or needs a newer JARVIG"))?;
        let fingerprint = contents.head.base.as_deref().and_then(|hex| u128::from_str_radix(hex, 16).ok());
        let mut base = match self.level.as_ref().zip(fingerprint) {
            Some((path, fingerprint)) => Some(self.read_base(path, Fingerprint(fingerprint)).ok_or_else(|| {
                fail(&format!("it was done on another version of {}, of which no copy is left", printable_path(path)))
            })?),
            None => None,
        };
        let replayed = contents.replay(base.as_ref().map(|base| &base.document));
        let Replayed { level, saved_versions } = replayed.ok_or_else(|| fail("the journal does not fit the level"))?;
        let mut is_file_durable = true;
        if let Some(base) = &mut base {
            advance_base(&mut system, base, &saved_versions);
            // The editor may have died between a save's rename and its sync.
            is_file_durable = sync_folder(&mut system, folder_of(base.file.path())).is_ok();
        }

        let project = system.project_of(self.level.as_ref().unwrap_or(&self.journal))?;
        let start = Level::new(base.as_ref().map_or(&level, |base| &base.document).clone(), project);
        let mut session = Session::on(system, rules, base.map(|base| base.file), start);
        // The journal's path is `Saved/Journal/NAME.journal`.
        session.untitled_folder = self.journal.ancestors().nth(2).map(Path::to_owned);
        if session.base.is_none() {
            session.saved_point = None;
        }
        let replace = Edit::Replace(Box::new(level));
        session.world.apply("Restore Unsaved Work", [replace]).map_err(|error| fail(&error.to_string()))?;
        session.note_edits();
        session.finish_flush();
        if session.journal_state() == JournalState::Durable && is_file_durable && !self.may_be_in_use {
            self.put_away();
        }
        Ok(session)
    }

    fn put_away(&self) {
        if self.damage.is_some() {
            self.system.clone().rename(&self.journal, &self.journal.with_extension(DAMAGED_EXTENSION)).ok();
        } else {
            self.discard();
        }
    }

    /// Reads the version that the journal starts from: the level's file if it is unchanged, or else the base copy, or
    /// else the backup that a save made of it before the copy was written.
    fn read_base(&self, path: &Path, fingerprint: Fingerprint) -> Option<OnDisk> {
        let saved = self.system.saved_paths(path);
        let read = |path: &Path| read_on(&mut self.system.clone(), path).ok();
        let read_if_same = |path: &Path| read(path).filter(|bytes| Fingerprint::of(bytes) == fingerprint);
        let parse = |bytes: Vec<u8>| LevelDocument::parse(&bytes).ok();
        let from_backups = || (0..GENERATIONS).find_map(|age| read_if_same(&generation_path(&saved.backup(), age)));
        let document = read_if_same(path)
            .and_then(parse)
            .or_else(|| parse(read(&base_copy_of(&self.journal))?))
            .or_else(|| parse(from_backups()?))?;
        Some(OnDisk { file: LevelFile::from_parts(path, saved, Expected::Content(fingerprint)), document })
    }
}

/// Moves into the base whatever the file has from the journal's own saves. A merge would take that for another
/// program's work, and bring back what the user had since undone.
fn advance_base(system: &mut impl System, base: &mut OnDisk, saved_versions: &[LevelDocument]) {
    if saved_versions.is_empty() {
        return;
    }
    let path = base.file.path();
    let Some(file) = read_on(system, path).ok().and_then(|bytes| LevelDocument::parse(&bytes).ok()) else { return };
    let Some(document) = with_saved_parts(&base.document, &file, saved_versions) else { return };
    if document != base.document {
        let expected = Expected::Content(Fingerprint::of(&document.to_bytes()));
        *base = OnDisk { file: LevelFile::from_parts(path, base.file.saved_paths().clone(), expected), document };
    }
}

/// `base`, with the header and each entity as `file` has it wherever one of `saved` has the same.
fn with_saved_parts(base: &LevelDocument, file: &LevelDocument, saved: &[LevelDocument]) -> Option<LevelDocument> {
    if saved.contains(file) {
        return Some(file.clone());
    }
    let was_saved = |uuid: EntityUuid| {
        saved.iter().any(|version| match (version.entity(uuid), file.entity(uuid)) {
            (Some(saved), Some(filed)) => saved.same_as(filed),
            (saved, filed) => saved.is_none() && filed.is_none(),
        })
    };
    let kept = base.entities().filter_map(|it| if was_saved(it.uuid()) { file.entity(it.uuid()) } else { Some(it) });
    let added = file.entities().filter(|it| base.entity(it.uuid()).is_none() && was_saved(it.uuid()));
    let was_header_saved = saved.iter().any(|version| version.header_as_saved() == file.header_as_saved());
    let header = if was_header_saved { file.header() } else { base.header() };
    LevelDocument::assemble(header.clone(), kept.chain(added).map(|entity| entity.to_entity())).ok()
}
