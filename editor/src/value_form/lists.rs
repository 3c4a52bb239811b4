//! The rows of a list, and adding, removing and reordering its items. A long list is shown a page at a time.

use std::ops::Range;

use egui::{Align, CursorIcon, DragAndDrop, Id, Layout, Response, Sense, Ui, UiBuilder};
use jarvig_core::internal::game_types::ValueType;
use jarvig_core::internal::json::Json;

use super::structure::faint;
use super::{Request, Row, ValueForm};
use crate::state::Step;
use crate::text::{count, grouped};
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, NumberField, indented, menu_item, property_row, row_button};

const ITEMS_PER_PAGE: usize = 20;

/// The payload while an item is dragged by its label.
struct DraggedItem {
    list: Id,
    index: usize,
}

/// How many items all the components have.
fn shared_length(list: &Row) -> usize {
    list.values.iter().map(|value| value.items().len()).min().unwrap_or(0)
}

impl ValueForm<'_> {
    pub(super) fn list(&mut self, ui: &mut Ui, row: &Row, item_type: Option<ValueType>) {
        let length = shared_length(row);
        // Open lists inside lists would multiply the rows.
        let mut above = std::iter::successors(Some(row), |row| row.parent.as_ref().map(|&(parent, _)| parent));
        let is_in_list = above.any(|row| matches!(row.parent, Some((_, Step::Index(_)))));
        let is_open = self.folding_line(ui, row, !is_in_list, |form, ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if row_button(ui, icon::PLUS, &format!("Add to {}", row.name), true).clicked() {
                    form.add_item(ui, row, item_type);
                }
                let items = count(length, "item", "items");
                let text = if form.differs(row, |it| it.items().len()) { format!("{items} or more") } else { items };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| faint(ui, &text));
            });
        });
        if is_open && length > 0 {
            indented(ui, |ui| {
                for index in self.page(ui, row, length, ITEMS_PER_PAGE) {
                    let values = row.values.iter().map(|value| &value.items()[index]).collect();
                    let item = row.child(Step::Index(index), index.to_string(), item_type, values);
                    ui.push_id(index, |ui| self.row(ui, &item));
                }
            });
        }
    }

    /// The parts to show. If they are not all, it adds a row that turns the page.
    pub(super) fn page(&self, ui: &mut Ui, row: &Row, total: usize, per_page: usize) -> Range<usize> {
        if total <= per_page {
            return 0..total;
        }
        let id = self.memory_id(row, "shown");
        let first = ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0).min(total - 1) / per_page * per_page;
        let shown = first..total.min(first + per_page);
        property_row(ui, "Page", |ui| {
            let pages = total.div_ceil(per_page);
            let mut page = first / per_page;
            if row_button(ui, icon::CARET_LEFT, &format!("Previous Page of {}", row.name), page > 0).clicked() {
                page -= 1;
            }
            let label = format!("Page of {}", row.name);
            let unit = format!("of {}", grouped(pages as u64));
            let width = (ui.available_width() - size::ROW_BUTTON - size::GAP_SMALL).max(1.0);
            let plain = NumberField::new(&label, page as f64 + 1.0);
            let field = NumberField { unit: &unit, range: 1.0..=pages as f64, is_integer: true, ..plain };
            if let Some(entered) = field.show(ui, width) {
                page = entered.value as usize - 1;
            }
            if row_button(ui, icon::CARET_RIGHT, &format!("Next Page of {}", row.name), page + 1 < pages).clicked() {
                page += 1;
            }
            if page != first / per_page {
                ui.data_mut(|data| data.insert_temp(id, page * per_page));
            }
        });
        shown
    }

    /// The buttons at the end of an item's label, and dragging it by that label.
    pub(super) fn item_controls(&mut self, ui: &mut Ui, label: &Response, list: &Row, index: usize) {
        let id = self.memory_id(list, "list");
        label.interact(Sense::DRAG).dnd_set_drag_payload(DraggedItem { list: id, index });
        let line = label.rect.with_max_x(ui.max_rect().right()).expand2(ui.spacing().item_spacing / 2.0);
        if let Some(dragged) = DragAndDrop::payload::<DraggedItem>(ui.ctx()).filter(|it| it.list == id) {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            if ui.rect_contains_pointer(line) && dragged.index != index {
                let edge = if index < dragged.index { line.top() } else { line.bottom() };
                ui.painter().hline(line.x_range(), edge, (size::OUTLINE, color::ACCENT));
                if ui.input(|input| input.pointer.any_released()) {
                    DragAndDrop::clear_payload(ui.ctx());
                    self.move_item(ui, list, dragged.index, index);
                }
            }
        }

        let end = UiBuilder::new().max_rect(label.rect.with_max_x(label.rect.right() - 2.0));
        let ui = &mut ui.new_child(end.layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().item_spacing.x = 0.0;
        let name = format!("{} {index}", list.name);
        if row_button(ui, icon::TRASH, &format!("Remove {name}"), true).clicked() {
            self.change_items(list, format!("Remove {name}"), index, &|items| drop(items.remove(index)));
        }
        // A longer number takes their room, and the menu has them too.
        if index < 1000 {
            if row_button(ui, icon::ARROW_DOWN, &format!("Move {name} Down"), index + 1 < shared_length(list)).clicked()
            {
                self.move_item(ui, list, index, index + 1);
            }
            if row_button(ui, icon::ARROW_UP, &format!("Move {name} Up"), index > 0).clicked() {
                self.move_item(ui, list, index, index - 1);
            }
        }
    }

    pub(super) fn item_menu(&mut self, ui: &mut Ui, list: &Row, index: usize) {
        if menu_item(ui, &ActionInfo::new(icon::COPY_SIMPLE, "Duplicate Item"), false).clicked() {
            let label = format!("Duplicate {} {index}", list.name);
            self.change_items(list, label, index, &|items| items.insert(index, items[index].clone()));
        }
        let last = shared_length(list) - 1;
        let moves = [
            (icon::ARROW_LINE_UP, "Move to Top", 0),
            (icon::ARROW_UP, "Move Up", index.saturating_sub(1)),
            (icon::ARROW_DOWN, "Move Down", last.min(index + 1)),
            (icon::ARROW_LINE_DOWN, "Move to Bottom", last),
        ];
        for (icon, label, to) in moves {
            if ui.add_enabled(to != index, |ui: &mut Ui| menu_item(ui, &ActionInfo::new(icon, label), false)).clicked()
            {
                self.move_item(ui, list, index, to);
            }
        }
    }

    /// With no description, a new item is a copy of the last.
    fn add_item(&mut self, ui: &Ui, list: &Row, item_type: Option<ValueType>) {
        let new = |own: &Json| {
            let Json::Array(items) = own else { return None };
            let item = item_type.map(ValueType::blank).or_else(|| items.last().cloned()).unwrap_or(Json::Null);
            Some(Json::Array(items.iter().cloned().chain([item]).collect()))
        };
        let label = format!("Add to {}", list.name);
        (self.send)(Request::Change { label, place: &list.place, dragged: false, new: &new });

        let index = shared_length(list);
        let item = list.child(Step::Index(index), String::new(), item_type, Vec::new());
        ui.data_mut(|data| {
            data.insert_temp(self.memory_id(list, "shown"), index);
            data.insert_temp(self.memory_id(list, "open"), true);
            data.insert_temp(self.memory_id(&item, "open"), true);
        });
    }

    fn move_item(&mut self, ui: &Ui, list: &Row, from: usize, to: usize) {
        self.change_items(list, format!("Reorder {}", list.name), from.max(to), &|items| {
            let item = items.remove(from);
            items.insert(to, item);
        });
        ui.data_mut(|data| data.insert_temp(self.memory_id(list, "shown"), to));
    }

    /// Changes each list that has an item at `index`.
    fn change_items(&mut self, list: &Row, label: String, index: usize, change: &dyn Fn(&mut Vec<Json>)) {
        let new = |own: &Json| {
            let mut items = Some(own.items()).filter(|items| index < items.len())?.to_vec();
            change(&mut items);
            Some(Json::Array(items))
        };
        (self.send)(Request::Change { label, place: &list.place, dragged: false, new: &new });
    }
}
