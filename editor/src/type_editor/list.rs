//! The list of types at the side of the dialog.

use egui::{Align, Layout, ScrollArea, Sense, Ui, vec2};
use jarvig_core::internal::game_types::TypeSpec;

use super::{TypeEditor, Wish};
use crate::search::{has_words, words_of};
use crate::state::EditorState;
use crate::text::type_title;
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{Emphasis, list_area, list_row, paint_icon_and_text, paint_text, search_field, text_button};

impl TypeEditor {
    /// The designers' types, and then the game's.
    pub(super) fn list(&mut self, ui: &mut Ui, state: &EditorState) -> Option<Wish> {
        let mut wish = None;
        search_field(ui, ui.id().with("search"), ui.available_width(), "Search Types", &mut self.query);
        let words = words_of(&self.query);
        let mut specs: Vec<&TypeSpec> =
            state.component_types().iter().filter(|it| has_words(it.name(), &words)).collect();
        specs.sort_by_key(|spec| !spec.package.is_empty());
        ui.allocate_ui(ui.available_size() - vec2(0.0, size::DIALOG_BUTTON + size::GAP), |ui| {
            ui.painter().rect_filled(ui.max_rect(), size::RADIUS, color::PANEL);
            ui.add_space(size::GAP_SMALL);
            list_area(ui, ScrollArea::vertical(), specs.len(), |ui, range| {
                for spec in &specs[range] {
                    let name = spec.name();
                    let is_shown = self.draft.saved.as_ref().is_some_and(|saved| saved.name() == name);
                    let row = list_row(ui, ui.id().with(name), size::ROW, name, is_shown, Sense::click());
                    let is_locked = !spec.package.is_empty();
                    let mark = if is_locked { (icon::LOCK_SIMPLE, color::TEXT_WEAK) } else { kinds::of_type(spec) };
                    let rest = paint_icon_and_text(ui, row.rect, mark, &type_title(name), color::TEXT);
                    paint_text(ui, rest, name.rsplit_once('.').map_or("", |(group, _)| group), color::TEXT_FAINT);
                    if row.clicked() && !is_shown {
                        wish = Some(Wish::Show(name.to_owned()));
                    }
                }
            });
        });
        let new = ui.with_layout(Layout::bottom_up(Align::Center).with_cross_justify(true), |ui| {
            text_button(ui, "New Type", Emphasis::Plain).clicked()
        });
        wish.or(new.inner.then_some(Wish::New))
    }
}
