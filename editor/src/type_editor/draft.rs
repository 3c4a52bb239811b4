//! A type as it is being typed, which need not be valid, and the description that it makes.

use jarvig_core::internal::game_types::{ChoiceSpec, Container, FieldSpec, Leaf, TypeSpec};
use jarvig_core::internal::json::Json;
use jarvig_core::internal::text::quoted;

use super::words;
use crate::text::title;
use crate::widgets::evaluate;

#[derive(Clone, Default, PartialEq)]
pub struct TypeDraft {
    /// The description that this was made from. A new type has none.
    pub saved: Option<TypeSpec>,
    pub name: String,
    /// The name that the draft began with, which needs no respelling.
    known_as: Option<String>,
    pub doc: String,
    pub fields: Vec<FieldDraft>,
}

/// The name of a field or a choice. Levels keep their values when it changes, because the old one becomes an alias.
#[derive(Clone, Default, PartialEq)]
pub struct NameDraft {
    pub text: String,
    /// The aliases, with commas between them.
    pub earlier: String,
    saved: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct FieldDraft {
    /// It holds what needs no draft, and the keys that this editor does not know.
    pub spec: FieldSpec,
    pub name: NameDraft,
    pub min: String,
    pub max: String,
    pub extensions: String,
    pub choices: Vec<ChoiceDraft>,
    pub fields: Vec<FieldDraft>,
    pub is_open: IsOpen,
}

#[derive(Clone, Default, PartialEq)]
pub struct ChoiceDraft {
    pub spec: ChoiceSpec,
    pub name: NameDraft,
}

/// Whether a field's details are shown. That is not saved, so it makes no draft differ from another.
#[derive(Clone)]
pub struct IsOpen(pub bool);

impl PartialEq for IsOpen {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl TypeDraft {
    pub fn of(spec: &TypeSpec) -> Self {
        let fields = spec.root.fields.iter().map(FieldDraft::of).collect();
        Self { saved: Some(spec.clone()), doc: spec.root.doc.clone(), fields, ..Self::named(spec.name()) }
    }

    /// A new type for components that levels have already, so the name must keep its spelling.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), known_as: Some(name.to_owned()), ..Self::default() }
    }

    pub fn is_read_only(&self) -> bool {
        self.saved.as_ref().is_some_and(|saved| !saved.package.is_empty())
    }

    /// The description, or the first mistake.
    pub fn to_spec(&self) -> Result<TypeSpec, String> {
        if self.name.trim().is_empty() {
            return Err("Give the type a name.".to_owned());
        }
        let mut spec = self.saved.clone().unwrap_or_else(|| TypeSpec::new(&self.name(), "", "", Vec::new()));
        spec.root.doc.clone_from(&self.doc);
        spec.root.fields = to_specs(&self.fields)?;
        match spec.errors().first() {
            Some(error) if error.path == "name" => Err(format!("The name {}.", error.message)),
            Some(error) if error.path == "fields" => Err(format!("The type {}.", error.message)),
            Some(error) => Err(format!("{error}.")),
            None => Ok(spec),
        }
    }

    /// Its `type` in a level.
    pub fn name(&self) -> String {
        self.known_as.clone().filter(|known| *known == self.name).unwrap_or_else(|| words::type_name(&self.name))
    }
}

impl NameDraft {
    fn of(key: &str, aliases: &[String]) -> Self {
        Self { text: title(key), earlier: aliases.join(", "), saved: Some(key.to_owned()) }
    }

    /// The name in the file. A saved one keeps its spelling while its words are the same.
    pub fn key(&self) -> String {
        let key = words::key(&self.text);
        self.saved.clone().filter(|saved| words::key(&title(saved)) == key).unwrap_or(key)
    }

    /// `saved` is used while the text is unchanged, since a choice's alias may hold a comma.
    fn aliases(&self, saved: &[String]) -> Vec<String> {
        let mut aliases = match self.earlier == saved.join(", ") {
            true => saved.to_vec(),
            false => words::items(&self.earlier).map(str::to_owned).collect(),
        };
        aliases.extend(self.saved.clone().filter(|saved| !aliases.contains(saved)));
        aliases.retain(|alias| *alias != self.key());
        aliases
    }
}

impl FieldDraft {
    pub fn new() -> Self {
        let mut spec = FieldSpec::default();
        spec.leaf = Leaf::F32;
        Self { name: NameDraft::default(), is_open: IsOpen(true), ..Self::of(&spec) }
    }

