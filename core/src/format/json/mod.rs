//! A JSON parser and writer that work one token at a time. They know nothing of records or levels.
//!
//! [`decode`] turns a file's bytes into text. [`Cursor`] is a pull parser over that text, and [`Writer`] writes JSON in
//! our canonical spelling. [`Json`] is a lossless tree, for values that have no Rust type, such as unknown keys.
//!
//! Levels are not read with `serde_json`, for two reasons:
//!
//! - A serde deserializer stops at the first wrong value. Our reader skips the value and goes on, so one pass reports
//!   every problem, each with its line.
//! - Unknown keys are kept in place among the known ones, so a save does not move them.
//!
//! `docs/architecture/README.md` has the measured comparison with `serde_json`.

mod buffer;
mod cursor;
mod decimal;
mod encoding;
mod tree;
mod writer;

pub use cursor::{Cursor, Key, SyntaxError, Token, same};
pub use decimal::Float;
pub use encoding::decode;
pub use tree::Json;
pub use writer::{Layout, Writer};
