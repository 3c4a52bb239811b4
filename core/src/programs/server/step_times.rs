//! How long the latest steps took.

use std::collections::VecDeque;
use std::time::Duration;

/// Ten seconds of steps.
const KEPT: usize = 600;

#[derive(Default)]
pub struct StepTimes(VecDeque<Duration>);

impl StepTimes {
    pub fn add(&mut self, time: Duration) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(time);
    }

    /// A percentile by nearest rank, in milliseconds. It is 0 before the first step.
    pub fn percentile_ms(&self, percent: usize) -> f64 {
        let mut times = Vec::from(self.0.clone());
        times.sort_unstable();
        let rank = (times.len() * percent).div_ceil(100);
        times.get(rank.saturating_sub(1)).map_or(0.0, |time| time.as_nanos() as f64 / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_of_the_last_600_steps() {
        let mut times = StepTimes::default();
        assert_eq!(times.percentile_ms(50), 0.0);
        for ms in (1..=1000).rev() {
            times.add(Duration::from_millis(ms));
        }
        assert_eq!([times.percentile_ms(50), times.percentile_ms(99)], [300.0, 594.0]);
    }
}
