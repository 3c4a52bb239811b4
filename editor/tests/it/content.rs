//! The content browser, importing, and the Problems and Log panels.

use std::path::PathBuf;

use jarvig_core::component::{Material, Mesh, MeshRenderer};
use jarvig_core::serde_json::json;
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, Entity, Project};
use jarvig_editor::internal::Action;

use crate::files::name_the_file;
use crate::harness::{Driver, Workspace};

/// A model of one triangle, outside the project.
pub fn wedge(workspace: &Workspace) -> PathBuf {
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "wedge.bin", "byteLength": 36}],
    });
    std::fs::write(workspace.path().join("wedge.bin"), corners).unwrap();
    std::fs::write(workspace.path().join("Wedge.gltf"), model.to_string()).unwrap();
    workspace.path().join("Wedge.gltf")
}

/// No import can finish until this is dropped.
fn hold_imports(editor: &Driver) -> std::fs::File {
    let folder = editor.state().project().unwrap().intermediate_folder();
    std::fs::create_dir_all(&folder).unwrap();
    let lock = std::fs::File::create(folder.join("catalog.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_dropped_model_is_imported_survives_new_level_and_is_dragged_into_the_viewport() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.drop_file(&wedge(&workspace));
    editor.assert_shows("Imported Wedge (1 triangle)");
    editor.choose(&["File", "New Level", "Empty"]);
    editor.drag(editor.rect("Model Wedge").center(), editor.rect("Level view").center());
    let id = editor.state().project().unwrap().catalog().assets[0].id;
    assert_eq!(editor.component::<MeshRenderer>("Wedge").mesh, Mesh::asset(id, "Wedge"));
    editor.click("Play");
    assert!(editor.state().is_playing());
}

#[test]
fn quitting_waits_for_every_import() {
    let workspace = Workspace::lit();
    let (mut editor, model) = (workspace.open(), wedge(&workspace));
    let lock = hold_imports(&editor);
    editor.state().request(Action::ImportPath(model));
    editor.state().request(Action::Quit);
    (0..20).for_each(|_| editor.send([]));
    assert!(!editor.has_exited && editor.shows("Importing Wedge.gltf"));
    drop(lock);
    editor.wait_for("the exit", |editor| editor.has_exited);
    assert_eq!(Project::open(workspace.project()).unwrap().catalog().assets.len(), 1);
}

#[test]
fn a_waiting_import_goes_into_the_project_that_it_was_meant_for() {
    let (meant, other) = (Workspace::lit(), Workspace::lit());
    let mut editor = meant.open();
    let lock = hold_imports(&editor);
    let model = wedge(&meant);
    (0..2).for_each(|_| editor.state().request(Action::ImportPath(model.clone())));
    editor.state().request(Action::OpenPath(other.project()));
    editor.wait_for("the other project", |editor| editor.state().session.path() == Some(&other.level()));
    drop(lock);
    editor.settle();
    assert_eq!([meant, other].map(|it| Project::open(it.project()).unwrap().catalog().assets.len()), [1, 0]);
}

#[test]
fn an_import_that_finishes_does_not_end_a_drag() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Ground");
    let lock = hold_imports(&editor);
    editor.state().request(Action::ImportPath(wedge(&workspace)));
    let from = editor.rect("Position X").center();
    editor.drag_without_release(from, from + egui::vec2(50.0, 0.0));
    drop(lock);
    editor.wait_for("the import", |_| !Project::open(workspace.project()).unwrap().catalog().assets.is_empty());
    (0..20).for_each(|_| editor.send([]));
    assert!(editor.state().in_drag());
    editor.release(from);
    editor.assert_shows("Imported Wedge");
}

#[test]
fn a_texture_set_keeps_the_glow_and_the_repeat_whether_it_is_dropped_or_chosen() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.click("Emissive Panel");
    editor.enter("UV Scale", "3");
    let material = |editor: &Driver| editor.component::<MeshRenderer>("Emissive Panel").material.clone();
    let plain = material(&editor);
    editor.choose(&["Textures", "LabBricks"]);
    let chosen = material(&editor);
    editor.click("Undo Set Textures");
    editor.double_click("Texture set LabBricks");
    assert_eq!(material(&editor), chosen);
    assert_eq!((chosen.name.as_str(), chosen.emissive, chosen.uv_scale), ("LabBricks", plain.emissive, 3.0));

    editor.click("Sun");
    editor.double_click("Texture set LabBricks");
    editor.assert_shows("goes on a mesh or a block");
}

#[test]
fn a_model_that_cannot_be_imported_says_why() {
    let workspace = Workspace::lit();
    let (mut editor, model) = (workspace.open(), wedge(&workspace));
    std::fs::remove_file(workspace.path().join("wedge.bin")).unwrap();
    editor.drop_file(&model);
    assert!(editor.shows("Wedge.gltf was not imported") && editor.shows("wedge.bin"));
    editor.click("Close");
    assert!(!editor.shows("Model Wedge"));
}

#[test]
fn a_model_that_was_imported_elsewhere_appears_when_the_window_is_focused() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    Project::open(workspace.project()).unwrap().import(wedge(&workspace), |_| {}).unwrap();
    editor.send([egui::Event::WindowFocused(true)]);
    editor.settle();
    editor.double_click("Model Wedge");
    assert_eq!(editor.selected(), ["Wedge"]);
}

#[test]
fn content_is_filtered_and_texture_sets_are_dropped_on_entities() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.click("Texture Sets");
    editor.fill("Search Content", "brick");
    assert!(!editor.shows("Level LightingLab") && !editor.shows("Texture set LabTiles"));
    editor.drag(editor.rect("Texture set LabBricks").center(), editor.rect("Matte Cube").center());
    assert_eq!(editor.component::<MeshRenderer>("Matte Cube").material.name, "LabBricks");
}

#[test]
fn levels_are_opened_and_made_the_startup_level_from_their_tiles() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let first = format!("Level {}", editor.state().level_title());
    editor.choose(&["File", "New Level", "Empty", "Save"]);
    name_the_file(&mut editor, "Cellar");
    editor.double_click(&first);
    assert!(editor.has("Ground"));
    editor.right_click("Level Cellar");
    editor.click("Make Startup Level");
    assert_eq!(workspace.saved().name(), "Cellar");
}

#[test]
fn a_problem_selects_its_entity_and_goes_when_it_is_mended() {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|_| {
        let mut wall = MeshRenderer::new(Mesh::cube(1.0));
        wall.material = Material::texture_set("Moss");
        let statue = MeshRenderer::new(Mesh::asset(Uuid::new_v4(), "Venus"));
        vec![Edit::Create(Entity::new("Wall").with(wall)), Edit::Create(Entity::new("Statue").with(statue))]
    });
    let mut editor = workspace.open();
    editor.click("Play");
    editor.assert_shows("The game could not start: the model \"Venus\"");
    editor.click("the texture set \"Moss\" is missing; plain grey stands in for it");
    assert_eq!(editor.selected(), ["Wall"]);
    editor.choose(&["Textures", "Plain", "Statue", "Mesh", "Cube"]);
    editor.assert_shows("No problems");

    editor.click("Log Tab");
    editor.assert_shows("Opened");
    editor.click("Clear Log");
    editor.assert_shows("The log is empty");
}
