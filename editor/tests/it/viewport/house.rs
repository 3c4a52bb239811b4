//! The main steps by which `samples/house` was built, from an empty level to Play.

use egui::{Key, Modifiers};
use jarvig_core::component::{Face, ParametricBlock, PointLight, PrefabInstance, TextureMapping};
use jarvig_core::glam::dvec3;
use jarvig_core::internal::input;
use jarvig_core::{Level, Ray};

use crate::harness::{CTRL, Driver, NONE, Workspace};

fn drag(editor: &mut Driver, [x, z]: [f64; 2], [to_x, to_z]: [f64; 2]) {
    editor.drag_between(dvec3(x, 0.0, z), dvec3(to_x, 0.0, to_z));
}

/// Draws a storey of brick, 4 by 7 m, on the floor below the plan's cut.
fn draw_room(editor: &mut Driver) {
    editor.click("Draw Block");
    drag(editor, [-2.0, 3.0], [2.0, -4.0]);
    editor.double_click("Texture set Brick");
    editor.key(NONE, Key::O);
}

fn build_shell(editor: &mut Driver) {
    editor.choose(&["Plan View", "Draw Tool"]);
    draw_room(editor);
    editor.click("Draw Stairs");
    drag(editor, [-0.5, 1.5], [0.5, -2.5]);
    editor.key(NONE, Key::K);
    drag(editor, [-0.5, 2.875], [0.5, 2.875]);

    editor.enter("Cut Height", "4.5");
    draw_room(editor);
    editor.key(NONE, Key::K);
    // It begins on the top step, which is level with the floor.
    drag(editor, [-0.45, -2.45], [0.5, 1.5]);
    assert_eq!(editor.entity("Stairs").children().len(), 0);

    editor.key(NONE, Key::Num1);
    editor.drag_between(dvec3(-1.0, 4.0, 3.0), dvec3(1.0, 5.0, 3.0));
    editor.key(NONE, Key::W);
}

fn hang_lamps(editor: &mut Driver) {
    editor.choose(&["Create", "Point Light"]);
    for (axis, value) in [("X", "-1.25"), ("Y", "2.5"), ("Z", "2")] {
        editor.enter(&format!("Position {axis}"), value);
    }
    editor.key(Modifiers::ALT, Key::P);
    editor.enter("Prefab Name", "Lamp");
    editor.choose(&["Arrange", "Array…", "Grid"]);
    for (axis, count, step) in [("X", "2", "2.5"), ("Y", "2", "3"), ("Z", "3", "-2.5")] {
        editor.enter(&format!("Count {axis}"), count);
        editor.enter(&format!("Step {axis}"), step);
    }
    editor.click("Create Array");
}

#[test]
fn a_house_is_drawn_textured_lit_from_one_prefab_and_walked() {
    let workspace = Workspace::walking();
    let brick = workspace.project().join("Content/Materials/Brick");
    std::fs::create_dir_all(&brick).unwrap();
    for image in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/house/Content/Materials/Brick")).unwrap()
    {
        let image = image.unwrap();
        std::fs::copy(image.path(), brick.join(image.file_name())).unwrap();
    }
    let mut editor = workspace.open();
    build_shell(&mut editor);
    hang_lamps(&mut editor);

    editor.double_click("Prefab Lamp");
    editor.click("Create");
    editor.click("Sphere");
    editor.click("Save and Go Back");
    editor.key(CTRL, Key::S);
    editor.wait_for("the save", |editor| !editor.is_dirty());

    let level = Level::open(workspace.project()).unwrap();
    assert!(level.problems.is_empty(), "{}", level.problems);
    let lamps: Vec<_> = level.document.with_both::<PrefabInstance, PointLight>().collect();
    assert!(lamps.len() == 12 && lamps.iter().all(|(lamp, ..)| lamp.children().len() == 1) && editor.has("Lamp 12"));
    for wall in level.document.named("Front Wall") {
        let material = wall.get::<ParametricBlock>().unwrap().material_on(Face::Front);
        assert_eq!((material.name.as_str(), material.mapping), ("Brick", TextureMapping::World));
    }
    let world = level.document.instantiate();
    let hit_at = |x| world.raycast(Ray::new(dvec3(x, 4.5, 10.0), dvec3(0.0, 0.0, -1.0))).unwrap().position.z;
    assert!((hit_at(1.5) - 3.0).abs() < 1e-6 && hit_at(0.0) < 2.0, "the window is not open");

    editor.key(NONE, Key::F5);
    editor.hold(input::Key::KeyW, true);
    editor.wait_for("the pawn to reach the far wall", |editor| editor.feet().z < -3.3);
    assert!((editor.feet().y - 3.25).abs() < 0.05, "{}", editor.feet());
}
