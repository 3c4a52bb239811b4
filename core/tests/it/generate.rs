//! Random levels and edits, made from the field descriptions so that a new field is covered without a change here.

use jarvig_core::component::{Component, ComponentKind, Terrain, Transform};
use jarvig_core::glam::{DQuat, dvec3};
use jarvig_core::internal::document::{entity_from_json, entity_to_json};
use jarvig_core::internal::fields::{FieldRef, FieldView, alternative_value, describe};
use jarvig_core::internal::json::Json;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, EntityRef, LevelDocument, Pose, Scene, SceneWorld};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// Seeded, so that a failure comes back on the next run.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// The dice for one edit. What they mean depends on the level that it is applied to.
#[derive(Clone, Debug)]
pub struct Wish {
    kind: u8,
    picks: [Index; 4],
    numbers: [f64; 6],
    text: String,
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        4 => 0.0..1.0,
        2 => (-8..40).prop_map(f64::from),
        1 => prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO,
        1 => prop::num::f32::NORMAL.prop_map(f64::from),
    ]
}

pub fn wish() -> impl Strategy<Value = Wish> {
    let text = prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    (0..20_u8, any::<[Index; 4]>(), prop::array::uniform6(number()), text)
        .prop_map(|(kind, picks, numbers, text)| Wish { kind, picks, numbers, text })
}

pub fn wishes(most: usize) -> impl Strategy<Value = Vec<Wish>> {
    prop::collection::vec(wish(), 0..most)
}

/// A valid level with any components, values, parents and unknown keys.
pub fn level() -> impl Strategy<Value = LevelDocument> {
    wishes(60).prop_map(|wishes| edited(&LevelDocument::lit("Random"), &wishes))
}

/// The level after those of the wishes that it accepts.
pub fn edited(level: &LevelDocument, wishes: &[Wish]) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    for wish in wishes {
        let _may_be_refused = world.apply("Edit", [wish.edit(&world)]);
    }
    world.to_document()
}

impl Wish {
    /// An edit that is often valid, and sometimes not.
    pub fn edit(&self, scene: &Scene) -> Edit {
        let entities: Vec<EntityRef> = scene.entities().collect();
        let (entity, other) = (*self.picks[0].get(&entities), *self.picks[1].get(&entities));
        let (uuid, kind) = (entity.uuid(), *self.picks[2].get(ComponentKind::ALL));
        let [x, y, z, ..] = self.numbers;
        let fresh = || Entity::new(&self.text).with(Transform::at(dvec3(x, y, z))).with(self.component(kind));
        match self.kind {
            0 | 1 => Edit::Create(fresh()),
            2 | 3 => Edit::Create(fresh().child_of(uuid)),
            4 => Edit::Create(self.with_unknown_key(fresh())),
            5 => Edit::Delete(uuid),
            6 => Edit::Duplicate(uuid),
            7 => Edit::Rename(uuid, self.text.clone()),
            8 => Edit::Reparent(uuid, Some(other.uuid())),
            9 => Edit::Reparent(uuid, None),
            10 => Edit::AddComponent(uuid, self.component(kind)),
            11 => Edit::RemoveComponent(uuid, *self.picks[2].get(&entity.kinds().chain([kind]).collect::<Vec<_>>())),
            12 => Edit::SetStartupCamera((x > 0.3).then_some(uuid)),
            13 => Edit::SetPose(uuid, Pose::new(dvec3(x, y, z), DQuat::from_rotation_y(x))),
            _ => self.field_edit(entity).unwrap_or_else(|| Edit::RenameLevel(self.text.clone())),
        }
    }

    fn component(&self, kind: ComponentKind) -> Component {
        if kind != ComponentKind::Terrain {
            return Component::new(kind);
        }
        let mut terrain = Terrain::flat([4, 2], 0.5);
        terrain.heights.set(self.picks[3].index(15), self.numbers[3].clamp(-1e30, 1e30) as f32);
        terrain.into()
    }

    fn field_edit(&self, entity: EntityRef) -> Option<Edit> {
        let kinds: Vec<ComponentKind> = entity.kinds().collect();
        let kind = *kinds.get(self.picks[2].index(kinds.len().max(1)))?;
        let views = describe(entity.fields(kind)?);
        let FieldView { path, value, .. } = self.picks[3].get(&views);
        let value: Value = match *value {
            FieldRef::Bool(value) => json!(!value),
            FieldRef::Integer(_) => json!(self.picks[1].index(70)),
            FieldRef::F32s(values) => json!(self.numbers[..values.len()]),
            FieldRef::F64s(values) => json!(self.numbers[..values.len()]),
            FieldRef::Text(_) => json!(self.text),
            FieldRef::Choice(choice) => json!(self.picks[1].get(choice.names())),
            FieldRef::Variant(variant) => alternative_value(variant, self.picks[1].index(variant.alternatives().len())),
            _ => json!(self.numbers[0]),
        };
        Some(Edit::set_field(entity.uuid(), kind, path, value))
    }

    /// In any object of the entity, at any place.
    fn with_unknown_key(&self, entity: Entity) -> Entity {
        fn insert(json: &mut Json, skip: &mut usize, wish: &Wish) {
            match json {
                Json::Array(items) => items.iter_mut().for_each(|item| insert(item, skip, wish)),
                Json::Object(members) => {
                    members.iter_mut().for_each(|(_, value)| insert(value, skip, wish));
                    if *skip == 0 {
                        let value = Json::parse(&json!({"a": [wish.numbers[4], null, wish.text], "b": {}}).to_string());
                        members.insert(
                            wish.picks[1].index(members.len() + 1),
                            (format!("x{}", wish.text), value.unwrap()),
                        );
                    }
                    *skip = skip.wrapping_sub(1);
                }
                _ => {}
            }
        }
        let mut json = entity_to_json(&entity);
        insert(&mut json, &mut self.picks[3].index(4), self);
        entity_from_json(&json).unwrap_or(entity)
    }
}
