//! The fuzzers' seeds, and every input that ever found a fault. A seed is valid unless its name starts with `bad-`.

use std::path::{Path, PathBuf};

use crate::fuzz_checks::TARGETS;

fn inputs(folder: &str, target: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz").join(folder).join(target);
    std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn seeds_and_past_findings_replay() {
    for (target, check) in TARGETS {
        let seeds = inputs("seeds", target);
        assert!(!seeds.is_empty(), "{target} has no seeds");
        for seed in seeds {
            let is_bad = seed.file_name().unwrap().to_string_lossy().starts_with("bad-");
            assert_eq!(check(&std::fs::read(&seed).unwrap()), !is_bad, "{seed:?}");
        }
        for finding in inputs("findings", target) {
            assert!(std::panic::catch_unwind(|| check(&std::fs::read(&finding).unwrap())).is_ok(), "{finding:?}");
        }
    }
}
