//! The project's prefab files, and keeping the open level's instances up to date with them.

use std::path::Path;
use std::time::{Duration, Instant};

use jarvig_core::internal::prefab::{self, Library, Prefab};
use jarvig_core::internal::session::LeaveState;
use jarvig_core::internal::text::quoted;
use jarvig_core::{Problem, Problems, Scene};
use tracing::Level;

use super::EditorState;
use crate::log::LogEntry;
use crate::text::count;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// The log gets no more of one update's warnings. The Problems panel has them all.
const MAX_LOGGED: usize = 20;
const NO_PROJECT: &str = "prefabs belong to a project, and this level is in none";

/// It starts anew with each level, so that a prefab which was just saved is read again whatever its file's time says.
#[derive(Default)]
pub struct PrefabLibrary {
    library: Option<Library>,
    /// Whether the instances have been updated since the files last changed. Undoing that update does not clear this.
    is_synced: bool,
    checked_at: Option<Instant>,
    /// Counts the updates, each of which may have read other files.
    stamp: u64,
    warnings: Problems,
}

/// What the editor calls the prefab that has this path.
pub fn prefab_title(path: &str) -> String {
    Path::new(path).file_stem().map_or(path.to_owned(), |stem| stem.to_string_lossy().into_owned())
}

/// The first error, as a sentence with no full stop.
pub fn cause_of(problems: &Problems) -> String {
    problems.iter().find(|problem| problem.is_error()).or(problems.first()).map(sentence).unwrap_or_default()
}

/// The message of a problem, with the entity that it is about and its advice.
fn sentence(problem: &Problem) -> String {
    let subject = problem.entity_name.as_deref().map(|name| format!("{}: ", quoted(name))).unwrap_or_default();
    let help = problem.help.as_deref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("{subject}{}{help}", problem.message)
}

impl EditorState {
    /// Whether what is being edited is a prefab, and not a level.
    pub fn is_in_prefab(&self) -> bool {
        self.authored().is_prefab()
    }

    pub fn load_prefab(&mut self, path: &str) -> Result<Prefab, Problems> {
        self.with_library(|_, library| library.load(path))
    }

    /// Calls `work` with the authored world and the project's prefabs.
    pub(super) fn with_library<T>(
        &mut self,
        work: impl FnOnce(&Scene, &mut Library) -> Result<T, Problems>,
    ) -> Result<T, Problems> {
        let world = self.session.world();
        let project = world.project().ok_or_else(|| Problem::error(NO_PROJECT))?;
        work(world, self.prefabs.library.get_or_insert_with(|| Library::new(project)))
    }

    pub(super) fn prefab_stamp(&self) -> u64 {
        self.prefabs.stamp
    }

    /// What the last update had to say.
    pub fn prefab_warnings(&self) -> &Problems {
        &self.prefabs.warnings
    }

    /// Call it when the level has taken in instances from elsewhere, which may be out of date.
    pub fn instances_may_be_stale(&mut self) {
        self.prefabs.is_synced = false;
    }

    /// The library has then forgotten all its files, and watches only those that the next update reads.
    pub(super) fn prefab_file_was_written(&mut self) {
        self.instances_may_be_stale();
        self.content_may_have_changed();
    }

    /// Updates the instances if a prefab has changed, unless that would disturb the user. Returns whether it did.
    pub fn follow_prefabs(&mut self, now: Instant) -> bool {
        let is_leaving = self.session.leave_state() != LeaveState::Staying;
        if self.project().is_none() || self.is_playing() || self.in_drag() || self.is_previewing() || is_leaving {
            return false;
        }
        let prefabs = &mut self.prefabs;
        if prefabs.checked_at.is_none_or(|at| now.saturating_duration_since(at) >= CHECK_INTERVAL) {
            prefabs.checked_at = Some(now);
            if prefabs.library.as_mut().is_some_and(Library::refresh) {
                self.prefab_file_was_written();
            }
        }
        let is_due = !self.prefabs.is_synced;
        if is_due {
            self.update_instances();
        }
        is_due
    }

    /// The Sync Prefabs command, which reads every file again.
    pub fn sync_prefabs(&mut self) {
        self.prefabs.library = None;
        self.prefabs.warnings = Problems::default();
        self.content_may_have_changed();
        if self.update_instances() == 0 && self.prefabs.warnings.is_empty() {
            self.report_status("Every instance is up to date");
        }
    }

    /// Returns how many were updated.
    fn update_instances(&mut self) -> usize {
        self.prefabs.is_synced = true;
        self.prefabs.stamp += 1;
        let Ok(synced) = self.with_library(|scene, library| Ok(prefab::sync(scene, library))) else { return 0 };
        if !synced.edits.is_empty() && self.apply_despite_locks("Sync Prefabs", synced.edits).is_some() {
            let updated = count(synced.instances, "instance from its prefab", "instances from their prefabs");
            self.report_status(format!("Updated {updated}. Undo takes that back"));
        }
        if synced.warnings != self.prefabs.warnings {
            self.report_prefab_warnings(&synced.warnings);
            self.prefabs.warnings = synced.warnings;
            self.content_may_have_changed();
        }
        synced.instances
    }

    fn report_prefab_warnings(&mut self, warnings: &Problems) {
        let entry =
            |warning: &Problem| LogEntry { entity: warning.entity, ..LogEntry::new(Level::WARN, sentence(warning)) };
        for warning in warnings.iter().take(MAX_LOGGED) {
            self.report(entry(warning));
        }
        if warnings.len() > 1 {
            self.warn(format!(
                "There are {} about prefabs. See Problems",
                count(warnings.len(), "warning", "warnings")
            ));
        }
    }
}
