//! Conflict markers: what the driver leaves, and settling them by hand, with `resolve` and with `ConflictedFile`.

use std::collections::BTreeSet;

use jarvig_core::internal::merge::{Choices, ConflictKind, ConflictedFile, Side, diff_levels, merge_levels};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Catalog, LevelDocument};
use proptest::prelude::*;

use super::git::CATALOG;
use super::{LEVEL, SERVER, Sandbox, create, set_height};
use crate::generate;

/// Settles hunks as a text editor would. `choose` gets a hunk's first marker, and `None` leaves the hunk as it is.
pub fn by_hand(text: &str, mut choose: impl FnMut(&str) -> Option<Side>) -> String {
    let mut kept = String::new();
    let mut choice = None;
    let mut section = None;
    for line in text.split_inclusive('\n') {
        let mut is_marker = true;
        match line.as_bytes()[0] {
            b'<' => (choice, section) = (choose(line), Some(Side::Ours)),
            b'|' => section = None,
            b'=' => section = Some(Side::Theirs),
            b'>' => {}
            _ => is_marker = false,
        }
        if choice.is_none() || (!is_marker && choice == section) {
            kept += line;
        }
        if line.starts_with('>') {
            choice = None;
        }
    }
    kept
}

fn hunks(text: &str) -> usize {
    text.lines().filter(|line| line.starts_with('<')).count()
}

/// Stopped at the heights of Crate and Ball.
fn stopped(prepare: impl FnOnce(&Sandbox)) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stop_at_two_conflicts();
    sandbox.jarvig(&["git-setup"]).exits(0);
    prepare(&sandbox);
    sandbox.git(&["merge", "theirs"]).exits(1);
    sandbox
}

fn open_conflicts(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let mut conflicts = sandbox.jarvig(&["resolve", file, "--json"]).json()["conflicts"].as_array().unwrap().clone();
    conflicts.iter_mut().for_each(|conflict| conflict["file"] = Value::Null);
    conflicts
}

#[test]
fn markers_are_round_just_the_conflicting_lines_and_every_command_names_them() {
    let sandbox = stopped(|_| {});
    let text = sandbox.text(LEVEL);
    assert_eq!(hunks(&text), 2);
    let first = text.lines().position(|line| line.starts_with("<<<<<<< ours")).unwrap();
    assert_eq!(text.lines().skip(first + 1).take(3).map(str::trim).collect::<Vec<_>>(), ["5,", "=======", "6,"]);

    let commands = [["validate", "."], ["info", "."], ["fmt", LEVEL], ["edit", LEVEL]].map(|it| sandbox.jarvig(&it));
    for ran in commands.into_iter().chain([sandbox.run(SERVER, &[".", "--ticks", "1"], "")]) {
        ran.exits(1).says("conflict markers").says(&(first + 1).to_string()).says("jarvig resolve");
    }
    sandbox.git(&["diff"]).exits(0).says("<<<<<<< ours");
    sandbox.git(&["diff", "HEAD"]).exits(0).says("Theirs: added").says("Ball: translation: changed on both sides");
    assert_eq!(sandbox.text(LEVEL), text);
}

#[test]
fn choices_add_up_and_can_be_changed() {
    let sandbox = stopped(|_| {});
    let conflicts = open_conflicts(&sandbox, LEVEL);
    sandbox.jarvig(&["resolve", "--theirs", "Crate"]).exits(1);
    assert_eq!((hunks(&sandbox.text(LEVEL)), &open_conflicts(&sandbox, LEVEL)[..]), (1, &conflicts[1..]));
    sandbox.jarvig(&["resolve", "--theirs", "Ball"]).exits(0);
    assert_eq!(sandbox.heights(), [6.0, 6.0]);
    sandbox.jarvig(&["resolve", "--ours", "Crate"]).exits(0);
    assert_eq!(sandbox.heights(), [5.0, 6.0]);
}

