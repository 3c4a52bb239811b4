//! The programs' exit statuses and JSON keys as facts, found by running each command as a user's script would.
//!
//! The runs also use what `--help` does not show: the keys of `jarvig edit`, the server's console, and the hidden
//! arguments that an earlier `git-setup` wrote into users' repositories.

use std::fs;
use std::io::Write;
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::listing::Facts;

const LEVEL: &str = "Content/Levels/Main.jarviglevel";

/// Objects whose keys are data, such as the names of passes.
const MAPS: [&str; 4] = ["components", "failures", "passes_ms", "watched"];
/// Values whose inside is not ours to promise: parts of a level, and a JSON Schema's own vocabulary.
const OPAQUE: [&str; 4] = ["changes[].before", "changes[].after", "properties", "$defs"];

const EVERY_EDIT: &str = r#"
{"op": "create", "name": "Post", "parent": "Wall", "components": ["Camera", {"type": "PointLight", "intensity": 5}]}
{"op": "create", "name": "Sign", "parent_uuid": null, "uuid": "8f14e45f-ceea-467f-a8d5-0d7c1e5b9a11"}
{"op": "duplicate", "entity": "Post", "name": "Second Post"}
{"op": "rename", "entity": "Sign", "name": "Board"}
{"op": "reparent", "entity": "Board", "parent": "Post"}
{"op": "add_component", "entity": "Board", "component": {"type": "MeshRenderer", "mesh": {"name": "sphere"}}}
{"op": "remove_component", "entity": "Second Post", "component": "Camera"}
{"op": "set_field", "entity": "Ball", "component": "Transform", "field": "translation.y", "value": 2}
{"op": "set_startup_camera", "entity": "Post"}
{"op": "rename_level", "name": "Yard"}
{"op": "delete", "entity": "Crate"}
"#;

const PREFAB_EDITS: &str = r#"
{"op": "place_prefab", "prefab": "Content/Post.jarvigprefab", "name": "Pole", "translation": [1, 0, 0], "parent": "Wall"}
{"op": "unpack_prefab", "entity": "Pole"}
"#;

const LAYER_EDITS: &str = r#"
{"op": "add_layer", "entity": "Hill", "name": "Soil", "id": "1c9e6679-7425-40de-944b-e07fc1f90ae7"}
{"op": "add_layer", "entity": "Hill", "material": "Rock", "coverage": {"by_rule": true, "slope_deg": [30, 90]}}
{"op": "paint", "entity": "Hill", "layer": "Rock", "points": [[0, 0], [1, 1]], "radius_m": 4, "brush": "erase"}
{"op": "move_layer", "entity": "Hill", "layer": "Rock", "index": 0}
{"op": "remove_layer", "entity": "Hill", "layer": 1}
"#;

const TRIANGLE: &str = r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["EXT_made_up"],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
  "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
  "bufferViews": [{"buffer": 0, "byteLength": 9}], "buffers": [{"byteLength": 9, "uri": "data:;base64,AAAAAQAAAAEA"}]}"#;

pub fn describe(binaries: &Path) -> Result<Facts> {
    let scratch = tempfile::tempdir()?;
    let mut script = Script { binaries: binaries.to_owned(), folder: scratch.path().to_owned(), facts: Facts::new() };
    script.run("jarvig new .", "")?;
    script.read_and_edit()?;
    script.merge_files()?;
    script.merge_in_git()?;
    script.serve_and_draw()?;
    script.use_prefabs()?;
    script.dress_terrain()?;
    script.knock_with_tokens()?;
    Ok(script.facts)
}

struct Script {
    binaries: PathBuf,
    /// A new project, and the working folder of every run.
    folder: PathBuf,
    facts: Facts,
}

impl Script {
    fn read_and_edit(&mut self) -> Result<()> {
        self.run("jarvig edit . --dry-run", EVERY_EDIT)?;
        self.run("jarvig edit .", EVERY_EDIT)?;
        self.write("sail.gltf", TRIANGLE)?;
        self.run("jarvig import . sail.gltf --place", "")?;

        let level = fs::read_to_string(self.folder.join(LEVEL))?;
        self.write("untidy.jarviglevel", &level.replace("\n", "\n "))?;
        self.write("invalid.jarviglevel", &level.replace("\"Perspective\"", "\"Perspectiv\""))?;
        for line in [
            "jarvig validate .",
            "jarvig validate invalid.jarviglevel",
            "jarvig info . --list",
            "jarvig info invalid.jarviglevel",
            "jarvig fmt untidy.jarviglevel --check",
            "jarvig fmt untidy.jarviglevel invalid.jarviglevel",
            "jarvig schema level",
            "jarvig schema level .",
            "jarvig schema project",
            "jarvig schema types",
            "jarvig bench .",
            "jarvig no-such-command",
        ] {
            self.run(line, "")?;
        }
        Ok(())
    }

