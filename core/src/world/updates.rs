//! Changing the values of a runtime world's components in place. It is a step's hot path, so it uses no transaction.

use super::RuntimeWorld;
use crate::level::component::ComponentType;
use crate::level::edit::EditError;
use crate::level::scene::{EntityKey, EntityRef};
use crate::level::slot::Slot;

impl RuntimeWorld {
    /// Changes a component. `update(door, |it: &mut Transform| it.translation.x += 0.1)` moves a door and its children.
    ///
    /// It fails if the entity is gone, has no such component, or the changed value is not valid.
    #[inline]
    pub fn update<T: ComponentType>(
        &mut self,
        entity: impl EntityKey,
        change: impl FnOnce(&mut T),
    ) -> Result<(), EditError> {
        let entity = self.find(entity)?;
        let (place, current) = entity.locate::<T>().ok_or_else(|| EditError::lacks(T::NAME).about(entity))?;
        let mut value = current.clone();
        change(&mut value);
        check(entity, &value)?;
        let slot = entity.slot();
        self.world.scene.set_component(slot, place, value);
        self.world.scene.limit_pending_moves();
        Ok(())
    }

    /// Changes every component of type `T`. It stops at the first changed value that is not valid, and leaves that
    /// entity as it was.
    pub fn update_each<T: ComponentType>(
        &mut self,
        mut change: impl FnMut(EntityRef, &mut T),
    ) -> Result<(), EditError> {
        for slot in self.owners_of::<T>() {
            let entity = self.occupied_slot(slot);
            let Some((place, current)) = entity.locate::<T>() else { continue };
            let mut value = current.clone();
            change(entity, &mut value);
            if let Some(value) = changed(entity, current, value)? {
                self.world.scene.set_component(slot, place, value);
            }
        }
        self.world.scene.limit_pending_moves();
        Ok(())
    }

    /// Like [`update_each`](Self::update_each), for the entities that have both components.
    ///
    /// ```
    /// use jarvig_core::component::Transform;
    /// use jarvig_core::{GameComponent, LevelDocument};
    ///
    /// #[derive(Clone, Default, PartialEq, GameComponent)]
    /// struct Rising {
    ///     step: f64,
    /// }
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// let balloon = world.new_entity("Balloon").with(Rising { step: 0.5 });
    /// let balloon = world.spawn(balloon)?;
    /// world.update_each_pair(|_, rising: &mut Rising, it: &mut Transform| it.translation.y += rising.step)?;
    /// assert_eq!(world.entity(balloon).unwrap().pose().position.y, 0.5);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn update_each_pair<A: ComponentType, B: ComponentType>(
        &mut self,
        mut change: impl FnMut(EntityRef, &mut A, &mut B),
    ) -> Result<(), EditError> {
        for slot in self.owners_of::<A>() {
            let entity = self.occupied_slot(slot);
            let Some((first_place, old_first)) = entity.locate::<A>() else { continue };
            let Some((second_place, old_second)) = entity.locate::<B>() else { continue };
            let mut first = old_first.clone();
            let mut second = old_second.clone();
            change(entity, &mut first, &mut second);
            let first = changed(entity, old_first, first)?;
            let second = changed(entity, old_second, second)?;
            if let Some(first) = first {
                self.world.scene.set_component(slot, first_place, first);
            }
            if let Some(second) = second {
                self.world.scene.set_component(slot, second_place, second);
            }
        }
        self.world.scene.limit_pending_moves();
        Ok(())
    }

    pub(super) fn owners_of<T: ComponentType>(&self) -> Vec<Slot> {
        self.column::<T>().map(|(slot, _)| slot).collect()
    }
}

#[inline]
fn check<T: ComponentType>(entity: EntityRef, value: &T) -> Result<(), EditError> {
    value.first_error().map_or(Ok(()), |error| Err(EditError::invalid(format!("{} {error}", T::NAME)).about(entity)))
}

/// The new value, if it is valid and differs. Storing an equal one would make the renderer look at the entity again.
#[inline]
fn changed<T: ComponentType>(entity: EntityRef, old: &T, new: T) -> Result<Option<T>, EditError> {
    if new.is_same_as(old) { Ok(None) } else { check(entity, &new).map(|()| Some(new)) }
}
