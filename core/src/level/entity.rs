//! An entity as a value, outside any world.

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, Rules, UnknownKeys, check_record, within};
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

impl Rules for Entity {
    fn check(&self, errors: &mut crate::format::fields::FieldErrors) {
        let mut seen = 0_u64;
        for kind in self.components.iter().map(Component::kind) {
            if seen & 1 << kind as u32 != 0 {
                errors.add("components", format!("has more than one {kind}"));
                return;
            }
            seen |= 1 << kind as u32;
        }
        if seen & 1 << ComponentKind::Transform as u32 == 0
            && let Some(needy) =
                self.components.iter().map(Component::kind).find(|&kind| kind != ComponentKind::WorldSettings)
        {
            errors.add("components", format!("has a {needy}, which needs a Transform beside it"));
        }
    }
}

impl Entity {
    /// A group at the origin: a new UUID, no parent, and only a [`Transform`].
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

    /// With this component, in place of any of its kind.
    pub fn with(mut self, component: impl Into<Component>) -> Self {
        self.set(component);
        self
    }

    /// As a child of `parent`.
    pub fn child_of(self, parent: EntityUuid) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Replaces the component of the same kind, or adds this one last.
    pub fn set(&mut self, component: impl Into<Component>) {
        let component = component.into();
        match self.component_mut(component.kind()) {
            Some(held) => *held = component,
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

    /// The component of type `T`, to change.
    pub fn get_mut<T: ComponentType>(&mut self) -> Option<&mut T> {
        self.components.iter_mut().find_map(T::inside_mut)
    }

    pub(crate) fn component_mut(&mut self, kind: ComponentKind) -> Option<&mut Component> {
        self.components.iter_mut().find(|component| component.kind() == kind)
    }

    /// All that is wrong with it alone, with each component's faults under the component's name.
    pub(crate) fn errors(&self) -> Vec<FieldError> {
        use crate::format::fields::Variant;
        let errors = check_record(self);
        if errors.is_empty() {
            return errors;
        }
        let inside =
            self.components.iter().flat_map(|component| within(component.kind(), check_record(component.record())));
        errors.into_iter().filter(|error| !error.path.starts_with("components.")).chain(inside).collect()
    }
}
