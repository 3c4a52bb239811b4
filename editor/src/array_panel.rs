//! The Array panel. It floats over the viewport, and the level shows the copies while its numbers are changed.

use egui::{Align, Context, Key, Layout, Pos2, Ui, Window, vec2};
use glam::DVec3;
use jarvig_core::internal::arrange::{ArrayLayout, Ring, array, bounds_around};
use jarvig_core::internal::compose::topmost;
use jarvig_core::limits::ARRAY_ENTITIES;
use jarvig_core::{EntityRef, EntityUuid, WorldBounds};

use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, size};
use crate::widgets::{
    Emphasis, NumberField, XYZ, check_box, column_width, is_typing, note, number_row, property_row, text_button,
};

/// The gap between copies that the panel starts with.
const GAP_M: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pattern {
    Line,
    Grid,
    Ring,
}

pub struct ArrayPanel {
    originals: Vec<EntityUuid>,
    pattern: Pattern,
    line_count: u32,
    line_step_m: DVec3,
    grid_counts: DVec3,
    grid_step_m: DVec3,
    ring: Ring,
    /// The layout that the level shows, with the top entity of each copy or why there are none.
    shown: Option<(ArrayLayout, Result<Vec<EntityUuid>, String>)>,
    /// The Enter that ends a number must not also close the panel.
    was_typing: bool,
}

impl ArrayPanel {
    /// Starts with steps at which the copies of the selection clear each other.
    pub fn open(state: &mut EditorState) -> Self {
        let roots = topmost(state.scene(), state.selection.iter());
        let bounds = bounds_around(roots.into_iter().flat_map(EntityRef::subtree), state.project());
        let bounds = bounds.unwrap_or(WorldBounds::point(DVec3::ZERO));
        let to_millimetres = |metres: DVec3| (metres * 1000.0).round() / 1000.0;
        let step_m = (to_millimetres(bounds.size()) / GAP_M).ceil() * GAP_M + GAP_M;
        let center = to_millimetres(bounds.center() - DVec3::X * (1.5 * step_m.x.max(step_m.z)));
        let mut panel = Self {
            originals: state.selection.as_slice().to_vec(),
            pattern: Pattern::Line,
            line_count: 3,
            line_step_m: DVec3::X * step_m.x,
            grid_counts: DVec3::new(3.0, 1.0, 3.0),
            grid_step_m: step_m,
            ring: Ring { count: 6, center, axis: DVec3::Y, arc_degrees: 360.0, rise_m: 0.0, turns_copies: true },
            shown: None,
            was_typing: false,
        };
        panel.update_level(state);
        panel
    }

    /// Returns whether the panel stays open. Esc takes the copies back, and any other edit keeps them.
    pub fn show(&mut self, ctx: &Context, corner: Pos2, state: &mut EditorState) -> bool {
        if !state.is_in_trial() {
            return false;
        }
        let mut keep = None;
        let window = Window::new("Array").title_bar(false).resizable(false);
        window.default_pos(corner + vec2(size::GAP, size::GAP)).show(ctx, |ui| {
            ui.set_width(size::INSPECTOR);
            self.rows(ui);
            self.update_level(state);
            keep = self.summary_and_buttons(ui);
        });
        self.was_typing = is_typing(ctx);
        match (keep, &self.shown) {
            (None, _) => return true,
            (Some(true), Some((_, Ok(copies)))) => {
                state.commit_drag();
                state.selection.extend(copies.iter().copied());
            }
            _ => state.cancel_drag(),
        }
        ctx.request_repaint();
        false
    }

    fn layout(&self) -> ArrayLayout {
        match self.pattern {
            Pattern::Line => ArrayLayout::Line { count: self.line_count, step_m: self.line_step_m },
            Pattern::Grid => ArrayLayout::Grid { counts: self.grid_counts.as_uvec3(), step_m: self.grid_step_m },
            Pattern::Ring => ArrayLayout::Ring(self.ring),
        }
    }

