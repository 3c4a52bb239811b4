//! The file dialog.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align2, Context, Id, vec2};
use egui_file_dialog::{
    DialogMode, DialogState, FileDialog, FileDialogConfig, FileDialogKeyBindings, FileDialogLabels, OpeningMode,
};
use jarvig_core::component::Sky;
use jarvig_core::internal::project::{
    LEVEL_EXTENSION, MODEL_EXTENSIONS, PREFAB_EXTENSION, PROJECT_EXTENSION, has_extension,
};
use jarvig_core::internal::text::printable_path;
use jarvig_core::terrain::HeightmapFormat;

use super::path_field::PathField;
use crate::action::PathPurpose;
use crate::state::EditorState;
use crate::theme::{color, icon, size};

const WINDOW_ID: &str = "file dialog";
const HEIGHTMAPS: &str = "Heightmaps";

#[derive(Default)]
pub struct Chooser {
    open: Option<(PathPurpose, FileDialog)>,
    path_field: PathField,
    /// Import starts here, because a user's models tend to come from one folder.
    last_model_folder: Option<PathBuf>,
}

impl Chooser {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, purpose: PathPurpose, state: &EditorState, proposed: Option<&Path>) {
        let level = proposed.or(state.session.path());
        let project_levels = || Some(state.project()?.startup_level().parent()?.to_owned());
        let levels = level.and_then(Path::parent).map(Path::to_owned).or_else(project_levels);
        let (title, folder, kind, extensions): (_, _, _, &'static [&str]) = match purpose {
            PathPurpose::Open => {
                let extensions = &[PROJECT_EXTENSION, LEVEL_EXTENSION, PREFAB_EXTENSION];
                ("Open a Project, Level or Prefab", levels, "Projects, levels and prefabs", extensions)
            }
            PathPurpose::SaveAs if state.is_in_prefab() => ("Save Prefab As", levels, "Prefabs", &[PREFAB_EXTENSION]),
            PathPurpose::SaveAs => ("Save Level As", levels, "Levels", &[LEVEL_EXTENSION]),
            PathPurpose::Import => ("Import a Model", self.last_model_folder.clone(), "glTF models", MODEL_EXTENSIONS),
            PathPurpose::ImportHeightmap => ("Import a Heightmap", levels, HEIGHTMAPS, HeightmapFormat::EXTENSIONS),
            PathPurpose::ExportHeightmap => {
                ("Export the Heightmap as .png, .r16, .raw or .r32", levels, HEIGHTMAPS, HeightmapFormat::EXTENSIONS)
            }
            PathPurpose::ImportSky => ("Import a Sky", dirs::download_dir(), "HDR images", Sky::IMAGE_EXTENSIONS),
            PathPurpose::ProjectLocation => ("Choose Where the Project Goes", None, "Folders", &[]),
        };
        let name = level.and_then(Path::file_stem).map_or(state.level_title(), |it| it.to_string_lossy().into_owned());
        // The level's folder may have been renamed.
        let folder = folder.and_then(|folder| folder.ancestors().find(|it| it.is_dir()).map(Path::to_owned));
        let mut dialog = FileDialog::with_config(themed_config())
            .id(WINDOW_ID)
            .title(title)
            .initial_directory(folder.or_else(dirs::home_dir).unwrap_or_else(|| ".".into()))
            .default_file_name(&name)
            .add_file_filter(kind, Arc::new(move |path| extensions.iter().any(|it| has_extension(path, it))))
            .default_file_filter(kind);
        match purpose {
            PathPurpose::Open | PathPurpose::Import | PathPurpose::ImportHeightmap | PathPurpose::ImportSky => {
                dialog.pick_file()
            }
            PathPurpose::SaveAs if state.is_in_prefab() => {
                dialog.labels_mut().save_button = "Save Prefab".to_owned();
                dialog.save_file();
            }
            PathPurpose::SaveAs => dialog.save_file(),
            PathPurpose::ExportHeightmap => {
                dialog.config_mut().default_file_name = format!("{name}.png");
                dialog.labels_mut().save_button = "Export".to_owned();
                dialog.save_file();
            }
            PathPurpose::ProjectLocation => dialog.pick_directory(),
        }
        self.open = Some((purpose, dialog));
        self.path_field = PathField::default();
    }

    /// Returns the path once one is picked.
    pub fn show(&mut self, ctx: &Context) -> Option<(PathPurpose, PathBuf)> {
        let typed = self.show_path_field(ctx);
        let (_, dialog) = self.open.as_mut()?;
        dialog.update(ctx);
        let is_done = typed.is_some() || dialog.state() != DialogState::Open;
        let (purpose, mut dialog) = self.open.take_if(|_| is_done)?;
        let path = typed.or_else(|| dialog.take_picked())?;
        if purpose == PathPurpose::Import {
            self.last_model_folder = path.parent().map(Path::to_owned);
        }
        Some((purpose, path))
    }

    /// Returns a typed path that answers the dialog. A folder that does not is opened in the dialog instead.
    fn show_path_field(&mut self, ctx: &Context) -> Option<PathBuf> {
        let (purpose, dialog) = self.open.as_mut()?;
        let window = ctx.memory(|memory| memory.area_rect(Id::new(WINDOW_ID)))?;
        let folder = dialog.storage_mut().last_visited_dir.clone().unwrap_or_default();
        let path = self.path_field.show(ctx, window, &folder)?;
        let is_saving = dialog.mode() == DialogMode::SaveFile;
        match (path.parent().filter(|parent| parent.is_dir()), path.file_name()) {
            _ if path.is_dir() && *purpose == PathPurpose::ProjectLocation => return Some(path),
            _ if path.is_dir() => go_to(dialog, &path),
            // The dialog's own button asks before it replaces a file.
            (Some(parent), Some(name)) if is_saving && path.exists() => {
                dialog.config_mut().default_file_name = name.to_string_lossy().into_owned();
                go_to(dialog, parent);
                self.path_field.refusal = Some("That file exists. To replace it, use the button above.".to_owned());
                return None;
            }
            (Some(_), Some(_)) if is_saving => return Some(path),
            _ if path.is_file() && *purpose != PathPurpose::ProjectLocation => return Some(path),
            _ => {
                let missing = if is_saving { path.parent().unwrap_or(&path) } else { &path };
                let what = if dialog.mode() == DialogMode::PickFile { "file or folder" } else { "folder" };
                self.path_field.refusal = Some(format!("There is no {what} {}", printable_path(missing)));
                return None;
            }
        }
        self.path_field = PathField::default();
        None
    }
}

