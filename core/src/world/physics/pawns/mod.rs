//! Moves walkers and flyers.
//!
//! rapier's character controller catches on seams, dips into lifts and stays inside overlaps, so pawns have their own.
//! `surroundings` gathers the convex pieces near a pawn and sweeps its capsule through them, `piece` measures the
//! distance to one, `overlap` frees a pawn that is inside something, and `walking` is a walker's step.

mod overlap;
mod piece;
mod surroundings;
mod walking;

use glam::{DQuat, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use self::surroundings::{Capsule, Surroundings, Touch};
use self::walking::Walking;
use super::events::Impact;
use super::solids::{Layers, Role, Solid, Solids};
use super::{Physics, STEP_S, in_reach, set_world_pose};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Flyer, Walker};
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::level::slot::Slot;
use crate::limits;

/// What physics remembers of a pawn between steps. All of it can be found again from the scene.
pub struct Pawn {
    pub uuid: EntityUuid,
    /// Whether the game has put it somewhere since it last moved by itself.
    pub was_placed: bool,
    pub footing: Option<Footing>,
    /// How fast its ground lifted it in its last move. A client has this from the server.
    pub lift_speed: f64,
    /// The bodies and entities that it touched at the end of its last move.
    pub touching: SmallVec<[EntityUuid; 2]>,
}

/// What a pawn does in a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Move,
    /// It only rides what it stands on.
    Hold,
}

/// What a walker stands on, and where that was when the walker last moved.
#[derive(Clone, Copy)]
pub struct Footing {
    pub slot: Slot,
    pub uuid: EntityUuid,
    pub pose: Pose,
}

impl Pawn {
    pub fn new(uuid: EntityUuid) -> Self {
        Self { uuid, was_placed: true, footing: None, lift_speed: 0.0, touching: SmallVec::new() }
    }
}

fn walker_capsule(walker: &Walker, slot: Slot, solid: &Solid) -> Capsule {
    let axis = [walker.radius_m, walker.height_m - walker.radius_m].map(|y| DVec3::Y * y);
    Capsule { axis, radius: walker.radius_m, layers: solid.layers, slot: Some(slot) }
}

fn footing_on(ground: Option<Touch>, solids: &Solids) -> Option<Footing> {
    let slot = ground?.slot;
    solids.get(slot).map(|solid| Footing { slot, uuid: solid.uuid, pose: solid.pose })
}

/// How far a walker is carried by ground that goes from one pose to another, and its rotation then. It stays upright.
pub fn carry(walker: Pose, from: Pose, to: Pose) -> (DVec3, DQuat) {
    let turn = to.rotation * from.rotation.conjugate();
    let arm = walker.position - from.position;
    let right = (turn * DVec3::X).xz();
    let yaw = DQuat::from_rotation_y((-right.y).atan2(right.x));
    ((to.position - from.position) + (turn * arm - arm), yaw * walker.rotation)
}

/// The surroundings of a pawn, at the nearest position where it overlaps nothing.
fn freed(solids: &Solids, capsule: Capsule, position: DVec3, reach: DVec3, was_placed: bool) -> Surroundings {
    let around = Surroundings::gather(solids, capsule, position, reach);
    if !overlap::overlaps(&around) {
        return around;
    }
    Surroundings::gather(solids, capsule, overlap::escape(solids, capsule, position, was_placed), reach)
}

impl Physics {
    pub(super) fn move_pawns(&mut self, scene: &mut Scene, turn_of: impl Fn(Slot) -> Option<Turn>) {
        let mut pawns = std::mem::take(&mut self.pawns);
        for (&slot, pawn) in &mut pawns {
            let Some((entity, turn)) = scene.at_slot(slot).zip(turn_of(slot)) else { continue };
            let pose = entity.pose();
            let moved = match (entity.get::<Walker>(), entity.get::<Flyer>()) {
                _ if !in_reach(pose.position) => None,
                (Some(walker), _) if turn == Turn::Hold => self.hold_walker(slot, pawn, walker, pose),
                _ if turn == Turn::Hold => None,
                (Some(walker), _) => self.move_walker(slot, pawn, walker.clone(), pose, scene),
                (None, Some(flyer)) => self.move_flyer(slot, pawn, flyer, pose),
                (None, None) => None,
            };
            pawn.was_placed &= turn == Turn::Hold;
            if let Some(moved) = moved.filter(|&moved| moved != pose) {
                set_world_pose(scene, slot, moved);
                // At once, so that the next pawn does not walk into the same place.
                self.place_solid(slot, moved);
                self.solids.index();
            }
        }
        self.pawns = pawns;
    }

    /// Finds what a walker that was just placed stands on, so that the first move of a lift carries it.
    pub(super) fn find_footing(&mut self, slot: Slot, scene: &Scene) {
        let walker = scene.at_slot(slot).and_then(|entity| entity.get::<Walker>());
        let (Some(walker), Some(solid), Some(pawn)) = (walker, self.solids.get(slot), self.pawns.get_mut(&slot)) else {
            return;
        };
        let reach = walking::reach(walker, DVec3::ZERO);
        let around =
            Surroundings::gather(&self.solids, walker_capsule(walker, slot, solid), solid.pose.position, reach);
        let ground = Walking::new(walker, &around).ground_at(DVec3::ZERO, walker.grounded);
        pawn.footing = footing_on(ground.filter(|_| walker.velocity.y <= 0.0), &self.solids);
    }

