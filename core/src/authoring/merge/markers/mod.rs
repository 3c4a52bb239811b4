//! An unfinished merge as text, with git's conflict markers round the lines that differ.
//!
//! ```text
//! <<<<<<< ours 5d0c1e7a field 9394c92b-0cae-4825-9023-0741c7beeaaf "Crate" "translation": [0, 5, 0]
//!             5,
//! =======
//!             6,
//! >>>>>>> theirs: [0, 6, 0]
//! ```
//!
//! Such a group of lines is a *hunk*. Its [`label`] holds the whole [`Conflict`](super::Conflict), so the file needs
//! nothing else to be resolved. One conflict may have several hunks. A [`latent`](super::latent) conflict has hunks
//! too, and its label says so. A label also names the entities in its hunk whose deletion it overrules.

mod label;
mod outline;
mod read;
mod write;

pub(super) use outline::{in_lines, json_in_lines};
pub use read::MarkedText;
pub(super) use write::{Unsettled, write_marked};

/// How markers are written.
#[derive(Clone, Copy)]
pub struct MarkerStyle {
    /// The number of characters in a marker, as git's `conflict-marker-size`.
    pub size: usize,
    /// Whether a hunk shows the base too, as in git's `diff3` style.
    pub shows_base: bool,
    /// Whether lines end with CR LF.
    pub crlf: bool,
}

impl MarkerStyle {
    /// Git's default.
    pub const USUAL_SIZE: usize = 7;

    /// The style for a file that now holds `bytes`, whose line ends are kept.
    pub fn new(size: usize, shows_base: bool, bytes: &[u8]) -> Self {
        const LARGEST_SIZE: usize = 1000;
        let crlf = memchr::memchr(b'\n', bytes).is_some_and(|end| bytes[..end].ends_with(b"\r"));
        Self { size: size.clamp(1, LARGEST_SIZE), shows_base, crlf }
    }
}
