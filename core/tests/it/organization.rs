//! Locks, folders and the order of entities: in files, through undo, and in merges.

use jarvig_core::component::{ComponentKind, Cutter, ParametricBlock, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::arrange::check_locks;
use jarvig_core::internal::compose::place_beside;
use jarvig_core::internal::merge::{Choices, Side, diff_levels, merge_levels};
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, LevelDocument, Scene, SceneWorld};

/// The roots A, B, C and D, with B1, B2 and B3 under B, and C1 and C2 under C.
fn level() -> LevelDocument {
    let mut world = SceneWorld::new_session();
    for name in ["A", "B", "B1", "C", "B2", "C1", "C2", "B3", "D"] {
        let mut entity = Entity::new(name).with(Transform::at(DVec3::ONE)).with(ParametricBlock::default());
        entity.parent = (name.len() > 1).then(|| id(&world, &name[..1]));
        world.apply("", [Edit::Create(entity)]).unwrap();
    }
    world.to_document()
}

fn id(scene: &Scene, name: &str) -> EntityUuid {
    scene.named(name).next().unwrap().uuid()
}

fn lock(scene: &Scene, name: &str, locked: bool) -> Edit {
    Edit::SetLocked(vec![id(scene, name)], locked)
}

fn put_before(scene: &Scene, name: &str, sibling: &str) -> Vec<Edit> {
    place_beside(scene, [id(scene, name)], id(scene, sibling), false)
}

fn edited(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("", edits).unwrap();
    world.to_document()
}

fn locked(scene: &Scene) -> Vec<&str> {
    scene.entities().filter(|entity| entity.is_locked()).map(EntityRef::name).collect()
}

fn outline(scene: &Scene) -> String {
    scene.roots().skip(1).flat_map(EntityRef::subtree).map(EntityRef::name).collect::<Vec<_>>().join(" ")
}

fn text_of(level: &LevelDocument) -> String {
    String::from_utf8(level.to_bytes()).unwrap()
}

/// The level's text with this `organization`, in which `@A` stands for the UUID of A.
fn organized(level: &LevelDocument, organization: &str) -> String {
    let json = ["A", "B", "D"].iter().fold(organization.to_owned(), |json, name| {
        json.replace(&format!("@{name}"), &format!("\"{}\"", id(level, name)))
    });
    text_of(level).replace("  ]\n}\n", &format!("  ],\n  \"organization\": {json}\n}}\n"))
}

const FOLDERS: &str = r#"{
    "folders": [
      {
        "id": 4,
        "name": "Walls",
        "parent": 2
      },
      {
        "id": 2,
        "name": "House"
      }
    ],
    "members": [
      {
        "entity": @D,
        "folder": 4
      },
      {
        "entity": @A,
        "folder": 2,
        "pinned": true
      }
    ],
    "locked": [
      @D,
      @A
    ],
    "next_folder": 7
  }"#;

#[test]
fn the_key_comes_back_byte_for_byte_and_deleting_drops_only_that_entitys_part() {
    let text = organized(&level(), FOLDERS);
    let level = LevelDocument::parse(text.as_bytes()).unwrap();
    assert_eq!((text_of(&level), locked(&level)), (text.clone(), vec!["A", "D"]));

    let mut world = SceneWorld::from_document(&level);
    world.apply("", [Edit::Delete(id(&level, "D")), Edit::Duplicate(id(&level, "A"))]).unwrap();
    let after = text_of(&world.to_document());
    assert!(!after.contains(&id(&level, "D").to_string()) && after.contains("\"folder\": 2,\n        \"pinned\""));
    assert_eq!(locked(&world), ["A"]);
    world.undo();
    assert_eq!(text_of(&world.to_document()), text);
    assert_eq!(locked(&level.with_derived_uuids("seed")), ["A", "D"]);
}

#[test]
fn a_lock_raises_no_version_and_leaves_no_trace_once_cleared() {
    let plain = LevelDocument::lit("Yard");
    let with_lock = edited(&plain, [lock(&plain, "Ground", true), lock(&plain, "Ground", true)]);
    assert_eq!(with_lock.format_version(), plain.format_version());
    assert_eq!(locked(&LevelDocument::parse(&with_lock.to_bytes()).unwrap()), ["Ground"]);
    let differences: Vec<String> =
        diff_levels(Some(&plain), Some(&with_lock)).iter().map(|it| it.to_string()).collect();
    assert_eq!(differences, ["Ground: locked false -> true"]);
    assert_eq!(text_of(&edited(&with_lock, [lock(&plain, "Ground", false)])), text_of(&plain));
}

