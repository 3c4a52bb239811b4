//! Diagnostics: errors and warnings about a file, with their source positions.
//!
//! A [`Problem`] is one message, with an optional [`Place`] in the text and an optional entity. [`Problems`] is the
//! list that a failed read returns. Both display as a compiler's errors do.
//!
//! While a file is being read, problems are collected in [`ProblemCollector`] with byte offsets only. Lines, columns and
//! excerpts are computed once, at the end. This module does not decide what is wrong, and prints nothing.

mod display;
mod findings;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use findings::{Finding, ProblemCollector};

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::shortened;

/// Whether a [`Problem`] stops a file from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The file works, though perhaps not as meant.
    Warning,
    /// The file is refused.
    Error,
}

/// A position in a text file. Lines and columns count from 1; columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    line: usize,
    column: usize,
    /// The source line or, if the line is long, the part of it around the position.
    excerpt: String,
    /// The bytes of `excerpt` to underline.
    span: Range<usize>,
}

impl Place {
    /// The line number, counting from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column number in characters, counting from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

/// One error or warning. It displays as a compiler's error does, with the source line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Error or warning.
    pub severity: Severity,
    /// The cause, on one line.
    pub message: String,
    /// Advice on how to fix the problem.
    pub help: Option<String>,
    /// The file, if the text came from one.
    pub file: Option<PathBuf>,
    /// The position in the text, if it is known.
    pub place: Option<Place>,
    /// For a duplicate key or UUID, the position of the first occurrence.
    pub first_place: Option<Place>,
    /// The entity that the problem is in.
    pub entity: Option<EntityUuid>,
    /// The name of [`entity`](Self::entity). One of more than 256 characters is cut short.
    pub entity_name: Option<String>,
}

impl Problem {
    /// An error with no place yet.
    #[doc(hidden)]
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            help: None,
            file: None,
            place: None,
            first_place: None,
            entity: None,
            entity_name: None,
        }
    }

    /// A warning with no place yet.
    #[doc(hidden)]
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Sets the file.
    #[doc(hidden)]
    pub fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    /// Sets the advice on how to fix the problem.
    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Sets the entity that the problem is in.
    pub(crate) fn about(self, entity: EntityUuid, name: &str) -> Self {
        Self { entity: Some(entity), entity_name: Some(shortened(name)), ..self }
    }
}

/// A list of errors and warnings, in file order. It dereferences to a slice.
///
/// ```
/// use jarvig_core::LevelDocument;
///
/// let problems = LevelDocument::parse(b"{\n  \"schema\": \"jarvig.level\",").unwrap_err();
/// assert!(problems[0].message.contains("cut off"));
/// assert_eq!(problems[0].place.as_ref().map(|place| place.line()), Some(2));
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// The first error's message, with its line if it has one, to be part of another message.
    pub(crate) fn first_error(&self) -> String {
        let Some(error) = self.iter().find(|problem| problem.is_error()) else { return String::new() };
        let line = error.place.as_ref().map(|place| format!("line {}: ", place.line())).unwrap_or_default();
        format!("{line}{}", error.message)
    }

    /// Whether any problem is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Problem::is_error)
    }

    /// Appends a problem.
    #[doc(hidden)]
    pub fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    /// Sets the file of each problem that has none.
    #[doc(hidden)]
    pub fn in_file(mut self, file: &Path) -> Self {
        for problem in &mut self.0 {
            problem.file.get_or_insert_with(|| file.to_owned());
        }
        self
    }
}

impl std::error::Error for Problem {}
impl std::error::Error for Problems {}

impl std::ops::Deref for Problems {
    type Target = [Problem];

    fn deref(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl FromIterator<Problem> for Problems {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        Self(problems.into_iter().collect())
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        self.0.extend(problems);
    }
}

impl IntoIterator for Problems {
    type Item = Problem;
    type IntoIter = std::vec::IntoIter<Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Problems {
    type Item = &'a Problem;
    type IntoIter = std::slice::Iter<'a, Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
