//! A bad file is refused with its place and its cause.

use jarvig_core::component::{Joint, Mesh, MeshRenderer, ParametricBlock, PlayerStart, Terrain};
use jarvig_core::internal::project::{ProjectFile, ProjectSettings};
use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::uuid::Uuid;
use jarvig_core::{
    Catalog, Edit, Entity, EntityUuid, GameApplication, Level, LevelDocument, NoGame, Problem, Problems, SceneWorld,
    limits,
};

use crate::round_trip::text_of;

const GROUND: &str = "/entities/1";
const OTHER_UUID: &str = "8f14e45f-ceea-467f-a8d5-0d7c1e5b9a11";

/// World Settings, Ground, Sun, Reflection Probe, Main Camera, and then one entity that has all the rest.
fn tree() -> Value {
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
    let rest = Entity::new("Rest").with(MeshRenderer::new(Mesh::sphere(1.0))).with(Terrain::flat([2, 2], 1.0));
    let rest = rest.with(ParametricBlock::default()).with(Joint::default()).with(PlayerStart::default());
    world.apply("", [Edit::Create(rest)]).unwrap();
    serde_json::from_slice(&world.to_document().to_bytes()).unwrap()
}

fn errors(text: &str) -> Vec<Problem> {
    LevelDocument::parse(text.as_bytes()).unwrap_err().into_iter().filter(Problem::is_error).collect()
}

fn changed(changes: &[(&str, Value)]) -> String {
    let mut tree = tree();
    for (pointer, value) in changes {
        *tree.pointer_mut(pointer).unwrap() = value.clone();
    }
    format!("{tree:#}")
}

fn line_of<'a>(text: &'a str, problem: &Problem) -> &'a str {
    text.lines().nth(problem.place.as_ref().unwrap().line() - 1).unwrap()
}

#[test]
fn each_wrong_value_is_one_error_on_its_own_line() {
    for (pointer, value, cause) in [
        ("/schema", json!("jarvig.project"), "not a JARVIG level"),
        ("/format_version", json!(7), "newer format version, 7"),
        ("/format_version", json!(0), "must be one of 1, 2, 3, 4, 5, 6, 101"),
        ("/name", json!(""), "must not be empty"),
        ("/level_uuid", json!(Uuid::nil().to_string()), "not a valid UUID"),
        ("/world_settings/entity", json!(OTHER_UUID), "no entity with WorldSettings"),
        ("/world_settings/startup_camera", json!(OTHER_UUID), "does not exist"),
        ("/world_settings/probe_update_policy", json!("ondemand"), "did you mean `on-demand`"),
        ("/entities/1/parent_uuid", json!(OTHER_UUID), "missing parent"),
        ("/entities/1/components/0/scale", json!([1, 1]), "`Transform.scale` must hold 3 numbers, not 2"),
        ("/entities/1/components/1/type", json!("MeshRender"), "did you mean `MeshRenderer`"),
        ("/entities/1/components/1/version", json!(2), "unknown MeshRenderer version 2"),
        ("/entities/1/components/1/visible", json!("yes"), "must be true or false, not a string"),
        ("/entities/1/components/1/mesh/scheme", json!("file"), "unknown mesh scheme \"file\""),
        ("/entities/1/components/1/mesh/name", json!("flor"), "did you mean `floor`"),
        ("/entities/1/components/1/material/scheme", json!("jarvig.asset"), "cannot be \"jarvig.asset\""),
        ("/entities/1/components/1/material/name", json!("gold"), "unknown builtin material"),
        ("/entities/1/components/1/material/metallic", json!(1e39), "finite"),
        ("/entities/2/components/1/cascade_count", json!(1.5), "whole number"),
        ("/entities/3/components/1/resolution", json!(100), "one of 32, 64, 128, 256"),
        ("/entities/4/components/1/vertical_fov_deg", json!(180), "strictly between 0 and 180"),
        ("/entities/5/components/1/mesh/segments", json!(1025), "from 0 to 1024"),
        ("/entities/5/components/2/heights", json!("!!!!"), "not valid base64"),
        ("/entities/5/components/2/heights", json!("AAAAAA=="), "holds 1 samples, but 2 by 2 cells need 9"),
        ("/entities/5/components/2/heights", json!("AADAfw=="), "sample 0 is not"),
        ("/entities/5/components/2/width_m", json!(4096), "from 1 to 2048"),
        ("/entities/5/components/3/size_m", json!([1, 0.01, 1]), "from 0.05 to 1000"),
        ("/entities/5/components/4/linear_min_m", json!(2), "must not exceed `linear_max_m`"),
        ("/entities/5/components/5/player", json!("../a.jarvigplayer"), "relative path"),
    ] {
        let text = changed(&[(pointer, value)]);
        let found = errors(&text);
        assert_eq!(found.len(), 1, "{pointer}: {found:?}");
        assert!(found[0].to_string().contains(cause), "{pointer}: {}", found[0]);
        let key = pointer.rsplit('/').next().unwrap();
        assert!(line_of(&text, &found[0]).contains(&format!("\"{key}\"")), "{pointer}: {}", found[0]);
        assert_eq!(found[0].entity.is_some(), pointer.starts_with("/entities"), "{pointer}");
    }
}

