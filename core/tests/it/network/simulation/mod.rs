//! A real server and real clients, on a simulated network and in simulated time.
//!
//! Those that need a game's own types are in `tests/game/network.rs`.

mod budget;
mod convergence;
mod fairness;
mod interpolation;
mod joining;
mod levels;
mod prediction;
mod random_game;
mod recording;
mod rig;
mod worlds;
