//! The renderer, through its public API and its commands.

mod command;
mod geometry;
mod light;
mod model;
#[cfg(feature = "player")]
mod player;
mod stage;
mod terrain;
mod warnings;
