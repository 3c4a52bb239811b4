//! Loading a [`Destination`] in the background, and the progress dialog that is shown meanwhile.

use std::path::{Path, PathBuf};

use egui::Context;
use foldhash::HashSet;
use jarvig_core::internal::project::{PROJECT_EXTENSION, has_extension, reference_problems};
use jarvig_core::internal::save::SavedPaths;
use jarvig_core::internal::session::{Recovery, Session};
use jarvig_core::internal::task::lock;
use jarvig_core::internal::text::quoted;
use jarvig_core::{Level, LevelDocument, LevelFile, Problem, Problems, Project};

use super::prompts::Prompt;
use super::settling::{Listing, Settling};
use super::{Destination, Files, LoadedDestination};
use crate::action::LevelTemplate;
use crate::state::{EditorState, types_problems};
use crate::task::{self, Task};
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, progress_bar};

/// A load that takes less than this shows no dialog, which would only flash.
const DIALOG_DELAY_S: f64 = 0.25;

/// A destination that is being loaded.
pub struct Loading {
    pub task: Task<Result<LoadedDestination, LoadFailure>>,
    /// Whether the open level is only to be set aside.
    pub keeps_level: bool,
    /// The title of the progress dialog.
    title: String,
    /// The title of the error dialog, should the task give no result.
    failure_title: String,
    /// When it began, on egui's clock.
    started_at_s: f64,
}

impl Loading {
    /// Blocks until the load has ended. A panic counts as a failure to load.
    pub fn wait(self) -> Result<LoadedDestination, LoadFailure> {
        self.task.wait().unwrap_or_else(|error| {
            let problems = Problem::error(error.to_string()).into();
            Err(LoadFailure { title: self.failure_title, problems, backup: None, unsaved_work: None })
        })
    }
}

/// A level that has been loaded, and is about to replace the open one.
pub struct OpenedLevel {
    pub session: Session,
    /// Shown in the status bar once the level is open.
    pub status_message: String,
    /// The problems of the level's text alone.
    pub problems: Vec<Problem>,
    /// Whether the level has any problem, missing models and textures included.
    pub has_problems: bool,
    /// Unsaved work that a crashed editor left in the level's `Saved` folder.
    pub recoveries: Vec<Recovery>,
    /// For a backup, the path that Save As proposes.
    pub proposed_path: Option<PathBuf>,
    /// The conflicts of the level's file. The session is then a stand-in.
    pub settling: Option<Settling>,
    /// Whether it is the level that is being shown already, so that the camera stays.
    pub keeps_view: bool,
    /// What to tell the user once it is open.
    pub prompt: Option<Prompt>,
}

pub struct LoadFailure {
    pub title: String,
    pub problems: Problems,
    /// The destination that opens the newest good backup, if there is one.
    pub backup: Option<Box<Destination>>,
    /// The newest work on this level that an editor left in a journal. It may be newer than any backup.
    pub unsaved_work: Option<Box<Recovery>>,
}

impl Files {
    /// Starts to load the destination. It does not ask about unsaved work: the caller must have done that.
    pub(super) fn start_loading(&mut self, ctx: &Context, state: &EditorState, destination: Destination) {
        let title = match &destination {
            Destination::Open(path) | Destination::Prefab(path) | Destination::Backup { level: path, .. } => {
                format!("Opening {}", display_name(path))
            }
            Destination::NewProject(path) => format!("Creating {}", display_name(path)),
            Destination::Restore(recovery) => format!("Restoring {}", work_name(recovery)),
            _ => "One moment".to_owned(),
        };
        let failure_title = failure_title(&destination);
        let keeps_level = matches!(destination, Destination::Prefab(_));
        let project = state.project().cloned();
        let untitled_folder = self.preferences.untitled_folder();
        let task = task::spawn(ctx, "opening a level", move || load(destination, project, untitled_folder));
        let started_at_s = ctx.input(|input| input.time);
        self.loading = Some(Loading { task, keeps_level, title, failure_title, started_at_s });
    }

