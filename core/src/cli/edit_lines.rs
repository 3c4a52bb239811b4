//! Edits as JSON lines: how scripts spell the [`Edit`] vocabulary.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::component::{Component, ComponentKind};
use crate::fields::{FieldRef, Record, Tag, Variant, alternative_value, get_field, set_field};
use crate::json::{Cursor, Json, SyntaxError, Token, decode};
use crate::problem::Findings;
use crate::text::{near_miss, quoted, suggest};
use crate::{Edit, Entity, EntityRef, EntityUuid, Problem, Problems, Scene, SceneWorld};

/// A `null` must be spelled out where it means "none", so that a forgotten key is no edit.
fn required<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(input)
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields, expecting = "an object with an `op`")]
enum Line {
    Create {
        name: String,
        uuid: Option<String>,
        #[serde(alias = "parent_uuid")]
        parent: Option<String>,
        #[serde(default)]
        components: Vec<Value>,
    },
    Delete {
        entity: String,
    },
    Duplicate {
        entity: String,
        name: Option<String>,
    },
    Rename {
        entity: String,
        name: String,
    },
    Reparent {
        entity: String,
        #[serde(deserialize_with = "required")]
        parent: Option<String>,
    },
    AddComponent {
        entity: String,
        component: Value,
    },
    RemoveComponent {
        entity: String,
        component: String,
    },
    SetField {
        entity: String,
        component: String,
        field: String,
        value: Value,
    },
    SetStartupCamera {
        #[serde(deserialize_with = "required")]
        entity: Option<String>,
    },
    RenameLevel {
        name: String,
    },
}

/// Applies each line in turn, and gives the entities that were created. After an error the world is half edited.
pub fn apply_lines(world: &mut SceneWorld, input: &[u8]) -> Result<Vec<EntityUuid>, Problems> {
    let text = decode(input).map_err(|(_, cause)| Problem::error(cause))?;
    let mut script = Script { names: Names::of(world), world, created: Vec::new() };
    script.run(&mut Cursor::new(&text), text.len()).map_err(|error| {
        let mut findings = Findings::default();
        findings.add(error.at, Problem::error(error.message).with_help("no edit was made"));
        findings.locate(&text)
    })?;
    Ok(script.created)
}

struct Script<'w> {
    world: &'w mut SceneWorld,
    names: Names,
    created: Vec<EntityUuid>,
}

impl Script<'_> {
    /// Line breaks do not matter, so what `jq` prints is read too: objects over several lines, or an array of them.
    fn run(&mut self, cursor: &mut Cursor, end: usize) -> Result<(), SyntaxError> {
        while cursor.position() < end {
            if cursor.peek()? == Token::Array {
                cursor.open()?;
                while cursor.next_item()? {
                    self.next_edit(cursor)?;
                }
            } else {
                self.next_edit(cursor)?;
            }
        }
        Ok(())
    }

    fn next_edit(&mut self, cursor: &mut Cursor) -> Result<(), SyntaxError> {
        // Our own reader goes first: it refuses a duplicate key, and says exactly where the syntax is wrong.
        let (at, text) = (cursor.position(), Json::read(cursor)?.to_text());
        let line = serde_json::from_str::<Value>(&text).and_then(Line::deserialize).map_err(|error| error.to_string());
        line.and_then(|line| self.apply(line)).map_err(|message| SyntaxError { at, message: message.into() })
    }

    fn apply(&mut self, line: Line) -> Result<(), String> {
        let find = |name: &str| self.names.find(self.world, name);
        let find_if_any = |name: Option<String>| name.as_deref().map(find).transpose();
        let mut copy_name = None;
        let edit = match line {
            Line::Create { name, uuid, parent, components } => {
                let mut entity = Entity { parent: find_if_any(parent)?, ..Entity::new(name) };
                if let Some(uuid) = uuid {
                    entity.uuid = uuid.parse().map_err(|cause| format!("{} is not valid: {cause}", quoted(&uuid)))?;
                }
                let components = components.iter().map(component_from).collect::<Result<Vec<_>, _>>()?;
                if components.iter().any(|component| component.kind() == ComponentKind::Transform) {
                    entity.components.clear();
                }
                entity.components.extend(components);
                Edit::Create(entity)
            }
            Line::Delete { entity } => Edit::Delete(find(&entity)?),
            Line::Duplicate { entity, name } => {
                copy_name = name;
                Edit::Duplicate(find(&entity)?)
            }
            Line::Rename { entity, name } => Edit::Rename(find(&entity)?, name),
            Line::Reparent { entity, parent } => Edit::Reparent(find(&entity)?, find_if_any(parent)?),
            Line::AddComponent { entity, component } => Edit::AddComponent(find(&entity)?, component_from(&component)?),
            Line::RemoveComponent { entity, component } => {
                Edit::RemoveComponent(find(&entity)?, kind_from(&component)?)
            }
            Line::SetField { entity, component, field, value } => {
                let (entity, component) = (find(&entity)?, kind_from(&component)?);
                let record = self.world.entity(entity).and_then(|entity| entity.fields(component));
                let value = record.map_or(value.clone(), |record| completed(record, &field, &value));
                Edit::SetField { entity, component, field, value }
            }
            Line::SetStartupCamera { entity } => Edit::SetStartupCamera(find_if_any(entity)?),
            Line::RenameLevel { name } => Edit::RenameLevel(name),
        };
        let created = self.make(edit)?;
        match created.zip(copy_name) {
            Some((copy, name)) => self.make(Edit::Rename(copy, name)).map(drop),
            None => Ok(()),
        }
    }

    fn make(&mut self, edit: Edit) -> Result<Option<EntityUuid>, String> {
        let renamed = if let Edit::Rename(entity, _) = &edit { Some(*entity) } else { None };
        let created = self.world.apply("Edit", [edit]).map_err(|error| error.to_string())?.pop();
        let find = |uuid: Option<EntityUuid>| self.world.entity(uuid?);
        find(created).into_iter().flat_map(EntityRef::subtree).chain(find(renamed)).for_each(|it| self.names.add(it));
        self.created.extend(created);
        Ok(created)
    }
}

