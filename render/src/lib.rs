//! JARVIG's renderer: snapshots in, pixels out.

mod clusters;
mod error;
mod gpu;

pub use error::RenderError;
use error::Result;
pub use gpu::DeviceOptions;

/// What only JARVIG's own crates need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::gpu::{Gpu, Presentation};
}
