//! Why a model cannot be used, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::format::problem::Problem;
use crate::format::text::{printable, printable_path};

/// A model could not be read or imported.
///
/// It displays as one line that is safe to print. The fields may quote the model's file, and are not escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetError {
    /// The file at fault.
    pub file: PathBuf,
    /// What is wrong with the file.
    pub cause: String,
    /// What the user can do.
    pub help: String,
}

impl AssetError {
    pub(super) fn new(file: &Path, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { file: file.to_owned(), cause: cause.into(), help: help.into() }
    }

    pub(super) fn unwritable(file: &Path, error: impl fmt::Display) -> Self {
        Self::new(
            file,
            format!("it cannot be written ({error})"),
            "Check that the project is writable and the disk has room",
        )
    }
}

impl fmt::Display for AssetError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}. {}.", printable_path(&self.file), printable(&self.cause), printable(&self.help))
    }
}

impl std::error::Error for AssetError {}

impl From<AssetError> for Problem {
    fn from(error: AssetError) -> Self {
        Self::error(printable(&error.cause)).with_help(error.help).in_file(&error.file)
    }
}

/// An [`AssetError`] without its file, which a caller adds with [`Self::in_file`].
#[derive(Clone, Debug)]
pub(super) struct GltfError {
    pub cause: String,
    pub help: &'static str,
}

impl GltfError {
    pub fn new(cause: impl Into<String>, help: &'static str) -> Self {
        Self { cause: cause.into(), help }
    }

    /// The file breaks a rule of glTF.
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new(cause, "Export the model again as glTF 2.0")
    }

    /// The data is shorter than its declared length.
    pub fn cut_off(what: &str, has: usize, needs: u64) -> Self {
        Self::damaged(format!("{what} is cut off: it has {has} of {needs} bytes"))
    }

    /// The data was probably right when it was exported.
    pub fn damaged(cause: impl Into<String>) -> Self {
        Self::new(cause, "Copy or download it again, or export the model again")
    }

    /// Prefixes the cause with the part of the file that it concerns, such as "accessor 3".
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    pub fn in_file(self, file: &Path) -> AssetError {
        AssetError::new(file, self.cause, self.help)
    }
}
