//! Moving, turning and scaling with the gizmos, and shaping blocks.

use std::f64::consts::FRAC_PI_2;

use egui::{Key, Modifiers};
use jarvig_core::component::{ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};

use super::{block, stage, stage_at};
use crate::harness::{CTRL, Driver, NONE};

/// Points along an arrow, and the radius of a ring.
const ARROW: f32 = 60.0;
const RING: f32 = 88.0;

impl Driver {
    pub fn pull_arrow(&mut self, pivot: DVec3, arm: DVec3, metres: f64) {
        let grabbed = self.on_arm(pivot, arm, ARROW);
        self.drag_between(grabbed, grabbed + arm * metres);
    }
}

#[test]
fn one_drag_moves_many_as_one_step_and_as_exactly_far_from_the_origin() {
    for origin in [DVec3::ZERO, dvec3(1e9, 0.0, -1e9)] {
        let left = block("Left", origin - DVec3::Z);
        let rider = block("Rider", DVec3::Y * 2.0).child_of(left.uuid);
        let workspace = stage_at(origin, [left, rider, block("Right", origin + DVec3::Z)]);
        let (mut editor, bytes) = (workspace.open(), workspace.bytes());
        editor.key(CTRL, Key::A);
        editor.pull_arrow(origin, DVec3::X, 1.5);
        let moved = ["Left", "Rider", "Right"].map(|name| editor.position(name) - origin);
        assert_eq!(moved, [dvec3(1.5, 0.0, -1.0), dvec3(1.5, 2.0, -1.0), dvec3(1.5, 0.0, 1.0)]);

        editor.key(CTRL, Key::Z);
        assert!(!editor.is_dirty() && editor.state().authored().to_document().to_bytes() == bytes);
    }
}

#[test]
fn escape_cancels_a_drag_for_good_and_a_click_on_a_handle_is_no_step() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Crate");
    let from = editor.on_screen(editor.on_arm(DVec3::ZERO, DVec3::Y, ARROW));
    editor.drag_without_release(from, editor.on_screen(DVec3::Y * 2.0));
    assert!(editor.position("Crate").y > 0.5 && editor.shows("Y +"));
    editor.key(NONE, Key::Escape);
    editor.move_to(editor.on_screen(DVec3::Y * 3.0));
    editor.release(editor.on_screen(DVec3::Y * 3.0));
    assert_eq!((editor.position("Crate"), editor.selected()), (DVec3::ZERO, vec!["Crate"]));

    editor.click_on(DVec3::ZERO);
    assert_eq!(editor.state().authored().undo_label(), None);
}

#[test]
fn snapping_follows_the_toolbar_and_ctrl_turns_it_the_other_way() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Crate");
    editor.holding(CTRL, |editor| editor.pull_arrow(DVec3::ZERO, DVec3::X, 0.83));
    assert_eq!(editor.position("Crate"), DVec3::X * 0.75);

    editor.choose(&["Snapping", "Snap steps", "Move by 0.1", "Snap steps"]);
    editor.pull_arrow(DVec3::X * 0.75, DVec3::Y, 0.72);
    assert_eq!(editor.position("Crate"), dvec3(0.75, 0.7, 0.0));
}

