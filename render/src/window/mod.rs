//! What the editor and the player both need of a window: its swapchain, its input devices and its pointer.
//!
//! [`Swapchain`] opens a device that can present to the window, and shows frames in it. [`Devices`] turns the events of
//! winit and gilrs into core's. Each host opens its own window and runs its own event loop. Nothing here knows of
//! worlds or of the renderer.

mod console;
mod devices;
mod gamepads;
mod losses;
mod pointer;
mod swapchain;

pub use self::console::Console;
pub use self::devices::Devices;
pub use self::losses::DeviceLosses;
pub use self::pointer::PointerCapture;
pub use self::swapchain::{Swapchain, SwapchainOptions, Target};

/// The message for an error of winit's that kept a window from opening.
pub fn no_window(error: impl std::error::Error) -> String {
    // winit's message begins with a file and line in its own source, which is cut off here.
    let error = error.to_string();
    let cause = error.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*error, |(_, it)| it);
    format!("no window can be opened: {}. jarvig-render draws a level with no display", cause.trim_end_matches('.'))
}
