//! Reaching a destination, on another thread.

use std::path::{Path, PathBuf};

use egui::Context;
use foldhash::HashSet;
use jarvig_core::internal::project::{PROJECT_EXTENSION, has_extension, reference_problems};
use jarvig_core::internal::session::{Recovery, Session};
use jarvig_core::{Level, LevelDocument, LevelFile, Problem, Problems, Project};

use super::{Arrival, Destination, Files};
use crate::action::Template;
use crate::state::EditorState;
use crate::task::{self, Task};
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, progress_bar};

/// A load that takes less than this shows no dialog, which would only flash.
const PATIENCE_SECONDS: f64 = 0.25;

/// A destination that is being loaded.
pub struct Loading {
    pub task: Task<Result<Arrival, Failure>>,
    /// The title of the progress dialog.
    title: String,
    /// The title of the error dialog, should the task give no result.
    failure_title: String,
    /// When it began, on egui's clock.
    started_at_s: f64,
}

impl Loading {
    /// Blocks until the load has ended. A panic counts as a failure to load.
    pub fn wait(self) -> Result<Arrival, Failure> {
        self.task.wait().unwrap_or_else(|error| {
            let problems = Problem::error(error.to_string()).into();
            Err(Failure { title: self.failure_title, problems, backup: None })
        })
    }
}

pub struct Opened {
    pub session: Session,
    pub greeting: String,
    /// Those of the level's text alone.
    pub problems: Vec<Problem>,
    /// Whether there are any at all.
    pub has_problems: bool,
    pub recoveries: Vec<Recovery>,
    pub proposed_path: Option<PathBuf>,
}

pub struct Failure {
    pub title: String,
    pub problems: Problems,
    /// Leads to the newest good backup.
    pub backup: Option<Box<Destination>>,
}

impl Files {
    /// Sets out, whatever is unsaved.
    pub(super) fn go(&mut self, ctx: &Context, state: &EditorState, destination: Destination) {
        let title = match &destination {
            Destination::Open(path) | Destination::Backup { level: path, .. } => format!("Opening {}", name_of(path)),
            Destination::NewProject(path) => format!("Creating {}", name_of(path)),
            Destination::Restore(recovery) => format!("Restoring {}", recovery.name),
            _ => "One moment".to_owned(),
        };
        let failure_title = failure_title(&destination);
        let project = state.project().cloned();
        let untitled_folder = self.preferences.untitled_folder();
        let task = task::spawn(ctx, "opening a level", move || reach(destination, project, untitled_folder));
        self.loading = Some(Loading { task, title, failure_title, started_at_s: ctx.input(|input| input.time) });
    }

    pub(super) fn show_loading(&mut self, ctx: &Context) {
        let Some(Loading { title, started_at_s, .. }) = &self.loading else { return };
        let wait = started_at_s + PATIENCE_SECONDS - ctx.input(|input| input.time);
        if wait > 0.0 {
            // An edit made now would be lost with the level, so an unseen dialog takes the pointer.
            let unseen = egui::Modal::new("loading".into()).frame(egui::Frame::NONE);
            unseen.backdrop_color(egui::Color32::TRANSPARENT).show(ctx, |_| {});
            return ctx.request_repaint_after_secs(wait as f32);
        }
        let mut cancelled = false;
        let escaped = dialog(ctx, (icon::HOURGLASS_MEDIUM, color::ACCENT), title, size::DIALOG_WIDTH, |ui| {
            progress_bar(ui, ui.available_width(), None);
            cancelled = dialog_buttons(ui, &[("Cancel", Emphasis::Plain, ())]).is_some();
        });
        if cancelled || escaped {
            self.loading = None;
        }
    }
}

pub fn name_of(path: &Path) -> String {
    let name = path.file_name().map_or(path, Path::new);
    jarvig_core::internal::text::printable_path(name)
}

