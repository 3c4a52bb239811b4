//! Selecting with a click or a box.

use egui::{Key, Modifiers, PointerButton, Rect, Vec2, vec2};
use jarvig_core::Entity;
use jarvig_core::component::{Mesh, MeshRenderer, PointLight, Transform};
use jarvig_core::glam::{DVec3, dvec3};

use super::{block, floor, stage, stage_at};
use crate::harness::{CTRL, NONE};

#[test]
fn a_click_finds_the_edge_of_a_block_at_any_display_scale_and_any_distance_from_the_origin() {
    for (scale, origin) in [(1.0, DVec3::ZERO), (1.5, DVec3::X * 1e9), (2.0, DVec3::ZERO)] {
        let workspace = stage_at(origin, [block("Crate", origin)]);
        let mut editor = workspace.open();
        editor.harness.set_pixels_per_point(scale);
        editor.key(NONE, Key::Q);
        // From where the stage is seen, this edge is the block's left rim.
        let rim = editor.on_screen(origin + dvec3(-0.5, 0.0, 0.5));
        editor.click_at(rim + vec2(0.5, 0.0), PointerButton::Primary, 1);
        assert_eq!(editor.selected(), ["Crate"]);
        editor.click_at(rim - vec2(0.5, 0.0), PointerButton::Primary, 1);
        assert!(editor.selected().is_empty() && !editor.is_dirty());
    }
}

#[test]
fn clicks_add_toggle_take_icons_first_and_pass_through_what_is_hidden() {
    let lamp = Entity::new("Lamp").with(Transform::at(dvec3(-3.0, 1.0, 0.0))).with(PointLight::default());
    let workspace = stage([floor(-0.5), block("Crate", DVec3::X * 2.0), lamp]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    editor.click_on(editor.position("Lamp"));
    editor.holding(Modifiers::SHIFT, |editor| editor.click_on(editor.position("Crate")));
    assert_eq!(editor.selected(), ["Lamp", "Crate"]);
    editor.holding(CTRL, |editor| editor.click_on(editor.position("Lamp")));
    assert_eq!(editor.selected(), ["Crate"]);

    editor.key(NONE, Key::H);
    editor.click_on(editor.position("Crate"));
    assert_eq!(editor.selected(), ["Floor"]);
}

#[test]
fn a_box_takes_what_lies_wholly_inside_it() {
    let ball = Entity::new("Ball").with(MeshRenderer::new(Mesh::sphere(0.5)));
    let lamp = Entity::new("Lamp").with(Transform::at(DVec3::Y * 0.1)).with(PointLight::default());
    let workspace = stage([floor(-0.5), ball, block("Crate", DVec3::X * 3.0), lamp]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    let radius = editor.rect("Level view").height() / 2.0 * (0.5_f32 / 9.0).asin().tan() / 30_f32.to_radians().tan();
    let around = |margin: f32| Rect::from_center_size(editor.middle(), Vec2::splat(2.0 * (radius + margin)));
    let (tight, loose) = (around(-1.0), around(1.0));

    editor.drag(tight.min, tight.max);
    assert_eq!(editor.selected(), ["Lamp"]);
    editor.drag(loose.max, loose.min);
    assert_eq!(editor.selected(), ["Ball", "Lamp"]);

    let at_crate = editor.on_screen(editor.position("Crate"));
    editor
        .holding(Modifiers::SHIFT, |editor| editor.drag(at_crate - Vec2::splat(110.0), at_crate + Vec2::splat(110.0)));
    editor.holding(CTRL, |editor| editor.drag(tight.min, tight.max));
    assert_eq!(editor.selected(), ["Ball", "Crate"]);

    editor.drag_without_release(tight.min, tight.max);
    editor.key(NONE, Key::Escape);
    editor.release(tight.max);
    assert_eq!(editor.selected(), ["Ball", "Crate"]);
}

#[test]
fn the_click_that_closes_a_menu_selects_nothing() {
    let workspace = stage([floor(0.0)]);
    let mut editor = workspace.open();
    editor.click("File");
    editor.click_on(DVec3::ZERO);
    assert!(editor.selected().is_empty());
    editor.click_on(DVec3::ZERO);
    assert_eq!(editor.selected(), ["Floor"]);
}
