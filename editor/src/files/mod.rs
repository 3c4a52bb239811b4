//! Opening, saving and leaving levels, importing models, heightmaps and skies, and the dialogs that go with them.
//!
//! Core's `Session` decides when the open level may be left. `leaving` keeps the [`Destination`] and follows that
//! decision, and `loading` loads the destination in the background. The open level stays meanwhile, so a failure loses
//! nothing. [`Files::poll`] returns the result as a [`LoadedDestination`], and the editor replaces the level.
//!
//! Questions and errors wait in a queue of [`Prompt`]s, and one dialog is shown at a time. This module does not write
//! levels itself: core's `Session` saves, journals and merges, and `saving` reacts to its events. A file with git's
//! conflict markers goes to `settling`. `prefabs` opens a prefab without leaving the level, and leads back to it.

mod asset_watch;
mod chooser;
mod conflicts;
mod heightmaps;
mod import_settings;
mod imports;
mod leaving;
mod loading;
mod new_project;
mod outcome;
mod path_field;
mod prefabs;
mod preferences;
mod prompts;
mod saving;
mod settling;
mod sky_images;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use egui::Context;
use jarvig_core::internal::merge::Choices;
use jarvig_core::internal::session::{LeaveState, Recovery};

use self::asset_watch::AssetWatcher;
use self::chooser::Chooser;
use self::heightmaps::Heightmaps;
pub use self::import_settings::ImportSettings;
use self::imports::Imports;
use self::loading::{Loading, OpenedLevel};
pub use self::prefabs::WayBack;
pub use self::preferences::Bookmark;
use self::preferences::Preferences;
use self::prompts::Prompt;
use self::settling::Inspection;
pub use self::settling::Settling;
use self::sky_images::SkyImages;
use crate::action::{Action, LevelTemplate, PathPurpose};
use crate::state::EditorState;
use crate::task::{self, Task};

/// Where the editor goes when it leaves the open level.
#[derive(Clone)]
pub enum Destination {
    NewLevel(LevelTemplate),
    NewProject(PathBuf),
    Open(PathBuf),
    /// Opens a prefab. The open level is not left, but set aside.
    Prefab(PathBuf),
    Back(WayBack),
    /// Opens a backup in place of `level`, which does not open. Save As then proposes the path of `level`.
    Backup {
        level: PathBuf,
        backup: PathBuf,
    },
    Restore(Box<Recovery>),
    StartScreen,
    Exit,
}

/// A [`Destination`] that has been loaded, and can replace the open level.
pub enum LoadedDestination {
    Level(Box<OpenedLevel>),
    Prefab(Box<OpenedLevel>),
    Back(WayBack),
    StartScreen,
    Exit,
}

pub struct Files {
    pub preferences: Preferences,
    pub samples: Vec<Bookmark>,
    pub imports: Imports,
    pub import_settings: Option<ImportSettings>,
    pub assets: AssetWatcher,
    pub heightmaps: Heightmaps,
    pub sky_images: SkyImages,
    /// The conflicts of the level's file, for as long as it has conflict markers.
    pub settling: Option<Settling>,
    inspection: Option<Inspection>,
    /// The first one is shown.
    prompts: VecDeque<Prompt>,
    chooser: Chooser,
    conflict_choices: Choices,
    loading: Option<Loading>,
    /// The search for unsaved work that crashed editors left behind.
    recovery_search: Option<Task<Vec<Recovery>>>,
    /// Where the user has asked to go, while the session is leaving.
    destination: Option<Destination>,
    /// Whether the unsaved work stays in its journal when the level is left.
    keeps_journal: bool,
    /// What Save As proposes for a level that came from a backup.
    proposed_path: Option<PathBuf>,
    /// The same for each level that is set aside.
    proposed_paths_set_aside: Vec<Option<PathBuf>>,
    /// Where the last save was going, if it was a Save As that has not succeeded.
    saving_as: Option<PathBuf>,
}

