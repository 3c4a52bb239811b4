//! The player's own pawn, which moves at once and does not wait for the server.
//!
//! Each snapshot has the pawn as it was after one of the client's commands. The pawn is put back there, and the later
//! commands are run again. If it then ends up elsewhere, it is drawn where it was and drifts over.
//!
//! A body that the pawn pushes is shown in the past, and stops the pawn as a wall would. So the pawn keeps its place
//! behind that body, as it does on a lift.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{DQuat, DVec3};

use crate::format::binary::Malformed;
use crate::game::application::FIXED_STEP;
use crate::game::network::protocol::{Commands, GroundState, PawnState};
use crate::game::network::replication::{Replica, read_motion, write_motion};
use crate::level::component::{Transform, Walker};
use crate::level::pose::Pose;
use crate::level::scene::{EntityHandle, EntityRef};
use crate::world::RuntimeWorld;
use crate::world::input::Input;
use crate::world::physics::Ground;
use crate::world::players::PlayerId;

/// A larger correction is a teleport, and is not smoothed.
const LARGEST_SMOOTHED_M: f64 = 2.0;
/// Enough for a slow frame. A body that has gone further was not merely pushed.
const MOST_FOLLOWED_STEPS: f64 = 4.0;
const CORRECTION_HALF_LIFE: Duration = Duration::from_millis(60);

#[derive(Default)]
pub struct Prediction {
    /// The number of the last command that the server has applied, and that command.
    applied: (u64, Input),
    /// Those after it.
    commands: VecDeque<Input>,
    /// The number of the last that has arrived.
    received: u64,
    /// The pawn's motion fields as the server last gave them, with their tick. They hold once it is not predicted.
    confirmed: (u64, Vec<u8>),
    /// How far the pawn moved by itself in the last step.
    stride: DVec3,
    /// From where the pawn is to where it is drawn.
    correction: DVec3,
    /// The body that it pushed in the last step, and where that was.
    pushed: Option<(EntityHandle, DVec3)>,
}

/// Where a pawn is, once its ground has carried it along since its last step.
fn carried_pose(world: &RuntimeWorld, pawn: EntityRef) -> Pose {
    let ground = world.ground_of(pawn).filter(|_| pawn.parent().is_none());
    ground.map_or(pawn.pose(), |ground| ground.carried(pawn.pose()))
}

/// As much of a pushed body's move as its pusher can have followed.
fn followed(pawn: EntityRef, by: DVec3) -> DVec3 {
    let by = by.with_y(0.0);
    let speed = pawn.get::<Walker>().map_or(0.0, |walker| walker.wish_velocity.dot(by.normalize_or_zero()));
    by.clamp_length_max(speed.max(0.0) * MOST_FOLLOWED_STEPS * FIXED_STEP.as_secs_f64())
}

impl Prediction {
    /// How far the pawn has followed the body that it pushes, since its last step.
    fn follow(&self, world: &RuntimeWorld, pawn: EntityRef) -> DVec3 {
        let by = self.pushed.and_then(|(body, from)| Some(world.entity(body)?.pose().position - from));
        by.map_or(DVec3::ZERO, |by| followed(pawn, by))
    }

    fn position_of(&self, replica: &Replica) -> Option<DVec3> {
        let pawn = replica.world.entity(replica.predicted?)?;
        Some(carried_pose(&replica.world, pawn).position + self.follow(&replica.world, pawn))
    }

    /// The commands that have not arrived, with the number of the first.
    pub fn unreceived(&self) -> (u64, impl ExactSizeIterator<Item = &Input>) {
        (self.received + 1, self.commands.range((self.received - self.applied.0) as usize..))
    }

    /// How many more commands may be made before the server has answered.
    pub fn room(&self) -> usize {
        (Commands::MOST - self.unreceived().1.len()).min(2 * Commands::MOST - self.commands.len())
    }

    /// Takes the server's word for how far it has got.
    pub fn acknowledge(&mut self, received: u64, applied: u64) -> Result<(), Malformed> {
        let made = self.applied.0 + self.commands.len() as u64;
        if !(self.received..=made).contains(&received) || !(self.applied.0..=received).contains(&applied) {
            return Err(Malformed);
        }
        self.received = received;
        if let Some(last) = self.commands.drain(..(applied - self.applied.0) as usize).next_back() {
            self.applied = (applied, last);
        }
        Ok(())
    }

    /// Makes a command. With a `player`, it also moves the pawn by it.
    pub fn step(&mut self, replica: &mut Replica, player: Option<PlayerId>, input: Input) {
        self.commands.push_back(input);
        if let Some(player) = player {
            self.run(replica, player, self.commands.len() - 1);
        }
    }

    fn run(&mut self, replica: &mut Replica, player: PlayerId, index: usize) {
        let Some(entity) = replica.predicted.and_then(|pawn| replica.world.entity(pawn)) else { return };
        let (pawn, pose, follow) = (entity.uuid(), entity.pose(), self.follow(&replica.world, entity));
        let before = self.position_of(replica);
        if follow != DVec3::ZERO {
            replica.world.set_pose(pawn, Pose { position: pose.position + follow, ..pose }).ok();
            replica.world.settle_predicted_pawn(pawn, 0.0);
        }
        let previous = index.checked_sub(1).map_or(&self.applied.1, |index| &self.commands[index]);
        replica.world.predict(player, pawn, previous, &self.commands[index]);
        let pushed = replica.world.entity(pawn).and_then(|pawn| replica.world.body_pushed_by(pawn));
        self.pushed = pushed.map(|body| (body.handle(), body.pose().position));
        self.stride = self.position_of(replica).zip(before).map_or(DVec3::ZERO, |(after, before)| after - before);
    }

