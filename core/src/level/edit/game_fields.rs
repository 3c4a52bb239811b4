//! Making and changing a game's component by the names of its fields.

use serde_json::Value;

use super::EditError;
use crate::format::json::Json;
use crate::format::text::quoted;
use crate::level::component::GameData;

impl GameData {
    /// A component with no fields yet. Its type is words joined by dots, such as `coins.Door`.
    pub fn new(type_name: &str) -> Result<Self, EditError> {
        Self::from_fields(type_name, Json::Object(Vec::new())).map_err(EditError::invalid)
    }

    /// Returns the component with a value at a key, or at a dotted path such as `loot.0.count`. The value is spelled as
    /// in the level, and is not checked against the type's description.
    pub fn with_field(&self, path: &str, value: impl Into<Value>) -> Result<Self, EditError> {
        let changed = Json::from_value(&value.into()).and_then(|value| self.with_json(path, value));
        changed
            .map_err(|cause| EditError::invalid(format!("cannot set {} {}: {cause}", self.type_name(), quoted(path))))
    }
}
