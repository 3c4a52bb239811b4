//! A seeded simulation of whole editors: the real session, with users, other programs and a hostile computer round it.
//!
//! `steps` draws a run from a seed, `office` and `editor` carry it out, and after every step `oracle` is shown all that
//! could be recovered if each editor were killed then. A run that fails is shrunk, and printed with its seed.

mod editor;
mod office;
mod oracle;
pub mod steps;

use std::ops::Range;

use jarvig_core::internal::session::Rules;
use office::Office;
use steps::Step;

use super::computer::FileSystem;

pub const RUN_LENGTH: usize = 100;

/// A run that broke the invariant, with no step that it can do without.
#[derive(Debug)]
pub struct Failure {
    pub seed: u64,
    pub file_system: FileSystem,
    pub steps: Vec<Step>,
    pub cause: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{}\nwith seed {}, on a {:?} file system, shrunk to:", self.cause, self.seed, self.file_system)?;
        self.steps.iter().try_for_each(|step| writeln!(out, "  {step:?}"))
    }
}

/// Runs each seed. Returns how many times an edit was found safe.
pub fn simulate(rules: Rules, seeds: Range<u64>) -> Result<usize, Failure> {
    let mut kept = 0;
    for seed in seeds {
        let (file_system, steps) = steps::draw(seed, RUN_LENGTH);
        kept += run(rules, file_system, &steps)
            .map_err(|cause| shrink(rules, Failure { seed, file_system, steps, cause }))?;
    }
    Ok(kept)
}

fn run(rules: Rules, file_system: FileSystem, steps: &[Step]) -> Result<usize, String> {
    let mut office = Office::new(rules, file_system);
    steps.iter().try_for_each(|&step| office.take(step))?;
    office.finish()?;
    Ok(office.oracle.kept)
}

/// Leaves out ever shorter stretches of steps, for as long as the run still fails.
fn shrink(rules: Rules, mut failure: Failure) -> Failure {
    let mut stretch = failure.steps.len().next_power_of_two();
    loop {
        let before = failure.steps.len();
        for start in (0..before).step_by(stretch).rev() {
            let mut steps = failure.steps.clone();
            steps.drain(start..steps.len().min(start + stretch));
            if let Err(cause) = run(rules, failure.file_system, &steps) {
                failure = Failure { steps, cause, ..failure };
            }
        }
        if stretch == 1 && failure.steps.len() == before {
            return failure;
        }
        stretch = stretch.div_ceil(2);
    }
}
