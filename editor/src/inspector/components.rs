//! One section for each component, and the button that adds another.

use egui::{Button, Frame, Label, Margin, Ui, WidgetType, vec2};
use jarvig_core::component::{Collider, Component, ComponentKind};
use jarvig_core::internal::text::printable;
use jarvig_core::{Edit, EntityRef};

use super::form::Form;
use super::numbers::FormState;
use super::{EditRequest, Inspected, add_component, instance};
use crate::state::{EditorState, fitted_to};
use crate::text::title;
use crate::theme::{icon, kinds, size};
use crate::widgets::{ActionInfo, TextFieldState, labelled, menu_item, property_row, section, text_field};

pub fn show(
    ui: &mut Ui,
    state: &mut EditorState,
    inspected: &Inspected,
    memory: &mut FormState,
    requests: &mut Vec<EditRequest>,
) {
    for &kind in &inspected.kinds {
        let mut chosen = None;
        section(
            ui,
            kinds::of_component(kind),
            &title(kind.name()),
            |ui| {
                chosen = component_menu(ui, state, inspected, kind);
                instance::mark_added(ui, state, kind.name());
            },
            |ui| {
                if kind == ComponentKind::WorldSettings {
                    level_name(ui, state, requests);
                }
                Form::show(ui, state, &inspected.entities, kind, memory, requests);
                if kind == ComponentKind::Transform {
                    super::transform_notes::show(ui, state, &inspected.entities);
                }
                if kind == ComponentKind::Collider {
                    visitors(ui, state, inspected);
                }
            },
        );
        if let Some(request) = chosen {
            requests.push(request);
        }
    }
    for section in &inspected.game {
        section.show(ui, state, inspected, requests);
    }
    instance::removed_components(ui, state, inspected);
    Frame::NONE.inner_margin(Margin::symmetric(size::GAP as i8, size::GAP_SMALL as i8)).show(ui, |ui| {
        ui.vertical_centered_justified(|ui| add_component::show(ui, state, inspected));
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

/// What is in a trigger, so that a designer sees it work before the game has any code for it.
fn visitors(ui: &mut Ui, state: &EditorState, inspected: &Inspected) {
    let [trigger] = inspected.entities[..] else { return };
    let collider = state.scene().entity(trigger).and_then(EntityRef::get::<Collider>);
    if !state.is_playing() || !collider.is_some_and(|collider| collider.trigger) {
        return;
    }
    let inside = state.visitors_of(trigger);
    let first = inside.first().and_then(|&uuid| state.scene().entity(uuid));
    let text = match (first.map(|entity| printable(entity.name())), inside.len()) {
        (None, _) => "Nothing is inside".to_owned(),
        (Some(name), 1) => format!("{name} is inside"),
        (Some(name), total) => format!("{name} and {} more are inside", total - 1),
    };
    property_row(ui, "Visitors", |ui| drop(ui.add(Label::new(text).truncate())));
}

/// One request with the edits for every inspected entity.
pub fn for_all<E: IntoIterator<Item = Edit>>(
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
    options_menu(ui, &name, |ui| {
        let mut item = |icon, verb: &str| {
            let label = format!("{verb} {name}");
            menu_item(ui, &ActionInfo::new(icon, label.clone()), false).clicked().then_some(label)
        };
        let reset = item(icon::ARROW_COUNTER_CLOCKWISE, "Reset");
        let remove = item(icon::TRASH, "Remove");
        match (reset, remove) {
            (Some(label), _) => Some(for_all(state, inspected, label, |it| {
                [Edit::SetComponent(it.uuid(), fitted_to(it, Component::new(kind)))]
            })),
            (_, Some(label)) => Some(for_all(state, inspected, label, |it| [Edit::RemoveComponent(it.uuid(), kind)])),
            (None, None) => None,
        }
    })
}

/// The button at the end of a section's header, and its menu.
pub fn options_menu(
    ui: &mut Ui,
    name: &str,
    items: impl FnOnce(&mut Ui) -> Option<EditRequest>,
) -> Option<EditRequest> {
    ui.spacing_mut().button_padding.x = size::GAP_SMALL;
    let button = Button::new(egui::RichText::new(icon::DOTS_THREE_VERTICAL).size(size::ICON)).frame(false);
    let menu = egui::menu::menu_custom_button(ui, button.min_size(vec2(size::ICON, size::ROW)), items);
    labelled(menu.response, WidgetType::Button, &format!("{name} Options"));
    menu.inner.flatten()
}
