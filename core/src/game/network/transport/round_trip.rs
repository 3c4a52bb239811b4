//! Measures the round trip, from sending a packet until it is acknowledged.

use std::collections::VecDeque;
use std::time::Duration;

/// Several seconds of flushes.
const MOST_AWAITED: usize = 256;

#[derive(Default)]
pub(super) struct RoundTrip {
    /// The last sequence of each flush, and its time.
    awaited: VecDeque<(u64, Duration)>,
    smoothed: Option<Duration>,
}

impl RoundTrip {
    pub fn sent(&mut self, sequence: u64, now: Duration) {
        if self.awaited.len() == MOST_AWAITED {
            self.awaited.pop_front();
        }
        self.awaited.push_back((sequence, now));
    }

    pub fn acknowledged(&mut self, highest_sequence: u64, now: Duration) {
        while let Some((sequence, sent_at)) = self.awaited.pop_front_if(|it| it.0 <= highest_sequence) {
            if sequence == highest_sequence {
                let sample = now.saturating_sub(sent_at);
                self.smoothed = Some(self.smoothed.map_or(sample, |smoothed| smoothed - smoothed / 8 + sample / 8));
            }
        }
    }

    /// After a stall of our own, what was awaited would measure the stall.
    pub fn forget_awaited(&mut self) {
        self.awaited.clear();
    }

    /// Zero until it has been measured.
    pub fn get(&self) -> Duration {
        self.smoothed.unwrap_or_default()
    }
}
