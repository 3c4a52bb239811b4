//! Everything that the user can ask for. Menus, buttons, shortcuts and the command palette all name these.

mod describe;
pub mod dropped_files;
pub mod menus;
pub mod palette;
mod perform;
pub mod shortcuts;

use std::borrow::Cow;
use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};
use jarvig_core::internal::lifecycle::LifecycleEvent;
use jarvig_core::uuid::Uuid;

use crate::create::Creatable;
use crate::files::{Purpose, Template};
use crate::shell::Tab;
use crate::state::{EditorState, Tool};
use crate::terrain::{self, BrushAction};
use crate::viewport::ViewportAction;

/// Queued with [`EditorState::request`], and carried out once the panels are drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    NewProject,
    NewLevel(Template),
    /// Opens the file dialog.
    Choose(Purpose),
    /// Opens a level or a project, after asking about unsaved work.
    OpenPath(PathBuf),
    ImportPath(PathBuf),
    MakeStartupLevel(PathBuf),
    Save,
    Revert,
    /// Offers what killed editors left behind.
    FindUnsavedWork,
    StartScreen,
    Quit,

    Undo,
    Redo,
    Cut,
    Copy,
    /// Asks the window for the clipboard, which comes back as [`Action::PasteText`].
    Paste,
    PasteText(String),
    Duplicate,
    Delete,
    Rename,
    Group,
    Unparent,
    Hide,
    ShowAll,
    SelectAll,
    SelectNone,
    SelectParent,
    SelectChildren,
    Find,
    WorldSettings,

    Create(Creatable),
    /// Under the primary selected entity.
    CreateChild(Creatable),
    PlaceModel(Uuid),
    /// Puts a texture set on the selection.
    ApplyTextures(String),
    /// Opens the command palette on the things to create.
    QuickCreate,

    Viewport(ViewportAction),
    Terrain(BrushAction),
    /// Into the selected terrain.
    ImportHeightmap(PathBuf),
    ExportHeightmap(PathBuf),

    Play,
    Pause,
    Step,
    Stop,

    Show(Tab),
    ResetLayout,
    ZoomIn,
    ZoomOut,
    ZoomReset,

    Palette,
    Controls,
    RestartGraphics,
    About,
}

impl Action {
    /// Whether it can be carried out now. The viewport has the last word on its own.
    pub fn is_allowed(&self, state: &EditorState) -> bool {
        use Action::*;
        let (editing, selected) = (!state.is_playing(), !state.selection.is_empty());
        match self {
            NewProject | NewLevel(_) | Choose(Purpose::Open) | OpenPath(_) | ImportPath(_) | FindUnsavedWork | Quit => {
                true
            }
            ZoomIn | ZoomOut | ZoomReset | Palette | Controls | RestartGraphics | About => true,
            _ if !state.has_level() => false,
            Choose(Purpose::Import) => state.project().is_some(),
            MakeStartupLevel(level) => state.project().is_some_and(|project| project.startup_level() != *level),
            Choose(Purpose::ImportHeightmap | Purpose::ExportHeightmap) => terrain::selected(state).is_some(),
            Terrain(BrushAction::Smaller | BrushAction::Larger) => state.tool == Tool::Terrain,
            Revert => editing && state.session.path().is_some() && state.session.is_dirty(),
            Undo => editing && state.authored().undo_label().is_some(),
            Redo => editing && state.authored().redo_label().is_some(),
            Cut | Copy | Duplicate | Delete | Rename | Group | CreateChild(_) | ApplyTextures(_) => selected,
            SelectNone | SelectParent | SelectChildren | Unparent => selected,
            Hide => editing && selected,
            ShowAll => editing && !state.hidden.is_empty(),
            // Play loads the level as it stands, and whatever may be loaded may then be started.
            Play => state.lifecycle_allows(LifecycleEvent::Load),
            Pause => state.lifecycle_allows(LifecycleEvent::Pause) || state.lifecycle_allows(LifecycleEvent::Resume),
            Step => state.lifecycle_allows(LifecycleEvent::Step),
            Stop => state.lifecycle_allows(LifecycleEvent::Stop),
            _ => true,
        }
    }
}

/// How an action is shown.
#[derive(Clone, Debug)]
pub struct ActionInfo {
    pub label: Cow<'static, str>,
    pub icon: &'static str,
    /// The first is the one that is shown.
    pub shortcuts: Vec<KeyboardShortcut>,
}

impl ActionInfo {
    pub fn new(icon: &'static str, label: impl Into<Cow<'static, str>>) -> Self {
        Self { label: label.into(), icon, shortcuts: Vec::new() }
    }

    pub fn key(mut self, modifiers: Modifiers, key: Key) -> Self {
        self.shortcuts.push(KeyboardShortcut::new(modifiers, key));
        self
    }

    pub fn shortcut_text(&self, ctx: &egui::Context) -> String {
        let text = self.shortcuts.first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default();
        let symbols = [("Equals", "="), ("Minus", "-"), ("Escape", "Esc"), ("OpenBracket", "["), ("CloseBracket", "]")];
        symbols.into_iter().fold(text, |text, (name, symbol)| text.replace(name, symbol))
    }
}
