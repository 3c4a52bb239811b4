//! What only JARVIG's own crates need. Like every item hidden from the documentation, it may change in any release.

pub use crate::cli::main as run_command;
pub use crate::frame::{BrushRing, Overlays};
pub use crate::gpu::Gpu;
pub use crate::renderer::CachePolicy;
pub use crate::tuning::Tuning;
pub use crate::visibility::Rasteriser;

/// The window code that the editor shares with the player.
#[cfg(feature = "player")]
pub mod window {
    pub use crate::player::client_window::ClientWindow;
    pub use crate::player::desktop::Tile;
    pub use crate::window::{
        Console, DeviceLosses, Devices, PointerCapture, Swapchain, SwapchainOptions, Target, no_window,
    };
}
