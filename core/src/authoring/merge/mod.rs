//! Diff and three-way merge of levels and asset catalogs, by UUID and by field instead of by line.
//!
//! A diff lists the [`Difference`]s between two versions. A merge takes three [`Versions`]: the common *base*, and the
//! two [`Side`]s that changed it, *ours* and *theirs*. What only one side changed is taken from that side. Where the
//! changes cannot both be kept, the merge records a [`Conflict`] and resolves it as the caller's [`Choices`] say, by
//! default to our side. So the result in [`Merged`] is always valid. To resolve a conflict differently, merge again
//! with other choices: conflict ids are stable.
//!
//! This module reads no files, runs no git and asks the user nothing.
//!
//! [`tree`] turns records into JSON trees, which [`diff`] compares and [`fields`] merges. [`order`] merges the order of
//! a list, [`terrain`] handles samples, [`faces`] a block's materials and [`shaping`] its shape. [`level`] and
//! [`catalog`] combine these for whole files. [`instance`] updates a prefab's instance. [`Mergeable`] is either kind of
//! file, and [`MergeInputs`] holds its versions.
//!
//! [`markers`] writes and reads an unfinished merge as text with git's conflict markers. [`Views`] finishes such a
//! merge from that text alone. Both ask [`owners`] which conflict a difference belongs to. [`latent`] finds
//! the conflicts that only a later choice would open, which that text must hold too.

mod catalog;
mod conflict;
mod diff;
mod faces;
mod fields;
mod folder_diff;
mod inputs;
pub(super) mod instance;
mod items;
mod latent;
mod level;
mod markers;
mod mergeable;
mod order;
mod owners;
mod paint;
mod shaping;
mod terrain;
mod tree;
mod versions;
mod views;

pub use catalog::{diff_catalogs, merge_catalogs};
pub use conflict::{Choices, Conflict, ConflictId, ConflictKind, Merged, Side};
pub use diff::{Difference, diff_levels};
pub use inputs::{MergeInputs, PendingMerge, version_name, virtual_base};
pub use level::merge_levels;
pub use markers::{MarkedText, MarkerStyle};
pub use mergeable::{CATALOG_EXTENSION, MERGED_EXTENSIONS, Mergeable};
pub use versions::{Version, Versions};
pub use views::Views;