    fn move_flyer(&self, slot: Slot, pawn: &Pawn, flyer: &Flyer, pose: Pose) -> Option<Pose> {
        let layers = self.solids.get(slot)?.layers;
        let capsule =
            Capsule { axis: [DVec3::Y * flyer.eye_height_m; 2], radius: flyer.radius_m, layers, slot: Some(slot) };
        let by = flyer.wish_velocity.clamp(DVec3::splat(-limits::SPEED), DVec3::splat(limits::SPEED)) * STEP_S;
        let around = freed(&self.solids, capsule, pose.position, DVec3::splat(by.length()), pawn.was_placed);
        Some(Pose { position: around.origin + around.slide(DVec3::ZERO, by, |_| ()), ..pose })
    }

    fn move_walker(
        &mut self,
        slot: Slot,
        pawn: &mut Pawn,
        walker: Walker,
        start: Pose,
        scene: &mut Scene,
    ) -> Option<Pose> {
        let capsule = walker_capsule(&walker, slot, self.solids.get(slot)?);
        let pose = pawn.footing.and_then(|footing| self.carried(capsule, start, footing)).unwrap_or(start);
        let velocity = walking::steered_velocity(&walker);
        // A client's ground moves with its frames, and not with its steps.
        if !self.is_replica {
            pawn.lift_speed = (pose.position.y - start.position.y) / STEP_S;
        }
        let lift_speed = pawn.lift_speed;
        let reach = walking::reach(&walker, velocity) + lift_speed.abs() * STEP_S;
        let around = freed(&self.solids, capsule, pose.position, reach, pawn.was_placed);

        let walking = Walking::new(&walker, &around);
        let stride = walking.step(velocity, lift_speed);
        let ground = stride.grounded.then(|| walking.ground_at(stride.position, true)).flatten();
        pawn.footing = footing_on(ground, &self.solids);
        for bump in stride.bumps.iter().filter(|bump| bump.role == Role::Dynamic) {
            let Some(&Solid { owner: (body, _), .. }) = self.solids.get(bump.slot) else { continue };
            let direction = -bump.normal.with_y(0.0).normalize_or_zero();
            self.push_body(body, direction, velocity.dot(direction), walker.push_force * STEP_S, scene);
        }
        self.report_touches(pawn, around.touches(stride.position).chain(stride.bumps), around.origin);
        scene.replace_component(
            slot,
            Walker { velocity: stride.velocity, grounded: stride.grounded, jump: false, ..walker },
        );
        Some(Pose { position: around.origin + stride.position, ..pose })
    }

    fn hold_walker(&self, slot: Slot, pawn: &mut Pawn, walker: &Walker, pose: Pose) -> Option<Pose> {
        let footing = pawn.footing.as_mut()?;
        let carried = self.carried(walker_capsule(walker, slot, self.solids.get(slot)?), pose, *footing)?;
        footing.pose = self.solids.get(footing.slot)?.pose;
        Some(carried)
    }

    /// The walker's pose once its ground has carried it along, if that has moved.
    fn carried(&self, capsule: Capsule, pose: Pose, footing: Footing) -> Option<Pose> {
        let ground = self.solids.get(footing.slot).filter(|it| it.uuid == footing.uuid && it.pose != footing.pose)?;
        let (by, rotation) = carry(pose, footing.pose, ground.pose);
        // Ground that was teleported leaves the walker behind.
        if by.length() > limits::SPEED * STEP_S {
            return None;
        }
        let around = Surroundings::gather(&self.solids, capsule, pose.position, DVec3::splat(by.length()));
        Some(Pose::new(pose.position + around.slide(DVec3::ZERO, by, |_| ()), rotation))
    }

    fn report_touches(&mut self, pawn: &mut Pawn, touches: impl Iterator<Item = Touch>, origin: DVec3) {
        let before = std::mem::take(&mut pawn.touching);
        for touch in touches {
            let Some(&Solid { owner: (_, other), .. }) = self.solids.get(touch.slot) else { continue };
            if pawn.touching.contains(&other) {
                continue;
            }
            pawn.touching.push(other);
            if !before.contains(&other) {
                self.contacts.begin(
                    [other, pawn.uuid],
                    Impact { point: origin + touch.point, normal: touch.normal, impulse: 0.0 },
                );
            }
        }
        for other in before.into_iter().filter(|other| !pawn.touching.contains(other)) {
            self.contacts.end([other, pawn.uuid]);
        }
    }

    /// How far a sphere gets before it meets a solid that `accept` takes, as a fraction. Pawns are not in its way.
    pub(super) fn probe(&self, from: DVec3, by: DVec3, radius: f64, accept: impl Fn(&Solid) -> bool) -> Option<f64> {
        let capsule =
            Capsule { axis: [DVec3::ZERO; 2], radius, layers: Layers { layer: 1, ..Layers::ALL }, slot: None };
        let mut around = Surroundings::gather(&self.solids, capsule, from + by / 2.0, by.abs() / 2.0);
        around.ignore(|slot, role| role == Role::Walker || !self.solids.get(slot).is_some_and(&accept));
        around.sweep(-by / 2.0, by).map(|(fraction, _)| fraction)
    }
}
