//! The label, icon and shortcuts that a button or a menu item shows.

use std::borrow::Cow;

use egui::{Key, KeyboardShortcut, Modifiers};

/// How an action is shown.
#[derive(Clone, Debug)]
pub struct ActionInfo {
    pub label: Cow<'static, str>,
    pub icon: &'static str,
    /// All of them work, but only the first is shown.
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
