//! One entity's motion on a client: the poses that have arrived, and the way between them.
//!
//! Time is in the server's ticks. The client shows a moment a little in the past, so the next pose has usually arrived.
//! An entity whose poses come seldom is shown later still, so that it glides and does not stop and start.

use std::collections::VecDeque;

use crate::game::network::protocol::{Moved, Placement, SNAPSHOT_INTERVAL};
use crate::level::pose::Pose;

/// The longest that an entity takes to glide to a pose.
const LONGEST_GLIDE: u64 = 60;
/// A move that is faster, in metres a tick, is a teleport.
const FASTEST_GLIDE: f64 = 4.0;
/// More than can wait unless the client's clock has fallen far behind.
const MOST_KEYS: usize = 64;

struct Key {
    time: f64,
    placement: Placement,
    pose: Pose,
    /// The streamed fields.
    fields: Vec<u8>,
}

#[derive(Default)]
pub struct Track {
    /// The time and pose that it is moving on from.
    from: Option<(f64, Pose)>,
    ahead: VecDeque<Key>,
    newest_tick: u64,
    /// Whether the newest pose is from a snapshot, so that an exact one is still to come.
    is_moving: bool,
    /// For how many ticks it may have been moving before its first pose.
    lead_in: u64,
}

impl Track {
    /// If the entity is at rest, its next pose follows so many ticks with no news. It may have set off in any of them.
    pub fn set_lead_in(&mut self, ticks: u64) {
        if self.is_finished() {
            self.lead_in = ticks;
        }
    }

    fn start_before(&self, time: f64, now: f64) -> f64 {
        now.max(time - self.lead_in.max(SNAPSHOT_INTERVAL) as f64)
    }

    /// Adds a snapshot's pose, unless a newer one has come.
    pub fn add_motion(&mut self, tick: u64, moved: &Moved<&[u8]>, now: f64) {
        if tick > self.newest_tick {
            self.add(tick, moved.placement, moved.pose(), moved.fields, now);
            self.is_moving = true;
        }
    }

    /// Adds a batch's exact pose, unless a newer one has come.
    pub fn add_rest(&mut self, tick: u64, placement: Placement, pose: Pose, now: f64) {
        if tick >= self.newest_tick {
            // They would replace the exact fields that came with this pose.
            self.ahead.iter_mut().for_each(|key| key.fields.clear());
            self.add(tick, placement, pose, &[], now);
            self.is_moving = false;
        }
    }

    /// Forgets the poses up to a tick at which the entity got a parent, since they are in another frame.
    pub fn restart(&mut self, tick: u64, placement: Placement, pose: Pose) {
        if self.newest_tick <= tick {
            *self = Self { newest_tick: tick, ..Self::default() };
        }
        let earlier = self.ahead.iter().take_while(|key| key.placement != placement).count();
        self.ahead.drain(..earlier);
        self.from = Some((tick as f64, pose));
    }

    fn add(&mut self, tick: u64, placement: Placement, pose: Pose, fields: &[u8], now: f64) {
        let gap = if self.is_moving { (tick - self.newest_tick).min(LONGEST_GLIDE) } else { 0 };
        let after_last = self.ahead.back().map_or(0.0, |last| last.time + 0.5);
        let time = (tick as f64).max(now + gap as f64).max(after_last);
        let start = if self.is_moving { now } else { self.start_before(time, now) };
        if let Some((since, _)) = self.from.as_mut().filter(|_| self.ahead.is_empty()) {
            *since = start;
        }
        if self.ahead.len() == MOST_KEYS {
            self.ahead.pop_front();
        }
        self.ahead.push_back(Key { time, placement, pose, fields: fields.to_vec() });
        self.newest_tick = tick;
    }

    /// The pose at this time, and the streamed fields of the last key that it has passed since the last call. `shown`
    /// is where the entity is, for a track that has only just begun. Poses for another parent wait for their batch.
    pub fn advance(&mut self, now: f64, placement: Placement, shown: Pose) -> (Pose, Vec<u8>) {
        if placement == Placement::ORPHAN {
            return (shown, Vec::new());
        }
        let mut fields = Vec::new();
        while let Some(key) = self.ahead.pop_front_if(|key| key.time <= now && key.placement == placement) {
            self.from = Some((key.time, key.pose));
            fields = key.fields;
        }
        let Some(to) = self.ahead.front().filter(|key| key.placement == placement) else {
            return (self.from.map_or(shown, |(_, pose)| pose), fields);
        };
        let start = self.start_before(to.time, now);
        let (since, from) = *self.from.get_or_insert((start, shown));
        let is_teleport = from.position.distance(to.pose.position) > FASTEST_GLIDE * (to.time - since).max(2.0);
        if is_teleport || now <= since {
            return (from, fields);
        }
        let fraction = (now - since) / (to.time - since);
        let [from, to] = [from, to.pose].map(|pose| Pose::new(pose.position, pose.rotation));
        (from.towards(to, fraction), fields)
    }

    /// Whether the entity has reached its exact pose.
    pub fn is_finished(&self) -> bool {
        self.ahead.is_empty() && !self.is_moving
    }

    pub fn newest_tick(&self) -> u64 {
        self.newest_tick
    }
}
