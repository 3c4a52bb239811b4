//! Conflicts that depend on each other, settled one at a time from their markers alone.

use jarvig_core::component::{Camera, ComponentKind};
use jarvig_core::internal::merge::Side::{Ours, Theirs};
use jarvig_core::internal::merge::{Choices, ConflictedFile, Side, diff_levels, merge_levels};
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld};

use super::git_markers::by_hand;
use super::{LEVEL, Sandbox};

/// Applies steps such as `add Cup Table`, which names the entity and then its parent.
fn after(level: &LevelDocument, steps: &str) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    for step in steps.split(", ") {
        let now = world.to_document();
        let uuid = |name| now.named(name).next().unwrap().uuid();
        let entity = |name: &str| Entity::new(name).with(Camera::default());
        let edit = match step.split(' ').collect::<Vec<_>>()[..] {
            ["add", name] => Edit::Create(entity(name)),
            ["add", name, parent] => Edit::Create(entity(name).child_of(uuid(parent))),
            ["move", name, parent] => Edit::Reparent(uuid(name), Some(uuid(parent))),
            ["edit", name] => Edit::set_field(uuid(name), ComponentKind::Camera, "near_m", 2),
            ["delete", name] => Edit::Delete(uuid(name)),
            ["start", name] => Edit::SetStartupCamera(Some(uuid(name))),
            _ => panic!("{step}"),
        };
        world.apply("Edit", [edit]).unwrap();
    }
    world.to_document()
}

/// A level with markers that git's index knows nothing of, and the base, ours and theirs that it came from.
fn marked(ours: &str, theirs: &str) -> (Sandbox, [LevelDocument; 3]) {
    let base = after(&LevelDocument::lit("Inn"), "add Room, add Table Room, add Cup Table, add Jug Table, add Yard");
    let versions = [base.clone(), after(&base, ours), after(&base, theirs)];
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]).exits(0);
    for (name, level) in ["base", LEVEL, "theirs"].into_iter().zip(&versions) {
        sandbox.write(name, level.to_bytes());
    }
    sandbox.jarvig(&["merge", "--git-markers=7", "--git-path", LEVEL, "base", LEVEL, "theirs"]).exits(1);
    (sandbox, versions)
}

/// The `answers` settle every conflict, leave just the `kept` entities, and give what the three versions give.
#[track_caller]
fn assert_settles(ours: &str, theirs: &str, answers: &[(&str, Side)], kept: &str) {
    let (sandbox, [base, ours, theirs]) = marked(ours, theirs);
    let mut choices = Choices::default();
    for &(name, side) in answers {
        let mut file = ConflictedFile::open(&sandbox.root.join(LEVEL)).unwrap().expect(name);
        let id = file.conflicts().iter().find(|conflict| conflict.name == name).expect(name).id;
        choices.each.insert(id, side);
        file.settle(id, side).unwrap();
    }
    let level = sandbox.level();
    let template = LevelDocument::lit("Inn");
    let mut names: Vec<_> = level.entities().map(|entity| entity.name()).collect();
    names.retain(|name| template.named(name).next().is_none());
    names.sort();
    assert_eq!(names.join(" "), kept);

    let exact = merge_levels(Some(&base), &ours, &theirs, &choices).unwrap();
    assert!(exact.conflicts.iter().all(|conflict| conflict.chosen), "{:#?}", exact.conflicts);
    assert_eq!(diff_levels(Some(&exact.result), Some(&level)), []);
}

#[test]
fn added_children_stay_when_a_kept_child_overrules_their_parents_deletion() {
    let ours = "edit Table, edit Cup, add Bowl Table, add Spoon Bowl";
    for answers in [[("Table", Theirs), ("Cup", Ours)], [("Cup", Ours), ("Table", Theirs)]] {
        assert_settles(ours, "delete Table", &answers, "Bowl Cup Room Spoon Table Yard");
    }
}

#[test]
fn choosing_a_deletion_asks_about_what_we_put_below_it() {
    let ours = "edit Table, add Bowl Table, add Spoon Bowl, move Yard Jug";
    let settles = |answers: &[_], kept| assert_settles(ours, "delete Table", answers, kept);
    settles(&[("Table", Ours)], "Bowl Cup Jug Room Spoon Table Yard");
    settles(&[("Table", Theirs), ("Bowl", Ours), ("Yard", Theirs)], "Bowl Room Spoon Table Yard");
    settles(&[("Table", Theirs), ("Bowl", Theirs), ("Yard", Ours)], "Jug Room Table Yard");
    settles(&[("Table", Theirs), ("Bowl", Theirs), ("Yard", Theirs)], "Room Yard");
}

#[test]
fn choosing_a_deletion_asks_about_our_startup_camera() {
    let settles = |answers: &[_], kept| assert_settles("edit Table, start Cup", "delete Table", answers, kept);
    settles(&[("Table", Ours)], "Cup Jug Room Table Yard");
    settles(&[("Table", Theirs), ("Level", Ours)], "Cup Room Table Yard");
    settles(&[("Table", Theirs), ("Level", Theirs)], "Room Yard");
    let answers = [("Cup", Ours), ("Level", Theirs)];
    assert_settles("delete Cup", "edit Cup, start Cup", &answers, "Cup Jug Room Table Yard");
}

#[test]
fn a_choice_that_closes_a_cycle_asks_about_it() {
    let settles = |answers: &[_]| {
        assert_settles("move Cup Room, move Yard Cup", "move Cup Yard", answers, "Cup Jug Room Table Yard");
    };
    settles(&[("Cup", Ours)]);
    settles(&[("Cup", Theirs), ("Yard", Ours)]);
    settles(&[("Cup", Theirs), ("Yard", Theirs)]);
}

#[test]
fn a_deletion_that_was_overruled_for_a_while_still_happens() {
    let answers = [("Table", Theirs), ("Room", Ours), ("Cup", Theirs)];
    assert_settles("edit Room, edit Table, edit Cup", "delete Room", &answers, "Room Yard");
}

#[test]
fn keeping_a_group_keeps_its_members_though_one_was_kept_first() {
    let answers = [("Cup", Ours), ("Table", Ours)];
    assert_settles("edit Table, edit Cup", "delete Table", &answers, "Cup Jug Room Table Yard");
}

#[test]
fn a_latent_conflict_is_listed_only_once_its_hunks_are_left_alone() {
    let (sandbox, _) = marked("edit Table, add Bowl Table", "delete Table");
    let open = || {
        let file = ConflictedFile::open(&sandbox.root.join(LEVEL)).unwrap().unwrap();
        file.conflicts().iter().map(|conflict| conflict.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(open(), ["Table"]);
    sandbox.write(LEVEL, by_hand(&sandbox.text(LEVEL), |marker| (!marker.contains(" latent ")).then_some(Ours)));
    assert_eq!(open(), ["Bowl"]);
    sandbox.jarvig(&["resolve", LEVEL, "--ours", "Bowl"]).exits(0);
    assert_eq!(["Table", "Bowl"].map(|name| sandbox.level().named(name).count()), [1, 1]);
}
