//! Results on standard output and messages on standard error. A reader that has gone away is no error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use crate::format::problem::{Problem, Problems};
use crate::game::application::LifecycleError;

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

/// Writes one line of JSON. What `serde_json` leaves raw and a terminal might act on is escaped too.
pub fn print_json(value: &Value) -> Result<(), Problems> {
    let mut line = String::new();
    for character in value.to_string().chars() {
        if crate::format::text::acts_on_display(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    print_lines([line])
}

/// Writes a message to standard error. If that fails, there is nowhere left to say so.
pub fn say(message: impl Display) {
    anstream::stderr().write_all(format!("{message}\n").as_bytes()).ok();
}

/// Shows problems as a compiler does, in colour on a terminal.
pub fn show<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    problems.into_iter().for_each(|problem| say(format_args!("{}\n", problem.to_colored_string())));
}

/// The `problems` key of `--json`.
pub fn problems_json(problems: &[Problem]) -> Value {
    let one = |problem: &Problem| {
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
    problems.iter().map(one).collect()
}

/// Why a level would not load or start.
pub fn problems_of(error: LifecycleError) -> Problems {
    match error {
        LifecycleError::Level(problems) => problems,
        error => Problem::error(error.to_string()).into(),
    }
}

/// "1 entity", "2 entities".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
