//! The dialog that resolves merge conflicts between the unsaved work and the file on disk.

use egui::{Context, Frame, Id, ScrollArea, Sense, Ui, UiBuilder, vec2};
use jarvig_core::internal::merge::{Choices, Conflict, Side};

use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons, list_area, list_row, paint_icon_and_text, paint_text};

/// Where the "Yours" and "On disk" columns begin, as fractions of the width.
const COLUMNS: [f32; 2] = [0.42, 0.71];

pub fn show(ctx: &Context, state: &mut EditorState, choices: &mut Choices) {
    let conflicts = state.session.conflicts();
    let mut decision = None;
    dialog(ctx, (icon::GIT_MERGE, color::WARNING), "The level changed on disk", size::DIALOG_WIDTH_LARGE, |ui| {
        let clashes = count(conflicts.len(), "change clashes", "changes clash");
        ui.label(format!("{clashes} with your unsaved work. All others are kept from both sides."));
        Frame::NONE.fill(color::PANEL).corner_radius(size::RADIUS).inner_margin(size::GAP_SMALL).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let (_, header) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
            for (cell, title) in
                cells(header.shrink2(vec2(size::GAP_SMALL, 0.0))).into_iter().zip(["What", "Yours", "On disk"])
            {
                paint_text(ui, cell.translate(vec2(size::GAP_SMALL, 0.0)), title, color::TEXT_WEAK);
            }
            let height = (size::ROW * conflicts.len() as f32).min(size::DIALOG_LIST);
            list_area(
                ui,
                ScrollArea::vertical().max_height(height).min_scrolled_height(height),
                conflicts.len(),
                |ui, range| {
                    for conflict in &conflicts[range] {
                        row(ui, conflict, choices);
                    }
                },
            );
        });
        let buttons = [
            ("Keep All of Mine", Emphasis::Plain, Some(Side::Ours)),
            ("Take All from Disk", Emphasis::Plain, Some(Side::Theirs)),
            ("Merge as Chosen", Emphasis::Primary, None),
        ];
        decision = dialog_buttons(ui, &buttons);
    });
    if let Some(side) = decision {
        state.session.resolve_conflicts(&side.map_or(choices.clone(), Choices::prefer)).ok();
    }
}

fn cells(row: egui::Rect) -> [egui::Rect; 3] {
    let [first, second] = COLUMNS.map(|share| row.left() + row.width() * share);
    [row.with_max_x(first), row.with_min_x(first).with_max_x(second - size::GAP_SMALL), row.with_min_x(second)]
}

fn row(ui: &mut Ui, conflict: &Conflict, choices: &mut Choices) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
    let [what, ours, theirs] = cells(rect.shrink2(vec2(0.0, 1.0)));
    let rest = paint_text(ui, what.translate(vec2(size::GAP_SMALL, 0.0)), &conflict.name, color::TEXT_STRONG);
    paint_text(ui, rest.with_max_x(what.right()), &conflict.field, color::TEXT_WEAK);

    let chosen = choices.each.get(&conflict.id).copied().unwrap_or(Side::Ours);
    for (side, cell, whose, value) in
        [(Side::Ours, ours, "Yours", &conflict.ours), (Side::Theirs, theirs, "On disk", &conflict.theirs)]
    {
        let id = Id::new((conflict.id.to_string(), whose));
        let label = format!("{whose}: {value}");
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(cell));
        let option = list_row(ui, id, cell.height(), &label, side == chosen, Sense::click());
        let mark = if side == chosen { (icon::RADIO_BUTTON, color::ACCENT) } else { (icon::CIRCLE, color::TEXT_FAINT) };
        paint_icon_and_text(ui, cell, mark, value, color::TEXT);
        if option.on_hover_text(conflict.to_string()).clicked() {
            choices.each.insert(conflict.id, side);
        }
    }
}
