//! The keys that a game adds to its host's status.

use serde_json::{Map, Value};

use crate::format::text::{printable, quoted, truncated};
use crate::limits::{GAME_NAME_BYTES, GAME_NAMES, GAME_TEXT_BYTES};
use crate::world::RuntimeWorld;

impl RuntimeWorld {
    /// Shows a value in the server's status, and in the editor during Play, until it is set again or this world ends.
    ///
    /// A key or a value past the [limits](crate::limits::GAME_NAMES) is left out, with a warning in the log.
    ///
    /// ```
    /// let mut world = jarvig_core::LevelDocument::new("Yard").instantiate();
    /// world.set_status("coins", 3);
    /// assert_eq!(world.status()["coins"], 3);
    /// ```
    pub fn set_status(&mut self, key: impl AsRef<str>, value: impl Into<Value>) {
        let key = key.as_ref();
        let value = value.into();
        let status = &mut self.host.status;
        let cause = if is_too_long(&value) {
            // The key's earlier value would pass for the current one.
            status.shift_remove(key);
            format!("its value is longer than {GAME_TEXT_BYTES} bytes")
        } else if let Some(current) = status.get_mut(key) {
            *current = value;
            return;
        } else if key.is_empty() || key.len() > GAME_NAME_BYTES {
            format!("a key has 1 to {GAME_NAME_BYTES} bytes")
        } else if status.len() >= GAME_NAMES {
            format!("a world has at most {GAME_NAMES} keys")
        } else {
            status.insert(key.to_owned(), value);
            return;
        };
        self.host.warn(format_args!("the game's status key {} is left out: {cause}", quoted(key)));
    }

    /// The game's status keys, in the order in which they were first set.
    pub fn status(&self) -> &Map<String, Value> {
        &self.host.status
    }
}

fn is_too_long(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
        _ => value.to_string().len() > GAME_TEXT_BYTES,
    }
}

/// One status key as printable text, such as `coins: 3`. A long value is cut short.
pub fn status_text(key: &str, value: &Value) -> String {
    format!("{}: {}", printable(key), truncated(&value.to_string(), 120))
}