    /// Takes the server's pawn. With a `player`, it runs the later commands again, and returns by how much the
    /// prediction was wrong.
    pub fn reconcile(
        &mut self,
        replica: &mut Replica,
        player: Option<PlayerId>,
        tick: u64,
        state: Option<&PawnState>,
    ) -> Result<Option<f64>, Malformed> {
        let pawn = state.and_then(|state| replica.entity(state.id)).map(|pawn| (pawn.handle(), pawn.uuid()));
        let handle = pawn.map(|(handle, _)| handle);
        // The batch that gives it its new parent is still to come.
        if state.zip(handle).is_some_and(|(state, pawn)| state.placement != replica.placement_of(pawn)) {
            return Ok(None);
        }
        let before = self.position_of(replica).filter(|_| replica.predicted == handle);
        self.pushed = None;
        if let Some(old) = std::mem::replace(&mut replica.predicted, handle).filter(|&old| Some(old) != handle) {
            read_motion(&mut replica.world, old, &self.confirmed.1)?;
            (self.stride, self.correction) = (DVec3::ZERO, DVec3::ZERO);
        }
        let Some((state, (handle, uuid))) = state.zip(pawn) else { return Ok(None) };
        read_motion(&mut replica.world, handle, &state.fields)?;
        if tick >= self.confirmed.0 || before.is_none() {
            self.confirmed = (tick, state.fields.clone());
        }
        let Some(player) = player else { return Ok(None) };

        // The client shows the ground a little in the past, so the pawn belongs at the same place on that.
        if let Some(GroundState { id, position, rotation, lift_speed }) = state.ground
            && let Some((entity, pawn)) = replica.entity(id).zip(replica.world.entity(handle))
        {
            let pose = Pose::try_new(position.into(), DQuat::from_array(rotation)).ok_or(Malformed)?;
            let carried = Ground { entity, pose, lift_speed }.carried(pawn.pose());
            replica.world.set_pose(handle, carried).map_err(|_| Malformed)?;
        }
        if let Some((id, position)) = state.pushed
            && let Some((body, pawn)) = replica.entity(id).zip(replica.world.entity(handle))
        {
            // Only a body that is moving away is shown where the pawn already is.
            let lag = (body.pose().position - DVec3::from(position)).with_y(0.0);
            if followed(pawn, -lag) != DVec3::ZERO && lag.length() <= LARGEST_SMOOTHED_M {
                let behind = Pose { position: pawn.pose().position + lag, ..pawn.pose() };
                replica.world.set_pose(handle, behind).map_err(|_| Malformed)?;
            }
        }
        replica.world.settle_predicted_pawn(uuid, state.ground.map_or(0.0, |ground| ground.lift_speed));
        // The pawn is being drawn along its last stride, and would jump if that changed.
        let stride = self.stride;
        (0..self.commands.len()).for_each(|index| self.run(replica, player, index));
        self.stride = stride;

        let Some(error) = before.zip(self.position_of(replica)).map(|(before, after)| before - after) else {
            return Ok(None);
        };
        self.correction =
            Some(self.correction + error).filter(|it| it.length() <= LARGEST_SMOOTHED_M).unwrap_or_default();
        Ok(Some(error.length()))
    }

    /// Runs `apply`, which returns whether it has set the pawn's motion fields as of this tick. They are only noted,
    /// since the prediction is newer.
    pub fn keeping_pawn<E: From<Malformed>>(
        &mut self,
        replica: &mut Replica,
        tick: u64,
        apply: impl FnOnce(&mut Replica) -> Result<bool, E>,
    ) -> Result<(), E> {
        let motion_of = |replica: &Replica| replica.world.entity(replica.predicted?).map(write_motion);
        let predicted = motion_of(replica);
        let place_of = |replica: &Replica| {
            let pawn = replica.world.entity(replica.predicted?)?;
            Some((pawn.parent().map(EntityRef::handle), pawn.pose()))
        };
        let place = place_of(replica);
        let has_set_pawn = apply(replica)?;
        if let Some(confirmed) = motion_of(replica).filter(|_| has_set_pawn && tick >= self.confirmed.0) {
            self.confirmed = (tick, confirmed);
        }
        if let Some((pawn, predicted)) = replica.predicted.zip(predicted) {
            read_motion(&mut replica.world, pawn, &predicted)?;
            if let Some(((_, pose), _)) = place.zip(place_of(replica)).filter(|(old, new)| old.0 != new.0) {
                replica.world.set_pose(pawn, pose).ok();
            }
        }
        Ok(())
    }

    pub fn fade_correction(&mut self, elapsed: Duration) {
        let faded = self.correction * 0.5_f64.powf(elapsed.div_duration_f64(CORRECTION_HALF_LIFE));
        // In the end the pawn is drawn exactly where it is, so that a renderer sees it rest.
        self.correction = if faded.length() < 1e-5 { DVec3::ZERO } else { faded };
    }

    /// Calls `show` with the pawn where it is drawn, at this fraction of a step after its last one began.
    pub fn present<T>(&self, replica: &mut Replica, fraction: f64, show: impl FnOnce(&mut RuntimeWorld) -> T) -> T {
        let world = &mut replica.world;
        let moved = replica.predicted.and_then(|pawn| {
            let entity = world.entity(pawn)?;
            let carried = carried_pose(world, entity);
            let position =
                carried.position + self.follow(world, entity) - self.stride * (1.0 - fraction) + self.correction;
            let shown = Pose { position, ..carried };
            (shown != entity.pose()).then_some((pawn, entity.get::<Transform>()?.clone(), shown))
        });
        let Some((pawn, stored, shown)) = moved else { return show(world) };
        world.set_pose(pawn, shown).ok();
        let result = show(world);
        world.update(pawn, |transform: &mut Transform| *transform = stored).ok();
        result
    }
}
