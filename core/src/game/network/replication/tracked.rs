//! An entity that differs from the level, with the tick at which each of its parts last changed.

use glam::DVec3;

use super::components::{changed_fields, descriptions, write_changed, write_whole};
use crate::game::network::protocol::{ComponentChange, ComponentId, EntityChange, NetId, Placement, Schema};
use crate::level::component::{Component, Flyer, Walker};
use crate::level::scene::{EntityHandle, EntityRef};
use crate::level::stamp::Stamp;
use crate::world::RuntimeWorld;

/// A tick of 0 stands for the level itself, which every client has.
pub struct Tracked {
    pub id: NetId,
    pub handle: EntityHandle,
    /// In the world.
    pub position: DVec3,
    pub is_pawn: bool,
    /// When it was spawned, or got its parent. Its poses mean nothing to a client that has not been told of that.
    pub placed_at: u64,
    pub placement: Placement,
    /// When its motion fields last changed, until it has come to rest.
    pub moved_at: Option<u64>,
    /// When anything else last changed, or it came to rest.
    pub changed_at: u64,
    /// The world's [`edit_stamp`](RuntimeWorld::edit_stamp) for it, when its components were last compared.
    edit_stamp: Stamp,
    /// Its UUID, if it was spawned.
    spawn: Option<[u8; 16]>,
    name: String,
    named_at: u64,
    parent: Option<NetId>,
    components: Vec<TrackedComponent>,
}

struct TrackedComponent {
    id: ComponentId,
    /// For comparing only. Its motion fields fall behind while physics moves the entity.
    value: Component,
    /// When it was added, or changed in a way that its fields cannot say.
    replaced_at: u64,
    /// By the field's index, as far as any has changed.
    fields_changed_at: Vec<u64>,
}

impl TrackedComponent {
    fn new(id: ComponentId, value: Component, replaced_at: u64) -> Self {
        Self { id, value, replaced_at, fields_changed_at: Vec::new() }
    }

    fn mark(&mut self, field: usize, tick: u64) {
        self.fields_changed_at.resize(self.fields_changed_at.len().max(field + 1), 0);
        self.fields_changed_at[field] = tick;
    }

    fn change_since(&self, entity: EntityRef, tick: u64) -> ComponentChange {
        let has_changed = |index: usize| self.fields_changed_at.get(index).is_some_and(|&at| at > tick);
        let is_news = self.replaced_at > tick || (0..self.fields_changed_at.len()).any(has_changed);
        match is_news.then(|| component_of(entity, self.id)).flatten() {
            Some(value) if self.replaced_at > tick => write_whole(self.id, &value),
            Some(value) => write_changed(self.id, &value, has_changed),
            None => ComponentChange::None,
        }
    }
}

/// The types of the entity's replicated components.
fn replicated(entity: EntityRef<'_>) -> impl Iterator<Item = ComponentId> {
    entity
        .kinds_or_types()
        .filter_map(|it| it.map_or_else(|name| Schema::get().id_of(name), |kind| Some(ComponentId::of(kind))))
}

fn component_of(entity: EntityRef, id: ComponentId) -> Option<Component> {
    match id.kind() {
        Some(kind) => entity.built_in(kind),
        None => entity.game_data(Schema::get().game_type(id)?.spec().name()).map(Component::Game),
    }
}

impl Tracked {
    /// An entity as `source` has it: the level's own at tick 0, or one that has just been spawned.
    pub fn new(id: NetId, handle: EntityHandle, source: EntityRef, parent: Option<NetId>, tick: u64) -> Self {
        let component = |id| Some(TrackedComponent::new(id, component_of(source, id)?, tick));
        Self {
            id,
            handle,
            position: source.pose().position,
            is_pawn: false,
            placed_at: tick,
            placement: Placement::default(),
            moved_at: None,
            changed_at: tick,
            edit_stamp: Stamp::NONE,
            spawn: (tick > 0).then(|| source.uuid().as_uuid().into_bytes()),
            name: source.name().to_owned(),
            named_at: tick,
            parent,
            components: replicated(source).filter_map(component).collect(),
        }
    }

    /// Notes how the entity has changed.
    pub fn follow(&mut self, world: &RuntimeWorld, entity: EntityRef, parent: Option<NetId>, tick: u64) {
        self.position = entity.pose().position;
        let edit_stamp = world.edit_stamp(entity.slot());
        // A child's stamp also changes when only its parent has moved.
        if std::mem::replace(&mut self.edit_stamp, edit_stamp) == edit_stamp && parent.is_none() {
            self.moved_at = Some(tick);
        } else {
            self.compare(entity, parent, tick);
        }
    }

    /// Takes the values at which it has come to rest, and has them sent.
    pub fn rest(&mut self, entity: EntityRef, tick: u64) {
        self.compare(entity, self.parent, tick);
        self.moved_at = None;
        self.mark_motion(tick);
    }

    fn compare(&mut self, entity: EntityRef, parent: Option<NetId>, tick: u64) {
        self.is_pawn = entity.get::<Walker>().is_some() || entity.get::<Flyer>().is_some();
        if self.name != entity.name() {
            entity.name().clone_into(&mut self.name);
            self.named_at = tick;
            self.changed_at = tick;
        }
        if !replicated(entity).eq(self.components.iter().map(|it| it.id)) {
            let mut earlier = std::mem::take(&mut self.components);
            let component = |id| match earlier.iter().position(|it| it.id == id) {
                Some(index) => Some(earlier.swap_remove(index)),
                None => Some(TrackedComponent::new(id, component_of(entity, id)?, tick)),
            };
            self.components = replicated(entity).filter_map(component).collect();
            self.changed_at = tick;
        }
        (0..self.components.len()).for_each(|index| self.follow_component(index, entity, tick));
        if self.parent != parent {
            self.parent = parent;
            self.placed_at = tick;
            self.placement = self.placement.next();
            self.mark_motion(tick);
        }
    }

    fn follow_component(&mut self, index: usize, entity: EntityRef, tick: u64) {
        let component = &mut self.components[index];
        if entity.holds_equal(&component.value) {
            return;
        }
        let Some(value) = component_of(entity, component.id) else { return };
        let changed = changed_fields(component.id, &component.value, &value);
        component.value = value;
        let Some(changed) = changed else {
            component.replaced_at = tick;
            self.changed_at = tick;
            return;
        };
        let descriptions = descriptions(&component.value);
        for field in changed {
            if descriptions.get(field).is_some_and(|field| field.motion.is_some()) {
                self.moved_at = Some(tick);
            } else {
                component.mark(field, tick);
                self.changed_at = tick;
            }
        }
    }

    /// Has the exact values of its motion fields sent.
    fn mark_motion(&mut self, tick: u64) {
        for component in &mut self.components {
            let fields = descriptions(&component.value).iter().enumerate();
            fields.filter(|(_, field)| field.motion.is_some()).for_each(|(index, _)| component.mark(index, tick));
        }
        self.changed_at = tick;
    }

    /// What a client must be told that knows the entity as it was at this tick.
    pub fn change_since(&self, entity: EntityRef, tick: u64) -> EntityChange {
        EntityChange {
            id: self.id,
            spawn: self.spawn.filter(|_| tick == 0),
            name: (self.named_at > tick).then(|| self.name.clone()),
            parent: (self.placed_at > tick).then_some((self.parent, self.placement)),
            components: self.components.iter().map(|it| (it.id, it.change_since(entity, tick))).collect(),
        }
    }
}
