//! Rigid bodies, simulated by rapier.
//!
//! [`Bodies`] keeps one rapier body for each entity with a RigidBody. This file makes and changes them as their
//! components change. `colliders` gives rapier the solids, `joints` the joints, and `stepping` runs it and writes the
//! results into the scene. `contacts` turns its events into ours, and `forces` is what a game pushes bodies with.

mod colliders;
mod contacts;
mod forces;
mod joints;
mod plants;
mod stepping;
mod store;
mod tuning;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use glam::DVec3;
use rapier3d_f64::prelude::{ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use smallvec::SmallVec;

use self::contacts::PairWatch;
use self::joints::Attachment;
use self::store::BodyStore;
use super::convert::{to_pose, to_vector};
use super::solids::{Role, Solids};
use super::sync::{Owners, own_role};
use super::{Physics, capped, in_reach};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{BodyKind, Joint, RigidBody};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::limits;
use crate::world::raycast::WorldBounds;

pub struct Bodies {
    rapier: PhysicsWorld,
    by_slot: BodyStore,
    kinematic: BTreeSet<Slot>,
    /// The dynamic bodies below another body or a pawn. They keep their own place in the world when that one moves.
    nested: BTreeSet<Slot>,
    /// The dynamic bodies that have a Joint.
    attachments: BTreeMap<Slot, Attachment>,
    /// The colliders of each solid that rapier has been given, one for each part.
    colliders: HashMap<Slot, SmallVec<[ColliderHandle; 1]>>,
    /// The same for each plant, by its scatter and its site.
    plant_colliders: BTreeMap<Slot, BTreeMap<[i32; 2], SmallVec<[ColliderHandle; 1]>>>,
    /// How many of those were left when the far ones were last released.
    plants_kept: usize,
    /// The static solids and walkers that changed in this sync, and that rapier does not have.
    unadmitted: Vec<Slot>,
    /// The bodies whose colliders and mass have to be made again.
    reshaped: BTreeSet<Slot>,
    /// The bodies that may have moved in the last step.
    awake: Vec<Slot>,
    /// Around every region that a body has searched. A solid outside it will be found when a body comes near.
    searched: WorldBounds,
    /// The bodies that the game has teleported, in this sync.
    teleported: BTreeSet<Slot>,
    /// Whether a joint may have to be made again, though no body is reshaped.
    has_stale_joints: bool,
    pairs: PairWatch,
}

struct Body {
    uuid: EntityUuid,
    handle: RigidBodyHandle,
    /// Its component, its pose and its pose in its parent, as physics last read or wrote them.
    settings: RigidBody,
    pose: Pose,
    local_pose: Pose,
    /// The solids that are part of it.
    members: BTreeSet<Slot>,
    /// How far they reach from its origin.
    radius: f64,
    /// rapier has every static solid in here.
    known_region: WorldBounds,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            rapier: PhysicsWorld { integration_parameters: tuning::parameters(), ..PhysicsWorld::new() },
            by_slot: BodyStore::default(),
            kinematic: BTreeSet::new(),
            nested: BTreeSet::new(),
            attachments: BTreeMap::new(),
            colliders: HashMap::default(),
            plant_colliders: BTreeMap::new(),
            plants_kept: 0,
            unadmitted: Vec::new(),
            reshaped: BTreeSet::new(),
            awake: Vec::new(),
            searched: WorldBounds::EMPTY,
            teleported: BTreeSet::new(),
            has_stale_joints: false,
            pairs: PairWatch::default(),
        }
    }
}

/// No faster than the limit, whatever finite numbers it has.
fn limited(velocity: DVec3) -> DVec3 {
    capped(velocity, limits::SPEED).clamp_length_max(limits::SPEED)
}

/// Whether two poses differ by no more than the rounding of one that is relative to a moving body.
fn is_near(first: Pose, second: Pose) -> bool {
    first.position.abs_diff_eq(second.position, 1e-5) && first.rotation.abs_diff_eq(second.rotation, 1e-7)
}

