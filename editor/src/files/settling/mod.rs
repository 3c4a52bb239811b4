//! Settling the conflicts that a git merge has left in the open level's file.
//!
//! Core's `ConflictedFile` lists them and writes each choice. The viewport meanwhile shows a preview, and the session
//! stays open behind it and goes on watching the file. If the level was open before the merge, that session keeps the
//! unsaved work, and takes in the settled file like any change on disk. If the level was opened with its conflicts,
//! the session is a *stand-in*, which the settled level replaces.

mod events;
mod panel;
mod work;

use std::path::PathBuf;

use egui::Context;
use jarvig_core::internal::merge::{ConflictId, Side};
use jarvig_core::{Problem, Problems, WorldBounds};

pub use self::events::Inspection;
pub use self::work::Listing;
use self::work::{Choice, Comparison, Found, Update};
use super::loading::OpenedLevel;
use crate::state::EditorState;
use crate::task::{self, Task};
use crate::text::count;

pub struct Settling {
    path: PathBuf,
    listing: Listing,
    is_stand_in: bool,
    selected: Option<ConflictId>,
    /// The side of the selected conflict that is previewed, or that will be once it has been compared.
    side: Option<Side>,
    comparison: Option<Comparison>,
    comparing: Option<Task<Comparison>>,
    /// Whether the selected conflict is to be framed once it has been compared.
    must_frame: bool,
    /// What the viewport has yet to frame.
    focus: Option<WorldBounds>,
    /// The choice that waits for the running task.
    choice: Option<Choice>,
    /// When one conflict's button was last clicked, on egui's clock.
    clicked_at_s: f64,
    must_read: bool,
    updating: Option<Task<Update>>,
    is_writing: bool,
    /// Why the last choice was not written, or why a side cannot be shown.
    failure: Option<(&'static str, Problems)>,
    /// Why the file, as it is now, cannot be settled.
    unreadable: Option<Problems>,
    end: Option<End>,
}

/// The file has no markers any longer.
struct End {
    /// What replaces a stand-in.
    level: Option<Box<OpenedLevel>>,
    /// Whether a choice that was made here removed the last of them.
    was_chosen: bool,
}

impl Settling {
    pub fn new(path: PathBuf, listing: Listing, is_stand_in: bool) -> Self {
        Self {
            path,
            listing,
            is_stand_in,
            selected: None,
            side: None,
            comparison: None,
            comparing: None,
            must_frame: false,
            focus: None,
            choice: None,
            clicked_at_s: f64::NEG_INFINITY,
            must_read: false,
            updating: None,
            is_writing: false,
            failure: None,
            unreadable: None,
            end: None,
        }
    }

    /// Shows the merged level, and so stops all editing.
    pub fn begin(&mut self, state: &mut EditorState) {
        state.show_preview(self.listing.level.clone());
    }

    /// For the title and the bars: "3 conflicts".
    pub fn summary(&self) -> String {
        match self.listing.conflicts.len() {
            0 => "Unfinished merge".to_owned(),
            open => count(open, "conflict", "conflicts"),
        }
    }

    /// What the viewport shows.
    pub fn caption(&self) -> String {
        let shown = self.comparison.as_ref().filter(|it| Some(it.conflict) == self.selected).zip(self.side);
        match shown {
            Some((_, side)) => format!("Preview of {side}: {}", self.origin(side)),
            None if self.listing.conflicts.is_empty() => "Preview of the merge".to_owned(),
            None => "Preview of the merge, with our side of each conflict".to_owned(),
        }
    }

    pub fn take_focus(&mut self) -> Option<WorldBounds> {
        self.focus.take()
    }

    /// Whether a choice has yet to reach the file.
    pub fn is_writing(&self) -> bool {
        self.is_writing || self.choice.is_some()
    }

    pub fn is_working(&self) -> bool {
        self.is_writing() || self.must_read || self.updating.is_some() || self.comparing.is_some() || self.end.is_some()
    }

    fn origin(&self, side: Side) -> &'static str {
        side.pick(self.listing.origins[0], self.listing.origins[1])
    }

    fn can_choose(&self) -> bool {
        !self.is_writing() && self.unreadable.is_none() && self.end.is_none()
    }

    fn choose(&mut self, conflict: Option<ConflictId>, side: Side) {
        self.failure = None;
        self.choice = Some(Choice { conflict, side });
    }

