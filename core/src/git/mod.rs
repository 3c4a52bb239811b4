//! Levels and catalogs as source code: what changed between two versions, and how two sets of changes combine.

mod catalog;
mod conflict;
mod diff;
mod merge;
mod order;
pub(crate) mod repository;
mod terrain;
mod tree;

pub use catalog::{diff_catalogs, merge_catalogs};
pub use conflict::{Choices, Conflict, ConflictId, ConflictKind, Merged, Side};
pub use diff::{Change, ChangeKind, diff_levels};
pub use merge::merge_levels;
