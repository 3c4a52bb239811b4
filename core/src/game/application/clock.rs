//! Simulation time, in fixed steps.

use std::time::Duration;

/// How many fixed steps make a second.
pub const STEPS_PER_SECOND: u32 = 60;
/// The length of one step, rounded up to the nanosecond. A tick of this length runs one step.
pub const FIXED_STEP: Duration = Duration::from_nanos(NANOS_PER_SECOND.div_ceil(STEPS_PER_SECOND as u64));
/// The most steps that one tick runs. Any further time is dropped, so a slow frame cannot cause a slower one.
pub const MAX_STEPS_PER_TICK: u32 = 8;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

// A tick's time is clamped to one second to prevent overflow. That must still be more than the steps of one tick.
const _: () = assert!(MAX_STEPS_PER_TICK < STEPS_PER_SECOND);

const _: () = assert!(crate::world::physics::STEP_S == 1.0 / STEPS_PER_SECOND as f64);

/// How long an application has simulated. Stopping the game or changing the level does not reset it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    steps: u64,
}

impl Clock {
    /// How many fixed steps have run, in all worlds.
    pub fn steps(self) -> u64 {
        self.steps
    }

    /// The simulated time: the total length of those steps.
    pub fn elapsed(self) -> Duration {
        Duration::from_secs(self.steps) / STEPS_PER_SECOND
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
    }
}

/// The fixed-timestep accumulator: elapsed time that does not yet add up to a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepAccumulator {
    /// In units of 1 / `STEPS_PER_SECOND` nanoseconds. A step is exactly `NANOS_PER_SECOND` units, so nothing drifts.
    remainder: u64,
}

impl StepAccumulator {
    /// How much of the next step's time has passed, from 0 to below 1.
    pub(crate) fn fraction(self) -> f64 {
        self.remainder as f64 / NANOS_PER_SECOND as f64
    }

    /// Adds elapsed time, and removes and returns the whole steps that are due, up to [`MAX_STEPS_PER_TICK`].
    pub(crate) fn advance(&mut self, elapsed: Duration) -> u32 {
        let units_per_nano = u64::from(STEPS_PER_SECOND);
        let elapsed_nanos = elapsed.min(Duration::from_secs(1)).as_nanos() as u64;
        let total = self.remainder + elapsed_nanos * units_per_nano;
        let due = total / NANOS_PER_SECOND;
        let remainder = total % NANOS_PER_SECOND;
        // Less than a nanosecond is only the rounding of FIXED_STEP, which must not add up to an extra step.
        let is_rounding_error = remainder < units_per_nano;
        let is_behind = due > MAX_STEPS_PER_TICK.into();
        self.remainder = if is_rounding_error || is_behind { 0 } else { remainder };
        (due as u32).min(MAX_STEPS_PER_TICK)
    }
}
