//! A set of game component types, and its file, `Config/Components.jarvigtypes`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::type_spec::TypeRecord;
use super::{Registration, TypeSpec};
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, UnknownKey, UnknownKeys};
use crate::format::json::Layout;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable, quoted};
use crate::format::values::{FieldSpec, report_repeat};
use crate::limits;

record! {
    /// The types of a project's game components.
    pub struct TypesFile {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// The types. They are written in order of name, so that two people's additions seldom touch.
        types: Vec<TypeRecord> = Vec::new();
    }
}

impl TypesFile {
    pub const TAGS: &[Tag] = &[Tag::Text("schema", "jarvig.types")];
}

impl Rules for TypesFile {
    fn check(&self, errors: &mut FieldErrors) {
        report_repeat("types", self.types.iter().map(|it| &it.name), errors);
    }
}

const FORMAT: Format =
    Format { noun: "types file", tags: TypesFile::TAGS, versions: Versions::Own(1), layout: Layout::Lines };

/// Valid descriptions of game components, by name. Clones are cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ComponentTypes {
    by_name: Arc<BTreeMap<String, Arc<TypeSpec>>>,
    unknown: Vec<UnknownKey>,
}

/// The valid types that this program derives, and what is wrong with the others.
static DERIVED: LazyLock<(ComponentTypes, Problems)> = LazyLock::new(|| {
    let mut types = ComponentTypes::default();
    let mut problems = Problems::default();
    for same_name in Registration::all() {
        let spec = same_name[0].spec();
        if same_name.len() > 1 {
            let problem =
                Problem::error(format!("several of the game's components are called {}", quoted(spec.name())));
            problems.push(problem.with_help("give one of them another name, with `#[jarvig(name = \"...\")]`"));
        } else if let Err(cause) = types.insert(spec.clone()) {
            let help = "implement `Default` with values that are within each field's `min` and `max`";
            problems.push(Problem::error(format!("the game's component {cause}")).with_help(help));
        }
    }
    (types, problems)
});

impl ComponentTypes {
    /// The types that this program has derived.
    pub fn derived() -> &'static Self {
        &DERIVED.0
    }

    /// The mistakes in this program's types that the compiler could not see. No game starts while there is one.
    pub fn derive_errors() -> &'static Problems {
        &DERIVED.1
    }

    /// Parses a types file, and returns it with its warnings.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        if bytes.len() as u64 > limits::TYPES_FILE_BYTES {
            return Err(too_large().into());
        }
        let ((file, unknown), warnings) = FORMAT.read_record::<TypesFile>(bytes)?;
        let mut by_name = BTreeMap::new();
        for (index, TypeRecord { name, package, doc, fields }) in file.types.into_iter().enumerate() {
            let mut spec = TypeSpec::new(&name, &package, &doc, fields);
            // They move into their objects, so that they stay there when types and fields are added or removed.
            each_object(&mut spec.root, format!("types.{index}"), &mut |path, keys| *keys = unknown.at(&path).into());
            by_name.insert(name, Arc::new(spec));
        }
        Ok((Self { by_name: Arc::new(by_name), unknown: unknown.at("").into() }, warnings))
    }

    /// The file's content, unless that would be too large to read again.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Problems> {
        let mut unknown = UnknownKeys::default();
        unknown.insert(String::new(), self.unknown.clone());
        for (index, spec) in self.iter().enumerate() {
            let mut root = spec.root.clone();
            each_object(&mut root, format!("types.{index}"), &mut |path, keys| unknown.insert(path, keys.clone()));
        }
        let file = TypesFile { types: self.iter().map(TypeSpec::to_record).collect(), ..TypesFile::default() };
        let bytes = FORMAT.write_record(&file, &unknown);
        if bytes.len() as u64 > limits::TYPES_FILE_BYTES { Err(too_large().into()) } else { Ok(bytes) }
    }

    /// The type with this name.
    pub fn get(&self, name: &str) -> Option<&TypeSpec> {
        self.by_name.get(name).map(Arc::as_ref)
    }

    /// Every type, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = &TypeSpec> {
        self.by_name.values().map(Arc::as_ref)
    }

    /// Adds a type, or replaces the one of the same name. It fails if the description is not valid.
    pub fn insert(&mut self, spec: TypeSpec) -> Result<(), String> {
        if let Some(error) = spec.errors().first() {
            return Err(format!("{}: {error}", printable(spec.name())));
        }
        Arc::make_mut(&mut self.by_name).insert(spec.name().to_owned(), Arc::new(spec));
        Ok(())
    }

    /// Removes a type's description. Levels keep their components of that type.
    pub fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.by_name).remove(name);
    }

    /// These types, with those of each package in `derived` replaced by what that package defines now. The designers'
    /// types and other packages' stay, unless a derived type has taken the name.
    pub fn updated_from(&self, derived: &Self) -> Self {
        let packages: foldhash::HashSet<&str> = derived.iter().map(|spec| spec.package.as_str()).collect();
        let mut by_name = (*self.by_name).clone();
        by_name.retain(|_, spec| !packages.contains(spec.package.as_str()));
        by_name.extend((*derived.by_name).clone());
        Self { by_name: Arc::new(by_name), unknown: self.unknown.clone() }
    }

    /// The names of the types that differ between the two sets, or that only one has.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let changed = self.iter().filter(|&spec| other.get(spec.name()) != Some(spec));
        changed.chain(other.iter().filter(|spec| self.get(spec.name()).is_none())).map(TypeSpec::name)
    }
}

fn too_large() -> Problem {
    Problem::error(format!("the types file is larger than the limit of {} MiB", limits::TYPES_FILE_BYTES >> 20))
}

/// Visits the unknown keys of a description and of each one inside it, with that object's path in the file.
fn each_object(spec: &mut FieldSpec, path: String, visit: &mut dyn FnMut(String, &mut Vec<UnknownKey>)) {
    for (index, choice) in spec.choices.iter_mut().enumerate() {
        visit(format!("{path}.choices.{index}"), &mut choice.unknown);
    }
    for (index, field) in spec.fields.iter_mut().enumerate() {
        each_object(field, format!("{path}.fields.{index}"), visit);
    }
    visit(path, &mut spec.unknown);
}
