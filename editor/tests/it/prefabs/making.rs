//! Making a prefab of the selection, and placing it.

use egui::{Key, Modifiers};
use jarvig_core::component::PrefabInstance;
use jarvig_core::glam::dvec3;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_editor::internal::Action;

use super::{LAMP, lamp_file, saved_lamp, two_lamps};
use crate::harness::{CTRL, NONE, Workspace};

#[test]
fn a_selection_becomes_a_named_prefab_and_its_first_instance_in_one_step() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block", "Create", "Point Light"]);
    editor.click_holding(CTRL, "Block");
    let before = editor.state().authored().to_document();
    editor.key(Modifiers::ALT, Key::P);
    assert!(!editor.is_enabled("Make"));
    editor.fill("Prefab Name", "../Lamp");
    assert!(editor.shows("one that a file can have") && !editor.is_enabled("Make"));
    editor.enter("Prefab Name", "Lamp");

    assert_eq!(editor.selected(), ["Lamp"]);
    assert_eq!(editor.component::<PrefabInstance>("Lamp").prefab, LAMP);
    assert_eq!(editor.entity("Lamp").children().len(), 2);
    assert!(saved_lamp(&workspace).named("Point Light").next().is_some());
    assert!(editor.shows("Prefab Lamp") && editor.shows("Instance of Lamp"));
    editor.click("Undo Make Prefab");
    assert_eq!(editor.state().authored().to_document(), before);
}

#[test]
fn typing_replaces_the_proposed_name_and_no_prefab_is_written_over() {
    let workspace = two_lamps();
    let before = std::fs::read(lamp_file(&workspace)).unwrap();
    let mut editor = workspace.open();
    editor.right_click("Sun");
    editor.click("Make Prefab…");
    assert_eq!(editor.value("Prefab Name"), "Sun");
    editor.type_text("Lamp");
    editor.assert_shows("There is a prefab of that name already");
    editor.key(NONE, Key::Enter);
    editor.click("Cancel");
    assert!(!editor.is_dirty());
    assert_eq!(std::fs::read(lamp_file(&workspace)).unwrap(), before);
}

#[test]
fn a_level_in_no_project_is_told_what_a_prefab_needs() {
    let workspace = Workspace::lit();
    let loose = workspace.path().join("Loose.jarviglevel");
    std::fs::write(&loose, workspace.bytes()).unwrap();
    let mut editor = workspace.start_screen();
    editor.state().request(Action::OpenPath(loose));
    editor.settle();
    editor.choose(&["Ground", "Prefab", "Make Prefab…"]);
    editor.assert_shows("File > New Project");
}

#[test]
fn a_dragged_prefab_rests_on_the_surface_under_a_numbered_name() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    let top = bounds_around(std::iter::once(editor.entity("Lamp")), None).unwrap().max.y;
    editor.click("Lamp");
    editor.key(NONE, Key::Num7);
    editor.key(NONE, Key::F);
    let on_lamp = editor.editor().viewport.screen_position(dvec3(0.1, top, 0.1), editor.state()).unwrap();
    editor.drag(editor.rect("Prefab Lamp").center(), on_lamp);

    assert_eq!(editor.selected(), ["Lamp 3"]);
    let bottom = bounds_around(editor.entity("Lamp 3").subtree(), None).unwrap().min.y;
    assert!((bottom - top).abs() < 1e-3, "it stands at {bottom}, on {top}");
    editor.right_click("Prefab Lamp");
    editor.click("Place in Level");
    assert_eq!(editor.selected(), ["Lamp 4"]);
}

#[test]
fn a_prefab_is_not_placed_in_itself() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.double_click("Prefab Lamp");
    let (tile, view) = (editor.rect("Prefab Lamp").center(), editor.rect("Level view").center());
    editor.drag_without_release(tile, view);
    editor.assert_shows("It cannot be placed");
    editor.release(view);
    assert!(editor.shows("\"Lamp\" cannot be placed") && editor.shows("itself") && !editor.is_dirty());
}