    fn use_prefabs(&mut self) -> Result<()> {
        self.run("jarvig prefab create . Post -o Content/Post.jarvigprefab", "")?;
        self.run("jarvig edit .", PREFAB_EDITS)?;
        self.run("jarvig edit Content/Post.jarvigprefab", r#"{"op": "rename", "entity": "Board", "name": "Sign"}"#)?;
        self.run("jarvig prefab sync Content/Levels/Main.jarviglevel --check", "")?;
        self.run("jarvig prefab sync Content/Levels/Main.jarviglevel", "")?;
        self.run("jarvig schema prefab", "")
    }

    fn dress_terrain(&mut self) -> Result<()> {
        self.write("hill.r16", "aabbccddeeffgghhii")?;
        self.run("jarvig heightmap import . hill.r16 --new Hill --heights -5 20 --width 8", "")?;
        self.run("jarvig heightmap import . hill.r16 --size 2x2", "")?;
        self.run("jarvig heightmap export . -o hill.r32 --terrain Hill --byte-order big", "")?;
        self.run("jarvig edit . --dry-run", LAYER_EDITS)
    }

    fn knock_with_tokens(&mut self) -> Result<()> {
        self.run("jarvig token --new-key server.key", "")?;
        self.run("jarvig token --key server.key --server 127.0.0.1:7777 --lifetime 60", "")?;
        // A socket that never answers. Its port is not part of the facts.
        let silent = UdpSocket::bind("127.0.0.1:0")?;
        let line = "jarvig bots . --count 2 --seconds 0.1 --key server.key";
        let output = self.execute(&format!("{line} --json --connect {}", silent.local_addr()?), "")?;
        self.facts.insert(format!("`{line}` with no answer exits with {}", output.status.code().unwrap_or(-1)));
        self.note_json(&format!("`{line}`"), &String::from_utf8(output.stdout)?);
        Ok(())
    }

    fn merge_files(&mut self) -> Result<()> {
        for (name, height) in [("base", 1), ("ours", 2), ("theirs", 3)] {
            self.move_ball(height)?;
            fs::copy(self.folder.join(LEVEL), self.folder.join(name))?;
        }
        for line in [
            "jarvig diff base base",
            "jarvig diff base ours",
            "jarvig merge base ours theirs -o merged",
            "jarvig merge base ours theirs -o merged --prefer theirs",
            "jarvig git-diff -- Main.jarviglevel base 0 100644 ours 0 100644",
            "jarvig merge --git-path=Main.jarviglevel base ours theirs",
            "jarvig merge --git-ancestors --git-path=Main.jarviglevel base base theirs",
            "jarvig merge --git-markers=7 --git-path=Main.jarviglevel ours ours theirs",
        ] {
            self.run(line, "")?;
        }
        Ok(())
    }

    fn merge_in_git(&mut self) -> Result<()> {
        self.git("init --initial-branch main")?;
        self.run("jarvig git-setup", "")?;
        self.git("add --all")?;
        self.git("commit --message base")?;
        for (branch, height) in [("theirs", 4), ("ours", 5)] {
            self.git(&format!("switch --create {branch} main"))?;
            self.move_ball(height)?;
            self.git("commit --all --message moved")?;
        }
        ensure!(self.git("merge theirs").is_err(), "git merged two moves of one entity without a conflict");
        self.run("jarvig resolve", "")?;
        self.run("jarvig resolve --theirs Ball", "")
    }

    fn serve_and_draw(&mut self) -> Result<()> {
        self.run("jarvig-server . --ticks 2 --unpaced", "")?;
        self.run("jarvig-server . --ticks 2 --unpaced --watch Ball", "")?;
        self.run("jarvig-server . --ticks 2 --unpaced --seed 7 --record run.jarvigreplay", "")?;
        self.run("jarvig-server . --unpaced --replay run.jarvigreplay", "")?;
        self.run("jarvig-server ours --unpaced --replay run.jarvigreplay", "")?;
        self.write("walk.jsonl", r#"{"tick": 0, "Move": [0, 1]}"#)?;
        self.run("jarvig-server . --ticks 2 --unpaced --pawn walk --input walk.jsonl", "")?;
        self.run("jarvig-server . --write-types", "")?;
        self.run("jarvig-server invalid.jarviglevel", "")?;
        self.converse(&["status", "help", "pause", "step", "resume", "stop", "load .", "start", "start", "players"])?;
        self.run("jarvig-server . --ticks 2 --listen 127.0.0.1:0 --open --metrics 127.0.0.1:0", "")?;
        let log = self.execute("jarvig-server . --ticks 1 --log-json", "")?.stderr;
        for line in String::from_utf8(log)?.lines() {
            self.note_json("jarvig-server --log-json", line);
        }
        self.run("jarvig-render . --size 32x32 --frames 2 --view direct", "")?;
        self.run("jarvig-render invalid.jarviglevel", "")
    }

    /// Notes the answer to each command of the server's console.
    fn converse(&mut self, commands: &[&str]) -> Result<()> {
        let output = self.execute("jarvig-server . --json", &format!("{}\nquit\n", commands.join("\n")))?;
        for (index, (command, answer)) in commands.iter().zip(String::from_utf8(output.stdout)?.lines()).enumerate() {
            self.note_json(&format!("jarvig-server console, line {}, {command}", index + 1), answer);
        }
        Ok(())
    }

    /// Runs a command with `--json`, and notes its status and the keys of its last line.
    fn run(&mut self, line: &str, input: &str) -> Result<()> {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let output = self.execute(&format!("{program} --json {arguments}"), input)?;
        self.facts.insert(format!("`{line}` exits with {}", output.status.code().unwrap_or(-1)));
        self.note_json(&format!("`{line}`"), String::from_utf8(output.stdout)?.lines().last().unwrap_or_default());
        Ok(())
    }

    /// Text that is no JSON has no keys, so any that were released show as missing.
    fn note_json(&mut self, subject: &str, text: &str) {
        let value = serde_json::from_str(text).unwrap_or_default();
        self.facts.extend(keys_of(&value, "").into_iter().map(|key| format!("{subject} gives {key}")));
    }

    fn move_ball(&self, height: u32) -> Result<()> {
        let fields = r#""op": "set_field", "entity": "Ball", "component": "Transform", "field": "translation.y""#;
        let output = self.execute("jarvig edit .", &format!(r#"{{{fields}, "value": {height}}}"#))?;
        ensure!(output.status.success(), "jarvig edit failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn git(&self, arguments: &str) -> Result<()> {
        let identity = ["-c", "user.name=JARVIG", "-c", "user.email=jarvig@example.invalid"];
        let output = self.command("git".as_ref()).args(identity).args(arguments.split(' ')).output()?;
        ensure!(output.status.success(), "git {arguments} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn execute(&self, line: &str, input: &str) -> Result<Output> {
        let mut words = line.split_whitespace();
        let mut command = self.command(&self.binaries.join(words.next().unwrap_or_default()));
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {line}"))?;
        if let Some(mut stdin) = child.stdin.take() {
            // A command that fails early reads nothing, and its status says so.
            stdin.write_all(input.as_bytes()).ok();
        }
        Ok(child.wait_with_output()?)
    }

    /// Blind to the user's git configuration, and to any repository that holds the scratch folder.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
            command.env_remove(name);
        }
        command.env("GIT_CONFIG_GLOBAL", self.folder.join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.folder.parent().unwrap_or(&self.folder));
        command
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder.join(name), text)?)
    }
}

/// The path of every key in a value, and its type wherever it is not null.
fn keys_of(value: &Value, path: &str) -> Facts {
    let mut keys = Facts::new();
    if !path.is_empty() {
        keys.insert(path.to_owned());
    }
    if OPAQUE.contains(&path) {
        return keys;
    }
    let kind = match value {
        Value::Null => return keys,
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(items) => {
            keys.extend(items.iter().flat_map(|item| keys_of(item, &format!("{path}[]"))));
            "an array"
        }
        Value::Object(members) => {
            for (key, member) in members {
                let key = if MAPS.contains(&path) { "*" } else { key };
                keys.extend(keys_of(member, format!("{path}.{key}").trim_start_matches('.')));
            }
            "an object"
        }
    };
    if !path.is_empty() {
        keys.insert(format!("{path} as {kind}"));
    }
    keys
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_renamed_or_retyped_key_takes_a_fact_away_and_a_new_one_does_not() {
        let released = keys_of(&json!({"problems": [{"line": 1, "help": null}]}), "");
        for (now, breaks) in [
            (json!({"problems": [{"row": 1, "help": null}]}), true),
            (json!({"problems": [{"line": "1", "help": null}]}), true),
            (json!({"problems": [{"line": 1}]}), true),
            (json!({"problems": [{"line": 7, "help": "more", "column": 2}], "valid": false}), false),
        ] {
            assert_eq!(!released.is_subset(&keys_of(&now, "")), breaks, "{now}");
        }
    }
}
