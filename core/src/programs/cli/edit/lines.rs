//! Edits as JSON lines: how scripts spell the [`Edit`] vocabulary.

use serde::Deserialize;
use serde_json::Value;

use super::components::{completed, component_from, kind_from};
use super::names::Names;
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::{Cursor, Json, SyntaxError, Token, decode};
use crate::format::problem::{Findings, Problem, Problems};
use crate::format::text::quoted;
use crate::level::component::ComponentKind;
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, Transaction};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene, WorldId};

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

/// The level after each line in turn, and the entities that were created.
pub fn apply_lines(level: &LevelDocument, input: &[u8]) -> Result<(LevelDocument, Vec<EntityUuid>), Problems> {
    let text = decode(input).map_err(|(_, cause)| Problem::error(cause))?;
    let mut script = Script { scene: level.share(WorldId::NONE), names: Names::of(level), created: Vec::new() };
    script.run(&mut Cursor::new(&text), text.len()).map_err(|error| {
        let mut findings = Findings::default();
        findings.add(error.at, Problem::error(error.message).with_help("no edit was made"));
        findings.locate(&text)
    })?;
    Ok((LevelDocument::of(&script.scene), script.created))
}

struct Script {
    /// Not a `SceneWorld`, which would keep each line for undo and work out the poses below it after every one.
    scene: Scene,
    names: Names,
    created: Vec<EntityUuid>,
}

impl Script {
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
        let find = |name: &str| self.names.find(&self.scene, name);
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
                let record = self.scene.entity(entity).and_then(|entity| entity.fields(component));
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
        let created = Transaction::new(&mut self.scene).apply_all([edit]).map_err(|error| error.to_string())?.1.pop();
        let find = |uuid: Option<EntityUuid>| self.scene.entity(uuid?);
        find(created).into_iter().flat_map(EntityRef::subtree).chain(find(renamed)).for_each(|it| self.names.add(it));
        self.created.extend(created);
        Ok(created)
    }
}
