//! A level that is open for editing, and the protocol that keeps its unsaved work safe.
//!
//! A [`Session`] owns the [`SceneWorld`] that the user edits. It has no UI and reads no clock: the host calls
//! [`Session::poll`] with the time, and shows the [`SessionEvent`]s that come back.
//!
//! # Where the work is kept
//!
//! - **The level's file** is written only when the user saves. [`OnDisk`] is the version that the session last read or
//!   wrote, and is the *base* of the journal and of any merge. An untitled level has no file and no base.
//! - **The journal** (`Saved/Journal`) records each finished undo step since the base. It is created at the first
//!   unsaved edit and written on the calling thread. After a crash, [`Recovery`] replays it.
//! - **The base copy** lies beside the journal, and is written by a task of its own. With it, the journal can be
//!   replayed even if the level's file has changed since the crash.
//! - **The autosave** (`Saved/Autosaves`) is a whole copy of the level, written [`AUTOSAVE_INTERVAL`] after an unsaved
//!   edit. It is for the user to open by hand: the session never reads it, and it does not count as a save. An untitled
//!   level has none.
//!
//! # What is saved, and what is journaled
//!
//! A [`HistoryPoint`] names a state in the undo history. The session compares the world's current point with two
//! others.
//!
//! - `saved_point` is the state that the file holds. At any other point the session is *dirty*, so undoing back to the
//!   last save makes it clean again. `None` means that no state counts as saved: after a merge that leaves unsaved
//!   work, after restoring an untitled level, and after a save that may not survive a power loss.
//! - `journaled_point` is the state for which a journal write was last attempted. At any other point the next poll
//!   appends a step, unless a transaction (a drag) is open. A failed write is thus retried at the next edit, and not on
//!   every frame. `None` forces a write.
//!
//! A save, a reload or a merge changes the base, and the journal must start again from the new one. The old journal
//! becomes `outdated_journal`, as does one that could not be appended to. It is deleted only once a new journal holds
//! the unsaved work, or there is none. A crash in between therefore still finds a journal.
//!
//! # The job queue
//!
//! Saving, autosaving and reading the file are [`Job`]s. They run in order, one at a time, on a background thread, and
//! the user can edit meanwhile. A save writes the level as it was when the save was requested, so later edits leave the
//! session dirty. A job that panics gives [`SessionEvent::TaskFailed`], and the queue goes on.
//!
//! # Changes on disk
//!
//! The file is read again when its modification time or size changes, and when a save finds that it has changed. Such
//! a save fails and writes nothing. A clean session reloads the new version. A dirty one does a three-way merge of the
//! base, the world (ours) and the file (theirs). Either is one undo step, and makes the new version the base. If the
//! merge has conflicts, nothing changes until [`Session::resolve_conflicts`].
//!
//! # Ending
//!
//! [`Session::close`] is the user's decision, so it deletes the journal. Dropping a dirty session leaves the journal
//! for recovery, as a crash does. Both wait for the queue first.

mod external;
mod job;
mod journal;
mod journaling;
mod recovery;
mod system;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use external::FileWatch;
use job::{Job, JobResult, SaveJob};
use journal::Journal;
pub use recovery::Recovery;
pub use system::System;

use crate::authoring::merge::Conflict;
use crate::content::level_file::LevelFile;
use crate::content::project::{Level, Project};
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::save::{RealDisk, SaveError, SaveOutcome};
use crate::task::{Task, TaskError};
use crate::world::SceneWorld;

/// The time from an unsaved edit to its autosave.
pub const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(60);

/// How often the host should poll while a job is running.
const JOB_POLL_INTERVAL: Duration = Duration::from_millis(30);
const _: () = assert!(JOB_POLL_INTERVAL.as_millis() <= external::WATCH_INTERVAL.as_millis());

