//! Import settings, and models that change on disk.

use std::fs;
use std::path::Path;

use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Pivot, Ray};

use crate::content::wedge;
use crate::harness::{Driver, Workspace};

/// An editor in which a wedge has been imported and placed.
fn with_wedge(workspace: &Workspace) -> Driver {
    let mut editor = workspace.open();
    editor.drop_file(&wedge(workspace));
    editor.double_click("Model Wedge");
    editor
}

fn write_wedge_buffer(path: &Path, height: f32) {
    fs::write(path, [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0].map(f32::to_le_bytes).concat()).unwrap();
}

fn size(editor: &Driver) -> DVec3 {
    editor.state().authored().bounds_of(editor.entity("Wedge").uuid()).unwrap().size()
}

fn is_hit_at(editor: &Driver, height: f64) -> bool {
    let wedge = editor.entity("Wedge");
    let ray = Ray::new(wedge.pose().position + dvec3(0.1, height, 1.0), DVec3::NEG_Z);
    editor.state().raycast(ray, &|entity| entity.uuid() == wedge.uuid()).is_some()
}

#[test]
fn a_changed_original_or_copy_is_reloaded_and_the_edits_stay() {
    let workspace = Workspace::lit();
    let mut editor = with_wedge(&workspace);
    let level = editor.state().authored().to_document();
    assert!(is_hit_at(&editor, 0.5) && !is_hit_at(&editor, 2.0));

    write_wedge_buffer(&workspace.path().join("wedge.bin"), 3.0);
    editor.wait_to_show("Reloaded Wedge (1 triangle), 1 x 3 x 0 m");
    assert!(is_hit_at(&editor, 2.0) && size(&editor).y > 2.9);

    let copy = editor.state().project().unwrap().resolve("Content/Meshes/Wedge/wedge.bin");
    fs::write(&copy, [0; 8]).unwrap();
    editor.wait_to_show("the last good version stays");
    assert!(is_hit_at(&editor, 2.0) && !is_hit_at(&editor, 4.0));
    write_wedge_buffer(&copy, 5.0);
    editor.wait_to_show("1 x 5 x 0 m");
    assert!(is_hit_at(&editor, 4.0));

    assert!(editor.state().authored().to_document() == level && editor.state().authored().undo_label().is_some());
}

#[test]
fn import_settings_show_the_size_and_change_the_model() {
    let workspace = Workspace::lit();
    let mut editor = with_wedge(&workspace);
    editor.right_click("Model Wedge");
    editor.click("Import Settings…");
    editor.choose(&["Model Units", "Feet"]);
    editor.assert_shows("0.305 x 0.305 x 0 m");
    editor.enter("Import Scale", "2");
    editor.choose(&["Model Pivot", "Bottom Centre"]);
    editor.click("Prefab of Its Nodes");
    editor.click("Apply");

    let model = &editor.state().project().unwrap().catalog().assets[0];
    assert_eq!((model.scale, model.pivot), (2.0, Pivot::Bottom));
    assert!((size(&editor).x - 2.0).abs() < 1e-3);
    editor.assert_shows("Prefab Wedge");
}
