//! What the editor keeps for its user, whatever the project: the recent projects and the size of the interface.

use std::path::{Path, PathBuf};

use egui::Context;
use jarvig_core::Project;
use jarvig_core::internal::document::read_file;
use jarvig_core::internal::project::{PROJECT_EXTENSION, has_extension};
use jarvig_core::internal::save::{SavedPaths, write_atomically};
use jarvig_core::internal::session::Session;
use serde::{Deserialize, Serialize};

use crate::theme::icon;

const MOST_RECENT: usize = 7;
const ZOOM: std::ops::RangeInclusive<f32> = 0.75..=3.0;

/// A project, or a level that is in none.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub path: PathBuf,
}

impl Place {
    fn of(project: &Project) -> Self {
        Self { name: project.name().to_owned(), path: project.path().to_owned() }
    }

    pub fn icon(&self) -> &'static str {
        if has_extension(&self.path, PROJECT_EXTENSION) { icon::CUBE } else { icon::MAP_TRIFOLD }
    }

    /// Its folder, with the home folder as `~`.
    pub fn whereabouts(&self) -> String {
        let folder = self.path.parent().unwrap_or(&self.path);
        let below_home = dirs::home_dir().and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)));
        below_home.as_deref().unwrap_or(folder).to_string_lossy().into_owned()
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    recent: Vec<Place>,
    zoom: Option<f32>,
}

pub struct Preferences {
    folder: Option<PathBuf>,
    stored: Stored,
}

impl Preferences {
    /// A missing or damaged file means the defaults.
    pub fn read(folder: Option<PathBuf>) -> Self {
        let mut preferences = Self { folder, stored: Stored::default() };
        preferences.stored = preferences.on_disk();
        preferences.stored.recent.retain(|place| place.path.exists());
        preferences
    }

    pub fn recent(&self) -> &[Place] {
        &self.stored.recent
    }

    /// The `Saved` folder of levels that have neither a file nor a project.
    pub fn untitled_folder(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("Saved"))
    }

    /// Every `Saved` folder that this user is known to have worked in.
    pub fn saved_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.recent().iter().map(|place| SavedPaths::of(&place.path).folder().to_owned()).chain(self.untitled_folder())
    }

    pub fn note_opened(&mut self, session: &Session) {
        let alone = || Some(Place { name: session.world().name().to_owned(), path: session.path()?.to_owned() });
        let Some(mut place) = session.world().project().map(Place::of).or_else(alone) else { return };
        // JSON cannot hold a path that is not Unicode.
        if place.path.to_str().is_some() {
            place.path = std::path::absolute(&place.path).unwrap_or(place.path);
            self.change(|stored| {
                stored.recent.retain(|other| other.path != place.path && other.path.exists());
                stored.recent.insert(0, place.clone());
                stored.recent.truncate(MOST_RECENT);
            });
        }
    }

    pub fn apply(&self, ctx: &Context) {
        ctx.set_zoom_factor(self.stored.zoom.unwrap_or(1.0).clamp(*ZOOM.start(), *ZOOM.end()));
    }

    pub fn set_zoom(&mut self, ctx: &Context, zoom: f32) {
        self.change(|stored| stored.zoom = Some(zoom.clamp(*ZOOM.start(), *ZOOM.end())));
        self.apply(ctx);
    }

    fn path(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("editor.json"))
    }

    fn on_disk(&self) -> Stored {
        self.path().and_then(|path| serde_json::from_slice(&read_file(&path).ok()?).ok()).unwrap_or_default()
    }

    /// Changes what the file holds now, since a second editor may have written to it.
    fn change(&mut self, change: impl Fn(&mut Stored)) {
        change(&mut self.stored);
        let before = self.on_disk();
        let mut after = before.clone();
        change(&mut after);
        if let Some(path) = self.path().filter(|_| after != before)
            && let Err(error) = write_atomically(&path, &serde_json::to_vec_pretty(&after).unwrap_or_default())
        {
            tracing::warn!("The preferences could not be kept: {error}");
        }
    }
}

/// The projects in the `samples` folder that lies near the program, or else in the checkout it was built from.
pub fn samples() -> Vec<Place> {
    let program = std::env::current_exe().unwrap_or_default();
    let roots = program.ancestors().skip(1).take(4).chain(Path::new(env!("CARGO_MANIFEST_DIR")).parent());
    let projects_in = |root: &Path| -> Vec<Place> {
        let folders = std::fs::read_dir(root.join("samples")).into_iter().flatten().flatten().map(|it| it.path());
        folders.filter(|it| it.is_dir()).filter_map(|folder| Some(Place::of(&Project::open(folder).ok()?))).collect()
    };
    let mut samples = roots.map(projects_in).find(|found| !found.is_empty()).unwrap_or_default();
    samples.sort_by(|one, other| one.name.cmp(&other.name));
    samples
}