#[test]
fn a_bad_organization_is_kept_with_its_cause_and_a_stale_one_is_tidied() {
    let level = level();
    for (organization, cause) in [
        (r#""Acme""#, "must be an object, not a string"),
        ("null", "must be an object, not null"),
        (r#"{"folders": [], "locked": [@A, 7], "studio": 1}"#, "`organization.locked.1` must be a string"),
        (r#"{"locked": []}"#, "is missing"),
        (r#"{"folders": [], "locked": [@A, @A]}"#, "twice"),
        (r#"{"folders": [{"id": 1, "name": "a"}, {"id": 1, "name": "b"}]}"#, "the id 1 twice"),
        (r#"{"folders": [{"id": 1, "name": "a", "parent": 9}]}"#, "the parent 9"),
        (r#"{"folders": [{"id": 1, "name": "a", "parent": 2}, {"id": 2, "name": "b", "parent": 1}]}"#, "inside itself"),
        (r#"{"folders": [{"id": 1, "name": "a\n"}]}"#, "no control"),
        (r#"{"folders": [], "members": [{"entity": @A, "folder": 3}]}"#, "the folder 3"),
    ] {
        let text = organized(&level, organization);
        let (read, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
        assert!(warnings.len() == 1 && warnings[0].message.contains(cause), "{organization}: {warnings}");
        assert!(warnings[0].place.is_some() && warnings[0].message.ends_with("is kept, and has no effect"));
        assert!(locked(&read).is_empty());
        assert!(text_of(&read).split_whitespace().collect::<String>() == text.split_whitespace().collect::<String>());
    }
    let stale = format!(r#"{{"folders": [{{"id": 5, "name": "a"}}], "locked": ["{}", @B]}}"#, EntityUuid::random());
    let (tidied, warnings) = LevelDocument::parse_with_warnings(organized(&level, &stale).as_bytes()).unwrap();
    assert_eq!((warnings.len(), locked(&tidied)), (1, vec!["B", "B1", "B2", "B3"]));
    assert!(text_of(&tidied).contains("\"next_folder\": 6"));
}

#[test]
fn a_lock_refuses_by_outcome() {
    let level = level();
    let level = edited(&level, [lock(&level, "B1", true), lock(&level, "C", true)]);
    let set = |name, kind, field, value: f64| vec![Edit::set_field(id(&level, name), kind, field, value)];
    for (edits, refusal) in [
        (set("B1", ComponentKind::Transform, "translation.x", 3.0), "cannot be moved"),
        (set("B", ComponentKind::Transform, "translation.x", 3.0), "cannot be moved"),
        (set("C", ComponentKind::Transform, "rotation.1", 1.0), "cannot be turned"),
        (set("C1", ComponentKind::Transform, "scale.x", 3.0), "which is locked, so it cannot be scaled"),
        (set("C", ComponentKind::ParametricBlock, "bevel_m", 0.1), "cannot be reshaped"),
        (vec![Edit::Delete(id(&level, "B"))], "cannot be deleted"),
        (
            vec![Edit::Create(
                Entity::new("Door").with(ParametricBlock::default()).with(Cutter::default()).child_of(id(&level, "C")),
            )],
            "cannot be reshaped",
        ),
    ] {
        let error = check_locks(&level, &edits).unwrap_err();
        assert!(error.to_string().contains(refusal), "{error}");
    }
    for edits in [
        set("B2", ComponentKind::Transform, "translation.x", 3.0),
        set("C", ComponentKind::ParametricBlock, "material.roughness", 0.1),
        vec![Edit::Rename(id(&level, "C"), "Cellar".into()), Edit::Duplicate(id(&level, "C"))],
        put_before(&level, "C", "B1"),
    ] {
        assert_eq!(check_locks(&level, &edits), Ok(()));
    }
}

#[test]
fn locks_merge_as_a_set_and_follow_an_entity_that_is_kept() {
    let plain = level();
    let base = edited(&plain, [lock(&plain, "C1", true), lock(&plain, "D", true)]);
    let ours = edited(&base, [lock(&base, "A", true), lock(&base, "B3", true), lock(&base, "C1", false)]);
    let theirs = edited(&base, [lock(&base, "B1", true), Edit::Delete(id(&base, "B3"))]);
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!((merged.conflicts.len(), locked(&merged.result)), (0, vec!["A", "B1", "D"]));
    assert!(LevelDocument::parse_with_warnings(&merged.result.to_bytes()).unwrap().1.is_empty());

    let [first, second] = ["A", "D"].map(|name| edited(&plain, [lock(&plain, name, true)]));
    let merged = merge_levels(Some(&plain), &first, &second, &Choices::default()).unwrap();
    assert_eq!((merged.conflicts.len(), locked(&merged.result)), (0, vec!["A", "D"]));

    let renamed = edited(&base, [Edit::Rename(id(&base, "D"), "Door".into())]);
    let deleted = edited(&base, [Edit::Delete(id(&base, "D"))]);
    let merged = merge_levels(Some(&base), &renamed, &deleted, &Choices::default()).unwrap();
    assert_eq!((merged.conflicts[0].side, locked(&merged.result)), (Side::Ours, vec!["C1", "Door"]));
}

#[test]
fn a_member_of_a_folder_that_the_other_side_deleted_leaves_it() {
    let level = level();
    let [base, ours, theirs] = [
        r#"{"folders": [{"id": 1, "name": "a"}]}"#,
        r#"{"folders": [{"id": 1, "name": "a"}], "members": [{"entity": @A, "folder": 1}]}"#,
        r#"{"folders": [], "next_folder": 2}"#,
    ]
    .map(|organization| LevelDocument::parse(organized(&level, organization).as_bytes()).unwrap());
    assert_eq!(merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap().result, theirs);
}

#[test]
fn every_reordering_keeps_the_poses_and_undoes_to_the_same_bytes() {
    let level = level();
    let names: Vec<&str> = level.entities().skip(1).map(EntityRef::name).collect();
    for (&name, &sibling) in names.iter().flat_map(|name| names.iter().map(move |sibling| (name, sibling))) {
        for after in [false, true].into_iter().filter(|_| !sibling.starts_with(name)) {
            let mut world = SceneWorld::from_document(&level);
            world.apply("", place_beside(&level, [id(&level, name)], id(&level, sibling), after)).unwrap();
            let result = LevelDocument::parse(&world.to_document().to_bytes()).unwrap();
            let parent = result.entity(id(&level, sibling)).unwrap().parent();
            let family: Vec<EntityRef> = parent.map_or_else(|| result.roots().collect(), |it| it.children().collect());
            let pair = if after { [sibling, name] } else { [name, sibling] };
            assert!(family.windows(2).any(|it| [it[0].name(), it[1].name()] == pair), "{pair:?}");
            assert_eq!(outline(&world), outline(&result));
            assert!(level.entities().all(|old| world.entity(old.uuid()).unwrap().pose() == old.pose()));
            if world.undo() {
                assert_eq!(text_of(&world.to_document()), text_of(&level));
                world.redo();
            }
            assert_eq!(world.to_document(), result);
        }
    }
}

#[test]
fn a_refused_batch_takes_its_reordering_back() {
    let level = level();
    let mut world = SceneWorld::from_document(&level);
    let strangers = Edit::Reorder { entities: vec![id(&level, "B1")], before: Some(id(&level, "C1")) };
    let error = world.apply("", put_before(&level, "D", "A").into_iter().chain([strangers])).unwrap_err();
    assert!(error.to_string().contains("same parent"), "{error}");
    assert_eq!(world.to_document(), level);
}

#[test]
fn both_sides_can_reorder_different_families() {
    let base = level();
    let ours = edited(&base, put_before(&base, "B3", "B1"));
    let theirs = edited(&base, [put_before(&base, "C2", "C1"), put_before(&base, "D", "A")].concat());
    for [ours, theirs] in [[&ours, &theirs], [&theirs, &ours]] {
        let merged = merge_levels(Some(&base), ours, theirs, &Choices::default()).unwrap();
        assert_eq!((merged.conflicts.len(), outline(&merged.result).as_str()), (0, "D A B B3 B1 B2 C C2 C1"));
    }
}
