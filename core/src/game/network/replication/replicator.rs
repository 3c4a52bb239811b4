//! What one client has been told, and what it is told next.
//!
//! Each entity's priority is the time that it has waited, over the square of its distance from the player. So the
//! nearest come first and most often. The farthest still have a share, and do not wait long.

use std::collections::{BTreeSet, VecDeque};

use glam::{DVec3, I64Vec3};

use super::Mirror;
use crate::format::binary::{to_bytes, write_record};
use crate::game::network::protocol::{Batch, NetId};
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;
use crate::world::players::PlayerId;

/// Within this distance, all is about equally near.
const NEAR_M: f32 = 3.0;
/// Beyond this one, all is about equally far.
const FAR_M: f32 = 80.0;
/// Players watch each other more closely than anything else.
const PAWN_WEIGHT: f32 = 8.0;
/// The least that an entity takes in a batch, and in a snapshot unless it is very near. They bound what needs sorting.
const LEAST_BYTES: usize = 8;
const LEAST_MOTION_BYTES: usize = 12;
/// How many waiting entities are weighed in one turn. The more urgent half is weighed again in the next, and the rest
/// go to the back, so a long backlog costs no more in each turn than a short one.
const WEIGHED: usize = 2048;
/// What an entity usually takes in a snapshot.
const USUAL_MOTION_BYTES: usize = 17;

/// Where a client's player is.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub position: DVec3,
    /// The pawn that the client predicts.
    pub pawn: Option<EntityRef<'a>>,
}

impl Viewer<'_> {
    /// `index` is whatever the caller needs to find the entity again.
    #[inline]
    fn weigh(&self, position: DVec3, is_pawn: bool, ticks_waited: u64, index: usize) -> Candidate {
        let weight = if is_pawn { PAWN_WEIGHT } else { 1.0 };
        let distance_squared = position.distance_squared(self.position) as f32;
        let nearness = (NEAR_M * NEAR_M + distance_squared).recip() + (FAR_M * FAR_M).recip();
        Candidate::new(weight * (ticks_waited as i64 + 1) as f32 * nearness, index)
    }
}