/// Something that the user should be told.
#[derive(Debug)]
pub enum SessionEvent {
    /// A save has finished.
    Saved {
        /// The file that was written.
        path: PathBuf,
        /// Other things to tell the user, such as a raised format version.
        notes: Vec<String>,
    },
    /// A save left the file as it was. The work is still in the session and its journal.
    SaveFailed(SaveError),
    /// An autosave has finished. It does not count as a save.
    Autosaved,
    /// The level was replaced by the contents of its file, as one undo step.
    Reloaded,
    /// The file changed on disk, and the change was merged with the unsaved work, as one undo step.
    Merged,
    /// The file changed on disk in ways that conflict with the unsaved work. Nothing is changed until
    /// [`Session::resolve_conflicts`].
    Conflicts(Vec<Conflict>),
    /// The file changed on disk and does not open. The session keeps what it had.
    DiskUnreadable(Problems),
    /// A job panicked, or could not be given a thread. The work is still in the session.
    TaskFailed {
        /// What went wrong.
        error: TaskError,
        /// Whether the job was a save, and not an autosave or a read.
        was_save: bool,
    },
    /// The journal or an autosave could not be written. Editing can go on.
    Warning(String),
}

/// The level's file and what it was last known to hold.
pub struct OnDisk {
    file: LevelFile,
    document: LevelDocument,
}

/// A level that is open for editing, with its file, its journal and its background jobs.
pub struct Session<S: System = RealDisk> {
    system: S,
    world: SceneWorld,
    /// The base. An untitled level has none.
    on_disk: Option<OnDisk>,
    /// The state that needs no saving, if there is one.
    saved_point: Option<HistoryPoint>,
    /// The `Saved` folder for a level with no file and no project.
    untitled_folder: Option<PathBuf>,
    /// The journal that steps are appended to.
    journal: Option<Journal<S>>,
    /// An earlier journal, which is kept until its successor holds the work.
    outdated_journal: Option<Journal<S>>,
    /// The state for which a journal write was last attempted. `None` forces a write.
    journaled_point: Option<HistoryPoint>,
    /// Whether the last journal write failed. A run of failures gives only one warning.
    journal_failing: bool,
    /// The state for which an autosave was last queued.
    autosaved_point: HistoryPoint,
    autosave_due: Option<Instant>,
    watch: FileWatch,
    running: Option<RunningJob>,
    /// The jobs that wait for the running one.
    queued: VecDeque<Job>,
    /// What the next `poll` or `wait` returns.
    events: Vec<SessionEvent>,
}

struct RunningJob {
    task: Task<JobResult>,
    /// See [`Job::is_user_requested`].
    is_user_requested: bool,
    is_save: bool,
}

impl Session {
    /// Opens a session on `level`. Nothing is written until the first edit.
    pub fn new(level: Level) -> Self {
        Self::on(RealDisk, LevelFile::of(&level), level)
    }
}

impl<S: System> Session<S> {
    /// Opens a session on `system`, with `level` as it was read from `file`.
    pub fn on(system: S, file: Option<LevelFile>, level: Level) -> Self {
        let on_disk = file.map(|file| OnDisk { file, document: level.document.clone() });
        Self {
            system,
            world: SceneWorld::from_level(&level),
            on_disk,
            saved_point: Some(HistoryPoint::START),
            untitled_folder: None,
            journal: None,
            outdated_journal: None,
            journaled_point: Some(HistoryPoint::START),
            journal_failing: false,
            autosaved_point: HistoryPoint::START,
            autosave_due: None,
            watch: FileWatch::default(),
            running: None,
            queued: VecDeque::new(),
            events: Vec::new(),
        }
    }

    /// Sets the `Saved` folder for the journal of a level that has neither a file nor a project.
    pub fn set_untitled_folder(&mut self, saved: &Path) {
        self.untitled_folder = Some(saved.to_owned());
    }

    /// The level, with its unsaved edits.
    pub fn world(&self) -> &SceneWorld {
        &self.world
    }

    /// The level, for editing. Call [`poll`](Self::poll) afterwards, so that the edit is journaled.
    pub fn world_mut(&mut self) -> &mut SceneWorld {
        &mut self.world
    }

    /// The level's file. An untitled level has none.
    pub fn path(&self) -> Option<&Path> {
        self.on_disk.as_ref().map(|on_disk| on_disk.file.path())
    }

