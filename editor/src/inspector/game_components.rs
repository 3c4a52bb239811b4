//! One section for each game component that all the inspected entities have.

use egui::Ui;
use foldhash::HashMap;
use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::TypeSpec;
use jarvig_core::internal::json::Json;
use jarvig_core::{Edit, EntityUuid};

use super::components::{for_all, options_menu};
use super::form::MAX_COMPARED;
use super::{EditRequest, Inspected, instance};
use crate::action::{Action, ViewportAction};
use crate::commands::menus;
use crate::state::{EditorState, GameField, NewValue, ValuePlace};
use crate::theme::{color, icon, kinds};
use crate::value_form::{Request, ValueForm, reset_to};
use crate::widgets::{ActionInfo, explain, menu_item, note, section, section_header};

const UNDESCRIBED: &str = "This type is not in Config/Components.jarvigtypes. Its values are kept, and not checked.";

pub struct GameSection {
    pub type_name: String,
    pub title: String,
    /// Each compared component, with its defaults filled in. That is too slow to do for a long list in every frame.
    completed: Vec<(GameData, Json)>,
    /// The content stamp at which they were completed. It changes when the types do.
    content_stamp: u64,
}

/// What a section asks for besides edits.
enum Wish {
    Eyedropper(GameField, String),
    GoTo(EntityUuid),
    Warn(String),
}

/// The components that were changed in this frame. A field that loses the focus and a click can both make a change, and
/// the second must not undo the first.
type Changed = HashMap<EntityUuid, GameData>;

impl GameSection {
    pub fn new(type_name: &str, title: String) -> Self {
        Self { type_name: type_name.to_owned(), title, completed: Vec::new(), content_stamp: 0 }
    }

    pub fn sync(&mut self, state: &EditorState, entities: &[EntityUuid]) {
        let spec = state.component_types().get(&self.type_name);
        let compared = entities.iter().take(if entities.len() <= MAX_COMPARED { MAX_COMPARED } else { 1 });
        let current = compared.filter_map(|&uuid| state.scene().entity(uuid)?.game_data(&self.type_name));
        if self.content_stamp != state.content_stamp() {
            self.content_stamp = state.content_stamp();
            self.completed.clear();
        }
        let mut earlier = std::mem::take(&mut self.completed).into_iter();
        self.completed.extend(current.map(|data| match earlier.next() {
            Some((same, completed)) if same == data => (data, completed),
            _ => {
                let completed = spec.map_or_else(|| data.json().clone(), |it| it.value_type().completed(data.json()));
                (data, completed)
            }
        }));
    }

    pub fn show(&self, ui: &mut Ui, state: &mut EditorState, inspected: &Inspected, requests: &mut Vec<EditRequest>) {
        let spec = state.component_types().get(&self.type_name);
        let mut chosen = None;
        let mut wish = None;
        let menu = |ui: &mut Ui| {
            chosen = self.menu(ui, state, inspected, spec);
            instance::mark_added(ui, state, &self.type_name);
        };
        let mark = if spec.is_some() { kinds::GAME } else { (icon::QUESTION, color::WARNING) };
        let header = match self.completed.first() {
            Some((_, primary)) if !primary.members().is_empty() => {
                section(ui, mark, &self.title, menu, |ui| wish = self.form(ui, state, inspected, requests))
            }
            _ => section_header(ui, (icon::TAG, mark.1), &self.title, menu),
        };
        header.on_hover_ui(|ui| explain(ui, &self.title, spec.map_or(UNDESCRIBED, |it| &it.root.doc), &self.type_name));
        requests.extend(chosen);

        match wish {
            Some(Wish::Eyedropper(field, _)) if state.eyedropper().is_some_and(|it| it.field == field) => {
                state.put_eyedropper_away();
            }
            Some(Wish::Eyedropper(field, label)) => state.take_eyedropper(field, label),
            Some(Wish::GoTo(target)) => {
                state.select_if_present(target);
                state.request(Action::Viewport(ViewportAction::FrameSelection));
            }
            Some(Wish::Warn(cause)) => state.warn(cause),
            None => {}
        }
    }

    fn form(
        &self,
        ui: &mut Ui,
        state: &EditorState,
        inspected: &Inspected,
        requests: &mut Vec<EditRequest>,
    ) -> Option<Wish> {
        let type_name = &self.type_name;
        let spec = state.component_types().get(type_name);
        if spec.is_none() {
            note(ui, UNDESCRIBED, color::TEXT_WEAK);
        }
        let mut wish = None;
        let mut changed = Changed::default();
        let mut send = |request: Request| match request {
            Request::Change { label, place, dragged, new } => {
                match self.edits(state, inspected, &mut changed, place, new) {
                    Ok(edits) if edits.is_empty() => {}
                    Ok(edits) => requests.push(EditRequest { label, edits, dragged }),
                    Err(cause) => wish = Some(Wish::Warn(format!("{} is unchanged: {cause}", self.title))),
                }
            }
            Request::Eyedropper { label, place } => {
                let field = GameField { type_name: type_name.clone(), place: place.clone() };
                wish = Some(Wish::Eyedropper(field, label.to_owned()));
            }
            Request::GoTo(target) => wish = Some(Wish::GoTo(target)),
        };
        let complete = inspected.entities.len() <= MAX_COMPARED;
        let values: Vec<&Json> = self.completed.iter().map(|(_, completed)| completed).collect();
        ValueForm { state, type_name, spec, complete, is_in_level: true, send: &mut send }.show(ui, &values);
        wish
    }

    fn edits(
        &self,
        state: &EditorState,
        inspected: &Inspected,
        changed: &mut Changed,
        place: &ValuePlace,
        new: NewValue,
    ) -> Result<Vec<Edit>, String> {
        let spec = state.component_types().get(&self.type_name);
        let mut made = Vec::new();
        for &uuid in &inspected.entities {
            let own = changed.get(&uuid).cloned().or_else(|| state.scene().entity(uuid)?.game_data(&self.type_name));
            let Some(own) = own else { continue };
            made.extend(place.changed(spec, &own, new)?.map(|data| (uuid, data)));
        }
        changed.extend(made.iter().cloned());
        Ok(made.into_iter().map(|(uuid, data)| Edit::SetComponent(uuid, data.into())).collect())
    }

    fn menu(
        &self,
        ui: &mut Ui,
        state: &EditorState,
        inspected: &Inspected,
        spec: Option<&TypeSpec>,
    ) -> Option<EditRequest> {
        options_menu(ui, &self.title, |ui| {
            let mut item = |icon, verb: &str| {
                let label = format!("{verb} {}", self.title);
                menu_item(ui, &ActionInfo::new(icon, label.clone()), false).clicked().then_some(label)
            };
            let mut request = None;
            if let Some(spec) = spec.filter(|spec| !spec.root.fields.is_empty())
                && let Some(label) = item(icon::ARROW_COUNTER_CLOCKWISE, "Reset")
            {
                let default = spec.default_component();
                request = Some(for_all(state, inspected, label, |entity| {
                    let fields = reset_to(default.json(), spec.value_type(), entity.game_data(spec.name())?.json());
                    Some(Edit::SetComponent(entity.uuid(), GameData::from_fields(spec.name(), fields).ok()?.into()))
                }));
            }
            if let Some(label) = item(icon::TRASH, "Remove") {
                let remove = |uuid| [Edit::RemoveGameComponent(uuid, self.type_name.clone())];
                request = Some(for_all(state, inspected, label, |entity| remove(entity.uuid())));
            }
            ui.separator();
            menus::item(ui, state, Action::EditComponentType(self.type_name.clone()));
            request
        })
    }
}
