//! The headless server, with a game that does nothing.

fn main() -> std::process::ExitCode {
    jarvig_core::server::main(jarvig_core::NoGame)
}
