//! The levels that wait while a prefab is open.
//!
//! Each keeps its session, and so its unsaved work, its undo history and its journal. The session is still polled, and
//! its events wait for the user's return.

use std::path::Path;
use std::time::{Duration, Instant};

use jarvig_core::EntityUuid;
use jarvig_core::internal::session::{Session, SessionEvent};
use jarvig_core::internal::text::quoted;

use super::editing::SelectionHistory;
use super::isolation::Isolation;
use super::{EditorState, title_of};

/// A level, or a prefab, from which a prefab was opened.
pub struct SetAside {
    session: Session,
    selection: Vec<EntityUuid>,
    hidden: Vec<EntityUuid>,
    isolation: Isolation,
    selection_history: SelectionHistory,
    events: Vec<SessionEvent>,
}

impl SetAside {
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn title(&self) -> String {
        title_of(&self.session)
    }
}

impl EditorState {
    /// The outermost one is first.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// The open session, and those that are set aside.
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.set_aside.iter().map(SetAside::session).chain([&self.session])
    }

    /// Opens a prefab's session, and sets the open one aside.
    pub fn enter_session(&mut self, session: Session) {
        self.stop();
        self.commit_drag();
        let selection = self.selection.iter().collect();
        let hidden = self.hidden.iter().collect();
        let mut isolation = Isolation::default();
        self.isolation.swap(&mut isolation);
        let selection_history = std::mem::take(&mut self.selection_history);
        let session = self.swap_session(Some(session));
        self.set_aside.push(SetAside { session, selection, hidden, isolation, selection_history, events: Vec::new() });
    }

    /// Closes the open session, and goes on with the last that was set aside. Returns the events that it has had since.
    pub fn resume_session(&mut self) -> Vec<SessionEvent> {
        let Some(mut resumed) = self.set_aside.pop() else { return Vec::new() };
        // A model may have been imported meanwhile.
        let project = self.project().cloned();
        self.replace_session(Some(resumed.session));
        if let Some(project) = project.filter(|new| self.project().is_some_and(|own| own.path() == new.path())) {
            self.update_project(project);
        }
        self.selection.set(resumed.selection);
        self.hidden.set(resumed.hidden);
        self.isolation.swap(&mut resumed.isolation);
        self.selection_history = resumed.selection_history;
        self.prune_selection();
        resumed.events
    }

    /// Returns whether a failure was reported, which does not wait for the user's return.
    pub fn poll_set_aside(&mut self, now: Instant) -> bool {
        let mut failures = Vec::new();
        for level in &mut self.set_aside {
            let events = level.session.poll(now);
            let title = quoted(&level.title());
            failures.extend(events.iter().filter_map(SessionEvent::failure).map(|it| format!("{title}: {it}")));
            level.events.extend(events.into_iter().filter(|event| !matches!(event, SessionEvent::Autosaved)));
        }
        let has_failed = !failures.is_empty();
        for failure in failures {
            self.warn(failure);
        }
        has_failed
    }

    /// The longest that any session can wait to be polled.
    pub fn next_poll(&self) -> Duration {
        self.sessions().map(Session::next_poll).min().unwrap_or_default()
    }

    /// How many levels lie outside the one that is set aside with this file.
    pub fn depth_of(&self, file: &Path) -> Option<usize> {
        self.set_aside.iter().position(|level| level.session.path() == Some(file))
    }
}
