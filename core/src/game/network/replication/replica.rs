//! A client's world, and applying what the server sends to it. Nothing that arrives is trusted to be valid.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::LevelIds;
use super::components::{read_change, read_streamed};
use super::track::Track;
use crate::format::binary::{Malformed, read_all, read_record};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::check_record;
use crate::game::network::protocol::{Batch, EntityChange, NetId, Placement, Schema, Snapshot};
use crate::level::component::{Component, ComponentKind, LevelSettings, Transform};
use crate::level::edit::{Edit, EditError};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityHandle, EntityRef, Scene};
use crate::limits;
use crate::world::RuntimeWorld;
use crate::world::players::{PlayerId, PlayerSummary};

/// The server has sent something that does not fit the world.
#[derive(Debug, thiserror::Error)]
pub enum ReplicaError {
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    Refused(#[from] EditError),
}

pub struct Replica {
    pub world: RuntimeWorld,
    /// The pawn that the client predicts. No track moves it.
    pub predicted: Option<EntityHandle>,
    level_ids: Arc<LevelIds>,
    /// A bot knows none of the game's types.
    has_game_types: bool,
    spawned: HashMap<NetId, EntityHandle>,
    /// Of those that have had another parent.
    placements: HashMap<EntityHandle, Placement>,
    /// Motion can arrive before its entity does, or after it has gone.
    tracks: BTreeMap<NetId, Track>,
    header: Option<(String, LevelSettings)>,
    players: BTreeMap<PlayerId, PlayerSummary>,
    /// Of the last batch.
    applied_tick: u64,
}

/// As it is stored, so that a pose at rest is the server's to the last bit.
fn stored_pose(entity: EntityRef) -> Pose {
    let stored = |it: &Transform| Pose { position: it.translation, rotation: it.rotation };
    entity.get().map_or(Pose::IDENTITY, stored)
}

impl Replica {
    pub fn new(world: RuntimeWorld, level_ids: Arc<LevelIds>, has_game_types: bool) -> Self {
        Self {
            world,
            predicted: None,
            level_ids,
            has_game_types,
            spawned: HashMap::default(),
            placements: HashMap::default(),
            tracks: BTreeMap::new(),
            header: None,
            players: BTreeMap::new(),
            applied_tick: 0,
        }
    }

    pub fn entity(&self, id: NetId) -> Option<EntityRef<'_>> {
        match self.level_ids.slot_of(id) {
            Some(slot) => self.world.at_slot(slot).filter(|entity| !entity.is_spawned()),
            None => self.world.entity(*self.spawned.get(&id)?),
        }
    }

    pub fn placement_of(&self, entity: EntityHandle) -> Placement {
        self.placements.get(&entity).copied().unwrap_or_default()
    }

    /// `gap` is the ticks since the last snapshot that arrived, and `now` is the moment that is being shown.
    pub fn add_motion(&mut self, snapshot: &Snapshot, gap: u64, now: f64) -> Result<(), Malformed> {
        // One that is older than a batch could disturb an entity that has come to rest since.
        for moved in snapshot.moved()?.into_iter().filter(|_| snapshot.tick >= self.applied_tick) {
            if self.tracks.len() >= limits::ENTITIES {
                return Err(Malformed);
            }
            let track = self.tracks.entry(moved.id).or_default();
            track.set_lead_in(gap);
            track.add_motion(snapshot.tick, &moved, now);
        }
        Ok(())
    }

    /// Moves each entity to where it was at this moment.
    pub fn interpolate(&mut self, now: f64) -> Result<(), Malformed> {
        let mut tracks = std::mem::take(&mut self.tracks);
        let mut result = Ok(());
        let mut poses = Vec::with_capacity(tracks.len());
        tracks.retain(|&id, track| {
            // The server names an entity only after the batch that spawns it, so this one has gone unless that is due.
            let Some(entity) = self.entity(id) else { return track.newest_tick() > self.applied_tick };
            let (handle, shown) = (entity.handle(), stored_pose(entity));
            let (pose, fields) = track.advance(now, self.placement_of(handle), shown);
            if self.predicted != Some(handle) {
                result = result.and(read_streamed(&mut self.world, handle, &fields));
                poses.extend((pose != shown).then_some((handle, pose)));
            }
            !track.is_finished()
        });
        self.tracks = tracks;
        let scene: &Scene = &self.world;
        let moves = scene.plan_sure_moves(&poses, |&(handle, pose)| Some((scene.entity(handle)?, pose)));
        self.world.make_moves(moves);
        self.world.update_poses();
        result
    }

    fn set_stored_pose(&mut self, entity: EntityHandle, old: Pose, new: Pose) {
        if new != old {
            // It may have lost its Transform.
            self.world.update(entity, |it: &mut Transform| *it = it.clone().posed(new)).ok();
        }
    }

