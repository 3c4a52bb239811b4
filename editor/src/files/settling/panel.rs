//! The Conflicts panel, which lies under the dock for as long as the level's file has conflict markers.

use egui::{
    Align, Context, Frame, Id, Label, Layout, Margin, Rect, RichText, ScrollArea, Sense, TopBottomPanel, Ui, UiBuilder,
    WidgetType, vec2,
};
use jarvig_core::Problems;
use jarvig_core::internal::merge::{Conflict, ConflictId, ConflictKind, Side};
use jarvig_core::internal::text::printable;

use super::Settling;
use super::work::SIDES;
use crate::files::loading::display_name;
use crate::state::EditorState;
use crate::text::path_label;
use crate::theme::{color, fonts, icon, size};
use crate::widgets::Emphasis::{self, Plain, Primary, Unavailable};
use crate::widgets::{labelled, list_area, list_row, paint_icon_and_text, paint_text, text_button};

/// The panel's height with no rows, and how many rows it has room for at first.
const HEADER_HEIGHT: f32 = 78.0;
const FIRST_ROWS: std::ops::RangeInclusive<usize> = 2..=7;
/// The fractions of a row that the entity, the kind and each side take.
const COLUMNS: [f32; 4] = [0.25, 0.17, 0.29, 0.29];
const BUTTON_WIDTH: f32 = 84.0;
/// After a choice the next conflict moves under the pointer, and the second half of a double click must not settle it.
const DOUBLE_CLICK_S: f64 = 0.5;

/// What the user did in a row.
enum Click {
    Select(ConflictId, Option<Side>),
    Choose(ConflictId, Side),
}

impl Settling {
    pub fn show(&mut self, ctx: &Context, state: &mut EditorState) {
        let frame = Frame::NONE.fill(color::PANEL).inner_margin(Margin::symmetric(size::GAP_SMALL as i8, 6));
        if !state.is_previewing() {
            TopBottomPanel::bottom("conflicts put off").frame(frame).show(ctx, |ui| self.header(ui, state));
            return;
        }
        let rows = self.listing.conflicts.len().clamp(*FIRST_ROWS.start(), *FIRST_ROWS.end());
        let panel = TopBottomPanel::bottom(Id::new(("conflicts", &self.path))).frame(frame).resizable(true);
        let messages = usize::from(self.failure.is_some() || self.unreadable.is_some());
        let least = HEADER_HEIGHT + size::ROW * (1 + 3 * messages) as f32;
        let panel = panel.height_range(least..=least.max(ctx.screen_rect().height() / 2.0));
        panel.default_height(HEADER_HEIGHT + size::ROW * rows as f32).show(ctx, |ui| {
            self.header(ui, state);
            if let Some(problems) = &self.unreadable {
                message(ui, "The file has changed, and cannot be settled until it is mended", problems);
            } else if let Some((title, problems)) = &self.failure {
                message(ui, title, problems);
            }
            self.table(ui, state);
        });
        // The next frame starts to write it.
        if self.choice.is_some() {
            ctx.request_repaint();
        }
    }

