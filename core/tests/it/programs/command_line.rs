//! `jarvig`, as a user or a script runs it.

use std::process::Stdio;

use jarvig_core::serde_json::{self, Value, json};

use super::{JARVIG, LEVEL, Ran, SERVER, Sandbox, create};
use crate::files::contents;

/// Each reads the project and succeeds.
const READING: [&[&str]; 9] = [
    &["validate", "."],
    &["info", ".", "--list"],
    &["info", LEVEL, "--list", "--json"],
    &["fmt", LEVEL, "--check"],
    &["fmt", LEVEL, "--stdout"],
    &["diff", LEVEL, LEVEL, "--json"],
    &["bench", LEVEL],
    &["schema", "level"],
    &["completions", "bash"],
];

fn minified(bytes: &[u8]) -> String {
    serde_json::from_slice::<Value>(bytes).unwrap().to_string()
}

#[test]
fn a_new_project_is_valid_lit_and_ready_for_git() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.jarvig(&["validate", ".", "--json"]).exits(0).json(), json!({"valid": true, "problems": []}));
    let info = sandbox.jarvig(&["info", ".", "--json"]).exits(0).json();
    assert_eq!((&info["name"], &info["components"]["DirectionalLight"]), (&json!("Main"), &json!(1)));
    assert!(info["startup_camera"].is_string());
    assert_eq!(sandbox.read(".gitignore"), b"Saved/\nIntermediate/\n");
    assert!(sandbox.read(".gitattributes").starts_with(b"*.jarviglevel "));

    let before = contents(&sandbox.root);
    sandbox.jarvig(&["new", "."]).exits(1).says("not empty");
    sandbox.jarvig(&["new", LEVEL]).exits(1);
    assert_eq!(contents(&sandbox.root), before);
}

#[test]
fn new_adds_to_a_gitignore_that_is_there() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.root.join("second")).unwrap();
    sandbox.write("second/.gitignore", "*.blend1\nSaved/");
    sandbox.jarvig(&["new", "second"]).exits(0);
    assert_eq!(sandbox.read("second/.gitignore"), b"*.blend1\nSaved/\nIntermediate/\n");
}

