//! When each fixed step is due. It reads no clock, so any run can be repeated.

use std::time::Duration;

use crate::game::application::{MAX_STEPS_PER_TICK, STEPS_PER_SECOND};

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// The most steps that are run back to back to catch up. Any further steps that are due are skipped.
const MAX_CATCH_UP: u64 = MAX_STEPS_PER_TICK as u64;
const _: () = assert!(MAX_CATCH_UP >= 1, "the step that is due must not be skipped");

/// Computes every step's deadline from one origin, so that neither rounding nor late wake-ups add up.
#[derive(Clone, Copy, Debug)]
pub struct Pacer {
    origin: Duration,
    /// Steps since the origin, run or skipped.
    steps_passed: u64,
}

impl Pacer {
    /// The first step is due one period after `now`.
    pub fn new(now: Duration) -> Self {
        Self { origin: now, steps_passed: 0 }
    }

    /// The time until the next step is due, or zero if it is due already.
    pub fn time_until_due(&self, now: Duration) -> Duration {
        let nanos = (u128::from(self.steps_passed + 1) * NANOS_PER_SECOND).div_ceil(STEPS_PER_SECOND.into());
        (self.origin + Duration::from_nanos_u128(nanos)).saturating_sub(now)
    }

    /// Takes the step that is due, and returns how many were skipped to stay within [`MAX_CATCH_UP`].
    pub fn take_step(&mut self, now: Duration) -> u64 {
        debug_assert!(self.time_until_due(now).is_zero(), "no step is due");
        let elapsed = now.saturating_sub(self.origin).as_nanos();
        let steps_due = (elapsed * u128::from(STEPS_PER_SECOND) / NANOS_PER_SECOND) as u64;
        let skipped = steps_due.saturating_sub(self.steps_passed + MAX_CATCH_UP);
        self.steps_passed += skipped + 1;
        skipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_wake_ups_do_not_add_up_over_an_hour() {
        let mut now = Duration::from_secs(7);
        let mut pacer = Pacer::new(now);
        let lateness = Duration::from_millis(3);
        for _ in 0..60 * 3600 {
            now += pacer.time_until_due(now) + lateness;
            assert_eq!(pacer.take_step(now), 0);
        }
        assert_eq!(now, Duration::from_secs(7 + 3600) + lateness);
    }

    #[test]
    fn a_short_stall_is_caught_up_and_a_long_one_is_capped() {
        for (stall_ms, steps, skips) in [(50, 3, 0), (100, 6, 0), (10_000, MAX_CATCH_UP, 600 - MAX_CATCH_UP)] {
            let mut pacer = Pacer::new(Duration::ZERO);
            let now = Duration::from_millis(stall_ms);
            let (mut run, mut skipped) = (0, 0);
            while pacer.time_until_due(now).is_zero() {
                skipped += pacer.take_step(now);
                run += 1;
            }
            assert_eq!((run, skipped), (steps, skips));
        }
    }
}
