//! `jarvig prefab`, `place_prefab`, and prefabs under real git.

use jarvig_core::component::{PointLight, PrefabInstance};
use jarvig_core::glam::dvec3;
use jarvig_core::serde_json::{Value, json};

use super::{JARVIG, LEVEL, Ran, SERVER, Sandbox};
use crate::files::contents;
use crate::samples::sample;

const SCONCE: &str = "Content/Prefabs/Sconce.jarvigprefab";

fn place(prefab: &str, name: &str) -> String {
    json!({ "op": "place_prefab", "prefab": prefab, "name": name, "translation": [1, 2, 3] }).to_string()
}

fn set_light(entity: &str, field: &str, value: f32) -> String {
    json!({ "op": "set_field", "entity": entity, "component": "PointLight", "field": field, "value": value })
        .to_string()
}

impl Sandbox {
    /// A project whose level has the instances Sconce and Second, each with a Bulb of 10 candela.
    fn with_sconces() -> Self {
        let sandbox = Self::new().at_version_6();
        let light = json!({ "type": "PointLight", "intensity": 10, "range_m": 5 });
        let transform = json!({ "type": "Transform", "translation": [9, 0, 0] });
        sandbox.edit(&[
            json!({ "op": "create", "name": "Sconce", "components": [transform, "MeshRenderer"] }).to_string(),
            json!({ "op": "create", "name": "Bulb", "parent": "Sconce", "components": [light] }).to_string(),
        ]);
        let made = sandbox.jarvig(&["prefab", "create", LEVEL, "Sconce", "-o", SCONCE, "--json"]).exits(0);
        assert_eq!(made.says("format version 101").json()["prefab"], SCONCE);
        sandbox.edit(&[place(SCONCE, "Second")]);
        sandbox
    }

    fn edit_file(&self, file: &str, line: &str) -> Ran {
        self.run(JARVIG, &["edit", file], line)
    }

    fn sync(&self) -> Ran {
        self.jarvig(&["prefab", "sync", ".", "--json"]).exits(0)
    }

    /// The intensity and range of each Bulb.
    fn bulbs(&self) -> Vec<(f32, f32)> {
        let level = self.level();
        level.named("Bulb").filter_map(|it| it.get::<PointLight>()).map(|it| (it.intensity, it.range_m)).collect()
    }

    fn second_bulb(&self) -> String {
        self.level().named("Bulb").nth(1).unwrap().uuid().to_string()
    }
}

#[test]
fn instances_follow_a_sync_and_check_only_reports() {
    let sandbox = Sandbox::with_sconces();
    let positions = ["Sconce", "Second"].map(|name| sandbox.level().named(name).next().unwrap().pose().position);
    assert_eq!(positions, [dvec3(9.0, 0.0, 0.0), dvec3(1.0, 2.0, 3.0)]);
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(0);
    sandbox.edit(&[set_light(&sandbox.second_bulb(), "range_m", 2.0)]);
    sandbox.edit_file(SCONCE, &set_light("Bulb", "intensity", 20.0)).exits(0);

    let before = contents(&sandbox.root);
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(1).says("2 instances out of date");
    sandbox.jarvig(&["validate", "."]).exits(0).says("jarvig prefab sync");
    assert!(contents(&sandbox.root) == before);

    assert_eq!(sandbox.sync().json()["instances"], 2);
    assert_eq!(sandbox.bulbs(), [(20.0, 5.0), (20.0, 2.0)]);
    assert_eq!(sandbox.sync().json()["changed"], json!([]));
    sandbox.jarvig(&["validate", "."]).exits(0).says("0 warnings");
    assert_eq!(sandbox.jarvig(&["info", SCONCE, "--json"]).exits(0).json()["entities"], 2);

    let canonical = sandbox.text(SCONCE);
    sandbox.write(SCONCE, canonical.replace('\n', "\r\n"));
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(0);
    sandbox.jarvig(&["fmt", "--all", "."]).exits(0);
    assert_eq!(sandbox.text(SCONCE), canonical);
}

