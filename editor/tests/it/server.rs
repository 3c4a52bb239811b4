//! The server's own code, to compare the editor's Play with. It runs in a process of its own, since it prints its
//! status and takes over the signals.

use std::process::{Command, ExitCode, Stdio};

use jarvig_core::NoGame;
use serde_json::Value;

const ARGUMENTS: &str = "JARVIG_TEST_SERVER_ARGUMENTS";

/// The server's last status. It must exit with 0.
pub fn run_server(arguments: &[&str]) -> Value {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "server::as_a_child_process", "--ignored", "--nocapture"]);
    let output = command.env(ARGUMENTS, arguments.join("\n")).stdin(Stdio::null()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(&printed[printed.find('{').unwrap()..=printed.rfind('}').unwrap()]).unwrap()
}

#[test]
#[ignore = "`run_server` starts it"]
fn as_a_child_process() {
    let Ok(arguments) = std::env::var(ARGUMENTS) else { return };
    let arguments = ["jarvig-server", "--json"].into_iter().chain(arguments.lines());
    assert_eq!(jarvig_core::server::main_with_arguments(NoGame, arguments), ExitCode::SUCCESS);
}
