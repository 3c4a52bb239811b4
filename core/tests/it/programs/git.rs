//! `jarvig merge` and `resolve`, alone and under real git.

use jarvig_core::serde_json::json;

use super::{JARVIG, LEVEL, Ran, Sandbox, create, set_height};

pub const CATALOG: &str = "Content/catalog.jarvigassets";

impl Sandbox {
    pub fn git(&self, arguments: &[&str]) -> Ran {
        self.run("git", &[&["-c", "user.name=Test", "-c", "user.email=test@example.invalid"], arguments].concat(), "")
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]).exits(0);
        self.git(&["commit", "--message", "Work"]).exits(0);
    }

    /// Commits what is there, then the work of `theirs` and of `ours` on branches of those names.
    pub fn diverge(&self, ours: impl FnOnce(), theirs: impl FnOnce()) {
        self.git(&["init", "--initial-branch", "ours"]).exits(0);
        self.commit();
        self.git(&["checkout", "-b", "theirs"]).exits(0);
        theirs();
        self.commit();
        self.git(&["checkout", "ours"]).exits(0);
        ours();
        self.commit();
    }

    pub fn write_catalog(&self, names: &[&str]) {
        let entry = |name| {
            format!(r#"{{"id":"00000000-0000-4000-8000-00000000000{name}","name":"{name}","source":"{name}.glb"}}"#)
        };
        let assets = names.iter().map(entry).collect::<Vec<_>>().join(",");
        self.write(CATALOG, format!(r#"{{"schema":"jarvig.assets","format_version":1,"assets":[{assets}]}}"#));
    }

    pub fn stop_at_two_conflicts(&self) {
        let work =
            |height, name| drop(self.edit(&[set_height("Crate", height), set_height("Ball", height), create(name)]));
        self.diverge(|| work(5.0, "Ours"), || work(6.0, "Theirs"));
    }

    pub fn heights(&self) -> [f64; 2] {
        ["Crate", "Ball"].map(|name| self.height_of(name))
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8(self.read(file)).unwrap()
    }

    /// Registers the driver as the last release did.
    pub fn use_old_driver(&self) {
        self.git(&["config", "merge.jarvig.driver", &format!("'{JARVIG}' merge --git-path=%P %O %A %B")]).exits(0);
    }
}

#[test]
fn merge_takes_files_of_any_name_and_either_side() {
    let sandbox = Sandbox::new();
    let base = sandbox.read(LEVEL);
    for (name, height) in [("ours", 5.0), ("theirs", 6.0)] {
        sandbox.write(LEVEL, &base);
        sandbox.edit(&[set_height("Ball", height), set_height("Crate", height), create(name)]);
        sandbox.write(name, sandbox.read(LEVEL));
    }
    sandbox.write("base", base);
    std::fs::remove_dir_all(sandbox.root.join("Saved")).unwrap();
    let merge = |more: &[&str], input| {
        sandbox.run(JARVIG, &[&["merge", "base", "ours", "theirs", "--json", "-o", LEVEL], more].concat(), input)
    };
    let heights = || ["Crate", "Ball"].map(|name| sandbox.height_of(name));

    let conflicts = merge(&[], "").exits(1).says("Ball: translation").json()["conflicts"].clone();
    assert_eq!((conflicts.as_array().unwrap().len(), heights()), (2, [5.0, 5.0]));
    assert_eq!(merge(&["--prefer", "theirs"], "").exits(0).json()["conflicts"], json!([]));
    assert_eq!(heights(), [6.0, 6.0]);
    merge(&["--theirs", conflicts[1]["id"].as_str().unwrap()], "").exits(1);
    assert_eq!(heights(), [5.0, 6.0]);
    merge(&["--prefer", "theirs", "--ours", "Ball"], "").exits(0);
    assert_eq!(heights(), [6.0, 5.0]);
    merge(&["--ask"], "o\nwhat?\nt\n").exits(0);
    merge(&["--theirs", "Nobody"], "").exits(2).says("names no conflict");
    assert_eq!(heights(), [5.0, 6.0]);

    let replaced = sandbox.read(LEVEL);
    merge(&["--prefer", "ours"], "").exits(0);
    assert_eq!(sandbox.read("Saved/Backup/Main.jarviglevel"), replaced);
    std::fs::remove_dir_all(sandbox.root.join("Saved")).unwrap();

    sandbox.jarvig(&["merge", "base", "ours", "theirs", "--prefer", "ours"]).exits(0);
    sandbox.jarvig(&["diff", "base", "ours"]).exits(1).says("ours: added").says("theirs: added");
    assert!(!sandbox.root.join("Saved").exists());
}

#[test]
fn git_merges_with_us_what_it_cannot_merge_alone() {
    let sandbox = Sandbox::new();
    sandbox.write_catalog(&["a"]);
    let work = |added, moved, model| {
        sandbox.edit(&[create(added), set_height(moved, 4.0)]);
        sandbox.write_catalog(&["a", model]);
    };
    sandbox.diverge(|| work("Tree", "Ball", "b"), || work("Rock", "Crate", "c"));
    sandbox
        .git(&["merge", "theirs"])
        .exits(1)
        .says(&format!("conflict in {LEVEL}"))
        .says(&format!("conflict in {CATALOG}"));
    sandbox.jarvig(&["validate", LEVEL]).exits(1).says("conflict markers");
    sandbox.git(&["merge", "--abort"]).exits(0);

    // The driver's command passes through a shell, so the program gets a path that needs quoting.
    let tools = sandbox.temporary.path().join("my tool's 100%A");
    std::fs::create_dir(&tools).unwrap();
    let program = tools.join(std::path::Path::new(JARVIG).file_name().unwrap());
    std::fs::hard_link(JARVIG, &program).or_else(|_| std::fs::copy(JARVIG, &program).map(drop)).unwrap();
    sandbox.run(&program, &["git-setup"], "").exits(0);
    sandbox.git(&["merge", "theirs", "--no-edit"]).exits(0);

    let level = sandbox.level();
    assert_eq!(
        level.entities().map(|it| it.name()).skip(level.entity_count() - 2).collect::<Vec<_>>(),
        ["Tree", "Rock"]
    );
    assert_eq!(sandbox.heights(), [4.0, 4.0]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]).out, "");
    sandbox
        .git(&["diff", "HEAD~"])
        .exits(0)
        .says("Crate: translation.y 0.9 -> 4\n")
        .says("Rock: added")
        .says("\nc: added");
}

