//! How the server's world differs from its level. All clients share it, and its cost follows what changed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use glam::DVec3;

use super::LevelIds;
use super::components::write_streamed;
use super::tracked::Tracked;
use crate::game::network::protocol::{Moved, NetId, Placement};
use crate::level::component::LevelSettings;
use crate::level::scene::{ChangeCursor, EntityRef};
use crate::level::slot::Slot;
use crate::world::RuntimeWorld;
use crate::world::players::{PlayerId, PlayerSummary};

/// An entity has come to rest when it has not moved for this many ticks.
const TICKS_TO_REST: u64 = 4;

/// Ticks count from 1. A tracked entity is named by its index, which another can have once it is gone.
pub struct Mirror {
    pub(super) tick: u64,
    pub(super) tracked: Vec<Option<Tracked>>,
    pub(super) removed_from_level: BTreeSet<NetId>,
    pub(super) movers: Vec<Mover>,
    pub(super) header: (String, LevelSettings),
    pub(super) header_changed_at: u64,
    /// Each with the tick at which it last changed.
    pub(super) players: BTreeMap<PlayerId, (PlayerSummary, u64)>,
    pub(super) players_changed_at: u64,
    /// What the last update removed, with its index if it was tracked.
    pub(super) just_removed: Vec<(NetId, Option<usize>)>,
    /// What has changed in the last update, other than by moving.
    pub(super) just_changed: Vec<usize>,
    level_ids: LevelIds,
    next_id: NetId,
    cursor: ChangeCursor,
    by_slot: HashMap<Slot, usize>,
    free: Vec<usize>,
}

/// What choosing and sending an entity's motion needs, close together since every client reads it.
pub(super) struct Mover {
    pub index: usize,
    pub position: DVec3,
    pub is_pawn: bool,
    pub moved: Moved<Vec<u8>>,
}

