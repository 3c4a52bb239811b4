//! The terrain tools in the inspector.

use egui::Ui;
use jarvig_core::component::Terrain;
use jarvig_core::limits::TERRAIN_CELLS;

use super::radius_range;
use crate::action::{Action, BrushAction, BrushMode, Purpose, Tool};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{Number, column_width, drop_down, labelled, property_row, section};

/// The fields that [`size_rows`] and the brush stand in for. None of them can be changed on its own.
pub const REPLACED_FIELDS: [&str; 5] = ["width_m", "depth_m", "spacing_m", "heights", "layers"];

const FEWEST_CELLS: u32 = 32;

/// The section with the brush's settings and the heightmap's buttons.
pub fn brush_section(ui: &mut Ui, state: &mut EditorState) {
    let Some((entity, terrain)) = state.selected_terrain() else { return };
    let (radius_m, range) = (state.brush.radius_on(entity, terrain), radius_range(entity, terrain));
    let rows = |ui: &mut Ui| {
        property_row(ui, "Brush", |ui| {
            for mode in BrushMode::ALL {
                let in_hand = state.tool == Tool::Terrain && state.brush.mode == mode;
                menus::button(ui, state, Action::Terrain(BrushAction::Use(mode)), in_hand);
            }
            if state.tool == Tool::Terrain {
                ui.add(egui::Label::new(format!("{:?}", state.brush.mode)).truncate());
            }
        });
        let radius = Number { unit: "m", range, ..Number::new("Brush Radius", radius_m) };
        let strength = Number { range: 0.01..=1.0, ..Number::new("Brush Strength", state.brush.strength) };
        for (label, number, value) in
            [("Radius", radius, &mut state.brush.radius_m), ("Strength", strength, &mut state.brush.strength)]
        {
            property_row(ui, label, |ui| {
                number.show(ui, ui.available_width()).into_iter().for_each(|it| *value = it.value)
            });
        }
        property_row(ui, "Heightmap", |ui| {
            let width = column_width(ui, 2);
            for (text, purpose) in [("Import…", Purpose::ImportHeightmap), ("Export…", Purpose::ExportHeightmap)] {
                let (action, button) = (Action::Choose(purpose), egui::Button::new(text).truncate());
                if labelled(
                    ui.add_sized([width, size::ROW], button),
                    egui::WidgetType::Button,
                    &action.info(state).label,
                )
                .clicked()
                {
                    state.request(action);
                }
            }
        });
    };
    section(ui, (icon::PAINT_BRUSH, color::GAMEPLAY), "Sculpt", |_| {}, rows);
}

/// The rows that resize a terrain. Returns the terrain that the user asked for, and whether that is part of a drag.
pub fn size_rows(ui: &mut Ui, terrain: &Terrain) -> Option<(Terrain, bool)> {
    let (mut cells, mut spacing_m, mut dragged) = (terrain.cells(), terrain.spacing_m, false);
    for (count, label) in cells.iter_mut().zip(["Cells X", "Cells Z"]) {
        let text = |count: u32| format!("{count}  ({} m)", count as f32 * terrain.spacing_m);
        property_row(ui, label, |ui| {
            drop_down(ui, label, &text(*count), |ui| {
                for choice in (FEWEST_CELLS.ilog2()..=TERRAIN_CELLS.ilog2()).map(|power| 1 << power) {
                    ui.selectable_value(count, choice, text(choice));
                }
            });
        });
    }
    property_row(ui, "Cell Size", |ui| {
        let number = Number { unit: "m", range: 0.01..=10_000.0, ..Number::new("Cell Size", spacing_m.into()) };
        if let Some(entered) = number.show(ui, ui.available_width()) {
            (spacing_m, dragged) = (entered.value as f32, entered.dragged);
        }
    });
    (cells != terrain.cells() || spacing_m != terrain.spacing_m).then(|| {
        let mut resized = terrain.clone();
        resized.resize(cells, spacing_m);
        (resized, dragged)
    })
}
