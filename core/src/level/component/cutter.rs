//! The mark of an entity that makes a hole.

use crate::format::fields::Rules;
use crate::format::fields::declare::record;

record! {
    /// Subtracts the entity's block or shape from its parent's, or from those of its siblings if the parent is a group.
    /// A cutter is not drawn and not solid.
    pub struct Cutter {}
}

impl Rules for Cutter {}
