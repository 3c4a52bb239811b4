//! A level that is open for editing, and all that keeps its work safe: the journal, autosave, saving in the
//! background, and merging what others change on disk.

mod external;
mod job;
mod journal;
mod journaling;
mod recovery;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use external::Watch;
use job::{Done, Job, SaveJob};
use journal::Journal;
pub use recovery::Recovery;

use crate::authoring::merge::Conflict;
use crate::content::level_file::LevelFile;
use crate::content::project::{Level, Project};
use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::save::{SaveError, SaveOutcome};
use crate::task::{Task, TaskError};
use crate::world::SceneWorld;

/// How long unsaved work waits for an autosave.
pub const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(60);

/// Something that the user should be told.
#[derive(Debug)]
pub enum SessionEvent {
    /// `notes` says what else happened, such as a raised format version.
    Saved {
        path: PathBuf,
        notes: Vec<String>,
    },
    /// The work is still in the session and its journal.
    SaveFailed(SaveError),
    Autosaved,
    /// The level now is what its file holds. That is one step of undo.
    Reloaded,
    /// The file changed on disk, and that change is now merged with the unsaved work, as one step of undo.
    Merged,
    /// The file changed on disk in ways that clash with the unsaved work. Nothing is changed until
    /// [`Session::resolve_conflicts`].
    Conflicts(Vec<Conflict>),
    /// The file changed on disk and does not open. The session keeps what it had.
    DiskUnreadable(Problems),
    /// Background work on the file gave no result. The work is still in the session.
    TaskFailed(TaskError),
    Warning(String),
}

/// The level's file and what it was last known to hold.
pub struct OnDisk {
    file: LevelFile,
    document: LevelDocument,
}

pub struct Session {
    world: SceneWorld,
    on_disk: Option<OnDisk>,
    /// The point in the history that needs no saving, if it can still be reached.
    saved_point: Option<HistoryPoint>,
    /// The `Saved` folder for a level with no file and no project.
    untitled_folder: Option<PathBuf>,
    journal: Option<Journal>,
    /// A journal that starts from an older version. It goes once its successor holds the work.
    outdated_journal: Option<Journal>,
    journaled_point: Option<HistoryPoint>,
    journal_failing: bool,
    autosaved_point: HistoryPoint,
    autosave_due: Option<Instant>,
    watch: Watch,
    /// The running job, and whether the user is waiting for it.
    running: Option<(Task<Done>, bool)>,
    queued: VecDeque<Job>,
    events: Vec<SessionEvent>,
}

impl Session {
    /// It writes nothing until the first edit.
    pub fn new(level: Level) -> Self {
        let on_disk = LevelFile::of(&level).map(|file| OnDisk { file, document: level.document.clone() });
        Self {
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
            watch: Watch::default(),
            running: None,
            queued: VecDeque::new(),
            events: Vec::new(),
        }
    }

    /// Names the `Saved` folder for the journal of a level that has neither a file nor a project.
    pub fn keep_untitled_in(&mut self, saved: &Path) {
        self.untitled_folder = Some(saved.to_owned());
    }

    pub fn world(&self) -> &SceneWorld {
        &self.world
    }

    /// [`poll`](Self::poll) after changing it.
    pub fn world_mut(&mut self) -> &mut SceneWorld {
        &mut self.world
    }

    pub fn path(&self) -> Option<&Path> {
        self.on_disk.as_ref().map(|on_disk| on_disk.file.path())
    }

    /// Where this level's backups, journal and editor state go.
    pub fn saved_folder(&self) -> Option<PathBuf> {
        let of_project = || self.world.project().map(Project::saved_folder).or(self.untitled_folder.clone());
        self.on_disk.as_ref().map(|on_disk| on_disk.file.saved_paths().folder().to_owned()).or_else(of_project)
    }

    /// Whether there is unsaved work. Undoing back to the save clears it.
    pub fn is_dirty(&self) -> bool {
        self.saved_point != Some(self.world.history_point())
    }

    /// Whether a save or a revert is under way.
    pub fn is_busy(&self) -> bool {
        self.running.as_ref().is_some_and(|&(_, awaited)| awaited) || self.queued.iter().any(is_awaited)
    }

    /// Saves the level as it stands now, in the background. False if it has no file yet.
    pub fn save(&mut self) -> bool {
        self.queue_save(None, false)
    }

    /// As [`save`](Self::save), over whatever is on disk, which is backed up.
    pub fn overwrite(&mut self) -> bool {
        self.queue_save(None, true)
    }

    /// Saves to another file, which becomes the level's. One that exists is backed up and replaced, so ask first.
    pub fn save_as(&mut self, path: impl Into<PathBuf>) {
        self.queue_save(Some(path.into()), true);
    }

    /// Goes back to what the file holds, in the background, as one step of undo.
    pub fn revert(&mut self) {
        self.enqueue(Job::Read { revert: true });
    }

    /// Journals finished steps, autosaves, looks for changes on disk, and reports what background work has done.
    pub fn poll(&mut self, now: Instant) -> Vec<SessionEvent> {
        if self.running.as_ref().is_some_and(|(task, _)| task.is_finished()) {
            self.finish_job();
        }
        self.take_in_external_change();
        self.keep_journal();
        self.autosave_if_due(now);
        if self.running.is_none()
            && self.on_disk.as_ref().is_some_and(|it| self.watch.may_have_changed(it.file.path(), now))
        {
            self.enqueue(Job::Read { revert: false });
        }
        std::mem::take(&mut self.events)
    }