#[test]
fn one_sync_reaches_through_nested_prefabs_and_a_cycle_is_refused() {
    let sandbox = Sandbox::with_sconces();
    // Its name sorts after the level's, and before the inner prefab's.
    let porch = "Content/Prefabs/Porch.jarvigprefab";
    sandbox.edit(&[
        json!({ "op": "create", "name": "Porch" }).to_string(),
        json!({ "op": "reparent", "entity": "Second", "parent": "Porch" }).to_string(),
    ]);
    sandbox.jarvig(&["prefab", "create", ".", "Porch", "-o", porch]).exits(0);
    sandbox.edit_file(SCONCE, &set_light("Bulb", "intensity", 20.0)).exits(0);
    sandbox.sync();
    assert_eq!(sandbox.bulbs(), [(20.0, 5.0); 2]);
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(0);

    let before = sandbox.read(SCONCE);
    for prefab in [SCONCE, porch] {
        sandbox.edit_file(SCONCE, &place(prefab, "Again")).exits(1).says("would contain itself");
    }
    assert!(sandbox.read(SCONCE) == before);

    sandbox.edit(&[json!({ "op": "unpack_prefab", "entity": "Porch" }).to_string()]);
    let level = sandbox.level();
    assert_eq!(level.with::<PrefabInstance>().map(|(_, it)| it.prefab.as_str()).collect::<Vec<_>>(), [SCONCE; 2]);
}

#[test]
fn a_missing_prefab_loses_nothing_and_a_moved_one_is_found() {
    let sandbox = Sandbox::with_sconces();
    let (level, prefab) = (sandbox.read(LEVEL), sandbox.read(SCONCE));
    std::fs::remove_file(sandbox.root.join(SCONCE)).unwrap();
    sandbox.sync().says("Sconce.jarvigprefab");
    sandbox.jarvig(&["validate", "."]).exits(0).says("cannot be used");
    sandbox.run(SERVER, &[".", "--ticks", "1"], "").exits(0);
    sandbox.edit_file(LEVEL, &place(SCONCE, "Third")).exits(1).says("cannot place the prefab");
    assert!(sandbox.read(LEVEL) == level);

    let moved = "Content/Wall Lamp.jarvigprefab";
    sandbox.write(moved, prefab);
    sandbox.sync();
    assert!(sandbox.level().with::<PrefabInstance>().all(|(_, instance)| instance.prefab == moved));
}

#[test]
fn create_refuses_a_bad_path_or_entity_and_changes_nothing() {
    let sandbox = Sandbox::with_sconces();
    let before = contents(sandbox.temporary.path());
    let bulb = sandbox.second_bulb();
    for (entity, output, cause) in [
        ("Crate", SCONCE, "a file already"),
        ("Crate", "../Crate.jarvigprefab", "inside its project"),
        ("Crate", "New/../../Crate.jarvigprefab", "inside its project"),
        ("Crate", "Crate.json", "must end in .jarvigprefab"),
        ("Crat", "Crate.jarvigprefab", "did you mean"),
        ("World Settings", "Crate.jarvigprefab", "World Settings"),
        (&bulb, "Crate.jarvigprefab", "part of the instance"),
    ] {
        sandbox.jarvig(&["prefab", "create", LEVEL, entity, "-o", output]).exits(1).says(cause);
    }
    assert!(contents(sandbox.temporary.path()) == before);
}

