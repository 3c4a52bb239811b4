//! `jarvig fmt --all`.

use std::path::{Path, PathBuf};

use jarvig_core::serde_json::Value;

use super::{LEVEL, Sandbox};
use crate::files::{contents, write};

/// The paths in a JSON array, from the project's folder.
fn paths<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<PathBuf> {
    values.into_iter().map(|value| Path::new(value.as_str().unwrap()).strip_prefix(".").unwrap().to_owned()).collect()
}

fn changed(report: &Value) -> Vec<PathBuf> {
    paths(report["changed"].as_array().unwrap())
}

fn files_with_problems(report: &Value) -> Vec<PathBuf> {
    paths(report["problems"].as_array().unwrap().iter().map(|problem| &problem["file"]))
}

/// The starter level's text, and the same with CRLF.
fn canonical_and_untidy(sandbox: &Sandbox) -> (Vec<u8>, Vec<u8>) {
    let canonical = String::from_utf8(sandbox.read(LEVEL)).unwrap();
    let untidy = canonical.replace('\n', "\r\n");
    (canonical.into(), untidy.into())
}

#[test]
fn every_level_of_the_project_is_formatted_and_nothing_else() {
    let sandbox = Sandbox::new();
    let (canonical, untidy) = canonical_and_untidy(&sandbox);
    let levels = ["Content/Levels/A/CAVE.JARVIGLEVEL", LEVEL, "Drafts/Pier.jarviglevel", "Top.jarviglevel"];
    let others = [
        ".git/Old.jarviglevel",
        "Content/Levels/._Main.jarviglevel",
        "Content/Levels/Main.jarviglevel.orig",
        "Intermediate/Made.jarviglevel",
        "Saved/Autosaves/Main.autosave.jarviglevel",
        "inner/Saved/Backup/Main.jarviglevel",
    ];
    sandbox.jarvig(&["new", "inner"]).exits(0);
    for file in levels.iter().chain(&others) {
        write(&sandbox.root, file, &untidy);
    }
    sandbox.write("Content/Levels/Tidy.jarviglevel", &canonical);

    let before = contents(&sandbox.root);
    assert_eq!(changed(&sandbox.jarvig(&["fmt", ".", "--check", "--json"]).exits(1).json()), [Path::new(LEVEL)]);
    let checked = sandbox.jarvig(&["fmt", "--all", ".", "--check", "--json"]).exits(1).json();
    assert_eq!(changed(&checked), levels.map(Path::new));
    sandbox.jarvig(&["fmt", "--all", ".", "--stdout"]).exits(2);
    assert_eq!(contents(&sandbox.root), before);

    assert_eq!(sandbox.jarvig(&["fmt", "--all", ".", "--json"]).exits(0).json(), checked);
    assert!(levels.iter().all(|file| sandbox.read(file) == canonical));
    assert!(others.iter().all(|file| sandbox.read(file) == untidy));
    // The backups that were just made are not canonical.
    sandbox.jarvig(&["fmt", "--all", ".", "--check"]).exits(0);
}

#[test]
fn each_bad_file_is_reported_and_the_rest_are_formatted() {
    let sandbox = Sandbox::new();
    let (canonical, untidy) = canonical_and_untidy(&sandbox);
    std::fs::remove_file(sandbox.root.join(LEVEL)).unwrap();
    sandbox.write("Content/Levels/A.jarviglevel", "{");
    sandbox.write("Content/Levels/B.jarviglevel", &untidy);
    sandbox.write("Content/Levels/C.jarviglevel", "");

    let report = sandbox.jarvig(&["fmt", "--all", ".", "--json"]).exits(1).json();
    let bad = ["Content/Levels/A.jarviglevel", "Content/Levels/C.jarviglevel", LEVEL];
    assert_eq!(files_with_problems(&report), bad.map(Path::new));
    assert_eq!(sandbox.read("Content/Levels/B.jarviglevel"), canonical);
    sandbox.jarvig(&["fmt", "--all", "Content"]).exits(1).says("no .jarvigproject");
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_trap_it_nor_repeat_a_level() {
    let sandbox = Sandbox::new();
    let (_, untidy) = canonical_and_untidy(&sandbox);
    sandbox.write(LEVEL, &untidy);
    write(&sandbox.root, "Saved/Kept.jarviglevel", &untidy);
    for (link, target) in [
        ("Content/Levels/Up", ".."),
        ("Content/Levels/Up.jarviglevel", "../.."),
        ("Content/Levels/Alias.jarviglevel", "Main.jarviglevel"),
        ("Content/Levels/Kept.jarviglevel", "../../Saved/Kept.jarviglevel"),
        ("Content/Levels/Loop.jarviglevel", "Loop.jarviglevel"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.root.join(link)).unwrap();
    }
    sandbox.run("mkfifo", &["Pipe.jarviglevel"], "").exits(0);
    let check = || {
        let report = sandbox.jarvig(&["fmt", "--all", ".", "--check", "--json"]).exits(1).json();
        assert_eq!(changed(&report), [Path::new(LEVEL)]);
        files_with_problems(&report)
    };
    assert_eq!(check(), ["Content/Levels/Loop.jarviglevel", "Pipe.jarviglevel"].map(Path::new));

    std::fs::remove_file(sandbox.root.join("Content/Levels/Kept.jarviglevel")).unwrap();
    std::fs::rename(sandbox.root.join("Content"), sandbox.temporary.path().join("Elsewhere")).unwrap();
    std::os::unix::fs::symlink("../Elsewhere", sandbox.root.join("Content")).unwrap();
    sandbox.write("Content/Second.jarviglevel", &untidy);
    sandbox.jarvig(&["fmt", "--all", ".", "--check"]).exits(1).says("Content/Second.jarviglevel is not");
}
