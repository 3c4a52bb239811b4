//! Everything that the user can ask for. Menus, buttons, shortcuts and the command palette all name these.

use std::borrow::Cow;
use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::viewport::ViewportAction;

/// Queued with [`EditorState::request`](crate::state::EditorState::request), and run once the panels are drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Viewport(ViewportAction),
    /// Opens a level or a project, after asking about unsaved work.
    OpenPath(PathBuf),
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
        self.shortcuts.first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default()
    }
}