#[test]
fn a_branch_that_changes_a_prefab_merges_cleanly_with_one_that_overrides_the_same_field() {
    for syncs_first in [false, true] {
        let sandbox = Sandbox::with_sconces();
        let change = || {
            sandbox.edit_file(SCONCE, &set_light("Bulb", "intensity", 20.0)).exits(0);
            syncs_first.then(|| sandbox.sync());
        };
        let set =
            || drop(sandbox.edit(&[set_light(&sandbox.second_bulb(), "intensity", 50.0), place(SCONCE, "Third")]));
        sandbox.diverge(change, set);
        sandbox.jarvig(&["git-setup"]).exits(0);
        sandbox.git(&["merge", "theirs"]).exits(0);
        sandbox.sync();
        assert_eq!(sandbox.bulbs(), [(20.0, 5.0), (50.0, 5.0), (20.0, 5.0)]);
        let stored: Value = jarvig_core::serde_json::from_slice(&sandbox.read(LEVEL)).unwrap();
        assert_eq!(stored["prefabs"].as_object().unwrap().len(), 1);
    }
}

#[test]
fn two_branches_that_change_a_prefab_and_sync_merge_and_a_conflict_in_it_is_resolved() {
    for (their_field, expected) in [("range_m", (20.0, 7.0)), ("intensity", (7.0, 5.0))] {
        let sandbox = Sandbox::with_sconces();
        let change = |field, value| {
            sandbox.edit_file(SCONCE, &set_light("Bulb", field, value)).exits(0);
            sandbox.sync();
        };
        sandbox.diverge(|| change("intensity", 20.0), || change(their_field, 7.0));
        sandbox.jarvig(&["git-setup"]).exits(0);
        if their_field == "intensity" {
            sandbox.git(&["merge", "theirs"]).exits(1);
            assert!(sandbox.text(SCONCE).contains("<<<<<<<"));
            sandbox.jarvig(&["resolve", "--prefer", "theirs"]).exits(0);
        } else {
            sandbox.git(&["merge", "theirs"]).exits(0);
        }
        let merged = sandbox.read(LEVEL);
        sandbox.sync();
        assert_eq!(sandbox.bulbs(), [expected; 2]);
        // Neither change has become an override, even if the prefab changes again before a sync.
        sandbox.write(LEVEL, merged);
        sandbox.edit_file(SCONCE, &set_light("Bulb", "intensity", 1.0)).exits(0);
        change("range_m", 2.0);
        assert_eq!(sandbox.bulbs(), [(1.0, 2.0); 2]);
    }
}

#[test]
fn a_prefab_can_be_the_pawn_and_its_own_body_is_not_in_its_way() {
    let sandbox = Sandbox::with_sconces();
    let body = json!({ "op": "create", "name": "Body", "parent": "Sconce", "components": ["MeshRenderer"] });
    sandbox.edit_file(SCONCE, &body.to_string()).exits(0);
    let settings = "Config/Project.jarvigsettings";
    sandbox.write("script", r#"{"tick": 30, "Move": [0, -1]}"#);
    let walk = |more: &[&str]| {
        let arguments = [&[".", "--input", "script", "--ticks", "60", "--unpaced", "--json"], more].concat();
        sandbox.run(SERVER, &arguments, "")
    };
    let plain = walk(&[]).exits(0).json();
    sandbox.write(settings, sandbox.text(settings).replace("JARVIG.DefaultWalkingPawn", SCONCE));
    let status = walk(&["--record", "run.jarvigreplay"]).exits(0).json();
    assert_eq!(status["players"], plain["players"]);
    assert_eq!(status["entities"].as_u64(), plain["entities"].as_u64().map(|count| count + 2));
    sandbox.run(SERVER, &[".", "--unpaced", "--replay", "run.jarvigreplay"], "").exits(0);

    std::fs::remove_file(sandbox.root.join(SCONCE)).unwrap();
    walk(&[]).exits(1).says("Sconce.jarvigprefab");
    sandbox.jarvig(&["validate", "."]).exits(1).says("`default_pawn` names the prefab");
}

#[test]
fn an_override_survives_a_merge_in_which_both_branches_changed_the_prefab_and_synced() {
    let sandbox = Sandbox::with_sconces();
    let change = |field, value| {
        sandbox.edit_file(SCONCE, &set_light("Bulb", field, value)).exits(0);
        sandbox.sync();
    };
    let theirs = || {
        change("range_m", 8.0);
        sandbox.edit(&[set_light(&sandbox.second_bulb(), "intensity", 7.0)]);
    };
    sandbox.diverge(|| change("intensity", 20.0), theirs);
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["merge", "theirs"]).exits(0);
    assert_eq!(sandbox.bulbs(), [(20.0, 8.0), (7.0, 8.0)]);
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(0);
}

