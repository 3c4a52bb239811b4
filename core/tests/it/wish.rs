//! Edits from dice, made from the field descriptions so that a new field is covered without a change here.
//!
//! The property tests roll the dice with proptest, and the fuzzers read them from their input.

use arbitrary::{Arbitrary, Unstructured};
use jarvig_core::component::{Component, ComponentKind, GameData, Material, Paint, Terrain, TerrainLayer, Transform};
use jarvig_core::glam::{DQuat, dvec3};
use jarvig_core::internal::document::{entity_from_json, entity_to_json};
use jarvig_core::internal::fields::{FieldRef, FieldView, alternative_value, describe};
use jarvig_core::internal::json::Json;
use jarvig_core::internal::scene::{FolderEdit, NO_FOLDER};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::uuid::Uuid;
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, LevelDocument, Pose, Scene, SceneWorld};

/// One is the start of another, and one starts with a built-in type, to confuse whatever works on dotted paths.
const GAME_TYPES: [&str; 4] = ["coins.Door", "coins.Door.a", "design.Secret 庭", "Terrain.heights"];

pub fn link(target: EntityUuid) -> Value {
    json!({"$entity": target.to_string()})
}

/// The dice for one edit. What they mean depends on the level that it is applied to.
#[derive(Clone, Debug, Arbitrary)]
pub struct Wish {
    pub kind: u8,
    pub picks: [Pick; 4],
    #[arbitrary(with = numbers)]
    pub numbers: [f64; 6],
    pub text: String,
}

/// One of however many there turn out to be.
#[derive(Clone, Copy, Debug, Arbitrary)]
pub struct Pick(pub u8);

impl Pick {
    fn index(self, count: usize) -> usize {
        usize::from(self.0) % count
    }

    fn get<T>(self, items: &[T]) -> &T {
        &items[self.index(items.len())]
    }
}

