//! The rows of World Settings that need more than their fields say: their order, and the sky's image.

use egui::Ui;
use jarvig_core::internal::project::is_sky_image;
use jarvig_core::internal::text::printable;

use super::form::{FieldRow, Form};
use crate::action::{Action, PathPurpose};
use crate::commands::menus;
use crate::theme::color;
use crate::widgets::{drop_down, note};

/// Rows are sorted by this. The gradient's fields are older than `sky`, and so are not inside it.
pub fn rank_in_world_settings(path: &str) -> u8 {
    match path {
        "sky" | "sky.kind" => 0,
        "enabled" | "intensity" | "upper" | "lower" => 1,
        "probe_update_policy" | "startup_camera" => 3,
        _ => 2,
    }
}

impl Form<'_> {
    pub fn sky_image(&mut self, ui: &mut Ui, row: &FieldRow, chosen: &str) {
        let state = self.state;
        let name = chosen.rsplit(['/', '\\']).next().filter(|name| !name.is_empty());
        self.line(ui, row, |form, ui| {
            drop_down(ui, &row.label, name.unwrap_or("None"), |ui| {
                let images: Vec<&String> = state.asset_paths.iter().filter(|path| is_sky_image(path)).collect();
                for &path in &images {
                    let label = printable(path.strip_prefix("Content/").unwrap_or(path));
                    if ui.selectable_label(path == chosen, label).clicked() {
                        form.set(row, path.as_str());
                    }
                }
                if images.is_empty() {
                    ui.colored_label(color::TEXT_WEAK, "Content has no .hdr or .exr file");
                }
                ui.separator();
                menus::item(ui, state, Action::ChoosePath(PathPurpose::ImportSky));
            });
        });
        if chosen.is_empty() {
            note(ui, "The gradient is drawn until an image is chosen.", color::TEXT_WEAK);
        }
    }
}