/// A body's entity, and its descendants that belong to no other body or pawn.
fn body_parts(body: EntityRef<'_>) -> impl Iterator<Item = EntityRef<'_>> {
    let mut pending = vec![body];
    std::iter::from_fn(move || {
        let entity = pending.pop()?;
        pending.extend(entity.children().filter(|&child| own_role(child).is_none()));
        Some(entity)
    })
}

impl Physics {
    /// Reads the changed slots that have a body, or had one. Adds to them the parts of a body whose kind has changed.
    pub(super) fn sync_bodies(&mut self, changed: &mut Vec<Slot>, scene: &Scene, owners: &mut Owners) {
        let kind_now = |slot| Some(scene.at_slot(slot)?.get::<RigidBody>()?.kind);
        let kind_before = |slot| Some(self.bodies.as_ref()?.by_slot.get(slot)?.settings.kind);
        let mut bodies = Vec::new();
        let mut parts = Vec::new();
        for &slot in changed.iter() {
            match (kind_before(slot), kind_now(slot)) {
                (None, None) => continue,
                (Some(before), Some(now)) if before != now => parts.extend(body_parts(scene.occupied_slot(slot))),
                _ => {}
            }
            bodies.push(slot);
        }
        if !parts.is_empty() {
            changed.extend(parts.into_iter().map(EntityRef::slot));
            changed.sort_unstable();
            changed.dedup();
        }
        // Parents first, since whether a body is teleported depends on the one above it.
        bodies.sort_by_key(|&slot| scene.depth_of(slot));
        bodies.into_iter().for_each(|slot| self.sync_body(slot, scene, owners));
    }

    fn sync_body(&mut self, slot: Slot, scene: &Scene, owners: &mut Owners) {
        let is_body = |it: &EntityRef| matches!(own_role(*it), Some(Role::Dynamic | Role::Kinematic));
        let entity = scene.at_slot(slot).filter(|it| is_body(it) && in_reach(it.pose().position));
        let wanted = entity.and_then(|entity| Some((entity, entity.get::<RigidBody>()?)));
        let bodies = self.bodies.get_or_insert_default();
        let kept = wanted.map(|(entity, settings)| (entity.uuid(), settings.kind));
        if bodies.by_slot.get(slot).is_some_and(|body| Some((body.uuid, body.settings.kind)) != kept) {
            bodies.remove(slot);
        }
        let Some((entity, settings)) = wanted else { return };
        let carrier = owners.above(entity).map(|(carrier, _)| scene.occupied_slot(carrier));
        if bodies.by_slot.get(slot).is_some() {
            bodies.update(entity, settings, carrier);
        } else {
            bodies.insert(entity, settings);
        }
        let is_dynamic = settings.kind == BodyKind::Dynamic;
        if is_dynamic && carrier.is_some() {
            bodies.nested.insert(slot);
        } else {
            bodies.nested.remove(&slot);
        }
        bodies.sync_joint(entity, entity.get::<Joint>().filter(|_| is_dynamic), carrier);
    }
}

impl Bodies {
    fn insert(&mut self, entity: EntityRef, settings: &RigidBody) {
        let slot = entity.slot();
        let builder = if settings.kind == BodyKind::Dynamic {
            self.awake.push(slot);
            RigidBodyBuilder::dynamic()
        } else {
            self.kinematic.insert(slot);
            RigidBodyBuilder::kinematic_position_based()
        };
        let handle = self.rapier.insert_body(tuning::build(builder.pose(to_pose(entity.pose()))));
        let body = Body {
            uuid: entity.uuid(),
            handle,
            settings: settings.clone(),
            pose: entity.pose(),
            local_pose: entity.local_pose(),
            members: BTreeSet::new(),
            radius: 0.0,
            known_region: WorldBounds::EMPTY,
        };
        self.by_slot.insert(slot, body);
        self.reshaped.insert(slot);
        self.apply_settings(handle, settings);
    }

    /// `carrier` is the nearest body or pawn above it.
    fn update(&mut self, entity: EntityRef, settings: &RigidBody, carrier: Option<EntityRef>) {
        let Some(body) = self.by_slot.get_mut(entity.slot()) else { return };
        let handle = body.handle;
        let pose = entity.pose();
        // It is teleported with a body above it, as the limbs of a rag doll are, but not dragged by one that moves.
        let is_dragged =
            carrier.is_some_and(|it| !self.teleported.contains(&it.slot())) && entity.local_pose() == body.local_pose;
        let is_teleported = settings.kind == BodyKind::Dynamic && pose != body.pose && !is_dragged;
        body.pose = pose;
        body.local_pose = entity.local_pose();
        if body.settings.mass_kg != settings.mass_kg {
            self.reshaped.insert(entity.slot());
        }
        let has_new_settings = std::mem::replace(&mut body.settings, settings.clone()) != *settings;
        if is_teleported {
            self.rapier.bodies[handle].set_position(to_pose(pose), true);
            self.teleported.insert(entity.slot());
        }
        if has_new_settings {
            self.apply_settings(handle, settings);
        }
        if is_teleported || has_new_settings {
            self.awake.push(entity.slot());
        }
    }

    fn apply_settings(&mut self, handle: RigidBodyHandle, settings: &RigidBody) {
        if settings.kind == BodyKind::Dynamic {
            let body = &mut self.rapier.bodies[handle];
            body.wake_up(true);
            body.set_gravity_scale(settings.gravity_scale, true);
            body.set_linear_damping(settings.linear_damping);
            body.set_angular_damping(settings.angular_damping);
            body.set_linvel(to_vector(limited(settings.velocity)), true);
            body.set_angvel(to_vector(limited(settings.angular_velocity)), true);
        }
    }

    fn remove(&mut self, slot: Slot) {
        self.detach(slot);
        let Some(body) = self.by_slot.remove(slot) else { return };
        body.members.into_iter().for_each(|member| self.remove_colliders(member));
        self.rapier.remove_body(body.handle);
        self.has_stale_joints = true;
        self.kinematic.remove(&slot);
        self.nested.remove(&slot);
    }

    /// Does what had to wait until every changed body and solid had been read.
    pub(super) fn finish_sync(&mut self, solids: &Solids, scene: &Scene, owners: &mut Owners) {
        self.attach_joints(scene, owners);
        self.reshape_changed(solids, scene);
        self.teleported.clear();
        for slot in std::mem::take(&mut self.unadmitted) {
            self.admit(slot, solids);
            self.readmit_plants(slot, solids);
        }
    }

    pub(super) fn note_own_move(&mut self, entity: EntityRef) {
        if let Some(body) = self.by_slot.get_mut(entity.slot()) {
            body.pose = entity.pose();
            body.local_pose = entity.local_pose();
        }
    }
}
