//! One step of the bodies, from the scene and back into it.

use glam::{DQuat, DVec3};

use super::contacts::EventQueue;
use super::joints::JointFilter;
use super::{Bodies, in_reach, limited};
use crate::level::component::{BodyKind, RigidBody};
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::limits;
use crate::world::physics::convert::{from_pose, from_vector, to_pose};
use crate::world::physics::events::Contacts;
use crate::world::physics::solids::Solids;
use crate::world::physics::{Physics, STEP_S, set_world_pose};

impl Physics {
    pub(in crate::world::physics) fn move_bodies(&mut self, scene: &mut Scene) {
        let Some(bodies) = &mut self.bodies else { return };
        if bodies.drive_kinematic(scene) {
            self.follow_own_moves(scene);
        }
        if let Some(bodies) = &mut self.bodies {
            bodies.simulate(&self.solids, scene, &mut self.contacts);
        }
        self.follow_own_moves(scene);
    }

    /// Puts nested bodies back where the simulation has them, after a pawn above them has moved.
    pub(in crate::world::physics) fn hold_nested_bodies(&mut self, scene: &mut Scene) {
        if let Some(bodies) = self.bodies.as_mut().filter(|bodies| !bodies.nested.is_empty()) {
            bodies.write_poses(&Vec::from_iter(bodies.nested.iter().copied()), scene);
            self.follow_own_moves(scene);
        }
    }
}

impl Bodies {
    /// Moves the kinematic bodies that have a velocity, and returns whether there were any.
    fn drive_kinematic(&self, scene: &mut Scene) -> bool {
        let mut moved = false;
        for &slot in &self.kinematic {
            let Some(&RigidBody { velocity, angular_velocity, .. }) = self.by_slot.get(slot).map(|body| &body.settings)
            else {
                continue;
            };
            if velocity != DVec3::ZERO || angular_velocity != DVec3::ZERO {
                let pose = scene.occupied_slot(slot).pose();
                let turn = DQuat::from_scaled_axis(limited(angular_velocity) * STEP_S);
                set_world_pose(
                    scene,
                    slot,
                    Pose::new(pose.position + limited(velocity) * STEP_S, turn * pose.rotation),
                );
                moved = true;
            }
        }
        moved
    }

    fn simulate(&mut self, solids: &Solids, scene: &mut Scene, contacts: &mut Contacts) {
        self.aim_kinematic();
        self.move_anchors(scene);
        let mut moving = std::mem::take(&mut self.awake);
        moving.iter().for_each(|&slot| self.admit_around(slot, solids));
        self.release_far_plants(solids);

        let events = EventQueue::default();
        // Never from one of rayon's threads: the step blocks until a job on that pool has run.
        self.rapier.step_with_events(&JointFilter(&self.attachments), &events);
        self.pairs.report(&events, &self.rapier, scene, contacts);

        self.awake = self.rapier.islands.active_bodies().filter_map(|handle| self.by_slot.slot_of(handle)).collect();
        self.awake.sort_unstable();
        // Those that have just fallen asleep have moved too.
        moving.extend(self.awake.iter().chain(&self.nested));
        moving.sort();
        moving.dedup();
        self.write_poses(&moving, scene);
        for slot in moving {
            self.write_velocity(slot, scene);
        }
    }

    /// Tells rapier where each kinematic body is to be at the end of the step.
    fn aim_kinematic(&mut self) {
        for body in self.kinematic.iter().filter_map(|&slot| self.by_slot.get(slot)) {
            let current = from_pose(self.rapier.bodies[body.handle].position());
            if current == body.pose || !in_reach(body.pose.position) {
                continue;
            }
            let simulated = &mut self.rapier.bodies[body.handle];
            // A jump further than anything can move is a teleport, and must not fling what it touches.
            if current.position.distance(body.pose.position) > limits::SPEED * STEP_S {
                simulated.set_position(to_pose(body.pose), true);
            } else {
                simulated.set_next_kinematic_position(to_pose(body.pose));
            }
        }
    }

    /// The pose of a dynamic body in the simulation.
    fn simulated_pose(&self, slot: Slot) -> Option<Pose> {
        let body = self.by_slot.get(slot).filter(|body| body.settings.kind == BodyKind::Dynamic)?;
        Some(from_pose(self.rapier.bodies[body.handle].position()))
    }

    /// Where an entity is once every body has been written, in whatever order that is done.
    fn final_pose(&self, entity: EntityRef) -> Pose {
        let mut below = Pose::IDENTITY;
        for entity in [entity].into_iter().chain(entity.ancestors()) {
            if let Some(pose) = self.simulated_pose(entity.slot()) {
                return pose * below;
            }
            below = entity.local_pose() * below;
        }
        below
    }

    fn write_poses(&self, slots: &[Slot], scene: &mut Scene) {
        let moves = scene.plan_sure_moves(slots, |&slot| {
            let pose = self.simulated_pose(slot)?;
            let entity = scene.occupied_slot(slot);
            Some((entity, entity.parent().map_or(pose, |parent| pose.relative_to(self.final_pose(parent)))))
        });
        scene.make_moves(moves);
    }

    pub(super) fn write_velocity(&mut self, slot: Slot, scene: &mut Scene) {
        let Some(body) = self.by_slot.get_mut(slot).filter(|body| body.settings.kind == BodyKind::Dynamic) else {
            return;
        };
        let simulated = &self.rapier.bodies[body.handle];
        let [velocity, angular_velocity] = [simulated.linvel(), simulated.angvel()].map(from_vector);
        if velocity.is_finite() && angular_velocity.is_finite() {
            body.settings = RigidBody { velocity, angular_velocity, ..body.settings };
            scene.replace_component(slot, body.settings.clone());
        }
    }
}
