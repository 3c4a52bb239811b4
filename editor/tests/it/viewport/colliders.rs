//! The outlines of colliders, their handles, and the things of the Create menu that have them.

use egui::{Key, Modifiers};
use jarvig_core::Entity;
use jarvig_core::component::{Collider, ColliderShape, Joint, ParametricBlock, RigidBody, Transform, Walker};
use jarvig_core::glam::{DQuat, DVec3, dvec3};

use super::{block, floor, stage};
use crate::harness::{CTRL, Driver, NONE};

fn volume(name: &str, shape: ColliderShape, size_m: DVec3) -> Entity {
    let mut collider = Collider::new(shape);
    collider.size_m = size_m;
    Entity::new(name).with(collider)
}

impl Driver {
    fn outlined(&self) -> Vec<&str> {
        let entities = self.editor().viewport.outlined_colliders().filter_map(|uuid| self.state().scene().entity(uuid));
        let mut names: Vec<&str> = entities.map(|entity| entity.name()).collect();
        names.sort_unstable();
        names
    }
}

#[test]
fn what_is_invisible_is_always_outlined_and_the_rest_when_selected_or_on_request() {
    let workspace = stage([
        block("Plain", DVec3::X * 2.0),
        block("Body", DVec3::NEG_X * 2.0).with(RigidBody::default()),
        block("Ghost", DVec3::Z * 2.0).with(Collider::new(ColliderShape::None)),
        volume("Wall", ColliderShape::Box, DVec3::ONE),
        volume("Behind", ColliderShape::Box, DVec3::ONE).with(Transform::at(DVec3::splat(50.0))),
        Entity::new("Guard").with(Walker::default()),
    ]);
    let mut editor = workspace.open();
    assert_eq!(editor.outlined(), ["Guard", "Wall"]);
    editor.click("Body");
    assert_eq!(editor.outlined(), ["Body", "Guard", "Wall"]);
    editor.click("Wall");
    editor.key(NONE, Key::Delete);
    assert_eq!(editor.outlined(), ["Guard"]);
    editor.key(CTRL, Key::Z);
    editor.key(NONE, Key::C);
    assert_eq!(editor.outlined(), ["Body", "Guard", "Wall"]);
    editor.key(NONE, Key::H);
    assert_eq!(editor.outlined(), ["Body", "Guard"]);
    editor.key(NONE, Key::G);
    assert!(editor.outlined().is_empty());
}

#[test]
fn in_a_crowd_of_triggers_the_largest_are_outlined() {
    let small = (0..1000).map(|_| Entity::new("Small").with(Collider::trigger(DVec3::splat(0.1))));
    let workspace = stage(small.chain([Entity::new("Large").with(Collider::trigger(DVec3::ONE))]));
    let editor = workspace.open();
    assert_eq!((editor.outlined().len(), editor.outlined()[0]), (256, "Large"));
}

#[test]
fn a_trigger_is_picked_by_its_icon_or_its_lines_and_hides_nothing() {
    let trigger = Entity::new("Trigger").with(Collider::trigger(DVec3::splat(4.0)));
    let workspace = stage([trigger, block("Inside", dvec3(-1.4, 0.3, 0.0))]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::Q);
    for (point, name) in
        [(DVec3::ZERO, "Trigger"), (dvec3(-1.4, 0.3, 0.0), "Inside"), (dvec3(-2.0, 0.5, 2.0), "Trigger")]
    {
        editor.click_on(point);
        assert_eq!(editor.selected(), [name]);
    }
}

#[test]
fn a_handle_pulls_one_face_in_snapped_steps_as_one_undo_step() {
    let mut transform = Transform::default();
    transform.scale = dvec3(2.0, 1.0, 1.0);
    let workspace = stage([volume("Wall", ColliderShape::Box, DVec3::ONE).with(transform)]);
    let mut editor = workspace.open();
    editor.click("Wall");
    editor.key(NONE, Key::T);
    editor.key(NONE, Key::Y);
    editor.drag_between(DVec3::X, DVec3::X * 2.06);
    let collider = editor.component::<Collider>("Wall");
    assert_eq!((collider.size_m, collider.center_m), (dvec3(1.5, 1.0, 1.0), DVec3::X * 0.25));
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());

    editor.drag_between(DVec3::X, DVec3::NEG_X * 3.0);
    assert_eq!(editor.component::<Collider>("Wall").size_m.x, 0.005, "never 0, which would fit the mesh");
}

