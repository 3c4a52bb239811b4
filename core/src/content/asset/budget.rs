//! How large a model may become while it is read. A small compressed or instanced file can stand for a huge one.

use std::sync::atomic::{AtomicU64, Ordering};

use super::error::GltfError;
use crate::limits;

// Vertex indices, and the counts in the catalog and the cache, are `u32`. Triangles may share no vertices.
const _: () = assert!(3 * limits::MODEL_TRIANGLES <= u32::MAX as usize);

pub(super) const SPLIT_IT: &str = "Split it into several models, and repeat objects in the level instead";

/// The limits under which a model is read. Only fuzzers and tests lower them.
#[derive(Clone, Copy, Debug)]
pub struct ModelLimits {
    /// See [`limits::MODEL_TRIANGLES`].
    pub triangles: usize,
    /// See [`limits::MODEL_DECODED_BYTES`].
    pub decoded_bytes: u64,
}

impl Default for ModelLimits {
    fn default() -> Self {
        Self { triangles: limits::MODEL_TRIANGLES, decoded_bytes: limits::MODEL_DECODED_BYTES }
    }
}

/// The bytes that a decoder may still produce.
pub(super) struct Budget {
    limit: u64,
    left: AtomicU64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, left: limit.into() }
    }

    pub fn left(&self) -> u64 {
        self.left.load(Ordering::Relaxed)
    }

    pub fn spend(&self, bytes: u64) -> Result<(), GltfError> {
        match self.left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)) {
            Ok(_) => Ok(()),
            Err(_) => {
                let cause = format!("its data expands to more than the limit of {} bytes", self.limit);
                Err(GltfError::new(cause, SPLIT_IT))
            }
        }
    }
}
