//! Making prefabs, placing them, and keeping their instances in step with them.
//!
//! A [`Library`] reads a project's prefabs. The functions here only read a level, and return the edits that change it,
//! so each is one undo step. [`create`] and [`apply`] also write a prefab's file, which undo does not take back.
//!
//! A level knows only the outermost prefab of an instance. When a nested one changes, the prefab around it is brought
//! up to date first, in memory, and then its instances.

mod apply;
mod create;
mod library;
mod overrides;
mod place;
mod revert;
mod scatters;
mod sync;

pub use apply::apply;
pub use create::create;
pub use library::{Library, Prefab};
pub use overrides::{Overridden, Override, overrides, overrides_of_each};
pub use place::{Placement, place, unpack};
pub use revert::revert;
pub use scatters::scatter_prefab;
pub(crate) use scatters::sync_scatter;
pub use sync::{Synced, sync};

use crate::format::problem::{Problem, Problems};
use crate::level::edit::EditError;

fn refused(error: EditError) -> Problems {
    Problem::error(error.to_string()).into()
}
