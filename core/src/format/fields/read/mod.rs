//! The streaming reader. It parses JSON text directly into records, and builds no tree.
//!
//! A wrong value is reported and skipped, so one pass finds every problem. Only a syntax error stops the reader.
//! Methods therefore return `Err` only for syntax errors, and add all other problems to [`RecordReader::findings`].
//!
//! [`RecordReader`]'s methods are in four files: `objects` reads the keys of an object, `tags` selects a variant's
//! alternative, `values` reads one value of each field type, and `lenient` sets aside what does not fit. The reader
//! validates each record on its own, and knows no rule that spans several entities. `plain` is a fast path
//! for a record that has no problem.

mod lenient;
mod objects;
mod plain;
mod tags;
mod values;

use foldhash::HashSet;

pub use self::plain::PlainReader;
use super::unknown::{PathStep, dotted};
use super::{FieldError, UnknownKeys};
use crate::format::json::{Cursor, SyntaxError, Token};
use crate::format::problem::{Problem, ProblemCollector};
use crate::format::text::printable;

type Result<T = ()> = std::result::Result<T, SyntaxError>;

pub struct RecordReader<'a> {
    pub cursor: Cursor<'a>,
    pub findings: ProblemCollector,
    /// The unknown keys read since the caller last took them.
    pub unknown: UnknownKeys,
    /// Whether to call each record's [`Rules::check`](super::Rules::check). Turn it off if the record is validated
    /// later.
    pub cross_field_checks: bool,
    /// Whether the text is of one of the original engine's versions, in which our own fields are unknown keys.
    pub is_original_version: bool,
    /// Whether a release may have stored the text. If not, a [lenient](super::Field::lenient) field is like any other.
    pub is_stored: bool,
    /// Whether the text spells its keys as a file does, and not as they are in memory.
    pub is_file: bool,
    /// The path of the value being read.
    path: Vec<PathStep>,
    /// The paths of the unknown keys that have had a warning. Each gets one, however many entities have it.
    warned_about: HashSet<String>,
}

impl<'a> RecordReader<'a> {
    pub fn new(cursor: Cursor<'a>) -> Self {
        Self {
            cursor,
            findings: ProblemCollector::default(),
            unknown: UnknownKeys::default(),
            cross_field_checks: true,
            is_original_version: false,
            is_stored: false,
            is_file: false,
            path: Vec::new(),
            warned_about: HashSet::default(),
        }
    }

    /// A reader with the same settings for another part of the text. It has found nothing yet.
    pub fn fork<'b>(&self, cursor: Cursor<'b>) -> RecordReader<'b> {
        let Self { cross_field_checks, is_original_version, is_stored, is_file, .. } = *self;
        RecordReader { cross_field_checks, is_original_version, is_stored, is_file, ..RecordReader::new(cursor) }
    }

    /// Reports an error in the value being read. The message is the rest of a sentence that starts with the value's
    /// path.
    #[cold]
    fn report_value(&mut self, at: usize, message: impl std::fmt::Display, help: Option<String>) {
        let problem = Problem::error(format!("{} {message}", self.subject()));
        self.findings.add(at, Problem { help, ..problem });
    }

    /// Reports an error in a field of the record being read.
    #[cold]
    fn report_field(&mut self, at: usize, error: FieldError) {
        let path = [self.display_path(), error.path].join(".");
        let problem = Problem::error(format!("`{}` {}", printable(path.trim_start_matches('.')), error.message));
        self.findings.add(at, Problem { help: error.help, ..problem });
    }

    /// The value being read, as the subject of a message.
    fn subject(&self) -> String {
        match self.display_path() {
            path if path.is_empty() => "this value".to_owned(),
            path => format!("`{path}`"),
        }
    }

    /// The current path for messages. `components.Transform.scale` is shortened to `Transform.scale`.
    fn display_path(&self) -> String {
        match self.path[..] {
            [PathStep::Key("components"), PathStep::Key(_), ..] => dotted(self.path[1..].iter().copied()),
            _ => dotted(self.path.iter().copied()),
        }
    }

    /// Whether the next value is of the wanted kind. A value of another kind is reported and skipped.
    #[inline(always)]
    pub fn expect(&mut self, wanted: Token) -> Result<bool> {
        let found = self.cursor.peek()?;
        if found == wanted { Ok(true) } else { self.skip_unexpected(wanted, found).map(|()| false) }
    }

    #[cold]
    fn skip_unexpected(&mut self, wanted: Token, found: Token) -> Result {
        let at = self.cursor.position();
        self.report_value(at, format!("must be {}, not {}", wanted.description(), found.description()), None);
        self.cursor.skip_value()
    }
}
