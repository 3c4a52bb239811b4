//! Random levels and edits for the property tests.

use jarvig_core::LevelDocument;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub use crate::wish::edited;
use crate::wish::{Pick, Wish};

/// Seeded, so that a failure comes back on the next run.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        4 => 0.0..1.0,
        2 => (-8..40).prop_map(f64::from),
        1 => prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO,
        1 => prop::num::f32::NORMAL.prop_map(f64::from),
    ]
}

pub fn wish() -> impl Strategy<Value = Wish> {
    let text = prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    (any::<u8>(), prop::array::uniform4(any::<u8>().prop_map(Pick)), prop::array::uniform6(number()), text)
        .prop_map(|(kind, picks, numbers, text)| Wish { kind, picks, numbers, text })
}

pub fn wishes(most: usize) -> impl Strategy<Value = Vec<Wish>> {
    prop::collection::vec(wish(), 0..most)
}

/// A valid level with any built-in and game components, values, parents and unknown keys.
pub fn level() -> impl Strategy<Value = LevelDocument> {
    wishes(60).prop_map(|wishes| edited(&LevelDocument::lit("Random"), &wishes))
}