#[test]
fn resolve_keeps_what_was_done_by_hand_between_our_markers_or_gits() {
    for driver in ["jarvig", "text"] {
        let sandbox = stopped(|it| it.write(".git/info/attributes", format!("*.jarviglevel merge={driver}\n")));
        let mut first = Some(Side::Theirs);
        sandbox.write(LEVEL, by_hand(&sandbox.text(LEVEL), |_| first.take()).replace("\"Ground\"", "\"Lawn\""));
        sandbox.jarvig(&["resolve"]).exits(1).says("1 open conflict");
        sandbox.jarvig(&["resolve", "--prefer", "ours"]).exits(0);
        assert_eq!(sandbox.heights(), [6.0, 5.0]);
        assert_eq!(["Lawn", "Ours", "Theirs"].map(|name| sandbox.level().named(name).count()), [1; 3]);
        sandbox.jarvig(&["resolve"]).exits(0).says("git add");
    }
}

#[test]
fn a_file_settled_wholly_by_hand_is_finished() {
    let sandbox = stopped(|_| {});
    let settled = by_hand(&sandbox.text(LEVEL), |_| Some(Side::Ours));
    sandbox.write(LEVEL, &settled);
    sandbox.jarvig(&["resolve", "--prefer", "theirs"]).exits(0).says("git add");
    assert_eq!(sandbox.text(LEVEL), settled);
    sandbox.jarvig(&["resolve", "--force"]).exits(1).says("2 open conflicts");
    assert_eq!(hunks(&sandbox.text(LEVEL)), 2);
}

#[test]
fn markers_are_enough_once_the_index_has_lost_the_versions() {
    let sandbox = stopped(|_| {});
    let conflicts = open_conflicts(&sandbox, LEVEL);
    sandbox.write("../copy", sandbox.read(LEVEL));
    sandbox.commit();
    for file in [LEVEL, "../copy"] {
        assert_eq!(open_conflicts(&sandbox, file), conflicts);
        sandbox.jarvig(&["resolve", file, "--theirs", conflicts[0]["id"].as_str().unwrap()]).exits(1);
        assert_eq!(open_conflicts(&sandbox, file), conflicts[1..]);
    }
    sandbox.jarvig(&["resolve", "--prefer", "ours"]).exits(0);
    assert_eq!(sandbox.heights(), [6.0, 5.0]);
    std::fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    sandbox.jarvig(&["resolve", "../copy", "--ours", "Ball"]).exits(0);
    assert_eq!(sandbox.read("../copy"), sandbox.read(LEVEL));
}

#[test]
fn the_size_and_style_of_markers_and_the_line_ends_are_kept() {
    for size in [3, 12] {
        let sandbox = stopped(|sandbox| {
            sandbox.write(".git/info/attributes", format!("*.jarviglevel conflict-marker-size={size} eol=crlf\n"));
            sandbox.git(&["config", "merge.conflictStyle", "diff3"]).exits(0);
        });
        sandbox.jarvig(&["validate", LEVEL]).exits(1).says("conflict markers");
        sandbox.write(LEVEL, format!("\u{feff}{}", sandbox.text(LEVEL).replace("\"Ground\"", "\"Lawn\"")));
        sandbox.jarvig(&["resolve", "--theirs", "Ball"]).exits(1);
        let [middle, separator] = ["|", "="].map(|character| character.repeat(size));
        let expected = format!(" 5,\r\n{middle} base\r\n            0.9,\r\n{separator}\r\n");
        assert!(sandbox.text(LEVEL).contains(&expected), "{}", sandbox.text(LEVEL));
        sandbox.jarvig(&["resolve", "--ours", "Crate"]).exits(0);
        assert_eq!(sandbox.heights(), [5.0, 6.0]);
    }
}

#[test]
fn broken_markers_are_reported_and_left_alone() {
    let sandbox = stopped(|_| {});
    let text = sandbox.text(LEVEL);
    for (broken, cause) in [
        (text.replacen("=======\n", "", 1), "out of place"),
        (text[..text.find("=======").unwrap()].to_owned(), "never end"),
        (text.replacen("  6,\n>", "  six,\n>", 1), "with `theirs` between all conflict markers"),
    ] {
        sandbox.write(LEVEL, &broken);
        sandbox.jarvig(&["resolve", "--prefer", "theirs"]).exits(1).says(cause).says("Main.jarviglevel:");
        assert_eq!(sandbox.text(LEVEL), broken);
    }
    sandbox.jarvig(&["resolve", "--prefer", "ours"]).exits(0);
    assert_eq!(sandbox.heights(), [5.0, 5.0]);
}

