//! Saving a level, one stage at a time, on a disk that may fail or lose power at any of them.
//!
//! [`Save`] is the model. A [`Job`] goes through each [`Stage`] in order, and ends in an [`Outcome`]. An [`Action`] is
//! anything that can happen to the file. A [`Fault`] is a mistake planted in the rules, which one of the
//! invariants must notice.
//!
//! It does no I/O, and does not model the editor's journal.

mod disk;
mod invariants;

pub use disk::{Content, File, Mode, Name, Outage};

use crate::machine::{Claim, Invariant, Machine};

/// How many backups of a level are kept.
pub const GENERATIONS: usize = 5;

/// The revision that a level starts at. Its older backups have the numbers below.
const FIRST: u32 = GENERATIONS as u32 + 1;

/// The save model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Save {
    /// How many new revisions are made, by saves and by other programs together.
    pub max_revisions: u32,
}

impl Save {
    /// The bounds of the exhaustive exploration.
    pub const BOUNDED: Self = Self { max_revisions: 2 };
    /// For random sequences.
    pub const UNBOUNDED: Self = Self { max_revisions: u32::MAX };
}

/// What is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// Save, unless the file has changed since it was read.
    Save,
    /// Save, because the user chose to replace whatever is there.
    Overwrite,
    /// Write a copy under `Saved/Autosaves`.
    Autosave,
    /// Save a level that does not validate.
    SaveInvalid,
}

/// The stages of a save, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Validate the level, and look at the file that it will replace.
    Check,
    /// Write a temporary file beside it.
    Write,
    /// Sync that file.
    Sync,
    /// Copy the old level to `Saved/Backup`, atomically.
    BackUp,
    /// Rename the temporary file over the level.
    Rename,
    /// Sync the folder.
    SyncFolder,
}

/// All that can happen to a level's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The editor begins to save a new revision.
    Begin(Request),
    /// The disk does the current stage.
    Proceed,
    /// The disk fails the current stage.
    Fail,
    /// Another program holds the level open for a moment, so that one try at the rename fails.
    BrieflyLock,
    /// Power is lost. The editor then starts again, and reads the level.
    LosePower(Outage),
    /// Another program writes a valid level over it.
    EditOutside,
    /// Another program writes rubbish over it.
    DamageOutside,
    /// The user makes it read-only.
    Protect,
    /// The user makes it writable again.
    Unprotect,
}

/// How a save ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The new level is on the disk for good.
    Saved,
    /// The new level is in place, but a loss of power may still bring the old one back.
    SavedUnsynced,
    /// Refused: the level does not validate.
    Invalid,
    /// Refused: the file is read-only.
    ReadOnly,
    /// Refused: the file is not what was last read or saved.
    ChangedOnDisk,
    /// The disk failed at this stage.
    Failed(Stage),
}

/// A save under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    /// What was asked for.
    pub request: Request,
    /// What is being saved.
    pub content: Content,
    /// The stage that comes next.
    pub stage: Stage,
    /// The temporary file, from when it is written until it is renamed.
    pub temporary: Option<File>,
    /// Whether the rename has met a lock.
    pub waited: bool,
}

/// The disk, the editor's memory of it, and what the user has been promised.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The level's file.
    pub level: Name,
    /// Whether the level is reached through a symbolic link.
    pub linked: bool,
    /// Its backups, newest first.
    pub backups: Vec<File>,
    /// Its autosave.
    pub autosave: Name,
    /// The backup of a level that has the same name, in another folder.
    pub namesake_backup: Option<Content>,
    /// Whether a crash has left a temporary file beside the level.
    pub litter: bool,
    /// The save under way.
    pub job: Option<Job>,
    /// What the editor last read from the file or saved to it.
    pub known: Option<Content>,
    /// What the user may count on: the last thing that was reported saved, or that another program wrote.
    pub promised: Option<Content>,
    /// How many new revisions have been made.
    pub revisions: u32,
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    NoFsync,
    NoFolderSync,
    DeleteBeforeRename,
    UnsyncedCalledSaved,
    UnsyncedCalledFailed,
    NoValidation,
    NoChangeCheck,
    NoReadOnlyCheck,
    ModeDropped,
    LinkReplaced,
    NoRetry,
    NoBackup,
    BackupNotSynced,
    DamagedBackedUp,
    DuplicateBackedUp,
    OneGeneration,
    BackupsKeyedByName,
    AutosaveOverLevel,
    LitterKept,
}

