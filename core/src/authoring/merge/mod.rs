//! Levels and catalogs as source code: what changed between two versions, and how two sets of changes combine.

mod catalog;
mod conflict;
mod diff;
mod fields;
mod level;
mod order;
mod terrain;
mod tree;

pub use catalog::{diff_catalogs, merge_catalogs};
pub use conflict::{Choices, Conflict, ConflictKind, Merged, Side};
pub use diff::{Difference, diff_levels};
pub use level::merge_levels;