#[test]
fn a_sphere_stays_round_and_a_capsule_keeps_its_height() {
    let size_m = dvec3(1.0, 3.0, 1.0);
    for (shape, from, expected) in
        [(ColliderShape::Sphere, 1.5, DVec3::splat(4.0)), (ColliderShape::Capsule, 0.5, dvec3(2.0, 3.0, 2.0))]
    {
        let workspace = stage([volume("Round", shape, size_m)]);
        let mut editor = workspace.open();
        editor.click("Round");
        editor.key(NONE, Key::T);
        editor.key(NONE, Key::Y);
        editor.holding(Modifiers::SHIFT, |editor| editor.drag_between(DVec3::X * from, DVec3::X * (from + 0.5)));
        let collider = editor.component::<Collider>("Round");
        assert_eq!((collider.size_m, collider.center_m), (expected, DVec3::ZERO));
    }
}

#[test]
fn a_blocks_handles_give_way_to_its_colliders_while_all_colliders_show() {
    let workspace = stage([block("Block", DVec3::ZERO).with(Collider::default())]);
    let mut editor = workspace.open();
    let size_m = editor.component::<ParametricBlock>("Block").size_m;
    editor.click("Block");
    for key in [Key::T, Key::Y, Key::C] {
        editor.key(NONE, key);
    }
    editor.drag_between(DVec3::X * size_m / 2.0, DVec3::X * (size_m / 2.0 + 1.0));
    assert_eq!(editor.component::<Collider>("Block").size_m, size_m + DVec3::X);
    assert_eq!(editor.component::<ParametricBlock>("Block").size_m, size_m);
}

#[test]
fn a_new_trigger_wall_and_crate_stand_on_the_floor() {
    let workspace = stage([floor(0.0)]);
    let mut editor = workspace.open();
    editor.choose(&["Create", "Trigger", "Create", "Invisible Wall", "Create", "Crate"]);
    for (name, is_trigger) in [("Trigger", true), ("Invisible Wall", false)] {
        let collider = editor.component::<Collider>(name);
        let bottom = editor.position(name).y + collider.center_m.y - collider.size_m.y / 2.0;
        assert_eq!((bottom, collider.trigger), (0.0, is_trigger));
    }
    assert_eq!((editor.position("Crate").y, editor.component::<RigidBody>("Crate").mass_kg), (0.4, 20.0));
    assert!(editor.value("Mass").contains("20"));
}

#[test]
fn a_layers_toggle_changes_only_that_layer_of_each_selected_entity() {
    let mut other = Collider::default();
    other.layer = 0b100;
    let workspace = stage([Entity::new("One").with(Collider::default()), Entity::new("Other").with(other)]);
    let mut editor = workspace.open();
    editor.click("One");
    editor.click_holding(CTRL, "Other");
    editor.choose(&["Layers 2", "Unfold Collides With", "Collides With 32"]);
    let bits = |name| (editor.component::<Collider>(name).layer, editor.component::<Collider>(name).mask);
    assert_eq!([bits("One"), bits("Other")], [(0b11, u32::MAX >> 1), (0b110, u32::MAX >> 1)]);
}

#[test]
fn a_new_joint_rests_where_its_entity_is() {
    let transform = Transform::at(dvec3(1.0, 2.0, 3.0)).rotated(DQuat::from_rotation_y(0.5));
    let workspace = stage([Entity::new("Door").with(transform.clone())]);
    let mut editor = workspace.open();
    editor.choose(&["Door", "Add Component", "Joint"]);
    let joint = editor.component::<Joint>("Door");
    assert_eq!((joint.rest_translation, joint.rest_rotation), (transform.translation, transform.rotation));
}
