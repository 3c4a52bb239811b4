//! The overlay with the renderer's statistics for the last picture.

use egui::{Align, Frame, Layout, Rect, RichText, Ui, UiBuilder};

use super::picture::Picture;
use crate::state::EditorState;
use crate::text::grouped;
use crate::theme::{color, size};

pub fn show(ui: &mut Ui, room: Rect, picture: Option<&Picture>, state: &EditorState) {
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(room));
    Frame::NONE.fill(color::OVERLAY).corner_radius(size::RADIUS).inner_margin(size::GAP).show(ui, |ui| {
        ui.set_width(size::STATISTICS);
        ui.style_mut().interaction.selectable_labels = false;
        ui.spacing_mut().interact_size.y = size::TEXT_SMALL;
        ui.spacing_mut().item_spacing.y = 1.0;
        row(ui, "Entities", grouped(state.scene().entity_count() as u64));
        let Some((stats, [width, height], device)) = picture.and_then(Picture::stats) else { return };
        row(ui, "Instances", grouped(stats.instances));
        row(ui, "Triangles", grouped(stats.triangles_drawn));
        row(ui, "Clusters tested", grouped(stats.cluster_candidates));
        row(ui, "Draws, dispatches", format!("{}, {}", stats.draw_calls, stats.dispatches));
        row(ui, "Resident", format!("{:.1} MiB", stats.resident_bytes as f64 / f64::from(1 << 20)));
        row(ui, "Picture", format!("{width} × {height}"));
        ui.separator();
        row(ui, "GPU time", format!("{:.2} ms", stats.gpu_ms));
        for (pass, ms) in stats.passes {
            row(ui, &format!("   {pass}"), format!("{ms:.2} ms"));
        }
        ui.separator();
        ui.label(RichText::new(device).size(size::TEXT_SMALL).color(color::TEXT_WEAK));
    });
}

fn row(ui: &mut Ui, name: &str, value: String) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).size(size::TEXT_SMALL).color(color::TEXT_WEAK));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(RichText::new(value).size(size::TEXT_SMALL).color(color::TEXT_STRONG));
        });
    });
}