#[test]
fn the_old_driver_leaves_no_markers_and_its_merge_is_resolved_one_conflict_at_a_time() {
    let sandbox = Sandbox::new();
    sandbox.stop_at_two_conflicts();
    sandbox.use_old_driver();
    sandbox.git(&["merge", "theirs"]).exits(1).says("Ball: translation").says("jarvig resolve").says("git-setup");
    // Following that advice must not make the file look settled.
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.jarvig(&["resolve"]).exits(1).says("2 open conflicts");
    sandbox.use_old_driver();
    assert_eq!((sandbox.heights(), sandbox.level().named("Theirs").count()), ([5.0, 5.0], 1));
    sandbox.git(&["diff", "--cached"]).exits(0);

    let conflicts = sandbox.jarvig(&["resolve", "--json"]).exits(1).json()["conflicts"].clone();
    sandbox.jarvig(&["resolve", "--theirs", conflicts[0]["id"].as_str().unwrap()]).exits(1);
    assert_eq!(sandbox.heights(), [6.0, 5.0]);
    sandbox.jarvig(&["resolve", LEVEL, "--ours", "Ball"]).exits(0);
    assert_eq!(sandbox.heights(), [6.0, 5.0]);

    // A merge that is begun again has no choices made.
    for side in ["ours", "theirs"] {
        sandbox.git(&["reset", "--hard"]).exits(0);
        sandbox.git(&["merge", "theirs"]).exits(1);
        assert_eq!(sandbox.jarvig(&["resolve", "--json"]).exits(1).json()["conflicts"], conflicts);
        sandbox.jarvig(&["resolve", "--prefer", side]).exits(0);
    }
    sandbox.commit();
    assert_eq!((sandbox.heights(), sandbox.level().named("Ours").count()), ([6.0, 6.0], 1));
}

