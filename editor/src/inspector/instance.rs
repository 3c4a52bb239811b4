//! What the inspector shows of a prefab's instance: which prefab it is of, and how it differs from that.

use egui::{Align, Frame, Label, Layout, Margin, RichText, Sense, Ui, WidgetType, vec2};
use jarvig_core::component::{ComponentKind, PrefabInstance};
use jarvig_core::internal::prefab::{Overridden, Override};
use jarvig_core::internal::text::printable;
use jarvig_core::{EntityRef, EntityUuid};

use super::Inspected;
use crate::action::{Action, InstanceOverrides, PrefabAction};
use crate::commands::menus;
use crate::state::{EditorState, prefab_title};
use crate::text::{count, field_label, title, type_title};
use crate::theme::{color, fonts, icon, size};
use crate::value_form::override_items;
use crate::widgets::{labelled, note, paint_icon, row_button, section_header};

/// A longer list would push the components out of reach.
const MAX_LISTED: usize = 40;

/// The card above the components. It is shown if the primary entity is a member of an instance.
pub fn show(ui: &mut Ui, state: &mut EditorState, inspected: &Inspected) {
    let Some(primary) = state.scene().entity(inspected.entities[0]) else { return };
    let Some((root, instance)) = primary.prefab_root().and_then(|root| Some((root, root.get::<PrefabInstance>()?)))
    else {
        return;
    };
    let mut chosen = None;
    let frame = Frame::NONE.fill(color::PREFAB_WASH).corner_radius(size::RADIUS);
    frame.outer_margin(Margin::symmetric(size::GAP as i8 - 2, 2)).inner_margin(size::GAP_SMALL).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        heading(ui, state, instance, primary.uuid() == root.uuid());
        if let Some(cause) = &state.overrides().file_problem {
            let text = format!("Its prefab does not open: {cause}. The instance stays as it is, and can be edited.");
            note(ui, &text, color::WARNING);
        }
        if !state.is_playing() && inspected.entities.len() == 1 {
            chosen = overrides(ui, state, root);
        }
    });
    if let Some(entity) = chosen {
        state.select_if_present(entity);
    }
}

fn heading(ui: &mut Ui, state: &EditorState, instance: &PrefabInstance, is_root: bool) {
    row(ui, |ui| {
        for action in [PrefabAction::Unpack, PrefabAction::SelectInstances, PrefabAction::Open] {
            let is_possible = action != PrefabAction::Open || state.overrides().file_problem.is_none();
            // A prefab that is there but damaged can be opened, to see why or to take a backup.
            let is_there = || state.project().is_some_and(|project| project.resolve(&instance.prefab).is_file());
            ui.add_enabled_ui(is_possible || is_there(), |ui| menus::button(ui, state, Action::Prefab(action), false));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let (_, badge) = ui.allocate_space(vec2(size::ROW, size::ROW));
            paint_icon(ui, badge.center(), icon::LEGO, color::PREFAB);
            let text = format!("{} of {}", if is_root { "Instance" } else { "Part" }, prefab_title(&instance.prefab));
            let text = RichText::new(printable(&text)).font(fonts::strong(size::TEXT)).color(color::TEXT_STRONG);
            ui.add(Label::new(text).truncate()).on_hover_text(printable(&instance.prefab));
        });
    });
}

/// A line that unfolds to the list. Returns the entity whose override was clicked.
fn overrides(ui: &mut Ui, state: &EditorState, root: EntityRef) -> Option<EntityUuid> {
    let all = &state.overrides().of_instance;
    let id = egui::Id::new("overrides are listed");
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false) && !all.is_empty();
    row(ui, |ui| {
        ui.add_enabled_ui(!all.is_empty(), |ui| {
            menus::button(ui, state, Action::Prefab(PrefabAction::ApplyAll), false);
            menus::button(ui, state, Action::Prefab(PrefabAction::RevertAll), false);
        });
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let (_, caret) = ui.allocate_space(vec2(size::ROW, size::ROW));
            if all.is_empty() {
                ui.colored_label(color::TEXT_WEAK, "No overrides");
                return;
            }
            paint_icon(
                ui,
                caret.center(),
                if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT },
                color::TEXT_WEAK,
            );
            let label = ui.add(Label::new(count(all.len(), "override", "overrides")).selectable(false));
            let toggle = ui.interact(caret.union(label.rect), id, Sense::click());
            if labelled(toggle, WidgetType::CollapsingHeader, "List Overrides").clicked() {
                ui.data_mut(|data| data.insert_temp(id, !is_open));
            }
        });
    });
    if !is_open {
        return None;
    }
    let mut chosen = None;
    for (index, it) in all.iter().take(MAX_LISTED).enumerate() {
        if ui.push_id(index, |ui| override_row(ui, state, root, it)).inner {
            chosen = Some(it.entity);
        }
    }
    if all.len() > MAX_LISTED {
        note(ui, &format!("And {}", count(all.len() - MAX_LISTED, "more", "more")), color::TEXT_WEAK);
    }
    chosen
}

