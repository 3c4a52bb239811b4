//! The command line for projects and levels.

fn main() -> std::process::ExitCode {
    jarvig_core::internal::cli::main()
}