#[test]
fn children_of_one_deleted_parent_are_settled_apart() {
    let sandbox = Sandbox::new();
    let child = |name| json!({"op": "create", "name": name, "parent": "Crate"}).to_string();
    sandbox.diverge(
        || drop(sandbox.edit(&[json!({"op": "delete", "entity": "Crate"}).to_string()])),
        || drop(sandbox.edit(&[child("One"), child("Two")])),
    );
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["merge", "theirs"]).exits(1);
    sandbox.commit();
    sandbox.jarvig(&["resolve", "--ours", "One"]).exits(1);
    sandbox.jarvig(&["resolve", "--theirs", "Two"]).exits(0);
    assert_eq!(["Crate", "One", "Two"].map(|name| sandbox.level().named(name).count()), [1, 0, 1]);
}

#[test]
fn the_catalog_gets_markers_too() {
    let sandbox = Sandbox::new();
    sandbox.write_catalog(&["a", "b", "c"]);
    let base = sandbox.text(CATALOG);
    sandbox.diverge(
        || {
            sandbox.write_catalog(&["a"]);
            sandbox.write(CATALOG, sandbox.text(CATALOG).replace("\"a\"", "\"oak\""));
        },
        || {
            sandbox.write(
                CATALOG,
                base.replace("\"a\"", "\"ash\"").replace("\"b\"", "\"box\"").replace("\"c\"", "\"cup\""),
            )
        },
    );
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["merge", "theirs"]).exits(1);
    sandbox.jarvig(&["validate", CATALOG]).exits(1).says("conflict markers");
    let names = |text: &str| -> Vec<String> {
        Catalog::parse(text.as_bytes()).unwrap().0.assets.into_iter().map(|entry| entry.name).collect()
    };
    let mixed = |marker: &str| Some(if marker.contains("cup") { Side::Theirs } else { Side::Ours });
    assert_eq!(names(&by_hand(&sandbox.text(CATALOG), mixed)), ["oak", "cup"]);
    sandbox.commit();
    sandbox.jarvig(&["resolve", "--theirs", "oak", "--theirs", "box"]).exits(1);
    sandbox.jarvig(&["resolve", "--ours", "cup"]).exits(0);
    assert_eq!(names(&sandbox.text(CATALOG)), ["ash", "box"]);
}

#[test]
fn a_conflicted_file_previews_and_settles_one_conflict_at_a_time() {
    fn heights(level: LevelDocument) -> [f64; 2] {
        ["Crate", "Ball"].map(|name| level.named(name).next().unwrap().pose().position.y)
    }
    for driver in ["jarvig", "text"] {
        let sandbox = stopped(|it| it.write(".git/info/attributes", format!("*.jarviglevel merge={driver}\n")));
        let path = sandbox.root.join(LEVEL);
        let before = sandbox.read(LEVEL);
        let opening = std::thread::spawn(move || ConflictedFile::open(&path));
        let mut file = opening.join().unwrap().unwrap().unwrap();
        let [first, second] = file.conflicts().to_vec().try_into().unwrap();
        assert_eq!(heights(file.preview(None).unwrap()), [5.0, 5.0]);
        assert_eq!(heights(file.preview(Some((second.id, Side::Theirs))).unwrap()), [5.0, 6.0]);
        assert_eq!(sandbox.read(LEVEL), before);

        file.settle(first.id, Side::Theirs).unwrap();
        assert_eq!((file.conflicts(), hunks(&sandbox.text(LEVEL))), (std::slice::from_ref(&second), 1));
        assert_eq!(sandbox.read("Saved/Backup/Main.jarviglevel.damaged"), before);
        assert!(file.settle(first.id, Side::Ours).is_err());

        let half_settled = sandbox.text(LEVEL);
        sandbox.write(LEVEL, half_settled.replace("\"Ground\"", "\"Lawn\""));
        assert!(file.settle_all(Side::Ours).is_err());
        assert_eq!(file.conflicts(), [second]);
        sandbox.write(LEVEL, half_settled);
        file.settle_all(Side::Ours).unwrap();
        assert_eq!((sandbox.heights(), file.conflicts()), ([6.0, 5.0], &[][..]));
        assert!(ConflictedFile::open(&sandbox.root.join(LEVEL)).unwrap().is_none());
    }
}

