//! A program's commands, flags and arguments as facts, read from its `--help`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::listing::Facts;

pub fn describe(binaries: &Path, program: &str) -> Result<Facts> {
    let mut facts = Facts::new();
    let mut pending = vec![program.to_owned()];
    while let Some(command) = pending.pop() {
        // `-h` gives one line to each flag, where `--help` may give a paragraph.
        let output = Command::new(binaries.join(program)).args(command.split(' ').skip(1)).arg("-h").output();
        let output = output.with_context(|| format!("cannot run {command}"))?;
        ensure!(output.status.success(), "`{command} -h` failed");
        let help = String::from_utf8(output.stdout)?;
        facts.extend(facts_in(&help)?.into_iter().map(|fact| format!("{command}: {fact}")));
        let subcommands = section(&help, "Commands:").into_iter().filter_map(|entry| {
            let name = entry.split(' ').next()?;
            (name != "help").then(|| format!("{command} {name}"))
        });
        pending.extend(subcommands);
    }
    Ok(facts)
}

/// The entries under a heading, each on one line.
fn section(help: &str, heading: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in help.lines().skip_while(|&line| line != heading).skip(1).take_while(|line| !line.is_empty()) {
        // Where the flags are long, clap puts each description on the next line.
        match entries.last_mut().filter(|_| line.starts_with("          ")) {
            Some(entry) => entry.push_str(line),
            None => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

fn facts_in(help: &str) -> Result<Facts> {
    let mut facts = Facts::new();
    let usage = help.lines().find(|line| line.starts_with("Usage: ")).context("the help has no usage line")?;
    if !usage.contains(" -") {
        facts.insert("requires no flag".to_owned());
    }

    let arguments = section(help, "Arguments:");
    let required = arguments.iter().filter(|entry| entry.starts_with('<')).count();
    facts.extend((required..=arguments.len()).map(|count| format!("takes {count} arguments")));
    for (index, entry) in arguments.iter().enumerate() {
        let name = format!("argument {}", index + 1);
        if entry.split(' ').next().is_some_and(|placeholder| placeholder.ends_with("...")) {
            facts.insert(format!("{name} repeats"));
        }
        facts.extend(values_in(entry)?.into_iter().map(|value| format!("{name} {value}")));
    }

    let flag = Regex::new(r"^(?:(-\w),? ?)?(--[\w-]+)?( <)?")?;
    for entry in section(help, "Options:") {
        let found = flag.captures(&entry).context("an option that cannot be read")?;
        let takes = if found.get(3).is_some() { "takes a value" } else { "is a switch" };
        for name in [found.get(1), found.get(2)].into_iter().flatten().map(|name| name.as_str()) {
            facts.insert(format!("{name} {takes}"));
            facts.extend(values_in(&entry)?.into_iter().map(|value| format!("{name} {value}")));
        }
    }
    Ok(facts)
}

/// A default of several words is a description, which may be reworded.
fn values_in(entry: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    if let Some(found) = Regex::new(r"\[default: (\S+)\]")?.captures(entry) {
        values.push(format!("defaults to {}", &found[1]));
    }
    if let Some(found) = Regex::new(r"\[possible values: ([^\]]+)\]")?.captures(entry) {
        values.extend(found[1].split(", ").map(|value| format!("may be {value}")));
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: &str = "Draws\n\nUsage: draw [OPTIONS] <PATH>\n\nArguments:\n  <PATH>  A level\n\nOptions:\n  \
        -o, --output <PNG>  Where\n      --view <VIEW>\n          How [default: lit] [possible values: lit, flat]\n      \
        --json          As JSON\n";

    #[test]
    fn only_a_change_that_breaks_a_script_takes_a_fact_away() {
        let released = facts_in(HELP).unwrap();
        for (old, new, breaks) in [
            ("--json ", "--as-json ", true),
            ("--json ", "--json <STYLE> ", true),
            ("-o, ", "    ", true),
            ("lit, flat", "lit", true),
            ("default: lit", "default: flat", true),
            ("  <PATH>  A level", "  <PATH>  A level\n  <MORE>  Another", true),
            ("[OPTIONS] <PATH>", "[OPTIONS] --output <PNG> <PATH>", true),
            ("lit, flat", "lit, flat, depth", false),
            ("<PATH>", "[FILE]...", false),
            ("As JSON", "In JSON\n      --fast  Quickly", false),
        ] {
            let now = facts_in(&HELP.replace(old, new)).unwrap();
            assert_eq!(!released.is_subset(&now), breaks, "{old} -> {new}");
        }
    }
}
