//! Tests of what a game programmer uses. They have their own binary, since a derived type is known to all of one.

mod components;
mod fixtures;
mod fuzz_check;
mod loading;
mod mistakes;
mod network;
mod repeats;
mod saved_games;
mod types_file;
mod wishes;
