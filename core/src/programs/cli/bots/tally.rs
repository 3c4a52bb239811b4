//! What the bots report.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::format::text::printable;
use crate::programs::output::{counted, print_message};

/// A server words its own reasons, and could give a new one every time.
const MOST_REASONS: usize = 32;
const OTHER_REASONS: &str = "other reasons";

#[derive(Default)]
pub struct Tally {
    pub connected: u64,
    pub dropped: u64,
    pub reconnections: u64,
    pub join_times: Vec<Duration>,
    pub bytes_down: Rate,
    pub snapshots: Rate,
    pub duration: Duration,
    failures: BTreeMap<String, usize>,
}

/// A count, over the time that all the bots together took for it.
#[derive(Default)]
pub struct Rate {
    count: u64,
    time: Duration,
}

impl Rate {
    pub fn add(&mut self, count: u64, time: Duration) {
        self.count += count;
        self.time += time;
    }

    fn per_second(&self) -> f64 {
        if self.time.is_zero() { 0.0 } else { self.count as f64 / self.time.as_secs_f64() }
    }
}

impl Tally {
    pub fn count_failure(&mut self, reason: String) {
        let has_room = self.failures.len() < MOST_REASONS || self.failures.contains_key(&reason);
        *self.failures.entry(if has_room { reason } else { OTHER_REASONS.to_owned() }).or_default() += 1;
    }

    pub fn print_failures(&self) {
        for (reason, &count) in &self.failures {
            print_message(format_args!("{}: {}", counted(count, "failure", "failures"), printable(reason)));
        }
    }

    /// The median and the longest.
    fn join_ms(&self) -> Option<[f64; 2]> {
        let mut times = self.join_times.clone();
        times.sort_unstable();
        Some([times.get(times.len() / 2)?, times.last()?].map(|time| time.as_micros() as f64 / 1000.0))
    }

    pub fn json(&self) -> Value {
        let [median, longest] = self.join_ms().map_or([None; 2], |both| both.map(Some));
        json!({
            "connected": self.connected,
            "dropped": self.dropped,
            "bytes_down_per_second": self.bytes_down.per_second(),
            "snapshots_per_second": self.snapshots.per_second(),
            "join_ms": { "median": median, "longest": longest },
            "joins": self.join_times.len(),
            "reconnections": self.reconnections,
            "failures": self.failures,
            "seconds": self.duration.as_secs_f64(),
        })
    }

    pub fn lines(&self, count: u64) -> Vec<String> {
        let Self { connected, dropped, .. } = self;
        let bots = counted(count as usize, "bot", "bots");
        let seconds = self.duration.as_secs_f64();
        let mut lines = vec![format!("In {seconds:.1} s, {connected} of {bots} joined, and {dropped} dropped out.")];
        if let Some([median, longest]) = self.join_ms() {
            let joins = counted(self.join_times.len(), "join", "joins");
            let reconnections = counted(self.reconnections as usize, "reconnection", "reconnections");
            lines.push(format!("{joins}: median {median:.0} ms, longest {longest:.0} ms. {reconnections}."));
            let (kilobytes, snapshots) = (self.bytes_down.per_second() / 1000.0, self.snapshots.per_second());
            lines.push(format!("Each bot received {kilobytes:.1} kB and {snapshots:.1} snapshots a second."));
        }
        lines
    }
}
