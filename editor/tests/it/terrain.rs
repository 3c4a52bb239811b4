//! Creating, sculpting, painting, resizing, importing and exporting terrain.

use egui::{Key, Modifiers, PointerButton, Pos2};
use jarvig_core::component::{Coverage, Scatter, Terrain, TerrainLayer, Transform};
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
    editor.choose(&["Width", "128 m  (128 cells)"]);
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

#[test]
fn a_raw_heightmap_is_dropped_in_and_one_of_no_known_size_says_what_to_set() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    let file = workspace.path().join("Ramp.R16");
    let ramp = |rows: u16| (0..33 * rows).flat_map(|index| (index % 33 * 2047).to_le_bytes()).collect::<Vec<u8>>();
    std::fs::write(&file, ramp(33)).unwrap();
    editor.drop_file(&file);
    editor.wait_to_show("Imported 33 by 33 samples of 16 bits, little-endian");
    assert_eq!([-128.0, 0.0, 128.0].map(|x| height(&editor, x, 9.0).round()), [-50.0, 50.0, 150.0]);

    std::fs::write(&file, ramp(17)).unwrap();
    editor.drop_file(&file);
    editor.wait_to_show("it may be 33 by 17, or 17 by 33. Set Raw File Size");
    editor.enter("Raw File Size W", "33");
    editor.enter("Raw File Size H", "17");
    editor.click("Keep All Detail");
    editor.drop_file(&file);
    editor.wait_to_show("Imported 33 by 17");
    let terrain = editor.component::<Terrain>("Terrain");
    assert_eq!((terrain.cells(), terrain.width_m), ([32, 16], 256.0));

    let exported = workspace.path().join("out.raw");
    editor.state().request(Action::ExportHeightmap(exported.clone()));
    editor.settle();
    assert!(std::fs::read(exported).unwrap() == ramp(17));
}

fn layers(editor: &Driver) -> &[TerrainLayer] {
    &editor.component::<Terrain>("Terrain").material_layers
}

fn layer_names(editor: &Driver) -> Vec<&str> {
    layers(editor).iter().map(|layer| layer.name.as_str()).collect()
}

fn second_weight(editor: &Driver, x: f64, z: f64) -> f32 {
    editor.component::<Terrain>("Terrain").layer_weights(dvec2(x, z))[1]
}

#[test]
fn a_layer_is_added_painted_erased_renamed_moved_and_removed() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    editor.choose(&["Add Layer", "Plain"]);
    assert_eq!(layers(&editor)[0].material.base_color, Terrain::default().base_color, "the ground keeps its look");
    editor.choose(&["Add Layer", "Measuring Grid"]);
    editor.enter("Layer Name", "Path");
    editor.enter("Paint Radius", "2");
    let [from, to] = [-3.0, 3.0].map(|x| on_screen(&editor, x, 0.0));
    editor.drag_without_release(from, to);
    editor.key(NONE, Key::Escape);
    editor.release(to);
    assert!(layers(&editor)[1].coverage.paint.is_empty());
    editor.drag(from, to);
    assert_eq!(
        [(-2.0, 0.0), (0.0, 0.0), (2.0, 0.0), (0.0, 3.0)].map(|(x, z)| second_weight(&editor, x, z)),
        [1.0, 1.0, 1.0, 0.0]
    );
    assert_eq!((editor.state().authored().undo_label(), height(&editor, 0.0, 0.0)), (Some("Paint Ground"), 0.0));

    editor.click("By Rule");
    dwell(&mut editor, CTRL);
    assert_eq!([0.0, 9.0].map(|z| second_weight(&editor, 0.0, z)), [0.0, 1.0]);
    dwell(&mut editor, Modifiers::SHIFT);
    assert_eq!(second_weight(&editor, 0.0, 0.0), 1.0);
    editor.click("Clear All Strokes");
    assert!(layers(&editor)[1].coverage.paint.is_empty());

    editor.click("Limit the Height");
    editor.enter("From Height", "200");
    editor.enter("On Slopes From", "30");
    let coverage = &layers(&editor)[1].coverage;
    assert_eq!((coverage.height_m, coverage.slope_deg), ([200.0, 200.0], [30.0, 90.0]));

    editor.click("Move Layer Down");
    assert_eq!(layer_names(&editor), ["Path", "Layer"]);
    editor.click("Remove Layer");
    assert_eq!(layer_names(&editor), ["Layer"]);
}

#[test]
fn a_dropped_texture_set_covers_bare_ground_and_the_next_is_painted_where_it_falls() {
    let workspace = Workspace::sample("lighting-lab");
    workspace.write(&jarvig_core::LevelDocument::lit("Main").to_bytes());
    let mut editor = with_new_terrain(&workspace);
    let floor = editor.entity("Ground").uuid();
    editor.harness.state_mut().state.apply("Delete", [jarvig_core::Edit::Delete(floor)]);
    editor.settle();
    let at = on_screen(&editor, 1.0, 1.0);
    for set in ["Texture set LabBricks", "Texture set LabTiles"] {
        editor.drag(editor.rect(set).center(), at);
    }
    assert_eq!(layer_names(&editor), ["LabBricks", "LabTiles"]);
    assert_eq!([1.0, 9.0].map(|x| second_weight(&editor, x, 1.0)), [1.0, 0.0]);
    assert!(editor.state().brush.mode.paints());

    editor.holding(Modifiers::SHIFT, |editor| editor.drag(editor.rect("Material Measuring Grid").center(), at));
    assert_eq!((layers(&editor).len(), layers(&editor)[1].material.name.as_str()), (2, "grid"));
}

#[test]
fn the_brush_paints_a_selected_scatter_and_leaves_the_ground_alone() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    editor.choose(&["Create", "Scatter"]);
    let ground = editor.component::<Terrain>("Terrain").clone();
    let coverage = |editor: &Driver| -> Coverage { editor.component::<Scatter>("Scatter").coverage.clone() };
    dwell(&mut editor, CTRL);
    assert_eq!([0.0, 9.0].map(|x| coverage(&editor).at(&ground, dvec2(x, 0.0))), [0.0, 1.0]);
    assert_eq!((editor.selected(), editor.component::<Terrain>("Terrain")), (vec!["Scatter"], &ground));
    editor.key(CTRL, Key::Z);
    assert!(coverage(&editor).paint.is_empty());
    editor.enter("On Slopes From To", "20");
    assert_eq!(coverage(&editor).slope_deg, [0.0, 20.0]);
}

#[test]
fn the_engines_own_terms_are_under_advanced_with_every_other_field() {
    let workspace = Workspace::lit();
    let mut editor = with_new_terrain(&workspace);
    assert!(["Chunk", "LOD", "Einstein", "Cliff"].iter().all(|term| !editor.shows(term)));
    editor.choose(&["Sculpt", "Heightmap", "Advanced", "Fine Bumps"]);
    let terrain = editor.component::<Terrain>("Terrain");
    assert!(terrain.einstein);
    let set_by_tools = ["width_m", "depth_m", "spacing_m", "heights", "layers", "material_layers"];
    for view in jarvig_core::internal::fields::describe(terrain) {
        assert!(
            set_by_tools.contains(&view.field.key) || editor.shows(&format!("About {}", view.path)),
            "{}",
            view.path
        );
    }
}
