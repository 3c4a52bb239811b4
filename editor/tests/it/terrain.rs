//! Creating, sculpting, resizing, importing and exporting terrain.

use egui::{Key, Modifiers, PointerButton, Pos2};
use jarvig_core::component::{Terrain, Transform};
use jarvig_core::glam::{dvec2, dvec3};
use jarvig_editor::internal::Action;

use crate::harness::{CTRL, Driver, NONE, Workspace};

fn with_new_terrain(workspace: &Workspace) -> Driver {
    let mut editor = workspace.open();
    editor.choose(&["Create", "Terrain"]);
    editor
}

fn height(editor: &Driver, x: f64, z: f64) -> f64 {
    editor.component::<Terrain>("Terrain").height_at(dvec2(x, z)).unwrap()
}

fn on_screen(editor: &Driver, x: f64, z: f64) -> Pos2 {
    let point = editor.entity("Terrain").pose().transform_point(dvec3(x, height(editor, x, z), z));
    editor.editor().viewport.screen_position(point, editor.state()).unwrap()
}

/// Holds the button over the origin for a second.
fn dwell(editor: &mut Driver, modifiers: Modifiers) {
    let at = on_screen(editor, 0.0, 0.0);
    editor.harness.input_mut().modifiers = modifiers;
    editor.move_to(at);
    editor.button(at, PointerButton::Primary, true);
    (0..9).for_each(|_| editor.send([]));
    editor.release(at);
    editor.harness.input_mut().modifiers = NONE;
}

#[test]
fn a_stroke_is_one_step_of_undo_and_esc_takes_it_back() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    assert!(editor.component::<Transform>("Terrain").translation.y < 0.0, "it would flicker with the floor");
    let (flat, from, to) =
        (editor.component::<Terrain>("Terrain").clone(), on_screen(&editor, -3.0, 0.0), on_screen(&editor, 3.0, 0.0));
    editor.enter("Brush Radius", "2");
    editor.drag(from, to);
    assert!([-3.0, -1.0, 1.0, 3.0].iter().all(|&x| height(&editor, x, 0.0) > 0.0) && height(&editor, 0.0, 4.0) == 0.0);
    assert_eq!(editor.state().authored().undo_label(), Some("Raise Terrain"));
    editor.key(CTRL, Key::Z);
    assert_eq!(editor.component::<Terrain>("Terrain"), &flat);

    editor.drag_without_release(from, to);
    editor.key(NONE, Key::Escape);
    editor.release(to);
    assert_eq!(editor.component::<Terrain>("Terrain"), &flat);
    assert_eq!(editor.state().authored().undo_label(), Some("Create Terrain"));
}

#[test]
fn each_brush_and_modifier_does_its_work_while_the_pointer_rests() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    editor.key(NONE, Key::Comma);
    assert_eq!(editor.state().brush.radius_m, 4.0);
    dwell(&mut editor, NONE);
    assert!((height(&editor, 0.0, 0.0) - 1.0).abs() < 0.05, "half strength raises a quarter of the radius a second");
    dwell(&mut editor, Modifiers::SHIFT);
    let smoothed = height(&editor, 0.0, 0.0);
    assert!((0.3..0.9).contains(&smoothed), "{smoothed}");

    let flank = height(&editor, 2.0, 0.0);
    editor.click("Flatten Terrain");
    dwell(&mut editor, NONE);
    assert!(flank < smoothed - 0.1 && (height(&editor, 2.0, 0.0) - smoothed).abs() < 0.03);
    editor.click("Lower Terrain");
    dwell(&mut editor, NONE);
    assert!(height(&editor, 0.0, 0.0) < smoothed - 0.9);
    editor.key(CTRL, Key::Z);
    dwell(&mut editor, CTRL);
    assert!(height(&editor, 0.0, 0.0) > smoothed + 0.9);
}

#[test]
fn a_typed_cell_size_goes_to_the_terrain_that_it_was_typed_for() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    editor.choose(&["Create", "Terrain"]);
    editor.fill("Cell Size", "3");
    let other = editor.entity("Terrain").uuid();
    editor.harness.state_mut().state.selection.set([other]);
    editor.settle();
    assert_eq!(["Terrain", "Terrain 2"].map(|name| editor.component::<Terrain>(name).spacing_m), [1.0, 3.0]);
}

#[test]
fn a_heightmap_goes_out_and_comes_back_into_a_resized_terrain() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    dwell(&mut editor, NONE);
    let peak = height(&editor, 0.0, 0.0);
    editor.choose(&["Export Heightmap…", "Export"]);
    let file = workspace.level().with_extension("png");
    assert_eq!(std::fs::read(&file).unwrap(), editor.component::<Terrain>("Terrain").heightmap_png());

    editor.key(CTRL, Key::Z);
    editor.choose(&["Cells X", "128  (128 m)"]);
    editor.enter("Cell Size", "2");
    let terrain = editor.component::<Terrain>("Terrain");
    assert_eq!((terrain.width_m, terrain.depth_m, height(&editor, 0.0, 0.0)), (256.0, 512.0, 0.0));
    for path in [file, workspace.level()] {
        editor.state().request(Action::ImportHeightmap(path));
        editor.settle();
        assert!((height(&editor, 0.0, 0.0) - peak).abs() < 0.002);
    }
    editor.assert_shows("cannot be read as a PNG image");
    editor.key(CTRL, Key::S);
    assert_eq!(workspace.saved().with::<Terrain>().next().unwrap().1, editor.component::<Terrain>("Terrain"));
}
