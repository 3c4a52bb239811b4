//! A list that drops down from a button, and is searched by typing. Only the rows in view are drawn.

use std::sync::Arc;

use egui::{
    Align2, Area, Color32, Frame, Id, Key, Modifiers, Order, Response, ScrollArea, Sense, Ui, WidgetInfo, WidgetType,
    pos2, vec2,
};

use super::fields::explain;
use super::{heading, list_area, list_row, paint_icon, paint_icon_and_text, paint_text, search_field};
use crate::theme::{color, icon, size};

/// A longer list scrolls.
const MAX_ROWS: usize = 18;

#[derive(Default)]
pub struct PickerRow {
    /// A row with no icon is a heading, and cannot be chosen.
    pub mark: Option<(&'static str, Color32)>,
    pub label: String,
    /// Faint text after the label.
    pub aside: String,
    /// The tooltip's text, and the name in the file.
    pub about: Option<(String, String)>,
}

impl PickerRow {
    pub fn new(mark: (&'static str, Color32), label: impl Into<String>) -> Self {
        Self { mark: Some(mark), label: label.into(), ..Self::default() }
    }
}

pub struct Picker<'a, T> {
    /// The search field's label.
    pub search: &'a str,
    /// Changes whenever `find` may give another answer to the same query.
    pub version: Id,
    pub find: &'a dyn Fn(&str) -> Vec<T>,
    pub describe: &'a dyn Fn(&T) -> PickerRow,
    /// An item that stays in view below the list.
    pub footer: Option<T>,
}

/// What an open picker keeps between frames.
#[derive(Clone)]
struct Search<T> {
    query: String,
    found: Arc<[T]>,
    /// The query and the version that `found` is for.
    found_for: Option<Id>,
    highlighted: Option<usize>,
    offset: f32,
    /// The egui pass in which it was last shown. It closes if its button goes out of sight.
    pass: u64,
}

impl<T: Clone + Send + Sync + 'static> Picker<'_, T> {
    /// Opens when `button` is clicked. Returns the item that was chosen.
    pub fn show(&self, ui: &Ui, button: &Response) -> Option<T> {
        let id = button.id.with("picker");
        let pass = ui.ctx().cumulative_pass_nr();
        let open = ui.data(|data| data.get_temp::<Search<T>>(id)).filter(|search| search.pass + 1 >= pass);
        ui.data_mut(|data| data.remove::<Search<T>>(id));
        let mut search = match (open, button.clicked()) {
            (Some(search), false) => Search { pass, ..search },
            (None, true) => {
                Search { query: String::new(), found: [].into(), found_for: None, highlighted: None, offset: 0.0, pass }
            }
            _ => return None,
        };

        // The side is chosen for a full list, so that the picker does not jump while the user types.
        let screen = ui.ctx().screen_rect();
        let below = screen.bottom() - button.rect.bottom();
        let above = button.rect.top() - screen.top();
        let right = ui.max_rect().right();
        let around_list = 4.0 * size::BUTTON;
        let (pivot, at, room) = match below >= above.min(MAX_ROWS as f32 * size::ROW + around_list) {
            true => (Align2::RIGHT_TOP, pos2(right, button.rect.bottom() + 2.0), below),
            false => (Align2::RIGHT_BOTTOM, pos2(right, button.rect.top() - 2.0), above),
        };
        let max_rows = (((room - around_list) / size::ROW) as usize).clamp(3, MAX_ROWS);
        let escaped = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        let shown =
            Area::new(id).order(Order::Foreground).pivot(pivot).fixed_pos(at).show(ui.ctx(), |ui| {
                Frame::menu(ui.style()).show(ui, |ui| self.contents(ui, &mut search, max_rows)).inner
            });
        let is_left = escaped || (button.clicked_elsewhere() && shown.response.clicked_elsewhere());
        if shown.inner.is_none() && !is_left {
            ui.data_mut(|data| data.insert_temp(id, search));
        } else {
            ui.memory_mut(|memory| memory.surrender_focus(search_id(id)));
        }
        shown.inner
    }

