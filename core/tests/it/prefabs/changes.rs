//! Random changes by a designer, to a level or a prefab. There are few values, so that they often coincide.

use jarvig_core::component::{Component, ComponentKind, GameData, PointLight, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::json::Json;
use jarvig_core::serde_json::json;
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, Entity, EntityRef, Scene};
use proptest::prelude::*;

const SWITCH: &str = "game.Switch";
const KINDS: [ComponentKind; 2] = [ComponentKind::PointLight, ComponentKind::ParametricBlock];
const FIELDS: [(ComponentKind, &str); 4] = [
    (ComponentKind::PointLight, "intensity"),
    (ComponentKind::PointLight, "range_m"),
    (ComponentKind::ParametricBlock, "material.roughness"),
    (ComponentKind::Transform, "translation.x"),
];

/// Each first number picks the entity.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Field(usize, usize, u8),
    ToggleComponent(usize, usize),
    /// Sets a game's component that refers to another entity.
    Link(usize, usize),
    Rename(usize, u8),
    AddChild(usize),
    AddRoot,
    Delete(usize),
    Reparent(usize, usize),
    Duplicate(usize),
}

pub fn change() -> impl Strategy<Value = Change> {
    let entity = || 0..24_usize;
    prop_oneof![
        10 => (entity(), 0..FIELDS.len(), 1..4_u8).prop_map(|(at, field, value)| Change::Field(at, field, value)),
        3 => (entity(), 0..KINDS.len()).prop_map(|(at, kind)| Change::ToggleComponent(at, kind)),
        2 => (entity(), entity()).prop_map(|(at, target)| Change::Link(at, target)),
        2 => (entity(), 0..3_u8).prop_map(|(at, name)| Change::Rename(at, name)),
        3 => entity().prop_map(Change::AddChild),
        1 => Just(Change::AddRoot),
        2 => entity().prop_map(Change::Delete),
        2 => (entity(), entity()).prop_map(|(at, parent)| Change::Reparent(at, parent)),
        1 => entity().prop_map(Change::Duplicate),
    ]
}

/// A change that leaves a prefab its one root.
pub fn change_under_root() -> impl Strategy<Value = Change> {
    let may_change_root = |it: &Change| matches!(it, Change::AddRoot | Change::Reparent(..) | Change::Duplicate(_));
    change().prop_filter("it may change the root", move |it| !may_change_root(it))
}

pub fn pick<T>(items: impl Iterator<Item = T>, index: usize) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    (!items.is_empty()).then(|| items.swap_remove(index % items.len()))
}

/// A light with a UUID that depends on `serial` alone, so that a failure comes back on the next run.
pub fn part(name: &str, serial: u32) -> Entity {
    let mut entity = Entity::new(name).with(Transform::at(DVec3::X)).with(PointLight::default());
    entity.uuid = Uuid::from_u128(0x1000_0000_0000_4000_8000_0000_0000_0000 + u128::from(serial)).try_into().unwrap();
    entity
}

impl Change {
    /// `None` if the scene has nothing to change in this way.
    pub fn edit(self, scene: &Scene, serial: u32) -> Option<Edit> {
        let entities = || scene.entities().filter(|entity| !entity.has(ComponentKind::WorldSettings));
        let uuid = |at| pick(entities(), at).map(EntityRef::uuid);
        Some(match self {
            Self::Field(at, field, value) => {
                let (kind, path) = FIELDS[field];
                let entity = pick(entities().filter(|entity| entity.has(kind)), at)?;
                Edit::set_field(entity.uuid(), kind, path, f64::from(value) / 4.0)
            }
            Self::ToggleComponent(at, kind) => match pick(entities(), at)? {
                entity if entity.has(KINDS[kind]) => Edit::RemoveComponent(entity.uuid(), KINDS[kind]),
                entity => Edit::AddComponent(entity.uuid(), Component::new(KINDS[kind])),
            },
            Self::Link(at, target) => {
                let fields = Json::from_value(&json!({"target": {"$entity": uuid(target)?}})).unwrap();
                Edit::SetComponent(uuid(at)?, GameData::from_fields(SWITCH, fields).unwrap().into())
            }
            Self::Rename(at, name) => Edit::Rename(uuid(at)?, format!("Name {name}")),
            Self::AddChild(at) => Edit::Create(part("Child", serial).child_of(uuid(at)?)),
            Self::AddRoot => Edit::Create(part("Root", serial)),
            Self::Delete(at) => {
                // A prefab is not emptied.
                let entity = pick(entities(), at).filter(|it| it.subtree().count() < entities().count())?;
                Edit::Delete(entity.uuid())
            }
            Self::Reparent(at, parent) => {
                let parent = pick(entities(), parent)?;
                let entity = uuid(at)?;
                let is_loop = parent.uuid() == entity || parent.ancestors().any(|above| above.uuid() == entity);
                Edit::Reparent(entity, (!is_loop).then(|| parent.uuid()))
            }
            Self::Duplicate(at) => Edit::Duplicate(uuid(at)?),
        })
    }
}
