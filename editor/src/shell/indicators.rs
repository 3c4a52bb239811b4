//! The signs that the viewport shows a running game or a preview, so that nobody takes either for the level.

use egui::{Align, Frame, Label, Layout, Margin, Rect, RichText, Stroke, StrokeKind, Ui, UiBuilder, vec2};
use jarvig_core::Phase;
use jarvig_core::internal::startup_camera::CameraReference;

use crate::state::EditorState;
use crate::theme::{color, fonts, size};

pub fn in_menu_bar(ui: &mut Ui, state: &EditorState) {
    let Some(runtime) = state.runtime() else { return };
    ui.spacing_mut().item_spacing.x = size::GAP;
    ui.add_space(size::GAP);
    let phase = if state.phase() == Phase::Paused { "Paused" } else { "Playing" };
    ui.label(RichText::new(phase).font(fonts::strong(size::TEXT)).color(color::PLAY));
    let players = state.hosting_summary().map(|players| format!("{players}  ·  ")).unwrap_or_default();
    ui.add(Label::new(format!("{players}Stop discards all changes made now  ·  tick {}", runtime.tick())).truncate());
}

pub fn over_viewport(ui: &mut Ui, panel: Rect, state: &EditorState) {
    let Some(runtime) = state.runtime() else { return };
    ui.painter().rect_stroke(panel, 0, Stroke::new(2.0, color::PLAY), StrokeKind::Inside);
    let has_no_view = state.game_view().is_none() && !(state.is_ejected() && state.has_pawn());
    let Some(cause) = CameraReference::of(runtime).why_none().filter(|_| has_no_view && !state.is_hosting()) else {
        return;
    };

    let text = format!("No game camera: {cause}. This is the editor's view.");
    // A player's hint is at the very bottom.
    let hint_height = if state.has_pawn() || state.game_has_pointer() { size::DIALOG_BUTTON } else { 0.0 };
    notice(ui, panel.with_max_y(panel.bottom() - hint_height), &text);
}

pub fn preview_over_viewport(ui: &mut Ui, panel: Rect, caption: &str) {
    ui.painter().rect_stroke(panel, 0, Stroke::new(2.0, color::WARNING), StrokeKind::Inside);
    notice(ui, panel, caption);
}

fn notice(ui: &mut Ui, panel: Rect, text: &str) {
    let font = egui::FontId::proportional(size::TEXT);
    let width = crate::widgets::one_line(ui, text, font, color::TEXT, panel.width()).size().x;
    let room = panel.shrink(size::GAP_LARGE);
    let extent = vec2((width + size::GAP_LARGE * 2.0).min(room.width()).max(0.0), size::DIALOG_BUTTON);
    let rect = Rect::from_center_size(room.center_bottom() - vec2(0.0, extent.y / 2.0), extent);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Center)));
    let frame = Frame::NONE.fill(color::OVERLAY).corner_radius(size::RADIUS).inner_margin(Margin::symmetric(12, 5));
    frame.show(ui, |ui| ui.add(Label::new(RichText::new(text).color(color::WARNING)).truncate()));
}
