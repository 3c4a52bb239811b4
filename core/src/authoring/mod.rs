//! The authoring layer: what the editor and the command line do to levels and projects, beyond single edits.
//!
//! It has no UI and parses no arguments, and a running game needs none of it.
//!
//! - [`session`] keeps an open level's work safe: saving, the journal, autosave, recovery, and changes on disk.
//! - [`merge`] is diff and three-way merge of levels and catalogs. The session uses it, and so do the git drivers.
//! - [`git`] runs the `git` program, to register those drivers and to read a stopped merge.
//! - [`conflicted`] settles the conflicts of a file that such a merge left, for the editor and `jarvig resolve`.
//! - [`arrange`] computes the edits for placing entities, shaping blocks, and assigning meshes and materials.
//! - [`prefab`] makes and places prefabs, and keeps their instances up to date.
//! - [`viewport`] is the file that stores the editor's camera for a level.
//! - [`new_project`] creates a project with a starter level.

pub mod arrange;
pub mod conflicted;
mod face_slots;
pub mod git;
#[cfg(test)]
pub(crate) mod growth;
pub mod merge;
pub mod new_project;
pub mod prefab;
pub mod session;
pub mod viewport;
