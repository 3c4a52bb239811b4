//! A limit of rate: a token bucket that can be overdrawn.

use std::time::Duration;

use super::clock::LONGEST_GAP;

/// The most seconds' worth that stalls can save up.
const MOST_SAVED_SECONDS: f64 = 60.0;

pub(super) struct Allowance {
    per_second: f64,
    burst: f64,
    left: f64,
}

impl Allowance {
    pub fn new(per_second: usize, burst: usize) -> Self {
        Self { per_second: per_second as f64, burst: burst as f64, left: burst as f64 }
    }

    pub fn refill(&mut self, gap: Duration) {
        self.refill_up_to(self.burst, gap);
    }

    /// As [`refill`](Self::refill), but all of a stall counts: what a peer sent meanwhile arrives at once.
    pub fn refill_for_backlog(&mut self, gap: Duration) {
        let most = if gap > LONGEST_GAP { self.per_second * MOST_SAVED_SECONDS } else { self.burst };
        self.refill_up_to(most, gap);
    }

    fn refill_up_to(&mut self, most: f64, gap: Duration) {
        self.left = (self.left + self.per_second * gap.as_secs_f64()).min(most).max(self.left);
    }

    pub fn spend(&mut self, cost: usize) {
        self.left -= cost as f64;
    }

    pub fn is_spent(&self) -> bool {
        self.left <= 0.0
    }

    /// Whether a whole further burst has been spent since it ran out.
    pub fn is_overdrawn(&self) -> bool {
        self.left < -self.burst
    }
}
