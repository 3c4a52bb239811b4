//! Draws a level with no window, and measures how fast.

fn main() -> std::process::ExitCode {
    jarvig_render::internal::run_command()
}
