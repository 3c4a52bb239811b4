//! A field that names a file in the project.

use super::{GameValue, Leaf, ValueMut, ValueRef};

/// The path of a file, relative to the project's folder, as a field of a [`GameComponent`](crate::GameComponent). It is
/// empty if it names none.
///
/// The editor offers the project's files for it, and `jarvig validate` warns if the file is missing. A path that
/// leaves the project's folder is refused.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AssetPath(String);

impl AssetPath {
    /// A path such as `Content/Levels/Cellar.jarviglevel`.
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// The path as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it names no file.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl AsRef<str> for AssetPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl AsRef<std::path::Path> for AssetPath {
    fn as_ref(&self) -> &std::path::Path {
        self.0.as_ref()
    }
}

impl GameValue for AssetPath {
    const LEAF: Leaf = Leaf::Asset;

    fn view(&self) -> ValueRef<'_> {
        ValueRef::Text(&self.0)
    }

    fn view_mut(&mut self) -> ValueMut<'_> {
        ValueMut::Text(&mut self.0)
    }
}
