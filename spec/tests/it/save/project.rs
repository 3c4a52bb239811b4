//! A project on a [`Volume`]: where its files lie, what their bytes mean, and saving into it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jarvig_core::internal::save::{
    Content as SaveContent, Expected, Fingerprint, SaveRequest, SaveRow, SaveRun, SaveState, SaveStep, SavedPaths,
};
use jarvig_core::{LevelDocument, LevelFile, SaveError, SaveOutcome};
use jarvig_spec::save::{Content, GENERATIONS, Mode, Outcome, Request, Stage, State};

use super::simulated_disk::{Saboteur, SimulatedDisk};
use super::volume::{Node, USUAL_MODE, Volume};
use crate::harness::agree;

pub const LEVEL: &str = "/project/Content/Levels/Hall.jarviglevel";
const LINKED_TO: &str = "/library/Hall.jarviglevel";
const NAMESAKE: &str = "/project/Content/Levels/Old/Hall.jarviglevel";
const BACKUP: &str = "/project/Saved/Backup/Hall.jarviglevel";
const AUTOSAVE: &str = "/project/Saved/Autosaves/Hall.autosave.jarviglevel";

static NAMESAKE_BACKUP: LazyLock<PathBuf> = LazyLock::new(|| saved_paths(NAMESAKE).backup());
static BACKUPS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    // One more than should ever exist.
    let older = (1..=GENERATIONS).map(|generation| format!("{BACKUP}.{generation}"));
    [BACKUP.to_owned()].into_iter().chain(older).map(PathBuf::from).collect()
});

/// A level's text, before and after the number in its name.
static TEMPLATE: LazyLock<(String, String)> = LazyLock::new(|| {
    let text = String::from_utf8(LevelDocument::new("Revision #").to_bytes()).unwrap();
    text.split_once('#').map(|(head, tail)| (head.to_owned(), tail.to_owned())).unwrap()
});

pub fn bytes_of(content: Content) -> Vec<u8> {
    let (head, tail) = &*TEMPLATE;
    match content {
        Content::Whole(revision) => format!("{head}{revision}{tail}").into_bytes(),
        Content::Damaged => head.clone().into_bytes(),
    }
}

/// Anything but exactly some revision's bytes is damaged.
pub fn content_of(bytes: &[u8]) -> Content {
    let (head, tail) = &*TEMPLATE;
    let number = bytes.strip_prefix(head.as_bytes()).and_then(|rest| rest.strip_suffix(tail.as_bytes()));
    number.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).map_or(Content::Damaged, Content::Whole)
}

pub fn mode_bits(mode: Mode) -> u32 {
    match mode {
        Mode::Usual => USUAL_MODE,
        Mode::Private => 0o600,
        Mode::ReadOnly => 0o444,
    }
}

fn saved_paths(level: &str) -> SavedPaths {
    SavedPaths::within(level.as_ref(), "/project".as_ref())
}

/// All that a user could find on the disk, in the model's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub level: Option<Content>,
    pub mode: Option<u32>,
    pub linked: bool,
    /// Newest first.
    pub backups: Vec<Content>,
    pub autosave: Option<Content>,
    pub namesake_backup: Option<Content>,
}

impl Found {
    pub fn on(volume: &Volume) -> Self {
        let content = |path: &Path| volume.file(path).map(|file| content_of(&file.bytes));
        Self {
            level: content(LEVEL.as_ref()),
            mode: volume.file(LEVEL.as_ref()).map(|file| file.mode),
            linked: matches!(volume.node(LEVEL.as_ref()), Some(Node::Link(_))),
            backups: BACKUPS.iter().filter_map(|path| content(path)).collect(),
            autosave: content(AUTOSAVE.as_ref()),
            namesake_backup: content(&NAMESAKE_BACKUP),
        }
    }

    pub fn in_model(state: &State) -> Self {
        Self {
            level: state.level.content(),
            mode: state.level.mode().map(mode_bits),
            linked: state.linked,
            backups: state.backups.iter().map(|file| file.content).collect(),
            autosave: state.autosave.content(),
            namesake_backup: state.namesake_backup,
        }
    }
}

pub fn is_temporary(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tmp")
}

/// The file that holds the level, which is not [`LEVEL`] if that is a link.
pub fn level_file(volume: &Volume) -> &'static Path {
    Path::new(if matches!(volume.node(LEVEL.as_ref()), Some(Node::Link(_))) { LINKED_TO } else { LEVEL })
}

