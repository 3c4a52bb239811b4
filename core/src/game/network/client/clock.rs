//! A client's two clocks, which both follow the server by running a little fast or slow.

use std::time::Duration;

use crate::game::application::STEPS_PER_SECOND;
use crate::game::network::protocol::SNAPSHOT_INTERVAL;

pub fn in_ticks(time: Duration) -> f64 {
    time.as_secs_f64() * f64::from(STEPS_PER_SECOND)
}

/// Which of the server's ticks is being shown. It stays far enough behind the newest snapshot that a lost or late one
/// is not missed.
#[derive(Default)]
pub struct ShownClock {
    /// `None` before the first snapshot.
    tick: Option<f64>,
    newest: f64,
    /// How far ahead snapshots are when they are first seen, and how much that varies.
    mean_lead: f64,
    lead_spread: f64,
    /// Each lost snapshot adds 1, and it fades over some seconds.
    losses: f64,
}

impl ShownClock {
    /// The wait for the next snapshot, and one that is lost.
    const LEAST_LEAD: f64 = 2.0 * SNAPSHOT_INTERVAL as f64 + 0.5;
    /// What is left of `losses` after each snapshot.
    const LOSSES_KEPT: f64 = 0.995;
    const MOST_LEAD: f64 = 18.0;
    /// If it is behind by more ticks, it jumps. It never goes back.
    const JUMP: f64 = 30.0;
    /// How far it runs past the newest snapshot. It then waits, since the server may have stalled.
    const OVERRUN: f64 = 6.0;
    /// The weight of one snapshot in the means.
    const SMOOTHING: f64 = 0.1;

    pub fn tick(&self) -> Option<f64> {
        self.tick
    }

    fn wanted_lead(&self) -> f64 {
        // Where snapshots are lost at all, two in a row will be.
        let second_loss = SNAPSHOT_INTERVAL as f64 * self.losses.min(1.0);
        (Self::LEAST_LEAD + second_loss + 2.0 * self.lead_spread).min(Self::MOST_LEAD)
    }

    /// Notes how many ticks lay between the newest snapshot and the one before.
    pub fn note_gap(&mut self, ticks: u64) {
        self.losses = (self.losses * Self::LOSSES_KEPT + f64::from(ticks > SNAPSHOT_INTERVAL)).min(2.0);
    }

    /// `newest` is the tick of a snapshot that has come since the last call.
    pub fn advance(&mut self, elapsed: Duration, newest: Option<u64>) {
        let elapsed = in_ticks(elapsed);
        let error = self.mean_lead - self.wanted_lead();
        let adjustment = ((error * 0.02).clamp(-0.1, 0.1) * elapsed).clamp(-error.abs(), error.abs());
        self.newest = newest.map_or(self.newest, |tick| tick as f64);
        self.tick = self.tick.map(|tick| (tick + elapsed + adjustment).min(self.newest + Self::OVERRUN));
        self.mean_lead -= adjustment;
        let Some(newest) = newest.map(|tick| tick as f64) else { return };
        let surprise = self.tick.map(|tick| newest - tick - self.mean_lead);
        if let Some(surprise) = surprise.filter(|surprise| *surprise <= Self::JUMP) {
            self.mean_lead += surprise * Self::SMOOTHING;
            self.lead_spread += (surprise.abs() - self.lead_spread) * Self::SMOOTHING;
        } else {
            self.mean_lead = self.wanted_lead();
            self.tick = Some(newest - self.mean_lead);
        }
    }
}

/// When the client's own steps are due. It keeps a few commands waiting at the server, and no more.
#[derive(Default)]
pub struct StepClock {
    last: Option<Duration>,
    fraction: f64,
}

impl StepClock {
    const WANTED_SPARE: f64 = 2.0;
    /// A slow frame runs this many steps at most. The server holds the pawn meanwhile.
    const MOST_STEPS: f64 = 30.0;
    /// After a longer pause the server has gone on without input, and there is nothing to catch up.
    const LONGEST_FRAME: Duration = Duration::from_secs(2);

    pub fn fraction(&self) -> f64 {
        self.fraction
    }

    /// Returns how many steps are due. `spare` is the fewest commands that have lately waited at the server.
    pub fn advance(&mut self, now: Duration, spare: u8) -> usize {
        let elapsed = self.last.replace(now).map(|last| now.saturating_sub(last));
        let elapsed = elapsed.filter(|&elapsed| elapsed <= Self::LONGEST_FRAME).unwrap_or_default();
        let rate = 1.0 + ((Self::WANTED_SPARE - f64::from(spare)) * 0.008).max(-0.2);
        let total = self.fraction + (in_ticks(elapsed) * rate).min(Self::MOST_STEPS);
        self.fraction = total.fract();
        total as usize
    }

    /// The time until the next call does not count.
    pub fn stop(&mut self) {
        self.last = None;
    }
}