    fn header(&mut self, ui: &mut Ui, state: &mut EditorState) {
        let space = vec2(ui.available_width(), size::DIALOG_BUTTON);
        ui.allocate_ui_with_layout(space, Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = size::GAP;
            ui.add_space(size::GAP_SMALL);
            let advice = self.header_buttons(ui, state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add_space(size::GAP);
                ui.label(RichText::new(icon::GIT_MERGE).size(size::TEXT_HEADING).color(color::WARNING));
                let title = format!("{} in {}", self.summary(), display_name(&self.path));
                let title = RichText::new(title).font(fonts::strong(size::TEXT)).color(color::TEXT_STRONG);
                ui.add(Label::new(title).truncate());
                ui.add(Label::new(RichText::new(advice).color(color::TEXT_WEAK)).truncate());
            });
        });
    }

    /// Returns the advice that goes with them.
    fn header_buttons(&mut self, ui: &mut Ui, state: &mut EditorState) -> &'static str {
        if !state.is_previewing() {
            if text_button(ui, "Settle Now", Primary).clicked() {
                self.begin(state);
                ui.ctx().request_repaint();
            }
            return "This is the level from before the merge. It cannot be saved until the file is settled.";
        }
        let is_clean = self.listing.conflicts.is_empty();
        let buttons: &[(&str, Emphasis, Side)] = if is_clean {
            &[("Finish the Merge", Primary, Side::Ours)]
        } else {
            &[("Take All Theirs", Plain, Side::Theirs), ("Keep All Ours", Plain, Side::Ours)]
        };
        for &(label, emphasis, side) in buttons {
            if text_button(ui, label, if self.can_choose() { emphasis } else { Unavailable }).clicked() {
                self.choose(None, side);
            }
        }
        let can_go_back = !self.is_writing() && self.end.is_none();
        if !self.is_stand_in && text_button(ui, "Settle Later", if can_go_back { Plain } else { Unavailable }).clicked()
        {
            self.deselect();
            state.end_preview();
            ui.ctx().request_repaint();
        }
        if is_clean {
            "Git stopped at lines that both sides changed, but all their changes fit together."
        } else {
            "Click a value to preview it. Each choice is saved at once."
        }
    }

    fn table(&mut self, ui: &mut Ui, state: &mut EditorState) {
        let conflicts = &self.listing.conflicts;
        if conflicts.is_empty() {
            return;
        }
        let (_, header) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
        let [ours, theirs] = SIDES.map(|side| format!("{}: {}", side.pick("Ours", "Theirs"), self.origin(side)));
        let titles = ["Entity and field", "Conflict", &ours, &theirs];
        for (cell, title) in cells(header.shrink2(vec2(size::GAP_SMALL, 0.0))).into_iter().zip(titles) {
            paint_text(ui, cell.with_min_x(cell.left() + size::GAP_SMALL), title, color::TEXT_WEAK);
            labelled(ui.interact(cell, ui.id().with(title), Sense::hover()), WidgetType::Label, title);
        }
        let mut click = None;
        list_area(ui, ScrollArea::vertical().min_scrolled_height(size::ROW), conflicts.len(), |ui, range| {
            for conflict in &conflicts[range] {
                click = self.row(ui, conflict).or(click.take());
            }
        });
        let now_s = ui.input(|input| input.time);
        match click {
            Some(Click::Select(conflict, side)) => {
                self.select(state, conflict, side);
                ui.ctx().request_repaint();
            }
            Some(Click::Choose(conflict, side)) if (now_s - self.clicked_at_s).abs() > DOUBLE_CLICK_S => {
                self.clicked_at_s = now_s;
                self.choose(Some(conflict), side);
            }
            _ => {}
        }
    }

    fn row(&self, ui: &mut Ui, conflict: &Conflict) -> Option<Click> {
        let id = Id::new(("conflict", conflict.id));
        let field = path_label(&conflict.field);
        let name = printable(&conflict.name);
        let subject = if field.is_empty() { name.to_string() } else { format!("{name}, {field}") };
        let is_selected = self.selected == Some(conflict.id);
        let label = format!("{subject}: {}", kind_label(conflict.kind));
        let row = list_row(ui, id, size::ROW, &label, is_selected, Sense::click());
        let [what, kind, ours, theirs] = cells(row.rect);
        let mut click = row.clicked().then_some(Click::Select(conflict.id, None));

        let rest = paint_text(ui, what.with_min_x(what.left() + size::GAP_SMALL), &name, color::TEXT_STRONG);
        let rest = paint_text(ui, rest, &field, color::TEXT);
        let kind_rest =
            paint_text(ui, kind.with_min_x(kind.left() + size::GAP_SMALL), kind_label(conflict.kind), color::TEXT_WEAK);
        if is_full(rest) || is_full(kind_rest) {
            row.on_hover_text_at_pointer(label);
        }

        for (side, cell) in SIDES.into_iter().zip([ours, theirs]) {
            let (button_rect, value_rect) = cell.split_left_right_at_x((cell.left() + BUTTON_WIDTH).min(cell.right()));
            let value_rect = value_rect.with_min_x((value_rect.left() + size::GAP_SMALL).min(value_rect.right()));
            let value = side.pick(&conflict.ours, &conflict.theirs);
            let whose = side.pick("Ours", "Theirs");
            let response = ui.interact(value_rect, id.with(side), Sense::click());
            let is_shown = is_selected && self.side == Some(side);
            if is_shown || response.hovered() || response.has_focus() {
                let fill = if is_shown { color::ACCENT_FILL } else { color::CONTROL };
                let rect = value_rect.shrink2(vec2(0.0, 1.0));
                ui.painter().rect_filled(rect, size::RADIUS, fill);
            }
            let (eye, tint) =
                if is_shown { (color::TEXT_STRONG, color::TEXT_STRONG) } else { (color::TEXT_FAINT, color::TEXT) };
            let rest = paint_icon_and_text(ui, value_rect, (icon::EYE, eye), value, tint);
            let response = labelled(response, WidgetType::Button, &format!("{whose}: {value}"));
            let response = if is_full(rest) { response.on_hover_text(value) } else { response };
            if response.clicked() {
                click = Some(Click::Select(conflict.id, Some(side)));
            }

            let action = side.pick("Keep Ours", "Take Theirs");
            let place = UiBuilder::new().id_salt(id.with(action)).max_rect(button_rect.shrink2(vec2(0.0, 1.0)));
            let ui = &mut ui.new_child(place.layout(Layout::centered_and_justified(egui::Direction::TopDown)));
            ui.spacing_mut().interact_size.y = 0.0;
            ui.spacing_mut().button_padding.y = 0.0;
            let button = ui.add_enabled(self.can_choose(), egui::Button::new(action).truncate());
            let button = labelled(button, WidgetType::Button, &format!("{action}: {subject}"));
            if button.clicked() {
                click = Some(Click::Choose(conflict.id, side));
            }
        }
        click
    }
}

