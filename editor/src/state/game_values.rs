//! Naming one value in a game's component, and changing it. Core checks the change, where the type is described.

use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::{TypeSpec, json_at};
use jarvig_core::internal::json::Json;

/// One value in the components of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct GameField {
    pub type_name: String,
    pub place: ValuePlace,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// Where a value is in its component. The default is the whole component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValuePlace {
    /// The dotted path of the innermost part that the type describes.
    described: String,
    /// The way on from there. It is no dotted path, because an unknown key can hold dots.
    unknown: Vec<Step>,
}

/// Gives a value's replacement, or `None` to leave it alone.
pub type NewValue<'a> = &'a dyn Fn(&Json) -> Option<Json>;

impl std::fmt::Display for Step {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Key(key) => key.fmt(out),
            Self::Index(index) => index.fmt(out),
        }
    }
}

impl ValuePlace {
    pub fn inside(&self, step: Step, is_described: bool) -> Self {
        let mut inner = self.clone();
        if !is_described {
            inner.unknown.push(step);
        } else if inner.described.is_empty() {
            inner.described = step.to_string();
        } else {
            inner.described = format!("{}.{step}", self.described);
        }
        inner
    }

    /// The place as the user reads it: `loot.0.count`.
    pub fn path(&self) -> String {
        let described = Some(self.described.clone()).filter(|path| !path.is_empty());
        described.into_iter().chain(self.unknown.iter().map(Step::to_string)).collect::<Vec<_>>().join(".")
    }

    /// `data` with a new value here. `None` if it has no such place, or if nothing would change.
    pub fn changed(&self, spec: Option<&TypeSpec>, data: &GameData, new: NewValue) -> Result<Option<GameData>, String> {
        let spec = spec.filter(|_| !self.described.is_empty());
        let part = match spec {
            Some(spec) => json_at(&spec.value_type().completed(data.json()), &self.described).cloned(),
            None => self.described.is_empty().then(|| data.json().clone()),
        };
        let Some(mut part) = part else { return Ok(None) };
        let Some(value) = self.unknown.iter().try_fold(&mut part, member_mut) else { return Ok(None) };
        let Some(replacement) = new(value).filter(|replacement| replacement != value) else { return Ok(None) };
        *value = replacement;
        let changed = match spec {
            Some(spec) => spec.with_field(data, &self.described, part),
            None => GameData::from_fields(data.type_name(), part).map_err(|error| error.to_string()),
        };
        changed.map(Some)
    }
}

fn member_mut<'j>(value: &'j mut Json, step: &Step) -> Option<&'j mut Json> {
    match (value, step) {
        (Json::Object(members), Step::Key(key)) => members.iter_mut().find(|(own, _)| own == key).map(|(_, it)| it),
        (Json::Array(items), Step::Index(index)) => items.get_mut(*index),
        _ => None,
    }
}
