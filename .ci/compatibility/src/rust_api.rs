//! A library's documented items as facts, from rustdoc's JSON.
//!
//! The `public-api` crate gives the signatures and the trait implementations, auto traits included. Some additions
//! break users too, such as a variant in an exhaustive enum. So each closed set is a fact of its own.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use rustdoc_types::{Attribute, Crate, GenericBound, Id, Item, ItemEnum, StructKind, Trait, VariantKind};
use serde_json::Value;

use crate::listing::Facts;

pub fn describe(json: &Path) -> Result<Facts> {
    let text = std::fs::read_to_string(json).with_context(|| format!("cannot read {}", json.display()))?;
    let library: Crate = serde_json::from_str(&text).context("this rustdoc's JSON needs another `public-api`")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;

    // An item of another crate is named by the module that defines it, and that module is free to move.
    let foreign_path = Regex::new(r"\b(\w+)::(?:[a-z_0-9]+::)+([A-Z])")?;
    let own_name = library.index[&library.root].name.as_deref().unwrap_or_default();
    let public: HashSet<Id> = api.items().map(|item| item.id()).collect();
    let public_names: Facts = public.iter().filter_map(|id| library.index.get(id)?.name.clone()).collect();
    let without_private_modules = |line: &str| {
        foreign_path
            .replace_all(line, |found: &regex_lite::Captures| {
                let rest = &line[found.get(2).map_or(0, |capital| capital.start())..];
                let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
                if &found[1] == own_name && name.is_some_and(|name| public_names.contains(name)) {
                    found[0].to_owned()
                } else {
                    format!("{}::{}", &found[1], &found[2])
                }
            })
            .into_owned()
    };

    let unusable = impls_of_private_traits(&library, &public);
    let mut facts = Facts::new();
    for listed in api.items().filter(|listed| !unusable.contains(&listed.id())) {
        let signature = without_private_modules(&listed.to_string());
        if !is_promise(&signature) {
            continue;
        }
        if let Some(item) = library.index.get(&listed.id()) {
            facts.extend(closed_sets(&library, &public, item).into_iter().map(|set| format!("{signature}: {set}")));
        }
        // Making a function `const`, or a type exhaustive, only adds a fact.
        facts.insert(signature.replace("pub const fn ", "pub fn ").replace("#[non_exhaustive] ", ""));
        if signature.starts_with("pub const fn ") {
            facts.insert(signature);
        }
    }
    Ok(facts)
}

/// These implementations and their members are listed by rustdoc, but users cannot import the trait to call them.
fn impls_of_private_traits(library: &Crate, public: &HashSet<Id>) -> HashSet<Id> {
    let mut ids = HashSet::new();
    for item in library.index.values() {
        if let ItemEnum::Impl(it) = &item.inner
            && it.trait_.as_ref().is_some_and(|implemented| is_private(library, public, implemented.id))
        {
            ids.insert(item.id);
            ids.extend(&it.items);
            // The trait's provided methods are listed for each implementation too.
            let definition = it.trait_.as_ref().and_then(|implemented| library.index.get(&implemented.id));
            if let Some(Item { inner: ItemEnum::Trait(definition), .. }) = definition {
                ids.extend(&definition.items);
            }
        }
    }
    ids
}

/// Whether an item is this library's own, and has no documented path.
fn is_private(library: &Crate, public: &HashSet<Id>, id: Id) -> bool {
    let is_foreign = library.paths.get(&id).is_some_and(|summary| summary.crate_id != 0);
    !is_foreign && !public.contains(&id)
}

/// Nobody can rely on a trait's absence, or name an unstable marker trait.
fn is_promise(signature: &str) -> bool {
    let unstable =
        ["core::Freeze for", "core::UnsafeUnpin for", "core::StructuralPartialEq for", "core::TrivialClone for"];
    let is_negative = signature.starts_with("impl") && signature.contains(" !");
    !is_negative && !unstable.iter().any(|marker| signature.contains(marker))
}

