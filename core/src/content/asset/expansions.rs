//! The parts of a model that are larger in memory than in the file: compressed views and sparse accessors.

use std::sync::OnceLock;

use gltf::json::{Accessor, Index, Root, buffer};

use super::budget::Budget;
use super::error::GltfError;

type Slot = OnceLock<Result<Vec<u8>, GltfError>>;

/// Each is expanded when it is first read, and only then. So those of animations never are, and many primitives can
/// share one.
pub(super) struct Expansions {
    views: Vec<Slot>,
    accessors: Vec<Slot>,
    budget: Budget,
}

impl Expansions {
    pub fn new(root: &Root, most_bytes: u64) -> Self {
        let slots = |count| vec![Slot::new(); count];
        Self {
            views: slots(root.buffer_views.len()),
            accessors: slots(root.accessors.len()),
            budget: Budget::new(most_bytes),
        }
    }

    /// The bytes of a view that exists. `expand` must spend from the budget before it allocates.
    pub fn view(
        &self,
        index: Index<buffer::View>,
        expand: impl FnOnce(&Budget) -> Result<Vec<u8>, GltfError>,
    ) -> Result<&[u8], GltfError> {
        self.views[index.value()].get_or_init(|| expand(&self.budget)).as_deref().map_err(GltfError::clone)
    }

    /// As [`Self::view`], for an accessor.
    pub fn accessor(
        &self,
        index: Index<Accessor>,
        expand: impl FnOnce(&Budget) -> Result<Vec<u8>, GltfError>,
    ) -> Result<&[u8], GltfError> {
        self.accessors[index.value()].get_or_init(|| expand(&self.budget)).as_deref().map_err(GltfError::clone)
    }
}