#[test]
fn validate_reads_every_level_and_points_to_a_backup() {
    let sandbox = Sandbox::new();
    sandbox.edit(&[create("Box")]);
    let text = String::from_utf8(sandbox.read(LEVEL)).unwrap();
    sandbox.write("Content/Other.JARVIGLEVEL", text.replace("\"Perspective\"", "\"Perspectve\""));
    sandbox.write(LEVEL, &text[..text.len() / 2]);

    let report = sandbox.jarvig(&["validate", ".", "--json"]).exits(1).says("did you mean `Perspective`").json();
    let [cut, misspelt] = &report["problems"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(report["valid"], false);
    assert!(cut["help"].as_str().unwrap().replace('\\', "/").ends_with("Saved/Backup/Main.jarviglevel"), "{cut}");
    assert_eq!(misspelt["line"], text.lines().position(|line| line.contains("Perspective")).unwrap() + 1);
    assert!(misspelt["entity"].is_string() && misspelt["file"].as_str().unwrap().ends_with("Other.JARVIGLEVEL"));
}

#[test]
fn a_folder_that_cannot_be_listed_does_not_pass_for_valid() {
    let sandbox = Sandbox::new();
    let file = jarvig_core::Project::open(&sandbox.root).unwrap().path().to_owned();
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(file, text.replace("\"Content\"", "\".gitignore\"")).unwrap();
    sandbox.jarvig(&["validate", "."]).exits(1).says("cannot list the folder");
}

#[test]
fn wrong_usage_is_2_and_bad_input_is_1() {
    let sandbox = Sandbox::new();
    for wrong in [&[][..], &["validate"], &["fmt", LEVEL, "--check", "--stdout"], &["schema", "mesh"]] {
        sandbox.jarvig(wrong).exits(2);
    }
    for command in ["validate", "info", "fmt", "edit", "bench"] {
        let report = sandbox.jarvig(&[command, "absent.jarviglevel", "--json"]).exits(1).says("absent").json();
        assert_eq!(report["problems"][0]["severity"], "error");
    }
}

#[test]
fn fmt_restores_the_canonical_bytes_and_keeps_a_backup() {
    let sandbox = Sandbox::new();
    let canonical = sandbox.read(LEVEL);
    sandbox.write(LEVEL, minified(&canonical));
    sandbox.jarvig(&["fmt", LEVEL, "--check"]).exits(1);
    assert_eq!(sandbox.jarvig(&["fmt", LEVEL, "--stdout"]).exits(0).out.as_bytes(), canonical);
    assert!(!sandbox.root.join("Saved").exists());

    sandbox.jarvig(&["fmt", LEVEL]).exits(0);
    assert_eq!(sandbox.read(LEVEL), canonical);
    assert_eq!(sandbox.read("Saved/Backup/Main.jarviglevel"), minified(&canonical).as_bytes());
}

#[test]
fn fmt_warns_of_the_unknown_keys_that_it_keeps() {
    let sandbox = Sandbox::new();
    sandbox.write(LEVEL, minified(&sandbox.read(LEVEL)).replace("\"scale\"", "\"remark\": 1, \"scale\""));
    sandbox.jarvig(&["fmt", LEVEL, "--stdout"]).exits(0).says("unknown key \"remark\"").says("\"remark\": 1,");
}

#[test]
fn reading_writes_nothing_and_needs_no_right_to() {
    let sandbox = Sandbox::new();
    let before = contents(&sandbox.root);
    let paths = || before.keys().chain([&sandbox.root]);
    let rights: Vec<_> = paths().map(|path| path.metadata().unwrap().permissions()).collect();
    for (path, mut rights) in paths().zip(rights.clone()) {
        rights.set_readonly(true);
        std::fs::set_permissions(path, rights).unwrap();
    }
    for arguments in READING {
        sandbox.jarvig(arguments).exits(0);
    }
    sandbox.run(SERVER, &[".", "--ticks", "3", "--unpaced"], "").exits(0);
    sandbox.run(JARVIG, &["edit", LEVEL], &create("Box")).exits(1).says("read-only");
    assert_eq!(contents(&sandbox.root), before);
    paths().zip(rights).for_each(|(path, rights)| std::fs::set_permissions(path, rights).unwrap());
}

#[test]
fn a_closed_pipe_is_harmless() {
    let sandbox = Sandbox::new();
    let server: (&str, &[&str]) = (SERVER, &[".", "--ticks", "3", "--json"]);
    for (program, arguments) in READING.map(|arguments| (JARVIG, arguments)).into_iter().chain([server]) {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let status =
            sandbox.command(program, arguments).stdin(Stdio::null()).stdout(closed()).stderr(closed()).status();
        assert_eq!(status.unwrap().code(), Some(0), "{arguments:?}");
    }
}

#[test]
fn names_cannot_act_on_a_terminal() {
    const NAME: &str = "a\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\rb";
    // Into a pipe, escapes would be stripped from standard error whatever we wrote.
    let sandbox = Sandbox { as_on_a_terminal: true, ..Sandbox::new() };
    let is_harmless = |ran: Ran| {
        let mut all = format!("{}{}", ran.out, ran.err);
        // Our own colours.
        while let Some(start) = all.find("\u{1b}[") {
            let end = all[start + 2..].find(|it: char| !it.is_ascii_digit() && it != ';').unwrap() + start + 2;
            assert!(all[end..].starts_with('m'), "{all:?}");
            all.replace_range(start..=end, "");
        }
        let acts = |character: char| (character.is_control() && character != '\n') || character == '\u{202e}';
        assert!(!all.contains(acts), "{all:?}");
        ran.says("title");
    };
    sandbox.write("base", sandbox.read(LEVEL));
    for (file, name) in [("theirs", format!("{NAME}2")), ("ours", NAME.to_owned())] {
        sandbox.write(LEVEL, sandbox.read("base"));
        let lines = [
            json!({"op": "rename", "entity": "Main Camera", "name": name}),
            json!({"op": "rename_level", "name": name}),
        ];
        is_harmless(sandbox.edit(&lines.map(|line| line.to_string())));
        sandbox.write(file, sandbox.read(LEVEL));
    }
    for arguments in [
        &["info", ".", "--list"][..],
        &["diff", "base", LEVEL],
        &["merge", "base", "ours", "theirs"],
        &["validate", NAME],
        &["import", ".", NAME],
        &["info", ".", NAME],
        &[NAME],
    ] {
        is_harmless(sandbox.jarvig(arguments));
        is_harmless(sandbox.jarvig(&[arguments, &["--json"]].concat()));
    }
    is_harmless(sandbox.run(JARVIG, &["edit", "."], &json!({"op": NAME}).to_string()));
    for arguments in [&["."][..], &[".", "--json", "--log-json"], &[NAME], &[NAME, "--log-json"], &[".", NAME]] {
        is_harmless(sandbox.run(SERVER, arguments, &format!("status\n{NAME}\nstop\nload {NAME}\nquit")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn odd_paths_are_only_paths() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let canonical = sandbox.read(LEVEL);
    for name in
        [&b"not utf-8 \xff.jarviglevel"[..], b"-rf", b"two\nlines", &[b'x'; 240]].map(std::ffi::OsStr::from_bytes)
    {
        std::fs::write(sandbox.root.join(name), minified(&canonical)).unwrap();
        Ran::of(super::piped(sandbox.command(JARVIG, &["fmt", "--json", "--"]).arg(name))).exits(0);
        assert_eq!(std::fs::read(sandbox.root.join(name)).unwrap(), canonical);
    }
    // Renaming over a pipe or a device would replace it.
    sandbox.run("mkfifo", &["pipe"], "").exits(0);
    sandbox.jarvig(&["merge", LEVEL, LEVEL, LEVEL, "-o", "pipe"]).exits(1).says("not a file");
}

#[test]
fn the_schema_describes_each_key_that_is_written() {
    fn assert_described(schema: &Value, value: &Value) {
        let is_this = |rule: &&Value| {
            rule["if"]["properties"].as_object().unwrap().iter().all(|(key, it)| value[key] == it["const"])
        };
        let rule = schema["allOf"].as_array().map(|rules| rules.iter().find(is_this).unwrap());
        let schema = rule.map_or(schema, |rule| &rule["then"]);
        value.as_array().into_iter().flatten().for_each(|item| assert_described(&schema["items"], item));
        for (key, member) in value.as_object().into_iter().flatten() {
            let property = schema["properties"].get(key).or_else(|| rule?["if"]["properties"].get(key));
            assert_described(property.unwrap_or_else(|| panic!("the schema lacks {key}")), member);
        }
        assert!(
            schema["required"].as_array().into_iter().flatten().all(|key| value.get(key.as_str().unwrap()).is_some())
        );
    }
    let sandbox = Sandbox::new();
    let project = jarvig_core::Project::open(&sandbox.root).unwrap();
    for (format, file) in [("level", LEVEL), ("project", project.path().to_str().unwrap())] {
        let schema = serde_json::from_str(&sandbox.jarvig(&["schema", format]).exits(0).out).unwrap();
        assert_described(&schema, &serde_json::from_slice(&sandbox.read(file)).unwrap());
    }
}

#[test]
fn bench_gives_each_figure() {
    let figures = Sandbox::new().jarvig(&["bench", ".", "--json"]).exits(0).json();
    for key in ["load_ms", "save_ms", "instantiate_ms", "drop_ms", "tick_static_ms", "tick_moving_ms", "edit_undo_ms"] {
        assert!(figures[key].is_f64(), "{key} in {figures}");
    }
}

#[test]
fn bench_saves_only_in_the_folder_that_it_is_given_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let folder = tempfile::tempdir().unwrap();
    let figures =
        sandbox.jarvig(&["bench", ".", "--json", "--save-in", folder.path().to_str().unwrap()]).exits(0).json();
    assert!(["to_bytes_ms", "save_file_ms", "save_file_mib"].iter().all(|&key| figures[key].is_f64()), "{figures}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    sandbox.jarvig(&["bench", ".", "--save-in", "missing"]).exits(1);
}

#[test]
fn bench_times_serde_json_only_when_asked() {
    let sandbox = Sandbox::new();
    let plain = sandbox.jarvig(&["bench", ".", "--json"]).exits(0).json();
    let compared = sandbox.jarvig(&["bench", ".", "--json", "--serde-json"]).exits(0).json();
    for key in ["serde_json_scan_ms", "serde_json_load_ms", "serde_json_save_ms"] {
        assert!(plain.get(key).is_none() && compared[key].is_f64(), "{key} in {compared}");
    }
}
