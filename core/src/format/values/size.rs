//! Bounding how large a value becomes once its defaults are filled in.
//!
//! Each item of a list may leave out a list that has a default too, so a few lines can stand for billions of values.

use foldhash::HashMap;

use super::{ChoiceSpec, FieldSpec};
use crate::format::json::Json;
use crate::limits;

/// Text of this length takes as much memory as a value, and counts as one.
pub(super) const BYTES_PER_VALUE: usize = size_of::<Json>();

/// The sizes in one field's type, counted in values. They are upper bounds, found without filling anything in.
#[derive(Default)]
pub(super) struct Sizes<'a> {
    /// The field where it is left out, or a new item for it if that is larger.
    pub omitted: usize,
    /// What filling in can add to each of its innermost values: a struct's fields, or a choice's longest name.
    growth: usize,
    fields: Vec<Self>,
    index_by_key: HashMap<&'a str, usize>,
}

impl<'a> Sizes<'a> {
    pub fn of(spec: &'a FieldSpec) -> Self {
        let fields: Vec<Self> = spec.fields.iter().map(Self::of).collect();
        let longest_choice = spec.choices.iter().flat_map(ChoiceSpec::names).map(String::len).max().unwrap_or(0);
        let growth = total(fields.iter().map(|field| field.omitted)).saturating_add(longest_choice / BYTES_PER_VALUE);
        let mut index_by_key = HashMap::default();
        for (index, field) in spec.fields.iter().enumerate() {
            index_by_key.extend(field.keys().map(|key| (key.as_str(), index)));
        }
        let mut sizes = Self { omitted: 0, growth, fields, index_by_key };
        let value = sizes.completed(&spec.default).max(growth.saturating_add(1));
        sizes.omitted = value.saturating_add(spec.key.len() / BYTES_PER_VALUE);
        sizes
    }

    /// The size of `value` with all that it leaves out.
    pub fn completed(&self, value: &Json) -> usize {
        let member = |(key, member): &(String, Json)| {
            let size = match self.index_by_key.get(key.as_str()) {
                Some(&index) => self.fields[index].completed(member),
                None => Self::default().completed(member),
            };
            size.saturating_add(key.len() / BYTES_PER_VALUE)
        };
        let inside = match value {
            Json::Null | Json::Bool(_) => 0,
            Json::Number(text) => text.len() / BYTES_PER_VALUE,
            Json::String(text) => self.growth.saturating_add(text.len() / BYTES_PER_VALUE),
            Json::Array(items) => total(items.iter().map(|item| self.completed(item))),
            Json::Object(members) => self.growth.saturating_add(total(members.iter().map(member))),
        };
        inside.saturating_add(1)
    }
}

/// Why these fields' defaults are too large together, as the rest of a sentence.
pub fn check_default_size(fields: &[FieldSpec]) -> Result<(), String> {
    if total(fields.iter().map(|field| Sizes::of(field).omitted)) > limits::DEFAULT_VALUES {
        return Err(format!("would come to more than the limit of {} values once filled in", limits::DEFAULT_VALUES));
    }
    Ok(())
}

fn total(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.fold(0, usize::saturating_add)
}
