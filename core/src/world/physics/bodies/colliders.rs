//! Gives rapier the solids: all the parts of each body, and the static solids and walkers that a body could meet.

use std::collections::BTreeSet;

use glam::DVec3;
use rapier3d_f64::parry::mass_properties::MassProperties;
use rapier3d_f64::prelude::{
    ActiveEvents, ActiveHooks, CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode, RigidBodyHandle,
};
use smallvec::SmallVec;

use super::{Bodies, body_parts, in_reach, is_near, limited};
use crate::level::component::BodyKind;
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::physics::STEP_S;
use crate::world::physics::convert::{from_pose, to_pose, to_vector};
use crate::world::physics::shape::{Part, Shape};
use crate::world::physics::solids::{Role, Solid, Solids};
use crate::world::raycast::WorldBounds;

/// A body's known region is this much larger than it must be, so that it is seldom searched again.
const REGION_MARGIN_M: f64 = 2.0;
/// How far a blow may throw a body in the step in which it is hit.
const THROW_MARGIN_M: f64 = 1.0;

fn is_loose(solid: &Solid) -> bool {
    solid.blocks() && matches!(solid.role, Role::Static | Role::Walker)
}

impl Bodies {
    pub(in crate::world::physics) fn solid_replaced(&mut self, slot: Slot, old: Option<&Solid>, new: Option<&Solid>) {
        if let Some(sites) = old.zip(new).and_then(|(old, new)| new.replanted_since(old)) {
            return self.replant(slot, sites);
        }
        self.remove_colliders(slot);
        for solid in old.into_iter().chain(new) {
            if self.by_slot.get(solid.owner.0).is_some() {
                self.reshaped.insert(solid.owner.0);
            }
        }
        if new.is_some_and(|solid| is_loose(solid) && solid.bounds().intersects(self.searched)) {
            self.unadmitted.push(slot);
        }
    }

    pub(in crate::world::physics) fn solid_moved(&mut self, slot: Slot, solids: &Solids) {
        let Some(solid) = solids.get(slot).filter(|solid| solid.blocks()) else { return };
        let handles = self.colliders.get(&slot).map_or(&[][..], |handles| handles);
        if !is_loose(solid) {
            // A part that moved within its body, and not with it.
            let Some(body) = self.by_slot.get(solid.owner.0).filter(|_| solid.owner.0 != slot) else { return };
            let wanted = solid.parts[0].pose_in(solid.pose.relative_to(body.pose));
            let current =
                handles.first().and_then(|&it| self.rapier.colliders[it].position_wrt_parent()).map(from_pose);
            if !current.is_some_and(|current| is_near(current, wanted)) {
                self.reshaped.insert(solid.owner.0);
            }
        } else if handles.len() == solid.parts.len() && in_reach(solid.pose.position) {
            for (&handle, part) in handles.iter().zip(&solid.parts) {
                self.rapier.colliders[handle].set_position(to_pose(part.pose_in(solid.pose)));
            }
        } else {
            self.remove_colliders(slot);
            self.unadmitted.extend(solid.bounds().intersects(self.searched).then_some(slot));
        }
    }

    pub(super) fn remove_colliders(&mut self, slot: Slot) {
        for handle in self.colliders.remove(&slot).unwrap_or_default() {
            self.rapier.remove_collider(handle);
        }
        self.remove_plant_colliders(slot);
    }

    /// Gives rapier a static solid or a walker, unless it has it.
    pub(super) fn admit(&mut self, slot: Slot, solids: &Solids) {
        let solid = solids.get(slot).filter(|solid| is_loose(solid) && solids.is_indexed(slot));
        if let Some(solid) = solid.filter(|_| !self.colliders.contains_key(&slot)) {
            self.insert_colliders(slot, solid, solid.pose, None);
        }
    }

    /// Admits all that a body could reach in the coming step.
    pub(super) fn admit_around(&mut self, slot: Slot, solids: &Solids) {
        let Some(body) = self.by_slot.get_mut(slot).filter(|body| body.settings.kind == BodyKind::Dynamic) else {
            return;
        };
        let travel = limited(body.settings.velocity).length() * STEP_S;
        let needed = WorldBounds::point(body.pose.position).grown(body.radius + 2.0 * travel + THROW_MARGIN_M);
        if !body.known_region.contains(needed) {
            body.known_region = needed.grown(REGION_MARGIN_M);
            self.searched = self.searched.union(body.known_region);
            let region = body.known_region;
            for (slot, solid) in solids.near_where(region, is_loose) {
                self.admit(slot, solids);
                self.admit_plants(slot, solid, region);
            }
        }
    }

