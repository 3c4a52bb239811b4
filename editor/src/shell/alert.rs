//! The alert: a warning or an error that floats over the panels for a few seconds.

use egui::{Align2, Area, Context, Frame, Id, Label, Order, RichText, Stroke, vec2};

use crate::log::LogEntry;
use crate::state::EditorState;
use crate::theme::{color, kinds, size};

const DURATION_S: f64 = 6.0;

#[derive(Default)]
pub struct Alert {
    /// The message that is shown, and when it expires on egui's clock.
    shown: Option<(LogEntry, f64)>,
}

impl Alert {
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let now = ctx.input(|input| input.time);
        self.shown.take_if(|(_, end)| now >= *end);
        if let Some(entry) = state.alert.take() {
            self.shown = Some((entry, now + DURATION_S));
        }
        let Some((entry, end)) = &self.shown else { return };
        ctx.request_repaint_after_secs((end - now) as f32);

        // It must not cover the status bar or the Conflicts panel.
        let above_bottom = ctx.screen_rect().bottom() - ctx.available_rect().bottom() + size::STATUS_BAR;
        let (icon, tint) = kinds::of_log_level(entry.level);
        let area = Area::new(Id::new(("alert", &entry.text))).order(Order::Tooltip).interactable(false);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -above_bottom)).show(ctx, |ui| {
            Frame::popup(ui.style()).inner_margin(size::GAP + 2.0).stroke(Stroke::new(1.0, tint)).show(ui, |ui| {
                ui.set_max_width(size::DIALOG_WIDTH);
                ui.horizontal_top(|ui| {
                    ui.label(RichText::new(icon).size(size::TEXT_HEADING).color(tint));
                    ui.add(Label::new(RichText::new(&entry.text).color(color::TEXT_STRONG)).wrap());
                });
            });
        });
    }
}