    /// Applies all but the batch's messages. Returns whether it has set the predicted pawn's motion fields.
    pub fn apply(&mut self, batch: &Batch, now: f64) -> Result<bool, ReplicaError> {
        self.applied_tick = self.applied_tick.max(batch.tick);
        for &id in &batch.removed {
            if let Some(entity) = self.entity(id) {
                self.remove(entity.uuid())?;
            }
            self.spawned.remove(&id);
            self.tracks.remove(&id);
        }
        let mut has_set_pawn = false;
        for change in &batch.entities {
            has_set_pawn |= self.change(change, batch.tick, now)?.is_some_and(|posed| Some(posed) == self.predicted);
        }
        if let Some((name, bytes)) = &batch.header {
            let mut settings = LevelSettings::default();
            read_all(bytes, |input| read_record(&mut settings, input))?;
            let is_valid = check_record(&settings).is_empty() && settings.entity == self.world.settings().entity;
            self.header = Some(is_valid.then(|| (name.clone(), settings)).ok_or(Malformed)?);
        }
        // Again after any batch, since a removal clears the startup camera, and a pawn can come after its player.
        if let Some((name, settings)) = &self.header {
            self.world.set_header(name, settings);
        }
        for (id, summary) in &batch.players {
            match summary {
                Some(summary) => self.players.insert(*id, summary.clone()),
                None => self.players.remove(id),
            };
        }
        if self.players.len() > limits::PLAYERS {
            return Err(Malformed.into());
        }
        if !batch.players.is_empty() || !batch.removed.is_empty() || batch.entities.iter().any(|it| it.spawn.is_some())
        {
            self.world.set_remote_players(self.players.iter().map(|(&id, summary)| (id, summary)));
        }
        Ok(has_set_pawn)
    }

    /// Each child has a removal of its own, or a new parent, which may come in a later batch.
    fn remove(&mut self, uuid: EntityUuid) -> Result<(), EditError> {
        let Some(entity) = self.world.entity(uuid) else { return Ok(()) };
        self.placements.remove(&entity.handle());
        self.placements.extend(entity.children().map(|child| (child.handle(), Placement::ORPHAN)));
        let edits: Vec<Edit> = entity.children().rev().map(|child| Edit::Reparent(child.uuid(), None)).collect();
        self.world.apply(edits.into_iter().chain([Edit::Delete(uuid)])).map(drop)
    }

    /// Returns the entity if the change has set its pose.
    fn change(&mut self, change: &EntityChange, tick: u64, now: f64) -> Result<Option<EntityHandle>, ReplicaError> {
        let old = self.entity(change.id);
        let mut entity = match (change.spawn, old) {
            (Some(uuid), None) if self.level_ids.slot_of(change.id).is_none() => {
                Entity { uuid: EntityUuid(Uuid::from_bytes(uuid)), ..Entity::default() }
            }
            (None, Some(old)) => old.to_entity(),
            _ => return Err(Malformed.into()),
        };
        let shown = old.map(stored_pose);
        if let Some(name) = &change.name {
            entity.name.clone_from(name);
        }
        if let Some((parent, _)) = change.parent {
            entity.parent = parent.map(|id| self.entity(id).map(EntityRef::uuid).ok_or(Malformed)).transpose()?;
        }
        let has_pose = self.change_components(&mut entity, change)?;

        let uuid = entity.uuid;
        if change.spawn.is_some() {
            // The server has used the UUID again, and the earlier entity's removal is still waiting its turn.
            self.remove(uuid)?;
            self.spawned.insert(change.id, self.world.spawn(entity)?);
        } else {
            self.world.apply([Edit::Overwrite(entity)])?;
        }
        let entity = self.world.entity(uuid).ok_or(Malformed)?;
        let (handle, exact) = (entity.handle(), stored_pose(entity));
        let placement = change.parent.map_or(self.placement_of(handle), |(_, placement)| placement);
        if placement != self.placement_of(handle) {
            self.placements.insert(handle, placement);
        }
        if !has_pose {
            return Ok(None);
        }
        let track = self.tracks.entry(change.id).or_default();
        match shown.filter(|_| change.parent.is_none()) {
            None => track.restart(tick, placement, exact),
            Some(shown) => {
                track.add_rest(tick, placement, exact, now);
                if self.predicted != Some(handle) {
                    self.set_stored_pose(handle, exact, shown);
                }
            }
        }
        Ok(Some(handle))
    }

    /// Those that are not replicated stay as the level has them. Returns whether the pose has been set.
    fn change_components(&self, entity: &mut Entity, change: &EntityChange) -> Result<bool, Malformed> {
        let id_of = |component: &Component| Schema::get().id_of(component.type_name());
        let is_replicated =
            |it: &Component| it.kind() != ComponentKind::Game || (self.has_game_types && id_of(it).is_some());
        let (mut old, kept): (Vec<_>, Vec<_>) = entity.components.drain(..).partition(is_replicated);
        let mut has_pose = false;
        for (id, change) in change.components.iter().filter(|(id, _)| self.has_game_types || id.kind().is_some()) {
            let earlier = old.iter().position(|it| id_of(it) == Some(*id)).map(|index| old.swap_remove(index));
            let (component, has_motion) = read_change(*id, earlier, change)?;
            has_pose |= has_motion && component.kind() == ComponentKind::Transform;
            entity.components.push(component);
            if entity.components.len() > ComponentKind::ALL.len() + limits::GAME_COMPONENTS_PER_ENTITY {
                return Err(Malformed);
            }
        }
        entity.components.extend(kept);
        Ok(has_pose)
    }
}
