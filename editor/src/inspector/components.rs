//! One section for each component, and the button that adds another.

use egui::{Button, Frame, Margin, Ui, WidgetType, vec2};
use jarvig_core::component::{Component, ComponentKind, Transform};
use jarvig_core::{Edit, EntityRef};

use super::form::Form;
use super::numbers::Memory;
use super::{Request, Subject};
use crate::state::EditorState;
use crate::terrain;
use crate::text::title;
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{ActionInfo, Typed, labelled, menu_item, property_row, section, text_field, with_icon};

pub fn show(ui: &mut Ui, state: &mut EditorState, subject: &Subject, memory: &mut Memory, requests: &mut Vec<Request>) {
    for &kind in &subject.kinds {
        if kind == ComponentKind::Terrain {
            terrain::panel::brush_section(ui, state);
        }
        let mut chosen = None;
        section(
            ui,
            kinds::of_component(kind),
            &title(kind.name()),
            |ui| chosen = component_menu(ui, state, subject, kind),
            |ui| {
                if kind == ComponentKind::WorldSettings {
                    level_name(ui, state, requests);
                }
                if kind == ComponentKind::Terrain && subject.entities.len() == 1 {
                    terrain_size(ui, state, subject, requests);
                }
                Form::show(ui, state, &subject.entities, kind, memory, requests);
            },
        );
        requests.extend(chosen);
    }
    Frame::NONE.inner_margin(Margin::symmetric(size::GAP as i8, size::GAP_SMALL as i8)).show(ui, |ui| {
        ui.vertical_centered_justified(|ui| requests.extend(add_menu(ui, state, subject)));
    });
}

fn level_name(ui: &mut Ui, state: &EditorState, requests: &mut Vec<Request>) {
    property_row(ui, "Level Name", |ui| {
        let (id, rect) = (ui.id().with("level name"), ui.max_rect());
        if let Typed::Changed(name) = text_field(ui, id, rect, "Level Name", state.scene().name(), "") {
            requests.push(Request {
                label: "Rename Level".to_owned(),
                edits: vec![Edit::RenameLevel(name)],
                dragged: false,
            });
        }
    });
}

fn terrain_size(ui: &mut Ui, state: &EditorState, subject: &Subject, requests: &mut Vec<Request>) {
    if let Some(entity) = state.scene().entity(subject.entities[0])
        && let Some(terrain) = entity.get()
        && let Some((resized, dragged)) = terrain::panel::size_rows(ui, terrain)
    {
        let edits = vec![Edit::SetComponent(entity.uuid(), resized.into())];
        requests.push(Request { label: "Resize Terrain".to_owned(), edits, dragged });
    }
}

fn for_all<E: IntoIterator<Item = Edit>>(
    state: &EditorState,
    subject: &Subject,
    label: String,
    edits: impl FnMut(EntityRef) -> E,
) -> Option<Request> {
    let entities = subject.entities.iter().filter_map(|&uuid| state.scene().entity(uuid));
    Some(Request { label, edits: entities.flat_map(edits).collect(), dragged: false })
}

fn component_menu(ui: &mut Ui, state: &EditorState, subject: &Subject, kind: ComponentKind) -> Option<Request> {
    if kind == ComponentKind::WorldSettings {
        return None;
    }
    let name = title(kind.name());
    ui.spacing_mut().button_padding.x = size::GAP_SMALL;
    let button = Button::new(egui::RichText::new(icon::DOTS_THREE_VERTICAL).size(size::ICON)).frame(false);
    let menu = egui::menu::menu_custom_button(ui, button.min_size(vec2(size::ICON, size::ROW)), |ui| {
        let mut item = |icon, verb: &str| {
            let label = format!("{verb} {name}");
            menu_item(ui, &ActionInfo::new(icon, label.clone()), false).clicked().then_some(label)
        };
        let (reset, remove) = (item(icon::ARROW_COUNTER_CLOCKWISE, "Reset"), item(icon::TRASH, "Remove"));
        match (reset, remove) {
            (Some(label), _) => {
                for_all(state, subject, label, |it| [Edit::SetComponent(it.uuid(), Component::new(kind))])
            }
            (_, Some(label)) => for_all(state, subject, label, |it| [Edit::RemoveComponent(it.uuid(), kind)]),
            (None, None) => None,
        }
    });
    labelled(menu.response, WidgetType::Button, &format!("{name} Options"));
    menu.inner.flatten()
}

fn add_menu(ui: &mut Ui, state: &EditorState, subject: &Subject) -> Option<Request> {
    const LABEL: &str = "Add Component";
    let mut request = None;
    let button = Button::new(with_icon(icon::PLUS, color::TEXT, LABEL)).min_size(vec2(0.0, size::DIALOG_BUTTON));
    let menu = egui::menu::menu_custom_button(ui, button, |ui| {
        ui.set_min_width(size::MENU_WIDTH);
        let can_add = |kind: &&ComponentKind| **kind != ComponentKind::WorldSettings && !subject.kinds.contains(kind);
        for &kind in ComponentKind::ALL.iter().filter(can_add) {
            let name = title(kind.name());
            if menu_item(ui, &ActionInfo::new(kinds::of_component(kind).0, name.clone()), false).clicked() {
                request = for_all(state, subject, format!("Add {name}"), |entity| {
                    let mut wanted = vec![Transform::default().into(), Component::new(kind)];
                    wanted.dedup();
                    wanted.retain(|component| !entity.has(component.kind()));
                    let uuid = entity.uuid();
                    wanted.into_iter().map(move |component| Edit::AddComponent(uuid, component))
                });
            }
        }
    });
    labelled(menu.response, WidgetType::Button, LABEL);
    request
}
