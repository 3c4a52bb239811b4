//! Counts the entities that this thread reaches through links, so that a test can measure work without a clock.

use std::cell::Cell;

thread_local! {
    static VISITS: Cell<u64> = const { Cell::new(0) };
}

pub(super) fn note() {
    VISITS.set(VISITS.get() + 1);
}

pub fn during<T>(work: impl FnOnce() -> T) -> u64 {
    let before = VISITS.get();
    work();
    VISITS.get() - before
}
