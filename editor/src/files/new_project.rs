//! The New Project dialog.

use std::path::{Component, Path, PathBuf};

use egui::{Context, Id, Label, RichText, Ui, vec2};
use jarvig_core::internal::project::can_take_new_project;
use jarvig_core::internal::text::printable_path;

use super::{Destination, Files};
use crate::action::{Action, PathPurpose};
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, icon_button, live_text_field, property_row};

pub struct NewProject {
    name: String,
    pub location: String,
    focused: bool,
}

impl Default for NewProject {
    fn default() -> Self {
        let location = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default();
        Self { name: String::new(), location: location.to_string_lossy().into_owned(), focused: false }
    }
}

impl NewProject {
    /// The new project's folder, or the reason why the form is not valid.
    fn folder(&self) -> Result<PathBuf, &'static str> {
        let name = self.name.trim();
        let location = Path::new(self.location.trim());
        let folder = location.join(name);
        match Path::new(name).components().collect::<Vec<_>>()[..] {
            [] => Err("Give the project a name."),
            [Component::Normal(_)] if !location.is_absolute() => Err("The location must be a whole path."),
            [Component::Normal(_)] if matches!(can_take_new_project(&folder), Ok(false)) => {
                Err("A folder of that name is there already, and is not empty.")
            }
            [Component::Normal(_)] => Ok(folder),
            _ => Err("The name must be one that a folder can have."),
        }
    }

    /// Returns whether Browse was clicked.
    fn fields(&mut self, ui: &mut Ui, state: &EditorState) -> bool {
        let name_id = Id::new("project name");
        let mut browse = false;
        if !ui.is_sizing_pass() && !self.focused {
            self.focused = true;
            ui.memory_mut(|memory| memory.request_focus(name_id));
        }
        property_row(ui, "Name", |ui| live_text_field(ui, name_id, ui.max_rect(), "Project Name", &mut self.name, ""));
        property_row(ui, "Location", |ui| {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width() - size::BUTTON - size::GAP, size::ROW));
            live_text_field(ui, Id::new("project location"), rect, "Project Location", &mut self.location, "");
            browse = icon_button(ui, &Action::ChoosePath(PathPurpose::ProjectLocation).info(state), false).clicked();
        });
        browse
    }
}

impl Files {
    /// Returns whether the dialog stays open.
    pub(super) fn ask_for_project(&mut self, ctx: &Context, state: &mut EditorState, form: &mut NewProject) -> bool {
        let mut create = None;
        let mut browse = false;
        let escaped = dialog(ctx, (icon::FOLDER_PLUS, color::ACCENT), "New Project", size::DIALOG_WIDTH, |ui| {
            browse = form.fields(ui, state);
            let (note, tint) = match form.folder() {
                Ok(folder) => (format!("It will be made in {}", printable_path(&folder)), color::TEXT_WEAK),
                Err(why) => (why.to_owned(), if form.name.is_empty() { color::TEXT_WEAK } else { color::WARNING }),
            };
            ui.add(Label::new(RichText::new(note).color(tint)).wrap());
            let emphasis = if form.folder().is_ok() { Emphasis::Primary } else { Emphasis::Unavailable };
            create = dialog_buttons(ui, &[("Cancel", Emphasis::Plain, false), ("Create Project", emphasis, true)]);
        });
        if browse {
            self.choose(state, PathPurpose::ProjectLocation);
        }
        if let (Some(true), Ok(folder)) = (create, form.folder()) {
            self.leave_for(ctx, state, Destination::NewProject(folder));
        }
        create.is_none() && !escaped
    }
}