    fn contents(&self, ui: &mut Ui, search: &mut Search<T>, max_rows: usize) -> Option<T> {
        let width = size::PICKER - 2.0 * size::GAP;
        ui.set_width(width);
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let field = search_id(ui.layer_id().id);
        ui.memory_mut(|memory| memory.request_focus(field));
        search_field(ui, field, width, self.search, &mut search.query);

        let can_choose = |found: &[T], index: usize| (self.describe)(&found[index]).mark.is_some();
        let wanted = Some(self.version.with(&search.query));
        if search.found_for != wanted {
            search.found_for = wanted;
            search.found = (self.find)(search.query.trim()).into();
            let first = (0..search.found.len()).find(|&index| can_choose(&search.found, index));
            search.highlighted = first.filter(|_| !search.query.trim().is_empty());
        }
        let found = search.found.clone();
        let height = found.len().min(max_rows) as f32 * size::ROW;
        let mut area = ScrollArea::vertical().min_scrolled_height(0.0);
        let next = match search.highlighted {
            Some(from) if up => (0..from).rfind(|&index| can_choose(&found, index)),
            from if down => (from.map_or(0, |from| from + 1)..found.len()).find(|&index| can_choose(&found, index)),
            _ => None,
        };
        if let Some(next) = next {
            search.highlighted = Some(next);
            let top = next as f32 * size::ROW;
            area = area.vertical_scroll_offset(search.offset.clamp(top + size::ROW - height, top));
        }

        let mut chosen = search.highlighted.filter(|_| enter).map(|index| found[index].clone());
        if found.is_empty() {
            ui.vertical_centered(|ui| ui.colored_label(color::TEXT_WEAK, "Nothing matches"));
        } else {
            ui.allocate_ui(vec2(width, height), |ui| {
                let shown = list_area(ui, area.id_salt(wanted), found.len(), |ui, range| {
                    for index in range {
                        if self.row(ui, ui.id().with(index), &found[index], search.highlighted == Some(index)) {
                            chosen = Some(found[index].clone());
                        }
                    }
                });
                search.offset = shown.state.offset.y;
            });
        }
        if let Some(footer) = &self.footer {
            ui.separator();
            if self.row(ui, ui.id().with("footer"), footer, false) {
                chosen = Some(footer.clone());
            }
        }
        chosen
    }

    /// Returns whether it was clicked.
    fn row(&self, ui: &mut Ui, id: Id, item: &T, highlighted: bool) -> bool {
        let PickerRow { mark, label, aside, about } = (self.describe)(item);
        let Some(mark) = mark else {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
            heading(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect.translate(vec2(0.0, -2.0)))), &label);
            return false;
        };
        let mut row = list_row(ui, id, size::ROW, &label, highlighted, Sense::CLICK);
        let rest = paint_icon_and_text(ui, row.rect, mark, &label, color::TEXT);
        paint_text(ui, rest, &aside, color::TEXT_FAINT);
        if let Some((doc, name)) = about {
            row = row.on_hover_ui(|ui| explain(ui, &label, &doc, &name));
        }
        row.clicked()
    }
}

fn search_id(picker: Id) -> Id {
    picker.with("search")
}

/// A box that shows what is chosen, and that a [`Picker`] can open from.
pub fn picker_box(ui: &mut Ui, label: &str, chosen: &PickerRow, tint: Color32, width: f32) -> Response {
    let (_, rect) = ui.allocate_space(vec2(width.max(size::ROW), size::ROW));
    let response = ui.interact(rect, ui.id().with("picker box"), Sense::click());
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(chosen.label.clone()),
        ..WidgetInfo::labeled(WidgetType::ComboBox, ui.is_enabled(), label)
    });
    ui.painter().rect_filled(rect, size::RADIUS, ui.style().interact(&response).weak_bg_fill);
    let (text, caret) = rect.split_left_right_at_x(rect.right() - size::ROW);
    paint_icon(ui, caret.center(), icon::CARET_DOWN, color::TEXT_WEAK);
    match chosen.mark {
        Some(mark) => paint_icon_and_text(ui, text, mark, &chosen.label, tint),
        None => paint_text(ui, text.with_min_x(text.left() + size::GAP), &chosen.label, tint),
    };
    response
}
