//! A level that is open for editing, and the protocol that keeps its unsaved work safe.
//!
//! **Every finished edit is in the file or in a recoverable journal, unless the user discarded it or has been told
//! that it is not safe.** `docs/architecture/session.md` explains how, and `docs/guarantees.md` gives the limits.
//!
//! A [`Session`] owns the [`SceneWorld`] that the user edits. It has no UI and reads no clock: the host calls
//! [`Session::poll`] with the time, and shows the [`SessionEvent`]s that come back. Its decisions are the rows of
//! [`tables`]. `jobs`, `watching`, `journaling`, `autosaving` and `leaving` each make events for one table and perform
//! its effects, on a [`System`] that a simulation can replace.
//!
//! The *base* is the version of the file that the session last read or wrote. Merges and journals start from it. A
//! [`HistoryPoint`] names a state in the undo history, and the session is *dirty* at any point but the one that the
//! file holds. An open transaction (a drag) is not yet work: nothing of it is saved or journaled.

mod autosaving;
mod event;
mod job;
mod jobs;
mod journal;
mod journaling;
mod leaving;
mod recovery;
mod system;
pub mod tables;
mod watching;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use autosaving::Autosave;
pub use event::SessionEvent;
use jobs::Jobs;
use journaling::Journals;
pub use leaving::LeaveAnswer;
pub use recovery::Recovery;
pub use system::System;
use tables::{
    JobEvent, JobState, JournalEvent, LeaveEffect, LeaveEvent, LeaveState, Rules, SessionMachine, SessionRefusal,
};
use watching::Watch;

use crate::content::level_file::LevelFile;
use crate::content::project::{Level, Project};
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::machine::Machine;
use crate::save::RealDisk;
use crate::world::SceneWorld;

/// How often the journal is flushed and the file looked at. Half of the second that a power cut may take is left for
/// the flush itself.
const TICK_INTERVAL: Duration = Duration::from_millis(500);
/// How often the host should poll when nothing awaits a flush.
const IDLE_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How often the host should poll while a job or a flush is running, so that a failure is told at once.
const JOB_POLL_INTERVAL: Duration = Duration::from_millis(30);

/// A version of the level's file.
#[derive(Clone)]
struct OnDisk {
    file: LevelFile,
    document: LevelDocument,
}

/// The level at a point in its history.
#[derive(Clone)]
struct Snapshot {
    document: LevelDocument,
    point: HistoryPoint,
}

/// What has changed since the journal, the autosave and leaving last heard.
#[derive(Default)]
struct Changes {
    level: bool,
    base: bool,
}

/// A level that is open for editing, with its file, its journal and its background jobs.
///
/// Dropping it waits for its jobs, and leaves unsaved work in the journal, as a crash does.
pub struct Session<S: System = RealDisk> {
    system: S,
    world: SceneWorld,
    /// The level as of its last finished edit.
    finished: Snapshot,
    /// An untitled level has none.
    base: Option<OnDisk>,
    /// The bases that unsynced saves have replaced, oldest first. A power loss could bring any of them back.
    /// `None` stands for whatever a Save As replaced, which the session never read.
    earlier_bases: Vec<Option<OnDisk>>,
    /// The state that the file durably holds, if the history has it.
    saved_point: Option<HistoryPoint>,
    /// The `Saved` folder for a level with no file and no project.
    untitled_folder: Option<PathBuf>,
    /// Whether that is the host's own folder, which may have yet to be made, and not where a journal was found.
    owns_untitled_folder: bool,
    changes: Changes,
    jobs: Jobs,
    watch: Watch,
    journals: Journals<S>,
    autosave: Autosave,
    leaving: SessionMachine<LeaveState, LeaveEvent, LeaveEffect>,
    first_poll: Option<Instant>,
    /// The time from the first poll to the latest.
    clock: Duration,
    next_tick: Duration,
    /// What the next `poll` or `wait` returns.
    events: Vec<SessionEvent>,
}

impl Session {
    /// Opens a session on `level`. Nothing is written until the first edit.
    pub fn new(level: Level) -> Self {
        Self::on(RealDisk, Rules::STANDARD, LevelFile::of(&level), level)
    }
}

impl<S: System> Session<S> {
    /// Opens a session on `system`, with `level` as it was read from `file`.
    pub fn on(system: S, rules: Rules, file: Option<LevelFile>, level: Level) -> Self {
        let world = SceneWorld::from_level(&level);
        Self {
            system,
            finished: Snapshot::of(&world),
            world,
            base: file.map(|file| OnDisk { file, document: level.document }),
            earlier_bases: Vec::new(),
            saved_point: Some(HistoryPoint::START),
            untitled_folder: None,
            owns_untitled_folder: false,
            changes: Changes::default(),
            jobs: Jobs::new(&rules),
            watch: Watch::new(&rules),
            journals: Journals::new(&rules),
            autosave: Autosave::new(&rules),
            leaving: Machine::new(rules.leave, LeaveState::Staying),
            first_poll: None,
            clock: Duration::ZERO,
            next_tick: Duration::ZERO,
            events: Vec::new(),
        }
    }

