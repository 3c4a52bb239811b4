//! The renderer, through its public API and its command.

mod command;
mod geometry;
mod indirect;
mod light;
mod model;
mod scatter;
mod sky;
mod stage;
mod submissions;
mod terrain;
mod warnings;
