//! Prefabs as a level knows them.
//!
//! A prefab's file is read into a [`LevelDocument`](crate::LevelDocument), so that it is edited, saved and merged as a
//! level is. A [`Template`] is one revision of it, in the form that instances are made from. A level stores each
//! instance expanded, as plain entities that say where they came from, and keeps the [`Revisions`] that its instances
//! were made of. An instance's overrides are its differences from that revision.
//!
//! Updating instances needs the three-way merge, so it is in `authoring::prefab`.

mod revisions;
mod template;

pub use revisions::Revisions;
pub(crate) use revisions::needed_by;
pub use template::Template;
pub(crate) use template::{mark_instance, unmarked};