/// An index with its priority. The more urgent sort first, as plain integers, since every client sorts in each turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    /// The priority must not be negative, or its bits would not have its order.
    fn new(priority: f32, index: usize) -> Self {
        Self(u64::from(!priority.to_bits()) << 32 | index as u64)
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Its memory follows the mirror's, however far behind the client is.
pub struct Replicator {
    /// By the mirror's index.
    entities: Vec<Told>,
    /// Likewise. It is apart, and small, because each turn reads it for all that moves.
    motion: Vec<MotionTold>,
    /// The indices that are `is_listed`: those with a change that the client may not have been told.
    waiting: VecDeque<usize>,
    /// The first batch weighs them all, so that a late joiner gets its surroundings first.
    has_weighed_all: bool,
    removed: VecDeque<NetId>,
    header_told_at: u64,
    players: BTreeSet<PlayerId>,
    players_told_at: u64,
}

/// Ticks, for one entity.
#[derive(Clone, Copy, Default)]
struct Told {
    /// The client knows the entity as it was then, or will when the batches on their way have arrived.
    known_at: u64,
    waiting_since: u64,
    is_listed: bool,
}

#[derive(Clone, Copy, Default)]
struct MotionTold {
    /// The tick's low bits.
    sent_at: u32,
    /// Whether the client has yet to be told of the entity's spawn, or of its parent.
    is_misplaced: bool,
}

impl Replicator {
    /// For a client that has only the level.
    pub fn new(mirror: &Mirror) -> Self {
        let mut replicator = Self {
            entities: Vec::new(),
            motion: Vec::new(),
            waiting: VecDeque::new(),
            has_weighed_all: false,
            removed: mirror.removed_from_level.iter().copied().collect(),
            header_told_at: 0,
            players: BTreeSet::new(),
            players_told_at: 0,
        };
        replicator.list(mirror, 0..mirror.tracked.len());
        replicator
    }

    /// Notes what the mirror's last update found.
    pub fn follow(&mut self, mirror: &Mirror) {
        for &(id, index) in &mirror.just_removed {
            let told = index.and_then(|index| self.entities.get_mut(index));
            let was_told = told.as_ref().is_some_and(|told| told.known_at > 0);
            self.removed.extend((was_told || mirror.removed_from_level.contains(&id)).then_some(id));
            if let Some((told, index)) = told.zip(index) {
                self.motion[index] = MotionTold::default();
                *told = Told { is_listed: told.is_listed, waiting_since: mirror.tick, ..Told::default() };
            }
        }
        self.list(mirror, mirror.just_changed.iter().copied());
    }

    fn list(&mut self, mirror: &Mirror, indices: impl Iterator<Item = usize>) {
        self.entities.resize(mirror.tracked.len(), Told::default());
        self.motion.resize(mirror.tracked.len(), MotionTold::default());
        for index in indices {
            let told = &mut self.entities[index];
            self.motion[index].is_misplaced =
                mirror.tracked[index].as_ref().is_some_and(|it| it.placed_at > told.known_at);
            if !told.is_listed {
                *told = Told { is_listed: true, waiting_since: mirror.tick, ..*told };
                self.waiting.push_front(index);
            }
        }
    }

    /// About how many bytes all that moves would take.
    pub fn motion_bytes(mirror: &Mirror) -> usize {
        mirror.movers.len() * USUAL_MOTION_BYTES
    }

    /// The most urgent changes, in about this many bytes. There is always room for the players and for one entity.
    pub fn batch(&mut self, mirror: &Mirror, world: &RuntimeWorld, viewer: Viewer, budget: usize) -> Batch {
        let mut batch = Batch { tick: mirror.tick, ..Batch::default() };
        if mirror.header_changed_at > self.header_told_at {
            self.header_told_at = mirror.tick;
            let mut settings = Vec::new();
            write_record(&mirror.header.1, &mut settings);
            batch.header = Some((mirror.header.0.clone(), settings));
        }
        if mirror.players_changed_at > self.players_told_at {
            let left = self.players.iter().filter(|id| !mirror.players.contains_key(id));
            let changed = mirror.players.iter().filter(|(_, (_, changed_at))| *changed_at > self.players_told_at);
            batch.players.extend(left.map(|&id| (id, None)));
            batch.players.extend(changed.map(|(&id, (summary, _))| (id, Some(summary.clone()))));
            self.players = mirror.players.keys().copied().collect();
            self.players_told_at = mirror.tick;
        }
        let removals = self.removed.len().min(1 + budget / LEAST_BYTES);
        batch.removed = self.removed.drain(..removals).collect();
        let room = budget.saturating_sub(to_bytes(&batch).len()).max(1);
        self.add_entities(mirror, world, viewer, room, &mut batch);
        batch
    }

    /// The waiting entities that are weighed in this turn, with their priorities.
    fn weigh(&mut self, mirror: &Mirror, viewer: Viewer) -> Vec<Candidate> {
        let own_pawn = viewer.pawn.and_then(|pawn| mirror.index_of(pawn));
        let count = if std::mem::replace(&mut self.has_weighed_all, true) { WEIGHED } else { usize::MAX };
        let weigh = |index: usize| {
            let told = &mut self.entities[index];
            let tracked = mirror.tracked[index].as_ref().filter(|tracked| tracked.changed_at > told.known_at);
            told.is_listed = tracked.is_some();
            let weighed = viewer.weigh(tracked?.position, tracked?.is_pawn, mirror.tick - told.waiting_since, index);
            Some(if Some(index) == own_pawn { Candidate::new(f32::INFINITY, index) } else { weighed })
        };
        let mut weighed: Vec<_> = self.waiting.drain(..count.min(self.waiting.len())).filter_map(weigh).collect();
        let urgent = put_most_urgent_first(&mut weighed, WEIGHED / 2);
        self.waiting.extend(weighed.drain(urgent..).map(Candidate::index));
        weighed.iter().for_each(|it| self.waiting.push_front(it.index()));
        weighed
    }

    fn add_entities(&mut self, mirror: &Mirror, world: &RuntimeWorld, viewer: Viewer, mut room: usize, to: &mut Batch) {
        for index in most_urgent(self.weigh(mirror, viewer), 1 + room / LEAST_BYTES) {
            let is_misplaced = |&index: &usize| self.motion[index].is_misplaced;
            // For a new parent, the client must have the ancestors where they are now, or it could see a cycle.
            let misplaced = mirror.tracked[index].as_ref().filter(|_| is_misplaced(&index));
            let entity = misplaced.and_then(|tracked| world.entity(tracked.handle));
            let above = entity.into_iter().flat_map(EntityRef::ancestors).filter_map(|it| mirror.index_of(it));
            let chain: Vec<usize> = [index].into_iter().chain(above.filter(is_misplaced)).collect();
            for index in chain.into_iter().rev() {
                let told = &mut self.entities[index];
                let Some(tracked) = mirror.tracked[index].as_ref().filter(|it| it.changed_at > told.known_at) else {
                    continue;
                };
                let Some(entity) = world.entity(tracked.handle) else { continue };
                let change = tracked.change_since(entity, told.known_at);
                self.motion[index].is_misplaced = false;
                *told = Told { known_at: mirror.tick, waiting_since: mirror.tick, ..*told };
                room = room.saturating_sub(to_bytes(&change).len());
                to.entities.push(change);
                if room == 0 {
                    return;
                }
            }
        }
    }

    /// The most urgent motion, as the contents of packets that have this much room each.
    pub fn motion(&mut self, mirror: &Mirror, viewer: Viewer, origin: I64Vec3, rooms: &[usize]) -> Vec<Vec<u8>> {
        let own_pawn = viewer.pawn.and_then(|pawn| mirror.index_of(pawn));
        let mut candidates = Vec::with_capacity(mirror.movers.len());
        for (place, mover) in mirror.movers.iter().enumerate() {
            let told = self.motion[mover.index];
            if !told.is_misplaced && Some(mover.index) != own_pawn {
                let waited = (mirror.tick as u32).wrapping_sub(told.sent_at);
                candidates.push(viewer.weigh(mover.position, mover.is_pawn, waited.into(), place));
            }
        }
        let count = rooms.iter().sum::<usize>() / LEAST_MOTION_BYTES;
        let mut urgent = most_urgent(candidates, count).map(|place| &mirror.movers[place]).peekable();
        let fill = |&room: &usize| {
            let mut bytes = Vec::with_capacity(room + 64);
            while let Some(mover) = urgent.peek() {
                let length = bytes.len();
                mover.moved.write(origin, &mut bytes);
                if bytes.len() > room {
                    bytes.truncate(length);
                    break;
                }
                self.motion[mover.index].sent_at = mirror.tick as u32;
                urgent.next();
            }
            bytes
        };
        rooms.iter().map(fill).collect()
    }
}

/// At most `count` of the candidates, by falling priority.
fn most_urgent(mut candidates: Vec<Candidate>, count: usize) -> impl Iterator<Item = usize> {
    let count = put_most_urgent_first(&mut candidates, count);
    candidates.truncate(count);
    candidates.sort_unstable();
    candidates.into_iter().map(Candidate::index)
}

/// They are in no order. Returns how many there are, which is at most `count`.
fn put_most_urgent_first(candidates: &mut [Candidate], count: usize) -> usize {
    if count < candidates.len() {
        candidates.select_nth_unstable(count);
    }
    count.min(candidates.len())
}
