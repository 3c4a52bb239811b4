//! Parses a script of JSON lines into [`Edit`]s, and applies them.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::components::{fill_omitted_fields, parse_built_in, parse_kind};
use super::copy_budget::CopyBudget;
use super::game_components::{GameTypes, is_game_type};
use super::layers::{self, AddLayer, Stroke};
use super::lock_reach::LockReach;
use super::names::find_uuid;
use super::organizing::{FolderName, Pending};
use super::prefabs::scatter_to_settle;
use crate::authoring::arrange::check_locks;
use crate::authoring::prefab::{Library, Placement, unpack};
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::{Cursor, Json, SyntaxError, Token, decode};
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::format::text::{closest_match, quoted};
use crate::level::component::{Component, ComponentKind, GameData};
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, FolderEdit, Transaction, check_member};
use crate::level::entity::Entity;
use crate::level::scene::{KnownPoses, Scene, WorldId};

/// Makes an optional key required. "None" must be written as `null`, so that a forgotten key is an error and not an
/// edit.
fn required<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Option<T>, D::Error> {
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
    PlacePrefab {
        prefab: String,
        name: Option<String>,
        parent: Option<String>,
        #[serde(default)]
        translation: [f64; 3],
    },
    UnpackPrefab {
        entity: String,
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
    AddLayer(AddLayer),
    MoveLayer {
        entity: String,
        layer: Value,
        index: usize,
    },
    RemoveLayer {
        entity: String,
        layer: Value,
    },
    Paint(Stroke),
    SetStartupCamera {
        #[serde(deserialize_with = "required")]
        entity: Option<String>,
    },
    RenameLevel {
        name: String,
    },
    SetLocked {
        entity: String,
        locked: bool,
    },
    SetFolder {
        entity: String,
        #[serde(deserialize_with = "required")]
        folder: Option<FolderName>,
    },
    CreateFolder {
        name: String,
        parent: Option<FolderName>,
    },
    RenameFolder {
        folder: FolderName,
        name: String,
    },
    MoveFolder {
        folder: FolderName,
        #[serde(deserialize_with = "required")]
        parent: Option<FolderName>,
    },
    DeleteFolder {
        folder: FolderName,
    },
}

impl Line {
    /// Whether it does the same before and after the lines that are [`Pending`].
    fn passes_pending(&self) -> bool {
        use Line::*;
        matches!(
            self,
            SetLocked { .. } | SetFolder { .. } | CreateFolder { .. } | Create { parent: None, .. } | Rename { .. }
        )
    }
}

/// Applies each line in turn to a copy of `level`. Returns the result, and the entities that were created.
pub fn apply_script(
    level: &LevelDocument,
    path: &Path,
    types: &GameTypes,
    input: &[u8],
) -> Result<(LevelDocument, Vec<EntityUuid>), Problems> {
    let text = decode(input).map_err(|(_, cause)| Problem::error(cause))?;
    let mut script = Script {
        scene: level.share(WorldId::NONE),
        path,
        library: None,
        types,
        budget: CopyBudget::default(),
        pending: Pending::default(),
        locks: LockReach::of(level),
        poses: KnownPoses::default(),
        created: Vec::new(),
    };
    script.run(&mut Cursor::new(&text), text.len()).map_err(|error| {
        let mut findings = ProblemCollector::default();
        findings.add(error.at, Problem::error(error.message).with_help("no edit was made"));
        findings.locate(&text)
    })?;
    let was_root = |uuid| level.entity(uuid).is_none_or(|entity| entity.parent().is_none());
    let edited = LevelDocument::of(&script.scene).tidied(was_root);
    // As in the editor, only a change to the instances drops a revision that the file had and did not use.
    let [old, new] = [level, &edited].map(|it| (&it.header().prefabs, it.header().prefabs.used_in(&[it])));
    Ok((if old == new { edited } else { edited.without_unused_revisions() }, script.created))
}

pub(super) struct Script<'a> {
    /// Not a `SceneWorld`, which would record each line for undo and update world poses after every one.
    pub scene: Scene,
    pub path: &'a Path,
    /// Made when a prefab is first placed, so that other edits need no project.
    pub library: Option<Library>,
    types: &'a GameTypes<'a>,
    pub budget: CopyBudget,
    pending: Pending,
    locks: LockReach,
    poses: KnownPoses,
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
        self.apply_pending().map_err(|message| SyntaxError { at: end, message: message.into() })
    }

    fn next_edit(&mut self, cursor: &mut Cursor) -> Result<(), SyntaxError> {
        // Our own reader goes first: it refuses a duplicate key, and says exactly where the syntax is wrong.
        let at = cursor.position();
        let text = Json::read(cursor)?.to_text();
        let line = serde_json::from_str::<Value>(&text).and_then(Line::deserialize).map_err(|error| error.to_string());
        line.and_then(|line| self.apply_line(line)).map_err(|message| SyntaxError { at, message: message.into() })
    }

    fn apply_line(&mut self, line: Line) -> Result<(), String> {
        if !line.passes_pending() {
            self.apply_pending()?;
        }
        let find = |name: &str| find_uuid(&self.scene, name);
        let find_if_any = |name: Option<String>| name.as_deref().map(find).transpose();
        let mut copy_name = None;
        let edit = match line {
            Line::Create { name, uuid, parent, components } => {
                let mut entity = Entity { parent: find_if_any(parent)?, ..Entity::new(name) };
                if let Some(uuid) = uuid {
                    entity.uuid = uuid.parse().map_err(|cause| format!("{} is not valid: {cause}", quoted(&uuid)))?;
                }
                let components = components.iter().map(|it| self.parse_component(it)).collect::<Result<Vec<_>, _>>()?;
                // A new entity has a default Transform, which the script's own replaces.
                if components.iter().any(|component| component.kind() == ComponentKind::Transform) {
                    entity.components.clear();
                }
                entity.components.extend(components);
                Edit::Create(entity)
            }
            Line::PlacePrefab { prefab, name, parent, translation } => {
                let placement = Placement { name, offset: translation.into(), parent: find_if_any(parent)? };
                return self.place_prefab(&prefab, placement);
            }
            Line::UnpackPrefab { entity } => {
                let root = self.scene.entity(find(&entity)?).filter(|it| it.has(ComponentKind::PrefabInstance));
                let root = root.ok_or_else(|| format!("{} is not the root of a prefab's instance", quoted(&entity)))?;
                return self.apply_all(unpack(root)).map(drop);
            }
            Line::Delete { entity } => Edit::Delete(find(&entity)?),
            Line::Duplicate { entity, name } => {
                copy_name = name;
                Edit::Duplicate(find(&entity)?)
            }
            Line::Rename { entity, name } => Edit::Rename(find(&entity)?, name),
            Line::Reparent { entity, parent } => Edit::Reparent(find(&entity)?, find_if_any(parent)?),
            Line::AddComponent { entity, component } => {
                Edit::AddComponent(find(&entity)?, self.parse_component(&component)?)
            }
            Line::RemoveComponent { entity, component } if is_game_type(&component) => {
                let entity = find(&entity)?;
                self.game_data(entity, &component)?;
                Edit::RemoveGameComponent(entity, component)
            }
            Line::RemoveComponent { entity, component } => {
                Edit::RemoveComponent(find(&entity)?, parse_kind(&component)?)
            }
            Line::SetField { entity, component, field, value } if is_game_type(&component) => {
                let entity = find(&entity)?;
                let changed = self.types.with_field(&self.game_data(entity, &component)?, &field, &value, &find)?;
                Edit::SetComponent(entity, changed.into())
            }
            Line::SetField { entity, component, field, value } => {
                let entity = find(&entity)?;
                let component = parse_kind(&component)?;
                let record = self.scene.entity(entity).and_then(|entity| entity.fields(component));
                let value = record.map_or(value.clone(), |record| fill_omitted_fields(record, &field, &value));
                Edit::SetField { entity, component, field, value }
            }
            Line::AddLayer(line) => layers::add_layer(&self.scene, find(&line.entity)?, &line)?,
            Line::MoveLayer { entity, layer, index } => {
                layers::move_layer(&self.scene, find(&entity)?, &layer, Some(index))?
            }
            Line::RemoveLayer { entity, layer } => layers::move_layer(&self.scene, find(&entity)?, &layer, None)?,
            Line::Paint(stroke) => layers::paint(&self.scene, find(&stroke.entity)?, &stroke)?,
            Line::SetStartupCamera { entity } => Edit::SetStartupCamera(find_if_any(entity)?),
            Line::RenameLevel { name } => Edit::RenameLevel(name),
            Line::SetLocked { entity, locked } => {
                let entity = find(&entity)?;
                let earlier = self.pending.set_locked(entity, locked);
                return self.apply_all(earlier).map(drop);
            }
            Line::SetFolder { entity, folder } => {
                let entity = find(&entity)?;
                let folder = FolderName::find_place(folder, &self.scene)?;
                check_member(&self.scene, entity, folder).map_err(|error| error.to_string())?;
                self.pending.places.push((entity, folder));
                return Ok(());
            }
            Line::CreateFolder { name, parent } => {
                Edit::Folders(FolderEdit::Create { name, parent: FolderName::find_place(parent, &self.scene)? })
            }
            Line::RenameFolder { folder, name } => Edit::Folders(FolderEdit::Rename(folder.find(&self.scene)?, name)),
            Line::MoveFolder { folder, parent } => {
                let parent = FolderName::find_place(parent, &self.scene)?;
                Edit::Folders(FolderEdit::Move { folder: folder.find(&self.scene)?, parent })
            }
            Line::DeleteFolder { folder } => Edit::Folders(FolderEdit::Delete(folder.find(&self.scene)?)),
        };
        let scatter = scatter_to_settle(&edit);
        let created = self.apply_edit(edit)?;
        if let Some(scatter) = scatter {
            self.store_layer_id(scatter)?;
            self.store_scattered_prefab(scatter)?;
        }
        if let Some(copy) = created
            && let Some(name) = copy_name
        {
            self.apply_edit(Edit::Rename(copy, name))?;
        }
        Ok(())
    }

    /// `value` is a type's name, or an object with a `type`.
    fn parse_component(&self, value: &Value) -> Result<Component, String> {
        let name = value.as_str().or_else(|| value.get("type")?.as_str()).ok_or("a component needs a `type`")?;
        if is_game_type(name) {
            self.types.component(name, value, &|name| find_uuid(&self.scene, name)).map(Component::from)
        } else {
            parse_built_in(name, value)
        }
    }

    fn game_data(&self, uuid: EntityUuid, type_name: &str) -> Result<GameData, String> {
        let entity = self.scene.entity(uuid).ok_or_else(|| format!("no entity has the UUID {uuid}"))?;
        entity.game_data(type_name).ok_or_else(|| {
            let meant = closest_match(type_name, entity.type_names());
            let advice = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            format!("{} has no component of the type {}{advice}", quoted(entity.name()), quoted(type_name))
        })
    }

    /// Applies one edit. Returns the entity that the edit created, if any.
    fn apply_edit(&mut self, edit: Edit) -> Result<Option<EntityUuid>, String> {
        if let Edit::Duplicate(original) = &edit
            && let Some(root) = self.scene.entity(*original)
        {
            self.budget.spend(&self.scene, root.subtree())?;
        }
        let created = self.apply_all(vec![edit])?.pop();
        if let Some(uuid) = created {
            self.note_created(uuid);
        }
        Ok(created)
    }

    fn apply_pending(&mut self) -> Result<(), String> {
        let edits = self.pending.take();
        self.apply_all(edits).map(drop)
    }

    /// Returns the entities that were created.
    pub fn apply_all(&mut self, edits: Vec<Edit>) -> Result<Vec<EntityUuid>, String> {
        if !self.scene.locks().is_empty() && edits.iter().any(|edit| self.locks.covers(edit)) {
            // Or each trial would update the poses for every earlier line.
            self.scene.update_poses();
            check_locks(&self.scene, &edits).map_err(|error| format!("{error}; `set_locked` unlocks an entity"))?;
        }
        let placed: Vec<EntityUuid> = edits.iter().flat_map(LockReach::placed_by).copied().collect();
        let transaction = Transaction::new(&mut self.scene).in_series(&mut self.poses);
        let (_, created) = transaction.apply_all(edits).map_err(|error| error.to_string())?;
        self.locks.note(&self.scene, placed.into_iter().chain(created.iter().copied()));
        Ok(created)
    }

    pub fn note_created(&mut self, root: EntityUuid) {
        self.created.push(root);
    }
}
