//! Running a game: the layer that turns a level into a world and steps it through time.
//!
//! A game programmer implements [`Game`](application::Game). A host, such as the server or the editor, gives that game
//! to a [`GameApplication`](application::GameApplication), loads a level, starts it, and reports the elapsed time.
//!
//! A host that drives it with [`Action`](action::Action)s can record the run, and [`replay`] it. [`input`] turns
//! a player's devices, or a script, into such actions. [`presentation`] is what a game shows on that player's machine.
//! [`network`] plays one game on several machines.
//!
//! This layer has no main loop and opens no window. Those belong to the host, which also chooses the clock, and
//! decides whether to extract snapshots and draw them.

pub mod action;
pub mod application;
pub mod input;
pub mod network;
pub mod play_server;
pub mod presentation;
pub mod replay;
