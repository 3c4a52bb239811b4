//! The terrain tools in the inspector.

use egui::Ui;
use jarvig_core::component::Terrain;
use jarvig_core::limits::TERRAIN_CELLS;

use super::radius_range;
use crate::action::{Action, BrushAction, BrushMode, PathPurpose, Tool};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{NumberField, column_width, drop_down, labelled, property_row, section};

/// The fields that the inspector hides, because none can be changed on its own. [`size_rows`] and the brush edit them.
pub const REPLACED_FIELDS: [&str; 5] = ["width_m", "depth_m", "spacing_m", "heights", "layers"];

const MIN_CELLS: u32 = 32;
// The list of sizes offers the powers of two between these limits.
const _: () = assert!(MIN_CELLS.is_power_of_two() && TERRAIN_CELLS.is_power_of_two() && MIN_CELLS <= TERRAIN_CELLS);

/// The section with the brush's settings and the heightmap's buttons.
pub fn brush_section(ui: &mut Ui, state: &mut EditorState) {
    let Some((entity, terrain)) = state.selected_terrain() else { return };
    let radius_m = state.brush.radius_on(entity, terrain);
    let range = radius_range(entity, terrain);
    let rows = |ui: &mut Ui| {
        property_row(ui, "Brush", |ui| {
            for mode in BrushMode::ALL {
                let is_active = state.tool == Tool::Terrain && state.brush.mode == mode;
                menus::button(ui, state, Action::Terrain(BrushAction::Use(mode)), is_active);
            }
            if state.tool == Tool::Terrain {
                ui.add(egui::Label::new(format!("{:?}", state.brush.mode)).truncate());
            }
        });
        let radius = NumberField { unit: "m", range, ..NumberField::new("Brush Radius", radius_m) };
        let strength = NumberField { range: 0.01..=1.0, ..NumberField::new("Brush Strength", state.brush.strength) };
        for (label, number, value) in
            [("Radius", radius, &mut state.brush.radius_m), ("Strength", strength, &mut state.brush.strength)]
        {
            property_row(ui, label, |ui| {
                if let Some(entered) = number.show(ui, ui.available_width()) {
                    *value = entered.value;
                }
            });
        }
        property_row(ui, "Heightmap", |ui| {
            let width = column_width(ui, 2);
            for (text, purpose) in
                [("Import…", PathPurpose::ImportHeightmap), ("Export…", PathPurpose::ExportHeightmap)]
            {
                let action = Action::ChoosePath(purpose);
                let button = egui::Button::new(text).truncate();
                let response = ui.add_sized([width, size::ROW], button);
                if labelled(response, egui::WidgetType::Button, &action.info(state).label).clicked() {
                    state.request(action);
                }
            }
        });
    };
    section(ui, (icon::PAINT_BRUSH, color::GAMEPLAY), "Sculpt", |_| {}, rows);
}

/// The rows that resize a terrain. Returns the terrain that the user asked for, and whether that is part of a drag.
pub fn size_rows(ui: &mut Ui, terrain: &Terrain) -> Option<(Terrain, bool)> {
    let mut cells = terrain.cells();
    let mut spacing_m = terrain.spacing_m;
    let mut dragged = false;
    for (count, label) in cells.iter_mut().zip(["Cells X", "Cells Z"]) {
        let text = |count: u32| format!("{count}  ({} m)", count as f32 * terrain.spacing_m);
        property_row(ui, label, |ui| {
            drop_down(ui, label, &text(*count), |ui| {
                for choice in (MIN_CELLS.ilog2()..=TERRAIN_CELLS.ilog2()).map(|power| 1 << power) {
                    ui.selectable_value(count, choice, text(choice));
                }
            });
        });
    }
    property_row(ui, "Cell Size", |ui| {
        let number =
            NumberField { unit: "m", range: 0.01..=10_000.0, ..NumberField::new("Cell Size", spacing_m.into()) };
        if let Some(entered) = number.show(ui, ui.available_width()) {
            spacing_m = entered.value as f32;
            dragged = entered.dragged;
        }
    });
    (cells != terrain.cells() || spacing_m != terrain.spacing_m).then(|| {
        let mut resized = terrain.clone();
        resized.resize(cells, spacing_m);
        (resized, dragged)
    })
}
