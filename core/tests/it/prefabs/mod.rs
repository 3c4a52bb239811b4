//! Prefabs under random edits, overrides and syncs, against a model that was written from the rules alone.

mod changes;
mod model;
mod values;
mod workshop;

use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::{Scene, SceneWorld};
use proptest::collection::vec;
use proptest::prelude::*;

use self::changes::change_under_root;
use self::values::{NAME, differences, values_of_all};
use self::workshop::{File, Step, Workshop, level_change, prefab_change, reloaded, step};
use crate::generate::config;

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn steps_in_any_order_lose_no_override_and_undo_to_the_same_bytes(steps in vec(step(), 0..24)) {
        let mut workshop = Workshop::new();
        for step in steps {
            workshop.take(step);
        }
        workshop.take(Step::Sync(File::Level));
    }

    #[test]
    fn a_branch_that_changes_a_prefab_merges_with_one_that_overrides_it(
        shared in vec(level_change(), 0..4),
        overriding in vec(level_change(), 1..5),
        changing in vec(prefab_change(), 1..5),
        changer_syncs in any::<bool>(),
        changer_is_ours in any::<bool>(),
    ) {
        let mut workshop = Workshop::new();
        for step in shared {
            workshop.take(step);
        }
        let base = workshop.level.to_document();
        for step in overriding {
            workshop.take(step);
        }
        for step in changing {
            workshop.take(step);
        }
        let mut changer = SceneWorld::from_document(&base);
        if changer_syncs {
            workshop.sync(&mut changer);
        }
        let mut overrider = reloaded(&workshop.level);
        let (ours, theirs) = if changer_is_ours { (&changer, &overrider) } else { (&overrider, &changer) };
        let merged = merge_levels(Some(&base), ours, theirs, &Choices::default()).unwrap();
        prop_assert!(merged.conflicts.is_empty(), "{:#?}", merged.conflicts);

        let mut merged = SceneWorld::from_document(&merged.result);
        workshop.sync(&mut merged);
        workshop.sync(&mut overrider);
        assert_same_values(&merged, &overrider);
    }

    #[test]
    fn branches_that_each_change_a_prefab_under_its_root_and_sync_merge(
        overriding in vec(level_change(), 0..4),
        of_bulb in vec(change_under_root(), 1..4),
        of_lamp in vec(change_under_root(), 1..4),
    ) {
        let mut workshop = Workshop::new();
        let base = workshop.level.to_document();
        let old_bulb = workshop.read(File::Bulb);
        for step in overriding.into_iter().chain(of_bulb.into_iter().map(|it| Step::Change(File::Bulb, it))) {
            workshop.take(step);
        }
        workshop.take(Step::Sync(File::Level));
        let new_bulb = workshop.swap_file(File::Bulb, &old_bulb);
        for change in of_lamp {
            workshop.take(Step::Change(File::Lamp, change));
        }
        let mut theirs = SceneWorld::from_document(&base);
        workshop.sync(&mut theirs);
        workshop.swap_file(File::Bulb, &new_bulb);

        let mut ours = reloaded(&workshop.level);
        let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
        prop_assert!(merged.conflicts.is_empty(), "{:#?}", merged.conflicts);
        let mut merged = SceneWorld::from_document(&merged.result);
        workshop.update(&mut merged);
        workshop.sync(&mut ours);
        assert_same_values(&merged, &ours);
    }
}

fn assert_same_values(merged: &Scene, expected: &Scene) {
    let [merged, expected] = [merged, expected].map(values_of_all);
    for uuid in merged.keys().chain(expected.keys()) {
        let (Some(merged), Some(expected)) = (merged.get(uuid), expected.get(uuid)) else {
            let names = [&merged, &expected].map(|values| Some(&values.get(uuid)?[NAME]));
            panic!("only one of the merged and the expected level has an entity: {names:?}");
        };
        for key in differences(merged, expected) {
            assert_eq!(merged.get(&key), expected.get(&key), "the {key} of {}", expected[NAME]);
        }
    }
}
