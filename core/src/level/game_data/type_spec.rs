//! The description of one type of game component.

use super::GameData;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldError, FieldErrors, Rules, check_record};
use crate::format::json::Json;
use crate::format::text::{is_control_or_bidi, quoted};
use crate::format::values::{FieldSpec, Leaf, ValueRef, ValueType, check_default_size, report_repeat};
use crate::limits;

/// The keys that every component's object has before its fields.
pub(super) const TAG_KEYS: [&str; 2] = ["type", "version"];

record! {
    /// A type of game component, as the types file holds it.
    pub struct TypeRecord {
        /// Its `type` in a level, with a dot, such as `coins.Door`.
        name: String = String::new();
        /// The Rust package that defines it. A designer's type has none.
        package: String = String::new(), optional(), may_be_empty();
        /// Its tooltip.
        doc: String = String::new(), optional(), may_be_empty();
        /// Its fields. A tag has none.
        fields: Vec<FieldSpec> = Vec::new(), optional();
    }
}

impl Rules for TypeRecord {
    fn check(&self, errors: &mut FieldErrors) {
        if let Err(message) = check_type_name(&self.name) {
            errors.add("name", message);
        }
        let keys = || self.fields.iter().flat_map(FieldSpec::keys);
        report_repeat("fields", keys(), errors);
        if let Some(key) = keys().find(|key| TAG_KEYS.contains(&key.as_str())) {
            errors.add("fields", format!("cannot have the key `{key}`, which every component has already"));
        }
        if let Err(message) = check_default_size(&self.fields) {
            errors.add("fields", message);
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "package" => self.package.is_empty(),
            "doc" => self.doc.is_empty(),
            _ => self.fields.is_empty(),
        }
    }
}

/// The error is the rest of a sentence about the name.
pub(super) fn check_type_name(name: &str) -> Result<(), String> {
    if name.len() > limits::TYPE_NAME_BYTES {
        Err(format!("is longer than the limit of {} bytes", limits::TYPE_NAME_BYTES))
    } else if !name.contains('.') || name.split('.').any(str::is_empty) || name.contains(is_control_or_bidi) {
        Err(format!("must be words joined by dots, such as \"coins.Door\", not {}", quoted(name)))
    } else {
        Ok(())
    }
}

/// A type of game component.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeSpec {
    /// The Rust package that defines it. It is empty for a designer's type.
    pub package: String,
    /// The component as a struct. Its key is the type's name.
    pub root: FieldSpec,
}

impl TypeSpec {
    /// A description that has not been [checked](Self::errors).
    pub fn new(name: &str, package: &str, doc: &str, fields: Vec<FieldSpec>) -> Self {
        let root =
            FieldSpec { key: name.to_owned(), doc: doc.to_owned(), leaf: Leaf::Struct, fields, ..FieldSpec::default() };
        Self { package: package.to_owned(), root }
    }

    /// Its `type` in a level.
    pub fn name(&self) -> &str {
        &self.root.key
    }

    /// The type of the object that holds its fields.
    #[inline]
    pub fn value_type(&self) -> ValueType<'_> {
        self.root.value_type()
    }

    /// The rules that the description itself breaks. Each path starts with a field's key.
    pub fn errors(&self) -> Vec<FieldError> {
        let mut errors = check_record(&self.to_record());
        for error in &mut errors {
            error.path = named_path(&self.root.fields, &error.path);
        }
        errors
    }

    /// A new component, with every field at its default.
    pub fn default_component(&self) -> GameData {
        GameData::stored(self.name(), self.value_type().blank())
    }

    /// `component` with one part set, such as `loot.0.count`. It fails if the new part does not fit this type.
    pub fn with_field(&self, component: &GameData, path: &str, value: Json) -> Result<GameData, String> {
        let mut fields = component.json().clone();
        self.value_type().set(&mut fields, path, value)?;
        GameData::from_fields(self.name(), fields).map_err(|error| error.to_string())
    }

    /// The first rule that a Rust value of this type breaks.
    #[inline]
    pub(crate) fn first_error(&self, value: ValueRef) -> Option<FieldError> {
        let value_type = self.value_type();
        if value_type.allows(value) { None } else { value_type.first_error(&value_type.to_json(value)) }
    }

    pub(super) fn to_record(&self) -> TypeRecord {
        let FieldSpec { key: name, doc, fields, .. } = self.root.clone();
        TypeRecord { name, package: self.package.clone(), doc, fields }
    }
}

/// Turns `fields.1.default` into `speed.default`.
fn named_path(fields: &[FieldSpec], path: &str) -> String {
    let inside = || {
        let (index, rest) = path.strip_prefix("fields.")?.split_once('.')?;
        let field = fields.get(index.parse::<usize>().ok()?)?;
        Some(format!("{}.{}", field.key, named_path(&field.fields, rest)))
    };
    inside().unwrap_or_else(|| path.to_owned())
}
