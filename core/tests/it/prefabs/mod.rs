//! Prefabs under random edits, overrides and syncs, against a model that was written from the rules alone.

mod changes;
mod model;
mod values;
mod workshop;

use jarvig_core::SceneWorld;
use jarvig_core::internal::merge::{Choices, merge_levels};
use proptest::collection::vec;
use proptest::prelude::*;

use self::values::values_of_all;
use self::workshop::{File, Step, Workshop, level_change, prefab_change, reloaded, step};
use crate::generate::config;

proptest! {
    #![proptest_config(config(96))]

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
        prop_assert_eq!(values_of_all(&merged), values_of_all(&overrider));
    }
}
