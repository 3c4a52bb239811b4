//! What only JARVIG's own crates need. Like every item hidden from the documentation, it may change in any release.

pub use crate::cli::main as run_command;
pub use crate::frame::{BrushRing, Overlays};
pub use crate::gpu::{Gpu, Presentation};
pub use crate::renderer::CachePolicy;
pub use crate::tuning::Tuning;
pub use crate::visibility::Rasteriser;
