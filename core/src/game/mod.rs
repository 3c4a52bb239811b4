//! Running a game.

pub mod application;
