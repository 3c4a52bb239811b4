//! Forces and impulses. Each changes the body's velocity at once, so there is no state but its RigidBody.

use glam::DVec3;
use rapier3d_f64::prelude as rapier;

use super::{Bodies, limited};
use crate::level::component::BodyKind;
use crate::level::edit::EditError;
use crate::level::scene::{EntityKey, Scene};
use crate::level::slot::Slot;
use crate::world::RuntimeWorld;
use crate::world::physics::convert::{from_vector, to_vector};
use crate::world::physics::{Physics, STEP_S, capped};

/// More than any impulse that does not reach the limit of speed, and small enough to square.
const MAX_IMPULSE: f64 = 1e30;

impl Bodies {
    /// Returns false if the slot has no dynamic body.
    fn change_velocity(&mut self, slot: Slot, scene: &mut Scene, change: impl FnOnce(&mut rapier::RigidBody)) -> bool {
        let Some(body) = self.by_slot.get(slot).filter(|body| body.settings.kind == BodyKind::Dynamic) else {
            return false;
        };
        let simulated = &mut self.rapier.bodies[body.handle];
        change(simulated);
        simulated.set_linvel(to_vector(limited(from_vector(simulated.linvel()))), true);
        simulated.set_angvel(to_vector(limited(from_vector(simulated.angvel()))), true);
        self.awake.push(slot);
        self.write_velocity(slot, scene);
        true
    }
}

impl Physics {
    /// Brings a body up to `speed` along `direction`, as far as `max_impulse` allows. It acts through the centre of
    /// mass, so that a crate slides and does not tip.
    pub(in crate::world::physics) fn push_body(
        &mut self,
        slot: Slot,
        direction: DVec3,
        speed: f64,
        max_impulse: f64,
        scene: &mut Scene,
    ) {
        let Some(bodies) = &mut self.bodies else { return };
        bodies.change_velocity(slot, scene, |body| {
            let needed = (speed - from_vector(body.linvel()).dot(direction)) * body.mass();
            body.apply_impulse(to_vector(direction * needed.clamp(0.0, max_impulse)), true);
        });
    }
}

impl RuntimeWorld {
    /// Pushes a dynamic body through its centre of mass for this one step, in newtons. Call it in each step for a force
    /// that lasts.
    pub fn apply_force(&mut self, entity: impl EntityKey, force: DVec3) -> Result<(), EditError> {
        self.apply_impulse(entity, force * STEP_S)
    }

    /// Turns a dynamic body for this one step, in newton metres about the world's axes.
    pub fn apply_torque(&mut self, entity: impl EntityKey, torque: DVec3) -> Result<(), EditError> {
        self.strike(entity, [torque * STEP_S], |body, [impulse]| body.apply_torque_impulse(impulse, true))
    }

    /// Strikes a dynamic body through its centre of mass, in newton seconds.
    ///
    /// ```
    /// use jarvig_core::component::{ParametricBlock, RigidBody};
    /// use jarvig_core::glam::DVec3;
    /// use jarvig_core::{Entity, LevelDocument};
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// let puck = world.spawn(Entity::new("Puck").with(ParametricBlock::default()).with(RigidBody::dynamic(2.0)))?;
    /// world.apply_impulse(puck, DVec3::X * 6.0)?;
    /// assert_eq!(world.entity(puck).unwrap().get::<RigidBody>().unwrap().velocity, DVec3::X * 3.0);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn apply_impulse(&mut self, entity: impl EntityKey, impulse: DVec3) -> Result<(), EditError> {
        self.strike(entity, [impulse], |body, [impulse]| body.apply_impulse(impulse, true))
    }

    /// Strikes a dynamic body at a point in the world, which also turns it.
    pub fn apply_impulse_at(&mut self, entity: impl EntityKey, impulse: DVec3, point: DVec3) -> Result<(), EditError> {
        self.strike(entity, [impulse, point], |body, [impulse, point]| {
            body.apply_impulse_at_point(impulse, point, true)
        })
    }

    fn strike<const N: usize>(
        &mut self,
        entity: impl EntityKey,
        vectors: [DVec3; N],
        apply: impl FnOnce(&mut rapier::RigidBody, [rapier::Vector; N]),
    ) -> Result<(), EditError> {
        let entity = self.find(entity)?;
        if !vectors.iter().all(|vector| vector.is_finite()) {
            return Err(EditError::invalid("a force, an impulse and its point must be finite").about(entity));
        }
        let slot = entity.slot();
        let vectors = vectors.map(|it| to_vector(capped(it, MAX_IMPULSE)));
        let (physics, scene) = self.synced_physics();
        let struck =
            physics.bodies.as_mut().is_some_and(|it| it.change_velocity(slot, scene, |body| apply(body, vectors)));
        if struck { Ok(()) } else { Err(EditError::lacks("dynamic RigidBody").about(scene.occupied_slot(slot))) }
    }
}
