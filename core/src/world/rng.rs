//! A world's seeded random numbers.

use std::ops::Range;

/// Random numbers that are the same for the same seed and build. They are not fit for secrets.
///
/// ```
/// let mut world = jarvig_core::LevelDocument::new("Yard").instantiate_with_seed(7);
/// let roll = world.rng().integer(1..7);
/// assert!((1..=6).contains(&roll));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng(fastrand::Rng);

impl Rng {
    /// A generator of your own. Saved games and the state hash cover only the world's.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// Any `u64`, for example to seed another generator.
    pub fn u64(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// A number that is at least 0 and less than 1.
    pub fn f64(&mut self) -> f64 {
        self.0.f64()
    }

    /// A number between the ends of the range.
    pub fn number(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.f64()
    }

    /// A whole number in the range, or its start if it is empty.
    pub fn integer(&mut self, range: Range<i64>) -> i64 {
        if range.is_empty() { range.start } else { self.0.i64(range) }
    }

    /// True with this probability, from 0 to 1.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.f64() < probability
    }

    /// One of the items, unless there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        self.0.choice(items)
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    /// The seed of a generator that goes on from here.
    pub(super) fn state(&self) -> u64 {
        self.0.get_seed()
    }
}
