//! `jarvig completions`: prints a shell completion script.

use clap::CommandFactory;

use super::{Outcome, Status};
use crate::programs::output::print_with;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments) -> Outcome {
    // The generator panics if it cannot write, so it writes to a buffer and not to a pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "jarvig", &mut script);
    print_with(|out| out.write_all(&script))?;
    Ok(Status::Success)
}