fn cells(row: Rect) -> [Rect; 4] {
    let mut left = row.left();
    COLUMNS.map(|share| {
        let cell = row.with_min_x(left).with_max_x(left + row.width() * share - size::GAP_LARGE);
        left += row.width() * share;
        cell
    })
}

/// Whether a cell's text may have been cut short, given the room that is left after it.
fn is_full(rest: Rect) -> bool {
    rest.width() < size::GAP
}

fn kind_label(kind: ConflictKind) -> &'static str {
    match kind {
        ConflictKind::Field => "Changed on both sides",
        ConflictKind::DeleteEdit => "Deleted, and also edited",
        ConflictKind::DeletedParent => "Put under a deleted parent",
        ConflictKind::Cycle => "Put under each other",
        ConflictKind::StartupCamera => "Its camera was deleted",
        ConflictKind::Incompatible => "Not valid together",
    }
}

/// Shows the first problem. A damaged file can have a million.
fn message(ui: &mut Ui, title: &str, problems: &Problems) {
    let first = problems.iter().find(|problem| problem.is_error()).or(problems.first());
    let place = first.and_then(|problem| problem.place.as_ref()).map(|place| format!("line {}: ", place.line()));
    let cause = first.map(|problem| printable(&problem.message)).unwrap_or_default();
    let text = format!("{title}: {}{cause}", place.unwrap_or_default());
    Frame::NONE.inner_margin(Margin::symmetric(size::GAP as i8, 2)).show(ui, |ui| {
        ui.add(Label::new(RichText::new(text).color(color::ERROR)).wrap());
    });
}
