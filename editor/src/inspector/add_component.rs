//! The Add Component button, and its list of the game's types and the built-in ones.

use egui::{Button, Id, Ui, WidgetType, vec2};
use jarvig_core::component::{Component, ComponentKind};
use jarvig_core::internal::fields::Variant;

use super::Inspected;
use crate::action::Action;
use crate::search::{has_words, words_of};
use crate::state::EditorState;
use crate::text::{title, type_title};
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{Picker, PickerRow, labelled, with_icon};

#[derive(Clone)]
enum Entry {
    Heading(String),
    Game(String),
    BuiltIn(ComponentKind),
    NewType,
}

pub fn show(ui: &mut Ui, state: &mut EditorState, inspected: &Inspected) {
    const LABEL: &str = "Add Component";
    let button = Button::new(with_icon(icon::PLUS, color::TEXT, LABEL)).min_size(vec2(0.0, size::DIALOG_BUTTON));
    let button = labelled(ui.add(button), WidgetType::Button, LABEL);
    let picker = Picker {
        search: "Search Components",
        version: Id::new((inspected.stamps, state.content_stamp())),
        find: &|query| entries(state, inspected, query),
        describe: &|entry| describe(state, entry),
        footer: Some(Entry::NewType),
    };
    match picker.show(ui, &button) {
        Some(Entry::Game(name)) => state.add_game_component(&name),
        Some(Entry::BuiltIn(kind)) => state.add_component(&title(kind.name()), Component::new(kind)),
        Some(Entry::NewType) => state.request(Action::NewComponentType),
        Some(Entry::Heading(_)) | None => {}
    }
}

/// The types that some inspected entity lacks. The game's come first, grouped by what is before the last dot.
fn entries(state: &EditorState, inspected: &Inspected, query: &str) -> Vec<Entry> {
    let words = words_of(query);
    let is_new = |name: &&str| inspected.game.iter().all(|section| section.type_name != *name);
    let names = state.component_types().iter().map(|spec| spec.name()).filter(is_new);
    let found = names.filter(|name| has_words(&format!("{name} {}", type_title(name)), &words));
    let mut grouped: Vec<(&str, Entry)> = found
        .map(|name| (name.rsplit_once('.').map_or("", |(group, _)| group), Entry::Game(name.to_owned())))
        .collect();
    grouped.sort_by_key(|&(group, _)| group);

    let is_automatic = |kind| kind == ComponentKind::WorldSettings || kinds::is_prefab_tie(kind);
    let can_add = |kind: &&ComponentKind| !is_automatic(**kind) && !inspected.kinds.contains(kind);
    let kinds = ComponentKind::ALL.iter().filter(can_add).filter(|kind| has_words(kind.name(), &words));
    grouped.extend(kinds.map(|&kind| ("Built In", Entry::BuiltIn(kind))));

    let mut entries = Vec::new();
    for group in grouped.chunk_by(|first, second| first.0 == second.0) {
        entries.push(Entry::Heading(group[0].0.to_owned()));
        entries.extend(group.iter().map(|(_, entry)| entry.clone()));
    }
    entries
}

fn describe(state: &EditorState, entry: &Entry) -> PickerRow {
    match entry {
        Entry::Heading(group) => PickerRow { label: group.clone(), ..PickerRow::default() },
        Entry::Game(name) => {
            let spec = state.component_types().get(name);
            let about = spec.map(|spec| (spec.root.doc.clone(), name.clone()));
            PickerRow { about, ..PickerRow::new(spec.map_or(kinds::GAME, kinds::of_type), type_title(name)) }
        }
        Entry::BuiltIn(kind) => {
            let about = Some((Component::new(*kind).record().info().doc.to_owned(), kind.name().to_owned()));
            PickerRow { about, ..PickerRow::new(kinds::of_component(*kind), title(kind.name())) }
        }
        Entry::NewType => {
            let info = Action::NewComponentType.info(state);
            PickerRow::new((info.icon, color::TEXT_WEAK), info.label)
        }
    }
}