/// Who has had each name, so that a long script does not read every entity for every line.
#[derive(Default)]
struct Names(HashMap<String, Vec<EntityUuid>>);

impl Names {
    fn of(scene: &Scene) -> Self {
        let mut names = Self::default();
        scene.entities().for_each(|entity| names.add(entity));
        names
    }

    fn add(&mut self, entity: EntityRef) {
        self.0.entry(entity.name().to_owned()).or_default().push(entity.uuid());
    }

    fn find(&self, scene: &Scene, name: &str) -> Result<EntityUuid, String> {
        if let Ok(uuid) = name.parse() {
            return Ok(uuid);
        }
        let still_has_it = |&uuid: &EntityUuid| scene.entity(uuid).is_some_and(|entity| entity.name() == name);
        let mut holders = self.0.get(name).into_iter().flatten().copied().filter(still_has_it);
        let Some(first) = holders.next() else {
            let meant = near_miss(name, scene.entities().map(EntityRef::name));
            let advice = meant.map(|meant| format!("; did you mean {}?", quoted(meant))).unwrap_or_default();
            return Err(format!("no entity is named {}{advice}", quoted(name)));
        };
        match holders.find(|&other| other != first) {
            None => Ok(first),
            Some(second) => {
                Err(format!("several entities are named {}; give a UUID, such as {first} or {second}", quoted(name)))
            }
        }
    }
}

fn kind_from(name: &str) -> Result<ComponentKind, String> {
    let names: Vec<&str> = ComponentKind::ALL.iter().map(|kind| kind.name()).collect();
    ComponentKind::from_name(name)
        .ok_or_else(|| format!("unknown component type {}; {}", quoted(name), suggest(name, &names)))
}

/// A type's name, or an object as in a level file in which any field may be left to its default.
fn component_from(value: &Value) -> Result<Component, String> {
    let name = value.as_str().or_else(|| value.get("type")?.as_str()).ok_or("a component needs a `type`")?;
    let mut component = Component::new(kind_from(name)?);
    for (key, value) in value.as_object().into_iter().flatten() {
        if key != "type" && (key != "version" || value.as_f64() != Some(1.0)) {
            let value = completed(component.record(), key, value);
            set_field(component.record_mut(), key, &value)
                .map_err(|cause| format!("{name} {}: {cause}", quoted(key)))?;
        }
    }
    Ok(component)
}

/// Fills in what a mesh or a material leaves out: from the present one or, for a mesh of another kind, its defaults.
fn completed(record: &dyn Record, key: &str, given: &Value) -> Value {
    let (Some(index), Some(members)) = (record.shape().index_of(key), given.as_object()) else { return given.clone() };
    let start = match record.field(index) {
        FieldRef::Variant(variant) => match alternative_named(variant, members) {
            Some(named) if named != variant.selected() => Ok(alternative_value(variant, named)),
            _ => get_field(record, key),
        },
        _ => get_field(record, key),
    };
    let Ok(Value::Object(mut whole)) = start else { return given.clone() };
    whole.extend(members.clone());
    whole.into()
}

/// The alternative whose tags agree with those that are given: the present one, if it does.
fn alternative_named(variant: &dyn Variant, given: &Map<String, Value>) -> Option<usize> {
    let alternatives = variant.alternatives();
    let agrees = |tag: &Tag| match (tag, given.get(tag.key())) {
        (Tag::Text(_, text), Some(value)) => value == text,
        _ => true,
    };
    [variant.selected()]
        .into_iter()
        .chain(0..alternatives.len())
        .find(|&index| alternatives[index].tags.iter().all(agrees))
}
