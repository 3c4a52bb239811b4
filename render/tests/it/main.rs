//! The renderer, through its public API and its command.

mod light;
mod terrain;
