//! `jarvig heightmap`, and a terrain's layers in `jarvig edit` and in git.

use jarvig_core::component::{MaterialScheme, Scatter, Terrain};
use jarvig_core::glam::dvec2;
use jarvig_core::internal::merge::Side;
use jarvig_core::serde_json::{Value, json};

use super::{JARVIG, LEVEL, Sandbox};
use crate::heightmaps::ramp;
use crate::terrain_layers::shown;

impl Sandbox {
    /// With a terrain of 32 by 32 m, named Terrain, which rises at 32° from 0 to 20 m.
    fn with_ramp() -> Self {
        let sandbox = Self::new();
        sandbox.write("ramp.r16", ramp([33, 33]));
        sandbox.jarvig(&["heightmap", "import", ".", "ramp.r16", "--heights", "0", "20"]).exits(0).says("33 by 33");
        sandbox
    }

    fn terrain(&self, name: &str) -> Terrain {
        self.level().named(name).next().unwrap().get::<Terrain>().unwrap().clone()
    }

    #[track_caller]
    fn edit_terrain(&self, lines: impl IntoIterator<Item = Value>) {
        self.edit(&lines.into_iter().map(on_terrain).collect::<Vec<_>>());
    }
}

fn on_terrain(mut line: Value) -> String {
    line["entity"] = "Terrain".into();
    line.to_string()
}

fn stroke(layer: &str, brush: &str, x: f64) -> Value {
    json!({"op": "paint", "layer": layer, "brush": brush, "points": [[x, -10], [x, 10]], "radius_m": 3})
}

#[test]
fn a_raw_file_makes_a_terrain_and_comes_back_out_as_it_was() {
    let sandbox = Sandbox::with_ramp();
    let terrain = sandbox.terrain("Terrain");
    assert_eq!([-16.0, 16.0].map(|x| terrain.height_at(dvec2(x, 5.0))), [Some(0.0), Some(20.0)]);
    let result = sandbox.jarvig(&["heightmap", "export", ".", "-o", "out.RAW", "--json"]).exits(0).json();
    assert_eq!([&result["format"], &result["size"]], [&json!("r16"), &json!([33, 33])]);
    assert!(sandbox.read("out.RAW") == sandbox.read("ramp.r16"));

    sandbox.write("long.bin", ramp([65, 17]));
    let level = sandbox.read(LEVEL);
    let import = |more: &[&str]| sandbox.jarvig(&[&["heightmap", "import", ".", "long.bin"], more].concat());
    import(&[]).exits(1).says("long.bin").says("--format raw");
    import(&["--format", "r16"]).exits(1).says("it may be 65 by 17").says("--size WxH");
    import(&["--size", "65x17", "--terrain", "Ball"]).exits(1).says("has no Terrain");
    import(&["--size", "65x17", "--heights", "5", "-5"]).exits(1).says("must rise");
    sandbox.jarvig(&["heightmap", "export", ".", "-o", LEVEL]).exits(1).says("no heightmap format");
    assert!(sandbox.read(LEVEL) == level);

    import(&["--size", "65x17", "--new", "Dunes", "--width", "128"]).exits(0).says("128 by 32 m");
    import(&["--size", "65x17"]).exits(1).says("several terrains");
    import(&["--size", "65x17", "--terrain", "Terrain", "--match-cells"]).exits(0);
    assert_eq!(["Dunes", "Terrain"].map(|name| sandbox.terrain(name).spacing_m), [2.0, 0.5]);
}