#[test]
fn gits_own_markers_are_read_without_the_index() {
    for (style, conflicts) in [("merge", 3), ("diff3", 1)] {
        let sandbox = Sandbox::new();
        let work = |height, name| drop(sandbox.edit(&[set_height("Ball", height), create(name)]));
        sandbox.diverge(|| work(5.0, "Tree"), || work(6.0, "Rock"));
        sandbox.git(&["-c", &format!("merge.conflictStyle={style}"), "merge", "theirs"]).exits(1);
        sandbox.commit();
        let mut file = ConflictedFile::open(&sandbox.root.join(LEVEL)).unwrap().unwrap();
        assert_eq!(file.conflicts().len(), conflicts);
        while let Some(conflict) = file.conflicts().first() {
            file.settle(conflict.id, if conflict.name == "Tree" { Side::Ours } else { Side::Theirs }).unwrap();
        }
        assert_eq!(["Tree", "Rock"].map(|name| sandbox.level().named(name).count()), [1, 1]);
        assert_eq!(sandbox.height_of("Ball"), 6.0);
    }
}

proptest! {
    #![proptest_config(generate::config(40))]

    #[test]
    fn any_conflict_has_markers_that_give_either_side_and_can_be_settled_in_any_way(
        base in generate::level(),
        ours in generate::wishes(40),
        theirs in generate::wishes(40),
        sides: u64,
    ) {
        // As saved, so that deleting an entity does not lower the format version.
        let base = LevelDocument::parse(&base.to_bytes()).unwrap();
        let [ours, theirs] = [ours, theirs].map(|wishes| generate::edited(&base, &wishes));
        let merge = |choices| merge_levels(Some(&base), &ours, &theirs, &choices).unwrap();
        let conflicts = merge(Choices::default()).conflicts;
        let sandbox = Sandbox::new();
        sandbox.git(&["init"]).exits(0);
        for (name, level) in [("base", &base), (LEVEL, &ours), ("theirs", &theirs)] {
            sandbox.write(name, level.to_bytes());
        }
        let driver = ["merge", "--git-markers=7", "--git-path", LEVEL, "base", LEVEL, "theirs"];
        sandbox.jarvig(&driver).exits((!conflicts.is_empty()).into());
        let text = sandbox.text(LEVEL);
        let path = sandbox.root.join(LEVEL);
        let side = |bit: usize| if sides >> (bit % 64) & 1 == 0 { Side::Ours } else { Side::Theirs };

        for side in [Side::Ours, Side::Theirs] {
            let expected = merge(Choices::prefer(side)).result;
            prop_assert_eq!(&LevelDocument::parse(by_hand(&text, |_| Some(side)).as_bytes()).unwrap(), &expected);
            sandbox.write(LEVEL, &text);
            if let Some(mut file) = ConflictedFile::open(&path).unwrap() {
                file.settle_all(side).unwrap();
            }
            prop_assert_eq!(diff_levels(Some(&expected), Some(&sandbox.level())), []);
        }
        let mut hunk = 0..;
        let mixed = by_hand(&text, |_| hunk.next().map(side));
        prop_assert!(jarvig_core::serde_json::from_str::<Value>(&mixed).is_ok(), "{}", text);

        sandbox.write(LEVEL, &text);
        let mut choices = Choices::default();
        while let Some(mut file) = ConflictedFile::open(&path).unwrap() {
            let open = conflicts.iter().filter(|conflict| !choices.each.contains_key(&conflict.id));
            prop_assert!(open.clone().all(|it| file.conflicts().iter().any(|found| found.id == it.id)), "{}", text);
            let id = file.conflicts()[0].id;
            let side = side(choices.each.len());
            prop_assert_eq!(choices.each.insert(id, side), None);
            file.settle(id, side).unwrap();
        }
        // Unless one choice has ended or caused another conflict, the markers alone give what the three versions give.
        let exact = merge(choices.clone());
        if exact.conflicts.iter().map(|it| it.id).collect::<BTreeSet<_>>().iter().eq(choices.each.keys()) {
            let differences = diff_levels(Some(&exact.result), Some(&sandbox.level()));
            prop_assert!(differences.iter().all(|it| it.kind.name() == "reordered"), "{:#?}", differences);
            if conflicts.iter().all(|it| it.kind == ConflictKind::Field && it.uuid.is_some() && it.field != "parent") {
                let mixed = by_hand(&text, |marker| choices.get(marker.split(' ').nth(2)?.parse().ok()?));
                prop_assert_eq!(LevelDocument::parse(mixed.as_bytes()).unwrap(), exact.result);
            }
        }
    }
}
