//! An entity as a value, outside any world.

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{
    FieldError, FieldErrors, FieldType, Rules, UnknownKeys, Variant, check_nested, check_record, for_each_paint,
    prefix_paths,
};
use crate::format::paint::Paint;
use crate::format::values::Remap;
use crate::level::component::{Component, ComponentKind, ComponentType, GameData, Transform};
use crate::limits;

record! {
    /// One entity with its components, outside any world.
    pub struct Entity {
        /// Its identity.
        uuid: EntityUuid = EntityUuid::UNSET;
        /// What people call it. Names need not be unique.
        name: String = String::new();
        /// The entity whose position and rotation it inherits.
        parent: Option<EntityUuid> = None, key("parent_uuid"), optional();
        /// At most one of each type. Any but WorldSettings and a game's needs a Transform beside it.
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
        self.check_game_components(errors);
        let kinds = || self.components.iter().map(Component::kind).filter(|&kind| kind != ComponentKind::Game);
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
    /// An empty entity at the origin. It has a random UUID, no parent, and only a [`Transform`].
    ///
    /// In a game, use [`RuntimeWorld::new_entity`](crate::RuntimeWorld::new_entity), so that runs repeat.
    ///
    /// ```
    /// use jarvig_core::component::{PointLight, Transform};
    /// use jarvig_core::{Entity, glam::dvec3};
    ///
    /// let lamp = Entity::new("Lamp").with(Transform::at(dvec3(0.0, 2.0, 0.0))).with(PointLight::default());
    /// assert_eq!(lamp.components.len(), 2);
    /// ```
    pub fn new(name: impl Into<String>) -> Self {
        Self::with_uuid(EntityUuid::random(), name.into())
    }

    pub(crate) fn with_uuid(uuid: EntityUuid, name: String) -> Self {
        Self { uuid, name, components: vec![Transform::default().into()], ..Self::default() }
    }

    /// Returns the entity with this component, which replaces any of the same type.
    pub fn with(mut self, component: impl Into<Component>) -> Self {
        self.set(component);
        self
    }

    /// Returns the entity as a child of `parent`. Its [`Transform`] is unchanged, and is then relative to the parent.
    pub fn child_of(self, parent: EntityUuid) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Replaces the component of the same type or, if there is none, appends this one.
    pub fn set(&mut self, component: impl Into<Component>) {
        let mut component = component.into();
        match self.components.iter_mut().find(|existing| existing.type_name() == component.type_name()) {
            Some(existing) => {
                if let (Component::Game(new), Component::Game(old)) = (&mut component, &*existing) {
                    new.keep_unknown_keys_of(old);
                }
                *existing = component;
            }
            None => self.components.push(component),
        }
    }

    /// Removes the built-in component of this kind, with any unknown keys that were read inside it.
    pub fn remove(&mut self, kind: ComponentKind) -> Option<Component> {
        self.remove_type(kind.name())
    }

    /// Removes the component whose `type` is this, whether it is built in or a game's.
    pub fn remove_type(&mut self, type_name: &str) -> Option<Component> {
        let index = self.components.iter().position(|component| component.type_name() == type_name)?;
        self.unknown.remove_under(&format!("components.{type_name}"));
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

    /// Changes each reference to an entity for which `remap` gives a new UUID: the parent, and the links in components.
    pub(crate) fn remap_references(&mut self, remap: Remap) {
        self.parent = self.parent.and_then(remap).or(self.parent);
        for component in &mut self.components {
            match component {
                Component::Game(data) => data.remap_links(remap),
                Component::PrefabMember(member) => {
                    member.instance = member.instance.and_then(remap).or(member.instance)
                }
                _ => {}
            }
        }
    }

    /// The entity with its own UUID remapped too.
    pub(crate) fn remapped(mut self, remap: Remap) -> Self {
        self.uuid = remap(self.uuid).unwrap_or(self.uuid);
        self.remap_references(remap);
        self
    }

    /// Visits each paint in its built-in components, with a path that starts with the component's type.
    pub(crate) fn for_each_paint(&mut self, mut visit: impl FnMut(&str, &mut Paint)) {
        let mut path = String::new();
        for component in self.components.iter_mut().filter(|component| component.kind() != ComponentKind::Game) {
            component.type_name().clone_into(&mut path);
            for_each_paint(component.record_mut(), &mut path, &mut visit);
        }
    }

    /// Its paints that are not empty, by their paths.
    pub(crate) fn into_paints(mut self) -> foldhash::HashMap<String, Paint> {
        let mut paints = foldhash::HashMap::default();
        self.for_each_paint(|path, paint| {
            if !paint.is_empty() {
                paints.insert(path.to_owned(), std::mem::take(paint));
            }
        });
        paints
    }

    pub(crate) fn game_data(&self) -> impl Iterator<Item = &GameData> {
        self.components.iter().filter_map(|it| if let Component::Game(data) = it { Some(data) } else { None })
    }

    fn check_game_components(&self, errors: &mut FieldErrors) {
        let count = self.game_data().count();
        if count < 2 {
            return;
        }
        let mut seen = foldhash::HashSet::default();
        if count > limits::GAME_COMPONENTS_PER_ENTITY {
            let limit = limits::GAME_COMPONENTS_PER_ENTITY;
            errors.add("components", format!("has more than the limit of {limit} game components"));
        } else if let Some(repeat) = self.game_data().find(|data| !seen.insert(data.type_name())) {
            errors.add("components", format!("has more than one {}", repeat.type_name()));
        }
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
            errors.extend(prefix_paths(component.type_name(), check_nested(component.view())));
        }
        errors
    }
}
