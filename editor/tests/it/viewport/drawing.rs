//! The Draw tool, and the commands that make rooms, doors and windows.

use egui::{Key, Modifiers, PointerButton};
use jarvig_core::Ray;
use jarvig_core::component::{ComponentKind, Material, Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::blockout::OrientedBox;

use super::{sized, stage, stage_at, wall};
use crate::harness::{CTRL, Driver, NONE, Workspace};

impl Driver {
    /// Drags a footprint, pulls its far corner by `pull`, and clicks.
    pub fn draw(&mut self, from: DVec3, to: DVec3, pull: DVec3) {
        self.drag_between(from, to);
        self.click_on(to + pull);
    }

    /// The lowest and the highest corner of the AABB around a block or a shape.
    pub fn extent(&self, name: &str) -> [DVec3; 2] {
        let bounds = OrientedBox::of(self.entity(name)).unwrap().bounds();
        [bounds.min, bounds.max].map(|corner| (corner * 1e6).round() / 1e6)
    }

    fn parent_of(&self, name: &str) -> &str {
        self.entity(name).parent().unwrap().name()
    }

    fn is_open(&self, from: DVec3, to: DVec3) -> bool {
        self.state().raycast(Ray::new(from, to - from).within(from.distance(to)), &|_| true).is_none()
    }
}

#[test]
fn a_block_is_drawn_on_the_absolute_grid_in_one_step_and_the_tool_stays_on() {
    for origin in [DVec3::ZERO, dvec3(1e9, 0.0, -1e9)] {
        let workspace = stage_at(origin, []);
        let mut editor = workspace.open();
        editor.key(NONE, Key::D);
        editor.drag_between(origin + dvec3(-1.05, 0.0, -0.95), origin + dvec3(1.95, 0.0, 1.05));
        editor.assert_shows("3 × 2 × 3 m");
        editor.move_to(editor.on_screen(origin + dvec3(1.95, 1.45, 1.05)));
        editor.assert_shows("3 × 2 × 1.5 m");
        editor.click_on(origin + dvec3(1.95, 1.45, 1.05));
        assert_eq!(editor.position("Block") - origin, dvec3(0.5, 0.75, 0.0));
        let block = editor.component::<ParametricBlock>("Block");
        assert_eq!((block.size_m, &block.material), (dvec3(3.0, 1.5, 2.0), &Material::grid()));
        assert_eq!((editor.selected(), editor.state().authored().undo_label()), (vec!["Block"], Some("Draw Block")));

        // On top of the first, and as high, because nothing is pulled.
        editor.draw(origin + dvec3(0.0, 1.5, 0.5), origin + dvec3(1.0, 1.5, -0.5), DVec3::ZERO);
        assert_eq!(editor.position("Block 2") - origin, dvec3(0.5, 2.25, 0.0));
        (0..2).for_each(|_| editor.key(CTRL, Key::Z));
        assert!(!editor.is_dirty() && !editor.has("Block"));
    }
}

#[test]
fn escape_or_the_right_button_cancels_at_either_stage_and_a_click_only_selects() {
    let workspace = stage([sized("Crate", dvec3(-2.0, 0.5, 0.0), DVec3::ONE)]);
    let mut editor = workspace.open();
    editor.click("Draw Tool");
    let corner = editor.on_screen(dvec3(2.0, 0.0, 1.0));
    editor.drag_without_release(editor.on_screen(DVec3::ZERO), corner);
    editor.assert_shows("2 × 1 m");
    editor.key(NONE, Key::Escape);
    editor.release(corner);

    let cancels: [fn(&mut Driver); 2] = [
        |editor| editor.key(NONE, Key::Escape),
        |editor| editor.click_at(editor.middle(), PointerButton::Secondary, 1),
    ];
    for cancel in cancels {
        editor.drag(editor.on_screen(DVec3::ZERO), corner);
        editor.move_to(editor.on_screen(dvec3(2.0, 1.0, 1.0)));
        assert!(editor.has("Block"));
        cancel(&mut editor);
        assert!(!editor.has("Block") && !editor.state().in_drag());
    }
    editor.click_on(dvec3(-2.0, 1.0, 0.0));
    assert_eq!((editor.selected(), editor.state().authored().undo_label()), (vec!["Crate"], None));
}

#[test]
fn a_line_becomes_a_wall_and_a_pull_downwards_a_floor() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    editor.enter("Wall Thickness", "0.2");
    editor.draw(dvec3(-2.0, 0.0, -2.0), dvec3(1.0, 0.0, -2.05), DVec3::Y * 2.0);
    assert_eq!(editor.extent("Block"), [dvec3(-2.0, 0.0, -2.2), dvec3(1.0, 2.0, -2.0)]);
    editor.draw(DVec3::ZERO, dvec3(2.0, 0.0, 2.0), DVec3::Y * -0.5);
    assert_eq!(editor.extent("Block 2"), [dvec3(0.0, -0.5, 0.0), dvec3(2.0, 0.0, 2.0)]);
}