#[test]
fn resolve_does_not_replace_later_work_in_a_file_without_markers() {
    let sandbox = Sandbox::new();
    sandbox.stop_at_two_conflicts();
    sandbox.use_old_driver();
    sandbox.git(&["merge", "theirs"]).exits(1);
    sandbox.jarvig(&["resolve"]).exits(1).says("2 open conflicts");
    assert_eq!(sandbox.heights(), [5.0, 5.0]);

    sandbox.edit(&[create("Later")]);
    let edited = sandbox.read(LEVEL);
    for arguments in [&["resolve"][..], &["resolve", "--prefer", "theirs"]] {
        sandbox.jarvig(arguments).exits(1).says("has been edited");
    }
    assert_eq!(sandbox.read(LEVEL), edited);
    sandbox.jarvig(&["resolve", "--prefer", "theirs", "--force"]).exits(0);
    assert_eq!((sandbox.heights(), sandbox.read("Saved/Backup/Main.jarviglevel")), ([6.0, 6.0], edited));
}

#[test]
fn a_catalog_with_markers_is_kept_when_resolve_replaces_it() {
    let sandbox = Sandbox::new();
    sandbox.write_catalog(&["a"]);
    sandbox.diverge(|| sandbox.write_catalog(&["a", "b"]), || sandbox.write_catalog(&["a", "c"]));
    sandbox.git(&["merge", "theirs"]).exits(1);
    let half_mended = sandbox.read(CATALOG);
    sandbox.jarvig(&["resolve"]).exits(0);
    assert_eq!(sandbox.read(&format!("Saved/Backup/Project/{CATALOG}")), half_mended);
}

#[test]
fn resolve_brings_in_their_work_when_git_could_not_run_the_driver() {
    let sandbox = Sandbox::new();
    sandbox.diverge(|| drop(sandbox.edit(&[create("Tree")])), || drop(sandbox.edit(&[create("Rock")])));
    sandbox.git(&["config", "merge.jarvig.driver", "./moved-away"]).exits(0);
    sandbox.git(&["merge", "theirs"]).exits(1);
    assert_eq!(sandbox.level().named("Rock").count(), 0);

    // There is no conflict to choose about, and yet this file must not be called finished.
    let ours = sandbox.read(LEVEL);
    sandbox.edit(&[create("Later")]);
    assert_eq!(sandbox.jarvig(&["resolve", "--json"]).exits(1).json()["problems"][0]["file"], LEVEL);

    sandbox.write(LEVEL, ours);
    sandbox.jarvig(&["resolve"]).exits(0).says("git add");
    assert_eq!(["Tree", "Rock"].map(|name| sandbox.level().named(name).count()), [1, 1]);
}

#[test]
fn a_file_that_one_side_deleted_is_left_to_git() {
    let sandbox = Sandbox::new();
    sandbox.diverge(|| drop(sandbox.edit(&[create("Tree")])), || drop(sandbox.git(&["rm", LEVEL])));
    sandbox.git(&["merge", "theirs"]).exits(1);
    assert_eq!(sandbox.jarvig(&["resolve", "--json"]).exits(1).says("git rm").json()["problems"][0]["file"], LEVEL);
}

#[test]
fn branches_that_merged_each_other_and_chose_differently_conflict_again() {
    let sandbox = Sandbox::new();
    let delete = |name| json!({"op": "delete", "entity": name}).to_string();
    sandbox.diverge(
        || drop(sandbox.edit(&[set_height("Ball", 5.0), delete("Crate"), create("Tree")])),
        || drop(sandbox.edit(&[set_height("Ball", 6.0), set_height("Crate", 6.0), create("Rock")])),
    );
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["tag", "ours-before"]).exits(0);
    for (branch, other) in [("theirs", "ours-before"), ("ours", "theirs~")] {
        sandbox.git(&["checkout", branch]).exits(0);
        sandbox.git(&["merge", other]).exits(1);
        sandbox.jarvig(&["resolve", "--prefer", "ours"]).exits(0);
        sandbox.commit();
    }
    // Both ancestors' clean changes are in the base, so undoing one of each is no conflict, and is not undone.
    sandbox.edit(&[delete("Tree"), delete("Rock")]);
    sandbox.commit();

    sandbox
        .git(&["merge", "theirs"])
        .exits(1)
        .says("2 open conflicts")
        .says("Ball: translation")
        .says("Crate: deleted");
    sandbox.jarvig(&["resolve", "--prefer", "theirs"]).exits(0);
    assert_eq!(
        (sandbox.heights(), ["Tree", "Rock"].map(|name| sandbox.level().named(name).count())),
        ([6.0; 2], [0; 2])
    );
}

