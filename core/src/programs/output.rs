//! Prints results on standard output and messages on standard error. A closed pipe is not an error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use serde_json::{Value, json};

use crate::format::problem::{Problem, Problems};
use crate::format::text::is_control_or_bidi;
use crate::game::application::LifecycleError;

/// Whether a log on standard error may have colours. Windows Terminal shows them, but the older console of Windows
/// would print their codes.
pub fn log_has_colors() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some();
    io::stderr().is_terminal() && !is_set("NO_COLOR") && (!cfg!(windows) || is_set("WT_SESSION"))
}

/// Writes to standard output through `write`.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Problems> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::error(format!("standard output could not be written: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Writes lines to standard output.
pub fn print_lines(lines: impl IntoIterator<Item = impl Display>) -> Result<(), Problems> {
    print_with(|out| lines.into_iter().try_for_each(|line| writeln!(out, "{line}")))
}

/// Writes one line of JSON. It also escapes the characters that a terminal might act on and `serde_json` leaves raw.
pub fn print_json(value: &Value) -> Result<(), Problems> {
    print_lines([json_line(value)])
}

/// The line that [`print_json`] writes.
pub(crate) fn json_line(value: &Value) -> String {
    escaped_json(&value.to_string())
}

/// Like [`print_json`], on several lines.
pub fn print_indented_json(value: &Value) -> Result<(), Problems> {
    print_lines([escaped_json(&format!("{value:#}"))])
}

fn escaped_json(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        // A line break inside a string is escaped already.
        if is_control_or_bidi(character) && character != '\n' {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line
}

/// Writes a message to standard error. If that fails, there is nowhere left to report it.
pub fn print_message(message: impl Display) {
    anstream::stderr().write_all(format!("{message}\n").as_bytes()).ok();
}

/// Shows problems as a compiler does, in colour on a terminal.
pub fn print_problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    for problem in problems {
        print_message(format_args!("{}\n", problem.to_colored_string()));
    }
}

/// The value of the `problems` key in `--json` output.
pub fn problems_json(problems: &[Problem]) -> Value {
    let to_json = |problem: &Problem| {
        json!({
            "severity": if problem.is_error() { "error" } else { "warning" },
            "message": problem.message,
            "file": problem.file.as_ref().map(|file| file.to_string_lossy()),
            "line": problem.place.as_ref().map(|place| place.line()),
            "column": problem.place.as_ref().map(|place| place.column()),
            "entity": problem.entity.map(|entity| entity.to_string()),
            "entity_name": problem.entity_name,
            "help": problem.help,
        })
    };
    problems.iter().map(to_json).collect()
}

/// The problems that explain why a level did not load or start.
pub fn problems_of(error: LifecycleError) -> Problems {
    match error {
        LifecycleError::Level(problems) => problems,
        error => Problem::error(error.to_string()).into(),
    }
}

/// A count with its noun: "1 entity", "2 entities".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