    fn update_level(&mut self, state: &mut EditorState) {
        let layout = self.layout();
        if self.shown.as_ref().is_some_and(|(shown, _)| *shown == layout) {
            return;
        }
        state.restart_trial("Array");
        let copies = array(state.scene(), self.originals.iter().copied(), layout)
            .and_then(|copies| state.apply_to_trial(copies.edits).map(|()| copies.roots));
        self.shown = Some((layout, copies.map_err(|error| error.to_string())));
    }

    fn rows(&mut self, ui: &mut Ui) {
        property_row(ui, "Array in a", |ui| {
            for pattern in [Pattern::Line, Pattern::Grid, Pattern::Ring] {
                ui.selectable_value(&mut self.pattern, pattern, format!("{pattern:?}"));
            }
        });
        match self.pattern {
            Pattern::Line => {
                count_row(ui, &mut self.line_count);
                vector_row(ui, "Step", &mut self.line_step_m, metres_field);
            }
            Pattern::Grid => {
                vector_row(ui, "Count", &mut self.grid_counts, count_field);
                vector_row(ui, "Step", &mut self.grid_step_m, metres_field);
            }
            Pattern::Ring => ring_rows(ui, &mut self.ring),
        }
    }

    /// Returns whether to keep the copies, once the user has said.
    fn summary_and_buttons(&self, ui: &mut Ui) -> Option<bool> {
        let (_, copies) = self.shown.as_ref()?;
        match copies {
            Ok(copies) => note(ui, &format!("Makes {}", count(copies.len(), "copy", "copies")), color::TEXT_WEAK),
            Err(cause) => note(ui, &format!("No copies: {cause}"), color::WARNING),
        }
        let can_create = copies.as_ref().is_ok_and(|copies| !copies.is_empty());
        let entered = can_create && !self.was_typing && ui.input(|input| input.key_pressed(Key::Enter));
        let space = vec2(ui.available_width(), size::DIALOG_BUTTON);
        let buttons = ui.allocate_ui_with_layout(space, Layout::right_to_left(Align::Center), |ui| {
            let emphasis = if can_create { Emphasis::Primary } else { Emphasis::Unavailable };
            let created = text_button(ui, "Create Array", emphasis).clicked() || entered;
            let cancelled = text_button(ui, "Cancel", Emphasis::Plain).clicked();
            (created || cancelled).then_some(created)
        });
        buttons.inner
    }
}

fn ring_rows(ui: &mut Ui, ring: &mut Ring) {
    count_row(ui, &mut ring.count);
    vector_row(ui, "Centre", &mut ring.center, metres_field);
    property_row(ui, "Around", |ui| {
        for (axis, (name, _)) in DVec3::AXES.into_iter().zip(XYZ) {
            ui.selectable_value(&mut ring.axis, axis, format!("{name} Axis"));
        }
    });
    ring.arc_degrees = number_row(ui, NumberField { unit: "°", ..NumberField::new("Arc", ring.arc_degrees) });
    ring.rise_m = number_row(ui, metres_field("Rise Each", ring.rise_m));
    property_row(ui, "Turn Copies", |ui| {
        ring.turns_copies = check_box(ui, "Turn Copies", ring.turns_copies, false).unwrap_or(ring.turns_copies);
    });
}

fn count_field(label: &str, value: f64) -> NumberField<'_> {
    NumberField { range: 1.0..=ARRAY_ENTITIES as f64, is_integer: true, ..NumberField::new(label, value) }
}

fn metres_field(label: &str, value: f64) -> NumberField<'_> {
    NumberField { unit: "m", ..NumberField::new(label, value) }
}

fn count_row(ui: &mut Ui, count: &mut u32) {
    *count = number_row(ui, count_field("Count", f64::from(*count))) as u32;
}

fn vector_row(ui: &mut Ui, label: &str, vector: &mut DVec3, field: fn(&str, f64) -> NumberField) {
    property_row(ui, label, |ui| {
        let width = column_width(ui, XYZ.len());
        for (axis, tag) in XYZ.into_iter().enumerate() {
            let label = format!("{label} {}", tag.0);
            if let Some(entered) = (NumberField { tag: Some(tag), ..field(&label, vector[axis]) }).show(ui, width) {
                vector[axis] = entered.value;
            }
        }
    });
}
