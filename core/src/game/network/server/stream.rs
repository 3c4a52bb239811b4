//! What one playing client is sent, within its budget.
//!
//! The budget is a token bucket, which pays for every byte that leaves, resent ones too. Reliable changes may take half
//! of it, or all that motion does not need. A client that does not acknowledge them is sent no more until it does.

use glam::DVec3;

use super::Served;
use super::input_queue::InputQueue;
use super::outbox::Outbox;
use crate::format::binary::to_bytes;
use crate::game::application::STEPS_PER_SECOND;
use crate::game::network::protocol::{Chunk, GroundState, PawnState, Progress, SNAPSHOT_INTERVAL, Snapshot};
use crate::game::network::replication::{Mirror, Replicator, Viewer, write_motion};
use crate::game::network::transport::{Channel, LATEST_BYTES};
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;
use crate::world::physics::Ground;
use crate::world::players::PlayerId;

/// How many turns' bytes a new client gets at once, so that it has its surroundings quickly.
const FIRST_TURNS: f64 = 5.0;
/// How many turns' bytes can be saved up.
const SAVED_TURNS: f64 = 2.0;
/// How many turns' bytes of reliable changes can be on their way.
const UNACKNOWLEDGED_TURNS: f64 = 12.0;
/// What encryption, acknowledgements and headers add to a packet.
const PACKET_OVERHEAD_BYTES: usize = 60;
/// A packet with less room is not worth its overhead.
const SMALLEST_PACKET_BYTES: usize = 200;
const LARGEST_CHUNK_BYTES: usize = 16 * 1024;

/// The world at one tick.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub served: &'a Served,
    pub world: &'a RuntimeWorld,
    pub is_paused: bool,
    /// The bytes of batches that are on their way to this client.
    pub unacknowledged: usize,
}

pub struct Stream {
    pub queue: InputQueue,
    player: PlayerId,
    replicator: Replicator,
    bytes_per_turn: f64,
    /// `None` before the first turn.
    allowance: Option<f64>,
    /// The batch that is being sent, and how much of it has been.
    batch: (Vec<u8>, usize),
}

impl Stream {
    pub fn new(player: PlayerId, mirror: &Mirror, bytes_per_second: u32) -> Self {
        Self {
            queue: InputQueue::default(),
            player,
            replicator: Replicator::new(mirror),
            bytes_per_turn: f64::from(bytes_per_second) * SNAPSHOT_INTERVAL as f64 / f64::from(STEPS_PER_SECOND),
            allowance: None,
            batch: (Vec::new(), 0),
        }
    }

    pub fn is_new(&self) -> bool {
        self.allowance.is_none()
    }

    pub fn follow(&mut self, mirror: &Mirror) {
        self.replicator.follow(mirror);
    }

    pub fn spend(&mut self, bytes: usize) {
        self.allowance = self.allowance.map(|allowance| allowance - bytes as f64);
    }

    /// The messages of this turn, or `None` if the client is over its budget and must be sent nothing.
    pub fn compose(&mut self, moment: Moment, outbox: &mut Outbox) -> Option<Vec<(Channel, Vec<u8>)>> {
        let saved = self.allowance.map_or(FIRST_TURNS, |it| (it / self.bytes_per_turn + 1.0).min(SAVED_TURNS));
        let allowance = *self.allowance.insert(saved * self.bytes_per_turn);
        if allowance <= 0.0 {
            return None;
        }
        let Moment { served, world, .. } = moment;
        let viewer = self.viewer(world);
        let pawn = viewer.pawn.and_then(|pawn| pawn_state(&served.mirror, world, pawn));
        let progress = self.queue.progress(world.tick(), moment.is_paused);
        let first = Snapshot {
            epoch: served.level.epoch,
            tick: served.mirror.tick(),
            progress: Some(Progress { pawn, ..progress }),
            origin: Snapshot::steps(viewer.position).into(),
            motion: &[],
        };
        let mut budget = (allowance as usize).saturating_sub(to_bytes(&first).len() + PACKET_OVERHEAD_BYTES);

        let share = (budget / 2).max(budget.saturating_sub(Replicator::motion_bytes(&served.mirror)));
        let window = ((UNACKNOWLEDGED_TURNS * self.bytes_per_turn) as usize).saturating_sub(moment.unacknowledged);
        let chunk = self.next_chunk(moment, viewer, outbox, share.min(window).min(LARGEST_CHUNK_BYTES));
        budget = budget.saturating_sub(chunk.as_ref().map_or(0, Vec::len));

        let snapshots = self.snapshots(&served.mirror, viewer, first, budget).into_iter();
        let chunk = chunk.map(|chunk| (Channel::World, chunk));
        Some(chunk.into_iter().chain(snapshots.map(|snapshot| (Channel::Latest, snapshot))).collect())
    }

