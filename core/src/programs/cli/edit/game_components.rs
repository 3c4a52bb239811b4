//! Makes and changes a script's game components, against their descriptions where the project has them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::components::is_tag;
use crate::content::project::{component_types_for, unknown_type};
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::Json;
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::format::values::change_link_texts;
use crate::level::component::GameData;
use crate::level::game_data::{ComponentTypes, TypeSpec};

/// Finds an entity by its name or UUID.
pub type Find<'a> = &'a dyn Fn(&str) -> Result<EntityUuid, String>;

pub fn is_game_type(name: &str) -> bool {
    name.contains('.')
}

/// The descriptions for one level. They are read when a line first needs one, so a broken file stops no other edit.
pub struct GameTypes<'a> {
    level: &'a Path,
    types: OnceCell<Result<ComponentTypes, Problems>>,
    /// The types that were edited with no description.
    unknown: RefCell<BTreeSet<String>>,
}

impl<'a> GameTypes<'a> {
    pub fn for_level(level: &'a Path) -> Self {
        Self { level, types: OnceCell::new(), unknown: RefCell::default() }
    }

    /// `given` is the type's name, or an object as in a level file. Its `version` may be omitted.
    pub fn component(&self, name: &str, given: &Value, find: Find) -> Result<GameData, String> {
        let mut members = given.as_object().cloned().unwrap_or_default();
        members.retain(|key, value| !is_tag(key, value));
        let explain = |cause| format!("{}: {cause}", quoted(name));
        let mut fields = Json::from_value(&members.into()).map_err(explain)?;
        let spec = self.spec(name)?;
        if let Some(spec) = spec {
            spec.value_type().link_bare_names(&mut fields);
        }
        resolve_names(&mut fields, find).map_err(explain)?;
        if let Some(spec) = spec {
            fields = spec.value_type().accept(fields).map_err(explain)?;
        }
        GameData::from_fields(name, fields).map_err(|error| explain(error.to_string()))
    }

    /// The component with the part at a dotted path set.
    pub fn with_field(&self, data: &GameData, path: &str, value: &Value, find: Find) -> Result<GameData, String> {
        let spec = self.spec(data.type_name())?;
        let changed = Json::from_value(value).and_then(|mut value| {
            if let Some(spec) = spec {
                spec.value_type().at(path)?.link_bare_names(&mut value);
            }
            resolve_names(&mut value, find)?;
            match spec {
                Some(spec) => spec.with_field(data, path, value),
                None => data.with_json(path, value),
            }
        });
        changed.map_err(|cause| format!("cannot set {} {}: {cause}", data.type_name(), quoted(path)))
    }

    /// The errors of a types file that was needed and cannot be used.
    pub fn errors(&self) -> Problems {
        self.types.get().and_then(|types| types.as_ref().err()).cloned().unwrap_or_default()
    }

    /// One warning for each type that was edited with no description.
    pub fn warnings(&self) -> Problems {
        let Some(Ok(types)) = self.types.get() else { return Problems::default() };
        self.unknown.borrow().iter().enumerate().map(|(earlier, name)| unknown_type(name, types, earlier)).collect()
    }

    fn spec(&self, name: &str) -> Result<Option<&TypeSpec>, String> {
        let Ok(types) = self.types.get_or_init(|| component_types_for(self.level)) else {
            return Err(format!("{} cannot be edited until the project's types file is mended", quoted(name)));
        };
        let spec = types.get(name);
        if spec.is_none() {
            self.unknown.borrow_mut().insert(name.to_owned());
        }
        Ok(spec)
    }
}

/// Turns each `{"$entity": NAME}` into a link to that entity.
fn resolve_names(value: &mut Json, find: Find) -> Result<(), String> {
    change_link_texts(value, &mut |text| find(text).map(|uuid| *text = uuid.to_string()))
}
