//! `--input` and `--pawn`: a scripted player on servers that run as processes.

use std::fmt::Write;

use jarvig_core::component::{Mesh, MeshRenderer, RigidBody, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::{Edit, Entity, Level, LevelDocument, Rng, SceneWorld};

use super::{LEVEL, Ran, SERVER, Sandbox, piped};
use crate::files::contents;
use crate::samples::sample;

const SETTINGS: &str = "Config/Project.jarvigsettings";
const BINDINGS: &str = "Config/Input.jarviginput";
/// Away from the middle, where a new project's blocks are.
const BACK_OFF: &str = r#"{"tick": 30, "Move": [0, -1]}"#;

impl Sandbox {
    fn follow(&self, script: &str, ticks: u32, arguments: &[&str]) -> Ran {
        self.write("script", script);
        let always = [".", "--input", "script", "--unpaced", "--json", "--ticks", &ticks.to_string()];
        self.run(SERVER, &[&always, arguments].concat(), "")
    }
}

fn position(status: &Value) -> DVec3 {
    serde_json::from_value::<[f64; 3]>(status["players"][0]["position"].clone()).expect("a pawn").into()
}

#[test]
fn a_new_project_walks_and_its_script_begins_at_tick_0() {
    let sandbox = Sandbox::new();
    let at = |script, ticks| sandbox.follow(script, ticks, &[]).exits(0).json();
    let (standing, begun, walked) = (at(BACK_OFF, 30), at(BACK_OFF, 31), at(BACK_OFF, 60));
    assert_eq!(standing["players"].as_array().unwrap().len(), 1);
    assert_eq!((&walked["players"][0]["id"], &walked["players"][0]["grounded"]), (&json!(1), &json!(true)));
    assert_eq!(position(&standing).z, position(&at("", 30)).z);
    assert!(position(&begun).z > position(&standing).z);
    let way = position(&walked) - position(&standing);
    assert!((1.5..2.0).contains(&way.z) && way.x.abs() < 1e-6 && way.y.abs() < 0.01, "{way}");

    let jumping = at(r#"{"tick": 10, "Jump": true}"#, 30);
    assert!(jumping["players"][0]["grounded"] == false && position(&jumping).y > 0.7, "{jumping}");
}

#[test]
fn nobody_joins_without_a_script_and_the_pawn_decides_the_view() {
    let sandbox = Sandbox::new();
    let alone = sandbox.run(SERVER, &[".", "--pawn", "walk", "--ticks", "1", "--json"], "").exits(0).json();
    assert_eq!(alone["players"], json!([]));

    let rises = r#"{"tick": 0, "MoveUp": 1}"#;
    let watching = sandbox.follow(rises, 60, &["--pawn", "none"]).exits(0).json();
    assert_eq!(watching["players"], json!([{"id": 1, "name": "", "position": null, "grounded": false}]));
    assert_eq!(watching["active_camera"], alone["active_camera"]);

    let flying = sandbox.follow(rises, 60, &["--pawn", "FLY"]).exits(0).json();
    assert!((position(&flying).y - 5.0).abs() < 0.1, "{flying}");
    assert!(flying["active_camera"].is_string() && flying["active_camera"] != alone["active_camera"]);
    sandbox.follow(rises, 1, &["--pawn", "swim"]).exits(2).says("walk, fly, none");
}

#[test]
fn the_player_joins_again_after_each_start_and_shows_in_the_text_status() {
    let sandbox = Sandbox::new();
    sandbox.write("script", "{\"tick\": 0, \"MoveUp\": 1}\n{\"tick\": 3, \"MoveUp\": 0}");
    let mut console = sandbox.console("lives", &[".", "--input", "script", "--pawn", "fly"]);
    let mut height_after_the_script = || {
        console.ask("pause");
        let status = (0..4).map(|_| console.ask("step")).last().unwrap();
        assert_eq!(console.ask("stop")["players"], json!([]));
        assert_eq!(console.ask("start")["players"][0]["id"], 1);
        position(&status).y
    };
    let heights = [(); 2].map(|()| height_after_the_script());
    assert!(heights[0] > 0.2 && heights[0] == heights[1], "{heights:?}");

    let text = |pawn| sandbox.run(SERVER, &[".", "--input", "script", "--pawn", pawn], "pause\nstep\nstep\nquit\n");
    text("walk").exits(0).says(r#"camera "Player"; player 1 at ["#).says("], grounded").says("a player joined");
    text("none").exits(0).says("; player 1 with no pawn");
}

#[test]
fn a_wrong_script_is_refused_with_its_file_and_line_before_anything_runs_or_is_recorded() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        (r#"{"tick": 40, "Fire": true}"#, r#"there is no action "Fire""#),
        (r#"{"tick": 40, "Move": true}"#, "`Move` is a vector"),
        (r#"{"tick": 20, "Jump": true}"#, "tick 20 comes after tick 30"),
    ] {
        let status = sandbox.follow(&format!("{BACK_OFF}\n{line}\n"), 60, &["--record", "run"]).exits(1).json();
        let problem = &status["problems"][0];
        assert!(problem["message"].as_str().unwrap().contains(cause), "{problem}");
        assert_eq!((&problem["file"], &problem["line"], &status["ticks"]), (&json!("script"), &json!(2), &json!(0)));
        assert!(!sandbox.root.join("run").exists());
    }
    sandbox.run(SERVER, &[".", "--input", "absent"], "").exits(1).says("cannot read the file").says("absent");
    sandbox.run(SERVER, &[".", "--input", "script", "--replay", "run"], "").exits(2);
    sandbox.run(SERVER, &[".", "--pawn", "fly", "--replay", "run"], "").exits(2);
}

#[test]
fn a_projects_bindings_give_scripts_their_actions_and_are_validated() {
    let sandbox = Sandbox::new();
    let bindings = include_str!("../../frozen/Config/Input.jarviginput");
    sandbox.write(BINDINGS, bindings);
    sandbox.jarvig(&["validate", ".", BINDINGS]).exits(0).says("0 errors, 0 warnings");
    sandbox.follow(r#"{"tick": 0, "Zoom": 2}"#, 1, &[]).exits(0);

    sandbox.write(BINDINGS, bindings.replace("MouseRight", "MouseRigth"));
    for path in [".", BINDINGS] {
        sandbox.jarvig(&["validate", path]).exits(1).says("Input.jarviginput:10:").says("did you mean `MouseRight`?");
    }
    sandbox.follow("", 1, &[]).exits(1).says("MouseRigth");
    sandbox.run(SERVER, &[".", "--ticks", "1"], "").exits(0);
}

#[test]
fn a_pawn_that_the_level_lacks_fails_the_start() {
    let sandbox = Sandbox::new();
    let absent = "0b6e3c1a-5f0e-4d0c-9a51-3f1d7c2e8b44";
    sandbox.write(SETTINGS, sandbox.text(SETTINGS).replace("JARVIG.DefaultWalkingPawn", absent));
    assert_eq!(sandbox.follow("", 5, &[]).exits(1).says("default_pawn").says(absent).json()["ticks"], 0);
}

#[test]
fn a_replay_has_the_recorded_pawn_whatever_the_settings_say_now() {
    let sandbox = Sandbox::new();
    let walking = sandbox.text(SETTINGS);
    let camera = sandbox.level().named("Main Camera").next().unwrap().uuid().to_string();
    let with_pawn = |pawn: &str| walking.replace("JARVIG.DefaultWalkingPawn", pawn);
    let unseen = with_pawn("JARVIG.DefaultFreeFlyPawn").replace("\"pawn\"", "\"authored\"");
    let all = [walking.clone(), with_pawn(&camera), unseen, with_pawn("none")];
    for (then, now) in all.iter().zip(all.iter().cycle().skip(1)) {
        sandbox.write(SETTINGS, then);
        let recorded = sandbox.follow(BACK_OFF, 50, &["--record", "run"]).exits(0).json();
        assert_eq!(sandbox.text("run").matches(r#""action":"input""#).count(), 1, "only the change is recorded");
        sandbox.write(SETTINGS, now);
        let replayed = sandbox.run(SERVER, &[".", "--unpaced", "--json", "--replay", "run"], "").exits(0).json();
        for key in ["players", "state_hash", "active_camera"] {
            assert_eq!(replayed[key], recorded[key], "{then}");
        }
    }
    sandbox.write(SETTINGS, walking);
    sandbox.follow(BACK_OFF, 50, &["--record", "run"]).exits(0);
    sandbox.write("run", sandbox.text("run").replace("[0.0,-1.0]", "[0.0,-0.9]"));
    sandbox.run(SERVER, &[".", "--unpaced", "--replay", "run"], "").exits(1).says(r#"tick 30: the entity "Player""#);
}

/// A walled yard of 8 m around the start, with crates and balls that fall into it.
fn yard_of_bodies(level: &LevelDocument) -> LevelDocument {
    let start = level.named("Player Start").next().unwrap().pose().position;
    let thing = |name: String, at: DVec3, scale: DVec3, mesh: Mesh| {
        let mut transform = Transform::at(start + at);
        transform.scale = scale;
        Entity::new(name).with(transform).with(MeshRenderer::new(mesh))
    };
    let walls = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|side| {
        let scale = dvec3(9.0, 12.0, 9.0) - side.abs() * 8.0;
        thing("Wall".to_owned(), side * 4.0 + DVec3::Y * 5.0, scale, Mesh::cube(1.0))
    });
    let bodies = (0..12).map(|number| {
        let at = dvec3(f64::from(number % 3) - 1.1, 1.0 + f64::from(number) * 0.7, -1.5 - f64::from(number % 2) * 0.3);
        let mesh = if number % 4 == 0 { Mesh::sphere(0.3) } else { Mesh::cube(0.6) };
        thing(format!("Body {number}"), at, DVec3::ONE, mesh).with(RigidBody::default())
    });
    let mut world = SceneWorld::from_document(level);
    world.apply("", walls.into_iter().chain(bodies).map(Edit::Create)).unwrap();
    world.to_document()
}

#[test]
fn ten_thousand_steps_with_bodies_and_a_player_replay_bit_for_bit_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write(LEVEL, yard_of_bodies(&sandbox.level()).to_bytes());
    let (mut script, mut rng) = (String::new(), Rng::new(3));
    for tick in (0..10_000).step_by(25) {
        let [x, turn, chance] = [(); 3].map(|()| rng.f64() * 2.0 - 1.0);
        let line = json!({
            "tick": tick, "Move": [x, 1], "Look": [turn * 0.08, 0], "Jump": chance > 0.7, "Sprint": chance < 0.0,
        });
        writeln!(script, "{line}").unwrap();
    }
    let recorded = sandbox.follow(&script, 10_000, &["--record", "run", "--seed", "4"]).exits(0).json();
    let start = sandbox.level().named("Player Start").next().unwrap().pose().position;
    assert!((position(&recorded) - start).abs().max_element() < 4.0, "the pawn has left the yard: {recorded}");
    let bodies: Vec<String> = sandbox.level().with::<RigidBody>().map(|(body, _)| body.uuid().to_string()).collect();
    let text = sandbox.text("run");
    let late_moves = text.lines().skip(9_000).filter(|line| bodies.iter().any(|body| line.contains(body))).count();
    assert!(late_moves > 100, "the bodies are not being pushed about any more: {late_moves}");

    for threads in ["1", "4"] {
        let mut command = sandbox.command(SERVER, &[".", "--unpaced", "--json", "--replay", "run"]);
        let replayed = Ran::of(piped(command.env("RAYON_NUM_THREADS", threads))).exits(0).json();
        assert_eq!((&replayed["ticks"], &replayed["state_hash"]), (&json!(10_000), &recorded["state_hash"]));
        assert_eq!(replayed["players"], recorded["players"]);
    }
}

#[test]
fn every_sample_can_be_walked_and_none_of_its_files_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("script", r#"{"tick": 120, "Move": [0, 1]}"#);
    let folders = std::fs::read_dir(sample("")).unwrap().map(|entry| entry.unwrap().path());
    let projects: Vec<_> = folders.filter(|folder| folder.join("Content").is_dir()).collect();
    assert!(projects.len() >= 5);
    for project in projects {
        // A sample with a crate may have been built in place.
        let files = || [contents(&project.join("Config")), contents(&project.join("Content"))];
        let names = || std::fs::read_dir(&project).unwrap().count();
        let before = (files(), names());
        let [standing, walked] = ["120", "150"].map(|ticks| {
            let arguments = ["--pawn", "walk", "--input", "script", "--unpaced", "--json", "--ticks", ticks];
            sandbox.run(SERVER, &[&[project.to_str().unwrap()], &arguments[..]].concat(), "").exits(0).json()
        });
        let name = Level::open(&project).unwrap().document.name().to_owned();
        assert!([&standing, &walked].iter().all(|it| it["players"][0]["grounded"] == true), "{name}: {walked}");
        assert!((1.0..2.2).contains(&position(&walked).distance(position(&standing))), "{name}: {standing} {walked}");
        assert!(before == (files(), names()), "{name}");
    }
}
