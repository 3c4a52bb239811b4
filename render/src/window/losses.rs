//! When to give up on a device that keeps failing.

use std::time::{Duration, Instant};

const MAX_LOSSES_IN_A_ROW: u32 = 3;
/// A device that works for this long ends a row of losses.
const LOSS_INTERVAL: Duration = Duration::from_secs(10);

/// Counts the losses of a window's device or surface.
#[derive(Default)]
pub struct DeviceLosses {
    in_a_row: u32,
    restarted_at: Option<Instant>,
}

impl DeviceLosses {
    /// Counts a loss, and returns whether another device is worth trying.
    pub fn count(&mut self, now: Instant) -> bool {
        let is_in_a_row = self.restarted_at.is_some_and(|at| now.duration_since(at) < LOSS_INTERVAL);
        self.in_a_row = if is_in_a_row { self.in_a_row + 1 } else { 1 };
        self.in_a_row <= MAX_LOSSES_IN_A_ROW
    }

    /// Notes that the new device is ready. The time that it took to start does not count as working.
    pub fn restarted(&mut self, now: Instant) {
        self.restarted_at = Some(now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_fourth_loss_in_quick_succession_is_the_end() {
        let start = Instant::now();
        let mut losses = DeviceLosses::default();
        let goes_on = [0, 1, 2, 60, 61, 62, 63].map(|second| {
            let now = start + Duration::from_secs(second);
            let goes_on = losses.count(now);
            losses.restarted(now);
            goes_on
        });
        assert_eq!(goes_on, [true, true, true, true, true, true, false]);
    }
}
