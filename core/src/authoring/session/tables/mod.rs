//! The session's five state machines. They hold no data and do no I/O: an event goes in, and effects come out.
//!
//! | Table | Decides |
//! |---|---|
//! | [`JOB_TABLE`] | What is being done with the level's file, and what follows from how that went |
//! | [`WATCH_TABLE`] | What to do about what the file was found to hold |
//! | [`JOURNAL_TABLE`] | When a journal is started, flushed and deleted, and when the user is warned |
//! | [`AUTOSAVE_TABLE`] | When the countdown to an autosave runs |
//! | [`LEAVE_TABLE`] | When the level may be left, and its unsaved work discarded |

mod autosave;
mod job;
mod journal;
mod leave;
mod watch;

use std::time::Duration;

pub use autosave::{AUTOSAVE_TABLE, AutosaveEffect, AutosaveEvent, AutosaveState};
pub use job::{JOB_TABLE, JobEffect, JobEvent, JobState};
pub use journal::{JOURNAL_TABLE, JournalEffect, JournalEvent, JournalState};
pub use leave::{LEAVE_TABLE, LeaveEffect, LeaveEvent, LeaveState};
pub use watch::{WATCH_TABLE, WatchEffect, WatchEvent, WatchState};

use crate::machine::{Machine, Row};

/// The time from an unsaved edit to its autosave.
pub const AUTOSAVE_INTERVAL: Duration = Duration::from_secs(60);

/// Why one of the session's machines refuses an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SessionRefusal {
    /// It is the outcome of work that is not under way.
    NotUnderWay,
    /// The file is looked at only between jobs.
    JobRunning,
    /// It answers a question that the user has not been asked.
    NotAsked,
}

/// A table of the session.
pub type SessionTable<State, Event, Effect> = &'static [Row<State, Event, Effect, SessionRefusal>];

pub(super) type SessionMachine<State, Event, Effect> = Machine<State, Event, Effect, SessionRefusal>;

/// The rules that a session runs on. Tests alter them.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// As [`JOB_TABLE`].
    pub job: SessionTable<JobState, JobEvent, JobEffect>,
    /// As [`WATCH_TABLE`].
    pub watch: SessionTable<WatchState, WatchEvent, WatchEffect>,
    /// As [`JOURNAL_TABLE`].
    pub journal: SessionTable<JournalState, JournalEvent, JournalEffect>,
    /// As [`AUTOSAVE_TABLE`].
    pub autosave: SessionTable<AutosaveState, AutosaveEvent, AutosaveEffect>,
    /// As [`LEAVE_TABLE`].
    pub leave: SessionTable<LeaveState, LeaveEvent, LeaveEffect>,
    /// As [`AUTOSAVE_INTERVAL`].
    pub autosave_interval: Duration,
}

impl Rules {
    /// The product's rules.
    pub const STANDARD: Self = Self {
        job: JOB_TABLE,
        watch: WATCH_TABLE,
        journal: JOURNAL_TABLE,
        autosave: AUTOSAVE_TABLE,
        leave: LEAVE_TABLE,
        autosave_interval: AUTOSAVE_INTERVAL,
    };
}
