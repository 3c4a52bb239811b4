//! How many players Play has, and how bad their network is.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MultiplayerOptions {
    pub players: u32,
    /// What is added to the round trip.
    pub latency_ms: u32,
    /// The packets that are dropped, each way.
    pub loss_percent: u32,
}

impl Default for MultiplayerOptions {
    fn default() -> Self {
        Self { players: 2, latency_ms: 0, loss_percent: 0 }
    }
}

impl MultiplayerOptions {
    /// Each player has a process and a renderer of its own.
    pub const PLAYERS: RangeInclusive<f64> = 1.0..=8.0;
    pub const LATENCY_MS: RangeInclusive<f64> = 0.0..=1000.0;
    pub const LOSS_PERCENT: RangeInclusive<f64> = 0.0..=50.0;

    /// With each number in its range, whatever a file said.
    pub fn clamped(self) -> Self {
        let clamp = |value: f64, range: RangeInclusive<f64>| value.clamp(*range.start(), *range.end());
        Self {
            players: clamp(self.players.into(), Self::PLAYERS) as u32,
            latency_ms: clamp(self.latency_ms.into(), Self::LATENCY_MS) as u32,
            loss_percent: clamp(self.loss_percent.into(), Self::LOSS_PERCENT) as u32,
        }
    }

    /// The simulated network in a few words, unless it is perfect.
    pub fn network(self) -> Option<String> {
        let latency = (self.latency_ms > 0).then(|| format!("{} ms", self.latency_ms));
        let loss = (self.loss_percent > 0).then(|| format!("{}% loss", self.loss_percent));
        latency.into_iter().chain(loss).reduce(|latency, loss| format!("{latency}, {loss}"))
    }
}
