//! The program, with no display.

use std::process::Command;

fn run(arguments: &[&str], environment: &[(&str, &str)]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_jarvig-editor"));
    command.args(arguments).current_dir(&folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.env("XDG_CONFIG_HOME", folder.path()).envs(environment.iter().copied()).output().unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "it writes nothing");
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[test]
fn the_self_test_passes_with_the_validation_layer_silent() {
    let (status, said) = run(&["--self-test"], &[("JARVIG_VALIDATE", "1")]);
    assert!(status == Some(0) && said.starts_with("self-test passed"), "{said}");
}

#[test]
fn the_self_test_fails_with_advice_where_there_is_no_driver() {
    let (status, said) = run(&["--self-test"], &[("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")]);
    assert!(status == Some(1) && said.contains("mesa-vulkan-drivers"), "{said}");
}

#[test]
fn wrong_usage_is_status_2() {
    assert_eq!(run(&["--self-test", "project"], &[]).0, Some(2));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so() {
    let (status, said) = run(&[], &[]);
    assert!(status == Some(1) && said.contains("no window can be opened") && !said.contains(".rs"), "{said}");
}