    /// The longest that the next [`poll`](Self::poll) should wait.
    pub fn next_poll(&self) -> Duration {
        if self.running.is_some() { Duration::from_millis(30) } else { external::WATCH_INTERVAL }
    }

    /// Blocks until all background work is done.
    pub fn wait(&mut self) -> Vec<SessionEvent> {
        while self.running.is_some() {
            self.finish_job();
        }
        self.take_in_external_change();
        self.keep_journal();
        std::mem::take(&mut self.events)
    }

    /// Ends the session as the user chose to, giving up any unsaved work. That work stays in the journal if a save
    /// that was still under way fails, and if the session is merely dropped.
    pub fn close(mut self) {
        if self.wait().iter().any(|event| matches!(event, SessionEvent::SaveFailed(_))) {
            return;
        }
        self.world.cancel();
        self.journaled_point = Some(self.world.history_point());
        self.watch.incoming = None;
        self.remove_journals();
    }

    fn queue_save(&mut self, new_path: Option<PathBuf>, overwrite: bool) -> bool {
        let has_file = new_path.is_some() || self.on_disk.is_some();
        if has_file {
            let (document, history_point) = (self.world.to_document(), self.world.history_point());
            self.enqueue(Job::Save(SaveJob { document, history_point, new_path, overwrite }));
        }
        has_file
    }

    fn enqueue(&mut self, job: Job) {
        self.queued.push_back(job);
        self.start_job();
    }

    fn start_job(&mut self) {
        if self.running.is_none()
            && let Some(job) = self.queued.pop_front()
        {
            let (awaited, file) = (is_awaited(&job), self.on_disk.as_ref().map(|on_disk| on_disk.file.clone()));
            self.running = Some((Task::spawn(job.activity(), move || job.run(file)), awaited));
        }
    }

    fn finish_job(&mut self) {
        let Some((task, _)) = self.running.take() else { return };
        match task.wait() {
            Ok(Done::Saved { on_disk, history_point, outcome }) => self.note_saved(on_disk, history_point, &outcome),
            Ok(Done::SaveFailed(error)) => {
                if matches!(error, SaveError::ChangedOnDisk { .. }) {
                    self.queued.push_back(Job::Read { revert: false });
                }
                self.events.push(SessionEvent::SaveFailed(error));
            }
            Ok(Done::Autosaved(Ok(_))) => self.events.push(SessionEvent::Autosaved),
            Ok(Done::Autosaved(Err(error))) => {
                self.events.push(SessionEvent::Warning(format!("autosave failed: {error}")))
            }
            Ok(Done::Unchanged) => self.watch.incoming = None,
            Ok(Done::Read { on_disk: Ok(on_disk), revert }) => self.watch.receive(on_disk, revert),
            Ok(Done::Read { on_disk: Err(problems), .. }) => self.events.push(SessionEvent::DiskUnreadable(problems)),
            Err(error) => self.events.push(SessionEvent::TaskFailed(error)),
        }
        self.take_in_external_change();
        self.start_job();
    }

    fn note_saved(&mut self, on_disk: OnDisk, history_point: HistoryPoint, outcome: &SaveOutcome) {
        let (path, version) = (on_disk.file.path().to_owned(), on_disk.document.format_version());
        let before = self.on_disk.as_ref().map_or(version, |before| before.document.format_version());
        let raised = (version > before)
            .then(|| format!("the format version went up from {before} to {version}, which its content needs"));
        if self.path() != Some(&path)
            && let Ok(project) = Project::find_for(&path)
        {
            self.world.set_project(project);
        }
        if matches!(outcome, SaveOutcome::Saved) {
            self.rebase(on_disk, Some(history_point));
        } else {
            // A power loss could bring the old version back, so the work stays unsaved, in that version's journal.
            (self.on_disk, self.saved_point, self.watch.incoming) = (Some(on_disk), None, None);
        }
        self.events.push(SessionEvent::Saved { path, notes: outcome.warning().into_iter().chain(raised).collect() });
    }

    /// The file now holds another version, so the journal starts again from that one.
    fn rebase(&mut self, on_disk: OnDisk, saved_point: Option<HistoryPoint>) {
        (self.on_disk, self.saved_point) = (Some(on_disk), saved_point);
        (self.journaled_point, self.watch.incoming) = (None, None);
        self.retire_journal();
    }

    fn autosave_if_due(&mut self, now: Instant) {
        let point = self.world.history_point();
        if !self.is_dirty() || point == self.autosaved_point {
            self.autosave_due = None;
        } else if now >= *self.autosave_due.get_or_insert(now + AUTOSAVE_INTERVAL) && !self.world.in_transaction() {
            (self.autosaved_point, self.autosave_due) = (point, None);
            self.enqueue(Job::Autosave(self.world.to_document()));
        }
    }
}

fn is_awaited(job: &Job) -> bool {
    matches!(job, Job::Save(_) | Job::Read { revert: true })
}

impl Drop for Session {
    fn drop(&mut self) {
        self.wait();
        if !self.is_dirty() {
            self.remove_journals();
        }
        self.journal.iter_mut().for_each(Journal::wait_for_base_copy);
    }
}