    pub(super) fn show_loading(&mut self, ctx: &Context, state: &mut EditorState) {
        let Some(Loading { title, started_at_s, .. }) = &self.loading else { return };
        let wait = started_at_s + DIALOG_DELAY_S - ctx.input(|input| input.time);
        if wait > 0.0 {
            // An edit made now would be lost with the level, so an invisible modal blocks the pointer.
            let invisible = egui::Modal::new("loading".into()).frame(egui::Frame::NONE);
            invisible.backdrop_color(egui::Color32::TRANSPARENT).show(ctx, |_| {});
            return ctx.request_repaint_after_secs(wait as f32);
        }
        let mut cancelled = false;
        let escaped = dialog(ctx, (icon::HOURGLASS_MEDIUM, color::ACCENT), title, size::DIALOG_WIDTH, |ui| {
            progress_bar(ui, ui.available_width(), None);
            cancelled = dialog_buttons(ui, &[("Cancel", Emphasis::Plain, ())]).is_some();
        });
        if cancelled || escaped {
            self.loading = None;
            state.session.cancel_leaving();
        }
    }
}

pub fn display_name(path: &Path) -> String {
    let name = path.file_name().map_or(path, Path::new);
    jarvig_core::internal::text::printable_path(name)
}

pub fn work_name(recovery: &Recovery) -> String {
    recovery.name.as_deref().map_or_else(|| display_name(&recovery.journal), quoted)
}

fn failure_title(destination: &Destination) -> String {
    match destination {
        Destination::Open(path) | Destination::Prefab(path) => format!("{} does not open", display_name(path)),
        Destination::NewProject(folder) => format!("{} could not be created", display_name(folder)),
        Destination::Backup { .. } => "The backup does not open".to_owned(),
        Destination::Restore(recovery) => format!("{} could not be restored", work_name(recovery)),
        Destination::NewLevel(_) => "The level could not be created".to_owned(),
        Destination::Back(_) => "The prefab could not be closed".to_owned(),
        Destination::StartScreen | Destination::Exit => "The level could not be closed".to_owned(),
    }
}

/// `untitled_folder` is the `Saved` folder for a level that has neither a file nor a project.
fn load(
    destination: Destination,
    project: Option<Project>,
    untitled_folder: Option<PathBuf>,
) -> Result<LoadedDestination, LoadFailure> {
    let title = failure_title(&destination);
    let fail = |problems| LoadFailure { title, problems, backup: None, unsaved_work: None };
    let mut opened = match destination {
        Destination::StartScreen => return Ok(LoadedDestination::StartScreen),
        Destination::Exit => return Ok(LoadedDestination::Exit),
        Destination::Back(way) => return Ok(LoadedDestination::Back(way)),
        Destination::Prefab(path) => {
            let mut opened = open(&path)?;
            // The others were offered when the level was opened.
            opened.recoveries.retain(|recovery| is_work_on(recovery, &path));
            return Ok(LoadedDestination::Prefab(Box::new(opened)));
        }
        Destination::NewLevel(template) => {
            let document =
                if template == LevelTemplate::Lit { LevelDocument::outdoors("") } else { LevelDocument::new("") };
            OpenedLevel::of(Level::new(document, project), "Started a new level".to_owned())
        }
        Destination::NewProject(folder) => open(Project::create(&folder).map_err(fail)?.path())?,
        Destination::Open(path) => open(&path)?,
        Destination::Backup { level, backup } => {
            let read = || Ok(Level::new(LevelDocument::open(&backup)?, Project::find_for(&level)?));
            let read = read().map_err(fail)?;
            let status_message =
                format!("Opened a backup of {}. The file itself is untouched until you save", display_name(&level));
            OpenedLevel { proposed_path: Some(level), ..OpenedLevel::of(read, status_message) }
        }
        Destination::Restore(recovery) => {
            let session = recovery.restore().map_err(fail)?;
            let what = if recovery.damage.is_some() { "what the journal still had" } else { "your unsaved work" };
            OpenedLevel::new(session, format!("Restored {what}. Save to keep it"))
        }
    };
    if opened.session.saved_folder().is_none()
        && let Some(folder) = untitled_folder
    {
        opened.session.set_untitled_folder(&folder);
    }
    Ok(LoadedDestination::Level(Box::new(opened)))
}

