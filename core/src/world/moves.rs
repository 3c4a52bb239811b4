//! Moving many of a runtime world's entities in one call, on every core.

use super::RuntimeWorld;
use crate::level::component::{ComponentType, Transform};
use crate::level::edit::EditError;
use crate::level::pose::Pose;
use crate::level::scene::{EntityKey, EntityRef, Moves};
use crate::level::slot::Slot;

impl RuntimeWorld {
    /// Moves these entities, and their children with them. `change` gets an entity's place in the list, the entity, and
    /// its pose in its parent's frame.
    ///
    /// A long list is shared between the cores. Each call of `change` sees the world as it was before any move, so the
    /// result is the same on any machine. Nothing moves if an entity is gone, has no `Transform`, or is given a pose
    /// that is not finite. The error's [`index`](EditError::index) is then the first such entity's place.
    ///
    /// ```
    /// use jarvig_core::glam::DVec3;
    /// use jarvig_core::{Entity, LevelDocument};
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// let birds = [world.spawn(Entity::new("Bird"))?, world.spawn(Entity::new("Bird"))?];
    /// let steps = [DVec3::X, DVec3::Y];
    /// world.move_many(&birds, |index, _, pose| pose.position += steps[index])?;
    /// assert_eq!(world.entity(birds[1]).unwrap().pose().position, DVec3::Y);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn move_many(
        &mut self,
        entities: &[impl EntityKey + Sync],
        change: impl Fn(usize, EntityRef, &mut Pose) + Sync,
    ) -> Result<(), EditError> {
        let scene = &self.world.scene;
        let moves = scene.plan_moves(entities, |index, &key| {
            let entity = scene.entity(key).ok_or_else(EditError::gone);
            let moved = entity.and_then(|entity| moved(entity, |pose| change(index, entity, pose)));
            moved.map_err(|error| error.at_index(index))
        })?;
        self.make_moves(moves);
        Ok(())
    }

    /// Like [`move_many`](Self::move_many), for every entity that has a component of type `T`.
    ///
    /// ```
    /// use jarvig_core::{GameComponent, LevelDocument};
    ///
    /// #[derive(Clone, Default, PartialEq, GameComponent)]
    /// struct Falling {
    ///     step: f64,
    /// }
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// let flake = world.new_entity("Flake").with(Falling { step: 0.5 });
    /// let flake = world.spawn(flake)?;
    /// world.move_each(|_, falling: &Falling, pose| pose.position.y -= falling.step)?;
    /// assert_eq!(world.entity(flake).unwrap().pose().position.y, -0.5);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn move_each<T: ComponentType>(
        &mut self,
        change: impl Fn(EntityRef, &T, &mut Pose) + Sync,
    ) -> Result<(), EditError> {
        let scene = &self.world.scene;
        let slots: Vec<Slot> = self.owners_of::<T>();
        let moves = scene.plan_moves(&slots, |_, &slot| {
            let entity = scene.occupied_slot(slot);
            entity.get().map_or(Ok(None), |component| moved(entity, |pose| change(entity, component, pose)))
        })?;
        self.make_moves(moves);
        Ok(())
    }

    pub(crate) fn make_moves(&mut self, moves: Moves) {
        self.world.scene.make_moves(moves);
        self.world.scene.limit_pending_moves();
    }
}

/// The entity with its new pose, unless `change` leaves that as it is.
#[inline]
fn moved(entity: EntityRef, change: impl FnOnce(&mut Pose)) -> Result<Option<(EntityRef, Pose)>, EditError> {
    let old = entity.get::<Transform>().ok_or_else(|| EditError::lacks("Transform").about(entity))?.pose();
    let mut pose = old;
    change(&mut pose);
    if !pose.position.is_finite() || !pose.rotation.is_finite() {
        return Err(EditError::invalid("a pose must be finite").about(entity));
    }
    Ok((pose != old).then_some((entity, pose)))
}
