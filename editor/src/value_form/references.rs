//! The controls for a reference to an entity, and for the path of a file.

use egui::{Id, Ui};
use jarvig_core::internal::json::Json;
use jarvig_core::{EntityLink, EntityRef, EntityUuid};

use super::{Request, Row, ValueForm};
use crate::search::{self, has_words, words_of};
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{MIXED, Picker, PickerRow, picker_box, row_button};

fn none_row() -> PickerRow {
    PickerRow::new((icon::PROHIBIT, color::TEXT_FAINT), "None")
}

impl ValueForm<'_> {
    pub(super) fn link(&mut self, ui: &mut Ui, row: &Row) {
        let scene = self.state.scene();
        let link = EntityLink::from_json(row.values[0]).filter(|_| !self.differs(row, |value| value));
        let target = link.and_then(|link| scene.entity(link));
        let eyedropper = self.state.eyedropper().map(|it| &it.field);
        let is_picking = eyedropper.is_some_and(|it| it.type_name == self.type_name && it.place == row.place);
        let plain = |text: &str| PickerRow { label: text.to_owned(), ..PickerRow::default() };
        let (shown, tint) = match (link.map(EntityLink::uuid), target) {
            _ if is_picking => (plain("Click an entity…"), color::ACCENT),
            (_, Some(target)) => (PickerRow::new(kinds::of_entity(target), target.name()), color::TEXT),
            (Some(Some(_)), None) => (PickerRow::new((icon::WARNING, color::WARNING), "Missing"), color::WARNING),
            (Some(None), None) => (plain("None"), color::TEXT_WEAK),
            (None, None) => (plain(MIXED), color::TEXT),
        };

        ui.spacing_mut().item_spacing.x = 1.0;
        let mut button = picker_box(ui, &row.name, &shown, tint, ui.available_width() - 3.0 * (size::ROW_BUTTON + 1.0));
        if let (Some(uuid), None) = (link.and_then(EntityLink::uuid), target) {
            button = button.on_hover_text(format!("The entity {uuid} is not in the level"));
        }
        let find = |query: &str| {
            let found = search::entities(scene, query).map(|entity| Some(entity.uuid()));
            query.is_empty().then_some(None).into_iter().chain(found).collect()
        };
        let describe =
            |uuid: &Option<EntityUuid>| uuid.and_then(|it| scene.entity(it)).map_or_else(none_row, entity_row);
        let version = Id::new(scene.hierarchy_stamp());
        let picker = Picker { search: "Find an Entity", version, find: &find, describe: &describe, footer: None };
        if let Some(chosen) = picker.show(ui, &button) {
            self.set(row, chosen.map_or(EntityLink::NONE, EntityLink::from).to_json());
        }

        if row_button(ui, icon::EYEDROPPER, &format!("Pick {} by a Click", row.name), true).clicked() {
            (self.send)(Request::Eyedropper { label: &row.name, place: &row.place });
        }
        if row_button(ui, icon::ARROW_SQUARE_OUT, &format!("Go to {}", row.name), target.is_some()).clicked()
            && let Some(target) = target
        {
            (self.send)(Request::GoTo(target.uuid()));
        }
        if row_button(ui, icon::X, &format!("Clear {}", row.name), link != Some(EntityLink::NONE)).clicked() {
            self.set(row, EntityLink::NONE.to_json());
        }
    }

    pub(super) fn asset(&mut self, ui: &mut Ui, row: &Row) {
        self.text(ui, row, ui.available_width() - size::ROW_BUTTON - size::GAP_SMALL);
        let button = row_button(ui, icon::FOLDER_OPEN, &format!("Choose {}", row.name), true);
        let paths = &self.state.asset_paths;
        let find = |query: &str| {
            let words = words_of(query);
            let fits = |path: &String| {
                row.present_type().is_some_and(|it| it.first_error(&Json::String(path.clone())).is_none())
            };
            let found = paths.iter().filter(|path| has_words(path, &words) && fits(path)).cloned();
            query.is_empty().then(String::new).into_iter().chain(found).collect()
        };
        let describe = |path: &String| {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let file = PickerRow { aside: folder.to_owned(), ..PickerRow::new((icon::FILE, color::TEXT_WEAK), name) };
            if path.is_empty() { none_row() } else { file }
        };
        let version = Id::new((self.state.content_stamp(), paths.len()));
        let picker =
            Picker { search: "Find a File in Content", version, find: &find, describe: &describe, footer: None };
        if let Some(path) = picker.show(ui, &button) {
            self.set(row, Json::String(path));
        }
    }
}

fn entity_row(entity: EntityRef) -> PickerRow {
    let aside = entity.parent().map(|parent| format!("in {}", parent.name())).unwrap_or_default();
    PickerRow { aside, ..PickerRow::new(kinds::of_entity(entity), entity.name()) }
}
