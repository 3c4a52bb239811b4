//! References between entities, and game entities in the viewport.

use egui::{Key, PointerButton, Pos2, Shape};
use jarvig_core::component::{ParametricBlock, PointLight, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, EntityLink, EntityRef};

use super::{TYPES, data, thing};
use crate::harness::{CTRL, Driver, NONE, Workspace};
use crate::viewport::{block, stage};

const SWITCH: &str = "castle.Switch";
const LEVER_AT: DVec3 = dvec3(-2.0, 0.0, 0.0);
const GATE_AT: DVec3 = dvec3(2.0, 0.0, 0.0);

/// A Lever with no geometry, and a Gate.
fn hall(is_wired: bool) -> Workspace {
    let gate = block("Gate", GATE_AT);
    let link = if is_wired { gate.uuid.into() } else { EntityLink::NONE };
    let fields = format!(r#"{{"door": {}}}"#, link.to_json().to_text());
    let lever = Entity::new("Lever").with(Transform::at(LEVER_AT)).with(data(SWITCH, &fields));
    let workspace = stage([gate, lever]);
    workspace.write_types(TYPES);
    workspace
}

impl Driver {
    fn door_of(&self, lever: EntityRef) -> Option<EntityRef<'_>> {
        self.state().scene().entity(EntityLink::from_json(lever.game_data(SWITCH)?.json().get("door")?)?)
    }

    fn wired_to(&self) -> Option<&str> {
        self.door_of(self.entity("Lever")).map(EntityRef::name)
    }

    /// The opacity of the line that is drawn from one point to the other.
    fn line_between(&self, from: DVec3, to: DVec3) -> Option<u8> {
        let is_near = |seen: Pos2, point| seen.distance(self.on_screen(point)) < 0.5;
        self.harness.output().shapes.iter().rev().find_map(|clipped| match clipped.shape {
            Shape::LineSegment { points, stroke } if is_near(points[0], from) && is_near(points[1], to) => {
                Some(stroke.color.a())
            }
            _ => None,
        })
    }
}

#[test]
fn a_reference_is_chosen_from_a_list_followed_and_cleared() {
    let workspace = hall(false);
    let mut editor = workspace.open();
    editor.choose(&["Lever", "Door"]);
    editor.type_text("gat");
    editor.key(NONE, Key::Enter);
    assert_eq!((editor.wired_to(), editor.value("Door").as_str()), (Some("Gate"), "Gate"));

    editor.click("Go to Door");
    assert_eq!(editor.selected(), ["Gate"]);
    editor.key(NONE, Key::Delete);
    editor.choose(&["Lever", "Problems Tab"]);
    assert!(editor.value("Door") == "Missing" && editor.shows("refers to an entity that is not in the level"));
    editor.click("Clear Door");
    assert_eq!(editor.fields("Lever", SWITCH), r#"{"door":null}"#);
    editor.assert_shows("No problems");
}

#[test]
fn the_eyedropper_takes_a_click_in_the_viewport_or_the_outliner_and_keeps_the_selection() {
    let workspace = hall(false);
    let mut editor = workspace.open();
    editor.choose(&["Lever", "Pick Door by a Click"]);
    editor.click_on(DVec3::Y * 2.5);
    editor.assert_shows("Click the entity for Door");
    editor.click_on(GATE_AT);
    assert_eq!((editor.wired_to(), editor.selected()), (Some("Gate"), vec!["Lever"]));
    assert!(!editor.shows("Click the entity"));

    editor.choose(&["Pick Door by a Click", "World Settings"]);
    assert_eq!((editor.wired_to(), editor.selected()), (Some("World Settings"), vec!["Lever"]));
    editor.key(CTRL, Key::Z);
    assert_eq!(editor.wired_to(), Some("Gate"));
}

#[test]
fn escape_and_play_put_the_eyedropper_away() {
    let workspace = hall(false);
    let mut editor = workspace.open();
    for key in [Key::Escape, Key::F5] {
        editor.choose(&["Lever", "Pick Door by a Click"]);
        editor.key(NONE, key);
        assert_eq!(editor.selected(), ["Lever"]);
        editor.click_on(GATE_AT);
        assert_eq!((editor.wired_to(), editor.selected()), (None, vec!["Gate"]));
    }
}

#[test]
fn a_line_leads_to_the_target_and_a_fainter_one_to_the_selection() {
    let workspace = hall(true);
    let mut editor = workspace.open();
    let line = |editor: &Driver| editor.line_between(LEVER_AT, GATE_AT);
    assert_eq!(line(&editor), None);
    editor.click("Gate");
    assert!(line(&editor).is_some_and(|opacity| opacity < 255));
    editor.click("Lever");
    assert_eq!(line(&editor), Some(255));

    editor.click("Clear Door");
    assert_eq!(line(&editor), None);
    editor.key(CTRL, Key::Z);
    editor.enter("Position Z", "1");
    assert_eq!(editor.line_between(LEVER_AT + DVec3::Z, GATE_AT), Some(255));
    editor.choose(&["Switch Options", "Remove Switch", "Gate"]);
    assert_eq!(editor.line_between(LEVER_AT + DVec3::Z, GATE_AT), None);
}

#[test]
fn copies_refer_to_each_other_and_a_lone_copy_to_the_original() {
    let workspace = hall(true);
    let mut editor = workspace.open();
    let duplicate = |editor: &mut Driver| editor.key(CTRL, Key::D);
    let paste = |editor: &mut Driver| {
        editor.choose(&["Edit", "Copy"]);
        editor.choose(&["Edit", "Paste"]);
    };
    for copy in [duplicate, paste] {
        let gate = editor.entity("Gate").uuid();
        editor.click("Lever");
        copy(&mut editor);
        let lever = editor.state().selected().next().unwrap();
        assert!(lever.uuid() != editor.entity("Lever").uuid() && editor.door_of(lever).unwrap().uuid() == gate);
        editor.key(CTRL, Key::Z);

        editor.key(CTRL, Key::A);
        copy(&mut editor);
        let door = editor.state().selected().find_map(|copy| editor.door_of(copy)).unwrap().uuid();
        assert!(door != gate && editor.state().selection.contains(door));
        editor.key(CTRL, Key::Z);
    }
}

#[test]
fn an_entity_with_only_game_components_has_an_icon_to_click() {
    let workspace = hall(false);
    let mut editor = workspace.open();
    let beside = editor.on_screen(LEVER_AT) + egui::vec2(-7.0, 7.0);
    editor.click_at(beside, PointerButton::Primary, 1);
    assert_eq!(editor.selected(), ["Lever"]);
    editor.choose(&["Switch Options", "Remove Switch", "Gate"]);
    editor.click_at(beside, PointerButton::Primary, 1);
    assert!(editor.selected().is_empty());
}

#[test]
fn the_scale_gizmo_resizes_a_block_that_has_a_game_component_or_a_light() {
    let tagged = thing("Crate", "design.Secret", "{}").with(Transform::default()).with(ParametricBlock::default());
    for entity in [tagged, block("Crate", DVec3::ZERO).with(PointLight::default())] {
        let workspace = stage([entity]);
        let mut editor = workspace.open();
        editor.choose(&["Crate", "Scale Tool", "Snapping"]);
        editor.drag_between(editor.on_arm(DVec3::ZERO, DVec3::X, 60.0), editor.on_arm(DVec3::ZERO, DVec3::X, 114.0));
        assert_eq!(editor.component::<ParametricBlock>("Crate").size_m, dvec3(2.0, 1.0, 1.0));
        assert_eq!(editor.entity("Crate").scale(), DVec3::ONE);
    }
}