    fn of(spec: &FieldSpec) -> Self {
        let bound = |value: f64, none: f64| if value == none { String::new() } else { value.to_string() };
        let choice = |it: &ChoiceSpec| ChoiceDraft { spec: it.clone(), name: NameDraft::of(&it.name, &it.aliases) };
        Self {
            spec: spec.clone(),
            name: NameDraft::of(&spec.key, &spec.aliases),
            min: bound(spec.min, f64::MIN),
            max: bound(spec.max, f64::MAX),
            extensions: spec.extensions.join(", "),
            choices: spec.choices.iter().map(choice).collect(),
            fields: spec.fields.iter().map(Self::of).collect(),
            is_open: IsOpen(false),
        }
    }

    /// The default is kept if it fits the new type.
    pub fn set_type(&mut self, leaf: Leaf, containers: &[Container]) {
        // A colour's range is not shown, so it must not keep a number's.
        if leaf != self.spec.leaf && matches!(leaf, Leaf::Rgb | Leaf::Rgba) {
            self.min.clear();
            self.max.clear();
            self.spec.unit.clear();
        }
        self.spec.leaf = leaf;
        self.spec.containers = containers.to_vec();
        // A reference can be empty already.
        if leaf == Leaf::Entity {
            self.spec.containers.pop_if(|last| *last == Container::Option);
        }
        if leaf == Leaf::Choice && self.choices.is_empty() {
            self.choices.push(ChoiceDraft::default());
        }
        if self.to_spec().ok().is_none_or(|spec| spec.value_type().first_error(&spec.default).is_some()) {
            self.spec.default = Json::Null;
        }
        self.is_open.0 = true;
    }

    /// What only another type would use is left out, and stays in the draft.
    pub fn to_spec(&self) -> Result<FieldSpec, String> {
        let label =
            if self.name.text.trim().is_empty() { "The field".to_owned() } else { quoted(self.name.text.trim()) };
        let leaf = self.spec.leaf;
        let bound = |text: &str, word: &str, none: f64| match text.trim() {
            text if text.is_empty() || !leaf.takes_range() => Ok(none),
            text => evaluate(text, &self.spec.unit)
                .ok_or_else(|| format!("{label} has a {word} that is not a number: {}.", quoted(text))),
        };
        let mut spec = self.spec.clone();
        spec.key = self.name.key();
        spec.aliases = self.name.aliases(&self.spec.aliases);
        spec.min = bound(&self.min, "minimum", f64::MIN)?;
        spec.max = bound(&self.max, "maximum", f64::MAX)?;
        if spec.value_type().range().is_empty() {
            return Err(format!("{label} has no valid number from its minimum to its maximum."));
        }
        if !leaf.takes_range() {
            spec.unit.clear();
        }
        let extensions = words::items(&self.extensions).filter(|_| leaf == Leaf::Asset);
        spec.extensions = extensions.map(|it| it.trim_start_matches(['*', '.']).to_owned()).collect();
        spec.fields = if leaf == Leaf::Struct { to_specs(&self.fields)? } else { Vec::new() };
        spec.choices = self.choices.iter().filter(|_| leaf == Leaf::Choice).map(ChoiceDraft::to_spec).collect();
        if leaf == Leaf::Choice && spec.choices.is_empty() {
            return Err(format!("{label} needs at least one choice."));
        }
        check_names("choice", spec.choices.iter().map(|choice| (&choice.name, &choice.aliases)).collect())?;
        // A default that names a renamed choice takes its new name.
        if !spec.choices.is_empty() && spec.default != Json::Null {
            spec.default = spec.default_value();
        }
        Ok(spec)
    }
}

impl ChoiceDraft {
    fn to_spec(&self) -> ChoiceSpec {
        let mut spec = self.spec.clone();
        spec.name = self.name.key();
        spec.aliases = self.name.aliases(&self.spec.aliases);
        spec
    }
}

fn to_specs(fields: &[FieldDraft]) -> Result<Vec<FieldSpec>, String> {
    let specs: Vec<FieldSpec> = fields.iter().map(FieldDraft::to_spec).collect::<Result<_, _>>()?;
    check_names("field", specs.iter().map(|spec| (&spec.key, &spec.aliases)).collect())?;
    Ok(specs)
}

/// Core refuses these too, but in the file's words. Each name comes with its aliases.
fn check_names(noun: &str, names: Vec<(&String, &Vec<String>)>) -> Result<(), String> {
    let shown = |name: &str| quoted(&title(name));
    for (index, &(name, _)) in names.iter().enumerate() {
        if name.is_empty() {
            return Err(format!("Give every {noun} a name."));
        } else if names[..index].iter().any(|&(other, _)| other == name) {
            return Err(format!("Two {noun}s are called {}.", shown(name)));
        } else if let Some((other, _)) = names.iter().find(|(_, aliases)| aliases.contains(name)) {
            let clash = format!("{} is an earlier name of {}", shown(name), shown(other));
            return Err(format!("{clash}, which levels may still use. Choose another."));
        }
    }
    Ok(())
}