#[test]
fn instances_follow_their_renamed_prefab_and_not_another_that_takes_its_name() {
    let sandbox = Sandbox::with_sconces();
    let old = "Content/Prefabs/Old.jarvigprefab";
    std::fs::rename(sandbox.root.join(SCONCE), sandbox.root.join(old)).unwrap();
    sandbox.jarvig(&["prefab", "create", ".", "Crate", "-o", SCONCE]).exits(0);
    let before = sandbox.read(LEVEL);
    sandbox.sync();
    assert_eq!(sandbox.bulbs(), [(10.0, 5.0); 2]);

    sandbox.write(LEVEL, before);
    std::fs::remove_file(sandbox.root.join(old)).unwrap();
    sandbox.sync().says("holds another prefab");
}

#[test]
fn a_sync_warns_of_the_links_that_it_breaks_and_frees_a_member_that_was_moved_out() {
    let sandbox = Sandbox::with_sconces();
    let first_bulb = sandbox.level().named("Bulb").next().unwrap().uuid().to_string();
    let switch = json!({ "type": "kit.Switch", "lamp": { "$entity": first_bulb } });
    sandbox.edit(&[
        json!({ "op": "add_component", "entity": "Crate", "component": switch }).to_string(),
        json!({ "op": "reparent", "entity": sandbox.second_bulb(), "parent": null }).to_string(),
    ]);
    sandbox.edit_file(SCONCE, r#"{"op": "delete", "entity": "Bulb"}"#).exits(0);
    sandbox.sync().says("`kit.Switch.lamp` refers to \"Bulb\"");
    let level = sandbox.level();
    let [stray] = level.named("Bulb").collect::<Vec<_>>()[..] else { panic!("not one bulb") };
    assert_eq!(stray.type_names().collect::<Vec<_>>(), ["Transform", "PointLight"]);
}

#[test]
fn lost_revisions_are_reported_and_put_back() {
    let sandbox = Sandbox::with_sconces();
    let whole = sandbox.read(LEVEL);
    let mut level: Value = jarvig_core::serde_json::from_slice(&whole).unwrap();
    level["prefabs"].as_object_mut().unwrap().values_mut().for_each(|stored| stored["entities"] = 7.into());
    sandbox.write(LEVEL, level.to_string());
    sandbox.jarvig(&["validate", "."]).exits(0).says("2 instances of prefabs are out of date");
    sandbox.sync();
    assert!(sandbox.read(LEVEL) == whole);
}

#[test]
fn the_house_sample_is_up_to_date_and_is_walked_from_its_door_to_its_upper_floor() {
    let sandbox = Sandbox::new();
    let house = sample("house");
    let house = house.to_str().unwrap();
    sandbox.jarvig(&["validate", house]).exits(0).says("0 warnings");
    // Each leg ends against a wall: in, left, to the back, up the stairs, and to the front.
    let legs = [(0, [0, 1]), (240, [-1, 0]), (300, [0, 1]), (360, [1, 0]), (540, [0, -1])];
    sandbox.write("script", legs.map(|(tick, way)| json!({ "tick": tick, "Move": way }).to_string()).join("\n"));
    let arguments = [house, "--input", "script", "--ticks", "720", "--unpaced", "--json"];
    let feet = sandbox.run(SERVER, &arguments, "").exits(0).json()["players"][0]["position"].clone();
    let feet: [f64; 3] = jarvig_core::serde_json::from_value(feet).unwrap();
    assert!(dvec3(4.45, 3.5, 1.45).abs_diff_eq(feet.into(), 0.05), "{feet:?}");
}
