//! The programs.

pub mod cli;
pub mod output;
pub mod server;
pub mod usage;
