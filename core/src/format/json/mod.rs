//! JSON text, token by token.
//!
//! `serde_json` cannot say where a valid value stood, go on after a wrong one, or give back a number as it was
//! written. Exact errors and lossless unknown keys need all three.

mod cursor;
mod encoding;
mod tree;
mod writer;

pub use cursor::{Cursor, Key, SyntaxError, Token};
pub use encoding::decode;
pub use tree::Json;
pub use writer::{Layout, Writer};