/// What users can do with an item that an addition to it would break.
fn closed_sets(library: &Crate, public: &HashSet<Id>, item: &Item) -> Vec<String> {
    let is_exhaustive = !item.attrs.contains(&Attribute::NonExhaustive);
    let names = |ids: &[Id]| {
        let mut names: Vec<&str> = ids.iter().filter_map(|id| library.index.get(id)?.name.as_deref()).collect();
        names.sort_unstable();
        names.join(", ")
    };
    let mut sets = Vec::new();
    match &item.inner {
        ItemEnum::Struct(it) if is_exhaustive => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => {
                sets.push(format!("built from {{{}}}", names(fields)));
            }
            StructKind::Tuple(fields) if fields.iter().all(Option::is_some) => {
                sets.push(format!("built from {} fields", fields.len()));
            }
            StructKind::Unit => sets.push("built from its name".to_owned()),
            _ => {}
        },
        ItemEnum::Variant(it) if is_exhaustive => {
            if let VariantKind::Struct { fields, has_stripped_fields: false } = &it.kind {
                sets.push(format!("built from {{{}}}", names(fields)));
            }
        }
        ItemEnum::Enum(it) => {
            if is_exhaustive && !it.has_stripped_variants {
                sets.push(format!("matched by {{{}}}", names(&it.variants)));
            }
            let variants: Vec<&Item> = it.variants.iter().filter_map(|id| library.index.get(id)).collect();
            let has_no_data = |it: &&Item| matches!(&it.inner, ItemEnum::Variant(it) if it.kind == VariantKind::Plain);
            // Such an enum can be cast with `as`, so the order of its variants shows.
            if variants.iter().all(has_no_data) {
                for (number, variant) in variants.iter().enumerate() {
                    sets.push(format!("variant {number} is {}", variant.name.as_deref().unwrap_or_default()));
                }
            }
        }
        ItemEnum::Trait(it) => {
            if it.is_dyn_compatible {
                sets.push("dyn compatible".to_owned());
            }
            if !is_sealed(library, public, it) {
                let required: Vec<Id> = it.items.iter().copied().filter(|id| is_required(&library.index[id])).collect();
                sets.push(format!("implemented by {{{}}}", names(&required)));
            }
        }
        _ => {}
    }
    sets
}

/// Whether it has a supertrait that users cannot name.
fn is_sealed(library: &Crate, public: &HashSet<Id>, it: &Trait) -> bool {
    it.bounds.iter().any(|bound| {
        let GenericBound::TraitBound { trait_, .. } = bound else { return false };
        is_private(library, public, trait_.id)
    })
}

fn is_required(member: &Item) -> bool {
    match &member.inner {
        ItemEnum::Function(function) => !function.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_none(),
        ItemEnum::AssocType { type_, .. } => type_.is_none(),
        _ => false,
    }
}

/// A library's Cargo features, and the version of each crate that its signatures name or that it re-exports.
pub fn describe_manifest(library: &str, signatures: &Facts) -> Result<Facts> {
    let output = Command::new("cargo").args(["metadata", "--no-deps", "--format-version", "1"]).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == library).context("the library is not in the workspace")?;

    let mut facts = Facts::new();
    for feature in package["features"].as_object().into_iter().flat_map(|features| features.keys()) {
        facts.insert(format!("{library} has the feature {feature}"));
    }
    for dependency in package["dependencies"].as_array().into_iter().flatten() {
        let name = dependency["name"].as_str().unwrap_or_default().replace('-', "_");
        let mention = Regex::new(&format!(r"[^:\w]{name}::|^pub use .*::{name}$"))?;
        if dependency["path"].is_null() && signatures.iter().any(|signature| mention.is_match(signature)) {
            facts
                .insert(format!("{library} exposes {name} {}", series(dependency["req"].as_str().unwrap_or_default())));
        }
    }
    Ok(facts)
}

