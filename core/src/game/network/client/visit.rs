//! A client's time in one of the server's worlds: what has arrived for it, and when that takes effect.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::ClientStatistics;
use super::clock::{ShownClock, StepClock};
use super::levels::{KnownLevel, Prepared};
use super::prediction::Prediction;
use crate::content::project::Level;
use crate::format::binary::{Malformed, from_bytes, to_bytes};
use crate::game::network::protocol::{Batch, Chunk, Commands, Progress, Snapshot, fit_to_send};
use crate::game::network::replication::{Replica, ReplicaError};
use crate::limits;
use crate::world::RuntimeWorld;
use crate::world::host::Message;
use crate::world::input::Input;
use crate::world::players::PlayerId;

/// A second's worth. Any more are applied early, so that a server cannot make them pile up.
const MOST_WAITING_BATCHES: usize = 30;
const NOTICEABLE_CORRECTION_M: f64 = 1e-3;
/// How often commands that have not arrived are sent again, if no new step has done so.
const RESEND_AFTER: Duration = Duration::from_millis(50);

pub struct Visit {
    pub epoch: u32,
    pub player: Option<PlayerId>,
    level: Arc<KnownLevel>,
    replica: Replica,
    is_bot: bool,
    /// The chunks so far of the next batch.
    partial_batch: Vec<u8>,
    /// They take effect when their tick is shown, together with the motion of that tick.
    batches: VecDeque<Batch>,
    has_had_batch: bool,
    /// The newest, with its tick.
    progress: Option<(u64, Progress)>,
    is_progress_new: bool,
    shown_clock: ShownClock,
    step_clock: StepClock,
    advanced_at: Option<Duration>,
    commands_sent_at: Duration,
    prediction: Prediction,
    messages: VecDeque<Message>,
    messages_allowed: u32,
}

impl Visit {
    pub fn new(Prepared { level, replica }: Prepared, epoch: u32, is_bot: bool) -> Self {
        Self {
            epoch,
            player: None,
            level,
            replica,
            is_bot,
            partial_batch: Vec::new(),
            batches: VecDeque::new(),
            has_had_batch: false,
            progress: None,
            is_progress_new: false,
            shown_clock: ShownClock::default(),
            step_clock: StepClock::default(),
            advanced_at: None,
            commands_sent_at: Duration::ZERO,
            prediction: Prediction::default(),
            messages: VecDeque::new(),
            messages_allowed: limits::PLAYER_MESSAGE_BURST,
        }
    }

    pub fn level(&self) -> &Level {
        &self.level.level
    }

    pub fn fingerprint(&self) -> u64 {
        self.level.fingerprint
    }

    pub fn world(&self) -> &RuntimeWorld {
        &self.replica.world
    }

    pub fn is_paused(&self) -> bool {
        self.progress.as_ref().is_some_and(|(_, progress)| progress.is_paused)
    }

    pub fn takes_input(&self) -> bool {
        self.progress.is_some() && !self.is_paused() && self.prediction.room() > 0
    }

    pub fn step_fraction(&self) -> f64 {
        self.step_clock.fraction()
    }

    pub fn take_chunk(&mut self, chunk: &Chunk) -> Result<(), Malformed> {
        if self.partial_batch.len() + chunk.bytes.len() > limits::REPLICATED_CHANGE_BYTES {
            return Err(Malformed);
        }
        self.partial_batch.extend_from_slice(chunk.bytes);
        if chunk.is_last {
            self.batches.push_back(from_bytes(&std::mem::take(&mut self.partial_batch))?);
        }
        Ok(())
    }

    /// Returns whether it is the first packet of a newer tick than any before.
    pub fn take_snapshot(&mut self, snapshot: Snapshot) -> Result<bool, Malformed> {
        let gap = self.progress.as_ref().map_or(0, |&(tick, _)| snapshot.tick.saturating_sub(tick));
        if self.is_bot {
            snapshot.moved()?;
        } else {
            self.replica.add_motion(&snapshot, gap, self.shown_clock.tick().unwrap_or_default())?;
        }
        let is_newer = self.progress.as_ref().is_none_or(|&(tick, _)| snapshot.tick > tick);
        let Some(progress) = snapshot.progress.filter(|_| is_newer) else { return Ok(false) };
        self.prediction.acknowledge(progress.received, progress.applied)?;
        self.shown_clock.note_gap(gap);
        self.replica.world.set_tick(progress.world_tick);
        self.progress = Some((snapshot.tick, progress));
        self.is_progress_new = true;
        Ok(true)
    }

