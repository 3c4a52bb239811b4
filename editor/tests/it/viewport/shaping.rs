//! The handles of shapes and cutters, and cutters' outlines.

use egui::Key;
use jarvig_core::component::{Component, ComponentKind, Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity};

use super::{sized, stage, wall};
use crate::harness::{CTRL, Driver, NONE};

fn wall_with_window() -> [Entity; 2] {
    let wall = wall();
    let window = sized("Hole", DVec3::X, DVec3::ONE).with(Component::new(ComponentKind::Cutter)).child_of(wall.uuid);
    [wall, window]
}

#[test]
fn every_shape_has_handles_that_leave_the_opposite_face() {
    let size_m = DVec3::splat(2.0);
    let sized = [Mesh::ramp, Mesh::stairs, Mesh::cylinder, Mesh::cone, Mesh::arch].map(|shape| shape(size_m));
    let others = [Mesh::cube(2.0), Mesh::sphere(1.0), Mesh::capsule(1.0, 2.0), Mesh::floor(2.0, 2.0)];
    let shapes = sized.into_iter().chain(others).enumerate();
    let workspace = stage(shapes.map(|(index, mesh)| {
        Entity::new(format!("Shape {index}")).with(Transform::default()).with(MeshRenderer::new(mesh))
    }));
    let mut editor = workspace.open();
    editor.choose(&["Block Shape Tool", "Snapping"]);
    for name in (0..9).map(|index| format!("Shape {index}")) {
        editor.click(&name);
        editor.drag_between(DVec3::X, DVec3::X * 2.04);
        assert_eq!(editor.extent(&name).map(|corner| corner.x), [-1.0, 2.0], "{name}");
        editor.key(CTRL, Key::Z);
    }
    assert!(!editor.is_dirty());
}

#[test]
fn resizing_a_wall_leaves_its_window_and_a_window_has_handles_of_its_own() {
    let workspace = stage(wall_with_window());
    let mut editor = workspace.open();
    editor.choose(&["Wall", "Block Shape Tool", "Snapping"]);
    editor.drag_between(dvec3(-2.0, 1.5, 0.0), dvec3(-3.0, 1.5, 0.0));
    assert_eq!((editor.extent("Wall")[0].x, editor.position("Hole")), (-3.0, dvec3(1.0, 1.5, 0.0)));

    editor.key(NONE, Key::CloseBracket);
    editor.drag_between(dvec3(0.5, 1.5, 0.0), dvec3(-1.0, 1.5, 0.0));
    assert_eq!(editor.extent("Hole").map(|corner| corner.x), [-1.0, 1.5]);
}

#[test]
fn a_cutters_outline_is_faint_until_its_wall_is_selected_and_can_be_clicked() {
    let workspace = stage(wall_with_window());
    let mut editor = workspace.open();
    let strengths = |editor: &Driver| editor.editor().viewport.outlined_cutters().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(strengths(&editor), [false]);
    editor.key(NONE, Key::Q);
    editor.click_on(dvec3(-1.0, 1.5, 0.125));
    assert_eq!((editor.selected(), strengths(&editor)), (vec!["Wall"], vec![true]));
    editor.click_on(dvec3(1.0, 2.0, 0.5));
    assert_eq!(editor.selected(), ["Hole"]);
    editor.key(NONE, Key::G);
    assert!(strengths(&editor).is_empty());
}

#[test]
fn what_is_locked_has_no_gizmo_and_no_handles() {
    let wall = wall();
    let uuid = wall.uuid;
    let workspace = stage([wall]);
    workspace.change_on_disk(|_| vec![Edit::SetLocked(vec![uuid], true)]);
    let mut editor = workspace.open();
    let on_arrow = editor.on_arm(DVec3::Y * 1.5, DVec3::X, 60.0);
    for (tool, grabbed) in [("Move Tool", on_arrow), ("Block Shape Tool", dvec3(2.0, 1.5, 0.0))] {
        editor.choose(&["Wall", tool]);
        editor.drag_without_release(editor.on_screen(grabbed), editor.on_screen(grabbed + DVec3::X));
        assert!(!editor.state().in_drag() && !editor.shows("Esc  cancel") && !editor.shows("is locked"), "{tool}");
        editor.release(editor.on_screen(grabbed + DVec3::X));
    }
    assert!(!editor.is_dirty());
}
