//! Opening, saving and leaving levels, with every question that goes with that.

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
use self::loading::{Loading, Opened};
pub use self::preferences::Place;
use self::preferences::Preferences;
use self::prompts::Prompt;
use crate::action::{Action, Purpose, Template};
use crate::state::EditorState;
use crate::task::{self, Task};

/// What the open level is left for.
#[derive(Clone)]
pub enum Destination {
    NewLevel(Template),
    NewProject(PathBuf),
    Open(PathBuf),
    /// A backup's contents, to be saved as `level`, which does not open.
    Backup {
        level: PathBuf,
        backup: PathBuf,
    },
    Restore(Recovery),
    StartScreen,
    Exit,
}

/// A destination that has been reached. Until then the open level stays, so a failure loses nothing.
pub enum Arrival {
    Level(Box<Opened>),
    StartScreen,
    Exit,
}

pub struct Files {
    pub preferences: Preferences,
    pub samples: Vec<Place>,
    pub imports: Imports,
    pub heightmaps: Heightmaps,
    /// The first is on show.
    prompts: VecDeque<Prompt>,
    chooser: Chooser,
    conflict_choices: Choices,
    loading: Option<Loading>,
    search: Option<Task<Vec<Recovery>>>,
    /// Where to go once the save, or other work that is under way, has succeeded.
    next_destination: Option<Destination>,
    /// What Save As proposes for a level that came from a backup.
    proposed_path: Option<PathBuf>,
    /// Where the last save was going, if it was a Save As that has not succeeded.
    saving_as: Option<PathBuf>,
    /// Whether a save has been asked for and the session has not yet reported how it ended.
    is_saving: bool,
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
            search: None,
            next_destination: None,
            proposed_path: None,
            saving_as: None,
            is_saving: false,
        }
    }

    /// Waits for work that would be lost, and then asks if any is unsaved.
    pub fn leave_for(&mut self, ctx: &Context, state: &mut EditorState, destination: Destination) {
        self.prompts.retain(|prompt| !matches!(prompt, Prompt::Unsaved(_)));
        if self.holds_back(&destination, state) {
            self.next_destination = Some(destination);
        } else if state.session.is_dirty() {
            self.prompts.push_front(Prompt::Unsaved(destination));
        } else {
            self.go(ctx, state, destination);
        }
    }

    pub fn ask_for_new_project(&mut self) {
        self.prompts.push_front(Prompt::NewProject(new_project::NewProject::default()));
    }

    pub fn choose(&mut self, state: &EditorState, purpose: Purpose) {
        self.chooser.open(purpose, state, self.proposed_path.as_deref());
    }

    /// Looks in the open level's `Saved` folder, the recent projects', and the one for levels with no place.
    pub fn find_unsaved_work(&mut self, ctx: &Context, state: &EditorState) {
        let mut folders: Vec<PathBuf> = self.preferences.saved_folders().chain(state.saved_folder()).collect();
        folders.sort();
        folders.dedup();
        let search = move || folders.iter().flat_map(|saved| Recovery::find(saved)).collect();
        self.search = Some(task::spawn(ctx, "looking for unsaved work", search));
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    pub fn is_working(&self) -> bool {
        self.loading.is_some() || self.search.is_some() || self.imports.is_working() || self.heightmaps.is_working()
    }

    /// Whether a dialog is in the way of everything else.
    pub fn is_asking(&self, state: &EditorState) -> bool {
        let has_conflicts = !state.session.conflicts().is_empty();
        has_conflicts || !self.prompts.is_empty() || self.chooser.is_open() || self.loading.is_some()
    }

    /// Takes in what has finished in the background.
    pub fn keep_up(&mut self, ctx: &Context, state: &mut EditorState) -> Option<Arrival> {
        self.imports.keep_up(ctx, state, &mut self.prompts);
        self.heightmaps.keep_up(state);
        match Task::take_finished(&mut self.search) {
            Some(Ok(found)) if found.is_empty() && state.has_level() => state.say("No unsaved work was left behind"),
            Some(Ok(found)) => self.offer(found),
            Some(Err(error)) => state.report_error(error.to_string()),
            None => {}
        }
        if !self.is_asking(state)
            && let Some(destination) = self.next_destination.take()
        {
            self.leave_for(ctx, state, destination);
        }

        let finished = self.loading.take_if(|loading| loading.task.is_finished())?;
        match finished.wait() {
            Ok(Arrival::Level(mut opened)) => {
                self.prompts.clear();
                self.offer(std::mem::take(&mut opened.recoveries));
                self.proposed_path = opened.proposed_path.take();
                self.preferences.note_opened(&opened.session);
                Some(Arrival::Level(opened))
            }
            Ok(arrival) => Some(arrival),
            Err(failure) => {
                tracing::error!("{}", failure.problems);
                self.prompts.push_front(Prompt::LoadFailed(failure));
                None
            }
        }
    }

    /// Shows the one dialog that comes first.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let before = (self.is_asking(state), self.prompts.len(), self.chooser.is_open());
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
        if before != (self.is_asking(state), self.prompts.len(), self.chooser.is_open()) {
            ctx.request_repaint();
        }
    }

    fn show_chooser(&mut self, ctx: &Context, state: &mut EditorState) {
        match self.chooser.show(ctx) {
            Some((Purpose::Open, path)) => state.request(Action::OpenPath(path)),
            Some((Purpose::Import, path)) => state.request(Action::ImportPath(path)),
            Some((Purpose::ImportHeightmap, path)) => state.request(Action::ImportHeightmap(path)),
            Some((Purpose::ExportHeightmap, path)) => state.request(Action::ExportHeightmap(path)),
            Some((Purpose::SaveAs, path)) => self.save_as_chosen(state, path),
            Some((Purpose::ProjectLocation, path)) => {
                if let Some(Prompt::NewProject(form)) = self.prompts.front_mut() {
                    form.location = path.to_string_lossy().into_owned();
                }
            }
            None if !self.chooser.is_open() => self.next_destination = None,
            None => {}
        }
    }

    /// An import goes on behind another level, but would end with the process.
    fn holds_back(&self, destination: &Destination, state: &EditorState) -> bool {
        let is_cut_off = matches!(destination, Destination::Exit) && self.imports.is_working();
        is_cut_off || self.heightmaps.is_working() || state.session.is_busy() || state.in_drag()
    }

    fn offer(&mut self, recoveries: Vec<Recovery>) {
        self.prompts.extend(recoveries.into_iter().map(Prompt::Recover));
    }
}
