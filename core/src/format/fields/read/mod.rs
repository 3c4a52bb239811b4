//! The streaming reader: JSON text straight into records, with no tree between.
//!
//! A wrong value is reported and skipped, so one pass finds every problem. Only broken syntax stops it.

mod objects;
mod tags;
mod values;

use foldhash::HashSet;

use super::unknown::{PathStep, dotted};
use super::{FieldError, UnknownKeys};
use crate::format::json::{Cursor, SyntaxError, Token};
use crate::format::problem::{Findings, Problem};

type Result<T = ()> = std::result::Result<T, SyntaxError>;

pub struct RecordReader<'a> {
    pub cursor: Cursor<'a>,
    pub findings: Findings,
    /// Met since they were last taken.
    pub unknown: UnknownKeys,
    /// Off where the values are checked later, as a whole.
    pub checks_between_fields: bool,
    path: Vec<PathStep>,
    warned_about: HashSet<String>,
}

impl<'a> RecordReader<'a> {
    pub fn new(cursor: Cursor<'a>) -> Self {
        Self {
            cursor,
            findings: Findings::default(),
            unknown: UnknownKeys::default(),
            checks_between_fields: true,
            path: Vec::new(),
            warned_about: HashSet::default(),
        }
    }

    /// Reports that the value being read is wrong. The message continues the value's path.
    #[cold]
    fn wrong(&mut self, at: usize, message: impl std::fmt::Display, help: Option<String>) {
        let problem = Problem::error(format!("{} {message}", self.subject()));
        self.findings.add(at, Problem { help, ..problem });
    }

    #[cold]
    fn report(&mut self, at: usize, error: FieldError) {
        let path = [self.shown_path(), error.path].join(".");
        let problem = Problem::error(format!("`{}` {}", path.trim_start_matches('.'), error.message));
        self.findings.add(at, Problem { help: error.help, ..problem });
    }

    fn subject(&self) -> String {
        match self.shown_path() {
            path if path.is_empty() => "this value".to_owned(),
            path => format!("`{path}`"),
        }
    }

    /// `Transform.scale` says as much as `components.Transform.scale`.
    fn shown_path(&self) -> String {
        match self.path[..] {
            [PathStep::Key("components"), PathStep::Key(_), ..] => dotted(self.path[1..].iter().copied()),
            _ => dotted(self.path.iter().copied()),
        }
    }

    /// Whether the next value is of this kind. Any other is reported and skipped.
    #[inline(always)]
    pub fn expect(&mut self, wanted: Token) -> Result<bool> {
        let found = self.cursor.peek()?;
        if found == wanted { Ok(true) } else { self.skip_unexpected(wanted, found).map(|()| false) }
    }

    #[cold]
    fn skip_unexpected(&mut self, wanted: Token, found: Token) -> Result {
        let at = self.cursor.position();
        self.wrong(at, format!("must be {}, not {}", wanted.description(), found.description()), None);
        self.cursor.skip_value()
    }
}