#[test]
fn a_script_adds_changes_paints_moves_and_removes_layers() {
    let sandbox = Sandbox::with_ramp();
    let set = |field: &str, value: Value| {
        let field = format!("material_layers.{field}");
        json!({"op": "set_field", "component": "Terrain", "field": field, "value": value})
    };
    sandbox.edit_terrain([
        json!({"op": "add_layer", "material": "Grass"}),
        json!({"op": "add_layer", "name": "Snow", "coverage": {"by_rule": true, "height_m": [15, 99]}}),
        json!({"op": "add_layer", "material": {"name": "Dirt", "tile_m": [2, 2]}}),
        json!({"op": "add_layer"}),
        set("Dirt.name", json!("Path")),
        set("1.material", json!({"roughness": 0.25})),
        set("Snow.coverage.height_blend_m", json!(1)),
        json!({"op": "move_layer", "layer": "Path", "index": 1}),
        json!({"op": "remove_layer", "layer": 3}),
        stroke("Path", "paint", 12.0),
    ]);
    let terrain = sandbox.terrain("Terrain");
    assert_eq!([0.0, 12.0, 15.5].map(|x| shown(&terrain, x, 3.3)), ["Grass", "Path", "Snow"]);
    let [_, path, snow] = &terrain.material_layers[..] else { panic!("{terrain:?}") };
    assert_eq!((path.material.scheme, path.material.tile_m), (MaterialScheme::TextureSet, [2.0; 2]));
    assert_eq!(snow.material.roughness, 0.25);

    for (line, cause) in [
        (json!({"op": "remove_layer", "layer": "Snov"}), "did you mean `Snow`"),
        (json!({"op": "move_layer", "layer": 0, "index": 3}), "from 0 to 2"),
        (json!({"op": "add_layer", "coverage": {"slope": 3}}), "`coverage`"),
        (json!({"op": "add_layer", "colour": 3}), "unknown field `colour`"),
        (stroke("Path", "paint", 1e18), "off the terrain"),
        (set("3.name", json!("Mud")), "no item"),
    ] {
        sandbox.run(JARVIG, &["edit", "."], &on_terrain(line)).exits(1).says(cause);
    }

    let forest = json!({"op": "create", "name": "Forest", "parent": "Terrain", "components": ["Scatter"]});
    let clearing = json!({"op": "paint", "entity": "Forest", "brush": "erase", "points": [[0, 0]], "radius_m": 5});
    sandbox.edit(&[forest.to_string(), clearing.to_string()]);
    let coverage = sandbox.level().with::<Scatter>().next().unwrap().1.coverage.clone();
    assert_eq!([0.0, 6.0].map(|x| coverage.at(&terrain, dvec2(x, 0.0))), [0.0, 1.0]);
}

#[test]
fn conflicts_about_layers_are_settled_alike_from_the_index_from_the_markers_and_by_hand() {
    let sandbox = Sandbox::with_ramp();
    let add = |name: &str| json!({"op": "add_layer", "name": name, "coverage": {"by_rule": name == "b"}});
    sandbox.edit_terrain(["a", "b", "c", "d", "e", "f", "g"].map(add));
    sandbox.git(&["init", "--initial-branch", "main"]).exits(0);
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.commit();
    for (branch, brush, x, index) in [("theirs", "erase", 10.0, 3), ("ours", "paint", -10.0, 4)] {
        sandbox.git(&["switch", "--create", branch, "main"]).exits(0);
        let moved = json!({"op": "move_layer", "layer": "c", "index": index});
        sandbox.edit_terrain([add(branch), stroke("b", brush, 0.0), stroke("b", "erase", x), moved]);
        sandbox.commit();
    }
    sandbox.git(&["merge", "theirs"]).exits(1);
    let marked = String::from_utf8(sandbox.read(LEVEL)).unwrap();
    for (side, names, middle) in [(Side::Ours, "abdecfgours", "b"), (Side::Theirs, "abdcefgtheirs", "a")] {
        sandbox.write("Copy.jarviglevel", &marked);
        for file in [LEVEL, "Copy.jarviglevel"] {
            let result = sandbox.jarvig(&["resolve", file, "--prefer", &side.to_string(), "--json"]).exits(0).json();
            assert_eq!(result["resolved"].as_array().unwrap().len(), 3, "{result:#}");
        }
        assert!(sandbox.read("Copy.jarviglevel") == sandbox.read(LEVEL));
        assert!(super::git_markers::by_hand(&marked, |_| Some(side)).as_bytes() == sandbox.read(LEVEL));
        let terrain = sandbox.terrain("Terrain");
        assert_eq!(terrain.material_layers.iter().map(|it| it.name.as_str()).collect::<String>(), names);
        assert_eq!([-10.0, 0.0, 10.0].map(|x| shown(&terrain, x, 0.0)), ["a", middle, "a"]);
    }
}
