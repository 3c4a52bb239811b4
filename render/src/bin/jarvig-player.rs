//! Plays a level in a window.

fn main() -> std::process::ExitCode {
    jarvig_render::player::main(jarvig_core::NoGame)
}
