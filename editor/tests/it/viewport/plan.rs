//! The plan view and the ruler.

use egui::Key;
use jarvig_core::Entity;
use jarvig_core::component::{PointLight, Transform};
use jarvig_core::glam::{DVec3, dvec3};

use super::{assert_near, sized, stage, wall};
use crate::harness::{Driver, NONE, Workspace};

/// Two storeys, each with a wall, a table and a lamp, under a roof.
fn house() -> Workspace {
    let storey = |name: &str, floor_m: f64, side: f64| {
        let lamp = Entity::new(format!("{name} Lamp")).with(Transform::at(dvec3(side, floor_m + 1.0, 2.0)));
        [
            sized(&format!("{name} Floor"), DVec3::Y * (floor_m - 0.125), dvec3(6.0, 0.25, 6.0)),
            sized(&format!("{name} Wall"), dvec3(0.0, floor_m + 1.375, -2.0 * side), dvec3(4.0, 2.75, 0.5)),
            sized(&format!("{name} Table"), dvec3(side, floor_m + 0.5, 0.0), DVec3::ONE),
            lamp.with(PointLight::default()),
        ]
    };
    let roof = sized("Roof", DVec3::Y * 5.875, dvec3(6.0, 0.25, 6.0));
    stage(storey("Lower", 0.0, 1.0).into_iter().chain(storey("Upper", 3.0, -1.0)).chain([roof]))
}

impl Driver {
    fn cut_m(&self) -> Option<f64> {
        self.editor().viewport.cut_m(self.state())
    }

    fn clicked_at(&mut self, x: f64, z: f64) -> String {
        self.click_on(dvec3(x, 0.0, z));
        self.selected().join(", ")
    }
}

#[test]
fn a_plan_shows_and_picks_one_storey_and_gives_the_view_back() {
    let workspace = house();
    let mut editor = workspace.open();
    let seen = editor.on_screen(DVec3::ONE);
    editor.key(NONE, Key::Q);
    editor.key(NONE, Key::P);
    assert_eq!(editor.cut_m(), Some(1.5));
    let places = [(1.0, 0.0), (-1.0, 0.0), (1.5, -2.0), (1.0, 2.0), (-1.0, 2.0)];
    let lower = ["Lower Table", "Lower Floor", "Lower Wall", "Lower Lamp", "Lower Floor"];
    assert_eq!(places.map(|(x, z)| editor.clicked_at(x, z)), lower);

    (0..3).for_each(|_| editor.key(NONE, Key::PageUp));
    let upper = ["Upper Floor", "Upper Table", "Upper Floor", "Upper Wall", "Upper Lamp"];
    assert_eq!(places.map(|(x, z)| editor.clicked_at(x, z)), upper);
    editor.drag_between(dvec3(-2.5, 0.0, -2.5), dvec3(2.5, 0.0, 2.5));
    assert_eq!(editor.selected(), ["Upper Wall", "Upper Table", "Upper Lamp"]);

    editor.key(NONE, Key::P);
    assert_eq!(editor.cut_m(), None);
    assert_near(editor.on_screen(DVec3::ONE), seen);
}

#[test]
fn a_plan_opens_on_the_selections_storey_and_what_is_drawn_stands_on_its_floor() {
    let workspace = house();
    let mut editor = workspace.open();
    editor.choose(&["Upper Wall", "Plan View", "Draw Tool"]);
    assert_eq!(editor.cut_m(), Some(4.5));
    editor.enter("Draw Height", "2.75");
    // It starts just outside the floor's edge.
    editor.drag_between(dvec3(3.04, 0.0, -1.0), dvec3(1.0, 0.0, -1.04));
    assert_eq!(editor.extent("Block"), [dvec3(1.0, 3.0, -1.25), dvec3(3.0, 5.75, -1.0)]);

    editor.key(NONE, Key::K);
    editor.drag_between(dvec3(0.5, 0.0, 2.0), dvec3(1.5, 0.0, 2.1));
    assert_eq!(editor.extent("Cutter"), [dvec3(0.5, 3.0, 1.7), dvec3(1.5, 5.25, 2.3)]);
    assert_eq!(editor.clicked_at(1.0, 2.0), "Upper Floor", "the doorway is open");

    // The wall's middle is above this cut, and it still has its gizmo.
    editor.enter("Cut Height", "3.5");
    editor.choose(&["Upper Wall", "Move Tool", "Snapping"]);
    editor.pull_arrow(editor.position("Upper Wall"), DVec3::X, 0.5);
    assert_eq!(editor.position("Upper Wall").x, 0.5);
}

#[test]
fn a_plan_is_kept_on_reopening() {
    let workspace = house();
    let mut editor = workspace.open();
    editor.choose(&["Plan View", "Raise the Cut", "File", "Quit"]);
    drop(editor);
    assert_eq!(workspace.open().cut_m(), Some(2.5));
}

#[test]
fn the_ruler_measures_between_vertices_or_grid_points_and_stays_until_dismissed() {
    let workspace = stage([sized("Crate", dvec3(0.0, 0.6, 0.0), dvec3(1.6, 1.2, 1.5))]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::M);
    editor.click_on(dvec3(-0.78, 0.03, 0.75));
    editor.click_on(dvec3(0.78, 1.2, -0.72));
    editor.key(NONE, Key::W);
    editor.move_to(editor.middle());
    editor.assert_shows("2.5 m\nX 1.6   Y 1.2   Z 1.5");
    editor.click("Dismiss Ruler");
    assert!(!editor.shows("X 1.6"));

    editor.key(NONE, Key::M);
    editor.drag_between(dvec3(-2.04, 0.0, 2.03), dvec3(1.02, 0.0, 1.96));
    editor.assert_shows("3 m\nX 3   Y 0   Z 0");
    editor.key(NONE, Key::Escape);
    assert!(!editor.shows("X 3") && !editor.is_dirty());
}

#[test]
fn an_icon_behind_a_wall_is_faint() {
    let lamp = |name: &str, z| Entity::new(name).with(Transform::at(dvec3(-0.5, 1.0, z))).with(PointLight::default());
    let workspace = stage([wall(), lamp("Before", 1.0), lamp("Behind", -1.0)]);
    let mut editor = workspace.open();
    let are_faint = |editor: &Driver| {
        ["Before", "Behind"].map(|it| editor.editor().viewport.is_icon_faint(editor.entity(it).uuid()))
    };
    assert_eq!(are_faint(&editor), [false, true]);
    editor.click("Wall");
    editor.key(NONE, Key::H);
    assert_eq!(are_faint(&editor), [false, false]);
}