#[test]
fn a_block_on_a_turned_wall_is_turned_with_it() {
    let turned = DQuat::from_rotation_y(0.4);
    let workspace = stage([wall().with(Transform::at(DVec3::Y * 1.5).rotated(turned))]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    editor.draw(turned * dvec3(-1.03, 1.02, 0.125), turned * dvec3(0.52, 1.48, 0.125), turned * DVec3::Z * 0.75);
    let shelf = editor.entity("Block").pose();
    assert!(shelf.position.abs_diff_eq(turned * dvec3(-0.25, 1.25, 0.5), 1e-9), "{shelf:?}");
    assert!(shelf.rotation.abs_diff_eq(turned, 1e-9));
    assert_eq!(editor.component::<ParametricBlock>("Block").size_m, dvec3(1.5, 0.5, 0.75));
}

#[test]
fn every_shape_fills_what_was_drawn_and_stairs_rise_along_the_drag() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    for name in ["Ramp", "Stairs", "Cylinder", "Cone", "Arch"] {
        for end in [dvec3(2.0, 0.0, 1.0), dvec3(-2.0, 0.0, 1.0), dvec3(1.0, 0.0, 2.0), dvec3(1.0, 0.0, -2.0)] {
            editor.click(&format!("Draw {name}"));
            editor.draw(DVec3::ZERO, end, DVec3::Y * 1.5);
            assert_eq!(editor.extent(name), [end.min(DVec3::ZERO), end.max(DVec3::Y * 1.5)], "{name}");
            if matches!(editor.component::<MeshRenderer>(name).mesh, Mesh::Ramp(_) | Mesh::Stairs(_)) {
                assert!((editor.entity(name).pose().forward().dot(end) - 2.0).abs() < 1e-9, "{name} to {end}");
            }
            editor.key(CTRL, Key::Z);
        }
    }
    editor.click("Draw Plane");
    editor.drag_between(DVec3::ZERO, dvec3(2.0, 0.0, 1.0));
    assert_eq!((editor.extent("Plane")[1], editor.state().in_drag()), (dvec3(2.0, 0.05, 1.0), false));
}

#[test]
fn with_shift_stairs_rise_along_the_shorter_side() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    editor.click("Draw Stairs");
    editor.holding(egui::Modifiers::SHIFT, |editor| editor.draw(DVec3::ZERO, dvec3(3.0, 0.0, -1.0), DVec3::Y));
    assert_eq!(editor.extent("Stairs"), [DVec3::NEG_Z, dvec3(3.0, 1.0, 0.0)]);
    assert_eq!(editor.entity("Stairs").pose().forward(), DVec3::NEG_Z);
}