impl Mirror {
    pub fn new(world: &RuntimeWorld) -> Self {
        let level = world.origin();
        let level_ids = LevelIds::of(level);
        Self {
            tick: 0,
            tracked: Vec::new(),
            removed_from_level: BTreeSet::new(),
            movers: Vec::new(),
            header: (level.name().to_owned(), level.settings().clone()),
            header_changed_at: 0,
            players: BTreeMap::new(),
            players_changed_at: 0,
            just_removed: Vec::new(),
            just_changed: Vec::new(),
            next_id: level_ids.end(),
            level_ids,
            cursor: ChangeCursor::at(level),
            by_slot: HashMap::default(),
            free: Vec::new(),
        }
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Catches up with the world, whose poses must be up to date, and counts a tick. Every replicator must then
    /// [follow](super::Replicator::follow).
    pub fn update(&mut self, world: &RuntimeWorld) {
        self.tick += 1;
        self.just_removed.clear();
        self.just_changed.clear();
        let mut slots = world.changes(&mut self.cursor);
        slots.iter().for_each(|&slot| self.notice_removal(world, slot));
        // Parents first, so that each has its number before a child names it.
        slots.sort_by_key(|&slot| world.depth_of(slot));
        let mut moving: Vec<usize> = self.movers.iter().map(|mover| mover.index).collect();
        for entity in slots.into_iter().filter_map(|slot| world.at_slot(slot)) {
            let parent = entity.parent().and_then(|parent| self.id_of(parent));
            let Some(index) = self.index_of(entity).or_else(|| self.track(world, entity, parent)) else { continue };
            let Some(tracked) = &mut self.tracked[index] else { continue };
            let was_moving = tracked.moved_at.is_some();
            tracked.follow(world, entity, parent, self.tick);
            moving.extend((tracked.moved_at.is_some() && !was_moving).then_some(index));
            self.just_changed.extend((tracked.changed_at == self.tick).then_some(index));
        }
        self.list_movers(world, moving);
        // Only now, so that no index names two entities in one update.
        self.free.extend(self.just_removed.iter().filter_map(|&(_, index)| index));
        self.follow_header(world);
        self.follow_players(world);
    }

    /// `None` for an entity that was spawned after the last update.
    pub fn id_of(&self, entity: EntityRef) -> Option<NetId> {
        if entity.is_spawned() {
            Some(self.tracked[self.index_of(entity)?].as_ref()?.id)
        } else {
            self.level_ids.id_at(entity.slot())
        }
    }

    pub fn placement_of(&self, entity: EntityRef) -> Placement {
        let tracked = self.index_of(entity).and_then(|index| self.tracked[index].as_ref());
        tracked.map(|tracked| tracked.placement).unwrap_or_default()
    }

    /// Whether the entity may be elsewhere than the level has it.
    pub fn may_have_moved(&self, entity: EntityRef) -> bool {
        [entity].into_iter().chain(entity.ancestors()).any(|entity| self.index_of(entity).is_some())
    }

    pub(super) fn index_of(&self, entity: EntityRef) -> Option<usize> {
        self.by_slot.get(&entity.slot()).copied()
    }

    fn notice_removal(&mut self, world: &RuntimeWorld, slot: Slot) {
        let is_gone = |tracked: &mut Tracked| world.entity(tracked.handle).is_none();
        let index = self.by_slot.get(&slot).copied();
        let gone = index.and_then(|index| self.tracked[index].take_if(is_gone));
        if let Some(gone) = &gone {
            self.by_slot.remove(&slot);
            self.just_removed.push((gone.id, index));
        }
        if world.at_slot(slot).is_none_or(EntityRef::is_spawned)
            && let Some(id) = self.level_ids.id_at(slot)
            && self.removed_from_level.insert(id)
            && gone.is_none()
        {
            self.just_removed.push((id, None));
        }
    }

    /// Begins to track an entity, unless it is as the level has it and has only moved with its parent.
    fn track(&mut self, world: &RuntimeWorld, entity: EntityRef, parent: Option<NetId>) -> Option<usize> {
        let tracked = if entity.is_spawned() {
            let id = self.next_id;
            self.next_id.0 += 1;
            Tracked::new(id, entity.handle(), entity, parent, self.tick)
        } else {
            let authored = world.origin().at_slot(entity.slot())?;
            let authored_parent = authored.parent().and_then(|parent| self.level_ids.id_at(parent.slot()));
            if parent == authored_parent && authored.same_as(entity) {
                return None;
            }
            Tracked::new(self.id_of(entity)?, entity.handle(), authored, authored_parent, 0)
        };
        let index = self.free.pop().unwrap_or(self.tracked.len());
        self.tracked.resize_with(self.tracked.len().max(index + 1), || None);
        self.tracked[index] = Some(tracked);
        self.by_slot.insert(entity.slot(), index);
        Some(index)
    }

    fn list_movers(&mut self, world: &RuntimeWorld, moving: Vec<usize>) {
        self.movers.clear();
        for index in moving {
            let Some(tracked) = &mut self.tracked[index] else { continue };
            let Some(entity) = world.entity(tracked.handle) else { continue };
            if tracked.moved_at.is_some_and(|at| at + TICKS_TO_REST <= self.tick) {
                tracked.rest(entity, self.tick);
                self.just_changed.push(index);
                continue;
            }
            let Tracked { id, position, is_pawn, placement, .. } = *tracked;
            let pose = if entity.parent().is_some() { entity.local_pose() } else { entity.pose() };
            let moved = Moved::new(id, placement, pose, write_streamed(entity));
            self.movers.push(Mover { index, position, is_pawn, moved });
        }
    }

    fn follow_header(&mut self, world: &RuntimeWorld) {
        if self.header.0 != world.name() || self.header.1 != *world.settings() {
            self.header = (world.name().to_owned(), world.settings().clone());
            self.header_changed_at = self.tick;
        }
    }

    fn follow_players(&mut self, world: &RuntimeWorld) {
        for player in world.players() {
            let summary = world.summary_of(player);
            if self.players.get(&player.id()).is_none_or(|(known, _)| *known != summary) {
                self.players.insert(player.id(), (summary, self.tick));
                self.players_changed_at = self.tick;
            }
        }
        if self.players.len() > world.players().len() {
            self.players.retain(|&id, _| world.player(id).is_some());
            self.players_changed_at = self.tick;
        }
    }
}
