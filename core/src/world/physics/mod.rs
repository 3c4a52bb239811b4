//! Physics: what is solid in a runtime world, and how its pawns and bodies move.
//!
//! The scene is the truth. Poses and velocities live in components, so saved games and the state hash cover them, and
//! [`Physics`] only mirrors them. A step runs in this order:
//!
//! 1. `sync` reads what the game changed into `solids`, which holds every shape, and into `bodies`.
//! 2. `bodies` moves kinematic bodies, steps rapier, and writes the results back.
//! 3. `pawns` moves walkers and flyers through the solids as they now stand.
//! 4. `triggers` finds who is in which trigger, and `events` reports what changed.
//!
//! A world makes its `Physics` only when it has a pawn or a body, or is asked one of the `queries`. rapier is given
//! only the static solids that a dynamic body comes near, so a level that is only walked costs it nothing.
//!
//! A client of a server runs no step. Its `prediction` moves one pawn through the solids.

mod bodies;
mod convert;
mod events;
mod pawns;
mod plants;
mod prediction;
mod queries;
mod shape;
mod solids;
mod surface;
mod sync;
mod triggers;

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::DVec3;

pub use events::{ContactEvent, ContactKind, TriggerEvent, TriggerKind};
pub(crate) use prediction::Ground;
pub use queries::{Filter, SweepHit, Volume};
pub use shape::{collider_box, primitive_size};

use self::bodies::Bodies;
use self::events::Contacts;
use self::pawns::{Pawn, Turn};
use self::shape::ShapeCache;
use self::solids::Solids;
use self::triggers::Triggers;
use super::cuts::Cuts;
use super::plants::Stands;
use super::{RuntimeWorld, SceneWorld};
use crate::content::geometry::MeshSource;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ComponentKind, Mesh, MeshRenderer, Transform};
use crate::level::pose::Pose;
use crate::level::scene::{ChangeCursor, Scene};
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;
use crate::limits::PHYSICS_REACH_M;

/// The length of a step, in seconds.
pub(crate) const STEP_S: f64 = 1.0 / 60.0;

#[derive(Default)]
pub(super) struct Physics {
    changes: ChangeCursor,
    appearances: ChangeCursor,
    /// By slot, for bodies and pawns: the stamp of the last change that physics did not make itself.
    edit_stamps: HashMap<Slot, Stamp>,
    cuts: Cuts,
    stands: Stands,
    shapes: ShapeCache,
    solids: Solids,
    /// In a client's world, bodies are solids that the server moves.
    is_replica: bool,
    /// Made with the first RigidBody.
    bodies: Option<Bodies>,
    pawns: BTreeMap<Slot, Pawn>,
    triggers: Triggers,
    contacts: Contacts,
    trigger_events: Vec<TriggerEvent>,
    contact_events: Vec<ContactEvent>,
}

// A world has always been both. rapier's shapes are trait objects, which hide that they never change once made.
impl std::panic::UnwindSafe for Physics {}
impl std::panic::RefUnwindSafe for Physics {}

impl Physics {
    fn step(&mut self, world: &mut SceneWorld, held: &[Slot]) {
        self.sync(world);
        let scene = &mut world.scene;
        self.move_bodies(scene);
        if !self.pawns.is_empty() {
            self.move_pawns(scene, |slot| Some(if held.contains(&slot) { Turn::Hold } else { Turn::Move }));
            self.follow_own_moves(scene);
            self.hold_nested_bodies(scene);
        }
        self.triggers.check(&mut self.solids);
        self.trigger_events = self.triggers.visits.take_trigger_events();
        self.contact_events = self.contacts.take_events();
    }
}

/// False for NaN too.
#[inline]
fn in_reach(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(PHYSICS_REACH_M)).all()
}

/// Shortens a vector until no component exceeds `limit`. Unlike its length, that cannot overflow.
fn capped(vector: DVec3, limit: f64) -> DVec3 {
    vector * (limit / vector.abs().max_element()).min(1.0)
}

fn set_world_pose(scene: &mut Scene, slot: Slot, pose: Pose) {
    let entity = scene.occupied_slot(slot);
    let local = entity.parent().map_or(pose, |parent| pose.relative_to(parent.pose()));
    if let Some(transform) = entity.get::<Transform>().filter(|_| local.position.is_finite()) {
        scene.replace_component(slot, transform.clone().posed(local));
    }
}

impl RuntimeWorld {
    #[inline]
    fn has_pawns_or_bodies(&self) -> bool {
        self.holds(ComponentKind::RigidBody) || self.holds(ComponentKind::Walker) || self.holds(ComponentKind::Flyer)
    }

    #[inline]
    pub(super) fn step_physics(&mut self) {
        if self.physics.is_some() || self.has_pawns_or_bodies() {
            self.run_physics();
        }
    }

    /// Out of line, so that a step with no physics does not pay for its large stack frame.
    #[inline(never)]
    fn run_physics(&mut self) {
        self.physics.get_or_insert_default().step(&mut self.world, &self.players.held);
    }

    /// Builds the shapes and reads the models now, if the first step will need them.
    pub(crate) fn prepare_physics(&mut self) {
        if self.has_pawns_or_bodies() {
            self.synced_physics();
        }
    }

    /// Like [`prepare_physics`](Self::prepare_physics). Those who were saved inside a trigger do not enter it again.
    pub(super) fn restore_physics(&mut self) {
        if self.has_pawns_or_bodies() {
            let has_stepped = self.tick > 0;
            let (physics, _) = self.synced_physics();
            if has_stepped {
                physics.triggers.check(&mut physics.solids);
                physics.triggers.visits.take_trigger_events();
            }
        }
    }

    /// Reads the models of new entities, so that the wait is in the call that spawned them and not in a later step.
    pub(super) fn read_solid_models(&self, created: &[EntityUuid]) {
        if self.physics.is_none() {
            return;
        }
        for renderer in created.iter().filter_map(|&uuid| self.entity(uuid)?.get::<MeshRenderer>()) {
            if renderer.visible && matches!(renderer.mesh, Mesh::Asset(_)) {
                self.world.shared_mesh(&MeshSource::Mesh(renderer.mesh.clone())).bounds();
            }
        }
    }

    /// A stamp that changes with the slot's entity, but need not when physics alone has moved it. So whoever follows
    /// many bodies can skip all their other fields.
    pub(crate) fn edit_stamp(&self, slot: Slot) -> Stamp {
        let physics = self.physics.as_ref().filter(|physics| physics.changes.has_seen(self, slot));
        physics.and_then(|physics| physics.edit_stamps.get(&slot).copied()).unwrap_or_else(|| self.stamp_at(slot))
    }

    /// Whether anything to stand on reaches below this height, other than what can fall.
    pub(super) fn has_ground_below(&self, height: f64) -> bool {
        self.physics.as_ref().is_some_and(|physics| physics.solids.has_ground_below(height))
    }

    fn synced_physics(&mut self) -> (&mut Physics, &mut Scene) {
        let physics = self.physics.get_or_insert_default();
        physics.sync(&mut self.world);
        (physics, &mut self.world.scene)
    }
}
