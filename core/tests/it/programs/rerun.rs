//! A command that failed or was killed half way works when it is run again, and leaves no trace of the first try.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::{JARVIG, LEVEL, Sandbox, create};
use crate::files::{contents, write};
use crate::gltf_file::GltfFile;

const SETTINGS: &str = "Config/Project.jarvigsettings";
const CATALOG: &str = "Content/Assets/catalog.jarvigassets";
const IMPORT: [&str; 4] = ["import", ".", "../art/scene.gltf", "--place"];

/// Limits on a file's size, in blocks of 512 bytes. Passing one kills the process or, with the trap, fails the write.
fn size_limits(blocks: &[u32]) -> Vec<String> {
    let limits = |blocks| ["", "trap '' XFSZ; "].map(|trap| format!("{trap}ulimit -c 0; ulimit -f {blocks}"));
    blocks.iter().flat_map(limits).collect()
}

impl Sandbox {
    fn names_under(&self, folder: &str) -> BTreeSet<PathBuf> {
        let folder = self.root.join(folder);
        contents(&folder).keys().map(|path| path.strip_prefix(&folder).unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn fails_after(&self, setup: &str, arguments: &[&str], input: &str) {
        let ran = self.jarvig_after(setup, arguments, input);
        assert!(matches!(ran.status, None | Some(1)), "after {setup}: {:?} {}", ran.status, ran.err);
    }

    /// Checks that `new` makes `game` as it made `whole/game`, and removes it again.
    #[track_caller]
    fn completes_game(&self) {
        self.jarvig(&["new", "game"]).exits(0);
        self.jarvig(&["validate", "game"]).exits(0).says("0 warnings");
        assert_eq!(self.names_under("game"), self.names_under("whole/game"));
        for file in [".gitignore", ".gitattributes"] {
            assert_eq!(self.read(&format!("game/{file}")), self.read(&format!("whole/game/{file}")));
        }
        fs::remove_dir_all(self.root.join("game")).unwrap();
    }

    /// Puts in `game` what the first steps of `new` make.
    fn begin_game(&self, steps: usize) {
        for name in &NEW_STEPS[..steps] {
            match fs::read(self.root.join("whole/game").join(name)) {
                Ok(bytes) => drop(write(&self.root.join("game"), name, &bytes)),
                Err(_) => fs::create_dir_all(self.root.join("game").join(name)).unwrap(),
            }
        }
    }

    /// A model whose files are copied in order of size: 1 KiB, 3 KiB, and then the model itself at 5 KiB.
    fn write_model(&self, version: u8) {
        let mut file = GltfFile::square().textured("maps/wood.png");
        file.buffer.resize(3 << 10, version);
        let mut text = file.text(Some("scene.bin"));
        text.resize((5 << 10) + usize::from(version), b' ');
        let mut image = crate::gltf_file::png(version);
        image.resize(1 << 10, 0);
        for (name, bytes) in [("maps/wood.png", &image), ("scene.bin", &file.buffer), ("scene.gltf", &text)] {
            write(&self.temporary.path().join("art"), name, bytes);
        }
    }
}

/// What `new` makes before the project file, in order.
const NEW_STEPS: [&str; 10] = [
    "",
    "Content",
    "Content/Levels",
    "Content/Materials",
    "Content/Meshes",
    ".gitignore",
    ".gitattributes",
    LEVEL,
    "Config",
    SETTINGS,
];

fn with_whole_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.jarvig(&["new", "whole/game"]).exits(0);
    sandbox
}

#[test]
fn new_completes_a_project_after_a_failed_write_at_any_step() {
    let sandbox = with_whole_game();
    for steps in 0..=NEW_STEPS.len() {
        sandbox.begin_game(steps);
        sandbox.completes_game();
        for limit in size_limits(&[0]) {
            sandbox.begin_game(steps);
            sandbox.fails_after(&limit, &["new", "game"], "");
            sandbox.completes_game();
        }
    }
    for limit in size_limits(&[4]) {
        sandbox.fails_after(&limit, &["new", "game"], "");
        sandbox.completes_game();
    }
}

#[test]
fn new_works_once_an_obstacle_is_gone() {
    let sandbox = with_whole_game();
    for obstacle in ["game/.gitignore", "game/.gitattributes"].map(|name| sandbox.root.join(name)) {
        fs::create_dir_all(&obstacle).unwrap();
        sandbox.jarvig(&["new", "game"]).exits(1);
        fs::remove_dir(&obstacle).unwrap();
        sandbox.completes_game();
    }
}

#[test]
fn new_refuses_an_unfinished_project_that_holds_any_work() {
    let sandbox = with_whole_game();
    let game = sandbox.root.join("game");
    let text_of = |file| String::from_utf8(sandbox.read(&format!("whole/game/{file}"))).unwrap();
    let assert_refused = || {
        let before = contents(&game);
        sandbox.jarvig(&["new", "game"]).exits(1).says("not empty");
        assert_eq!(contents(&game), before);
        fs::remove_dir_all(&game).unwrap();
    };
    for (file, text) in [
        (LEVEL, text_of(LEVEL).replace("Crate", "Chest")),
        (LEVEL, String::new()),
        (SETTINGS, text_of(SETTINGS) + "\n"),
        ("Content/Levels/Other.jarviglevel", text_of(LEVEL)),
        ("Content/Meshes/.notes", String::new()),
        ("notes.txt", String::new()),
        (".game.jarvigproject", text_of("game.jarvigproject")),
    ] {
        sandbox.begin_game(NEW_STEPS.len());
        write(&game, file, text.as_bytes());
        assert_refused();
    }
    fs::create_dir_all(game.join("Content/Sounds")).unwrap();
    assert_refused();
    fs::create_dir_all(game.join(".elsewhere")).unwrap();
    std::os::unix::fs::symlink(".elsewhere", game.join("Content")).unwrap();
    assert_refused();
}

#[test]
fn import_takes_up_what_a_failed_one_left() {
    let whole = Sandbox::new();
    whole.write_model(0);
    whole.jarvig(&IMPORT).exits(0);
    // These stop at the image, the buffer, the model and the level.
    for limit in size_limits(&[0, 4, 8, 12]) {
        let sandbox = Sandbox::new();
        sandbox.write_model(0);
        sandbox.fails_after(&limit, &IMPORT, "");
        sandbox.jarvig(&IMPORT).exits(0);
        assert_eq!(sandbox.names_under("."), whole.names_under("."), "after {limit}");
        assert_eq!(sandbox.level().named("scene").count(), 1);

        sandbox.write_model(1);
        sandbox.fails_after(&limit, &IMPORT, "");
        sandbox.jarvig(&IMPORT).exits(0).says("again");
        assert_eq!(sandbox.names_under("Content"), whole.names_under("Content"), "after {limit}");
        assert_eq!(sandbox.read("Content/Meshes/scene/scene.bin"), sandbox.read("../art/scene.bin"));
    }
}

#[test]
fn import_lists_a_whole_copy_that_is_there_but_not_one_with_other_work() {
    let sandbox = Sandbox::new();
    sandbox.write_model(0);
    sandbox.write("../art/door.glb", GltfFile::square().glb());
    // Removing the catalog leaves what an import that is killed before its last step does.
    let import = |model| {
        let report = sandbox.jarvig(&["import", ".", &format!("../art/{model}"), "--json"]).exits(0).json();
        fs::remove_file(sandbox.root.join(CATALOG)).unwrap();
        report["source"].as_str().unwrap().to_owned()
    };
    for _first_and_second_try in 0..2 {
        assert_eq!(import("door.glb"), "Content/Meshes/door.glb");
        assert_eq!(import("scene.gltf"), "Content/Meshes/scene/scene.gltf");
    }
    sandbox.write("Content/Meshes/door.glb", "mine");
    assert_eq!(import("door.glb"), "Content/Meshes/door-2.glb");
    sandbox.write("Content/Meshes/scene/maps/wood.png", "mine");
    assert_eq!(import("scene.gltf"), "Content/Meshes/scene-2/scene.gltf");
    sandbox.write("Content/Meshes/scene-2/notes.txt", "mine");
    assert_eq!(import("scene.gltf"), "Content/Meshes/scene-3/scene.gltf");
}

#[test]
fn edit_and_fmt_work_after_a_failed_save() {
    let script = create("Box");
    for arguments in [&["edit", "."][..], &["fmt", "."], &["fmt", "--all", "."]] {
        // The padding makes the backup larger than the new version, so that the second limit stops only the backup.
        let untidy = || {
            let sandbox = Sandbox::new();
            sandbox.write(LEVEL, [sandbox.read(LEVEL), vec![b'\n'; 100_000]].concat());
            sandbox
        };
        let whole = untidy();
        whole.run(JARVIG, arguments, &script).exits(0);
        for limit in size_limits(&[4, 80]) {
            let sandbox = untidy();
            let before = sandbox.read(LEVEL);
            sandbox.fails_after(&limit, arguments, &script);
            assert!(sandbox.read(LEVEL) == before);
            sandbox.run(JARVIG, arguments, &script).exits(0);
            assert_eq!(sandbox.names_under("."), whole.names_under("."), "after {limit}");
            assert_eq!(sandbox.read(LEVEL).len(), whole.read(LEVEL).len());
        }
    }
}

#[test]
fn a_command_that_only_prints_says_so_when_it_cannot() {
    let sandbox = Sandbox::new();
    let before = contents(&sandbox.root);
    for arguments in [["schema", "level"], ["completions", "bash"], ["bench", "."]] {
        let full = "trap '' XFSZ; ulimit -f 0; exec > ../output";
        sandbox.jarvig_after(full, &arguments, "").exits(1).says("standard output could not be written");
        sandbox.jarvig(&arguments).exits(0);
    }
    assert_eq!(contents(&sandbox.root), before);
}
