//! Looking entities up by name.

use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, LevelDocument, Scene, SceneWorld};
use proptest::prelude::*;

use crate::generate;

const NAMES: [&str; 5] = ["Prop", "Prop Copy", "Lamp", "prop", "Nobody"];

/// What to do, to which name, and to how many entities. A few hundred fill and empty whole pages of the index.
fn steps() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    prop::collection::vec((0..8_u8, 0..NAMES.len() - 1, prop_oneof![3 => 1..4_usize, 1 => 200..600_usize]), 40)
}

fn scanned(scene: &Scene, name: &str) -> Vec<EntityUuid> {
    scene.entities().filter(|entity| entity.name() == name).map(EntityRef::uuid).collect()
}

fn assert_agrees_with_a_scan(scene: &Scene) {
    for name in NAMES {
        assert_eq!(scene.named(name).map(EntityRef::uuid).collect::<Vec<_>>(), scanned(scene, name), "{name}");
    }
}

fn edits(scene: &Scene, (kind, name, count): (u8, usize, usize)) -> Vec<Edit> {
    let create = || (0..count).map(|_| Edit::Create(Entity::new(NAMES[name])));
    let chosen = scanned(scene, NAMES[name]).into_iter().take(count);
    match kind {
        0 => chosen.map(Edit::Delete).collect(),
        1 => chosen.map(|uuid| Edit::Rename(uuid, NAMES[(name + 1) % 4].to_owned())).collect(),
        2 => chosen.take(3).map(Edit::Duplicate).collect(),
        // The last edit is refused, so the others are rolled back.
        3 => chosen.map(Edit::Delete).chain(create()).chain([Edit::Delete(EntityUuid::random())]).collect(),
        _ => create().collect(),
    }
}

proptest! {
    #![proptest_config(generate::config(2))]

    #[test]
    fn names_agree_with_a_scan_through_edits_undo_and_copies(steps in steps(), first_lookup in 0..20_usize) {
        let mut world = SceneWorld::new_session();
        let mut copies = Vec::new();
        for (number, step) in steps.into_iter().enumerate() {
            copies.push(world.to_document());
            match step.0 {
                6 => _ = world.undo(),
                7 => _ = world.undo() && world.redo(),
                kind => prop_assert_eq!(world.apply("Edit", edits(&world, step)).is_err(), kind == 3),
            }
            if number >= first_lookup {
                assert_agrees_with_a_scan(&world);
            }
        }
        world.apply("Replace", [Edit::Replace(Box::new(copies[20].clone()))]).unwrap();
        assert_agrees_with_a_scan(&world);
        while world.undo() {
            assert_agrees_with_a_scan(&world);
        }
        copies.iter().for_each(|copy| assert_agrees_with_a_scan(copy));
    }

    #[test]
    fn names_agree_with_a_scan_as_a_game_reuses_slots(steps in steps()) {
        let level = LevelDocument::new("Yard");
        let mut world = level.instantiate();
        for step in steps {
            let _snapshot = world.extract();
            prop_assert_eq!(world.apply(edits(&world, step)).is_err(), step.0 == 3);
            assert_agrees_with_a_scan(&world);
        }
        assert_agrees_with_a_scan(&level);
    }
}