    /// Sets the `Saved` folder for the journal of a level that has neither a file nor a project.
    pub fn set_untitled_folder(&mut self, saved: &Path) {
        self.untitled_folder = Some(saved.to_owned());
        self.owns_untitled_folder = true;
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
        self.base.as_ref().map(|base| base.file.path())
    }

    /// Where this level's backups, journal and editor state go.
    pub fn saved_folder(&self) -> Option<PathBuf> {
        match &self.base {
            Some(base) => Some(base.file.saved_paths().folder().to_owned()),
            None => self.world.project().map(Project::saved_folder).or(self.untitled_folder.clone()),
        }
    }

    /// Whether there is unsaved work. Undoing back to the last save makes the session clean again.
    pub fn is_dirty(&self) -> bool {
        self.saved_point != Some(self.world.history_point())
    }

    /// Journals finished edits, takes in what background work has done, and does what is due.
    pub fn poll(&mut self, now: Instant) -> Vec<SessionEvent> {
        self.clock = now.saturating_duration_since(*self.first_poll.get_or_insert(now));
        self.note_edits();
        if self.jobs.has_ended() {
            self.finish_job();
        }
        if self.journals.has_flushed() {
            self.finish_flush();
        }
        if self.clock >= self.next_tick {
            self.next_tick = self.clock + TICK_INTERVAL;
            self.tick_journal();
            self.autosave_if_due();
            self.look_at_file();
        }
        std::mem::take(&mut self.events)
    }

    /// The longest that the host should wait before it calls [`poll`](Self::poll) again.
    pub fn next_poll(&self) -> Duration {
        if self.running_job() != JobState::Idle || self.journals.is_flushing() {
            JOB_POLL_INTERVAL
        } else if self.journals.awaits_flush() {
            self.next_tick.saturating_sub(self.clock)
        } else {
            IDLE_POLL_INTERVAL
        }
    }

    /// Journals finished edits, blocks until the jobs and any running flush have ended, and returns the events so far.
    pub fn wait(&mut self) -> Vec<SessionEvent> {
        self.finish_jobs();
        self.finish_flush();
        std::mem::take(&mut self.events)
    }

    /// Ends the session, and returns its last events. Unsaved work is discarded only if leaving has got to
    /// [`LeaveState::Loading`], and is still there once the jobs have ended. Otherwise it stays in the journal.
    pub fn close(mut self) -> Vec<SessionEvent> {
        self.world.cancel();
        self.finish_jobs();
        self.tell_leaving(LeaveEvent::Close);
        self.secure_journal();
        std::mem::take(&mut self.events)
    }

    /// Tells the machines of the edits, undos and redos that have finished since the last call.
    fn note_edits(&mut self) {
        if self.world.in_transaction() || self.world.history_point() == self.finished.point {
            return;
        }
        self.note_new_level();
        self.tell_jobs(JobEvent::Edited);
        self.merge_held_again();
        self.settle();
    }

    fn note_new_level(&mut self) {
        self.finished = Snapshot::of(&self.world);
        self.changes.level = true;
    }

    /// Makes `base` the base, now that the file durably holds it.
    fn rebase(&mut self, base: OnDisk, saved_point: Option<HistoryPoint>) {
        self.base = Some(base);
        self.earlier_bases.clear();
        self.saved_point = saved_point;
        self.changes.base = true;
    }

    /// Tells the journal, the autosave and leaving of the [`Changes`]. It follows each of those, and each save.
    fn settle(&mut self) {
        let changes = std::mem::take(&mut self.changes);
        let is_unsaved = self.saved_point != Some(self.finished.point);
        // A level that was undone to its saved state is not safe in a file that a save is about to change.
        let is_at_stake = is_unsaved || self.running_job() == JobState::Saving;
        self.tell_journal(match changes {
            _ if !is_at_stake => JournalEvent::Settled,
            Changes { base: true, .. } => JournalEvent::Rebased,
            Changes { level: true, .. } => JournalEvent::Edited,
            _ => JournalEvent::SaveEnded,
        });
        self.update_autosave(is_unsaved, changes.level);
        if changes.level && is_at_stake {
            self.tell_leaving(LeaveEvent::Edited);
        }
    }
}

impl Snapshot {
    fn of(world: &SceneWorld) -> Self {
        Self { document: world.to_document(), point: world.history_point() }
    }
}

/// Fires an event that the session made itself. A refusal of one is a bug, which must not end an editor with unsaved
/// work.
fn fire<State: Copy + Eq + Debug, Event: Copy + Eq + Debug, Effect>(
    machine: &mut SessionMachine<State, Event, Effect>,
    event: Event,
    events: &mut Vec<SessionEvent>,
) -> &'static [Effect] {
    machine.fire(event).unwrap_or_else(|refusal: SessionRefusal| {
        let state = machine.state();
        events
            .push(SessionEvent::Warning(format!("internal error: {event:?} in {state:?} was refused as {refusal:?}")));
        &[]
    })
}

impl<S: System> Drop for Session<S> {
    fn drop(&mut self) {
        self.world.cancel();
        self.finish_jobs();
        self.secure_journal();
        self.journals.close();
        // These reach no host.
        for failure in self.events.iter().filter_map(SessionEvent::failure) {
            tracing::error!("{failure}");
        }
    }
}
