//! JARVIG's level editor. To play your own game in it, hand a [`Game`](jarvig_core::Game) to [`main`]:
//!
//! ```no_run
//! use jarvig_core::{Game, RuntimeWorld};
//!
//! struct MyGame;
//!
//! impl Game for MyGame {
//!     fn step(&mut self, world: &mut RuntimeWorld) {}
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     jarvig_editor::main(MyGame)
//! }
//! ```

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod internal;

mod actions;
mod cli;
mod content;
mod create;
mod editor;
mod files;
mod inspector;
mod log;
mod outliner;
mod problems;
mod self_test;
mod shell;
mod state;
mod task;
mod terrain;
mod theme;
mod viewport;
mod widgets;
mod window;

pub use cli::{main, main_with_arguments};