/// Mostly small ones, since few fields accept eight random bytes.
fn numbers(input: &mut Unstructured) -> arbitrary::Result<[f64; 6]> {
    let mut numbers = [0.0; 6];
    for number in &mut numbers {
        *number = match input.arbitrary::<i8>()? {
            i8::MIN => input.arbitrary()?,
            small => f64::from(small) / 32.0,
        };
    }
    Ok(numbers)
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
        let fresh = || {
            let mut fresh = Entity::new(&self.text).with(Transform::at(dvec3(x, y, z))).with(self.component(kind));
            if self.picks[3].index(3) == 0 {
                let links = json!([link(fresh.uuid), link(uuid), null]);
                let data = GameData::new(GAME_TYPES[self.picks[1].index(GAME_TYPES.len())])
                    .and_then(|it| it.with_field("list", links));
                let place = self.picks[2].index(3).min(fresh.components.len());
                fresh.components.insert(place, data.unwrap().into());
            }
            fresh
        };
        match self.kind % 23 {
            0 | 1 => Edit::Create(fresh()),
            2 | 3 => Edit::Create(fresh().child_of(uuid)),
            // An unknown key is added through JSON, which cannot spell such a position.
            4 if !dvec3(x, y, z).is_finite() => Edit::Create(fresh()),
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
            14 => Edit::SetComponent(uuid, self.sculpted(entity).into()),
            15 => by_hand(scene, |all| {
                all[self.picks[0].index(entities.len())] = self.with_unknown_key(entity.to_entity())
            }),
            16 => {
                by_hand(scene, |all| all.swap(self.picks[0].index(entities.len()), self.picks[1].index(entities.len())))
            }
            21 if self.kind < 128 => Edit::Reorder { entities: vec![uuid], before: Some(other.uuid()) },
            22 if self.kind >= 128 => Edit::Folders(self.folder_edit(scene, uuid)),
            22 => Edit::SetLocked(vec![uuid, other.uuid()], x < 0.8),
            _ if self.kind >= 128 => self.game_edit(&entities, other),
            _ => self.field_edit(entity).unwrap_or_else(|| Edit::RenameLevel(self.text.clone())),
        }
    }

    fn folder_edit(&self, scene: &Scene, entity: EntityUuid) -> FolderEdit {
        let ids = scene.header().organization.folders.iter().map(|folder| folder.id);
        let places: Vec<u32> = ids.chain([NO_FOLDER]).collect();
        let [folder, parent] = [1, 2].map(|index| *self.picks[index].get(&places));
        match self.picks[3].index(6) {
            _ if folder == NO_FOLDER => FolderEdit::Create { name: self.text.clone(), parent },
            0 => FolderEdit::Rename(folder, self.text.clone()),
            1 => FolderEdit::Move { folder, parent },
            2 => FolderEdit::Delete(folder),
            _ => FolderEdit::put([entity], parent),
        }
    }

    fn component(&self, kind: ComponentKind) -> Component {
        if kind == ComponentKind::Terrain { self.sculpted(None).into() } else { Component::new(kind) }
    }

    /// The entity's terrain, or a new one, with one height or its layers changed.
    pub fn sculpted<'a>(&self, entity: impl Into<Option<EntityRef<'a>>>) -> Terrain {
        let held = entity.into().and_then(|entity| entity.get::<Terrain>().cloned());
        let mut terrain = held.unwrap_or_else(|| Terrain::flat([4, 2], 0.5));
        if self.picks[1].index(4) == 0 {
            terrain.heights.set(self.picks[3].index(terrain.heights.len()), self.numbers[3].clamp(-1e30, 1e30) as f32);
        } else {
            self.change_layers(&mut terrain.material_layers);
        }
        terrain
    }

    /// There are few ids, names and samples, so that two sides of a merge meet.
    fn change_layers(&self, layers: &mut Vec<TerrainLayer>) {
        let [one, other] = [self.picks[1].0 / 4, self.picks[3].0].map(|pick| Pick(pick).index(layers.len().max(1)));
        match if layers.is_empty() { 0 } else { self.picks[2].index(10) } {
            0..3 => {
                let mut layer = TerrainLayer::new(*self.picks[3].get(&["Rock", "Moss", "a.b"]), Material::default());
                layer.id = Uuid::from_u128(0x4000_8000_0000_0000_0000 + self.picks[3].index(13) as u128);
                layers.insert(one, layer);
            }
            3 => drop(layers.remove(one)),
            4 => layers.swap(one, other),
            5 => layers[one].name.clone_from(&self.text),
            6 => layers[one].coverage.by_rule ^= true,
            _ => {
                let paint = &mut layers[one].coverage.paint;
                if paint.is_empty() {
                    *paint = Paint::new(if self.numbers[4] < 0.8 { [4, 2] } else { [8, 3] });
                }
                paint.set([self.picks[3].index(3) as u32, 1], (200.0 * self.numbers[3] - 100.0) as i8);
            }
        }
    }

    fn field_edit(&self, entity: EntityRef) -> Option<Edit> {
        let kinds: Vec<ComponentKind> = entity.kinds().collect();
        let kind = *kinds.get(self.picks[2].index(kinds.len().max(1)))?;
        let views = describe(entity.fields(kind)?);
        let FieldView { path, value, .. } = views.get(self.picks[3].index(views.len().max(1)))?;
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

    /// Most often about an entity that has game components already, so that two sides of a merge meet there.
    fn game_edit(&self, entities: &[EntityRef], other: EntityRef) -> Edit {
        let holders: Vec<_> = entities.iter().flat_map(|&it| it.all_game_data().map(move |data| (it, data))).collect();
        let new = GameData::new(GAME_TYPES[self.picks[2].index(GAME_TYPES.len())]).unwrap();
        let (entity, data) = match self.picks[0].index(8) {
            _ if holders.is_empty() => (other, new),
            0 => return Edit::AddComponent(other.uuid(), new.into()),
            1 => {
                let (entity, data) = self.picks[2].get(&holders);
                return Edit::RemoveGameComponent(entity.uuid(), data.type_name().to_owned());
            }
            _ => self.picks[2].get(&holders[..holders.len().min(3)]).clone(),
        };
        let values = [
            json!(self.numbers[0]),
            json!(self.text),
            json!(self.numbers[..3]),
            json!({"b": self.numbers[1], "type": self.text}),
            json!([{"to": link(other.uuid())}, {}]),
            link(other.uuid()),
            link(entity.uuid()),
        ];
        let paths = ["a", "a.b", "list", "list.0", "list.0.to", "name", "components", &self.text];
        let changed = data.with_field(paths[self.picks[3].index(paths.len())], self.picks[1].get(&values).clone());
        Edit::SetComponent(entity.uuid(), changed.unwrap_or(data).into())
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

/// A change that only a text editor can make.
fn by_hand(scene: &Scene, change: impl FnOnce(&mut [Entity])) -> Edit {
    let mut entities: Vec<Entity> = scene.entities().map(EntityRef::to_entity).collect();
    change(&mut entities);
    // A running world may have lost its startup camera, and then is no document.
    let level = LevelDocument::assemble(scene.header().clone(), entities);
    Edit::Replace(Box::new(level.unwrap_or_else(|_| LevelDocument::new("Other"))))
}
