//! The file dialog.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align2, Context, vec2};
use egui_file_dialog::{DialogState, FileDialog, FileDialogConfig, FileDialogLabels};
use jarvig_core::internal::project::{
    LEVEL_EXTENSION, MODEL_EXTENSIONS, PREFAB_EXTENSION, PROJECT_EXTENSION, has_extension,
};

use crate::action::PathPurpose;
use crate::state::EditorState;
use crate::theme::{color, icon, size};

#[derive(Default)]
pub struct Chooser {
    open: Option<(PathPurpose, FileDialog)>,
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
            PathPurpose::ImportHeightmap => ("Import a Heightmap", levels, "PNG images", &["png"]),
            PathPurpose::ExportHeightmap => ("Export the Heightmap", levels, "PNG images", &["png"]),
            PathPurpose::ProjectLocation => ("Choose Where the Project Goes", None, "Folders", &[]),
        };
        let name = level.and_then(Path::file_stem).map_or(state.level_title(), |it| it.to_string_lossy().into_owned());
        // The level's folder may have been renamed.
        let folder = folder.and_then(|folder| folder.ancestors().find(|it| it.is_dir()).map(Path::to_owned));
        let mut dialog = FileDialog::with_config(themed_config())
            .title(title)
            .initial_directory(folder.or_else(dirs::home_dir).unwrap_or_else(|| ".".into()))
            .default_file_name(&name)
            .add_file_filter(kind, Arc::new(move |path| extensions.iter().any(|it| has_extension(path, it))))
            .default_file_filter(kind);
        match purpose {
            PathPurpose::Open | PathPurpose::Import | PathPurpose::ImportHeightmap => dialog.pick_file(),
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
    }

    /// Returns the path once one is picked.
    pub fn show(&mut self, ctx: &Context) -> Option<(PathPurpose, PathBuf)> {
        let (_, dialog) = self.open.as_mut()?;
        dialog.update(ctx);
        let (purpose, mut dialog) = self.open.take_if(|(_, dialog)| dialog.state() != DialogState::Open)?;
        let path = dialog.take_picked()?;
        if purpose == PathPurpose::Import {
            self.last_model_folder = path.parent().map(Path::to_owned);
        }
        Some((purpose, path))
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
        ..FileDialogConfig::default()
    };
    config
        .set_file_icon(icon::MAP_TRIFOLD, with_extension(LEVEL_EXTENSION))
        .set_file_icon(icon::LEGO, with_extension(PREFAB_EXTENSION))
        .set_file_icon(icon::CUBE, with_extension(PROJECT_EXTENSION))
}
