//! The dialog that asks for a new prefab's name.

use egui::text::{CCursor, CCursorRange};
use egui::{Context, Id, Label, RichText, TextEdit, Ui};
use jarvig_core::Project;
use jarvig_core::internal::compose::topmost;
use jarvig_core::internal::project::PREFAB_EXTENSION;
use jarvig_core::internal::text::printable;

use crate::action::{Action, Tab};
use crate::state::{EditorState, cause_of};
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, live_text_field, property_row};

/// Inside the content folder.
const FOLDER: &str = "Prefabs";
/// What Windows allows in no file's name. A project may be opened there, wherever it was made.
const FORBIDDEN: [char; 9] = ['/', '\\', ':', '*', '?', '"', '<', '>', '|'];
const BAD_NAME: &str = "The name must be one that a file can have.";

pub struct MakePrefab {
    name: String,
    focused: bool,
    /// The name that was last tried, and why that failed.
    failure: Option<(String, String)>,
}

impl MakePrefab {
    /// If no prefab can be made, it tells the user what to do.
    pub fn open(state: &mut EditorState) -> Option<Self> {
        if state.project().is_none() {
            state.warn("A prefab is a file in a project. Make one with File > New Project, or open a level of one");
            return None;
        }
        let name = match topmost(state.scene(), state.selection.iter())[..] {
            [] => {
                state.warn("World Settings cannot be in a prefab. Select what the prefab should hold");
                return None;
            }
            [only] => only.name().to_owned(),
            _ => String::new(),
        };
        Some(Self { name, focused: false, failure: None })
    }

    /// Returns whether the dialog stays open.
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) -> bool {
        let Some(project) = state.project() else { return false };
        let mut answer = None;
        let escaped = dialog(ctx, (icon::LEGO, color::PREFAB), "Make Prefab", size::DIALOG_WIDTH, |ui| {
            self.name_field(ui);
            let path = self.path(project);
            let failure = self.failure.as_ref().filter(|(tried, _)| *tried == self.name);
            let (note, tint) = match (&path, failure) {
                (Err(why), _) => {
                    (why.to_string(), if self.name.is_empty() { color::TEXT_WEAK } else { color::WARNING })
                }
                (Ok(_), Some((_, cause))) => (format!("It was not made: {cause}."), color::ERROR),
                (Ok(path), None) => (format!("The selection becomes the first instance of {path}"), color::TEXT_WEAK),
            };
            ui.add(Label::new(RichText::new(printable(&note)).color(tint)).wrap());
            let emphasis = if path.is_ok() { Emphasis::Primary } else { Emphasis::Unavailable };
            answer = dialog_buttons(ui, &[("Cancel", Emphasis::Plain, None), ("Make", emphasis, path.ok())]);
        });
        let Some(Some(path)) = answer else { return answer.is_none() && !escaped };
        match state.make_prefab(&path) {
            Ok(()) => {
                state.request(Action::Show(Tab::Content));
                false
            }
            Err(problems) => {
                self.failure = Some((self.name.clone(), cause_of(&problems)));
                true
            }
        }
    }

    fn name_field(&mut self, ui: &mut Ui) {
        let id = Id::new("prefab name");
        if !ui.is_sizing_pass() && !self.focused {
            self.focused = true;
            ui.memory_mut(|memory| memory.request_focus(id));
            // Typing replaces the proposed name.
            let mut field = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            let end = CCursor::new(self.name.chars().count());
            field.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), end)));
            field.store(ui.ctx(), id);
        }
        property_row(ui, "Name", |ui| live_text_field(ui, id, ui.max_rect(), "Prefab Name", &mut self.name, ""));
    }

    /// The new file, relative to the project, or what is wrong with the name.
    fn path(&self, project: &Project) -> Result<String, &'static str> {
        let name = self.name.trim();
        if name.is_empty() {
            return Err("Give the prefab a name.");
        }
        if name.starts_with('.') || name.contains(FORBIDDEN) || name.contains(char::is_control) {
            return Err(BAD_NAME);
        }
        let file = project.content_folder().join(FOLDER).join(format!("{name}.{PREFAB_EXTENSION}"));
        if file.exists() {
            return Err("There is a prefab of that name already.");
        }
        project.relative(&file).ok_or(BAD_NAME)
    }
}
