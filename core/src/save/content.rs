//! The new content of a file: bytes in memory, or a document that is written out a piece at a time.

use std::io;

use xxhash_rust::xxh3::Xxh3Default;

use super::request::Fingerprint;
use crate::format::problem::Problems;

/// Takes the pieces of a file, in order.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// Content that is never in memory all at once. It must give the same bytes each time.
pub trait Pieces {
    /// Checks that the bytes are a valid document.
    fn validate(&self) -> Result<(), Problems>;
    /// The fingerprint of the bytes, as they were validated.
    fn fingerprint(&self) -> Fingerprint;
    /// The same, if it is known without making the bytes. It is once they have been checked.
    fn known_fingerprint(&self) -> Option<Fingerprint> {
        Some(self.fingerprint())
    }
    /// Gives the bytes to `sink`, and stops at its first error.
    fn write(&self, sink: Sink) -> io::Result<()>;
}

/// What a save writes.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// Bytes, which the request's validator checks.
    Bytes(&'a [u8]),
    /// A document that checks itself.
    Pieces(&'a dyn Pieces),
}

impl Content<'_> {
    /// The fingerprint of the file that the save makes.
    pub fn fingerprint(self) -> Fingerprint {
        match self {
            Self::Bytes(bytes) => Fingerprint::of(bytes),
            Self::Pieces(pieces) => pieces.fingerprint(),
        }
    }

    /// Gives the bytes to `sink`. It fails if they turn out not to be those that were validated.
    pub fn write(self, sink: Sink) -> io::Result<()> {
        let pieces = match self {
            Self::Bytes(bytes) => return sink(bytes),
            Self::Pieces(pieces) => pieces,
        };
        let mut written = Fingerprinter::default();
        pieces.write(&mut |piece| {
            written.add(piece);
            sink(piece)
        })?;
        if pieces.known_fingerprint().is_none_or(|checked| checked == written.finish()) {
            Ok(())
        } else {
            Err(io::Error::other("internal error: the text is not the one that was checked"))
        }
    }
}

/// Finds the [`Fingerprint`] of bytes that come in pieces.
#[derive(Default)]
pub struct Fingerprinter(Xxh3Default);

impl Fingerprinter {
    pub fn add(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    pub fn finish(&self) -> Fingerprint {
        Fingerprint(self.0.digest128())
    }
}
