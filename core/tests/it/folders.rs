//! The outliner's folders: their edits, and diffs and merges of them.

use jarvig_core::internal::compose::{group, into_folder, place_beside, unparent};
use jarvig_core::internal::merge::{Choices, Side, diff_levels, merge_levels};
use jarvig_core::internal::scene::{FolderEdit, NO_FOLDER};
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument, Scene, SceneWorld};

use crate::fuzz_checks::check_merge;

const HOUSE: u32 = 1;
const WALLS: u32 = 2;
const YARD: u32 = 3;

/// `House/Walls` holds A and B, `House` holds C, and `Yard` is empty. D is in no folder, and B1 is a child of B.
fn level() -> LevelDocument {
    let mut world = SceneWorld::new_session();
    world.apply("", ["A", "B", "C", "D"].map(|name| Edit::Create(Entity::new(name)))).unwrap();
    let child = Edit::Create(Entity::new("B1").child_of(id(&world, "B")));
    let folders = [create("House", NO_FOLDER), create("Walls", HOUSE), create("Yard", NO_FOLDER)];
    let members = [("A", WALLS), ("B", WALLS), ("C", HOUSE)].map(|(name, folder)| put(&world, name, folder));
    world.apply("", folders.into_iter().chain(members).chain([child])).unwrap();
    world.to_document()
}

fn id(scene: &Scene, name: &str) -> EntityUuid {
    scene.named(name).next().unwrap().uuid()
}

fn create(name: &str, parent: u32) -> Edit {
    Edit::Folders(FolderEdit::Create { name: name.to_owned(), parent })
}

fn rename(folder: u32, name: &str) -> Edit {
    Edit::Folders(FolderEdit::Rename(folder, name.to_owned()))
}

fn shift(folder: u32, parent: u32) -> Edit {
    Edit::Folders(FolderEdit::Move { folder, parent })
}

fn delete(folder: u32) -> Edit {
    Edit::Folders(FolderEdit::Delete(folder))
}

fn put(scene: &Scene, name: &str, folder: u32) -> Edit {
    Edit::Folders(FolderEdit::put([id(scene, name)], folder))
}

/// The level after these edits. It must read back with no warning, and undo must restore the bytes.
fn edited(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("", edits).unwrap();
    let (read, warnings) = LevelDocument::parse_with_warnings(&world.to_document().to_bytes()).unwrap();
    assert!(warnings.is_empty() && read == world.to_document(), "{warnings}");
    world.undo();
    assert!(world.to_document().to_bytes() == level.to_bytes());
    read
}

/// The path of every entity that the file lists in a folder, sorted.
fn paths(scene: &Scene) -> String {
    let organization = &scene.header().organization;
    let path = |entity: EntityUuid, folder| {
        let name = scene.entity(entity).unwrap().name().to_owned();
        organization.way_up(folder).fold(name, |path, above| format!("{}/{path}", above.name))
    };
    let mut paths: Vec<String> = organization.members.iter().map(|it| path(it.entity, it.folder)).collect();
    paths.sort();
    paths.join(" ")
}

#[test]
fn deleting_a_folder_moves_its_contents_up_and_its_id_is_not_used_again() {
    let level = level();
    assert_eq!(paths(&edited(&level, [delete(WALLS)])), "House/A House/B House/C");
    assert_eq!(paths(&edited(&level, [delete(HOUSE)])), "Walls/A Walls/B");
    let again = edited(&level, [delete(YARD), create("Shed", WALLS), put(&level, "D", 4), shift(WALLS, NO_FOLDER)]);
    assert_eq!(paths(&again), "House/C Walls/A Walls/B Walls/Shed/D");
    assert_eq!(again.format_version(), 1);
}

