//! The rows of the terrain tools: the brush, a terrain's size, and heightmap files.

use egui::{Button, Label, Ui, WidgetType};
use jarvig_core::component::Terrain;
use jarvig_core::limits::{HEIGHTMAP_SIDE, TERRAIN_CELLS};
use jarvig_core::terrain::ByteOrder;

use super::radius_range;
use crate::action::{Action, BrushAction, BrushMode, PathPurpose, Tool};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, size};
use crate::widgets::{NumberField, check_box, column_width, drop_down, explained, labelled, property_row, switch_row};

const MIN_CELLS: u32 = 32;
// The list of sizes offers the powers of two between these limits.
const _: () = assert!(MIN_CELLS.is_power_of_two() && TERRAIN_CELLS.is_power_of_two() && MIN_CELLS <= TERRAIN_CELLS);

/// The buttons of these brushes, and the radius and strength that all brushes share. `name` tells the rows from those
/// of other brushes, for screen readers.
pub fn brush_rows(ui: &mut Ui, state: &EditorState, name: &str, modes: &[BrushMode]) {
    let Some((entity, terrain)) = state.brushed_terrain() else { return };
    let active = Some(state.brush_mode()).filter(|mode| state.tool == Tool::Terrain && modes.contains(mode));
    property_row(ui, "Brush", |ui| {
        for &mode in modes {
            menus::button(ui, state, Action::Terrain(BrushAction::Use(mode)), active == Some(mode));
        }
        if let Some(mode) = active {
            ui.add(Label::new(mode.name()).truncate());
        }
    });
    property_row(ui, "Radius", |ui| {
        let label = format!("{name} Radius");
        let plain = NumberField::new(&label, state.brush.radius_on(entity, terrain));
        let radius = NumberField { unit: "m", range: radius_range(entity, terrain), ..plain };
        if let Some(entered) = radius.show(ui, ui.available_width()) {
            state.request(Action::Terrain(BrushAction::Radius(entered.value)));
        }
    });
    property_row(ui, "Strength", |ui| {
        let label = format!("{name} Strength");
        let strength = NumberField { range: 0.01..=1.0, ..NumberField::new(&label, state.brush.strength) };
        if let Some(entered) = strength.show(ui, ui.available_width()) {
            state.request(Action::Terrain(BrushAction::Strength(entered.value)));
        }
    });
}

/// The rows that resize a terrain. Returns the terrain that the user asked for, and whether that is part of a drag.
pub fn size_rows(ui: &mut Ui, terrain: &Terrain) -> Option<(Terrain, bool)> {
    let mut cells = terrain.cells();
    let mut spacing_m = terrain.spacing_m;
    let mut dragged = false;
    for (count, label) in cells.iter_mut().zip(["Width", "Depth"]) {
        let text = |count: u32| format!("{} m  ({count} cells)", count as f32 * terrain.spacing_m);
        let row = property_row(ui, label, |ui| {
            drop_down(ui, label, &text(*count), |ui| {
                for choice in (MIN_CELLS.ilog2()..=TERRAIN_CELLS.ilog2()).map(|power| 1 << power) {
                    ui.selectable_value(count, choice, text(choice));
                }
            });
        });
        explained(row, label, "The width is along X and the depth along Z. The ground and its paint stretch to fit.");
    }
    let row = property_row(ui, "Cell Size", |ui| {
        let number =
            NumberField { unit: "m", range: 0.01..=10_000.0, ..NumberField::new("Cell Size", spacing_m.into()) };
        if let Some(entered) = number.show(ui, ui.available_width()) {
            spacing_m = entered.value as f32;
            dragged = entered.dragged;
        }
    });
    explained(row, "Cell Size", "The smallest thing that can be sculpted or painted. The terrain grows with it.");
    (cells != terrain.cells() || spacing_m != terrain.spacing_m).then(|| {
        let mut resized = terrain.clone();
        resized.resize(cells, spacing_m);
        (resized, dragged)
    })
}

/// The buttons that import and export, and how files are read.
pub fn heightmap_rows(ui: &mut Ui, state: &EditorState) {
    property_row(ui, "File", |ui| {
        let width = column_width(ui, 2);
        for (text, purpose) in [("Import…", PathPurpose::ImportHeightmap), ("Export…", PathPurpose::ExportHeightmap)]
        {
            let action = Action::ChoosePath(purpose);
            let response = ui.add_sized([width, size::ROW], Button::new(text).truncate());
            if labelled(response, WidgetType::Button, &action.info(state).label).clicked() {
                state.request(action);
            }
        }
    });
    let mut options = state.heightmap_options;
    let row = switch_row(ui, "Keep All Detail", |ui| {
        options.match_cells ^= check_box(ui, "Keep All Detail", options.match_cells, false).is_some();
    });
    let doc = "An import gives the terrain as many cells as the file has, and keeps its width. If this is off, the \
               file is stretched over the cells that the terrain has.";
    explained(row, "Keep All Detail", doc);

    let row = property_row(ui, "Raw File Size", |ui| {
        let width = column_width(ui, 2);
        for (axis, tag) in ["W", "H"].into_iter().enumerate() {
            let label = format!("Raw File Size {tag}");
            let number = NumberField {
                zero_means: "Automatic",
                range: 0.0..=HEIGHTMAP_SIDE.into(),
                is_integer: true,
                tag: Some((tag, color::TEXT_WEAK)),
                ..NumberField::new(&label, options.size.map_or(0, |size| size[axis]).into())
            };
            if let Some(side) = number.show(ui, width).map(|entered| entered.value as u32) {
                let mut size = options.size.unwrap_or([side; 2]);
                size[axis] = side;
                options.size = (side > 0).then_some(size);
            }
        }
    });
    let doc = "How many samples wide and high a .raw, .r16 or .r32 file is. It is needed only for a file that is \
               neither square nor of the terrain's own shape. Enter 0 to have it found again.";
    explained(row, "Raw File Size", doc);

    let name_of = |order| match order {
        None => "Automatic",
        Some(ByteOrder::Little) => "Windows (little-endian)",
        Some(ByteOrder::Big) => "Mac (big-endian)",
    };
    let row = property_row(ui, "Raw Byte Order", |ui| {
        drop_down(ui, "Raw Byte Order", name_of(options.byte_order), |ui| {
            for order in [None, Some(ByteOrder::Little), Some(ByteOrder::Big)] {
                ui.selectable_value(&mut options.byte_order, order, name_of(order));
            }
        });
    });
    let doc =
        "If a raw file comes in as spikes, try each order. Automatic finds it from the file, and exports for Windows.";
    explained(row, "Raw Byte Order", doc);
    if options != state.heightmap_options {
        state.request(Action::Terrain(BrushAction::HeightmapOptions(options)));
    }
}
