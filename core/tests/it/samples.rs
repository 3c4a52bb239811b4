//! The sample projects open cleanly and are in canonical form.

use std::path::{Path, PathBuf};

use jarvig_core::Level;

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name)
}

#[test]
fn every_sample_opens_without_a_problem_and_is_canonical() {
    let folders = std::fs::read_dir(sample("")).unwrap().map(|entry| entry.unwrap().path());
    let projects: Vec<PathBuf> = folders.filter(|folder| folder.join("Content").is_dir()).collect();
    assert!(projects.len() >= 2);
    for project in projects {
        let level = Level::open(&project).unwrap();
        assert!(level.problems.is_empty(), "{}", level.problems);
        let on_disk = std::fs::read(level.path.unwrap()).unwrap();
        assert!(level.document.to_bytes() == on_disk, "{} is not canonical", project.display());
    }
}