#[test]
fn a_value_set_back_after_branches_merged_each_other_is_not_undone() {
    let sandbox = Sandbox::new();
    let first_height = sandbox.height_of("Ball");
    let stroke = |height| drop(sandbox.edit(&[set_height("Ball", height)]));
    sandbox.diverge(|| stroke(5.0), || stroke(6.0));
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["tag", "theirs-before", "theirs"]).exits(0);
    for (branch, other, side) in [("theirs", "ours", "theirs"), ("ours", "theirs-before", "ours")] {
        sandbox.git(&["checkout", branch]).exits(0);
        sandbox.git(&["merge", other]).exits(1);
        sandbox.jarvig(&["resolve", "--prefer", side]).exits(0);
        sandbox.commit();
    }
    stroke(first_height);
    sandbox.commit();
    sandbox.git(&["merge", "theirs"]).exits(1).says("Ball: translation");
    sandbox.jarvig(&["resolve", "--ours", "Ball"]).exits(0);
    assert_eq!(sandbox.height_of("Ball"), first_height);
}

#[test]
fn a_conflict_among_three_common_ancestors_is_met_again() {
    let sandbox = Sandbox::new();
    let work = |height, name| drop(sandbox.edit(&[set_height("Ball", height), create(name)]));
    sandbox.diverge(|| work(5.0, "Tree"), || work(6.0, "Rock"));
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["checkout", "-b", "third", "ours~"]).exits(0);
    work(7.0, "Bush");
    sandbox.commit();
    for (first, others) in [("ours", ["theirs", "third"]), ("theirs", ["third", "ours"]), ("third", ["ours", "theirs"])]
    {
        sandbox.git(&["checkout", "-b", &format!("{first}-won"), first]).exits(0);
        for other in others {
            sandbox.git(&["merge", other]).exits(1);
            sandbox.jarvig(&["resolve", "--prefer", "ours"]).exits(0);
            sandbox.commit();
        }
    }
    for (one, other) in [("ours-won", "theirs-won"), ("theirs-won", "third-won"), ("third-won", "ours-won")] {
        sandbox.git(&["checkout", one]).exits(0);
        sandbox.git(&["merge", other]).exits(1).says("1 open conflict.").says("Ball: translation");
        sandbox.git(&["merge", "--abort"]).exits(0);
    }
}

#[test]
fn a_broken_side_stops_the_merge_and_leaves_ours() {
    let sandbox = Sandbox::new();
    sandbox.diverge(|| drop(sandbox.edit(&[create("Tree")])), || sandbox.write(LEVEL, "{\n"));
    sandbox.jarvig(&["git-setup"]).exits(0);
    let ours = sandbox.read(LEVEL);
    sandbox.git(&["diff", "ours", "theirs"]).exits(0).says("-  \"schema\"");
    sandbox.git(&["merge", "theirs"]).exits(1).says("Main.jarviglevel (theirs)");
    assert_eq!(sandbox.read(LEVEL), ours);
}

#[test]
fn git_setup_needs_a_repository_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox.jarvig(&["git-setup"]).exits(1).says("git init");
    sandbox.git(&["init"]).exits(0);
    let ours = sandbox.read(".gitattributes");
    sandbox.write(".gitattributes", "*.png binary");
    for changed in [true, false] {
        assert_eq!(sandbox.jarvig(&["git-setup", "--json"]).exits(0).json()["attributes_changed"], changed);
        assert_eq!(sandbox.read(".gitattributes"), [b"*.png binary\n", &ours[..]].concat());
    }
}
