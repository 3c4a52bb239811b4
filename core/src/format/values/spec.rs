//! The description of a field: its key, type, range, default and tooltip.

use foldhash::HashSet;

use super::{GameValue, Leaf, ValueType, check_default_size};
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{FieldErrors, Rules, UnknownKey};
use crate::format::json::Json;
use crate::format::text::quoted;
use crate::limits;

choice! {
    /// What a field's values are held in.
    pub enum Container {
        /// Any number of them.
        List = "list",
        /// One, or `null`.
        Option = "option",
    }
}

record! {
    /// One field of a game component, or of a struct inside one.
    pub struct FieldSpec {
        /// Its key in a level.
        key: String = String::new();
        /// Its tooltip.
        doc: String = String::new(), optional(), may_be_empty();
        /// Its earlier keys, which are still read.
        aliases: Vec<String> = Vec::new(), optional();
        /// The lists and options around its type, outermost first.
        containers: Vec<Container> = Vec::new(), optional();
        /// Its type.
        leaf: Leaf = Leaf::Flag, key("type");
        /// What is shown after its numbers.
        unit: String = String::new(), optional(), may_be_empty();
        /// The least of its numbers.
        min: f64 = f64::MIN, optional();
        /// The greatest of its numbers.
        max: f64 = f64::MAX, optional();
        /// The names that a choice can have.
        choices: Vec<ChoiceSpec> = Vec::new(), optional();
        /// The extensions that an asset's file can have. With none, it can be any file.
        extensions: Vec<String> = Vec::new(), optional();
        /// A struct's fields.
        fields: Vec<FieldSpec> = Vec::new(), optional();
        /// Its value where a level gives none. With `null`, that is zero, empty or the first choice.
        default: Json = Json::Null, optional();
    }
    private {
        unknown: Vec<UnknownKey>,
    }
}

record! {
    /// One of the names that a choice can have.
    pub struct ChoiceSpec {
        /// The name, as a level holds it.
        name: String = String::new();
        /// Its tooltip.
        doc: String = String::new(), optional(), may_be_empty();
        /// Its earlier names, which are still read.
        aliases: Vec<String> = Vec::new(), optional();
    }
    private {
        unknown: Vec<UnknownKey>,
    }
}

impl Rules for ChoiceSpec {
    fn omits(&self, key: &str) -> bool {
        if key == "doc" { self.doc.is_empty() } else { self.aliases.is_empty() }
    }
}

impl Rules for FieldSpec {
    fn check(&self, errors: &mut FieldErrors) {
        let is_key = |key: &String| !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
        if let Some(key) = self.keys().find(|key| !is_key(key)) {
            errors.add("key", format!("must be made of letters, digits, `_` and `-`, unlike {}", quoted(key)));
        }
        if self.value_type().range().is_empty() {
            errors.add("min", "leaves no number that both `max` and the type allow");
        }
        if self.leaf == Leaf::Choice && self.choices.is_empty() {
            errors.add("choices", "must list at least one name");
        }
        report_repeat("choices", self.choices.iter().flat_map(ChoiceSpec::names), errors);
        report_repeat("fields", self.fields.iter().flat_map(Self::keys), errors);
        let is_nullable_inside = self.containers.last() == Some(&Container::Option) && self.leaf == Leaf::Entity;
        if is_nullable_inside || self.containers.windows(2).any(|pair| pair == [Container::Option; 2]) {
            errors.add("containers", "has an option around something that can be `null` already");
        }
        if self.depth() >= limits::TYPE_DEPTH as usize {
            errors.add("type", format!("is nested deeper than the limit of {}", limits::TYPE_DEPTH));
        }
        if let Err(message) = check_default_size(std::slice::from_ref(self)) {
            errors.add("default", message);
        }
        if errors.0.is_empty()
            && self.default != Json::Null
            && let Some(error) = self.value_type().first_error(&self.default)
        {
            let path = if error.path.is_empty() { "default".to_owned() } else { format!("default.{}", error.path) };
            errors.add(&path, error.message).help = error.help;
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "doc" => self.doc.is_empty(),
            "aliases" => self.aliases.is_empty(),
            "containers" => self.containers.is_empty(),
            "unit" => self.unit.is_empty(),
            "min" => self.min == f64::MIN,
            "max" => self.max == f64::MAX,
            "choices" => self.choices.is_empty(),
            "extensions" => self.extensions.is_empty(),
            "fields" => self.fields.is_empty(),
            _ => self.default == Json::Null,
        }
    }
}

/// Adds an error if a name comes twice.
pub fn report_repeat<'a>(key: &str, mut names: impl Iterator<Item = &'a String>, errors: &mut FieldErrors) {
    let mut seen = HashSet::default();
    if let Some(name) = names.find(|&name| !seen.insert(name)) {
        errors.add(key, format!("has the name {} more than once", quoted(name)));
    }
}

impl ChoiceSpec {
    /// Its name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}

impl FieldSpec {
    /// The description of a Rust type, with no key.
    pub fn of<T: GameValue>() -> Self {
        let mut spec = Self { leaf: T::LEAF, ..Self::default() };
        T::describe(&mut spec);
        spec
    }

    /// Adds a field to a struct's description.
    pub fn add_field<T: GameValue>(&mut self, key: &str, doc: &str, default: &T) -> &mut Self {
        let spec = Self::of::<T>();
        let default = spec.value_type().to_json(default.view());
        self.fields.push_mut(Self { key: key.to_owned(), doc: doc.to_owned(), default, ..spec })
    }

    /// Adds a name to an enum's description.
    pub fn add_choice(&mut self, name: &str, doc: &str, aliases: &[&str]) {
        let aliases = aliases.iter().map(|&alias| alias.to_owned()).collect();
        self.choices.push(ChoiceSpec { name: name.to_owned(), doc: doc.to_owned(), aliases, unknown: Vec::new() });
    }

    /// Its key, then its aliases.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        [&self.key].into_iter().chain(&self.aliases)
    }

    /// The type of its whole value.
    pub fn value_type(&self) -> ValueType<'_> {
        ValueType { field: self, containers: &self.containers }
    }

    /// The index of the choice that has this name or alias.
    pub fn choice_named(&self, name: &str) -> Option<usize> {
        self.choices.iter().position(|choice| choice.names().any(|known| known == name))
    }

    fn depth(&self) -> usize {
        let inside = self.fields.iter().map(Self::depth).max().unwrap_or(0);
        self.containers.len() + usize::from(self.leaf == Leaf::Struct) + inside
    }
}
