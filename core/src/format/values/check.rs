//! Validating a game's value against its description.

use foldhash::HashSet;

use super::value_type::Members;
use super::{EntityLink, FieldSpec, Leaf, Shape, ValueRef, ValueType};
use crate::format::fields::FieldError;
use crate::format::json::Json;
use crate::format::relative_path;
use crate::format::text::{closest_match, quoted, suggest, truncated};

/// One value's first few errors are enough, and finding each in the file takes a pass over the value.
const MAX_LISTED: usize = 20;

/// What checking a value found. Each path is dotted, and starts inside the value.
#[derive(Default)]
pub struct ValueReport {
    /// The parts that break their description.
    pub errors: Vec<FieldError>,
    /// The keys that are kept but not read. One that several items of a list have is listed once.
    pub unused_keys: Vec<FieldError>,
    /// The path of each asset field that names a file, with that name.
    pub assets: Vec<(String, String)>,
    path: Vec<String>,
    /// The unused keys that need no listing, [`without_indices`]. With `None`, none does.
    listed_keys: Option<HashSet<String>>,
}

impl ValueReport {
    fn here(&self, message: impl Into<String>, help: Option<String>) -> FieldError {
        FieldError { path: self.path.join("."), message: message.into(), help }
    }

    fn error(&mut self, message: impl Into<String>, help: Option<String>) {
        if self.errors.len() < MAX_LISTED {
            self.errors.push(self.here(message, help));
        }
    }

    fn wrong_kind(&mut self, wanted: &str, found: &Json) {
        self.error(format!("must be {wanted}, not {}", truncated(&found.to_text(), 40)), None);
    }

    fn unused_key(&mut self, help: impl FnOnce() -> Option<String>) {
        let Some(listed) = &mut self.listed_keys else { return };
        if listed.insert(without_indices(&self.path.join("."))) && self.unused_keys.len() < MAX_LISTED {
            self.unused_keys.push(self.here("is kept, and has no effect", help()));
        }
    }

    fn inside(&mut self, step: impl ToString, check: impl FnOnce(&mut Self)) {
        self.path.push(step.to_string());
        check(self);
        self.path.pop();
    }
}

