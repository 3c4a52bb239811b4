//! Where new, dropped and dragged-in things end up.

use egui::{Key, PointerButton};
use jarvig_core::component::{MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Edit, Project};

use super::{assert_near, block, floor, stage};
use crate::content::wedge;
use crate::harness::{NONE, Workspace};

#[test]
fn new_things_stand_on_what_is_in_the_middle_of_the_view() {
    let workspace = stage([floor(0.0)]);
    let mut editor = workspace.open();
    editor.choose(&["Create", "Spot Light", "Create", "Player Start", "Create", "Block"]);
    assert_eq!((editor.position("Block"), editor.position("Player Start")), (DVec3::Y * 0.5, DVec3::ZERO));
    let spot = editor.entity("Spot Light").pose();
    assert!(spot.position == DVec3::Y * 3.0 && spot.forward().abs_diff_eq(DVec3::NEG_Y, 1e-12));

    editor.choose(&["Create", "Sphere"]);
    assert!(editor.position("Sphere").distance(editor.position("Block")) >= 1.0, "it is not put inside the block");

    let seen = editor.on_screen(DVec3::ONE);
    editor.choose(&["Create", "Camera"]);
    editor.key(NONE, Key::Num0);
    editor.assert_shows("Looking through Camera");
    assert_near(editor.on_screen(DVec3::ONE), seen);
}

#[test]
fn the_right_click_menu_creates_where_it_was_opened() {
    let workspace = stage([floor(-1.15)]);
    let mut editor = workspace.open();
    editor.click_at(editor.on_screen(dvec3(-2.05, -1.15, 1.45)), PointerButton::Secondary, 1);
    assert_eq!(editor.selected(), ["Floor"]);
    editor.choose(&["Create Here", "Block"]);
    assert_eq!(editor.position("Block"), dvec3(-2.0, -0.65, 1.5));
    assert_eq!(editor.component::<ParametricBlock>("Block").size_m, DVec3::ONE);
}

#[test]
fn end_drops_the_selection_through_what_is_hidden_onto_the_floor() {
    let workspace = stage([floor(-1.0), block("Shelf", DVec3::Y), block("Crate", DVec3::Y * 4.0)]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Drop to Floor"]);
    assert_eq!(editor.position("Crate").y, 2.0);
    editor.click("Shelf");
    editor.key(NONE, Key::H);
    editor.click("Crate");
    editor.key(NONE, Key::End);
    assert_eq!(editor.position("Crate").y, -0.5);
}

#[test]
fn a_drop_onto_a_model_has_it_read_in_the_background_and_only_once() {
    let workspace = stage([block("Crate", dvec3(1.0, 9.0, -1.0))]);
    let model = Project::open(workspace.project()).unwrap().import(wedge(&workspace), |_| {}).unwrap().entry;
    let mut lying = Transform::at(DVec3::Y * 2.0).rotated(DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2));
    lying.scale = DVec3::splat(5.0);
    workspace.change_on_disk(|_| vec![Edit::Create(model.to_entity().with(lying))]);
    let mut editor = workspace.open();
    editor.click("Crate");

    editor.set_key(Key::End, true);
    assert!(editor.position("Crate").y == 9.0 && editor.state().unread_model(editor.entity("Wedge")).is_some());
    editor.set_key(Key::End, false);
    editor.assert_shows("Reading the models under the selection");
    editor.settle();
    assert_eq!(editor.position("Crate").y, 2.5);

    editor.click("Undo Drop to Floor");
    editor.set_key(Key::End, true);
    assert_eq!(editor.position("Crate").y, 2.5);

    editor.choose(&["View", "Reload Models and Textures"]);
    assert!(editor.state().unread_model(editor.entity("Wedge")).is_some(), "the file may have changed");
}

#[test]
fn a_texture_set_goes_onto_what_it_is_dropped_on() {
    let workspace = Workspace::sample("lighting-lab");
    let mut editor = workspace.open();
    let target = editor.on_screen(editor.position("Matte Sphere"));
    editor.drag_without_release(editor.rect("Texture set LabBricks").center(), target);
    editor.assert_shows("Apply to Matte Sphere");
    editor.release(target);
    assert_eq!(editor.component::<MeshRenderer>("Matte Sphere").material.name, "LabBricks");
}
