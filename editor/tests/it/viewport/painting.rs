//! Putting materials on blocks and their faces, by dropping them and in the inspector.

use egui::Modifiers;
use jarvig_core::component::{Cutter, Face, FaceId, Material, ParametricBlock, PointLight, TextureMapping};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, LevelDocument};

use super::{block, stage};
use crate::harness::{Driver, Workspace};

const TOP: DVec3 = dvec3(0.1, 0.5, 0.1);

fn own_materials<'a>(editor: &'a Driver, name: &str) -> Vec<(Face, &'a str)> {
    let block = editor.component::<ParametricBlock>(name);
    Face::ALL.into_iter().filter_map(|face| Some((face, block.own_material_on(face)?.name.as_str()))).collect()
}

#[test]
fn a_drop_paints_one_face_or_with_shift_the_block_or_with_ctrl_the_selection() {
    let workspace = stage([block("Wall", DVec3::ZERO), block("Porch", 3.0 * DVec3::X)]);
    let mut editor = workspace.open();
    let top = editor.on_screen(TOP);
    editor.drag_without_release(editor.rect("Material Glass").center(), top);
    editor.assert_shows("Paint the top face of Wall\nShift: the whole block");
    editor.release(top);
    assert_eq!(own_materials(&editor, "Wall"), [(Face::Top, "glass")]);

    editor.holding(Modifiers::SHIFT, |editor| editor.drag(editor.rect("Material Measuring Grid").center(), top));
    assert_eq!(own_materials(&editor, "Wall"), []);
    assert_eq!(editor.component::<ParametricBlock>("Wall").material, Material::grid());
    editor.click("Undo Set Textures");
    assert_eq!(own_materials(&editor, "Wall"), [(Face::Top, "glass")]);

    editor.click("Wall");
    editor.click_holding(Modifiers::COMMAND, "Porch");
    editor.holding(Modifiers::COMMAND, |editor| editor.drag(editor.rect("Material Glass").center(), top));
    assert!(["Wall", "Porch"].iter().all(|name| editor.component::<ParametricBlock>(name).material.is_glass()));
}

#[test]
fn the_inspector_chooses_adjusts_and_resets_a_faces_material() {
    let workspace = stage([block("Wall", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.choose(&["Wall", "Top Face", "Measuring Grid", "Adjust Top Face"]);
    editor.enter("Tile Size W", "2");
    let block = editor.component::<ParametricBlock>("Wall");
    assert_eq!((block.material_on(Face::Top).tile_m, &block.material), ([2.0, 1.0], &Material::default()));
    editor.click("Reset Top Face");
    assert_eq!(*editor.component::<ParametricBlock>("Wall"), ParametricBlock::default());
}

#[test]
fn a_texture_set_is_laid_by_the_metre_and_its_factors_say_that_they_multiply() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.click("Matte Cube");
    editor.double_click("Texture set LabBricks");
    let material =
        |editor: &Driver| editor.component::<jarvig_core::component::MeshRenderer>("Matte Cube").material.clone();
    assert_eq!(material(&editor).mapping, TextureMapping::World);
    editor.assert_shows("multiply the maps");
    editor.choose(&["Mapping", "By the Metre, Object"]);
    assert_eq!(material(&editor).mapping, TextureMapping::Object);
}

#[test]
fn a_zero_that_is_not_a_quantity_is_shown_as_a_word() {
    let workspace = stage([Entity::new("Lamp").with(PointLight::default())]);
    let mut editor = workspace.open();
    editor.click("Lamp");
    assert_eq!(editor.value("Resolution"), "Automatic");
    editor.enter("Range", "0");
    assert_eq!(editor.value("Range"), "Unlimited");
    editor.enter("Resolution", "512");
    assert_eq!(editor.value("Resolution"), "512");
    editor.enter("Resolution", "automatic");
    assert_eq!(editor.component::<PointLight>("Lamp").shadow_resolution, 0);
}

#[test]
fn a_cutter_shows_its_shape_and_no_material() {
    let workspace = stage([block("Wall", DVec3::ZERO), block("Hole", DVec3::X).with(Cutter::default())]);
    let mut editor = workspace.open();
    for (name, has_look) in [("Wall", true), ("Hole", false)] {
        editor.click(name);
        assert_eq!(["Bevel", "Roughness", "Top Face"].map(|row| editor.shows(row)), [true, has_look, has_look]);
    }
}

#[test]
fn a_body_is_painted_face_by_face_and_can_be_made_a_plain_box() {
    let level = include_bytes!("../../../../core/tests/frozen/Content/Levels/EditedBlocks.jarviglevel");
    let workspace = stage(LevelDocument::parse(level).unwrap().named("Bench").map(|bench| bench.to_entity()));
    let mut editor = workspace.open();
    let riser = editor.on_screen(dvec3(1.0, 1.5, 0.1));
    editor.drag(editor.rect("Material Glass").center(), riser);
    let is_glass =
        |editor: &Driver, face| editor.component::<ParametricBlock>("Bench").material_of(FaceId(face)).is_glass();
    assert!(is_glass(&editor, 22) && !is_glass(&editor, 21));

    editor.click("Bench");
    assert!(editor.shows("Shaped in the original engine") && !editor.shows("Bevel"));
    editor.click("Reset Face 22");
    assert!(!is_glass(&editor, 22));
    editor.click("Make Plain Box");
    editor.enter("Size X", "3");
    assert_eq!(editor.component::<ParametricBlock>("Bench").size_m, dvec3(3.0, 2.0, 1.0));
}
