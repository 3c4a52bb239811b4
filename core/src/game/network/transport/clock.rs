//! The time, for hosts, and the part of it during which a transport was listening.

use std::time::{Duration, Instant, SystemTime};

/// A longer gap between two calls is a stall of our own, and is not held against the peer.
pub(super) const LONGEST_GAP: Duration = Duration::from_secs(1);

/// The time since the Unix epoch. It never goes back, even if the system's clock is set.
#[derive(Clone, Copy, Debug)]
pub struct WallClock {
    made_at: Duration,
    made: Instant,
}

impl WallClock {
    /// A clock that starts at the system's time.
    pub fn new() -> Self {
        Self { made_at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), made: Instant::now() }
    }

    /// The time now.
    pub fn now(&self) -> Duration {
        self.made_at + self.made.elapsed()
    }
}

impl Default for WallClock {
    fn default() -> Self {
        Self::new()
    }
}

/// Counts the time since a transport was made, without its stalls. Timeouts are measured in it.
pub(super) struct Uptime {
    last_call: Duration,
    total: Duration,
}

impl Uptime {
    pub fn new(now: Duration) -> Self {
        Self { last_call: now, total: Duration::ZERO }
    }

    /// Returns the whole gap since the last call.
    pub fn advance(&mut self, now: Duration) -> Duration {
        let gap = now.saturating_sub(self.last_call);
        self.last_call += gap;
        self.total += gap.min(LONGEST_GAP);
        gap
    }

    pub fn get(&self) -> Duration {
        self.total
    }
}