/// The dialog has no call for this, so it is opened again.
fn go_to(dialog: &mut FileDialog, folder: &Path) {
    let config = dialog.config_mut();
    config.initial_directory = folder.to_owned();
    config.opening_mode = OpeningMode::AlwaysInitialDir;
    match dialog.mode() {
        DialogMode::SaveFile => dialog.save_file(),
        _ => dialog.pick_file(),
    }
}

fn themed_config() -> FileDialogConfig {
    let marked = |icon: &str, text: &str| format!("{icon}  {text}");
    let labels = FileDialogLabels {
        home_dir: marked(icon::HOUSE, "Home"),
        desktop_dir: marked(icon::DESKTOP, "Desktop"),
        documents_dir: marked(icon::FILES, "Documents"),
        downloads_dir: marked(icon::DOWNLOAD_SIMPLE, "Downloads"),
        audio_dir: marked(icon::MUSIC_NOTE, "Audio"),
        pictures_dir: marked(icon::IMAGE, "Pictures"),
        videos_dir: marked(icon::FILM_STRIP, "Videos"),
        open_button: "Choose".to_owned(),
        save_button: "Save Level".to_owned(),
        cancel_button: "Cancel".to_owned(),
        ..FileDialogLabels::default()
    };
    let with_extension = |extension: &'static str| Arc::new(move |path: &Path| has_extension(path, extension));
    let config = FileDialogConfig {
        labels,
        modal_overlay_color: color::SCRIM,
        default_file_icon: icon::FILE.to_owned(),
        default_folder_icon: icon::FOLDER.to_owned(),
        device_icon: icon::HARD_DRIVE.to_owned(),
        removable_device_icon: icon::USB.to_owned(),
        err_icon: icon::X_CIRCLE.to_owned(),
        warn_icon: icon::WARNING.to_owned(),
        anchor: Some((Align2::CENTER_CENTER, vec2(0.0, 0.0))),
        default_size: vec2(size::DIALOG_WIDTH_LARGE, size::DIALOG_LIST * 1.25),
        show_pinned_folders: false,
        // The path field does these jobs.
        show_path_edit_button: false,
        keybindings: FileDialogKeyBindings { edit_path: Vec::new(), home_edit_path: Vec::new(), ..Default::default() },
        ..FileDialogConfig::default()
    };
    config
        .set_file_icon(icon::MAP_TRIFOLD, with_extension(LEVEL_EXTENSION))
        .set_file_icon(icon::LEGO, with_extension(PREFAB_EXTENSION))
        .set_file_icon(icon::CUBE, with_extension(PROJECT_EXTENSION))
}