    /// Where this level's backups, journal and editor state go.
    pub fn saved_folder(&self) -> Option<PathBuf> {
        match &self.on_disk {
            Some(on_disk) => Some(on_disk.file.saved_paths().folder().to_owned()),
            None => self.world.project().map(Project::saved_folder).or(self.untitled_folder.clone()),
        }
    }

    /// Whether there is unsaved work. Undoing back to the last save makes the session clean again.
    pub fn is_dirty(&self) -> bool {
        self.saved_point != Some(self.world.history_point())
    }

    /// Whether a save or a revert is running or queued.
    pub fn is_busy(&self) -> bool {
        self.running.as_ref().is_some_and(|job| job.is_user_requested) || self.queued.iter().any(Job::is_user_requested)
    }

    /// Queues a save of the level's current state. Returns false, and does nothing, if the level has no file yet.
    pub fn save(&mut self) -> bool {
        self.queue_save(None, false)
    }

    /// As [`save`](Self::save), but replaces the file even if it has changed on disk. The file is backed up first.
    pub fn overwrite(&mut self) -> bool {
        self.queue_save(None, true)
    }

    /// Saves to another file, which becomes the level's file. An existing file is backed up and replaced, so ask the
    /// user first.
    pub fn save_as(&mut self, path: impl Into<PathBuf>) {
        self.queue_save(Some(path.into()), true);
    }

    /// Queues a reload from the file. It replaces the unsaved work, as one undo step.
    pub fn revert(&mut self) {
        self.enqueue(Job::Read { revert: true });
    }

    /// Journals finished steps, autosaves, looks for changes on disk, and reports what background work has done.
    pub fn poll(&mut self, now: Instant) -> Vec<SessionEvent> {
        if self.running.as_ref().is_some_and(|job| job.task.is_finished()) {
            self.finish_job();
        }
        self.apply_external_change();
        self.update_journal();
        self.autosave_if_due(now);
        if self.running.is_none()
            && let Some(on_disk) = &self.on_disk
            && self.watch.may_have_changed(&mut self.system, on_disk.file.path(), now)
        {
            self.enqueue(Job::Read { revert: false });
        }
        std::mem::take(&mut self.events)
    }

    /// The longest that the host should wait before it calls [`poll`](Self::poll) again.
    pub fn next_poll(&self) -> Duration {
        if self.running.is_some() { JOB_POLL_INTERVAL } else { external::WATCH_INTERVAL }
    }

    /// Blocks until the job queue is empty, updates the journal, and returns the events so far.
    pub fn wait(&mut self) -> Vec<SessionEvent> {
        while self.running.is_some() {
            self.finish_job();
        }
        self.apply_external_change();
        self.update_journal();
        std::mem::take(&mut self.events)
    }

    /// Ends the session at the user's request, and discards any unsaved work.
    ///
    /// If a pending save reports [`SessionEvent::SaveFailed`], the work stays in the journal. It also stays there if
    /// the session is dropped without this call.
    pub fn close(mut self) {
        let events = self.wait();
        log_task_failures(&events);
        if events.iter().any(|event| matches!(event, SessionEvent::SaveFailed(_))) {
            return;
        }
        // `drop` calls `wait` again, which must find nothing to merge and nothing to journal.
        self.world.cancel();
        self.journaled_point = Some(self.world.history_point());
        self.watch.incoming = None;
        self.remove_journals();
    }

    fn queue_save(&mut self, new_path: Option<PathBuf>, overwrite: bool) -> bool {
        let has_file = new_path.is_some() || self.on_disk.is_some();
        if has_file {
            let document = self.world.to_document();
            let history_point = self.world.history_point();
            self.enqueue(Job::Save(SaveJob { document, history_point, new_path, overwrite }));
        }
        has_file
    }

    fn enqueue(&mut self, job: Job) {
        self.queued.push_back(job);
        self.start_job();
    }

    /// Starts the next queued job, unless one is running.
    fn start_job(&mut self) {
        if self.running.is_none()
            && let Some(job) = self.queued.pop_front()
        {
            let is_user_requested = job.is_user_requested();
            let is_save = matches!(job, Job::Save(_));
            let file = self.on_disk.as_ref().map(|on_disk| on_disk.file.clone());
            let task = self.system.spawn(job.activity(), move |system| job.run(system, file));
            self.running = Some(RunningJob { task, is_user_requested, is_save });
        }
    }

