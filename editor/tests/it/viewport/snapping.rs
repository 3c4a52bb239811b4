//! Snapping to the absolute grid, to faces and to vertices.

use egui::Key;
use jarvig_core::Entity;
use jarvig_core::component::{PointLight, Transform};
use jarvig_core::glam::{DVec3, dvec3};

use super::{block, floor, sized, stage};
use crate::harness::{CTRL, NONE};

#[test]
fn a_face_that_is_off_the_grid_lands_on_it_and_the_other_axes_stay() {
    let start = dvec3(0.07, 0.61, 0.03);
    let lamp = Entity::new("Lamp").with(Transform::at(start + DVec3::Y)).with(PointLight::default());
    let workspace = stage([sized("Crate", start, dvec3(0.75, 1.0, 1.0)), lamp]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Snapping"]);
    editor.pull_arrow(start, DVec3::X, 1.0);
    assert_eq!(editor.position("Crate"), start.with_x(1.125));

    editor.key(NONE, Key::T);
    editor.drag_between(dvec3(1.125, 1.11, 0.03), dvec3(1.125, 1.95, 0.03));
    assert_eq!(editor.extent("Crate").map(|corner| corner.y), [0.11, 2.0]);

    editor.choose(&["Lamp", "Move Tool"]);
    editor.pull_arrow(start + DVec3::Y, DVec3::X, -1.0);
    assert_eq!(editor.position("Lamp").x, -1.0);
}

#[test]
fn a_moved_block_and_a_pulled_face_stop_flush_against_a_wall() {
    let workspace = stage([block("Crate", DVec3::ZERO), sized("Wall", dvec3(-2.23, 0.0, 0.0), dvec3(0.2, 3.0, 3.0))]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Snap to Faces"]);
    for metres in [-1.55, -1.7] {
        editor.pull_arrow(DVec3::ZERO, DVec3::X, metres);
        assert_eq!(editor.position("Crate"), DVec3::X * -1.63);
        editor.key(CTRL, Key::Z);
    }
    editor.holding(CTRL, |editor| editor.pull_arrow(DVec3::ZERO, DVec3::X, -1.55));
    assert_eq!(editor.position("Crate"), DVec3::X * -1.55);
    editor.key(CTRL, Key::Z);

    editor.key(NONE, Key::T);
    let to = editor.on_screen(DVec3::X * -2.05);
    editor.drag_without_release(editor.on_screen(DVec3::X * -0.5), to);
    editor.assert_shows("on a face");
    editor.release(to);
    assert_eq!(editor.extent("Crate")[0].x, -2.13);
}

#[test]
fn a_free_drag_lands_on_the_surface_under_the_pointer() {
    let table = sized("Table", dvec3(2.0, 0.0, -1.0), dvec3(2.0, 1.3, 2.0));
    let workspace = stage([floor(-1.0), block("Crate", DVec3::ZERO), table]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Snap to Faces", "Snapping"]);
    editor.drag_between(DVec3::ZERO, dvec3(2.04, 0.65, -0.97));
    assert_eq!(editor.position("Crate"), dvec3(2.0, 1.15, -1.0));
}

#[test]
fn corners_handles_and_drawings_snap_to_vertices() {
    let workspace = stage([block("Crate", DVec3::ZERO), block("Other", dvec3(2.13, 0.0, 0.0))]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Snap to Vertices", "Snapping"]);
    editor.pull_arrow(DVec3::ZERO, DVec3::X, 1.05);
    assert_eq!(editor.position("Crate"), DVec3::X * 1.13);
    editor.key(CTRL, Key::Z);

    editor.key(NONE, Key::T);
    editor.drag_between(DVec3::X * 0.5, dvec3(2.6, 0.48, 0.5));
    assert_eq!(editor.extent("Crate")[1].x, 2.63);
    editor.key(CTRL, Key::Z);

    editor.key(NONE, Key::D);
    editor.draw(dvec3(1.68, 0.5, 0.45), dvec3(2.25, 0.5, 0.0), DVec3::Y);
    assert_eq!(editor.extent("Block"), [dvec3(1.63, 0.5, 0.0), dvec3(2.25, 1.5, 0.5)]);
}

#[test]
fn the_grid_follows_the_snapping_step() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.choose(&["Snap steps", "Move by 0.5"]);
    assert_eq!(editor.editor().viewport.frame(editor.state()).overlays.grid_step_m, 0.5);
}
