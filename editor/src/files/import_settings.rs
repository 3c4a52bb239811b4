//! The dialog for a model's scale, pivot and nodes.

use egui::{Context, Key, Label, RichText, Ui};
use jarvig_core::internal::text::{printable, size_in_metres};
use jarvig_core::uuid::Uuid;
use jarvig_core::{CatalogEntry, ImportOptions, Pivot, limits};

use super::imports::Imports;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{
    ActionInfo, Emphasis, NumberField, check_box, dialog, dialog_buttons, drop_down, is_typing, menu_item, note,
    property_row,
};

const UNITS: [(&str, f64); 5] =
    [("Metres", 1.0), ("Centimetres", 0.01), ("Millimetres", 0.001), ("Inches", 0.0254), ("Feet", 0.3048)];
const PIVOTS: [(&str, Pivot); 3] =
    [("As in the File", Pivot::File), ("Bottom Centre", Pivot::Bottom), ("Centre", Pivot::Center)];

pub struct ImportSettings {
    /// As it was when the dialog opened.
    model: CatalogEntry,
    scale: f64,
    pivot: Pivot,
    nodes: bool,
}

impl ImportSettings {
    pub fn open(state: &EditorState, id: Uuid) -> Option<Self> {
        let model = state.project()?.catalog_entry(id)?.clone();
        Some(Self { scale: model.scale, pivot: model.pivot, nodes: !model.prefab.is_empty(), model })
    }

    /// Returns whether the dialog stays open.
    pub(super) fn show(&mut self, ctx: &Context, state: &mut EditorState, imports: &mut Imports) -> bool {
        let Some(file) = state.project().map(|project| project.model_path(&self.model)) else { return false };
        let title = format!("Import Settings of {}", printable(&self.model.name));
        // The Enter that ends the typing of a scale shows the new size, and applies nothing yet.
        let ends_typing = is_typing(ctx) && ctx.input(|input| input.key_pressed(Key::Enter));
        let mut answer = None;
        let escaped = dialog(ctx, (icon::PACKAGE, color::ACCENT), &title, size::DIALOG_WIDTH, |ui| {
            self.size_rows(ui);
            property_row(ui, "Pivot", |ui| choose(ui, "Model Pivot", &PIVOTS, &mut self.pivot));
            property_row(ui, "Make a Prefab", |ui| {
                self.nodes = check_box(ui, "Prefab of Its Nodes", self.nodes, false).unwrap_or(self.nodes);
            });
            let advice = "A prefab keeps the file's objects apart, with its lights and cameras. \
                          These settings hold in every level, and for the next import.";
            note(ui, advice, color::TEXT_WEAK);
            answer = dialog_buttons(ui, &[("Cancel", Emphasis::Plain, false), ("Apply", Emphasis::Primary, true)]);
        });
        let answer = answer.filter(|_| !ends_typing);
        if answer == Some(true) {
            let options = ImportOptions::default().with_scale(self.scale).with_pivot(self.pivot);
            let has_nodes = !self.model.prefab.is_empty();
            imports.add(state, file, if self.nodes == has_nodes { options } else { options.with_nodes(self.nodes) });
        }
        answer.is_none() && !escaped
    }

    fn size_rows(&mut self, ui: &mut Ui) {
        property_row(ui, "File's Units", |ui| choose(ui, "Model Units", &UNITS, &mut self.scale));
        property_row(ui, "Scale", |ui| {
            let digits = self.scale.to_string();
            let field = NumberField {
                digits: Some(&digits),
                range: limits::MIN_IMPORT_SCALE..=limits::MAX_IMPORT_SCALE,
                ..NumberField::new("Import Scale", self.scale)
            };
            if let Some(entered) = field.show(ui, ui.available_width()) {
                self.scale = entered.value;
            }
        });
        let size = (self.model.bounds_max - self.model.bounds_min) * (self.scale / self.model.scale);
        property_row(ui, "Size", |ui| {
            ui.add(Label::new(RichText::new(size_in_metres(size)).color(color::TEXT_STRONG)).truncate());
            ui.add(Label::new(RichText::new("wide, high, deep").color(color::TEXT_WEAK)).truncate());
        });
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, label: &str, choices: &[(&'static str, T)], chosen: &mut T) {
    let shown = choices.iter().find(|(_, choice)| choice == chosen).map_or("Other", |(name, _)| name);
    drop_down(ui, label, shown, |ui| {
        for &(name, choice) in choices {
            if menu_item(ui, &ActionInfo::new("", name), choice == *chosen).clicked() {
                *chosen = choice;
            }
        }
    });
}
