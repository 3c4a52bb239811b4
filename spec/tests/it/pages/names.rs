//! The specification names every invariant, and no page names an invariant or test that does not exist.

use jarvig_spec::Machine;
use jarvig_spec::agones::Agones;
use jarvig_spec::camera::StartupCamera;
use jarvig_spec::connection::Connection;
use jarvig_spec::lifecycle::Lifecycle;
use jarvig_spec::player::Player;
use jarvig_spec::residency::Residency;
use jarvig_spec::save::Save;
use jarvig_spec::session::Session;
use jarvig_spec::together::Together;

use super::{read, repository};

/// The text under a heading of the specification must list exactly the model's invariants, and the tests that check them.
fn assert_lists<M: Machine>(heading: &str) {
    let page = read(&repository("spec/README.md"));
    let section = page.split("\n## ").find(|section| section.lines().next() == Some(heading)).expect(heading);
    let table = section.lines().skip_while(|line| !line.starts_with("| Invariant")).skip(2);
    let listed: Vec<_> = table.map_while(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let defined: Vec<_> = M::invariants().iter().map(|invariant| invariant.claim.name).collect();
    assert_eq!(listed, defined, "under {heading}");
    assert!(tests_named_in(section).count() >= 3, "{heading} names no tests");
}

#[test]
fn the_specification_lists_every_invariant() {
    assert_lists::<Lifecycle>("Lifecycle");
    assert_lists::<StartupCamera>("Startup camera");
    assert_lists::<Save>("Save");
    assert_lists::<Residency>("Residency");
    assert_lists::<Together>("Lifecycle and residency together");
    assert_lists::<Session>("Session");
    assert_lists::<Player>("Player");
    assert_lists::<Connection>("Connection");
    assert_lists::<Agones>("Agones");
}

/// Pages name a test by its path in backquotes, as `save::every_edge_conforms`. One of another crate has that crate's
/// folder in front, as `core: merge::separate_changes_are_clean`.
fn tests_named_in(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split('`').skip(1).step_by(2).filter_map(|code| {
        let (folder, path) = code.split_once(": ").unwrap_or(("spec", code));
        let is_path = path.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "_:".contains(it));
        path.rsplit_once("::").filter(|_| is_path).map(|(module, test)| (folder, module, test))
    })
}

fn test_exists(folder: &str, module: &str, test: &str) -> bool {
    let modules =
        ["tests/it", "tests/game"].map(|binary| repository(folder).join(binary).join(module.replace("::", "/")));
    let files = modules.iter().flat_map(|module| [module.with_extension("rs"), module.join("mod.rs")]);
    let mut files = files.filter(|file| file.exists());
    let is_it = |item: &str| item.split_once("fn ").is_some_and(|(_, rest)| rest.split('(').next() == Some(test));
    files.any(|file| read(&file).split("#[test]").skip(1).any(is_it))
}

#[test]
fn every_test_that_a_page_names_exists() {
    for page in ["spec/README.md", "docs/guarantees.md"] {
        let text = read(&repository(page));
        for (folder, module, test) in tests_named_in(&text) {
            assert!(test_exists(folder, module, test), "{page} names {module}::{test}, which is no test in {folder}");
        }
    }
}
