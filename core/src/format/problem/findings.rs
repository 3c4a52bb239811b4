//! Collecting problems while a text is being read. They hold byte offsets, which become lines and columns at the end.

use super::{Place, Problem, Problems};
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::Cursor;
use crate::format::text::{is_control_or_bidi, shortened};

/// At most this many errors, and as many warnings, are listed. The rest are only counted.
const MAX_LISTED: usize = 10_000;

/// A problem with the byte offsets that will become its `place` and `first_place`.
pub struct Finding {
    pub problem: Problem,
    pub at: Option<usize>,
    pub first_at: Option<usize>,
}

/// The problems found so far in one text.
#[derive(Default)]
pub struct ProblemCollector {
    listed: Vec<Finding>,
    errors: usize,
    warnings: usize,
}

impl ProblemCollector {
    pub fn add(&mut self, at: impl Into<Option<usize>>, problem: Problem) {
        self.push(Finding { problem, at: at.into(), first_at: None });
    }

    pub fn push(&mut self, finding: Finding) {
        let count = if finding.problem.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MAX_LISTED {
            self.listed.push(finding);
        }
    }

    /// Adds the problems that `other` lists.
    pub fn append(&mut self, other: Self) {
        for finding in other.listed {
            self.push(finding);
        }
    }

    pub fn first_error(&self) -> Option<&Finding> {
        self.listed.iter().find(|finding| finding.problem.is_error())
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// The current end of the list, to pass to [`attribute_since`](Self::attribute_since).
    pub fn mark(&self) -> usize {
        self.listed.len()
    }

    /// Sets the entity of every problem added since `mark`. This is done after the entity is read, because its UUID and
    /// name may come later in the text than its errors.
    pub fn attribute_since(&mut self, mark: usize, entity: EntityUuid, name: &str) {
        for finding in &mut self.listed[mark..] {
            finding.problem.entity = Some(entity);
            finding.problem.entity_name = Some(shortened(name));
        }
    }

    /// Turns offsets into lines and columns, in one pass over the text.
    pub fn locate(mut self, text: &str) -> Problems {
        self.listed.sort_by_key(|finding| finding.at);
        let mut offsets: Vec<usize> =
            self.listed.iter().flat_map(|found| [found.at, found.first_at]).flatten().collect();
        offsets.sort_unstable();
        let mut walker = LineWalker { text, at: 0, line: 1, column: 1, line_start: 0 };
        let places: Vec<Place> = offsets.iter().map(|&at| walker.place(at)).collect();
        let place = |at: Option<usize>| Some(places[offsets.binary_search(&at?).ok()?].clone());

        let located =
            |found: Finding| Problem { place: place(found.at), first_place: place(found.first_at), ..found.problem };
        let mut problems: Problems = self.listed.into_iter().map(located).collect();
        if self.errors > MAX_LISTED {
            problems.push(Problem::error(format!("{} more errors are not listed", self.errors - MAX_LISTED)));
        }
        if self.warnings > MAX_LISTED {
            problems.push(Problem::warning(format!("{} more warnings are not listed", self.warnings - MAX_LISTED)));
        }
        problems
    }
}

/// Counts lines and columns while it moves forward through a text.
struct LineWalker<'a> {
    text: &'a str,
    at: usize,
    line: usize,
    column: usize,
    line_start: usize,
}

impl LineWalker<'_> {
    /// How much of a long line is shown on each side of the position.
    const CONTEXT_BYTES: usize = 70;

    /// Offsets must be given in ascending order.
    fn place(&mut self, at: usize) -> Place {
        let text = self.text;
        let at = text.floor_char_boundary(at);
        debug_assert!(at >= self.at, "the offsets are not sorted");
        let passed = &text.as_bytes()[self.at..at];
        if let Some(last_break) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            self.line_start = self.at + last_break + 1;
            self.at = self.line_start;
            self.column = 1;
        }
        self.column += text[self.at..at].chars().count();
        self.at = at;

        let excerpt_start = text.ceil_char_boundary(at.saturating_sub(Self::CONTEXT_BYTES)).max(self.line_start);
        let excerpt_end = text.floor_char_boundary(at + Self::CONTEXT_BYTES);
        let before = &text[excerpt_start..at];
        let after = text[at..excerpt_end].split(['\n', '\r']).next().unwrap_or_default();
        let (marked, rest) = after.split_at(value_length(after));
        let [before, marked, rest] = [before, marked, rest].map(sanitize);
        let span = before.len()..before.len() + marked.len();
        Place { line: self.line, column: self.column, excerpt: before + &marked + &rest, span }
    }
}

/// The length of the value that `text` starts with, or else of its first character.
fn value_length(text: &str) -> usize {
    let mut cursor = Cursor::new(text);
    match cursor.skip_value() {
        Ok(()) => text[..cursor.position()].trim_end().len(),
        Err(_) => text.ceil_char_boundary(1),
    }
}

/// Replaces the characters that could control a terminal, one for one, so that columns stay aligned.
fn sanitize(text: &str) -> String {
    text.replace('\t', " ").replace(is_control_or_bidi, "\u{fffd}")
}