impl Machine for Save {
    type State = State;
    type Action = Action;
    /// `None` unless the action ends a save.
    type Answer = Option<Outcome>;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        let never_saved = State { namesake_backup: Some(Content::Whole(0)), ..State::default() };
        let content = Content::Whole(FIRST);
        let read = |mode| State {
            level: Name::settled(content, mode),
            known: Some(content),
            promised: Some(content),
            ..never_saved.clone()
        };
        let backups = (1..FIRST).rev().map(|revision| File::settled(Content::Whole(revision), Mode::Usual)).collect();
        vec![read(Mode::Usual), State { linked: true, backups, ..read(Mode::Private) }, never_saved]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(job) = state.job {
            actions.extend([Action::Proceed, Action::Fail]);
            actions.extend((job.stage == Stage::Rename && !job.waited).then_some(Action::BrieflyLock));
        } else if state.revisions < self.max_revisions {
            use Request::*;
            actions.extend([Save, Overwrite, Autosave, SaveInvalid].map(Action::Begin));
            // Other programs are taken to sync what they do, so they keep away from a name that is still unsynced.
            match state.level.mode().filter(|_| state.level.earlier.is_empty()) {
                Some(Mode::ReadOnly) => actions.push(Action::Unprotect),
                Some(Mode::Usual) => actions.extend([Action::EditOutside, Action::DamageOutside, Action::Protect]),
                Some(Mode::Private) => actions.extend([Action::EditOutside, Action::DamageOutside]),
                None => {}
            }
        }
        for renames_lost in 0..=state.level.earlier.len().max(state.autosave.earlier.len()) {
            actions.extend([true, false].map(|data_lands| Action::LosePower(Outage { renames_lost, data_lands })));
        }
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Option<Outcome> {
        match action {
            Action::Begin(request) => {
                let revision = state.new_revision();
                let content = if request == Request::SaveInvalid { Content::Damaged } else { revision };
                state.job = Some(Job { request, content, stage: Stage::Check, temporary: None, waited: false });
            }
            Action::Proceed => return state.proceed(fault),
            Action::Fail => return state.fail(fault),
            Action::BrieflyLock if fault == Some(Fault::NoRetry) => return state.fail(fault),
            Action::BrieflyLock => state.job.as_mut()?.waited = true,
            Action::LosePower(outage) => state.lose_power(outage),
            Action::EditOutside => {
                let revision = state.new_revision();
                state.write_outside(revision);
            }
            Action::DamageOutside => state.write_outside(Content::Damaged),
            Action::Protect => state.level.file.as_mut()?.mode = Mode::ReadOnly,
            Action::Unprotect => state.level.file.as_mut()?.mode = Mode::Usual,
        }
        None
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

impl State {
    fn proceed(&mut self, fault: Option<Fault>) -> Option<Outcome> {
        let mut job = self.job.take()?;
        let on_level = job.request != Request::Autosave;
        job.stage = match job.stage {
            Stage::Check => match self.refusal(job, fault) {
                Some(refusal) => return Some(refusal),
                None => Stage::Write,
            },
            Stage::Write => {
                self.litter &= !on_level || fault == Some(Fault::LitterKept);
                let mode = self.target(job, fault).mode().filter(|_| fault != Some(Fault::ModeDropped));
                job.temporary = Some(File { content: job.content, mode: mode.unwrap_or_default(), synced: false });
                Stage::Sync
            }
            Stage::Sync => {
                job.temporary.as_mut()?.synced = fault != Some(Fault::NoFsync);
                if on_level && self.needs_backup(fault) { Stage::BackUp } else { Stage::Rename }
            }
            Stage::BackUp => {
                self.back_up(fault);
                Stage::Rename
            }
            Stage::Rename => {
                self.rename(&mut job, fault);
                Stage::SyncFolder
            }
            Stage::SyncFolder => {
                if fault != Some(Fault::NoFolderSync) {
                    self.target(job, fault).sync_folder();
                }
                return Some(self.report_saved(job));
            }
        };
        self.job = Some(job);
        None
    }

    fn fail(&mut self, fault: Option<Fault>) -> Option<Outcome> {
        let job = self.job.take()?;
        Some(match (job.stage, fault) {
            (Stage::SyncFolder, Some(Fault::UnsyncedCalledSaved)) => self.report_saved(job),
            (Stage::SyncFolder, Some(Fault::UnsyncedCalledFailed)) => Outcome::Failed(job.stage),
            (Stage::SyncFolder, _) => Outcome::SavedUnsynced,
            // Validation comes first and needs no disk.
            (Stage::Check, _) if job.content == Content::Damaged => Outcome::Invalid,
            (stage, _) => Outcome::Failed(stage),
        })
    }

    fn refusal(&self, job: Job, fault: Option<Fault>) -> Option<Outcome> {
        let unless = |skipped| fault != Some(skipped);
        if job.content == Content::Damaged && unless(Fault::NoValidation) {
            Some(Outcome::Invalid)
        } else if job.request == Request::Autosave {
            None
        } else if self.level.mode() == Some(Mode::ReadOnly) && unless(Fault::NoReadOnlyCheck) {
            Some(Outcome::ReadOnly)
        } else if job.request == Request::Save && self.level.content() != self.known && unless(Fault::NoChangeCheck) {
            Some(Outcome::ChangedOnDisk)
        } else {
            None
        }
    }

    /// A damaged level is not worth a generation, and nor is a second copy of the newest.
    fn needs_backup(&self, fault: Option<Fault>) -> bool {
        let newest = self.backups.first().map(|file| file.content);
        match self.level.content() {
            None => false,
            Some(Content::Damaged) => fault == Some(Fault::DamagedBackedUp),
            old if old == newest => fault == Some(Fault::DuplicateBackedUp),
            Some(Content::Whole(_)) => fault != Some(Fault::NoBackup),
        }
    }

    fn back_up(&mut self, fault: Option<Fault>) {
        let Some(content) = self.level.content() else { return };
        self.backups.insert(0, File { content, mode: Mode::Usual, synced: fault != Some(Fault::BackupNotSynced) });
        self.backups.truncate(if fault == Some(Fault::OneGeneration) { 1 } else { GENERATIONS });
        if fault == Some(Fault::BackupsKeyedByName) {
            self.namesake_backup = Some(content);
        }
    }

    fn rename(&mut self, job: &mut Job, fault: Option<Fault>) {
        match fault {
            Some(Fault::DeleteBeforeRename) => self.target(*job, fault).point_at(None),
            Some(Fault::LinkReplaced) => self.linked = false,
            _ => {}
        }
        self.target(*job, fault).point_at(job.temporary.take());
        if job.request != Request::Autosave {
            self.known = Some(job.content);
        }
    }

    fn report_saved(&mut self, job: Job) -> Outcome {
        if job.request != Request::Autosave {
            self.promised = Some(job.content);
        }
        Outcome::Saved
    }

    fn target(&mut self, job: Job, fault: Option<Fault>) -> &mut Name {
        let aside = job.request == Request::Autosave && fault != Some(Fault::AutosaveOverLevel);
        if aside { &mut self.autosave } else { &mut self.level }
    }

    fn lose_power(&mut self, outage: Outage) {
        if let Some(job) = self.job.take() {
            self.litter |= job.request != Request::Autosave && job.temporary.is_some();
        }
        self.level.lose_power(outage);
        self.autosave.lose_power(outage);
        self.backups.iter_mut().for_each(|file| *file = file.after(outage));
        self.known = self.level.content();
    }

    fn write_outside(&mut self, content: Content) {
        self.level = Name::settled(content, self.level.mode().unwrap_or_default());
        self.promised = Some(content);
    }

    fn new_revision(&mut self) -> Content {
        self.revisions += 1;
        Content::Whole(FIRST + self.revisions)
    }
}
