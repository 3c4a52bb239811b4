//! Simulation time, in fixed steps.

use std::time::Duration;

/// How many fixed steps make a second.
pub const STEPS_PER_SECOND: u32 = 60;
/// The length of one step, rounded up to the nanosecond. A tick of this long runs exactly one.
pub const FIXED_STEP: Duration = Duration::from_nanos(NANOS_PER_SECOND.div_ceil(STEPS_PER_SECOND as u64));
/// The most steps that one tick runs. Time beyond them is dropped, so a slow frame cannot cause a slower one.
pub const MAX_STEPS_PER_TICK: u32 = 8;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// How long an application has simulated. It survives Stop and a change of level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    steps: u64,
}

impl Clock {
    /// How many fixed steps have run, in all worlds.
    pub fn steps(self) -> u64 {
        self.steps
    }

    /// Those steps as time.
    pub fn elapsed(self) -> Duration {
        Duration::from_secs(self.steps) / STEPS_PER_SECOND
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
    }
}

/// Time that has passed and is not yet a step, in sixtieths of a nanosecond, where a step is a whole number.
#[derive(Clone, Copy, Default)]
pub(super) struct SpareTime(u64);

impl SpareTime {
    /// Adds time, and takes out the steps that are now due.
    pub(super) fn steps_after(&mut self, elapsed: Duration) -> u32 {
        let units_per_nano = u64::from(STEPS_PER_SECOND);
        let total = self.0 + elapsed.min(Duration::from_secs(1)).as_nanos() as u64 * units_per_nano;
        let (due, spare) = (total / NANOS_PER_SECOND, total % NANOS_PER_SECOND);
        // Less than a nanosecond is only the rounding of FIXED_STEP, which must not add up to an extra step.
        self.0 = if spare < units_per_nano || due > MAX_STEPS_PER_TICK.into() { 0 } else { spare };
        (due as u32).min(MAX_STEPS_PER_TICK)
    }
}