#[test]
fn a_later_version_is_the_originals_up_to_100_and_then_a_newer_one_of_ours() {
    type Refuse = fn(&[u8]) -> Problems;
    let formats: [(&str, [u32; 2], Refuse); 4] = [
        ("level", [7, 102], |bytes| LevelDocument::parse(bytes).unwrap_err()),
        ("project", [2, 101], |bytes| ProjectFile::parse(bytes).unwrap_err()),
        ("settings", [2, 102], |bytes| ProjectSettings::parse(bytes).unwrap_err()),
        ("assets", [2, 102], |bytes| Catalog::parse(bytes).unwrap_err()),
    ];
    for (schema, [first_original, first_newer], refuse) in formats {
        for version in [first_original, 100, first_newer, u32::MAX] {
            let text = json!({"schema": format!("jarvig.{schema}"), "format_version": version}).to_string();
            let problems = refuse(text.as_bytes());
            let [problem] = &problems[..] else { panic!("{problems}") };
            assert!(problem.message.contains(&format!("newer format version, {version}")), "{problem}");
            assert_eq!(problem.message.contains("the original engine's"), version <= 100, "{problem}");
            assert_eq!(problem.to_string().contains("update JARVIG"), version > 100, "{problem}");
        }
    }
}

#[test]
fn all_problems_are_reported_in_the_files_order() {
    let text = changed(&[
        ("/entities/1/parent_uuid", json!(OTHER_UUID)),
        ("/entities/2/components/1/enabled", json!(1)),
        ("/entities/4/components/1/near_m", json!(0)),
    ]);
    let names: Vec<_> = errors(&text).into_iter().map(|problem| problem.entity_name.unwrap()).collect();
    assert_eq!(names, ["Ground", "Sun", "Main Camera"]);
}

#[test]
fn duplicates_name_both_places() {
    let text = text_of(&LevelDocument::lit("Yard"));
    let uuids: Vec<String> =
        LevelDocument::parse(text.as_bytes()).unwrap().entities().map(|it| it.uuid().to_string()).collect();
    for (text, cause, marked) in [
        (text.replace(&uuids[2], &uuids[1]), "duplicate UUID: \"Ground\"", &uuids[1][..]),
        (
            text.replace("\"name\": \"Sun\",", "\"name\": \"Sun\",\n\"name\": \"Moon\","),
            "duplicate key \"name\"",
            "name",
        ),
    ] {
        let [problem] = &errors(&text)[..] else { panic!("not one error") };
        assert!(problem.message.contains(cause), "{problem}");
        let lines = [&problem.first_place, &problem.place].map(|place| place.as_ref().unwrap().line());
        assert!(lines[0] < lines[1] && lines.iter().all(|line| text.lines().nth(line - 1).unwrap().contains(marked)));
    }
}

#[test]
fn structure_is_checked() {
    let mut cycle = tree();
    cycle["entities"][1]["parent_uuid"] = cycle["entities"][2]["uuid"].clone();
    cycle["entities"][2]["parent_uuid"] = cycle["entities"][1]["uuid"].clone();
    let transform = tree().pointer(&format!("{GROUND}/components/0")).unwrap().clone();
    let settings = json!({"type": "WorldSettings", "version": 1});
    for (text, cause) in [
        (cycle.to_string(), "cycle: \"Ground\" -> \"Sun\" -> \"Ground\""),
        (changed(&[("/entities/1/components/1", transform)]), "more than one Transform"),
        (changed(&[("/entities/1/components/0", settings.clone())]), "needs a Transform"),
        (changed(&[("/entities/1/components/1", settings)]), "only the entity that"),
        (changed(&[("/format_version", json!(5))]), "ParametricBlock needs format version 6"),
        (
            changed(&[("/entities/1/components/1/mesh", json!({"scheme": "jarvig.asset", "name": "a"}))]),
            "mesh.id` is missing",
        ),
        (changed(&[]).replace("\"translation\"", "\"translaton\""), "did you mean `translation`"),
    ] {
        let found = errors(&text);
        assert!(found[0].to_string().contains(cause), "{}", found[0]);
    }
}

