//! Opening, saving and leaving levels, importing models and heightmaps, and the dialogs that go with them.
//!
//! [`Files`] leaves the open level for a [`Destination`] in three steps:
//!
//! 1. [`Files::leave_for`] waits for work that would be lost, and then asks the user about unsaved changes.
//! 2. `loading` loads the destination in the background. The open level stays, so a failure loses nothing.
//! 3. [`Files::poll`] returns the result as an [`LoadedDestination`], and the editor replaces the level.
//!
//! Questions and errors wait in a queue of [`Prompt`]s, and one dialog is shown at a time. This module does not write
//! levels itself: core's `Session` saves, journals and merges, and `saving` reacts to its events.

mod chooser;
mod conflicts;
mod heightmaps;
mod imports;
mod loading;
mod new_project;
mod preferences;
mod prompts;
mod saving;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;

use egui::Context;
use jarvig_core::internal::merge::Choices;
use jarvig_core::internal::session::Recovery;

use self::chooser::Chooser;
use self::heightmaps::Heightmaps;
use self::imports::Imports;
use self::loading::{Loading, OpenedLevel};
pub use self::preferences::Bookmark;
use self::preferences::Preferences;
use self::prompts::Prompt;
use crate::action::{Action, LevelTemplate, PathPurpose};
use crate::state::EditorState;
use crate::task::{self, Task};

/// Where the editor goes when it leaves the open level.
#[derive(Clone)]
pub enum Destination {
    NewLevel(LevelTemplate),
    NewProject(PathBuf),
    Open(PathBuf),
    /// Opens a backup in place of `level`, which does not open. Save As then proposes the path of `level`.
    Backup {
        level: PathBuf,
        backup: PathBuf,
    },
    Restore(Recovery),
    StartScreen,
    Exit,
}

/// A [`Destination`] that has been loaded, and can replace the open level.
pub enum LoadedDestination {
    Level(Box<OpenedLevel>),
    StartScreen,
    Exit,
}

pub struct Files {
    pub preferences: Preferences,
    pub samples: Vec<Bookmark>,
    pub imports: Imports,
    pub heightmaps: Heightmaps,
    /// The first one is shown.
    prompts: VecDeque<Prompt>,
    chooser: Chooser,
    conflict_choices: Choices,
    loading: Option<Loading>,
    /// The search for unsaved work that crashed editors left behind.
    recovery_search: Option<Task<Vec<Recovery>>>,
    /// Where to go once the save, or other work that is under way, has succeeded.
    next_destination: Option<Destination>,
    /// What Save As proposes for a level that came from a backup.
    proposed_path: Option<PathBuf>,
    /// Where the last save was going, if it was a Save As that has not succeeded.
    saving_as: Option<PathBuf>,
}

impl Files {
    pub fn new(preferences: Option<PathBuf>) -> Self {
        Self {
            preferences: Preferences::read(preferences),
            samples: preferences::samples(),
            imports: Imports::default(),
            heightmaps: Heightmaps::default(),
            prompts: VecDeque::new(),
            chooser: Chooser::default(),
            conflict_choices: Choices::default(),
            loading: None,
            recovery_search: None,
            next_destination: None,
            proposed_path: None,
            saving_as: None,
        }
    }

    /// Leaves the open level. It first waits for work that would be lost, and then asks about unsaved changes.
    pub fn leave_for(&mut self, ctx: &Context, state: &mut EditorState, destination: Destination) {
        self.prompts.retain(|prompt| !matches!(prompt, Prompt::Unsaved(_)));
        if self.must_wait(&destination, state) {
            self.next_destination = Some(destination);
        } else if state.session.is_dirty() {
            self.prompts.push_front(Prompt::Unsaved(destination));
        } else {
            self.start_loading(ctx, state, destination);
        }
    }

    pub fn ask_for_new_project(&mut self) {
        self.prompts.push_front(Prompt::NewProject(new_project::NewProject::default()));
    }

    pub fn choose(&mut self, state: &EditorState, purpose: PathPurpose) {
        self.chooser.open(purpose, state, self.proposed_path.as_deref());
    }