/// Writes over the level as another program would.
pub fn write_outside(volume: &mut Volume, content: Content) {
    let mode = volume.file(LEVEL.as_ref()).map_or(USUAL_MODE, |file| file.mode);
    volume.install_file(level_file(volume), bytes_of(content), mode);
}

pub type Table = &'static [SaveRow];

/// The disk, and the editor's hold on the level.
#[derive(Clone)]
pub struct Project {
    pub volume: Volume,
    file: LevelFile,
}

impl Project {
    /// The project that one of the model's initial states describes.
    pub fn new(state: &State) -> Self {
        let mut volume = Volume::default();
        volume.install("/project".as_ref(), Node::Folder);
        if state.linked {
            volume.install(LEVEL.as_ref(), Node::Link(LINKED_TO.into()));
        }
        if let Some(file) = state.level.file {
            volume.install_file(level_file(&volume), bytes_of(file.content), mode_bits(file.mode));
        }
        let backups = BACKUPS.iter().zip(state.backups.iter().map(|file| file.content));
        for (path, content) in backups.chain(state.namesake_backup.map(|content| (&*NAMESAKE_BACKUP, content))) {
            volume.install_file(path, bytes_of(content), USUAL_MODE);
        }
        Self::open(volume)
    }

    /// Starts an editor, which reads the level.
    pub fn open(volume: Volume) -> Self {
        let read = volume.file(LEVEL.as_ref()).map(|file| Expected::Content(Fingerprint::of(&file.bytes)));
        let file = LevelFile::from_parts(LEVEL.as_ref(), saved_paths(LEVEL), read.unwrap_or(Expected::Nothing));
        Self { volume, file }
    }

    /// Saves `content` through the core's `LevelFile`, by `table`, on a disk that `saboteur` watches over.
    pub fn save(
        &mut self,
        request: Request,
        content: Content,
        table: Table,
        saboteur: Saboteur,
    ) -> Result<Outcome, String> {
        // A document is always valid, so bytes that are not must be slipped in after it has been written out.
        let bytes = bytes_of(content);
        let level = LevelDocument::parse(&bytes).unwrap_or_else(|_| LevelDocument::new("Sound"));
        let mut ended_in = None;
        let on_volume = |save: SaveRequest| {
            let damaged = SaveRequest { content: SaveContent::Bytes(&bytes), ..save };
            let save = if content == Content::Damaged { damaged } else { save };
            let mut disk = SimulatedDisk::new(&mut self.volume, save.path, saboteur);
            let mut run = SaveRun::new(&mut disk, table, save);
            run.run_to_end();
            ended_in = Some(run.state());
            run.finish()
        };
        let outcome = outcome_of(match request {
            Request::Save | Request::SaveInvalid => self.file.save_with(&level, self.file.expected(), on_volume),
            Request::Overwrite => self.file.save_with(&level, Expected::Anything, on_volume),
            Request::Autosave => self.file.autosave_with(&level, on_volume),
        })?;
        agree("the machine's last state", ended_in, Some(SaveState::Idle)).map(|()| outcome)
    }
}

fn outcome_of(result: Result<SaveOutcome, SaveError>) -> Result<Outcome, String> {
    Ok(match result {
        Ok(SaveOutcome::Saved) => Outcome::Saved,
        Ok(SaveOutcome::Unsynced { .. }) => Outcome::SavedUnsynced,
        Err(SaveError::Invalid { .. }) => Outcome::Invalid,
        Err(SaveError::ReadOnly { .. }) => Outcome::ReadOnly,
        Err(SaveError::ChangedOnDisk { .. }) => Outcome::ChangedOnDisk,
        Err(SaveError::Disk { step: SaveStep::Inspect | SaveStep::Compare, .. }) => Outcome::Failed(Stage::Check),
        Err(SaveError::Disk { step: SaveStep::Create | SaveStep::Write, .. }) => Outcome::Failed(Stage::Write),
        Err(SaveError::Disk { step: SaveStep::Sync, .. }) => Outcome::Failed(Stage::Sync),
        Err(SaveError::Disk { step: SaveStep::Backup, .. }) => Outcome::Failed(Stage::BackUp),
        Err(SaveError::Disk { step: SaveStep::Rename, .. }) => Outcome::Failed(Stage::Rename),
        other => return Err(format!("the model has no such outcome: {other:?}")),
    })
}
