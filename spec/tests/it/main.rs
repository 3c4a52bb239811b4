//! Checks of the models, and of the core against them.

mod camera;
mod harness;
mod lifecycle;
mod models;
mod pages;
mod planted_faults;
mod residency;
mod save;
