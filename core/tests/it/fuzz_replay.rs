//! The fuzzers' seeds, and every input that ever found a fault.

use std::path::{Path, PathBuf};

use crate::fuzz_checks::TARGETS;

fn inputs(folder: &str, target: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz").join(folder).join(target);
    std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn seeds_are_valid_unless_named_bad() {
    for (target, check) in TARGETS {
        let seeds = inputs("seeds", target);
        assert!(!seeds.is_empty(), "{target} has no seeds");
        for seed in seeds {
            let is_bad = seed.file_name().unwrap().to_string_lossy().starts_with("bad-");
            assert_eq!(check(&std::fs::read(&seed).unwrap()), !is_bad, "{seed:?}");
        }
    }
}

#[test]
fn past_findings_stay_fixed() {
    for (target, check) in TARGETS {
        for finding in inputs("findings", target) {
            let passed = std::panic::catch_unwind(|| check(&std::fs::read(&finding).unwrap()));
            assert!(passed.is_ok(), "{finding:?}");
        }
    }
}
