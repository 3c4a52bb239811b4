//! Playing over a network.

pub mod transport;