fn failure_title(destination: &Destination) -> String {
    match destination {
        Destination::Open(path) => format!("{} does not open", name_of(path)),
        Destination::NewProject(folder) => format!("{} could not be created", name_of(folder)),
        Destination::Backup { .. } => "The backup does not open".to_owned(),
        Destination::Restore(recovery) => format!("{} could not be restored", recovery.name),
        Destination::NewLevel(_) => "The level could not be created".to_owned(),
        Destination::StartScreen | Destination::Exit => "The level could not be closed".to_owned(),
    }
}

/// `untitled_folder` is the `Saved` folder for a level that has neither a file nor a project.
fn reach(
    destination: Destination,
    project: Option<Project>,
    untitled_folder: Option<PathBuf>,
) -> Result<Arrival, Failure> {
    let title = failure_title(&destination);
    let fail = |problems| Failure { title, problems, backup: None };
    let mut opened = match destination {
        Destination::StartScreen => return Ok(Arrival::StartScreen),
        Destination::Exit => return Ok(Arrival::Exit),
        Destination::NewLevel(template) => {
            let document = if template == Template::Lit { LevelDocument::lit("") } else { LevelDocument::new("") };
            Opened::of(Level::new(document, project), "Started a new level".to_owned())
        }
        Destination::NewProject(folder) => open(Project::create(&folder).map_err(fail)?.path())?,
        Destination::Open(path) => open(&path)?,
        Destination::Backup { level, backup } => {
            let read = || Ok(Level::new(LevelDocument::open(&backup)?, Project::find_for(&level)?));
            let read = read().map_err(fail)?;
            let greeting =
                format!("Opened a backup of {}. The file itself is untouched until you save", name_of(&level));
            Opened { proposed_path: Some(level), ..Opened::of(read, greeting) }
        }
        Destination::Restore(recovery) => {
            let session = recovery.restore().map_err(fail)?;
            Opened::new(session, "Restored your unsaved work. Save to keep it".to_owned())
        }
    };
    if opened.session.saved_folder().is_none()
        && let Some(folder) = untitled_folder
    {
        opened.session.keep_untitled_in(&folder);
    }
    Ok(Arrival::Level(Box::new(opened)))
}

fn open(path: &Path) -> Result<Opened, Failure> {
    let path = &std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let level = Level::open(path).map_err(|problems| {
        let is_project = path.is_dir() || has_extension(path, PROJECT_EXTENSION);
        let level = if is_project { Project::open(path).ok().map(|it| it.startup_level()) } else { Some(path.clone()) };
        let title = format!("{} does not open", name_of(level.as_ref().unwrap_or(path)));
        let backup = level.and_then(|level| {
            Some(Destination::Backup { backup: LevelFile::new(&level).newest_good_backup()?, level })
        });
        Failure { title, problems, backup: backup.map(Box::new) }
    })?;
    let greeting = format!("Opened {}", name_of(level.path.as_ref().unwrap_or(path)));
    let opened = Opened::of(level, greeting);
    Ok(Opened {
        recoveries: opened.session.saved_folder().iter().flat_map(|it| Recovery::find(it)).collect(),
        ..opened
    })
}

impl Opened {
    fn new(session: Session, greeting: String) -> Self {
        Self {
            session,
            greeting,
            problems: Vec::new(),
            has_problems: false,
            recoveries: Vec::new(),
            proposed_path: None,
        }
    }

    fn of(level: Level, greeting: String) -> Self {
        let problems = problems_of_file(&level);
        let has_problems = !level.problems.is_empty();
        Self { problems, has_problems, ..Self::new(Session::new(level), greeting) }
    }
}

/// The problems of the level's text alone. Missing models and textures are left out, because the Problems panel checks
/// for those itself and would list them twice.
fn problems_of_file(level: &Level) -> Vec<Problem> {
    let references = reference_problems(&level.document, level.project.as_ref());
    let is_live: HashSet<_> = references.iter().map(|problem| &problem.message).collect();
    level.problems.iter().filter(|problem| !is_live.contains(&problem.message)).cloned().collect()
}
