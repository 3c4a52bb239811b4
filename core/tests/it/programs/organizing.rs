//! The original engine's newest levels on the command line: locks, folders and edited blocks.

use jarvig_core::LevelDocument;
use jarvig_core::internal::merge::Side;
use jarvig_core::serde_json::{Value, json};

use super::git_markers::by_hand;
use super::{JARVIG, LEVEL, Sandbox, set_height};
use crate::edited_blocks::merging::stretch;
use crate::edited_blocks::{FROZEN, text_with};

fn lines(edits: impl IntoIterator<Item = Value>) -> Vec<String> {
    edits.into_iter().map(|edit| edit.to_string()).collect()
}

fn lock(entity: &str, locked: bool) -> String {
    json!({"op": "set_locked", "entity": entity, "locked": locked}).to_string()
}

#[test]
fn edit_obeys_locks_and_names_the_line() {
    let sandbox = Sandbox::new();
    let refused = |script: &[String]| sandbox.run(JARVIG, &["edit", LEVEL], &script.join("\n")).exits(1);
    refused(&[lock("Ball", true), set_height("Ball", 9.0)])
        .says("<stdin>:2")
        .says("it is locked, so it cannot be moved");
    sandbox.edit(&[lock("Ball", true), lock("Crate", true), lock("Crate", false)]);
    refused(&lines([json!({"op": "delete", "entity": "Ball"})])).says("cannot be deleted").says("set_locked");

    sandbox.edit(&lines([
        json!({"op": "duplicate", "entity": "Ball", "name": "Twin"}),
        json!({"op": "rename", "entity": "Ball", "name": "Orb"}),
    ]));
    sandbox.edit(&[set_height("Twin", 3.0), set_height("Crate", 3.0)]);
    sandbox.edit(&[lock("Orb", false), set_height("Orb", 9.0), lock("Orb", true)]);
    assert!(sandbox.height_of("Orb") == 9.0 && sandbox.level().named("Orb").all(|orb| orb.is_locked()));
}

#[test]
fn edit_makes_and_fills_folders() {
    let sandbox = Sandbox::new();
    sandbox.edit(&lines([
        json!({"op": "create_folder", "name": "Props"}),
        json!({"op": "create_folder", "name": "Round", "parent": "Props"}),
        json!({"op": "create_folder", "name": "Old"}),
        json!({"op": "set_folder", "entity": "Ball", "folder": "Round"}),
        json!({"op": "set_folder", "entity": "Crate", "folder": 1}),
        json!({"op": "set_folder", "entity": "Wall", "folder": "Old"}),
        json!({"op": "set_folder", "entity": "Ground", "folder": "Old"}),
        json!({"op": "move_folder", "folder": "Old", "parent": "Round"}),
        json!({"op": "delete_folder", "folder": "Old"}),
        json!({"op": "rename_folder", "folder": "Round", "name": "Props"}),
        json!({"op": "reparent", "entity": "Crate", "parent": "Wall"}),
        json!({"op": "delete", "entity": "Ground"}),
    ]));
    let (level, warnings) = LevelDocument::parse_with_warnings(&sandbox.read(LEVEL)).unwrap();
    let members = level.header().organization.members.iter();
    let members: Vec<_> = members.map(|it| (level.entity(it.entity).unwrap().name(), it.folder)).collect();
    assert!(members == [("Ball", 2), ("Wall", 2)] && warnings.is_empty(), "{members:?} {warnings}");
    for (entity, folder, cause) in [
        ("Ball", json!("Props"), "2 folders are named \"Props\""),
        ("Ball", json!("Porps"), "did you mean \"Props\""),
        ("Ball", json!(3), "no folder has the id 3"),
        ("Crate", json!(1), "it goes with its parent"),
    ] {
        let line = json!({"op": "set_folder", "entity": entity, "folder": folder}).to_string();
        sandbox.run(JARVIG, &["edit", LEVEL], &line).exits(1).says(cause);
    }
}

#[test]
fn fmt_and_validate_take_edited_blocks_and_edit_refuses_to_resize_one() {
    let sandbox = Sandbox::new();
    sandbox.write(LEVEL, text_with("Bench", |_| {}));
    sandbox.jarvig(&["fmt", LEVEL]).exits(0);
    sandbox.jarvig(&["validate", LEVEL]).exits(0).says("a box stands in");
    let resize =
        json!({"op": "set_field", "entity": "Bench", "component": "ParametricBlock", "field": "size_m.x", "value": 3});
    sandbox.run(JARVIG, &["edit", LEVEL], &resize.to_string()).exits(1).says("`scale` instead");
    assert!(sandbox.text(LEVEL) == FROZEN);
}

#[test]
fn git_gets_one_conflict_for_a_shape_and_one_for_a_folders_name() {
    for side in [Side::Ours, Side::Theirs] {
        let sandbox = Sandbox::new();
        sandbox.write(LEVEL, FROZEN);
        let work = |axis, name: &str| {
            sandbox.write(LEVEL, text_with("Dented", stretch(axis)));
            sandbox.edit(&lines([json!({"op": "rename_folder", "folder": 1, "name": name})]));
        };
        sandbox.diverge(|| work(0, "Ours"), || work(2, "Theirs"));
        let branch = if side == Side::Ours { "ours" } else { "theirs" };
        let expected = sandbox.git(&["show", &format!("{branch}:{LEVEL}")]).out;
        sandbox.jarvig(&["git-setup"]).exits(0);
        sandbox.git(&["merge", "theirs"]).exits(1);
        let marked = sandbox.text(LEVEL);
        assert!(by_hand(&marked, |_| Some(side)) == expected);
        sandbox.jarvig(&["resolve"]).exits(1).says("2 open conflicts").says("ParametricBlock.shape");

        // With no git to ask, the markers alone must do.
        sandbox.write("Loose.jarviglevel", &marked);
        for file in ["Loose.jarviglevel", LEVEL] {
            sandbox.jarvig(&["resolve", file, "--prefer", branch]).exits(0);
            assert!(sandbox.text(file) == expected);
        }
    }
}