    fn insert_colliders(&mut self, slot: Slot, solid: &Solid, pose: Pose, body: Option<RigidBodyHandle>) {
        let handles = self.insert_parts(solid, solid.parts.iter().map(|part| (pose, part)), body);
        self.colliders.insert(slot, handles);
    }

    /// Each part comes with the pose that it is relative to.
    pub(super) fn insert_parts<'a>(
        &mut self,
        solid: &Solid,
        parts: impl Iterator<Item = (Pose, &'a Part)>,
        body: Option<RigidBodyHandle>,
    ) -> SmallVec<[ColliderHandle; 1]> {
        let [layer, mask] = [solid.layers.layer, solid.layers.mask].map(Group::from_bits_retain);
        let is_jointed = self.attachments.contains_key(&solid.owner.0);
        let mut handles = SmallVec::new();
        for (pose, part) in parts {
            let Some(shape) = part.shape.for_rapier() else { continue };
            let collider = ColliderBuilder::new(shape)
                .position(to_pose(part.pose_in(pose)))
                .density(0.0)
                .friction(solid.friction)
                .friction_combine_rule(CoefficientCombineRule::GeometricMean)
                .restitution(solid.restitution)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(InteractionGroups::new(layer, mask, InteractionTestMode::And))
                .active_events(ActiveEvents::COLLISION_EVENTS)
                .active_hooks(if is_jointed { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() })
                .user_data(solid.owner.0.number().into());
            handles.push(self.rapier.insert_collider(collider, body));
        }
        handles
    }

    /// Makes the colliders of the changed bodies again.
    pub(super) fn reshape_changed(&mut self, solids: &Solids, scene: &Scene) {
        let reshaped = std::mem::take(&mut self.reshaped);
        // All the old ones go first, since a part may have passed from one body to another.
        for &slot in &reshaped {
            let members = self.by_slot.get_mut(slot).map(|body| std::mem::take(&mut body.members));
            members.into_iter().flatten().for_each(|member| self.remove_colliders(member));
        }
        reshaped.into_iter().for_each(|slot| self.reshape(slot, solids, scene));
    }

    /// Gives a body its colliders, and spreads its mass evenly through them.
    fn reshape(&mut self, slot: Slot, solids: &Solids, scene: &Scene) {
        let Some(body) = self.by_slot.get_mut(slot) else { return };
        let (handle, pose, settings) = (body.handle, body.pose, body.settings.clone());

        let mut members = BTreeSet::new();
        let mut masses = Vec::new();
        let mut radius = 0.0_f64;
        for member in body_parts(scene.occupied_slot(slot)).map(EntityRef::slot) {
            let Some(solid) = solids.get(member).filter(|it| it.blocks() && solids.is_indexed(member)) else {
                continue;
            };
            let local = if member == slot { Pose::IDENTITY } else { solid.pose.relative_to(pose) };
            self.insert_colliders(member, solid, local, Some(handle));
            members.insert(member);
            for part in &solid.parts {
                masses.push(unit_mass(part).transform_by(&to_pose(local)));
                radius = radius.max(local.position.length() + part.bounds().reach());
            }
        }
        if settings.kind == BodyKind::Dynamic {
            let mut mass: MassProperties = masses.into_iter().sum();
            if !mass.mass().is_normal() {
                mass = MassProperties::from_cuboid(1.0, to_vector(DVec3::splat(0.5)));
            }
            mass.set_mass(settings.mass_kg, true);
            let body = &mut self.rapier.bodies[handle];
            body.set_additional_mass_properties(mass, true);
            body.recompute_mass_properties_from_colliders(&self.rapier.colliders);
            self.awake.push(slot);
        }
        if let Some(body) = self.by_slot.get_mut(slot) {
            body.members = members;
            body.radius = radius;
        }
    }
}

/// At a density of 1, in the frame of its solid. What is hollow weighs as its bounding box does.
fn unit_mass(part: &Part) -> MassProperties {
    let is_hollow = matches!(&part.shape, Shape::Surface(surface) if surface.is_hollow());
    let bounds = part.bounds();
    let (shape, center) =
        if is_hollow { (&Shape::cuboid(bounds.size()), bounds.center()) } else { (&part.shape, part.center) };
    let mass = shape.for_rapier().map_or(MassProperties::default(), |shape| shape.mass_properties(1.0));
    mass.transform_by(&to_pose(Pose { position: center, ..Pose::IDENTITY }))
}
