//! The editor, with a game that does nothing.

fn main() -> std::process::ExitCode {
    jarvig_editor::main(jarvig_core::NoGame)
}