fn open(path: &Path) -> Result<OpenedLevel, LoadFailure> {
    let path = &std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut problems = match OpenedLevel::open(path) {
        Ok(opened) => return Ok(opened),
        Err(problems) => problems,
    };
    let is_project = path.is_dir() || has_extension(path, PROJECT_EXTENSION);
    let level = if is_project { Project::open(path).ok().map(|it| it.startup_level()) } else { Some(path.clone()) };
    match level.as_deref().map(OpenedLevel::open_conflicted) {
        Some(Ok(Some(opened))) => return Ok(opened),
        Some(Err(more)) => problems = with_more(problems, more),
        Some(Ok(None)) | None => {}
    }
    let title = format!("{} does not open", display_name(level.as_ref().unwrap_or(path)));
    let unsaved_work = level.as_deref().and_then(unsaved_work_on).map(Box::new);
    let backup = level
        .and_then(|level| Some(Destination::Backup { backup: LevelFile::new(&level).newest_good_backup()?, level }));
    Err(LoadFailure { title, problems, backup: backup.map(Box::new), unsaved_work })
}

fn unsaved_work_on(level: &Path) -> Option<Recovery> {
    Recovery::find(SavedPaths::of(level).folder()).into_iter().find(|recovery| is_work_on(recovery, level))
}

fn is_work_on(recovery: &Recovery, level: &Path) -> bool {
    let saved = SavedPaths::of(level);
    recovery.level == Some(saved.root().join(saved.level()))
}

/// Adds why a file's conflicts cannot be settled to why it does not open.
pub fn with_more(mut problems: Problems, more: Problems) -> Problems {
    let known: HashSet<String> = problems.iter().map(|problem| problem.message.clone()).collect();
    problems.extend(more.into_iter().filter(|problem| !known.contains(&problem.message)));
    problems
}

impl OpenedLevel {
    /// Opens a level, or a project's startup level.
    pub fn open(path: &Path) -> Result<Self, Problems> {
        let level = Level::open(path)?;
        let status_message = format!("Opened {}", display_name(level.path.as_deref().unwrap_or(path)));
        Ok(Self::of(level, status_message).with_recoveries())
    }

    /// `None` if the file has no conflict markers.
    fn open_conflicted(path: &Path) -> Result<Option<Self>, Problems> {
        let Some(listing) = Listing::read(path)? else { return Ok(None) };
        let level = lock(&listing.file).stand_in()?;
        let status_message =
            format!("A git merge has left conflicts in {}. Settle them to edit it", display_name(path));
        let settling = Some(Settling::new(path.to_owned(), listing, true));
        Ok(Some(Self { settling, ..Self::of(level, status_message) }.with_recoveries()))
    }

    fn with_recoveries(self) -> Self {
        let recoveries = self.session.saved_folder().map(|saved| Recovery::find(&saved)).unwrap_or_default();
        Self { recoveries, ..self }
    }

    fn new(session: Session, status_message: String) -> Self {
        Self {
            session,
            status_message,
            problems: Vec::new(),
            has_problems: false,
            recoveries: Vec::new(),
            proposed_path: None,
            settling: None,
            keeps_view: false,
            prompt: None,
        }
    }

    fn of(level: Level, status_message: String) -> Self {
        let problems = problems_of_file(&level);
        let has_problems = !level.problems.is_empty();
        Self { problems, has_problems, ..Self::new(Session::new(level), status_message) }
    }
}

/// The problems of the level's text alone. Those of its references and the types are left out, because the Problems
/// panel checks for those itself and would list them twice.
fn problems_of_file(level: &Level) -> Vec<Problem> {
    let references = reference_problems(&level.document, level.project.as_ref());
    let live = types_problems(level.project.as_ref()).chain(references);
    let is_live: HashSet<String> = live.map(|problem| problem.message).collect();
    level.problems.iter().filter(|problem| !is_live.contains(&problem.message)).cloned().collect()
}
