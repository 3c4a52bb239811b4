//! An entity as a value, outside any world.

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, FieldErrors, Rules, UnknownKeys, Variant, check_record, prefix_paths};
use crate::level::component::{Component, ComponentKind, ComponentType, Transform};

record! {
    /// One entity with its components, outside any world.
    pub struct Entity {
        /// Its identity.
        uuid: EntityUuid = EntityUuid::UNSET;
        /// What people call it. Names need not be unique.
        name: String = String::new();
        /// The entity whose position and rotation it inherits.
        parent: Option<EntityUuid> = None, key("parent_uuid"), optional();
        /// At most one of each kind. Any but WorldSettings needs a Transform beside it.
        components: Vec<Component> = Vec::new();
    }
    private {
        unknown: UnknownKeys,
    }
}

/// A set of component kinds, with one bit for each.
type KindMask = u64;

const _: () = assert!(ComponentKind::ALL.len() <= KindMask::BITS as usize, "there are too many kinds for `KindMask`");

fn kind_bit(kind: ComponentKind) -> KindMask {
    1 << kind as u32
}

impl Rules for Entity {
    fn check(&self, errors: &mut FieldErrors) {
        let kinds = || self.components.iter().map(Component::kind);
        let mut seen = 0;
        for kind in kinds() {
            if seen & kind_bit(kind) != 0 {
                errors.add("components", format!("has more than one {kind}"));
                return;
            }
            seen |= kind_bit(kind);
        }
        let has_transform = seen & kind_bit(ComponentKind::Transform) != 0;
        if !has_transform && let Some(kind) = kinds().find(|&kind| kind != ComponentKind::WorldSettings) {
            errors.add("components", format!("has a {kind}, which needs a Transform beside it"));
        }
    }
}

impl Entity {
    /// An empty entity at the origin. It has a new UUID, no parent, and only a [`Transform`].
    ///
    /// ```
    /// use jarvig_core::component::{PointLight, Transform};
    /// use jarvig_core::{Entity, glam::dvec3};
    ///
    /// let lamp = Entity::new("Lamp").with(Transform::at(dvec3(0.0, 2.0, 0.0))).with(PointLight::default());
    /// assert_eq!(lamp.components.len(), 2);
    /// ```
    pub fn new(name: impl Into<String>) -> Self {
        let components = vec![Transform::default().into()];
        Self { uuid: EntityUuid::random(), name: name.into(), components, ..Self::default() }
    }

    /// Returns the entity with this component, which replaces any of the same kind.
    pub fn with(mut self, component: impl Into<Component>) -> Self {
        self.set(component);
        self
    }

    /// Returns the entity as a child of `parent`. Its [`Transform`] is unchanged, and is then relative to the parent.
    pub fn child_of(self, parent: EntityUuid) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Replaces the component of the same kind or, if there is none, appends this one.
    pub fn set(&mut self, component: impl Into<Component>) {
        let component = component.into();
        match self.component_mut(component.kind()) {
            Some(existing) => *existing = component,
            None => self.components.push(component),
        }
    }

    /// Removes the component of this kind, with any unknown keys that were read inside it.
    pub fn remove(&mut self, kind: ComponentKind) -> Option<Component> {
        let index = self.components.iter().position(|component| component.kind() == kind)?;
        self.unknown.remove_under(&format!("components.{kind}"));
        Some(self.components.remove(index))
    }

    /// The component of type `T`.
    pub fn get<T: ComponentType>(&self) -> Option<&T> {
        self.components.iter().find_map(T::inside)
    }

    /// The component of type `T`, mutably.
    pub fn get_mut<T: ComponentType>(&mut self) -> Option<&mut T> {
        self.components.iter_mut().find_map(T::inside_mut)
    }

    pub(crate) fn component_mut(&mut self, kind: ComponentKind) -> Option<&mut Component> {
        self.components.iter_mut().find(|component| component.kind() == kind)
    }

    /// Validates the entity on its own. The path of an error in a component starts with the component's kind.
    pub(crate) fn errors(&self) -> Vec<FieldError> {
        let mut errors = check_record(self);
        if errors.is_empty() {
            return errors;
        }
        // `check_record` names components by index, as in `components.0.scale`. Redo those errors as `Transform.scale`.
        errors.retain(|error| !error.path.starts_with("components."));
        for component in &self.components {
            errors.extend(prefix_paths(component.kind(), check_record(component.record())));
        }
        errors
    }
}
