//! The `jarvig` command line.
//!
//! Each command is a module with an `Arguments` type for clap and a `run` function that returns an [`Outcome`].
//! [`main`] picks the command, and prints the problems that stopped it. The commands hold no engine logic: they read
//! files, call the layers below, and print. Doc comments on clap's types and fields are the text of `--help`.
//!
//! Two modules are shared. [`files`] finds and opens the level that a path stands for, and [`merging`] holds what
//! `merge` and `resolve` have in common.

mod bench;
mod bots;
mod completions;
mod diff;
mod edit;
mod files;
mod fmt;
mod git_setup;
mod heightmap;
mod import;
mod info;
mod merge;
mod merging;
mod new;
mod prefab;
mod resolve;
mod schema;
mod token;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::json;

use super::output::{print_json, print_problems, problems_json};
use super::usage;
use crate::format::problem::Problems;

/// Makes, checks, edits and merges JARVIG projects and levels.
#[derive(Parser)]
#[command(name = "jarvig", version)]
#[command(after_help = "Exit status: 0 success; 1 the input is invalid, differs or conflicts; 2 wrong usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// End standard output with the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Make a project with a lit starter level
    New(new::Arguments),
    /// Report every problem in projects or levels
    Validate(validate::Arguments),
    /// Say what a level holds
    Info(info::Arguments),
    /// Rewrite levels in canonical form
    Fmt(fmt::Arguments),
    /// Apply edits, given as JSON lines on standard input: all of them or none
    Edit(edit::Arguments),
    /// Make a prefab, or update the instances of prefabs
    #[command(subcommand)]
    Prefab(prefab::Command),
    /// Show what changed between two levels or catalogs, in entities and fields
    Diff(diff::Arguments),
    /// Merge two versions of a level or catalog, by entity and field
    Merge(merge::Arguments),
    /// Choose sides for the conflicts that a git merge left
    Resolve(resolve::Arguments),
    /// Have git diff and merge levels with jarvig, in the current repository
    GitSetup,
    /// What git runs as its external diff
    #[command(hide = true)]
    GitDiff(diff::GitArguments),
    /// Copy a glTF model into a project, and list it in the catalog
    Import(import::Arguments),
    /// Import or export a terrain's heights
    #[command(subcommand)]
    Heightmap(heightmap::Command),
    /// Make a server's key, or print a connect token
    Token(token::Arguments),
    /// Play on a server with clients that wander
    Bots(bots::Arguments),
    /// Print the JSON Schema of a file format
    Schema(schema::Arguments),
    /// Time loading, saving, instantiating and ticking a level, in memory
    Bench(bench::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

/// The exit status of a command that ran to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// The input is invalid, differs or conflicts, and the command has printed the details.
    Failure = 1,
    Usage = 2,
}

impl Status {
    fn success_if(condition: bool) -> Self {
        if condition { Self::Success } else { Self::Failure }
    }
}

/// Problems that stop a command are shown by [`main`], and its exit status is 1.
type Outcome = Result<Status, Problems>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Arguments { command, json } = match usage::parse_arguments(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(status) => return status,
    };
    let outcome = match command {
        Command::New(arguments) => new::run(&arguments, json),
        Command::Validate(arguments) => validate::run(&arguments, json),
        Command::Info(arguments) => info::run(&arguments, json),
        Command::Fmt(arguments) => fmt::run(&arguments, json),
        Command::Edit(arguments) => edit::run(&arguments, json),
        Command::Prefab(command) => prefab::run(&command, json),
        Command::Diff(arguments) => diff::run(&arguments, json),
        Command::Merge(arguments) => merge::run(&arguments, json),
        Command::Resolve(arguments) => resolve::run(&arguments, json),
        Command::GitSetup => git_setup::run(json),
        Command::GitDiff(arguments) => diff::run_for_git(&arguments),
        Command::Import(arguments) => import::run(&arguments, json),
        Command::Heightmap(command) => heightmap::run(&command, json),
        Command::Token(arguments) => token::run(&arguments, json),
        Command::Bots(arguments) => bots::run(&arguments, json),
        Command::Schema(arguments) => schema::run(&arguments, json),
        Command::Bench(arguments) => bench::run(&arguments, json),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    let status = outcome.unwrap_or_else(|problems| {
        print_problems(&problems);
        if json {
            print_json(&json!({ "problems": problems_json(&problems) })).ok();
        }
        Status::Failure
    });
    ExitCode::from(status as u8)
}