#[test]
fn damage_is_named_for_what_it_is() {
    let text = text_of(&LevelDocument::lit("Yard"));
    let nested = format!("\"x\": {}{}, \"name\"", "[".repeat(64), "]".repeat(64));
    for (damaged, cause) in [
        (String::new(), "is empty"),
        ("\0".repeat(4096), "zero-filled"),
        (format!("{}{}", &text[..900], "\0".repeat(900)), "zero-filled from here on"),
        (text.replace("      \"name\": \"Sun\",", "<<<<<<< HEAD\n=======\n>>>>>>> b"), "git conflict markers"),
        (text.replacen("\"name\"", &nested, 1), "more than 64 deep"),
        (text.replace("\"version\": 1\n", "\"version\": 1,\n"), "no comma after the last"),
        (format!("{text}{text}"), "nothing after"),
    ] {
        let found = errors(&damaged);
        assert!(found.len() == 1 && found[0].message.contains(cause), "{cause}: {found:?}");
    }
    for length in 1..text.trim_end().len() {
        assert!(errors(&text[..length])[0].message.contains("cut off"), "at {length}");
    }
}

#[test]
fn users_text_cannot_act_on_a_terminal() {
    let text = changed(&[
        ("/entities/1/name", json!("\u{1b}[2J\n\u{9b}")),
        ("/entities/1/components/1/type", json!("\u{9b}1m\u{202e}")),
    ]);
    let shown = errors(&text)[0].to_string();
    assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{shown:?}");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    assert!(LevelDocument::open(file.path()).unwrap_err()[0].message.contains("limit of 2 GiB"));
}

#[test]
fn a_projects_paths_stay_inside_it() {
    let text = String::from_utf8(ProjectFile::new("P").to_bytes()).unwrap();
    for path in ["", "/etc", r"\\host\share", r"C:\Game", "C:Game", "../up", r"a\..\..\b", "a/.. /b"] {
        let bad = text.replace("\"Intermediate\"", &json!(path).to_string());
        assert!(
            ProjectFile::parse(bad.as_bytes()).unwrap_err()[0].message.contains("intermediate_directory"),
            "{path}"
        );
    }
}

#[test]
fn a_model_that_the_catalog_lacks_opens_to_be_mended_and_does_not_start() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Двор.JARVIGLEVEL");
    let mut world = SceneWorld::new_session();
    let statue = Entity::new("Statue").with(MeshRenderer::new(Mesh::asset(EntityUuid::random().as_uuid(), "statue")));
    world.apply("", [Edit::Create(statue)]).unwrap();
    std::fs::write(&path, world.to_document().to_bytes()).unwrap();

    for cause in ["in no project", "not in the project's catalog"] {
        let level = Level::open(&path).unwrap();
        assert!(level.problems.has_errors() && level.problems[0].message.contains(cause), "{}", level.problems);
        assert!(line_of(&text_of(&level.document), &level.problems[0]).contains("\"id\""));
        let mut app = GameApplication::new(NoGame);
        app.load(level).unwrap();
        assert!(app.start().unwrap_err().to_string().contains(cause));
        std::fs::write(folder.path().join("P.JARVIGPROJECT"), ProjectFile::new("P").to_bytes()).unwrap();
    }
}

#[test]
fn a_project_of_the_original_engine_warns_once_where_children_now_move() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
    let sun = world.named("Sun").next().unwrap().uuid();
    let children = [Entity::new("A"), Entity::new("B"), Entity::new("Jointed").with(Joint::default())];
    world.apply("", children.map(|child| Edit::Create(child.child_of(sun)))).unwrap();
    let path = folder.path().join("Yard.jarviglevel");
    std::fs::write(&path, world.to_document().to_bytes()).unwrap();

    for (engine_version, warnings) in [("0.1.0", 0), ("0.0.1", 1)] {
        let mut project = ProjectFile::new("P");
        project.engine_version = engine_version.to_owned();
        std::fs::write(folder.path().join("P.jarvigproject"), project.to_bytes()).unwrap();
        let problems = Level::open(&path).unwrap().problems;
        assert_eq!(problems.len(), warnings);
        assert!(problems.iter().all(|it| !it.is_error() && it.message.contains("this entity and 1 more")));
    }
}

#[test]
fn an_error_on_one_long_line_shows_its_true_column_and_a_window() {
    let text = tree().to_string().replace("\"Camera\"", "\"Kamera\"");
    let shown = errors(&text).remove(0).in_file("Yard.jarviglevel".as_ref()).to_string();
    let column = text.find("\"Kamera").unwrap() + 1;
    assert!(shown.contains(&format!("--> Yard.jarviglevel:1:{column}\n")) && shown.len() < 1000, "{shown}");
}