#[test]
fn bad_folder_edits_are_refused_with_the_reason() {
    let level = level();
    for (edit, cause) in [
        (shift(HOUSE, WALLS), "cannot be inside itself"),
        (shift(HOUSE, HOUSE), "cannot be inside itself"),
        (create("", NO_FOLDER), "name must not be empty"),
        (rename(YARD, &"x".repeat(65)), "at most 64 characters"),
        (rename(YARD, "a\nb"), "no control"),
        (create("Shed", 9), "no folder has the id 9"),
        (delete(NO_FOLDER), "no folder has the id 0"),
        (put(&level, "D", 9), "no folder has the id 9"),
        (put(&level, "B1", YARD), "it goes with its parent, \"B\""),
    ] {
        let error = SceneWorld::from_document(&level).apply("", [edit]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(level.instantiate().apply([delete(YARD)]).is_err());
}

#[test]
fn only_entities_with_no_parent_are_in_folders() {
    let level = level();
    let [a, b, b1, c, d] = ["A", "B", "B1", "C", "D"].map(|name| id(&level, name));
    for (edits, expected) in [
        (vec![Edit::Reparent(a, Some(d))], "House/C House/Walls/B"),
        (vec![Edit::Duplicate(a), Edit::Delete(c)], "House/Walls/A House/Walls/B"),
        (group(&level, [a, b], "G"), "House/C House/Walls/G"),
        (group(&level, [a, c], "G"), "House/Walls/B"),
        (unparent(&level, [b1]), "House/C House/Walls/A House/Walls/B House/Walls/B1"),
        (into_folder(&level, [b1, c], YARD), "House/Walls/A House/Walls/B Yard/B1 Yard/C"),
        (into_folder(&level, [a, b], NO_FOLDER), "House/C"),
        (place_beside(&level, [d], c, true), "House/C House/D House/Walls/A House/Walls/B"),
        (place_beside(&level, [a], d, true), "House/C House/Walls/B"),
    ] {
        assert_eq!(paths(&edited(&level, edits)), expected);
    }
}

#[test]
fn a_folders_unknown_keys_stay_with_it_through_edits_and_merges() {
    let text = String::from_utf8(level().to_bytes()).unwrap().replace(r#""Yard""#, r#""Yard", "tint": 7"#);
    let base = LevelDocument::parse(text.as_bytes()).unwrap();
    let [ours, theirs] = [delete(HOUSE), create("Shed", YARD)].map(|edit| {
        let mut world = SceneWorld::from_document(&base);
        world.apply("", [edit]).unwrap();
        world.to_document()
    });
    for level in [&ours, &merge_levels(Some(&base), &theirs, &ours, &Choices::default()).unwrap().result] {
        let text: String = String::from_utf8(level.to_bytes()).unwrap().split_whitespace().collect();
        assert!(text.contains(r#""Yard","tint":7"#) && text.matches("tint").count() == 1, "{text}");
    }
}

#[test]
fn a_diff_names_folders_and_lists_a_move_with_its_entity() {
    let level = level();
    let changed = edited(&level, [create("Shed", HOUSE), rename(WALLS, "Sides"), delete(YARD), put(&level, "D", 4)]);
    let lines: Vec<String> = diff_levels(Some(&level), Some(&changed)).iter().map(|it| it.to_string()).collect();
    let expected = [
        r#"Level: organization.folders.2.name "Walls" -> "Sides""#,
        r#"Level: organization.folders.4 added: "Shed" in "House""#,
        r#"Level: organization.folders.3 removed, was "Yard""#,
        r#"D: folder none -> "Shed""#,
    ];
    assert_eq!(lines, expected);
}

/// The paths after a merge in which each side in turn is preferred, and how many conflicts there were.
fn merged(base: &LevelDocument, ours: Vec<Edit>, theirs: Vec<Edit>) -> ([String; 2], usize) {
    let [ours, theirs] = [ours, theirs].map(|edits| edited(base, edits));
    check_merge(base, &ours, &theirs, 0);
    let merges =
        [Side::Ours, Side::Theirs].map(|it| merge_levels(Some(base), &ours, &theirs, &Choices::prefer(it)).unwrap());
    (merges.each_ref().map(|merged| paths(&merged.result)), merges[0].conflicts.len())
}

#[test]
fn work_on_different_folders_merges_even_if_both_sides_took_the_same_id() {
    let base = level();
    let new = |name, entity| vec![create(name, YARD), put(&base, entity, 4)];
    let adopt = Edit::Reparent(id(&base, "D"), Some(id(&base, "A")));
    for (ours, theirs, expected) in [
        (new("Shed", "A"), new("Pond", "D"), "House/C House/Walls/B Yard/Pond/D Yard/Shed/A"),
        (new("Shed", "A"), new("Shed", "D"), "House/C House/Walls/B Yard/Shed/A Yard/Shed/D"),
        (vec![rename(WALLS, "Sides")], vec![shift(WALLS, YARD)], "House/C Yard/Sides/A Yard/Sides/B"),
        (vec![delete(WALLS)], vec![put(&base, "D", WALLS), rename(WALLS, "X")], "House/A House/B House/C House/D"),
        (vec![delete(YARD)], new("Shed", "C"), "House/Walls/A House/Walls/B Shed/C"),
        (vec![adopt], vec![put(&base, "D", YARD)], "House/C House/Walls/A House/Walls/B"),
    ] {
        assert_eq!(merged(&base, ours, theirs), ([expected; 2].map(str::to_owned), 0));
    }
}

#[test]
fn a_conflict_about_one_folder_or_member_keeps_the_other_work_of_both_sides() {
    let base = level();
    for (ours, theirs, expected) in [
        (
            rename(WALLS, "O"),
            rename(WALLS, "T"),
            ["Home/C Home/O/A Home/O/B Yard/D", "Home/C Home/T/A Home/T/B Yard/D"],
        ),
        (
            put(&base, "C", YARD),
            put(&base, "C", NO_FOLDER),
            ["Home/Walls/A Home/Walls/B Yard/C Yard/D", "Home/Walls/A Home/Walls/B Yard/D"],
        ),
        (
            shift(YARD, WALLS),
            shift(HOUSE, YARD),
            [
                "Home/C Home/Walls/A Home/Walls/B Home/Walls/Yard/D",
                "Yard/D Yard/Home/C Yard/Home/Walls/A Yard/Home/Walls/B",
            ],
        ),
    ] {
        let outcome = merged(&base, vec![ours, rename(HOUSE, "Home")], vec![theirs, put(&base, "D", YARD)]);
        assert_eq!(outcome, (expected.map(str::to_owned), 1));
    }
}