impl Files {
    pub fn new(preferences: Option<PathBuf>) -> Self {
        Self {
            preferences: Preferences::read(preferences),
            samples: preferences::samples(),
            imports: Imports::default(),
            import_settings: None,
            assets: AssetWatcher::default(),
            heightmaps: Heightmaps::default(),
            sky_images: SkyImages::default(),
            settling: None,
            inspection: None,
            prompts: VecDeque::new(),
            chooser: Chooser::default(),
            conflict_choices: Choices::default(),
            loading: None,
            recovery_search: None,
            destination: None,
            keeps_journal: false,
            proposed_path: None,
            proposed_paths_set_aside: Vec::new(),
            saving_as: None,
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
            || self.inspection.is_some()
            || self.settling.as_ref().is_some_and(Settling::is_working)
            || self.imports.is_working()
            || self.assets.is_starting()
            || self.heightmaps.is_working()
            || self.sky_images.is_working()
    }

    /// Whether a modal dialog is open.
    pub fn has_dialog_open(&self, state: &EditorState) -> bool {
        let has_conflicts = !state.session.conflicts().is_empty();
        let is_asking = state.session.leave_state() == LeaveState::Asking;
        let has_own = !self.prompts.is_empty() || self.chooser.is_open() || self.import_settings.is_some();
        has_conflicts || is_asking || has_own || self.loading.is_some()
    }

    /// Follows the models and textures that change on disk. Returns whether any has.
    pub fn watch_assets(&mut self, now: Instant, state: &mut EditorState) -> bool {
        self.assets.poll(now, state, &mut self.imports)
    }

    /// Takes the results of background work. Returns the destination once it has been loaded.
    pub fn poll(&mut self, ctx: &Context, state: &mut EditorState) -> Option<LoadedDestination> {
        self.imports.poll(ctx, state, &mut self.prompts);
        self.heightmaps.poll(state);
        self.sky_images.poll(state);
        match Task::take_finished(&mut self.recovery_search) {
            Some(Ok(found)) if found.is_empty() && state.has_level() => {
                state.report_status("No unsaved work was left behind")
            }
            Some(Ok(found)) => self.offer_recoveries(state, found),
            Some(Err(error)) => state.report_error(error.to_string()),
            None => {}
        }
        if let Some(settled) = self.poll_settling(ctx, state) {
            return Some(self.arrive(state, LoadedDestination::Level(settled)));
        }
        match self.poll_leaving(ctx, state)?.wait() {
            Ok(loaded) => Some(self.arrive(state, loaded)),
            Err(failure) => {
                tracing::error!("{}", failure.problems);
                state.session.cancel_leaving();
                self.prompts.push_front(Prompt::LoadFailed(failure));
                None
            }
        }
    }

    /// Forgets what was about the level that is being left.
    fn arrive(&mut self, state: &mut EditorState, mut loaded: LoadedDestination) -> LoadedDestination {
        if std::mem::take(&mut self.keeps_journal) {
            // A session that closes while it is not leaving keeps its journal.
            state.session.cancel_leaving();
        }
        self.prompts.clear();
        self.import_settings = None;
        self.settling = None;
        self.inspection = None;
        match loaded {
            LoadedDestination::Prefab(_) => self.proposed_paths_set_aside.push(self.proposed_path.take()),
            LoadedDestination::Back(_) => self.proposed_path = self.proposed_paths_set_aside.pop().flatten(),
            _ => {}
        }
        if let LoadedDestination::Level(opened) | LoadedDestination::Prefab(opened) = &mut loaded {
            self.settling = opened.settling.take();
            self.prompts.extend(opened.prompt.take());
            self.offer_recoveries(state, std::mem::take(&mut opened.recoveries));
            self.proposed_path = opened.proposed_path.take();
            self.preferences.add_to_recent(&opened.session);
        }
        loaded
    }

    /// Shows the one dialog that has the highest priority.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let before = (self.has_dialog_open(state), self.prompts.len(), self.chooser.is_open());
        if self.loading.is_some() {
            self.show_loading(ctx, state);
        } else if self.chooser.is_open() {
            self.show_chooser(ctx, state);
        } else if !state.session.conflicts().is_empty() {
            conflicts::show(ctx, state, &mut self.conflict_choices);
        } else if state.session.leave_state() == LeaveState::Asking {
            self.ask(ctx, state, &mut Prompt::Unsaved);
        } else if self.import_settings.is_some() {
            self.import_settings.take_if(|dialog| !dialog.show(ctx, state, &mut self.imports));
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
            Some((PathPurpose::ImportSky, path)) => state.request(Action::ImportSky(path)),
            Some((PathPurpose::SaveAs, path)) => self.save_as_chosen(state, path),
            Some((PathPurpose::ProjectLocation, path)) => {
                if let Some(Prompt::NewProject(form)) = self.prompts.front_mut() {
                    form.location = path.to_string_lossy().into_owned();
                }
            }
            None if !self.chooser.is_open() => state.session.cancel_leaving(),
            None => {}
        }
    }

    fn offer_recoveries(&mut self, state: &EditorState, recoveries: Vec<Recovery>) {
        // On a disk without locks, the search finds the open level's own journal too.
        let is_own = |it: &Recovery| state.sessions().any(|session| session.owns_journal(&it.journal));
        for recovery in recoveries.into_iter().filter(|it| !is_own(it)) {
            if let Some(damage) = &recovery.damage {
                tracing::warn!("{damage}");
            }
            self.prompts.push_back(Prompt::Recover(Box::new(recovery)));
        }
    }
}
