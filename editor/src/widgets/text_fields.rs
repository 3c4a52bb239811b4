//! Text fields.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Context, Id, Key, Margin, Rect, Response, Sense, Stroke, StrokeKind, TextEdit, Ui, UiBuilder, WidgetInfo,
    WidgetType, pos2, vec2,
};

use super::{labelled, paint_icon};
use crate::theme::{color, icon, size};

/// Whether keys now go into a text field.
pub fn is_typing(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.focused()).is_some_and(|id| TextEdit::load_state(ctx, id).is_some())
}

/// The state of a [`text_field`] after this frame.
#[derive(PartialEq)]
pub enum TextFieldState {
    /// The field has the keyboard focus.
    Open,
    /// The field has just lost the focus, other than by Esc, and its text has changed.
    Changed(String),
    Closed,
}

/// The text of a field while it is being edited.
#[derive(Clone, Default)]
struct Draft {
    original: String,
    text: String,
    /// The egui pass in which the field was last shown. An older draft is dropped, because the field may since have
    /// come to show something else.
    pass: u64,
}

fn draft(ui: &Ui, id: Id) -> Option<Draft> {
    let pass = ui.ctx().cumulative_pass_nr();
    ui.data(|data| data.get_temp::<Draft>(id)).filter(|draft| draft.pass + 1 >= pass)
}

pub(super) fn has_draft(ui: &Ui, id: Id) -> bool {
    draft(ui, id).is_some()
}

/// A field that commits its text when it loses the focus. When code gives it the focus, all its text is selected.
pub fn text_field(ui: &mut Ui, id: Id, rect: Rect, label: &str, text: &str, hint: &str) -> TextFieldState {
    let mut draft = draft(ui, id).unwrap_or_else(|| {
        if ui.memory(|memory| memory.has_focus(id)) {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
            state.clear_undoer();
            state.store(ui.ctx(), id);
        }
        Draft { original: text.to_owned(), text: text.to_owned(), pass: 0 }
    });
    let response = bare_field(ui, id, rect, size::GAP - 2.0, label, &mut draft.text, hint);
    if ui.memory(|memory| memory.has_focus(response.id)) {
        draft.pass = ui.ctx().cumulative_pass_nr();
        ui.data_mut(|data| data.insert_temp(id, draft));
        return TextFieldState::Open;
    }
    ui.data_mut(|data| data.remove::<Draft>(id));
    let cancelled = ui.input(|input| input.key_pressed(Key::Escape));
    if cancelled || draft.text == draft.original { TextFieldState::Closed } else { TextFieldState::Changed(draft.text) }
}

/// A field that changes `text` with every key.
pub fn live_text_field(ui: &mut Ui, id: Id, rect: Rect, label: &str, text: &mut String, hint: &str) {
    bare_field(ui, id, rect, size::GAP - 2.0, label, text, hint);
}

/// A search field that changes `query` with every key. Esc empties it.
pub fn search_field(ui: &mut Ui, id: Id, width: f32, label: &str, query: &mut String) -> Response {
    let (_, rect) = ui.allocate_space(vec2(width.max(size::BUTTON * 2.0), size::BUTTON));
    let hint = if width < size::SEARCH_WIDTH * 0.7 { "Search" } else { label };
    let response = bare_field(ui, id, rect, size::BUTTON, label, query, hint);
    paint_icon(ui, pos2(rect.left() + size::BUTTON / 2.0, rect.center().y), icon::MAGNIFYING_GLASS, color::TEXT_FAINT);
    if !query.is_empty() {
        let cross = rect.with_min_x(rect.right() - size::BUTTON);
        let clear = labelled(ui.interact(cross, id.with("clear"), Sense::CLICK), WidgetType::Button, "Clear Search");
        paint_icon(ui, cross.center(), icon::X, if clear.hovered() { color::TEXT_STRONG } else { color::TEXT_WEAK });
        if clear.clicked() || (response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape))) {
            query.clear();
        }
    }
    response
}

fn bare_field(ui: &mut Ui, id: Id, rect: Rect, padding: f32, label: &str, text: &mut String, hint: &str) -> Response {
    ui.painter().rect_filled(rect, size::RADIUS, color::FIELD);
    let edit = TextEdit::singleline(text)
        .id(id)
        .frame(false)
        .margin(Margin::symmetric(padding as i8, 0))
        .vertical_align(Align::Center)
        .text_color(color::TEXT_STRONG)
        .hint_text(egui::RichText::new(hint).color(color::TEXT_FAINT));
    let response = ui.new_child(UiBuilder::new().max_rect(rect)).put(rect, edit);
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(text.clone()),
        ..WidgetInfo::labeled(WidgetType::TextEdit, ui.is_enabled(), label)
    });
    if response.has_focus() || response.hovered() {
        let outline = Stroke::new(1.0, if response.has_focus() { color::ACCENT } else { color::BORDER });
        ui.painter().rect_stroke(rect, size::RADIUS, outline, StrokeKind::Inside);
    }
    response
}