    /// Blocks until the running job has ended, applies its result, and starts the next job.
    fn finish_job(&mut self) {
        let Some(job) = self.running.take() else { return };
        match self.system.wait_for(job.task) {
            Ok(JobResult::Saved { on_disk, history_point, outcome }) => {
                self.note_saved(on_disk, history_point, &outcome)
            }
            Ok(JobResult::SaveFailed(error)) => {
                if matches!(error, SaveError::ChangedOnDisk { .. }) {
                    self.queued.push_back(Job::Read { revert: false });
                }
                self.events.push(SessionEvent::SaveFailed(error));
            }
            Ok(JobResult::Autosaved(Ok(_))) => self.events.push(SessionEvent::Autosaved),
            Ok(JobResult::Autosaved(Err(error))) => {
                self.events.push(SessionEvent::Warning(format!("autosave failed: {error}")))
            }
            Ok(JobResult::Unchanged) => self.watch.incoming = None,
            Ok(JobResult::Read { on_disk: Ok(on_disk), revert }) => self.watch.receive(on_disk, revert),
            Ok(JobResult::Read { on_disk: Err(problems), .. }) => {
                self.events.push(SessionEvent::DiskUnreadable(problems))
            }
            Err(error) => self.events.push(SessionEvent::TaskFailed { error, was_save: job.is_save }),
        }
        self.apply_external_change();
        self.start_job();
    }

    /// Records that the state at `history_point` has been written to the file.
    fn note_saved(&mut self, on_disk: OnDisk, history_point: HistoryPoint, outcome: &SaveOutcome) {
        let path = on_disk.file.path().to_owned();
        let mut notes = Vec::from_iter(outcome.warning());
        let version = on_disk.document.format_version();
        let before = self.on_disk.as_ref().map_or(version, |before| before.document.format_version());
        if version > before {
            notes.push(format!("the format version went up from {before} to {version}, which its content needs"));
        }
        // Save As may have moved the level into another project.
        if self.path() != Some(&path)
            && let Ok(project) = self.system.project_of(&path)
        {
            self.world.set_project(project);
        }
        if matches!(outcome, SaveOutcome::Saved) {
            self.set_base(on_disk, Some(history_point));
        } else {
            // A power loss could bring the old version back, so the work stays unsaved, in that version's journal.
            self.on_disk = Some(on_disk);
            self.saved_point = None;
            self.watch.incoming = None;
        }
        self.events.push(SessionEvent::Saved { path, notes });
    }

    /// Makes `on_disk` the base. The next journal update starts a new journal from it, if there is unsaved work.
    fn set_base(&mut self, on_disk: OnDisk, saved_point: Option<HistoryPoint>) {
        self.on_disk = Some(on_disk);
        self.saved_point = saved_point;
        self.journaled_point = None;
        self.watch.incoming = None;
        self.retire_journal();
    }

    fn autosave_if_due(&mut self, now: Instant) {
        let point = self.world.history_point();
        if !self.is_dirty() || point == self.autosaved_point {
            self.autosave_due = None;
            return;
        }
        let due = *self.autosave_due.get_or_insert(now + AUTOSAVE_INTERVAL);
        if now >= due && !self.world.in_transaction() {
            self.autosaved_point = point;
            self.autosave_due = None;
            self.enqueue(Job::Autosave(self.world.to_document()));
        }
    }
}

/// The events of a session's last wait reach no host, so a job's panic would otherwise go unreported.
fn log_task_failures(events: &[SessionEvent]) {
    for event in events {
        if let SessionEvent::TaskFailed { error, .. } = event {
            tracing::error!("{error}");
        }
    }
}

impl<S: System> Drop for Session<S> {
    fn drop(&mut self) {
        log_task_failures(&self.wait());
        if !self.is_dirty() {
            self.remove_journals();
        }
        if let Some(journal) = &mut self.journal {
            journal.wait_for_base_copy();
        }
        if let Some(journal) = &mut self.outdated_journal {
            journal.wait_for_base_copy();
        }
    }
}
