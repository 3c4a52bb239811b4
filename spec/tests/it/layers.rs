//! Imports run one way: down the core's layers, and never round a loop in any crate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::pages::{read, repository};

const CRATES: [&str; 4] = ["core", "render", "editor", "spec"];

/// Each may import only those before it.
const CORE_ORDER: [&str; 12] = [
    "limits",
    "machine",
    "format",
    "task",
    "save",
    "level",
    "content",
    "world",
    "game",
    "authoring",
    "programs",
    "internal",
];

/// For each top-level module, the names at the crate's root that it uses, each with one file that does.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

fn imports_of(folder: &str) -> Imports {
    let source = repository(folder).join("src");
    let mut imports = Imports::new();
    let mut pending = vec![source.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            add_file(&mut imports, path.strip_prefix(&source).unwrap(), &read(&path));
        }
    }
    imports
}

/// `file` is relative to `src`.
fn add_file(imports: &mut Imports, file: &Path, text: &str) {
    let stem = file.with_extension("");
    let module: Vec<&str> = stem.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
    if matches!(module[0], "lib" | "bin") {
        return;
    }
    let mut names = BTreeSet::new();
    find_root_names(text.parse().unwrap(), module.len(), &mut names);
    names.remove(module[0]);
    let used = imports.entry(module[0].to_owned()).or_default();
    used.extend(names.into_iter().map(|name| (name, file.display().to_string())));
}

/// Collects what follows `crate::`, or enough `super::` to reach the root, in code that is `depth` modules deep.
///
/// It reads tokens and not syntax, so paths inside macros count, and those in comments and strings do not.
fn find_root_names(code: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let is_inline_module = index >= 2 && is_word(&tokens[index - 2], "mod");
                find_root_names(group.stream(), depth + usize::from(is_inline_module), names);
            }
            _ if is_word(token, "crate") => follow_path(&tokens[index + 1..], 0, names),
            _ if is_word(token, "super") => follow_path(&tokens[index + 1..], depth - 1, names),
            _ => {}
        }
    }
}

/// `rest` follows a path that has reached a module `depth` below the root.
fn follow_path(rest: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    match rest {
        [TokenTree::Punct(colon), _, segment @ ..] if colon.as_char() == ':' => follow_segment(segment, depth, names),
        // `use crate as root` would hide every later path.
        [word, ..] if depth == 0 && is_word(word, "as") => drop(names.insert("self".to_owned())),
        _ => {}
    }
}

fn follow_segment(path: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    match path {
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
            let items: Vec<TokenTree> = list.stream().into_iter().collect();
            for item in items.split(|token| token.to_string() == ",") {
                follow_segment(item, depth, names);
            }
        }
        [first, rest @ ..] if is_word(first, "super") => follow_path(rest, depth - 1, names),
        [first, ..] if depth == 0 => drop(names.insert(first.to_string())),
        _ => {}
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(identifier) if identifier == word)
}

fn describe_if(imports: &Imports, is_wrong: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let all = imports.iter().flat_map(|(module, used)| used.iter().map(move |(name, file)| (module, name, file)));
    all.filter(|(module, name, _)| is_wrong(module, name)).map(|(_, name, file)| format!("{file} -> {name}")).collect()
}

/// Imports of an item at the root, which hide the module that they come from.
fn through_the_root(imports: &Imports) -> Vec<String> {
    describe_if(imports, |_, name| !imports.contains_key(name))
}

fn from_later_layers(imports: &Imports) -> Vec<String> {
    let rank = |module: &str| CORE_ORDER.iter().position(|&layer| layer == module);
    describe_if(imports, |module, name| rank(name) > rank(module))
}

/// The imports that lie on a loop.
fn on_loops(imports: &Imports) -> Vec<String> {
    describe_if(imports, |module, name| {
        let mut reached = BTreeSet::from([name]);
        let mut pending = vec![name];
        while let Some(next) = pending.pop() {
            let used = imports.get(next).into_iter().flat_map(BTreeMap::keys);
            pending.extend(used.map(String::as_str).filter(|&name| reached.insert(name)));
        }
        reached.contains(module)
    })
}

#[test]
fn the_core_imports_nothing_from_a_later_layer() {
    let imports = imports_of("core");
    assert_eq!(imports.keys().map(String::as_str).collect::<BTreeSet<_>>(), BTreeSet::from(CORE_ORDER));
    assert_eq!(from_later_layers(&imports), [""; 0]);
}

#[test]
fn no_two_modules_of_a_crate_import_each_other() {
    for folder in CRATES {
        let imports = imports_of(folder);
        assert!(imports.values().any(|used| !used.is_empty()), "no import was found in {folder}");
        assert_eq!(through_the_root(&imports), [""; 0], "in {folder}, name the module that defines the item");
        assert_eq!(on_loops(&imports), [""; 0], "in {folder}");
    }
}

#[test]
fn an_import_is_found_however_it_is_spelled() {
    let with = |code: &str| {
        let mut imports = Imports::new();
        add_file(&mut imports, "save/run.rs".as_ref(), code);
        add_file(&mut imports, "level/mod.rs".as_ref(), "use crate::save::Disk;");
        add_file(&mut imports, "world/mod.rs".as_ref(), "use super::level;");
        imports
    };
    for code in [
        "use crate::world::Ray;",
        "pub use crate::{save::Disk, world::{self, Ray}};",
        "use super::super::world::Ray;",
        "use super::{Disk, super::world};",
        "fn cast() { println!(\"{:?}\", crate::world::cast()); }",
        "macro_rules! cast { () => { $crate::world::cast() }; }",
        "mod tests { use super::super::super::world; }",
    ] {
        assert_eq!(from_later_layers(&with(code)), ["save/run.rs -> world"], "{code}");
        assert_eq!(on_loops(&with(code)).len(), 3, "{code}");
    }
    for code in ["use crate::Ray;", "use crate::*;", "use crate as root;"] {
        assert_eq!(through_the_root(&with(code)).len(), 1, "{code}");
    }
    let harmless = "/// [`crate::world`]\npub(crate) use super::world; mod tests { use super::super::world; }";
    assert!(with(harmless)["save"].is_empty());
}
