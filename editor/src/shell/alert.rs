//! Notes that float over the panels for a while.

use egui::{Align2, Area, Context, Frame, Id, Label, LayerId, Order, RichText, Stroke, StrokeKind, vec2};

use crate::log::Entry;
use crate::state::EditorState;
use crate::theme::{color, fonts, size};

const SECONDS: f64 = 6.0;

/// The latest warning, and when it goes.
#[derive(Default)]
pub struct Alert(Option<(Entry, f64)>);

impl Alert {
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let now = ctx.input(|input| input.time);
        self.0 = state.alert.take().map(|entry| (entry, now + SECONDS)).or(self.0.take_if(|(_, end)| now < *end));
        let Some((entry, end)) = &self.0 else { return };
        ctx.request_repaint_after_secs((end - now) as f32);

        let (icon, ink) = entry.mark();
        let area = Area::new(Id::new(("alert", &entry.text))).order(Order::Tooltip).interactable(false);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -size::STATUS_BAR * 2.0)).show(ctx, |ui| {
            Frame::popup(ui.style()).inner_margin(size::GAP + 2.0).stroke(Stroke::new(1.0, ink)).show(ui, |ui| {
                ui.set_max_width(size::DIALOG_WIDTH);
                ui.horizontal_top(|ui| {
                    ui.label(RichText::new(icon).size(size::TEXT_HEADING).color(ink));
                    ui.add(Label::new(RichText::new(&entry.text).color(color::TEXT_STRONG)).wrap());
                });
            });
        });
    }
}

/// Says what will happen to files that are being dragged over the window.
pub fn drop_hint(ctx: &Context) {
    if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, rect) =
            (ctx.layer_painter(LayerId::new(Order::Tooltip, Id::new("drop hint"))), ctx.screen_rect());
        painter.rect(rect, 0, color::OVERLAY, Stroke::new(2.0, color::ACCENT), StrokeKind::Inside);
        let text = "Drop a glTF model to import it, or a level or project to open it";
        painter.text(rect.center(), Align2::CENTER_CENTER, text, fonts::strong(size::TEXT_HEADING), color::TEXT_STRONG);
    }
}
