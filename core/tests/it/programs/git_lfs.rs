//! Levels kept in Git LFS, with the real git-lfs and no remote.

use super::{LEVEL, Sandbox, create, set_height};

/// `git lfs track` comes after `git-setup`, so its `merge=lfs` has the last word in `.gitattributes`.
fn in_lfs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--initial-branch", "ours"]).exits(0);
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["lfs", "install", "--local"]).exits(0);
    sandbox.git(&["lfs", "track", "Content/Levels/*"]).exits(0);
    sandbox
}

fn assert_committed_as_pointer(sandbox: &Sandbox) {
    sandbox.git(&["cat-file", "blob", &format!("HEAD:{LEVEL}")]).exits(0).says("version https://git-lfs");
    assert_eq!(sandbox.git(&["status", "--porcelain"]).out, "");
}

#[test]
fn a_level_in_lfs_merges_and_stays_there() {
    let sandbox = in_lfs();
    sandbox.diverge(|| drop(sandbox.edit(&[create("Tree")])), || drop(sandbox.edit(&[create("Rock")])));
    sandbox.git(&["merge", "theirs", "--no-edit"]).exits(0);
    assert_eq!(["Tree", "Rock"].map(|name| sandbox.level().named(name).count()), [1, 1]);
    assert_committed_as_pointer(&sandbox);
    sandbox.git(&["diff", "HEAD~", "HEAD"]).exits(0).says("Rock: added");
}

#[test]
fn a_conflict_in_lfs_has_markers_and_is_resolved_with_or_without_the_driver() {
    let sandbox = in_lfs();
    sandbox.stop_at_two_conflicts();
    sandbox.git(&["merge", "theirs"]).exits(1).says("Ball: translation");
    assert!(sandbox.text(LEVEL).contains("\n<<<<<<< ours"));
    sandbox.git(&["diff", "HEAD"]).exits(0).says("Theirs: added");
    sandbox.git(&["merge", "--abort"]).exits(0);

    for has_driver in [true, false] {
        if !has_driver {
            sandbox.git(&["reset", "--hard", "HEAD~"]).exits(0);
            sandbox.git(&["config", "--remove-section", "merge.jarvig"]).exits(0);
        }
        sandbox.git(&["merge", "theirs"]).exits(1);
        sandbox.jarvig(&["resolve", "--theirs", "Crate"]).exits(1);
        sandbox.jarvig(&["resolve", "--ours", "Ball"]).exits(0);
        sandbox.commit();
        assert_eq!(sandbox.heights(), [6.0, 5.0]);
        assert_committed_as_pointer(&sandbox);
    }
}

#[test]
fn a_version_that_lfs_lacks_stops_the_merge_and_says_why() {
    let sandbox = in_lfs();
    let work = |height| drop(sandbox.edit(&[set_height("Ball", height)]));
    sandbox.diverge(|| work(5.0), || work(6.0));
    let pointer = sandbox.git(&["cat-file", "blob", &format!("theirs:{LEVEL}")]).out;
    let id = &pointer.split_once("sha256:").unwrap().1[..64];
    std::fs::remove_file(sandbox.root.join(format!(".git/lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]))).unwrap();
    sandbox.git(&["merge", "theirs"]).exits(1).says("git lfs fetch");
    assert_eq!(sandbox.height_of("Ball"), 5.0);
}

#[test]
fn git_setup_does_not_outrank_another_driver_that_was_chosen_for_a_level() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitattributes", sandbox.text(".gitattributes") + "Main.jarviglevel merge=binary\n");
    sandbox.git(&["init"]).exits(0);
    sandbox.commit();
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["check-attr", "merge", LEVEL]).says("merge: binary");
}
