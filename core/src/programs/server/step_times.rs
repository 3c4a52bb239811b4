//! How long the latest steps took.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde_json::{Value, json};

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

    pub fn json(&self) -> Value {
        json!({ "median": self.percentile_ms(50), "p99": self.percentile_ms(99) })
    }

    /// A percentile by nearest rank, in milliseconds. It is 0 before the first step.
    fn percentile_ms(&self, percent: usize) -> f64 {
        let mut times = Vec::from(self.0.clone());
        times.sort_unstable();
        let rank = (times.len() * percent).div_ceil(100);
        times.get(rank.saturating_sub(1)).map_or(0.0, |time| time.as_nanos() as f64 / 1e6)
    }
}

/// Times a tick by the clock, and by the processor time of all threads, since physics uses several.
pub struct Stopwatch(Instant, Duration);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now(), process_cpu_time())
    }

    /// The time that has passed, and the processor time that was used in it.
    pub fn read(&self) -> (Duration, Duration) {
        (self.0.elapsed(), process_cpu_time().saturating_sub(self.1))
    }
}

pub fn process_cpu_time() -> Duration {
    ProcessTime::try_now().map_or(Duration::ZERO, |time| time.as_duration())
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
