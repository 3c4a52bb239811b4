//! One section for each component, and the button that adds another.

use egui::{Button, Frame, Margin, Ui, WidgetType, vec2};
use jarvig_core::component::{Component, ComponentKind, Transform};
use jarvig_core::{Edit, EntityRef};

use super::form::Form;
use super::numbers::FormState;
use super::{EditRequest, Inspected};
use crate::state::EditorState;
use crate::terrain;
use crate::text::title;
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{ActionInfo, TextFieldState, labelled, menu_item, property_row, section, text_field, with_icon};

pub fn show(
    ui: &mut Ui,
    state: &mut EditorState,
    inspected: &Inspected,
    memory: &mut FormState,
    requests: &mut Vec<EditRequest>,
) {
    for &kind in &inspected.kinds {
        if kind == ComponentKind::Terrain {
            terrain::panel::brush_section(ui, state);
        }
        let mut chosen = None;
        section(
            ui,
            kinds::of_component(kind),
            &title(kind.name()),
            |ui| chosen = component_menu(ui, state, inspected, kind),
            |ui| {
                if kind == ComponentKind::WorldSettings {
                    level_name(ui, state, requests);
                }
                if kind == ComponentKind::Terrain && inspected.entities.len() == 1 {
                    terrain_size(ui, state, inspected, requests);
                }
                Form::show(ui, state, &inspected.entities, kind, memory, requests);
            },
        );
        if let Some(request) = chosen {
            requests.push(request);
        }
    }
    Frame::NONE.inner_margin(Margin::symmetric(size::GAP as i8, size::GAP_SMALL as i8)).show(ui, |ui| {
        ui.vertical_centered_justified(|ui| {
            if let Some(request) = add_menu(ui, state, inspected) {
                requests.push(request);
            }
        });
    });
}

fn level_name(ui: &mut Ui, state: &EditorState, requests: &mut Vec<EditRequest>) {
    property_row(ui, "Level Name", |ui| {
        let id = ui.id().with("level name");
        let rect = ui.max_rect();
        if let TextFieldState::Changed(name) = text_field(ui, id, rect, "Level Name", state.scene().name(), "") {
            requests.push(EditRequest {
                label: "Rename Level".to_owned(),
                edits: vec![Edit::RenameLevel(name)],
                dragged: false,
            });
        }
    });
}

fn terrain_size(ui: &mut Ui, state: &EditorState, inspected: &Inspected, requests: &mut Vec<EditRequest>) {
    if let Some(entity) = state.scene().entity(inspected.entities[0])
        && let Some(terrain) = entity.get()
        && let Some((resized, dragged)) = terrain::panel::size_rows(ui, terrain)
    {
        let edits = vec![Edit::SetComponent(entity.uuid(), resized.into())];
        requests.push(EditRequest { label: "Resize Terrain".to_owned(), edits, dragged });
    }
}

/// One request with the edits for every inspected entity.
fn for_all<E: IntoIterator<Item = Edit>>(
    state: &EditorState,
    inspected: &Inspected,
    label: String,
    edits: impl FnMut(EntityRef) -> E,
) -> EditRequest {
    let entities = inspected.entities.iter().filter_map(|&uuid| state.scene().entity(uuid));
    EditRequest { label, edits: entities.flat_map(edits).collect(), dragged: false }
}

fn component_menu(ui: &mut Ui, state: &EditorState, inspected: &Inspected, kind: ComponentKind) -> Option<EditRequest> {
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
        let reset = item(icon::ARROW_COUNTER_CLOCKWISE, "Reset");
        let remove = item(icon::TRASH, "Remove");
        match (reset, remove) {
            (Some(label), _) => {
                Some(for_all(state, inspected, label, |it| [Edit::SetComponent(it.uuid(), Component::new(kind))]))
            }
            (_, Some(label)) => Some(for_all(state, inspected, label, |it| [Edit::RemoveComponent(it.uuid(), kind)])),
            (None, None) => None,
        }
    });
    labelled(menu.response, WidgetType::Button, &format!("{name} Options"));
    menu.inner.flatten()
}

fn add_menu(ui: &mut Ui, state: &EditorState, inspected: &Inspected) -> Option<EditRequest> {
    const LABEL: &str = "Add Component";
    let mut request = None;
    let button = Button::new(with_icon(icon::PLUS, color::TEXT, LABEL)).min_size(vec2(0.0, size::DIALOG_BUTTON));
    let menu = egui::menu::menu_custom_button(ui, button, |ui| {
        ui.set_min_width(size::MENU_WIDTH);
        let can_add = |kind: &&ComponentKind| **kind != ComponentKind::WorldSettings && !inspected.kinds.contains(kind);
        for &kind in ComponentKind::ALL.iter().filter(can_add) {
            let name = title(kind.name());
            if menu_item(ui, &ActionInfo::new(kinds::of_component(kind).0, name.clone()), false).clicked() {
                request = Some(for_all(state, inspected, format!("Add {name}"), |entity| {
                    let mut wanted = vec![Transform::default().into(), Component::new(kind)];
                    wanted.dedup();
                    wanted.retain(|component| !entity.has(component.kind()));
                    let uuid = entity.uuid();
                    wanted.into_iter().map(move |component| Edit::AddComponent(uuid, component))
                }));
            }
        }
    });
    labelled(menu.response, WidgetType::Button, LABEL);
    request
}