#[test]
fn local_axes_follow_the_entity() {
    let turned = DQuat::from_rotation_y(0.5);
    let workspace = stage([block("Crate", DVec3::ZERO).with(Transform::default().rotated(turned))]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Local Axes", "Snapping"]);
    editor.pull_arrow(DVec3::ZERO, turned * DVec3::X, 2.0);
    assert!(editor.position("Crate").distance(turned * DVec3::X * 2.0) < 1e-9);
}

#[test]
fn a_ring_turns_many_about_their_middle() {
    let workspace = stage([block("Left", -DVec3::X * 2.0), block("Right", DVec3::X * 2.0)]);
    let mut editor = workspace.open();
    editor.key(CTRL, Key::A);
    editor.choose(&["Rotate Tool", "Snapping"]);
    editor.key(NONE, Key::Num7);
    let on_ring = |x, z| editor.on_arm(DVec3::ZERO, dvec3(x, 0.0, z).normalize(), RING - 3.0);
    editor.drag_between(on_ring(1.0, 1.0), on_ring(1.0, -1.05));
    assert_eq!((editor.position("Left"), editor.position("Right")), (DVec3::Z * 2.0, DVec3::Z * -2.0));
    assert!(editor.entity("Right").pose().rotation.abs_diff_eq(DQuat::from_rotation_y(FRAC_PI_2), 1e-12));
}

#[test]
fn scaling_a_parent_stretches_its_childrens_offsets_and_sizes() {
    let parent = block("Parent", DVec3::ZERO);
    let workspace = stage([block("Child", DVec3::X * 3.0).child_of(parent.uuid), parent].into_iter().rev());
    let mut editor = workspace.open();
    editor.choose(&["Parent", "Scale Tool", "Snapping"]);
    editor.drag_between(editor.on_arm(DVec3::ZERO, DVec3::X, ARROW), editor.on_arm(DVec3::ZERO, DVec3::X, 1.9 * ARROW));
    assert_eq!(editor.position("Child"), DVec3::X * 6.0);
    assert_eq!(editor.component::<ParametricBlock>("Child").size_m, dvec3(2.0, 1.0, 1.0));
}

#[test]
fn shift_drags_away_a_copy_in_one_step() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.choose(&["Crate", "Snapping"]);
    editor.holding(Modifiers::SHIFT, |editor| editor.pull_arrow(DVec3::ZERO, DVec3::X, 2.0));
    let copy = editor.state().selected().next().unwrap().pose().position;
    assert_eq!((editor.position("Crate"), copy), (DVec3::ZERO, DVec3::X * 2.0));
    editor.key(CTRL, Key::Z);
    assert_eq!((editor.selected(), editor.is_dirty()), (vec!["Crate"], false));
}

#[test]
fn escape_takes_a_dragged_copy_away_in_play_too() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.choose(&["Play", "Crate"]);
    let count = |editor: &Driver| editor.state().scene().entity_count();
    let (before, from) = (count(&editor), editor.on_screen(editor.on_arm(DVec3::ZERO, DVec3::Y, ARROW)));
    editor.holding(Modifiers::SHIFT, |editor| editor.drag_without_release(from, editor.on_screen(DVec3::Y * 2.0)));
    assert_eq!(count(&editor), before + 1);
    editor.key(NONE, Key::Escape);
    editor.release(from);
    assert_eq!((count(&editor), editor.selected(), editor.state().is_playing()), (before, vec!["Crate"], true));
}

#[test]
fn a_runtime_actor_can_be_moved_and_stop_puts_it_back() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.choose(&["Play", "Crate", "Snapping"]);
    editor.pull_arrow(DVec3::ZERO, DVec3::X, 1.0);
    assert_eq!((editor.position("Crate"), editor.is_dirty()), (DVec3::X, false));
    editor.click("Stop");
    assert_eq!(editor.position("Crate"), DVec3::ZERO);
}

#[test]
fn handles_pull_a_face_or_both_and_cut_a_bevel_and_an_inset() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.click("Block Shape Tool");
    editor.assert_shows("Select a block");
    editor.choose(&["Crate", "Snapping"]);
    editor.drag_between(DVec3::X * 0.5, DVec3::X * 2.5);
    assert_eq!(editor.position("Crate"), DVec3::X);
    editor.holding(Modifiers::SHIFT, |editor| editor.drag_between(dvec3(1.0, 0.5, 0.0), dvec3(1.0, 1.0, 0.0)));
    editor.drag_between(dvec3(2.5, 1.0, 0.5), dvec3(2.5, 0.8, 0.5));
    editor.drag_between(dvec3(1.0, 1.0, 0.5), dvec3(1.0, 1.0, 0.2));

    let shaped = editor.component::<ParametricBlock>("Crate");
    assert_eq!((editor.position("Crate"), shaped.size_m), (DVec3::X, dvec3(3.0, 2.0, 1.0)));
    assert_eq!((shaped.bevel_m, shaped.inset_m), (0.2, [0.0, 0.0, 0.3, 0.0, 0.0, 0.0]));
    (0..4).for_each(|_| editor.key(CTRL, Key::Z));
    assert!(!editor.is_dirty());
}
