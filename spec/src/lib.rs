//! JARVIG's specification, as models that can be run.
//!
//! `README.md`, beside this crate's manifest, states the rules in prose. Each machine's module holds the same rules
//! as a [`Machine`], with its invariants in a file beside it. Nothing here depends on `jarvig_core`: only this
//! crate's tests do, to check the core against these models.

#![forbid(unsafe_code)]

pub mod agones;
pub mod camera;
pub mod connection;
pub mod explore;
pub mod graph;
pub mod lifecycle;
mod machine;
pub mod player;
pub mod residency;
pub mod save;
pub mod session;
pub mod together;

pub use machine::{Claim, Invariant, Machine, Step, Value};

/// The manual's Rust examples are compiled with this crate's documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/architecture/game-framework.md")]
struct ManualExamples;

#[cfg(doctest)]
#[doc = include_str!("../../docs/physics.md")]
struct PhysicsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/players.md")]
struct PlayersPage;
