//! All of a project's actions, and their text in the bindings file.

use foldhash::HashMap;

use super::action::InputAction;
use super::defaults::default_actions;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, FieldErrors, Rules, Tag, UnknownKey, UnknownKeys, check_record};
use crate::format::json::Layout;
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::limits;

/// Every action of a project: the default ones first, with the project's bindings if it has its own, and then those
/// that it adds.
#[derive(Clone, Debug, PartialEq)]
pub struct InputMap {
    /// The actions, in that order.
    pub actions: Vec<InputAction>,
    unknown: Vec<UnknownKey>,
}

record! {
    /// A project's actions and bindings.
    struct InputFile {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// The actions that the project adds, and the default actions whose bindings it replaces.
        actions: Vec<InputAction> = Vec::new(), optional();
    }
}

impl Rules for InputFile {
    fn check(&self, errors: &mut FieldErrors) {
        if self.actions.len() > limits::INPUT_ACTIONS {
            errors.add("actions", format!("may list at most {} actions", limits::INPUT_ACTIONS));
            return;
        }
        // Names that differ only in case are surely meant for one action, and a game would ask for only one of them.
        let replaced = |built_in: &&InputAction| self.actions.iter().any(|action| action.name == built_in.name);
        let kept = default_actions().iter().filter(|built_in| !replaced(built_in));
        let mut seen: HashMap<String, &str> = kept.map(|it| (it.name.to_lowercase(), it.name.as_str())).collect();
        for InputAction { name, .. } in &self.actions {
            match seen.insert(name.to_lowercase(), name) {
                Some(other) if other == name => errors.add("actions", format!("lists {} twice", quoted(name))),
                Some(other) => {
                    let (name, other) = (quoted(name), quoted(other));
                    errors.add("actions", format!("lists {name}, which differs from {other} only in letter case"))
                }
                None => continue,
            };
        }
    }
}

impl Default for InputMap {
    fn default() -> Self {
        Self { actions: default_actions().to_vec(), unknown: Vec::new() }
    }
}

impl InputMap {
    const FORMAT: Format = Format {
        noun: "bindings file",
        tags: &[Tag::Text("schema", "jarvig.input")],
        versions: Versions::Own(1),
        layout: Layout::Lines,
    };

    /// The action of this name.
    pub fn get(&self, name: &str) -> Option<&InputAction> {
        self.actions.iter().find(|action| action.name == name)
    }

    /// Adds an action, or replaces the one of its name.
    pub fn insert(&mut self, action: InputAction) {
        match self.actions.iter_mut().find(|existing| existing.name == action.name) {
            Some(existing) => *existing = action,
            None => self.actions.push(action),
        }
    }

    /// Parses a bindings file, and returns the map with the file's warnings.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        let ((file, unknown), warnings) = Self::FORMAT.read_record::<InputFile>(bytes)?;
        // Unknown keys move into their action or binding, to stay with it when others are added or removed.
        let mut map = Self { unknown: unknown.at("").to_vec(), ..Self::default() };
        for (index, mut action) in file.actions.into_iter().enumerate() {
            action.unknown = unknown.at(&format!("actions.{index}")).to_vec();
            for (position, binding) in action.bindings.iter_mut().enumerate() {
                binding.unknown = unknown.at(&format!("actions.{index}.bindings.{position}")).to_vec();
            }
            map.insert(action);
        }
        Ok((map, warnings))
    }

    /// The file's content, which leaves out the default actions that are unchanged. It fails with the first rule that
    /// the map breaks.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FieldError> {
        let differs = |action: &&InputAction| action.built_in() != Some(action);
        let file = InputFile { actions: self.actions.iter().filter(differs).cloned().collect(), ..Default::default() };
        if let Some(error) = check_record(&file).into_iter().next() {
            return Err(error);
        }
        let mut unknown = UnknownKeys::default();
        unknown.insert(String::new(), self.unknown.clone());
        for (index, action) in file.actions.iter().enumerate() {
            unknown.insert(format!("actions.{index}"), action.unknown.clone());
            for (position, binding) in action.bindings.iter().enumerate() {
                unknown.insert(format!("actions.{index}.bindings.{position}"), binding.unknown.clone());
            }
        }
        Ok(Self::FORMAT.write_record(&file, &unknown))
    }
}