/// The part of a version requirement that compatible releases share: `1` of `^1.2`, and `0.30` of `^0.30.4`.
fn series(requirement: &str) -> String {
    let parts: Vec<&str> = requirement.trim_start_matches(['^', '=', '~']).split('.').collect();
    let significant = parts.iter().position(|&part| part != "0").map_or(parts.len(), |first| first + 1);
    parts[..significant].join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED: &str = "
        mod place { pub struct Pose { pub x: f64 } pub struct Handle(u32); pub trait Sealed {} }
        mod inside { pub trait Reflect { fn describe(&self); fn check(&self) {} } }
        impl inside::Reflect for Pose { fn describe(&self) {} }
        pub use place::{Handle, Pose};
        pub enum Side { Left, Right }
        #[non_exhaustive] pub enum Kind { One, Two }
        #[non_exhaustive] pub struct Options { pub fast: bool }
        pub trait Game { fn step(&mut self); fn start(&mut self) {} }
        pub trait Key: place::Sealed { fn slot(&self); }
        pub fn cast(from: Pose, reach: f64) -> Option<Handle> { None }
        pub const fn zero() -> u32 { 0 }
        #[doc(hidden)] pub fn internal() {}
    ";

    fn facts_of(source: &str) -> Facts {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("sample.rs");
        std::fs::write(&file, source).unwrap();
        let mut rustdoc = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("rustdoc-json"));
        let output = rustdoc.args(["--edition", "2024", "-o"]).arg(folder.path()).arg(file).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        describe(&folder.path().join("sample.json")).unwrap()
    }

    fn breaks(released: &Facts, old: &str, new: &str) -> bool {
        assert!(RELEASED.contains(old), "{old}");
        !released.is_subset(&facts_of(&RELEASED.replace(old, new)))
    }

    #[test]
    fn each_kind_of_break_takes_a_fact_away() {
        let released = facts_of(RELEASED);
        for (old, new) in [
            ("pub fn cast", "fn cast"),
            ("pub fn cast", "#[doc(hidden)] pub fn cast"),
            ("reach: f64", "reach: f32"),
            ("Option<Handle>", "Option<Pose>"),
            ("pub const fn", "pub fn"),
            ("Handle(u32)", "Handle(std::rc::Rc<u32>)"),
            ("pub x: f64", "pub x: f64, pub y: f64"),
            ("pub x: f64", "pub x: f64, y: f64"),
            ("pub struct Pose", "#[non_exhaustive] pub struct Pose"),
            ("Left, Right", "Left, Right, Up"),
            ("One, Two", "Two, One"),
            ("One, Two", "One, Two, Many(u32)"),
            ("fn step(&mut self);", "fn step(&mut self); fn stop(&mut self);"),
            ("fn start(&mut self) {}", "fn start(&mut self);"),
            ("fn start(&mut self) {}", "fn start(&mut self) {} fn with<T>(&self, _: T) {}"),
        ] {
            assert!(breaks(&released, old, new), "{old} -> {new}");
        }
    }

    #[test]
    fn compatible_changes_take_none_away() {
        let released = facts_of(RELEASED);
        for (old, new) in [
            ("place", "layer"),
            ("Reflect", "Record"),
            ("fn describe", "fn info"),
            ("fn check", "fn validate"),
            ("reach: f64", "distance: f64"),
            ("pub fn cast", "pub const fn cast"),
            ("pub fn internal() {}", "pub fn internal(_: u8) {}"),
            ("One, Two", "One, Two, Three"),
            ("pub fast: bool", "pub fast: bool, pub safe: bool"),
            ("fn start(&mut self) {}", "fn start(&mut self) {} fn stop(&mut self) {}"),
            ("fn slot(&self);", "fn slot(&self); fn row(&self);"),
        ] {
            assert!(!breaks(&released, old, new), "{old} -> {new}");
        }
    }
}
