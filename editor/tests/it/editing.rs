//! Create, the clipboard, undo and the command palette.

use egui::{Event, Key, Modifiers};
use jarvig_core::LevelDocument;
use jarvig_core::component::ComponentKind::{self, *};

use crate::harness::{CTRL, NONE, Workspace};

#[test]
fn each_item_of_the_create_menu_adds_and_selects_its_entity() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let meshes = ["Cube", "Sphere", "Capsule", "Floor", "Emissive Panel"].map(|name| (name, name, MeshRenderer));
    let others: [(&str, &str, ComponentKind); 9] = [
        ("Block", "Block", ParametricBlock),
        ("Block", "Block 2", ParametricBlock),
        ("Directional Light", "Directional Light", DirectionalLight),
        ("Point Light", "Point Light", PointLight),
        ("Spot Light", "Spot Light", SpotLight),
        ("Reflection Probe", "Reflection Probe 2", ReflectionProbe),
        ("Camera", "Camera", Camera),
        ("Player Start", "Player Start", PlayerStart),
        ("Group", "Group", Transform),
    ];
    for (item, name, kind) in meshes.into_iter().chain(others) {
        editor.choose(&["Create", item]);
        assert_eq!((editor.selected(), editor.entity(name).kinds().last()), (vec![name], Some(kind)));
    }
    editor.click("Save");
    assert_eq!(workspace.saved().entity_count(), 5 + 14);
    editor.assert_shows("format version went up");
}

#[test]
fn undoing_back_to_the_save_clears_the_unsaved_mark_and_brings_the_selection_back() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Sun");
    editor.key(CTRL, Key::D);
    assert_eq!(editor.selected(), ["Sun 2"]);
    editor.key(NONE, Key::Delete);
    assert!(editor.selected().is_empty() && !editor.has("Sun 2"));
    assert!(editor.shows("Unsaved changes") && editor.editor().title().starts_with('*'));

    editor.click("Undo Delete");
    assert_eq!(editor.selected(), ["Sun 2"]);
    editor.key(CTRL, Key::Z);
    assert_eq!(editor.selected(), ["Sun"]);
    assert!(
        !editor.shows("Unsaved changes") && !editor.editor().title().starts_with('*') && !editor.is_enabled("Undo")
    );

    editor.key(CTRL | Modifiers::SHIFT, Key::Z);
    assert!(editor.has("Sun 2") && editor.is_dirty());
}

#[test]
fn entities_travel_between_editors_as_level_json() {
    let (here, there) = (Workspace::sample("startup-camera"), Workspace::lit());
    let (mut source, mut target) = (here.open(), there.open());
    source.click("Gate");
    source.choose(&["Edit", "Cut"]);
    assert!(!source.has("Beam"));
    assert!(LevelDocument::parse(source.clipboard.as_bytes()).unwrap().named("Beam").next().is_some());

    target.clipboard.clone_from(&source.clipboard);
    target.choose(&["Edit", "Paste"]);
    target.send([Event::Paste(source.clipboard.clone())]);
    assert_eq!(target.selected(), ["Gate 2"]);
    let original = here.saved().named("Beam").next().unwrap().pose();
    assert_eq!(target.state().scene().named("Beam").map(|beam| beam.pose()).collect::<Vec<_>>(), [original; 2]);
}

#[test]
fn what_cannot_be_done_is_refused_with_a_reason() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.clipboard = "a shopping list".to_owned();
    editor.choose(&["Edit", "Paste"]);
    editor.assert_shows("The clipboard holds no entities");
    editor.click("World Settings");
    editor.key(NONE, Key::Delete);
    editor.assert_shows("cannot be deleted");
    assert!(!editor.is_dirty());
}

#[test]
fn the_palette_finds_and_runs_commands() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.key(CTRL, Key::P);
    for command in ["File: Save", "Edit: Undo", "View: Frame Selection", "Game: Play", "Window: Reset Layout"] {
        editor.assert_shows(command);
    }
    editor.type_text("create light");
    assert!(!editor.shows("File: Save"));
    editor.key(NONE, Key::ArrowDown);
    editor.key(NONE, Key::Enter);
    assert_eq!(editor.selected(), ["Point Light"]);

    editor.key(Modifiers::SHIFT, Key::A);
    editor.type_text("sph");
    editor.click("Create: Sphere");
    editor.key(CTRL, Key::P);
    editor.key(NONE, Key::Escape);
    assert_eq!((editor.selected(), editor.shows("File: Save")), (vec!["Sphere"], false));
}

#[test]
fn keys_that_are_meant_for_a_text_field_or_a_menu_do_not_reach_the_level() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Sun");
    editor.click("Name");
    for key in [Key::Delete, Key::H, Key::Escape] {
        editor.key(NONE, key);
    }
    let field = editor.rect("Intensity").center();
    editor.move_to(field);
    editor.button(field, egui::PointerButton::Primary, true);
    editor.button(field, egui::PointerButton::Primary, false);
    editor.key(NONE, Key::H);
    editor.key(NONE, Key::Escape);
    editor.click("Edit");
    editor.key(NONE, Key::Escape);
    assert!(editor.selected() == ["Sun"] && !editor.is_dirty() && editor.state().hidden.is_empty());
    editor.key(NONE, Key::Escape);
    assert!(editor.selected().is_empty());
}

#[test]
fn an_idle_editor_asks_for_no_frame() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.click("Sun");
    editor.click("Intensity");
    editor.move_to(egui::pos2(900.0, 10.0));
    editor.wait_for("rest", |editor| !editor.harness.ctx.has_requested_repaint());
    editor.poll_after(std::time::Duration::from_secs(5));
    assert!(!editor.harness.ctx.has_requested_repaint(), "{:?}", editor.harness.ctx.repaint_causes());
}

#[test]
fn no_window_size_upsets_a_panel_or_a_dialog() {
    let workspace = Workspace::sample("lighting-lab");
    let before = workspace.bytes();
    let (mut editor, mut start) = (workspace.open(), workspace.start_screen());
    editor.click("Tile Cube");
    editor.key(CTRL, Key::P);
    start.click("New Project…");
    for size in [(1.0, 1.0), (40.0, 2000.0), (3000.0, 70.0), (200.0, 150.0), (640.0, 360.0), (1280.0, 1000.0)] {
        for driver in [&mut editor, &mut start] {
            driver.harness.set_size(size.into());
            driver.settle();
        }
    }
    editor.key(NONE, Key::Escape);
    editor.click("Sun");
    editor.key(CTRL, Key::S);
    assert_eq!((editor.selected(), workspace.bytes()), (vec!["Sun"], before));
}
