//! Files that are dragged onto the window from another program.

use egui::{Align2, Context, Id, LayerId, Order, Stroke, StrokeKind};
use jarvig_core::internal::project::{MODEL_EXTENSIONS, has_extension, is_sky_image};
use jarvig_core::terrain::HeightmapFormat;

use crate::action::Action;
use crate::state::EditorState;
use crate::theme::{color, fonts, size};

/// Queues an import for each model, sky or heightmap that was dropped in this frame, and opens any other file.
pub fn collect(ctx: &Context, state: &EditorState) {
    let dropped = ctx.input(|input| input.raw.dropped_files.clone());
    for path in dropped.into_iter().filter_map(|file| file.path) {
        let is_model = MODEL_EXTENSIONS.iter().any(|extension| has_extension(&path, extension));
        let format = HeightmapFormat::of_path(&path);
        let is_raw = format.is_some_and(|format| format != HeightmapFormat::Png);
        state.request(match path {
            _ if is_model => Action::ImportPath(path),
            _ if is_sky_image(&path) => Action::ImportSky(path),
            // A PNG image could be anything, and is a heightmap only for a terrain that is selected.
            _ if is_raw || (format.is_some() && state.selected_terrain().is_some()) => Action::ImportHeightmap(path),
            _ => Action::OpenPath(path),
        });
    }
}

/// While files are dragged over the window, shows what dropping them would do.
pub fn hint(ctx: &Context) {
    if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ctx.layer_painter(LayerId::new(Order::Tooltip, Id::new("drop hint")));
        let rect = ctx.screen_rect();
        painter.rect(rect, 0, color::OVERLAY, Stroke::new(2.0, color::ACCENT), StrokeKind::Inside);
        let text =
            "Drop a glTF model, an HDR sky or a heightmap to import it, or a level, prefab or project to open it";
        painter.text(rect.center(), Align2::CENTER_CENTER, text, fonts::strong(size::TEXT_HEADING), color::TEXT_STRONG);
    }
}
