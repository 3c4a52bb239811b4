//! From devices to a player's input.
//!
//! ```text
//! DeviceEvent -> Mapper (by an InputMap) -+
//!                                         +-> Input -> InputFeed -> Action -> RuntimeWorld
//!                             InputScript -+
//! ```
//!
//! [`LocalPlayer`] joins these for a host that has a window, and [`ConnectedPlayer`] for one whose game runs on a server.
//! Nothing here opens a device: the host reports the events.

mod action_state;
mod connected_player;
mod devices;
mod feed;
mod local_player;
mod mapper;
mod script;
mod source;

pub use connected_player::ConnectedPlayer;
pub use devices::{DeviceEvent, PadAxis};
pub(crate) use feed::InputFeed;
pub use local_player::LocalPlayer;
pub use mapper::Mapper;
pub use script::InputScript;
