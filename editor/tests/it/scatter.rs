//! Adding a scatter, and choosing what it copies.

use egui::{Key, vec2};
use jarvig_core::component::{Mesh, Scatter};

use crate::harness::{CTRL, Workspace};
use crate::prefabs::two_lamps;

#[test]
fn a_scatter_needs_a_terrain_and_goes_under_it() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Create");
    assert!(!editor.is_enabled("Scatter"));
    editor.click("Terrain");
    editor.choose(&["Create", "Scatter"]);
    editor.choose(&["Create", "Scatter"]);
    assert_eq!(editor.selected(), ["Scatter 2"]);
    let seeds: Vec<u32> = editor.entity("Terrain").children().map(|it| it.get::<Scatter>().unwrap().seed).collect();
    assert_eq!(seeds, [1, 2]);
}

#[test]
fn a_prefab_is_scattered_from_the_content_panel_and_replaced_in_one_step() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.harness.set_size(vec2(1280.0, 1600.0));
    editor.choose(&["Create", "Terrain"]);
    editor.right_click("Prefab Lamp");
    editor.click("Scatter on Terrain");
    let lamps = editor.component::<Scatter>("Lamp Scatter").clone();
    assert!(lamps.prefab.ends_with("Lamp.jarvigprefab") && !lamps.revision.is_empty());

    editor.choose(&["Copies Of", "Sphere"]);
    let spheres = editor.component::<Scatter>("Lamp Scatter");
    assert!(spheres.prefab.is_empty() && matches!(spheres.mesh, Mesh::Sphere(_)));
    editor.key(CTRL, Key::Z);
    assert_eq!(*editor.component::<Scatter>("Lamp Scatter"), lamps);
}
