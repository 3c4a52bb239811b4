//! An instance in the inspector.

use jarvig_core::component::{GameData, PointLight, RigidBody};
use jarvig_core::internal::json::Json;
use jarvig_core::{Edit, LevelDocument};

use super::{intensities, lamp_file, saved_lamp, two_lamps};

#[test]
fn an_overridden_field_is_marked_reverted_and_applied() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.select_bulb_of("Lamp");
    assert!(editor.shows("Part of Lamp") && editor.shows("No overrides") && !editor.shows("Is Overridden"));
    editor.enter("Intensity", "7");
    editor.enter("Range", "3");
    assert!(editor.shows("Intensity Is Overridden") && editor.shows("2 overrides"));

    editor.right_click("About intensity");
    editor.click("Revert to Prefab");
    assert_eq!(editor.intensities(), [10.0, 10.0]);
    assert!(!editor.shows("Intensity Is Overridden") && editor.shows("Range Is Overridden"));

    editor.click("Undo Revert to Prefab");
    editor.right_click("About intensity");
    editor.click("Apply to Prefab");
    assert_eq!((editor.intensities(), intensities(&saved_lamp(&workspace))), (vec![7.0, 7.0], vec![7.0]));
    assert!(!editor.shows("Intensity Is Overridden") && editor.shows("Range Is Overridden"));
}

#[test]
fn placing_an_instance_overrides_nothing_and_its_ties_are_not_shown() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.click("Lamp 2");
    editor.enter("Position X", "9");
    assert!(editor.shows("Instance of Lamp") && editor.shows("No overrides") && !editor.shows("Is Overridden"));
    editor.click("Add Component");
    editor.type_text("prefab");
    assert!(!editor.shows("Prefab Instance") && !editor.shows("Prefab Member"));
}

#[test]
fn added_and_removed_components_are_marked_listed_and_reverted() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.select_bulb_of("Lamp");
    editor.choose(&["Point Light Options", "Remove Point Light", "Add Component", "Rigid Body"]);
    assert!(editor.shows("Rigid Body Is Added") && editor.shows("Point Light Is Removed"));
    editor.choose(&["Point Light Is Removed", "Revert to Prefab"]);
    assert_eq!(editor.intensities(), [10.0, 10.0]);

    editor.choose(&["Lamp", "List Overrides", "Bulb: Rigid Body added"]);
    assert_eq!(editor.selected(), ["Bulb"]);
    editor.click("Revert Bulb: Rigid Body added");
    assert_eq!(editor.state().scene().with::<RigidBody>().count(), 0);
    editor.assert_shows("No overrides");
}

#[test]
fn a_games_field_is_marked_and_reverted() {
    let workspace = two_lamps();
    let switch =
        |speed: u32| GameData::from_fields("game.Fan", Json::parse(&format!("{{\"speed\": {speed}}}")).unwrap());
    workspace.change_on_disk(|level| {
        vec![Edit::AddComponent(level.named("Lamp").next().unwrap().uuid(), switch(1).unwrap().into())]
    });
    let mut editor = workspace.open();
    editor.choose(&["Lamp", "Fan Is Added", "Apply to Prefab", "Lamp 2"]);
    editor.enter("Speed", "4");
    editor.assert_shows("Speed Is Overridden");
    editor.right_click("About speed");
    editor.click("Revert to Prefab");
    assert_eq!(editor.entity("Lamp 2").game_data("game.Fan"), switch(1).ok());
}

#[test]
fn whole_instances_are_applied_selected_reverted_and_unpacked() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.select_bulb_of("Lamp");
    editor.enter("Intensity", "7");
    editor.click("Apply All Overrides");
    assert_eq!(intensities(&LevelDocument::open(lamp_file(&workspace)).unwrap()), [7.0]);

    for lamp in ["Lamp", "Lamp 2"] {
        editor.select_bulb_of(lamp);
        editor.enter("Range", "3");
    }
    editor.click("Select All Instances");
    assert_eq!(editor.selected(), ["Lamp", "Lamp 2"]);
    editor.choose(&["Prefab", "Revert All Overrides"]);
    assert!(editor.state().scene().with::<PointLight>().all(|(_, light)| light.range_m != 3.0));

    let before = editor.state().authored().to_document();
    editor.click("Unpack");
    assert!(editor.state().scene().entities().all(|entity| entity.prefab_root().is_none()));
    assert!(editor.intensities() == [7.0, 7.0] && !editor.shows("Instance of"));
    editor.click("Undo Unpack");
    assert_eq!(editor.state().authored().to_document(), before);
}