impl ValueType<'_> {
    /// Checks a value as a file holds it.
    pub fn check(self, value: &Json) -> ValueReport {
        self.check_once(value, &mut HashSet::default())
    }

    /// Like [`check`](Self::check), but skips the unused keys that are in `listed_keys`, and adds the others.
    /// A suggestion compares a key with every field, which is too slow to repeat for each entity of a level.
    pub(crate) fn check_once(self, value: &Json, listed_keys: &mut HashSet<String>) -> ValueReport {
        let mut report = ValueReport { listed_keys: Some(std::mem::take(listed_keys)), ..ValueReport::default() };
        self.check_json(value, &mut report);
        *listed_keys = report.listed_keys.take().unwrap_or_default();
        report
    }

    /// The first few parts of the value that break this type.
    pub(crate) fn errors(self, value: &Json) -> Vec<FieldError> {
        let mut report = ValueReport::default();
        self.check_json(value, &mut report);
        report.errors
    }

    /// The first part of the value that breaks this type.
    pub fn first_error(self, value: &Json) -> Option<FieldError> {
        self.errors(value).into_iter().next()
    }

    /// Whether a Rust value of this type is valid. It allocates nothing. To learn why one is not, check its JSON.
    pub fn allows(self, value: ValueRef) -> bool {
        match value {
            ValueRef::Flag(_) | ValueRef::Choice(_) | ValueRef::Entity(_) => true,
            ValueRef::Integer(number) => self.allows_number(number as f64),
            ValueRef::F32(number) => self.allows_number(number.into()),
            ValueRef::F64(number) => self.allows_number(number),
            ValueRef::F32s(numbers) => numbers.iter().all(|&number| self.allows_number(number.into())),
            ValueRef::F64s(numbers) => numbers.iter().all(|&number| self.allows_number(number)),
            ValueRef::Text(text) => self.field.leaf != Leaf::Asset || self.asset_error(text).is_none(),
            ValueRef::Option(items) | ValueRef::List(items) => {
                (0..items.count()).all(|index| self.inner().allows(items.part(index)))
            }
            ValueRef::Struct(parts) => {
                self.field.fields.iter().enumerate().all(|(index, field)| field.value_type().allows(parts.part(index)))
            }
        }
    }

    fn allows_number(self, number: f64) -> bool {
        let FieldSpec { min, max, leaf, .. } = *self.field;
        if leaf.is_double() || leaf.integer_bounds().is_some() {
            return number.is_finite() && (min..=max).contains(&number);
        }
        // The `f32` nearest to a bound of 0.1 is a little more than that, and must still be valid.
        let number = number as f32;
        number.is_finite() && (min as f32..=max as f32).contains(&number)
    }

    fn asset_error(self, path: &str) -> Option<String> {
        let extensions = &self.field.extensions;
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        if let Err(cause) = relative_path::check(path) {
            Some(cause.to_owned())
        } else if path.is_empty()
            || extensions.is_empty()
            || extensions.iter().any(|it| it.eq_ignore_ascii_case(ending))
        {
            None
        } else {
            Some(format!("must name a .{} file, not {}", truncated(&extensions.join(" or ."), 80), quoted(path)))
        }
    }

    fn check_json(self, value: &Json, report: &mut ValueReport) {
        match (self.shape(), value) {
            (Shape::Option(_), Json::Null) => {}
            (Shape::Option(inner), _) => inner.check_json(value, report),
            (Shape::List(inner), Json::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    report.inside(index, |report| inner.check_json(item, report));
                }
            }
            (Shape::List(_), _) => report.wrong_kind("an array", value),
            (Shape::Struct(fields), Json::Object(_)) => check_members(fields, value, report),
            (Shape::Struct(_), _) => report.wrong_kind("an object", value),
            (Shape::Leaf(leaf), _) => self.check_leaf(leaf, value, report),
        }
    }

    fn check_leaf(self, leaf: Leaf, value: &Json, report: &mut ValueReport) {
        match (leaf, value) {
            (Leaf::Flag, Json::Bool(_)) | (Leaf::Text, Json::String(_)) => {}
            (Leaf::Flag, _) => report.wrong_kind("true or false", value),
            (Leaf::Asset, Json::String(path)) => match self.asset_error(path) {
                Some(message) => report.error(message, None),
                None if path.is_empty() => {}
                None => report.assets.push((report.path.join("."), path.clone())),
            },
            (Leaf::Choice, Json::String(name)) => {
                if self.field.choice_named(name).is_none() && report.errors.len() < MAX_LISTED {
                    let names: Vec<&str> = self.field.choices.iter().map(|choice| choice.name.as_str()).collect();
                    report.error(format!("cannot be {}", quoted(name)), Some(truncated(&suggest(name, &names), 400)));
                }
            }
            (Leaf::Text | Leaf::Asset | Leaf::Choice, _) => report.wrong_kind("a string", value),
            (Leaf::Entity, _) => {
                if EntityLink::from_json(value).is_none() {
                    report.wrong_kind(r#"null or {"$entity": "UUID"}"#, value);
                }
            }
            _ => match leaf.length() {
                None => self.check_number(value, report),
                Some(length) if value.items().len() == length => {
                    for (index, item) in value.items().iter().enumerate() {
                        report.inside(index, |report| self.check_number(item, report));
                    }
                }
                Some(length) => report.wrong_kind(&format!("an array of {length} numbers"), value),
            },
        }
    }

    fn check_number(self, value: &Json, report: &mut ValueReport) {
        let FieldSpec { min, max, leaf, .. } = *self.field;
        // An `f32` is parsed as one, as it will be when it is read. Going by way of `f64` would round it twice.
        let is_single = !leaf.is_double() && leaf.integer_bounds().is_none();
        let number = if is_single { value.number::<f32>().map(f64::from) } else { value.number::<f64>() };
        let Some(number) = number else { return report.wrong_kind("a number", value) };
        let wanted = match leaf.integer_bounds() {
            Some((least, most)) if !value.number().is_some_and(|it: i128| (least..=most).contains(&it)) => {
                format!("a whole number from {} to {}", least.max(min.ceil() as i128), most.min(max.floor() as i128))
            }
            _ if self.allows_number(number) => return,
            _ if !number.is_finite() => "a finite number that its type can hold".to_owned(),
            _ if max == f64::MAX => format!("at least {min}"),
            _ if min == f64::MIN => format!("at most {max}"),
            _ => format!("from {min} to {max}"),
        };
        report.wrong_kind(&wanted, value);
    }
}

/// What the same field of each item of a list has in common: `loot.count` for `loot.2.count`.
pub(super) fn without_indices(path: &str) -> String {
    let steps: Vec<&str> = path.split('.').filter(|step| step.parse::<usize>().is_err()).collect();
    steps.join(".")
}

fn check_members(fields: &[FieldSpec], object: &Json, report: &mut ValueReport) {
    let members = Members::of(object);
    let mut read = HashSet::default();
    for field in fields {
        // A type may have gained many fields since the level was saved.
        if read.len() == object.members().len() {
            return;
        }
        if let Some((key, value)) = members.find(field) {
            read.insert(key);
            report.inside(key, |report| field.value_type().check_json(value, report));
        }
    }
    for (key, _) in object.members().iter().filter(|(key, _)| !read.contains(key.as_str())) {
        let help = || match fields.iter().find(|field| field.aliases.contains(key)) {
            Some(field) => Some(format!("it is an earlier name of `{}`, which is given too", field.key)),
            None => closest_match(key, fields.iter().map(|field| field.key.as_str()))
                .map(|meant| format!("did you mean `{meant}`?")),
        };
        report.inside(key, |report| report.unused_key(help));
    }
}