    fn viewer<'a>(&self, world: &'a RuntimeWorld) -> Viewer<'a> {
        let pawn = || Some(world.entity(world.player(self.player)?.pawn()?)?.pose());
        let pose = world.view(self.player).map(|view| view.pose).or_else(pawn);
        Viewer { position: pose.map_or(DVec3::ZERO, |pose| pose.position), pawn: world.steered_pawn(self.player) }
    }

    fn next_chunk(&mut self, moment: Moment, viewer: Viewer, outbox: &mut Outbox, budget: usize) -> Option<Vec<u8>> {
        if budget == 0 {
            return None;
        }
        if self.batch.0.is_empty() {
            // The last entity usually ends past its room, and should not need another chunk.
            let room = budget - budget / 4;
            let for_entities = room - outbox.bytes().min(room / 2);
            let mut batch = self.replicator.batch(&moment.served.mirror, moment.world, viewer, for_entities);
            batch.messages = outbox.take(room.saturating_sub(to_bytes(&batch).len()).max(room - for_entities));
            if batch.is_empty() {
                return None;
            }
            self.batch = (to_bytes(&batch), 0);
        }
        let (bytes, sent) = &mut self.batch;
        let end = bytes.len().min(*sent + budget);
        let is_last = end == bytes.len();
        let chunk = to_bytes(&Chunk { epoch: moment.served.level.epoch, is_last, bytes: &bytes[*sent..end] });
        *sent = end;
        if is_last {
            self.batch = (Vec::new(), 0);
        }
        Some(chunk)
    }

    /// `first` is always sent. `budget` is for all that is added to it.
    fn snapshots(&mut self, mirror: &Mirror, viewer: Viewer, first: Snapshot, mut budget: usize) -> Vec<Vec<u8>> {
        let later = Snapshot { progress: None, ..first };
        // The length of the motion can take one more byte.
        let [first_header, later_header] = [&first, &later].map(|snapshot| to_bytes(snapshot).len() + 1);
        let mut rooms = vec![budget.min(LATEST_BYTES - first_header)];
        budget -= rooms[0];
        while budget >= SMALLEST_PACKET_BYTES {
            budget -= later_header + PACKET_OVERHEAD_BYTES;
            budget -= *rooms.push_mut(budget.min(LATEST_BYTES - later_header));
        }
        let motion = self.replicator.motion(mirror, viewer, first.origin.into(), &rooms);
        let more = motion[1..].iter().filter(|motion| !motion.is_empty());
        let more = more.map(|motion| to_bytes(&Snapshot { motion, progress: None, ..later }));
        [to_bytes(&Snapshot { motion: &motion[0], ..first })].into_iter().chain(more).collect()
    }
}

fn pawn_state(mirror: &Mirror, world: &RuntimeWorld, pawn: EntityRef) -> Option<PawnState> {
    // A pawn that has a parent is carried by that already.
    let ground = world.ground_of(pawn).filter(|it| pawn.parent().is_none() && mirror.may_have_moved(it.entity));
    let ground = ground.and_then(|Ground { entity, pose, lift_speed }| {
        let (position, rotation) = (pose.position.into(), pose.rotation.into());
        Some(GroundState { id: mirror.id_of(entity)?, position, rotation, lift_speed })
    });
    let pushed = world.body_pushed_by(pawn).filter(|_| ground.is_none());
    let pushed = pushed.and_then(|body| Some((mirror.id_of(body)?, body.pose().position.into())));
    let placement = mirror.placement_of(pawn);
    Some(PawnState { id: mirror.id_of(pawn)?, placement, fields: write_motion(pawn), ground, pushed })
}
