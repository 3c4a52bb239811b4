//! The checks live with the core's tests, where `cargo test` replays the seeds and findings through them.

#[path = "../core/tests/it/fuzz_checks.rs"]
mod fuzz_checks;
#[path = "../core/tests/it/network"]
mod network {
    pub mod fuzz_protocol;
    pub mod fuzz_transport;
    mod raw_peers;
}
#[path = "../core/tests/it/wish.rs"]
mod wish;

pub use fuzz_checks::*;
