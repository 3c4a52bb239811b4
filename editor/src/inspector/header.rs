//! The top of the inspector: what is selected, and its name.

use egui::{RichText, Ui, vec2};
use jarvig_core::Edit;

use super::{EditRequest, Inspected};
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, fonts, icon, kinds, size};
use crate::widgets::{TextFieldState, paint_icon, panel_toolbar, text_field};

pub fn show(ui: &mut Ui, state: &EditorState, inspected: &Inspected, requests: &mut Vec<EditRequest>) {
    let Some(primary) = state.scene().entity(inspected.entities[0]) else { return };
    panel_toolbar(ui, |ui| {
        let (_, badge) = ui.allocate_space(vec2(size::BUTTON, size::BUTTON));
        if inspected.entities.len() > 1 {
            paint_icon(ui, badge.center(), icon::STACK, color::TEXT_WEAK);
            let title = count(inspected.entities.len(), "entity", "entities");
            ui.label(RichText::new(title).font(fonts::strong(size::TEXT)).color(color::TEXT_STRONG));
            return;
        }
        let (icon, tint) = kinds::of_entity(primary);
        paint_icon(ui, badge.center(), icon, tint);
        let (_, rect) = ui.allocate_space(vec2((ui.available_width() - 2.0).max(size::ROW), size::BUTTON));
        if let TextFieldState::Changed(name) =
            text_field(ui, ui.id().with("name"), rect, "Name", primary.name(), "Name")
        {
            let edits = vec![Edit::Rename(primary.uuid(), name)];
            requests.push(EditRequest { label: "Rename".to_owned(), edits, dragged: false });
        }
    });
}