    /// With no `side`, it shows one that has the conflict's entity, and frames that again.
    fn select(&mut self, state: &mut EditorState, conflict: ConflictId, side: Option<Side>) {
        self.must_frame |= self.selected != Some(conflict) || side.is_none();
        self.selected = Some(conflict);
        self.side = side;
        self.show_selected(state);
    }

    fn deselect(&mut self) {
        self.selected = None;
        self.must_frame = false;
    }

    fn show_selected(&mut self, state: &mut EditorState) {
        let Some(comparison) = self.comparison.as_ref().filter(|it| Some(it.conflict) == self.selected) else { return };
        let side = *self.side.get_or_insert_with(|| comparison.first_side());
        match comparison.level(side) {
            Ok(level) => state.show_preview(level.clone()),
            Err(problems) => {
                self.failure = Some(("That side cannot be shown", problems.clone()));
                self.side = None;
                state.show_preview(self.listing.level.clone());
            }
        }
        state.selection.clear();
        for &entity in &comparison.entities {
            state.select_if_present(entity);
        }
        self.focus = comparison.bounds.filter(|_| self.must_frame);
        self.must_frame = false;
    }

    /// Takes the results of background work, and starts the next.
    fn poll(&mut self, ctx: &Context, state: &mut EditorState) {
        match Task::take_finished(&mut self.comparing) {
            Some(Ok(comparison)) => {
                self.comparison = Some(comparison);
                self.show_selected(state);
            }
            Some(Err(error)) => {
                self.deselect();
                state.report_error(error.to_string());
            }
            None => {}
        }
        if let Some(result) = Task::take_finished(&mut self.updating) {
            self.is_writing = false;
            let failed =
                |error: &dyn ToString| Update { written: None, found: Err(Problem::error(error.to_string()).into()) };
            self.take_update(state, result.unwrap_or_else(|error| failed(&error)));
        }
        if self.updating.is_none() && self.comparing.is_none() {
            self.start_next(ctx, state);
        }
    }

    fn start_next(&mut self, ctx: &Context, state: &EditorState) {
        let file = self.listing.file.clone();
        if self.choice.is_some() || self.must_read {
            let choice = self.choice.take();
            let path = self.path.clone();
            let opens_level = self.is_stand_in;
            self.must_read = false;
            self.is_writing = choice.is_some();
            let update = move || work::update(&file, &path, choice, opens_level);
            self.updating = Some(task::spawn(ctx, "settling conflicts", update));
        } else if self.selected != self.comparison.as_ref().map(|it| it.conflict)
            && let Some(conflict) = self.listing.conflicts.iter().find(|it| Some(it.id) == self.selected).cloned()
        {
            let project = state.project().cloned();
            let compare = move || Comparison::of(&file, &conflict, project.as_ref());
            self.comparing = Some(task::spawn(ctx, "previewing a conflict", compare));
        }
    }

    fn take_update(&mut self, state: &mut EditorState, Update { written, found }: Update) {
        let was_written = matches!(written, Some(Ok(_)));
        match written {
            Some(Ok(outcome)) => {
                state.report_status("Wrote your choice to the file");
                outcome.warning().into_iter().for_each(|warning| state.warn(warning));
            }
            Some(Err(problems)) => {
                tracing::error!("{problems}");
                self.failure = Some(("Your choice was not written, and the file is as it was", problems));
            }
            None => {}
        }
        let was_chosen = was_written || self.end.take().is_some_and(|end| end.was_chosen);
        self.unreadable = None;
        match found {
            Ok(Found::Unchanged) => return,
            Ok(Found::Conflicts(listing)) => self.relist(state, *listing),
            Ok(Found::Level(level)) => self.end = Some(End { level, was_chosen }),
            Err(problems) => self.unreadable = Some(problems),
        }
        // It was made about values that may no longer be there.
        if self.choice.take().is_some() {
            state.warn("The file changed on disk just then, so your choice was not written");
        }
    }

    /// If the selected conflict has gone, the one that takes its place in the list is selected.
    fn relist(&mut self, state: &mut EditorState, listing: Listing) {
        let row = self.listing.conflicts.iter().position(|it| Some(it.id) == self.selected);
        self.listing = listing;
        self.comparison = None;
        let conflicts = &self.listing.conflicts;
        if !conflicts.iter().any(|it| Some(it.id) == self.selected) {
            self.selected = row.and_then(|row| conflicts.get(row).or(conflicts.last())).map(|it| it.id);
            self.side = None;
            self.must_frame = self.selected.is_some();
        }
        if state.is_previewing() {
            state.show_preview(self.listing.level.clone());
        }
    }
}
