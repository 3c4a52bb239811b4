//! Modal dialogs.

use egui::{Align, Color32, Context, Frame, Id, Layout, Modal, Rect, RichText, Sense, Ui, vec2};

use super::buttons::{Emphasis, text_button};
use crate::theme::{color, size};

/// Shows a dialog over everything else. Returns whether Esc was pressed; a click beside it does nothing.
pub fn dialog(
    ctx: &Context,
    (icon, tint): (&str, Color32),
    title: &str,
    width: f32,
    body: impl FnOnce(&mut Ui),
) -> bool {
    let frame = Frame::window(&ctx.style()).inner_margin(size::GAP_LARGE + size::GAP_SMALL);
    let modal = Modal::new(Id::new(("dialog", title))).backdrop_color(color::SCRIM).frame(frame).show(ctx, |ui| {
        ui.set_width(width.min(ctx.screen_rect().width() - size::GAP_LARGE * 4.0).max(size::SEARCH_WIDTH));
        ui.spacing_mut().item_spacing = vec2(size::GAP, size::GAP);
        ui.horizontal(|ui| {
            ui.label(RichText::new(icon).size(size::TEXT_HEADING + 5.0).color(tint));
            ui.add(egui::Label::new(RichText::new(title).heading().color(color::TEXT_STRONG)).truncate());
        });
        body(ui);
    });
    !modal.backdrop_response.clicked() && modal.should_close()
}

/// A dialog's last row, from left to right. Returns the answer of the button that was clicked; Enter clicks the primary
/// one.
pub fn dialog_buttons<T: Clone>(ui: &mut Ui, buttons: &[(&str, Emphasis, T)]) -> Option<T> {
    ui.add_space(size::GAP);
    let space = vec2(ui.available_width(), size::DIALOG_BUTTON);
    let row = ui.allocate_ui_with_layout(space, Layout::right_to_left(Align::Center), |ui| {
        let mut clicked = None;
        for (label, emphasis, answer) in buttons.iter().rev() {
            if text_button(ui, label, *emphasis).clicked() {
                clicked = Some(answer.clone());
            }
        }
        clicked
    });
    let entered =
        ui.input(|input| input.key_pressed(egui::Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
    let primary = buttons.iter().find(|(_, emphasis, _)| entered && *emphasis == Emphasis::Primary);
    row.inner.or(primary.map(|(_, _, answer)| answer.clone()))
}

/// A progress bar. With no `fraction`, it is indeterminate and sweeps back and forth.
pub fn progress_bar(ui: &mut Ui, width: f32, fraction: Option<f32>) {
    const SWEEP: f32 = 0.3;
    let (rect, _) = ui.allocate_exact_size(vec2(width, size::GAP_SMALL), Sense::hover());
    let (from, to) = fraction.map(|fraction| (0.0, fraction)).unwrap_or_else(|| {
        let from = (ui.input(|input| input.time * 2.5).sin() as f32 * 0.5 + 0.5) * (1.0 - SWEEP);
        (from, from + SWEEP)
    });
    let filled = Rect::from_x_y_ranges(rect.left() + width * from..=rect.left() + width * to, rect.y_range());
    ui.painter().rect_filled(rect, size::RADIUS, color::CONTROL);
    ui.painter().rect_filled(filled, size::RADIUS, color::ACCENT);
    ui.ctx().request_repaint_after_secs(0.1);
}
