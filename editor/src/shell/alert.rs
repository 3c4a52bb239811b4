//! Notes that float over the panels for a while.

use egui::{Align2, Area, Context, Frame, Id, Label, Order, RichText, Stroke, vec2};

use crate::log::Entry;
use crate::state::EditorState;
use crate::theme::{color, kinds, size};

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

        let (icon, ink) = kinds::of_log_level(entry.level);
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
