//! What is wrong with a file, and where.

mod display;
mod findings;

use std::path::{Path, PathBuf};

pub use findings::{Finding, Findings};

use crate::format::entity_uuid::EntityUuid;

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
    excerpt: String,
    /// The bytes of `excerpt` to underline.
    span: std::ops::Range<usize>,
}

impl Place {
    /// The line's number.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column's number.
    pub fn column(&self) -> usize {
        self.column
    }
}

/// One thing that is wrong. It displays as a compiler's error does, with the source line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Error or warning.
    pub severity: Severity,
    /// The cause, on one line.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The file, if the text came from one.
    pub file: Option<PathBuf>,
    /// Where in the text.
    pub place: Option<Place>,
    /// For a duplicate, where the first one stands.
    pub first_place: Option<Place>,
    /// The entity concerned.
    pub entity: Option<EntityUuid>,
    /// That entity's name.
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

    /// Names the file.
    #[doc(hidden)]
    pub fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    /// Adds advice.
    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether this is more than a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn about(self, entity: EntityUuid, name: &str) -> Self {
        Self { entity: Some(entity), entity_name: Some(name.to_owned()), ..self }
    }
}

/// All that was found wrong, in the file's order. It dereferences to a slice.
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
    /// Whether any is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Problem::is_error)
    }

    /// Adds one.
    #[doc(hidden)]
    pub fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    /// Names the file in each that names none.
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
