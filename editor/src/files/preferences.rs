//! The user's settings that belong to no project: the recent projects, the zoom of the interface, the quality of the
//! lighting, and how to play with several players.

use std::path::{Path, PathBuf};

use egui::Context;
use jarvig_core::Project;
use jarvig_core::internal::document::read_file;
use jarvig_core::internal::project::{PROJECT_EXTENSION, has_extension};
use jarvig_core::internal::save::{SavedPaths, write_atomically};
use jarvig_core::internal::session::Session;
use jarvig_render::Quality;
use serde::{Deserialize, Serialize};

use crate::clients::MultiplayerOptions;
use crate::theme::icon;

const MAX_RECENT: usize = 7;
const ZOOM: std::ops::RangeInclusive<f32> = 0.75..=3.0;

/// A recent or sample project, or a recent level that is in no project.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub name: String,
    pub path: PathBuf,
}

impl Bookmark {
    fn of(project: &Project) -> Self {
        Self { name: project.name().to_owned(), path: project.path().to_owned() }
    }

    pub fn icon(&self) -> &'static str {
        if has_extension(&self.path, PROJECT_EXTENSION) { icon::CUBE } else { icon::MAP_TRIFOLD }
    }

    /// The folder that contains it, with the home folder shown as `~`.
    pub fn display_folder(&self) -> String {
        let folder = self.path.parent().unwrap_or(&self.path);
        let below_home = dirs::home_dir().and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)));
        below_home.as_deref().unwrap_or(folder).to_string_lossy().into_owned()
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    recent: Vec<Bookmark>,
    zoom: Option<f32>,
    /// A name, so that one from a later release spoils no other setting.
    quality: Option<String>,
    multiplayer: Option<MultiplayerOptions>,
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
        preferences.stored.recent.retain(|bookmark| bookmark.path.exists());
        preferences
    }

    pub fn recent(&self) -> &[Bookmark] {
        &self.stored.recent
    }

    /// The `Saved` folder of levels that have neither a file nor a project.
    pub fn untitled_folder(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("Saved"))
    }

    /// Every `Saved` folder that this user is known to have worked in.
    pub fn saved_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.recent()
            .iter()
            .map(|bookmark| SavedPaths::of(&bookmark.path).folder().to_owned())
            .chain(self.untitled_folder())
    }

    /// Moves the session's project, or its level if it has no project, to the top of the recent list.
    pub fn add_to_recent(&mut self, session: &Session) {
        let level_alone =
            || Some(Bookmark { name: session.world().name().to_owned(), path: session.path()?.to_owned() });
        let Some(mut bookmark) = session.world().project().map(Bookmark::of).or_else(level_alone) else { return };
        // JSON cannot hold a path that is not Unicode.
        if bookmark.path.to_str().is_some() {
            bookmark.path = std::path::absolute(&bookmark.path).unwrap_or(bookmark.path);
            self.change(|stored| {
                stored.recent.retain(|other| other.path != bookmark.path && other.path.exists());
                stored.recent.insert(0, bookmark.clone());
                stored.recent.truncate(MAX_RECENT);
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

    pub fn quality(&self) -> Quality {
        let is_stored = |quality: &Quality| self.stored.quality.as_deref() == Some(quality.name());
        Quality::ALL.iter().copied().find(is_stored).unwrap_or_default()
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if quality != self.quality() {
            self.change(|stored| stored.quality = Some(quality.name().to_owned()));
        }
    }

    pub fn multiplayer(&self) -> MultiplayerOptions {
        self.stored.multiplayer.unwrap_or_default().clamped()
    }

    pub fn set_multiplayer(&mut self, options: MultiplayerOptions) {
        if options != self.multiplayer() {
            self.change(|stored| stored.multiplayer = Some(options));
        }
    }

    fn path(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("editor.json"))
    }

    fn on_disk(&self) -> Stored {
        let bytes = self.path().and_then(|path| read_file(&path).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Applies `change` in memory and to the file. The file is read again first, because a second editor may have
    /// written to it.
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

/// The sample projects: those in a `samples` folder near the executable, or else in the checkout it was built from.
pub fn samples() -> Vec<Bookmark> {
    let program = std::env::current_exe().unwrap_or_default();
    let roots = program.ancestors().skip(1).take(4).chain(Path::new(env!("CARGO_MANIFEST_DIR")).parent());
    let projects_in = |root: &Path| -> Vec<Bookmark> {
        let folders = std::fs::read_dir(root.join("samples")).into_iter().flatten().flatten().map(|it| it.path());
        folders.filter(|it| it.is_dir()).filter_map(|folder| Some(Bookmark::of(&Project::open(folder).ok()?))).collect()
    };
    let mut samples = roots.map(projects_in).find(|found| !found.is_empty()).unwrap_or_default();
    samples.sort_by(|one, other| one.name.cmp(&other.name));
    samples
}
