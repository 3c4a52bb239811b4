//! Playing over a network. Every test uses loopback, or no socket at all.

pub mod fuzz_protocol;
pub mod fuzz_transport;
mod raw_peers;
mod secret_files;
mod simulation;
mod transport;
