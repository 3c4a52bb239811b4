//! Tests that run the real binaries, and what they share.

mod assets;
mod bots;
mod command_line;
mod crashes;
mod dependencies;
mod edit;
mod fmt_all;
mod game_components;
mod game_server;
mod games;
mod git;
mod git_dependent_conflicts;
mod git_histories;
mod git_lfs;
mod git_markers;
mod import;
#[cfg(unix)]
mod operating;
mod organizing;
#[cfg(unix)]
mod oversize;
mod players;
mod prefabs;
mod replays;
#[cfg(unix)]
mod rerun;
mod scatter;
mod server;
mod shapes;
mod terrain;
mod token;

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use jarvig_core::LevelDocument;
use jarvig_core::serde_json::{self, Value};

const JARVIG: &str = env!("CARGO_BIN_EXE_jarvig");
const SERVER: &str = env!("CARGO_BIN_EXE_jarvig-server");
const LEVEL: &str = "Content/Levels/Main.jarviglevel";

/// A new project, in a folder whose name would trouble a shell.
struct Sandbox {
    root: PathBuf,
    temporary: tempfile::TempDir,
    as_on_a_terminal: bool,
}

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Ran {
    fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in\n{}\n{}", self.out, self.err);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().unwrap()).unwrap()
    }
}

impl Sandbox {
    fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().join("it's 100% $HOME; 庭");
        Ran::of(piped(Command::new(JARVIG).arg("new").arg(&root))).exits(0);
        Self { root, temporary, as_on_a_terminal: false }
    }

    /// Takes the sky out of the level, which is all that needs format version 101.
    fn at_version_6(self) -> Self {
        let mut level: Value = serde_json::from_slice(&self.read(LEVEL)).unwrap();
        level["world_settings"].as_object_mut().unwrap().shift_remove("sky").unwrap();
        level["format_version"] = 6.into();
        self.write(LEVEL, LevelDocument::parse(level.to_string().as_bytes()).unwrap().to_bytes());
        self
    }

    /// In the project's folder, and blind to the user's own git configuration.
    fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
            command.env_remove(name);
        }
        command.env("GIT_CONFIG_GLOBAL", self.temporary.path().join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.temporary.path()).env("LC_ALL", "C");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("AGONES_SDK_HTTP_PORT");
        command.envs(self.as_on_a_terminal.then_some(("CLICOLOR_FORCE", "1")));
        command
    }

    fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str], input: &str) -> Ran {
        let mut child = piped(&mut self.command(program, arguments));
        // A command that fails early reads nothing.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        Ran::of(child)
    }

    /// Runs `jarvig` after a shell command, such as one that sets a limit.
    #[cfg(unix)]
    fn jarvig_after(&self, setup: &str, arguments: &[&str], input: &str) -> Ran {
        let script = format!(r#"{setup}; exec "$0" "$@""#);
        self.run("sh", &[&["-c", &script, JARVIG], arguments].concat(), input)
    }

    fn jarvig(&self, arguments: &[&str]) -> Ran {
        self.run(JARVIG, arguments, "")
    }

    #[track_caller]
    fn edit(&self, lines: &[String]) -> Ran {
        self.run(JARVIG, &["edit", LEVEL, "--json"], &lines.join("\n")).exits(0)
    }

    fn read(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.root.join(file)).unwrap()
    }

    fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.root.join(file), bytes).unwrap();
    }

    fn level(&self) -> LevelDocument {
        LevelDocument::open(self.root.join(LEVEL)).unwrap()
    }

    fn height_of(&self, name: &str) -> f64 {
        self.level().named(name).next().unwrap().pose().position.y
    }
}

fn piped(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn create(name: &str) -> String {
    serde_json::json!({"op": "create", "name": name, "components": ["MeshRenderer"]}).to_string()
}

fn set_height(name: &str, y: f64) -> String {
    format!(
        r#"{{"op": "set_field", "entity": "{name}", "component": "Transform", "field": "translation.y", "value": {y}}}"#
    )
}