    /// Brings the world to the moment that is to be shown, and corrects the prediction.
    pub fn advance(&mut self, now: Duration, statistics: &mut ClientStatistics) -> Result<(), ReplicaError> {
        let elapsed = self.advanced_at.replace(now).map(|then| now.saturating_sub(then)).unwrap_or_default();
        let is_progress_new = std::mem::take(&mut self.is_progress_new);
        let newest_tick = self.progress.as_ref().map(|&(tick, _)| tick).filter(|_| is_progress_new);
        self.shown_clock.advance(elapsed, newest_tick);
        self.prediction.fade_correction(elapsed);

        let shown_tick = self.shown_clock.tick().unwrap_or_default();
        // The first brings the player's pawn, which should not wait.
        let is_due = |visit: &Self, batch: &Batch| {
            batch.tick as f64 <= shown_tick || !visit.has_had_batch || visit.batches.len() > MOST_WAITING_BATCHES
        };
        while self.batches.front().is_some_and(|batch| is_due(self, batch))
            && let Some(batch) = self.batches.pop_front()
        {
            self.apply(batch, shown_tick)?;
        }
        self.replica.interpolate(shown_tick)?;

        let Some((tick, progress)) = self.progress.as_ref().filter(|_| is_progress_new) else { return Ok(()) };
        let player = self.player.filter(|_| !self.is_bot);
        if let Some(error) = self.prediction.reconcile(&mut self.replica, player, *tick, progress.pawn.as_ref())? {
            statistics.corrections += u64::from(error > NOTICEABLE_CORRECTION_M);
            statistics.largest_correction_m = statistics.largest_correction_m.max(error);
        }
        Ok(())
    }

    fn apply(&mut self, batch: Batch, shown_tick: f64) -> Result<(), ReplicaError> {
        self.has_had_batch = true;
        self.prediction.keeping_pawn(&mut self.replica, batch.tick, |replica| replica.apply(&batch, shown_tick))?;
        for (type_index, data) in batch.messages.iter().filter(|_| !self.is_bot) {
            self.messages.push_back(Message::received(*type_index, data).ok_or(Malformed)?);
        }
        // Only if the host takes none.
        self.messages.drain(..self.messages.len().saturating_sub(limits::WAITING_MESSAGES));
        Ok(())
    }

    pub fn run_steps(&mut self, now: Duration, mut input: impl FnMut() -> Input) -> u32 {
        let spare = self.progress.as_ref().map_or(0, |(_, progress)| progress.spare);
        let Some(player) = self.player.filter(|_| self.takes_input()) else {
            self.step_clock.stop();
            return 0;
        };
        let steps = self.step_clock.advance(now, spare).min(self.prediction.room()) as u32;
        for _ in 0..steps {
            let predicts = Some(player).filter(|_| !self.is_bot);
            self.prediction.step(&mut self.replica, predicts, fit_to_send(&input()));
        }
        self.messages_allowed = (self.messages_allowed + steps).min(limits::PLAYER_MESSAGE_BURST);
        steps
    }

    pub fn commands_to_send(&mut self, now: Duration, has_stepped: bool) -> Option<Vec<u8>> {
        let (first, commands) = self.prediction.unreceived();
        if commands.len() == 0 || !(has_stepped || now.saturating_sub(self.commands_sent_at) >= RESEND_AFTER) {
            return None;
        }
        self.commands_sent_at = now;
        Some(to_bytes(&Commands::new(self.epoch, first, commands)))
    }

    pub fn present<T>(&mut self, show: impl FnOnce(&mut RuntimeWorld) -> T) -> T {
        self.prediction.present(&mut self.replica, self.step_clock.fraction(), show)
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages).into()
    }

    /// Returns false if the player has sent as many as it may for now.
    pub fn spend_message(&mut self) -> bool {
        self.messages_allowed.checked_sub(1).map(|left| self.messages_allowed = left).is_some()
    }
}