    /// Searches the `Saved` folders of the open level, of the recent projects, and of untitled levels.
    pub fn find_unsaved_work(&mut self, ctx: &Context, state: &EditorState) {
        let mut folders: Vec<PathBuf> = self.preferences.saved_folders().chain(state.saved_folder()).collect();
        folders.sort();
        folders.dedup();
        let recovery_search = move || folders.iter().flat_map(|saved| Recovery::find(saved)).collect();
        self.recovery_search = Some(task::spawn(ctx, "looking for unsaved work", recovery_search));
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    pub fn is_working(&self) -> bool {
        self.loading.is_some()
            || self.recovery_search.is_some()
            || self.imports.is_working()
            || self.heightmaps.is_working()
    }

    /// Whether a modal dialog is open.
    pub fn has_dialog_open(&self, state: &EditorState) -> bool {
        let has_conflicts = !state.session.conflicts().is_empty();
        has_conflicts || !self.prompts.is_empty() || self.chooser.is_open() || self.loading.is_some()
    }

    /// Takes the results of background work. Returns the destination once it has been loaded.
    pub fn poll(&mut self, ctx: &Context, state: &mut EditorState) -> Option<LoadedDestination> {
        self.imports.poll(ctx, state, &mut self.prompts);
        self.heightmaps.poll(state);
        match Task::take_finished(&mut self.recovery_search) {
            Some(Ok(found)) if found.is_empty() && state.has_level() => {
                state.report_status("No unsaved work was left behind")
            }
            Some(Ok(found)) => self.offer_recoveries(found),
            Some(Err(error)) => state.report_error(error.to_string()),
            None => {}
        }
        if !self.has_dialog_open(state)
            && let Some(destination) = self.next_destination.take()
        {
            self.leave_for(ctx, state, destination);
        }

        let finished = self.loading.take_if(|loading| loading.task.is_finished())?;
        match finished.wait() {
            Ok(LoadedDestination::Level(mut opened)) => {
                self.prompts.clear();
                self.offer_recoveries(std::mem::take(&mut opened.recoveries));
                self.proposed_path = opened.proposed_path.take();
                self.preferences.add_to_recent(&opened.session);
                Some(LoadedDestination::Level(opened))
            }
            Ok(loaded) => Some(loaded),
            Err(failure) => {
                tracing::error!("{}", failure.problems);
                self.prompts.push_front(Prompt::LoadFailed(failure));
                None
            }
        }
    }

    /// Shows the one dialog that has the highest priority.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let before = (self.has_dialog_open(state), self.prompts.len(), self.chooser.is_open());
        if self.loading.is_some() {
            self.show_loading(ctx);
        } else if self.chooser.is_open() {
            self.show_chooser(ctx, state);
        } else if !state.session.conflicts().is_empty() {
            conflicts::show(ctx, state, &mut self.conflict_choices);
        } else if let Some(mut prompt) = self.prompts.pop_front()
            && self.ask(ctx, state, &mut prompt)
        {
            self.prompts.push_front(prompt);
        }
        if before != (self.has_dialog_open(state), self.prompts.len(), self.chooser.is_open()) {
            ctx.request_repaint();
        }
    }

    fn show_chooser(&mut self, ctx: &Context, state: &mut EditorState) {
        match self.chooser.show(ctx) {
            Some((PathPurpose::Open, path)) => state.request(Action::OpenPath(path)),
            Some((PathPurpose::Import, path)) => state.request(Action::ImportPath(path)),
            Some((PathPurpose::ImportHeightmap, path)) => state.request(Action::ImportHeightmap(path)),
            Some((PathPurpose::ExportHeightmap, path)) => state.request(Action::ExportHeightmap(path)),
            Some((PathPurpose::SaveAs, path)) => self.save_as_chosen(state, path),
            Some((PathPurpose::ProjectLocation, path)) => {
                if let Some(Prompt::NewProject(form)) = self.prompts.front_mut() {
                    form.location = path.to_string_lossy().into_owned();
                }
            }
            None if !self.chooser.is_open() => self.next_destination = None,
            None => {}
        }
    }

    /// Whether work is under way that leaving the level would lose.
    fn must_wait(&self, destination: &Destination, state: &EditorState) -> bool {
        // An import can go on while another level is open, but it would end with the process.
        let would_end_import = matches!(destination, Destination::Exit) && self.imports.is_working();
        would_end_import || self.heightmaps.is_working() || state.session.is_busy() || state.in_drag()
    }

    fn offer_recoveries(&mut self, recoveries: Vec<Recovery>) {
        self.prompts.extend(recoveries.into_iter().map(Prompt::Recover));
    }
}
