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
//!
//! [`Editor`] does the same under your game's own name.

#![forbid(unsafe_code)]

// The modules are listed in layers, lowest first. A module imports only from the layers listed before its own.

// Plain data and small helpers.
mod action;
mod log;
mod search;
mod task;
mod text;

// Colours, sizes, fonts and icons.
mod theme;

// Shared controls, the entities of the Create menu, and the players' windows.
mod clients;
mod create;
mod widgets;

// The open level, the running game and the selection.
mod state;

// The rows that show a game's values.
mod value_form;

// Menus, shortcuts and the command palette, which queue actions.
mod commands;

// File handling, the terrain brush, and the panels that need no other.
mod array_panel;
mod content;
mod files;
mod log_panel;
mod multiplayer_dialog;
mod prefabs;
mod problems;
mod terrain;
mod type_editor;

// The panels that use the terrain brush, or accept drops from the content browser.
mod input_editor;
mod inspector;
mod outliner;
mod viewport;

// The bars, and the dock that arranges the panels.
mod shell;

// The owner of all the above. It runs a frame and performs actions.
mod editor;

// What the program can run.
mod self_test;
mod window;

// The entry points.
mod cli;
#[doc(hidden)]
pub mod internal;

pub use cli::{Editor, main, main_with_arguments};
