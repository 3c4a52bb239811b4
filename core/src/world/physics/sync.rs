//! Brings physics up to date with what the game has changed in the scene. The cost follows what changed.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DQuat;
use smallvec::smallvec;

use super::Physics;
use super::pawns::Pawn;
use super::plants::SolidPlants;
use super::shape::{Part, Parts};
use super::solids::{Layers, Role, Solid};
use crate::level::component::{BodyKind, Collider, ColliderShape, Flyer, RigidBody, Walker};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::{Slot, add_in_order};
use crate::world::SceneWorld;

/// What an entity's own components make of it. A pawn is never a body.
pub fn own_role(entity: EntityRef) -> Option<Role> {
    if entity.get::<Walker>().is_some() {
        Some(Role::Walker)
    } else if entity.get::<Flyer>().is_some() {
        Some(Role::Flyer)
    } else {
        entity.get::<RigidBody>().map(|it| if it.kind == BodyKind::Dynamic { Role::Dynamic } else { Role::Kinematic })
    }
}

/// Finds the body or pawn that an entity is, or is part of. It remembers each answer, since a chain can be very long.
#[derive(Default)]
pub struct Owners(HashMap<Slot, Option<(Slot, Role)>>);

impl Owners {
    pub fn of(&mut self, entity: EntityRef) -> Option<(Slot, Role)> {
        own_role(entity).map(|role| (entity.slot(), role)).or_else(|| self.above(entity))
    }

    pub fn above(&mut self, entity: EntityRef) -> Option<(Slot, Role)> {
        let mut passed = Vec::new();
        let mut ancestors = entity.ancestors();
        let owner = loop {
            let Some(ancestor) = ancestors.next() else { break None };
            if let Some(&known) = self.0.get(&ancestor.slot()) {
                break known;
            }
            passed.push(ancestor.slot());
            if let Some(role) = own_role(ancestor) {
                break Some((ancestor.slot(), role));
            }
        };
        self.0.extend(passed.into_iter().map(|slot| (slot, owner)));
        owner
    }
}

/// A pawn's shape stays upright, however it turns.
fn solid_pose(role: Role, is_owner: bool, pose: Pose) -> Pose {
    if is_owner && role.is_pawn() { Pose { rotation: DQuat::IDENTITY, ..pose } } else { pose }
}

impl Physics {
    pub(super) fn sync(&mut self, world: &mut SceneWorld) {
        world.scene.update_poses();
        let mut changed = world.scene.changes(&mut self.changes);
        let mut reshaped = world.scene.appearance_changes(&mut self.appearances);
        self.cuts.advance_to(world.cuts(), &mut reshaped);
        self.stands.advance_to(world.stands(), &mut reshaped);
        add_in_order(&mut changed, reshaped.iter().copied());
        let mut owners = Owners::default();
        let mut placed = Vec::new();
        // Bodies first, since a solid needs the body that it is part of.
        if !self.is_replica {
            self.sync_bodies(&mut changed, &world.scene, &mut owners);
        }
        let mut reshaped = reshaped.into_iter().peekable();
        for &slot in &changed {
            if reshaped.next_if_eq(&slot).is_none() && self.stays_static(slot, world, &mut owners) {
                self.place_solid(slot, world.cached_pose(slot));
                continue;
            }
            let solid = world.at_slot(slot).and_then(|entity| self.solid_of(entity, world, &mut owners));
            if solid.as_ref().is_some_and(|solid| solid.role != Role::Static) {
                self.edit_stamps.insert(slot, world.stamp_at(slot));
            } else if !self.edit_stamps.is_empty() {
                self.edit_stamps.remove(&slot);
            }
            if self.sync_pawn(slot, solid.as_ref()) {
                placed.push(slot);
            }
            self.sync_solid(slot, solid);
        }
        self.solids.index();
        if let Some(bodies) = &mut self.bodies {
            bodies.finish_sync(&self.solids, &world.scene, &mut owners);
        }
        placed.into_iter().for_each(|slot| self.find_footing(slot, &world.scene));
    }

    /// Whether the slot has a static solid, and its entity is still part of no body or pawn.
    fn stays_static(&self, slot: Slot, scene: &Scene, owners: &mut Owners) -> bool {
        let was_static = self.solids.get(slot).is_some_and(|solid| solid.role == Role::Static);
        was_static && scene.at_slot(slot).is_some_and(|entity| owners.of(entity).is_none())
    }

