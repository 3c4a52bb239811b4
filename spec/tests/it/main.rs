//! Checks of the models, and of the core against them.

#![allow(clippy::disallowed_methods, reason = "tests start threads and catch panics as a user's program would")]

mod agones;
mod camera;
mod connection;
mod harness;
mod layers;
mod lifecycle;
mod models;
mod pages;
mod planted_faults;
mod player;
mod residency;
mod save;
mod session;