#[test]
fn in_an_orthographic_view_the_height_is_the_last_one() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    editor.draw(DVec3::ZERO, dvec3(1.0, 0.0, 1.0), DVec3::Y * 2.0);
    editor.key(NONE, Key::Num7);
    editor.drag_between(dvec3(-3.0, 0.0, 0.0), dvec3(-1.0, 0.0, 2.0));
    assert_eq!(editor.extent("Block 2"), [dvec3(-3.0, 0.0, 0.0), dvec3(-1.0, 2.0, 2.0)]);
    editor.key(NONE, Key::Num1);
    editor.drag_between(dvec3(2.0, 0.0, 0.0), dvec3(3.0, 1.0, 0.0));
    assert_eq!(editor.extent("Block 3"), [dvec3(2.0, 0.0, 0.0), dvec3(3.0, 1.0, 2.0)]);
}

#[test]
fn new_shapes_take_the_material_last_applied_until_it_is_dismissed() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    editor.drag(editor.rect("Texture set LabBricks").center(), editor.on_screen(editor.position("Matte Sphere")));
    editor.choose(&["Create", "Ramp", "Draw Tool", "Draw with the Grid Material", "Create", "Cone"]);
    assert_eq!(editor.component::<MeshRenderer>("Ramp").material.name, "LabBricks");
    assert_eq!(editor.component::<MeshRenderer>("Cone").material, Material::grid());
}

#[test]
fn one_drag_cuts_a_door_through_two_walls_that_stand_back_to_back() {
    let behind = sized("Behind", dvec3(0.0, 1.5, -0.375), dvec3(4.0, 3.0, 0.5));
    let workspace = stage([wall(), behind, sized("Far", dvec3(0.0, 1.5, -2.0), dvec3(4.0, 3.0, 0.25))]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::K);
    let end = editor.on_screen(dvec3(0.5, 0.02, 0.125));
    editor.drag_without_release(editor.on_screen(dvec3(-0.5, 2.0, 0.125)), end);
    assert!(editor.is_open(dvec3(0.0, 1.0, 1.0), dvec3(0.0, 1.0, -1.0)), "it cuts while it is dragged");
    editor.release(end);
    assert_eq!([editor.parent_of("Cutter"), editor.parent_of("Cutter 2")], ["Wall", "Behind"]);
    assert_eq!(editor.extent("Cutter"), [dvec3(-0.5, 0.0, -0.175), dvec3(0.5, 2.0, 0.175)]);
    assert_eq!(editor.entity("Far").children().len(), 0);
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());
}

#[test]
fn blocks_that_are_hollowed_together_become_numbered_rooms_in_one_step() {
    let block = |name, x| sized(name, DVec3::X * x, DVec3::splat(2.0));
    let workspace = stage([block("Block", -3.0), block("Shed", 0.0), block("Block 2", 3.0)]);
    let mut editor = workspace.open();
    editor.click("Shed");
    editor.key(CTRL, Key::A);
    editor.key(NONE, Key::O);
    assert_eq!(["Room", "Shed", "Room 2"].map(|name| editor.entity(name).children().len()), [6; 3]);
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());
}

#[test]
fn hollow_makes_a_room_whose_walls_take_doors_and_windows() {
    let workspace = stage([sized("Room", dvec3(0.0, 1.5, -1.0), dvec3(4.0, 3.0, 4.0))]);
    let mut editor = workspace.open();
    editor.click("Room");
    editor.click("Build");
    editor.enter("Wall Thickness", "0.2");
    editor.key(NONE, Key::Escape);
    editor.click_at(editor.on_screen(dvec3(0.0, 1.0, 1.0)), PointerButton::Secondary, 1);
    editor.click("Hollow");
    assert_eq!(editor.extent("Floor"), [dvec3(-2.0, 0.0, -3.0), dvec3(2.0, 0.2, 1.0)]);

    editor.click_at(editor.on_screen(dvec3(-1.0, 1.0, 1.0)), PointerButton::Secondary, 1);
    editor.choose(&["Create Here", "Door Cutter"]);
    assert_eq!(editor.extent("Door"), [dvec3(-1.5, 0.2, 0.75), dvec3(-0.5, 2.45, 1.05)]);
    assert!(editor.is_open(dvec3(-1.0, 0.3, 2.0), dvec3(-1.0, 0.3, 0.0)));

    // The door is selected, so the window goes in the same wall.
    editor.choose(&["Create", "Window Cutter"]);
    assert_eq!(editor.parent_of("Window"), editor.parent_of("Door"));
    assert_eq!(editor.extent("Window").map(|corner| corner.y), [1.2, 2.45]);

    // This one reaches into the floor too.
    editor.key(NONE, Key::K);
    editor.drag_between(dvec3(2.0, 2.0, 0.0), dvec3(2.0, 0.0, -1.0));
    assert_eq!(editor.parent_of("Cutter"), "Room");
}