    /// Catches up with moves that physics itself has made, which have also moved descendants.
    pub(super) fn follow_own_moves(&mut self, scene: &mut Scene) {
        scene.update_poses();
        for slot in scene.changes(&mut self.changes) {
            let Some(entity) = scene.at_slot(slot) else { continue };
            self.place_solid(slot, entity.pose());
            if let Some(bodies) = &mut self.bodies {
                bodies.note_own_move(entity);
            }
        }
        self.solids.index();
    }

    pub(super) fn place_solid(&mut self, slot: Slot, pose: Pose) {
        let Some(solid) = self.solids.get(slot) else { return };
        let is_loose = !matches!(solid.role, Role::Dynamic | Role::Kinematic);
        if self.solids.place(slot, solid_pose(solid.role, solid.owner.0 == slot, pose))
            && is_loose
            && let Some(bodies) = &mut self.bodies
        {
            bodies.solid_moved(slot, &self.solids);
        }
    }

    fn solid_of(&mut self, entity: EntityRef, world: &SceneWorld, owners: &mut Owners) -> Option<Solid> {
        let slot = entity.slot();
        let (owner, role) = owners.of(entity).unwrap_or((slot, Role::Static));
        let default = Collider::default();
        let collider = entity.get::<Collider>().unwrap_or(&default);
        let is_pawn = role.is_pawn();
        let is_carried =
            role == Role::Kinematic && owners.above(world.occupied_slot(owner)).is_some_and(|(_, it)| it.is_pawn());
        let parts: Parts = match role {
            Role::Walker if owner == slot => smallvec![Part::of_walker(entity.get()?)],
            Role::Flyer if owner == slot => smallvec![Part::of_flyer(entity.get()?)],
            // What a pawn wears and carries is only for show.
            _ if (is_pawn || is_carried) && !collider.trigger => return None,
            _ => self.shapes.parts_of(entity, world, &self.cuts, role == Role::Dynamic),
        };
        let stand = self.stands.get(slot).filter(|_| role == Role::Static && collider.shape != ColliderShape::None);
        let plants = stand.and_then(|stand| {
            let old = self.solids.get(slot).and_then(|solid| solid.plants.as_deref());
            SolidPlants::of(stand, old, &mut self.shapes).map(Arc::new)
        });
        (!parts.is_empty() || plants.is_some()).then(|| Solid {
            uuid: entity.uuid(),
            owner: (owner, world.occupied_slot(owner).uuid()),
            role,
            trigger: collider.trigger && !(is_pawn && owner == slot),
            layers: Layers::of(collider),
            friction: collider.friction,
            restitution: collider.restitution,
            parts,
            plants,
            pose: solid_pose(role, owner == slot, entity.pose()),
        })
    }

    fn sync_solid(&mut self, slot: Slot, new: Option<Solid>) {
        let old = self.solids.get(slot);
        match (old, new) {
            (None, None) => {}
            (Some(old), Some(new)) if *old == (Solid { pose: old.pose, ..new.clone() }) => {
                if self.solids.place(slot, new.pose)
                    && let Some(bodies) = &mut self.bodies
                {
                    bodies.solid_moved(slot, &self.solids);
                }
            }
            (_, new) => {
                if let Some(bodies) = &mut self.bodies {
                    bodies.solid_replaced(slot, old, new.as_ref());
                }
                self.solids.set(slot, new);
            }
        }
    }

    /// Returns whether the slot has a pawn that is new, or that the game has put somewhere else.
    fn sync_pawn(&mut self, slot: Slot, solid: Option<&Solid>) -> bool {
        let solid = solid.filter(|it| it.owner.0 == slot && it.role.is_pawn());
        let old = self.solids.get(slot);
        let is_same_pawn = old.zip(solid).is_some_and(|(old, new)| (old.uuid, old.role) == (new.uuid, new.role));
        if !is_same_pawn && let Some(gone) = self.pawns.remove(&slot) {
            gone.touching.into_iter().for_each(|other| self.contacts.end([other, gone.uuid]));
        }
        let Some(solid) = solid else { return false };
        // A pawn with a parent has its position rounded when it turns.
        let is_placed = !is_same_pawn || old.is_none_or(|old| old.pose.position.distance(solid.pose.position) > 1e-6);
        self.pawns.entry(slot).or_insert_with(|| Pawn::new(solid.uuid)).was_placed |= is_placed;
        is_placed
    }
}
