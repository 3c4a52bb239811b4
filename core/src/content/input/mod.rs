//! A project's actions and their bindings, `Config/Input.jarviginput`.
//!
//! A [`Control`] is something on a keyboard, mouse or gamepad. A [`Binding`] says what one control adds to an
//! [`InputAction`], and an [`InputMap`] is all the actions: the default ones, and those of the project's file.
//!
//! This module only describes. The game layer reads devices through a map, and gives the result to a world.

mod action;
mod control;
mod defaults;
mod file;
mod map;

pub use action::{ActionKind, Binding, BindingMode, InputAction};
pub use control::{Control, Key, MouseButton, PadButton, Stick};
pub use defaults::{ENGAGE, LOOK, PAUSE};
pub use file::INPUT_EXTENSION;
pub(crate) use file::input_problems;
pub use map::InputMap;