#[test]
fn two_storeys_get_a_door_drawn_from_the_floors_edge_and_a_stairwell_through_both_slabs() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::D);
    editor.draw(dvec3(-2.0, 0.0, -2.0), dvec3(2.0, 0.0, 1.0), DVec3::Y * 2.0);
    editor.key(NONE, Key::O);
    // The press misses the roof by a little.
    editor.drag_between(dvec3(-2.05, 2.0, 1.05), dvec3(2.0, 2.0, -2.0));
    editor.click_on(dvec3(2.0, 2.0, -2.0));
    assert_eq!(editor.extent("Block"), [dvec3(-2.0, 2.0, -2.0), dvec3(2.0, 4.0, 1.0)]);
    editor.key(NONE, Key::O);

    editor.key(NONE, Key::K);
    editor.drag_between(dvec3(-0.5, 0.03, 1.0), dvec3(0.5, 1.5, 1.0));
    assert_eq!(editor.extent("Cutter"), [dvec3(-0.5, 0.0, 0.7), dvec3(0.5, 1.5, 1.05)]);

    editor.choose(&["Room 2", "Plan View"]);
    editor.drag_between(dvec3(-1.5, 0.0, -1.5), dvec3(1.0, 0.0, -0.5));
    assert_eq!([editor.parent_of("Cutter 2"), editor.parent_of("Cutter 3")], ["Floor", "Ceiling"]);
    assert!(editor.is_open(dvec3(0.0, 3.0, -1.0), dvec3(0.0, 0.3, -1.0)));
    assert!(!editor.is_open(dvec3(0.0, 3.0, -1.0), dvec3(0.0, 0.1, -1.0)));
}

#[test]
fn a_block_too_thin_to_hollow_is_left_alone_with_a_warning() {
    let workspace = stage([wall()]);
    let mut editor = workspace.open();
    editor.click("Wall");
    editor.key(NONE, Key::O);
    assert!(!editor.is_dirty() && editor.state().log.entries().iter().any(|entry| entry.text.contains("Wall")));
}

#[test]
fn a_block_becomes_a_cutter_of_what_it_overlaps_and_back() {
    let workspace = stage([wall(), sized("Plug", dvec3(1.0, 1.5, 0.0), DVec3::ONE)]);
    let mut editor = workspace.open();
    editor.click("Plug");
    editor.key(Modifiers::SHIFT, Key::K);
    assert_eq!((editor.parent_of("Plug"), editor.position("Plug")), ("Wall", dvec3(1.0, 1.5, 0.0)));
    assert!(editor.is_open(dvec3(1.0, 1.5, 1.0), dvec3(1.0, 1.5, -1.0)));
    editor.key(Modifiers::SHIFT, Key::K);
    assert!(!editor.entity("Plug").has(ComponentKind::Cutter));
}

#[test]
fn a_new_cutter_joins_the_wall_that_it_touches_or_says_that_it_cuts_nothing() {
    let on_wall = sized("Plug", dvec3(1.0, 1.5, 0.625), DVec3::ONE);
    let workspace = stage([wall(), on_wall, sized("Stray", DVec3::Z * 3.0, DVec3::ONE)]);
    let mut editor = workspace.open();
    editor.choose(&["Plug", "Build", "Use as Cutter"]);
    assert_eq!(editor.parent_of("Plug"), "Wall");
    assert!(!editor.shows("cuts nothing yet"));
    editor.choose(&["Stray", "Build", "Use as Cutter"]);
    editor.assert_shows("cuts nothing yet, because it has no parent");
}
