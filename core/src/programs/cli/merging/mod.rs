//! The parts that `jarvig merge` and `jarvig resolve` share. The merge itself is in [`crate::authoring::merge`].
//!
//! [`SideArguments`] turns the user's flags and answers into choices, and merges until they are all applied. [`report`]
//! prints the conflicts.

mod choosing;
mod report;

pub use choosing::SideArguments;
pub use report::{conflicts_json, list_conflicts, print_how_to_resolve};