/// Returns whether its text was clicked.
fn override_row(ui: &mut Ui, state: &EditorState, root: EntityRef, it: &Override) -> bool {
    let text = format!("{}: {}", it.name, describe(&it.what));
    let own = || InstanceOverrides { root: root.uuid(), overrides: vec![it.clone()] };
    let mut is_clicked = false;
    row(ui, |ui| {
        ui.spacing_mut().item_spacing.x = size::BUTTON - size::ROW_BUTTON + 2.0;
        ui.add_space((size::BUTTON - size::ROW_BUTTON) / 2.0);
        for (verb, action) in [("Apply", PrefabAction::Apply(own())), ("Revert", PrefabAction::Revert(vec![own()]))] {
            if row_button(ui, action.info(state).icon, &format!("{verb} {text}"), true).clicked() {
                state.request(Action::Prefab(action));
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add_space(size::ROW + 2.0);
            let label = Label::new(printable(&text)).truncate().selectable(false).sense(Sense::click());
            is_clicked = ui.add(label).clicked();
        });
    });
    is_clicked
}

/// Its buttons are added first, from the right.
fn row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), size::BUTTON);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents);
}

fn describe(what: &Overridden) -> String {
    match what {
        Overridden::Name => "Name".to_owned(),
        Overridden::Parent => "Parent".to_owned(),
        Overridden::Field { component, path } => {
            let kind = ComponentKind::from_name(component);
            let labels = path.split('.').map(|key| kind.map_or_else(|| title(key), |kind| field_label(kind, key)));
            labels.collect::<Vec<_>>().join(" ")
        }
        Overridden::AddedComponent(name) => format!("{} added", type_title(name)),
        Overridden::RemovedComponent(name) => format!("{} removed", type_title(name)),
        Overridden::AddedEntity => "added".to_owned(),
        Overridden::RemovedEntity => "deleted".to_owned(),
    }
}

/// The mark in the header of a component that the prefab lacks. A click offers to revert or apply it.
pub fn mark_added(ui: &mut Ui, state: &EditorState, type_name: &str) {
    let added = state.overrides().matching(|what| matches!(what, Overridden::AddedComponent(it) if it == type_name));
    if !added.is_empty() {
        mark(ui, state, "Added", type_name, &added);
    }
}

/// A header for each component that the prefab has, and the inspected entity does not.
pub fn removed_components(ui: &mut Ui, state: &EditorState, inspected: &Inspected) {
    let removed = state.overrides().matching(|what| matches!(what, Overridden::RemovedComponent(_)));
    let ([_], [InstanceOverrides { root, overrides }]) = (&inspected.entities[..], &removed[..]) else { return };
    for it in overrides {
        let Overridden::RemovedComponent(type_name) = &it.what else { continue };
        let own = [InstanceOverrides { root: *root, overrides: vec![it.clone()] }];
        let trailing = |ui: &mut Ui| mark(ui, state, "Removed", type_name, &own);
        section_header(ui, (icon::PROHIBIT, color::TEXT_FAINT), &type_title(type_name), trailing);
    }
}

fn mark(ui: &mut Ui, state: &EditorState, word: &str, type_name: &str, overrides: &[InstanceOverrides]) {
    let button = egui::Button::new(RichText::new(word).size(size::TEXT_SMALL).color(color::PREFAB));
    let menu = egui::menu::menu_custom_button(ui, button.fill(color::PREFAB_WASH).small(), |ui| {
        override_items(ui, state, overrides);
    });
    labelled(menu.response, WidgetType::Button, &format!("{} Is {word}", type_title(type_name)))
        .on_hover_text("This differs from the prefab. Click to revert or apply it.");
}
