//! Working on a level.

pub mod arrange;
pub mod git;
pub mod merge;
mod new_project;
pub mod session;
pub mod viewport;
